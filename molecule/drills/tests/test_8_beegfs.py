import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.systems.beegfs.places import DATABASE
from ansible_collections.mountwright.storage.plugins.module_utils.systems.beegfs.services import MANAGEMENT
from mountwright.drills.drill import GONE
from mountwright.drills.workload import Workload, wait_for, writers_on_shares


@pytest.fixture
def cluster(drill):
    if not drill.plan["beegfs"]:
        pytest.skip("The lab has no BeeGFS.")
    return drill.plan["beegfs"]


@pytest.fixture
def manager(cluster):
    return cluster["management"]["host"]


def start_jobs(drill, without=""):
    shares = [folder["share"] for folder in drill.plan["beegfs"]["folders"]]
    return Workload(drill.twin, writers_on_shares(drill.twin, drill.plan, shares, without))


def test_a_power_cut(twin, drill, cluster, manager):
    """A BeeGFS storage host loses power in the middle of writes."""
    spared = {manager, *(node["host"] for node in cluster["nodes"] if node["role"] == "meta")}
    node = next((each for each in reversed(cluster["nodes"]) if each["host"] not in spared), None)
    if not node:
        pytest.skip("Every storage host also keeps metadata, or manages BeeGFS.")
    host, machine = node["host"], twin.host(node["host"])

    def chunks():
        folders = [f"{target['path']}/chunks" for target in node["targets"]]
        return {path for each in folders for path in machine.run("find %s -type f -size +0", each).stdout.split()}

    before, work = chunks(), start_jobs(drill, without=host)
    wait_for(lambda: not work.writers or len(chunks() - before) >= 3, f"three files on the targets of {host}")
    twin.pull_the_plug(host)
    drill.verify_names(**{host: GONE, manager: f"on {host} does not answer"})
    twin.switch_on(host)
    drill.await_boot(host)
    work.require_progress()
    drill.await_health()
    drill.shown += ["all came back by itself", work.audit()]


def test_a_power_cut_of_the_metadata(twin, drill, cluster):
    """A BeeGFS metadata host loses power in the middle of writes."""
    host = next(each["host"] for each in cluster["nodes"] if each["role"] == "meta")
    targets = [volume["beegfs"] for volume in drill.plan["hosts"][host]["volumes"].values() if volume["beegfs"]]
    if not all(target["sync"] for target in targets if target["role"] == "meta"):
        pytest.skip("Its target has `sync: false`, and so would lose the newest files.")
    work = start_jobs(drill, without=host)
    twin.pull_the_plug(host)
    drill.verify_names(**{host: GONE})
    twin.switch_on(host)
    drill.await_boot(host)
    work.require_progress()
    drill.await_health()
    drill.shown += ["all came back by itself", work.audit()]


def test_a_crashed_metadata_service(twin, drill, cluster, manager):
    """A BeeGFS metadata service is killed, and stays down."""
    node = next(each for each in cluster["nodes"] if each["role"] == "meta")
    host, unit, work = node["host"], f"{node['service']}.service", start_jobs(drill)
    # Without the stop, systemd would have it back before anyone could look.
    twin.host(host).check_output("sh -ec %s", f"systemctl kill --signal=KILL {unit}; systemctl stop {unit}")
    drill.verify_names(**{manager: f"on {host} does not answer"} | {host: f"{unit} is not running"})
    drill.run("apply", f"--limit={host},{manager}", "--tags=beegfs")
    work.require_progress()
    drill.await_health()
    drill.shown += ["apply started it again", work.audit()]


def test_a_lost_database(twin, drill, cluster, manager):
    """BeeGFS's management database is lost, with the copies on its host."""
    machine, work = twin.host(manager), start_jobs(drill)
    machine.check_output(f"systemctl stop {MANAGEMENT}")
    machine.check_output("sh -ec %s sh %s", f'rm {DATABASE}* "$1"/*.sqlite', cluster["copies"])
    drill.verify_names(**{manager: f"{MANAGEMENT} is not running"})
    mend = ("apply", f"--limit={manager}", "--tags=beegfs")
    refused = twin.mountwright(*mend)
    assert (refused["exit"], machine.file(str(DATABASE)).exists) == (1, False), "A second file system was begun."
    assert "would orphan their files" in str(refused["failures"]), refused["failures"]

    twin.put(max(twin.inventory.parent.glob(".mountwright/beegfs-copies/*")), manager, str(DATABASE))
    drill.run(*mend)
    work.require_progress()
    drill.await_health()
    drill.shown += ["apply refused to make a new one, and took the controller's copy", work.audit()]
