"""The NFS server and its folders: how they are made, refused and checked."""

import grp
import pwd
from pathlib import Path

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.shares import folders, served, space
from ansible_collections.mountwright.storage.plugins.module_utils.systems.nfs import nfsd, server_checks
from fake_host import failing
from fake_lab import server_arguments
from fake_network import Network
from labs import plan

PLANNED = plan()["hosts"]["store"]
FILES, EXPORTS, *_ = server_arguments(PLANNED)
MODELS, WORK = PLANNED["folders"]
ETAB, VERSIONS = "/var/lib/nfs/etab", "/proc/fs/nfsd/versions"
CONFIG = "/etc/nfs.conf.d/mountwright.conf"
ENABLED = "/etc/systemd/system/multi-user.target.wants/nfs-server.service"


def serve(run, threads=16, rdma=(), staged=False):
    nfsd.converge(run, FILES, EXPORTS, threads, list(rdma), False, staged)


@pytest.fixture
def server(empty_lab):
    host = empty_lab.on("store")
    host.mount("/srv/pool", "/dev/md0")
    return host


def test_a_server_is_started_and_gets_more_threads_without_a_restart(server):
    assert server.converge(serve)[-1] == "start nfs-server.service"
    assert server.converge(serve, threads=32) == ["run 32 nfsd threads"]


def test_a_staged_server_is_only_enabled(server):
    assert server.converge(serve, staged=True)[-1] == "enable nfs-server.service"
    assert not server.active


def test_a_volume_that_is_not_mounted_is_not_exported(server):
    server.unmount("/srv/pool")
    with pytest.raises(Fault, match="/srv/pool is not mounted, so it is not exported"):
        serve(Run())
    assert not Path("/etc/exports.d").exists()


def test_an_old_version_ends_by_a_restart_only_while_nothing_is_exported(server):
    serve(Run())
    server.write(VERSIONS, "+3 +4.1 +4.2")
    serve(run := Run())
    assert not run.changes and "end at the server's next restart" in run.warnings[0]
    server.write(ETAB, "")
    serve(run)
    assert run.changes == ["restart nfs-server.service, which serves nothing yet"]


@pytest.mark.parametrize("is_running", [True, False])
def test_other_exports_keep_nfs_3_and_4_0_for_as_long_as_they_exist(server, is_running):
    server.write("/etc/exports", "/other 192.0.2.99(ro)\n")
    if is_running:
        server.execute("systemctl", "start", nfsd.SERVICE)
        server.write(VERSIONS, "+3 +4.1 +4.2")
    serve(run := Run())
    config = Path(CONFIG).read_text()
    assert "vers3" not in config and "vers4.0" not in config and "vers4.2 = y" in config
    assert not any("next restart" in each for each in run.warnings)
    server.write(VERSIONS, "-3 +4.1 +4.2")  # its own nfs.conf may leave only 4.0
    assert server.converge(serve) == []
    server.write("/etc/exports", "")
    server.execute("exportfs", "-ra")
    assert server.converge(serve) == [f"write {CONFIG}"] and "vers3 = n" in Path(CONFIG).read_text()


@pytest.mark.parametrize(
    ("versions", "is_running", "stays_off"), [("-3", True, True), ("+3", False, True), ("+3", True, False)]
)
def test_old_versions_that_have_ended_do_not_come_back_with_another_export(server, versions, is_running, stays_off):
    serve(Run())
    server.write("/etc/exports", "/other 192.0.2.99(ro)\n")
    server.write(VERSIONS, f"{versions} +4.1 +4.2")
    if not is_running:
        server.active.clear()
    serve(Run())
    assert ("vers3 = n" in Path(CONFIG).read_text()) == stays_off


def test_a_serving_server_that_lacks_a_version_is_refused(server):
    serve(Run())
    server.write(VERSIONS, "-3 +4.1 -4.2")
    assert "does not offer NFS 4.2, and a restart would stall" in server.refusal(serve)


def test_a_running_server_of_others_is_taken_over_without_a_restart(server):
    server.write("/etc/exports", "/other 192.0.2.99(ro)\n")
    server.execute("systemctl", "start", nfsd.SERVICE)
    serve(run := Run())
    assert "have mountd read its new settings" in run.changes and "other exports now trust" in run.warnings[0]
    assert not any("restart" in words and nfsd.SERVICE in words for words in server.ran)


@pytest.mark.parametrize(
    ("said", "words"),
    [("", "is not exported to 192.0.2.11"), ("exportfs: /srv/pool/work requires fsid= for NFS", "on XFS or ext4")],
)
def test_exports_that_do_not_take_fail(server, said, words):
    serve(Run())
    server.write(ETAB, "")
    server.answer("exportfs -ra", failing(said))
    with pytest.raises(Fault, match=words):
        serve(Run())


