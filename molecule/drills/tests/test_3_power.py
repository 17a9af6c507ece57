import re

import pytest

from mountwright.drills.drill import GONE
from mountwright.drills.workload import wait_for


def test_a_power_cut(twin, drill, server, clients, work):
    """The server loses power in the middle of writes."""
    twin.pull_the_plug(server)
    drill.verify_names(**{server: GONE}, **dict.fromkeys(clients, "does not answer"))
    twin.switch_on(server)
    drill.await_boot(server)
    work.require_progress()
    drill.run("verify")
    drill.shown += ["all came back by itself", work.audit()]


def test_a_client_boots_alone(twin, drill, server, clients, work):
    """A client boots while the server is away."""
    client = next((name for name in clients if not drill.plan["hosts"][name]["is_server"]), None)
    if client is None:
        work.audit()
        pytest.skip("Every client is a server too.")
    twin.pull_the_plug(server)
    twin.pull_the_plug(client)
    twin.switch_on(client)
    drill.await_boot(client)
    users = [person["user"] for person in drill.plan["people"] if person["state"] == "active"]
    for user in ["labadmin", *users[:1]]:
        assert twin.host(client).check_output("timeout -s KILL 150 runuser -l %s -c 'echo in'", user).endswith("in")
    drill.verify_names(**{client: "does not answer"})
    # As people will, and more often than systemd lets a unit fail by default.
    path = drill.plan["hosts"][client]["mounts"][0]["path"]
    twin.host(client).run("sh -c %s sh %s", 'for try in 1 2 3 4 5 6; do timeout -s KILL 5 ls "$1/"; done', path)

    twin.switch_on(server)
    drill.await_boot(server)
    wait_for(lambda: twin.host(client).run("timeout -s KILL 60 stat -f %s", f"{path}/").succeeded, "the mount")
    work.restart_on(client)
    work.require_progress()
    drill.run("verify")
    drill.shown += [f"{client} took logins, and its mounts worked once the server was back", work.audit()]


def test_a_reinstalled_server(twin, drill, server, work):
    """The server's system disk is reinstalled."""
    planned, machine = drill.plan["hosts"][server], twin.host(server)
    if drill.plan["beegfs"] and server in drill.plan["beegfs"]["servers"]:
        work.audit()
        pytest.skip("The server runs BeeGFS too.")

    def served():
        script = 'stat -c "%n %u %g %a" "$1" "$1"/*/; xfs_io -c lsproj "$1" "$1"/*/'
        folders = [machine.run("sh -c %s sh %s", script, each["path"]).stdout for each in planned["folders"]]
        usage = twin.mountwright("usage")
        quotas = [(each["share"], each.get("user"), each["quota_bytes"]) for each in usage["shares"] + usage["people"]]
        return folders, quotas, sorted(machine.check_output("exportfs -s").splitlines())

    before = served()
    twin.reinstall(server)
    drill.await_boot(server)
    drill.verify_names(**{server: "nfsd is not listening"})
    assert not [change for change in drill.run("apply") if re.search("ERASE|create RAID|make an", change)]
    assert served() == before
    drill.shown += ["apply brought back volumes, exports, quotas and folders as they were", work.audit()]
