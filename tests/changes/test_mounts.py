"""A desktop's NFS mounts: how they are made, refused and checked."""

import errno
from pathlib import Path

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.shares import share_probe
from ansible_collections.mountwright.storage.plugins.module_utils.systems.nfs import (
    client_checks,
    identity,
    nfs_mounts,
    trial_mount,
)
from ansible_collections.mountwright.storage.plugins.module_utils.systems.nfs.hardening import converge as hardening
from ansible_collections.mountwright.storage.plugins.module_utils.verify import checks as verify_checks
from ansible_collections.mountwright.storage.plugins.module_utils.verify import collector, status
from fake_host import Hangs
from fake_lab import with_units
from fake_network import Network
from labs import plan

PLANNED = plan()["hosts"]["spark-01"] | {"accounts": None}
CLUSTERS = {"minio": plan()["minio"], "beegfs": {}, "ceph": {}, "lustre": {}}
MOUNTS = with_units(PLANNED["mounts"], "nfs")
WITH_FALLBACK = with_units(plan({"spark-01/lab_nfs/fallback": True})["hosts"]["spark-01"]["mounts"], "nfs")
MODELS, WORK = MOUNTS
READ_AHEAD = "/sys/class/bdi/0:70/read_ahead_kb"


def mount(run, mounts=MOUNTS, staged=False):
    nfs_mounts.converge(run, mounts, {}, "spark-01", staged)


@pytest.fixture
def desktop(empty_lab):
    """Its server is built, and it is not."""
    empty_lab.off = {"spark-02"}
    empty_lab.apply(plan(), tags=("links", "shares"))
    return empty_lab.on("spark-01")


def without_rdma(machines):
    machines.replace(trial_mount.missing_part, lambda *_, **__: "device: none.")


def raising(error):
    def fail(*_):
        raise error

    return fail


def test_shares_are_mounted_and_withdrawn(desktop):
    mount(Run(check_mode=True))
    assert not desktop.mounts
    mount(Run())
    assert list(desktop.mounts) == ["/shared/models", "/shared/work"]
    assert desktop.converge(mount, [MODELS])[:2] == ["unmount /shared/work", "stop shared-work.automount"]
    assert not list(Path("/etc/systemd").rglob("*shared-work*"))


def test_a_staged_host_gets_only_units(desktop):
    assert "enable shared-work.automount" in desktop.converge(mount, staged=True)
    assert "disable shared-work.automount" in desktop.converge(mount, [], staged=True)
    assert not desktop.mounts and not desktop.active


def test_a_busy_share_is_not_withdrawn(desktop):
    mount(Run())
    desktop.process("train", cwd="/shared/work")
    assert "because it left the inventory, but is in use by train" in desktop.refusal(mount, [MODELS])


@pytest.mark.parametrize(
    ("path", "text", "words"),
    [
        ("/etc/fstab", "old:/work /shared/work/ nfs defaults\n", "/etc/fstab has a line for /shared/work"),
        ("/shared/work/thesis", "", "would hide thesis"),
        ("/etc/systemd/system/shared-work.mount", "[Mount]\n", "was not written by Mountwright"),
    ],
)
def test_a_taken_mount_point_is_refused(desktop, path, text, words):
    mount(Run(), [])
    desktop.write(path, text)
    assert words in desktop.refusal(mount)


def test_missing_rdma_fails_unless_a_fallback_is_allowed(desktop, machines):
    without_rdma(machines)
    with pytest.raises(Fault, match=r"cannot work\. Missing device"):
        mount(Run())
    mount(run := Run(), WITH_FALLBACK)
    assert "Mounted over TCP instead" in run.warnings[0]
    assert client_checks.MountChecks(WITH_FALLBACK).mount(WITH_FALLBACK[0])[0] == "warning"


def test_a_fallback_ends_when_rdma_works(desktop, machines):
    without_rdma(machines)
    mount(Run(), WITH_FALLBACK)
    machines.replace(trial_mount.missing_part, lambda *_, **__: None)
    mount(run := Run(check_mode=True), WITH_FALLBACK)
    assert not run.changes and "A real run tries RDMA" in run.warnings[0]
    mount(Run(), WITH_FALLBACK)
    assert "proto=rdma" in desktop.mounts["/shared/work"][-1]


def test_a_mount_by_hand_over_tcp_decides_the_transport(desktop):
    desktop.mount("/mnt", "192.0.2.1:/other", "nfs4", "rw,vers=4.2,proto=tcp,addr=192.0.2.1")
    mount(run := Run(), WITH_FALLBACK)
    assert "share the connections of /mnt" in run.warnings[0]
    with pytest.raises(Fault, match="cannot get their planned transport"):
        mount(Run())


def test_a_share_that_is_not_exported_says_so(desktop):
    with pytest.raises(Fault, match="The server may not export it to this host"):
        mount(Run(), with_units([WORK | {"source": "192.0.2.1:/srv/pool/other"}], "nfs"))


