from pathlib import Path

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.systems.nfs.hardening.converge import checks
from ansible_collections.mountwright.storage.plugins.module_utils.systems.nfs.hardening.rpcbind import (
    UNITS,
    check,
    converge,
)

REGISTERED = "program version(s) netid(s) service owner\n100000 2,3,4 tcp portmapper root\n100024 1 tcp status 104\n"


def drop_ins():
    return sorted(Path("/etc/systemd/system").glob("rpc*.d/*.conf"))


@pytest.fixture
def installed(host):
    """As the packages leave it."""
    host.answer("rpcbind", "")
    host.answer("rpc.statd", "")
    host.answer("rpcinfo -s", REGISTERED)
    host.active |= set(UNITS)
    host.enabled.add("rpcbind.socket")
    return host


def serve(host, versions, exported):
    host.active.add("nfs-server.service")
    host.write("/proc/fs/nfsd/versions", versions)
    host.write("/var/lib/nfs/etab", exported)


def test_before_the_packages_come_nothing_is_run_and_they_cannot_start(host):
    assert len(host.converge(converge, "client", False, False)) == 3
    assert all(f"ConditionPathExists=!{path}\n" in path.read_text() for path in drop_ins())
    assert check("client", False) == ("ok", "off, with rpc.statd")


def test_they_are_stopped_where_only_nfs_4_is_used(installed):
    serve(installed, "-3 +4 +4.1 +4.2", "/srv/work 192.0.2.11(rw)\n")
    installed.mount("/shared/work", "192.0.2.1:/work", "nfs4")
    installed.mount("/campus", "campus:/home", "nfs4")
    installed.write(
        "/etc/fstab",
        "#old:/x /old nfs vers=3\ncampus:/home /campus/ nfs defaults 0 0\na:/b /a nfs nfsvers=4.1\na:/c /c nfs v4.2\n",
    )
    installed.write("/etc/systemd/system/b.mount", "[Mount]\nWhere=/b\nType=nfs\nOptions=vers=4.2,hard\n")
    assert "listens on every address" in check("server", False)[1]
    installed.converge(converge, "server", False, False)
    assert (installed.active, check("server", False)[0]) == ({"nfs-server.service"}, "ok")


NEEDS = {
    "is mounted with NFS 3": lambda host: host.mount("/old", "old:/x", "nfs"),
    "/my data is set up for NFS 3": lambda host: host.write("/etc/fstab", "old:/x /my\\040data nfs noauto,vers=3\r\n"),
    "names no version": lambda host: host.write("/etc/fstab", "old:/x\t/old\tnfs\n"),
    "/old is set up": lambda host: host.write(
        "/etc/systemd/system/old.mount", "[Mount]\nWhere = /old\nType=nfs\nOptions=nfsvers=3\n"
    ),
    "autofs.service is in use": lambda host: host.enabled.add("autofs.service"),
    "an NFS server of its own": lambda host: host.enabled.add("nfs-server.service"),
}


@pytest.mark.parametrize("reason", NEEDS)
def test_rpcbind_comes_back_when_something_needs_it(installed, reason):
    installed.converge(converge, "client", False, False)
    NEEDS[reason](installed)
    assert "rpcbind is off, though" in check("client", False)[1]
    assert installed.converge(converge, "client", False, False)[-1] == "start rpcbind.socket, for NFS 3"
    status, detail = check("client", False)
    assert (drop_ins(), installed.active, status, reason in detail) == ([], {"rpcbind.socket"}, "ok", True)


def test_keep_old_versions_brings_both_back(installed):
    installed.converge(converge, "server", False, False)
    installed.converge(converge, "server", True, False)
    assert (drop_ins(), installed.active) == ([], {"rpcbind.socket", "rpc-statd.service"})


def test_a_server_that_is_taken_over_keeps_them_while_it_serves_nfs_3(installed):
    serve(installed, "+3 +4 +4.1 +4.2", "/srv/theirs 192.0.2.0/24(rw)\n")
    assert installed.converge(converge, "server", False, False) == []
    serve(installed, "+3 +4 +4.1 +4.2", "")
    assert installed.converge(converge, "server", False, False)[-1].startswith("stop ")


def test_other_exports_keep_them_also_while_the_server_is_stopped(installed):
    installed.write("/etc/exports", "/srv/theirs 192.0.2.0/24(rw)\n")
    assert installed.converge(converge, "server", False, False) == []
    assert check("server", False) == ("ok", "left on, since the server's other exports may need NFS 3")
    serve(installed, "-3 +4 +4.1 +4.2", "/srv/theirs 192.0.2.0/24(rw)\n")
    assert installed.converge(converge, "server", False, False)[-1].startswith("stop ")


def test_another_rpc_program_keeps_them(installed):
    installed.answer("rpcinfo -s", f"{REGISTERED}100011 1,2 udp rquotad root\n")
    assert installed.converge(converge, "client", False, False) == []
    assert check("client", False) == ("ok", "left on, since the RPC program 100011 is registered")


def test_a_host_that_leaves_loses_our_files_and_starts_nothing(installed):
    installed.converge(converge, "client", False, False)
    installed.converge(converge, "none", False, False)
    assert (drop_ins(), installed.active) == ([], set())


def test_a_staged_host_stops_nothing(installed):
    converge(Run(), "client", False, True)
    assert (len(drop_ins()), installed.active) == (3, set(UNITS))


@pytest.mark.parametrize(
    ("ports", "flavour", "status"),
    [("tcp 2049\n", "sys", "ok"), ("rdma 20049\n", "krb5p", "ok"), ("rdma 20049\n", "sys", "warning")],
)
def test_an_rdma_listener_that_the_plan_lacks_is_reported(host, ports, flavour, status):
    host.write("/proc/fs/nfsd/portlist", ports)
    serve(host, "-3", f"/srv/work 192.0.2.11(rw,sec={flavour})\n")
    planned = {"nics": [], "routed_servers": [], "part": "server", "keep_old_versions": False, "serves_rdma": False}
    assert {subject: judge()[0] for _, subject, judge in checks(planned)}["listener"] == status