def test_rdma_is_listened_on_or_its_lack_is_told(server, machines):
    required = {"address": "192.0.2.1", "required": True}
    with pytest.raises(Fault, match="Missing module"):
        serve(Run(), rdma=[required])
    serve(run := Run(), rdma=[required | {"required": False}])
    assert "fall back to TCP" in run.warnings[0]
    assert server_checks.rdma_listener("192.0.2.1", required=False)[0] == "warning"
    network = Network(server)
    network.add("ens1", addresses=["192.0.2.1/24"])
    network.add_rdma("ens1")
    assert "Missing listener" in server_checks.rdma_listener(**required)[1]
    machines.replace(nfsd._control, lambda name, text: server.write(f"/proc/fs/nfsd/{name}", f"{text}\ntcp 2049"))
    assert server.converge(serve, rdma=[required]) == ["listen on RDMA port 20049"]
    assert server_checks.rdma_listener(**required)[0] == "ok"


def disable(server):
    server.enabled.clear()
    Path(ENABLED).unlink()


@pytest.mark.parametrize(
    ("change", "status", "words"),
    [
        (lambda server: None, "ok", "16 threads"),
        (lambda server: server.active.clear(), "fault", "is not listening"),
        (lambda server: server.write(VERSIONS, "+4.1"), "fault", "does not offer NFS 4.2"),
        (disable, "fault", "would not start after a reboot"),
    ],
)
def test_the_check_of_the_listener(server, change, status, words):
    serve(Run())
    change(server)
    found, detail = server_checks.tcp_listener()
    assert found == status and words in detail


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("", "ok", "shares: 2, clients: 2"),
        ("/srv/pool/work 192.0.2.99(rw)\n", "fault", "which the inventory does not allow"),
        ("/srv 192.0.2.99(ro)\n", "warning", "opens the shares inside it too"),
    ],
)
def test_the_check_of_the_exports(server, line, status, words):
    serve(Run())
    server.write(ETAB, Path(ETAB).read_text() + line)
    found, detail = server_checks.export_table(EXPORTS)
    assert found == status and words in detail


def test_a_weaker_export_beside_a_kerberos_share_is_warned_of(host):
    guarded = [{"path": "/srv/pool/work", "clients": ["192.0.2.11"], "options": ["sec=krb5p", "mountpoint=/srv/pool"]}]
    host.write(ETAB, "/srv/pool/work 192.0.2.11(sec=krb5p,mountpoint=/srv/pool)\n/srv/pool/old 192.0.2.99(ro)\n")
    said = "/srv/pool/old is exported with sec=sys, which undoes the krb5p of /srv/pool/work."
    assert server_checks.export_table(guarded) == ("warning", said)


@pytest.mark.parametrize(
    ("change", "folder", "words"),
    [
        (lambda server: Path(MODELS["path"]).symlink_to("/tmp"), MODELS, "through a symbolic link"),
        (lambda server: server.mount(MODELS["path"], "/dev/sdz"), MODELS, "is on another filesystem"),
        (lambda server: server.write(MODELS["path"]), MODELS, "is a file"),
        (lambda server: None, WORK, "a quota needs XFS mounted with prjquota"),
        (lambda server: None, MODELS | {"owner": "ada"}, "the server has no user ada"),
        (lambda server: None, MODELS | {"group": "lab"}, "the server has no group lab"),
    ],
)
def test_a_folder_that_cannot_be_made_is_refused(server, monkeypatch, change, folder, words):
    monkeypatch.setattr(pwd, "getpwnam", {}.__getitem__)
    monkeypatch.setattr(grp, "getgrnam", {}.__getitem__)
    change(server)
    assert words in server.refusal(folders.converge, [folder], [])


def test_a_folder_gets_its_new_owner(server, monkeypatch):
    monkeypatch.setattr(pwd, "getpwnam", lambda name: pwd.struct_passwd((name, "x", 20001, 100, "", "/", "")))
    assert server.converge(folders.converge, [MODELS], []) == ["create /srv/pool/models with mode 0755"]
    assert server.converge(folders.converge, [MODELS | {"owner": "ada"}], []) == ["give /srv/pool/models to ada:0"]
    assert Path(MODELS["path"]).stat().st_uid == 20001


def test_no_folder_is_made_on_the_system_disk(server):
    server.unmount("/srv/pool")
    folders.converge(foretold := Run(check_mode=True), [MODELS], [])
    assert foretold.changes  # the real run may mount the volume first
    with pytest.raises(Fault, match="its files would fill the system disk"):
        folders.converge(Run(), [MODELS], [])
    assert not Path(MODELS["path"]).exists()


def test_a_read_only_volume_gets_no_record_and_its_folders_stay_unchecked(server):
    server.mount("/srv/pool", "/dev/md0", options="ro")
    Path(MODELS["path"]).mkdir()
    assert server.converge(served.keep, "/srv/pool", [MODELS]) == []
    assert served.check(MODELS)[0] == "unchecked"


def test_usage_tells_of_a_folder_or_a_volume_that_is_not_there(server):
    space.measure(run := Run(), [MODELS], {}, {})
    assert run.result["usage"][0]["used_bytes"] is None and "does not exist yet" in run.warnings[0]
    server.unmount("/srv/pool")
    assert "/srv/pool is not mounted" in server.refusal(space.measure, [MODELS], {}, {})