def test_a_lost_read_ahead_is_set_again_and_read_back(desktop):
    mount(Run())
    desktop.write(READ_AHEAD, "128")
    with pytest.raises(Fault, match="reads ahead only 128 KiB"):
        mount(Run())
    desktop.on_start.append(lambda _: desktop.write(READ_AHEAD, "16384"))
    mount(run := Run())
    assert run.changes == ["set the read-ahead of /shared/models to 16384 KiB"]


def reaching(error):
    return lambda desktop: desktop.machines.replace(share_probe.reach, raising(error))


@pytest.mark.parametrize(
    ("change", "expected", "words"),
    [
        (lambda desktop: None, "ok", "NFS 4.2 over RDMA x1, read-ahead 16384 KiB"),
        (lambda desktop: desktop.active.clear(), "fault", "is not active and enabled"),
        (lambda desktop: desktop.write(READ_AHEAD, "128"), "fault", "It reads ahead 128 KiB"),
        (lambda desktop: desktop.mount(WORK["path"], WORK["source"], "nfs4", "rw,soft"), "fault", "it lacks hard"),
        (reaching(OSError(errno.ESTALE, "Stale")), "fault", "The mount is stale"),
        (reaching(OSError(errno.ENODEV, "No device")), "fault", "Check that the server has the volume mounted"),
    ],
)
def test_the_check_of_a_mount(desktop, change, expected, words):
    mount(Run())
    change(desktop)
    found, detail = client_checks.MountChecks(MOUNTS).mount(WORK)
    assert found == expected and words in detail


def test_a_dead_server_is_waited_for_once(empty_lab, desktop):
    mount(Run())
    empty_lab.off.add("store")
    reaching(Hangs())(desktop)
    checks = client_checks.MountChecks(MOUNTS)
    assert "192.0.2.1 does not answer: check the server" in checks.mount(MODELS)[1]
    assert checks.mount(WORK) == ("fault", "Not tried, because 192.0.2.1 does not answer.")


def test_a_hanging_server_is_waited_for_twice(desktop, machines):
    mount(Run())
    reaching(Hangs())(desktop)
    without_rdma(machines)
    checks = client_checks.MountChecks(MOUNTS)
    assert all("RDMA is missing its device" in checks.mount(each)[1] for each in MOUNTS)
    assert "two other shares of 192.0.2.1 did not answer" in checks.mount(WORK)[1]


def test_a_loaded_module_gets_the_identity_of_its_host(host):
    host.write("/sys/module/nfs/parameters/nfs4_unique_id", "cloned\n")
    assert identity.check_nfs_id("spark-01")[0] == "fault"
    assert host.converge(identity.keep_nfs_id, "spark-01", False)[-1] == "set the NFS client identity"
    assert [identity.check_nfs_id(name)[0] for name in ("spark-01", "spark-02")] == ["ok", "fault"]


@pytest.fixture
def healthy(desktop, machines):
    mount(Run())
    network = Network(desktop)
    network.add("eth1", mtu=9000, addresses=["192.0.2.11/24"], up=True)
    desktop.write("/sys/class/net/eth1/speed", "100000\n")
    machines.replace(hardening.checks, lambda _: ())
    machines.replace(share_probe.use, lambda *_: ("ok", "used"))
    return network


def test_verify_uses_each_share_that_it_finds_mounted(healthy):
    verify_checks.verify(run := Run(), PLANNED, [], {}, CLUSTERS, False)
    kinds = [each["check"] for each in run.result["checks"] if each["status"] == "ok"]
    assert kinds == ["files", "link", "frames", "identity", "mount", "use", "mount", "use"]


def test_verify_of_a_staged_host_proves_nothing(healthy):
    with pytest.raises(Fault, match="only staged"):
        verify_checks.verify(run := Run(), PLANNED | {"staged": True}, [], {}, CLUSTERS, False)
    assert {each["status"] for each in run.result["checks"]} == {"staged"}


def test_status_and_the_metrics_show_links_and_mounts(healthy):
    status.look(run := Run(), PLANNED, CLUSTERS)
    seen = run.result["status"]
    assert seen["links"] == [{"device": "eth1", "speed": 100000, "status": "ok", "detail": "192.0.2.11/24, MTU 9000"}]
    assert [(each["transport"], each["status"]) for each in seen["mounts"]] == [("rdma", "ok")] * 2
    assert [seen[name] for name in ("minio", "beegfs", "archive", "campus", "notes")] == [[]] * 5
    assert "nfs" not in seen
    metrics = collector.as_text(collector.samples(PLANNED, CLUSTERS))
    assert 'mount_transport_ok{path="/shared/work",planned="rdma",found="rdma"} 1' in metrics


def test_no_mount_is_tried_where_large_frames_do_not_pass(healthy):
    healthy.largest_ping = 1500
    seen = status.of_host(PLANNED, CLUSTERS)
    assert [each["check"] for each in seen["notes"]] == ["frames"]
    assert all("frames do not get through" in each["detail"] for each in seen["mounts"])
