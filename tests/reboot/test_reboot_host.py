"""What a fake host says before a reboot, and after it."""

import base64
import json
import os
from pathlib import Path

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.disks import luks
from ansible_collections.mountwright.storage.plugins.module_utils.encryption import bindings
from ansible_collections.mountwright.storage.plugins.module_utils.reboot import kernels, steps
from ansible_collections.mountwright.storage.plugins.module_utils.systems.minio.api import Node, Reply
from ansible_collections.mountwright.storage.plugins.module_utils.verify.checks import judge
from labs import BEEGFS, lake, plan

OLD, NEW = "6.8.0-9-nvidia", "6.8.0-10-nvidia"
BOOT_ID = "/proc/sys/kernel/random/boot_id"
LAB, WITH_BEEGFS, BIG_LAKE, SMALL_LAKE = plan(), plan(BEEGFS), plan(lake((4, 4))), plan(lake((2, 2)))
ENCRYPTED = plan({"store/lab_volumes/pool/encryption": {"tpm2": True}})
EXISTING = plan({"store/lab_volumes/pool": {"mount": "/srv/pool", "existing": True}})
SESSION, MANAGER = "/user.slice/user-1000.slice/session-4.scope", "/user.slice/user-1000.slice/user@1000.service"


@pytest.fixture
def host(host, monkeypatch):
    host.rows, host.kernel = [], OLD
    host.machines.replace(judge, lambda *_: list(host.rows))
    monkeypatch.setattr("platform.release", lambda: host.kernel)
    monkeypatch.setattr("pwd.getpwuid", lambda uid: {}[uid])
    monkeypatch.setattr("os.getpid", lambda: 7)
    host.answer("systemctl list-units", "")
    host.write(BOOT_ID, "first\n")
    install(host, OLD)
    return host


def install(host, kernel, *modules):
    host.write(f"/boot/vmlinuz-{kernel}")
    host.write(f"/boot/initrd.img-{kernel}", "initrd")
    host.write(f"/lib/modules/{kernel}/modules.dep", "".join(f"{each}:\n" for each in ("kernel/xfs.ko", *modules)))
    for each in modules:
        host.write(f"/lib/modules/{kernel}/{each}")


def prepare(name="spark-01", lab=LAB, run=None, **given):
    run = run or Run()
    usual = {"controller_boot_id": "other", "may_end_jobs": False, "may_cause_outage": False, "again_after_hours": 168}
    steps.prepare(run, lab["hosts"][name], lab, **{**usual, "begin": True, **given})
    return run.result["survey"] | {"changes": run.changes}


def refusal(host, name="store", lab=LAB, **given):
    """No consent overrides it, and nothing is noted."""
    before = host.state()
    survey = prepare(name, lab, may_end_jobs=True, may_cause_outage=True, **given)
    assert (survey["changes"], host.state()) == ([], before)
    return " ".join(survey["obstacles"])


def process(host, name, uid=0, cgroup="/system.slice/some.service", login=2**32 - 1, **more):
    folder = host.process(name, uid, **more)
    host.write(folder / "cgroup", f"0::{cgroup}\n")
    host.write(folder / "loginuid", str(login))
    return folder


def test_a_host_reboots_once_and_again_only_for_an_update_or_when_told(host):
    install(host, NEW)
    before = host.state()
    assert prepare(run=Run(check_mode=True))["changes"] and not prepare(begin=False)["changes"]
    assert host.state() == before
    assert prepare()["changes"] == [f"begin a reboot into Linux {NEW}"]
    assert prepare()["changes"], "the run was interrupted before the host went down"
    host.write(BOOT_ID, "second\n")
    process(host, "python", 1000)
    assert [prepare()[key] for key in ("is_finished", "changes", "obstacles")] == [True, [], []]
    assert not prepare(again_after_hours=0)["is_finished"]
    host.write("/run/reboot-required")
    assert not prepare()["is_finished"]
    os.remove("/run/reboot-required")
    install(host, "6.8.0-11-nvidia")
    assert not prepare()["is_finished"]


def test_a_daemon_of_ceph_is_no_job_though_it_is_in_a_container(host):
    unit = "ceph-8cf5e7d0-3f0c-47fc-954f-d487885e6ea7@osd.1.service"
    process(host, "ceph-osd", 167, f"/system.slice/system-ceph.slice/{unit}/libpod-payload-{'b' * 64}")
    assert prepare()["findings"] == []


def test_peoples_work_is_shown_and_ends_only_with_consent(host):
    process(host, "bash", 1001, SESSION, 1001)
    process(host, "apt", 0, SESSION, 1002)
    process(host, "python", 200000, files=["/dev/nvidia-uvm", "/shared/work/data"])
    process(host, "ollama", 999, files=["/dev/nvidia-uvm"])
    process(host, "rsync", cwd="/shared/models")
    process(host, "vllm", cgroup=f"/system.slice/docker-{'a' * 64}.scope")
    process(host, "train", 1000, f"{MANAGER}/app.slice/run-r1.service")
    host.write("/run/systemd/inhibit/3", "WHAT=shutdown:sleep\nMODE=block\nUID=0\nWHO=fwupd\nWHY=Flashing\n")
    survey = prepare()
    assert [(each["subject"], each["detail"].partition(" (")[0]) for each in survey["findings"]] == [
        ("UID 0", "running, in a container: vllm"),
        ("UID 0", "running, using /shared/models: rsync"),
        ("UID 999", "running, on the GPU: ollama"),
        ("UID 1000", "running: train"),
        ("UID 1001", "logged in: bash"),
        ("UID 1002", "logged in: apt"),
        ("UID 200000", "running, on the GPU, using /shared/work: python"),
        ("UID 0", "inhibiting shutdown: fwupd"),
    ]
    assert (survey["changes"], "--end-jobs spark-01" in survey["obstacles"][0]) == ([], True)
    assert "despite job (UID 0)" in prepare(may_end_jobs=True)["changes"][0]


def test_an_idle_desktop_and_our_own_login_are_no_job(host, monkeypatch):
    monkeypatch.setenv("SUDO_UID", "1000")
    shell = process(host, "sh", 1000, SESSION, 1000)
    host.write("/proc/7/status", f"Name:\tpython3\nPPid:\t{shell.name}\nUid:\t0\t0\t0\t0\n")
    process(host, "sshd", 1000, SESSION, 1000)
    process(host, "systemd", 1000, f"{MANAGER}/init.scope", 1000)
    host.write("/usr/lib/systemd/user/pipewire.service")
    process(host, "pipewire", 1000, f"{MANAGER}/session.slice/pipewire.service", 1000)
    process(host, "gdm-session-wor", 0, "/user.slice/user-120.slice/session-c1.scope", 120)
    process(host, "nvidia-persiste", 122, files=["/dev/nvidia-uvm"])
    process(host, "dnsmasq", 65534, cwd="/shared/workshop")
    host.write("/run/systemd/inhibit/1", "WHAT=shutdown\nMODE=delay\nUID=0\n")
    assert prepare()["findings"] == []
    process(host, "tmux: server", 1000, SESSION, 1000)
    assert "tmux" in prepare()["findings"][0]["detail"]


@pytest.mark.parametrize(
    ("state", "words"),
    [
        ({"degraded": "1"}, "is degraded"),
        ({"degraded": "1", "sync_action": "recover", "sync_completed": "1 / 4"}, "rebuilding (25%)"),
        ({"sync_action": "reshape"}, "reshaping"),
        ({"sync_action": "resync"}, "syncing"),
    ],
)
def test_any_array_at_risk_is_refused_and_a_scrub_is_not(host, state, words):
    for name, text in {"dev-sda/state": "in_sync", "array_state": "clean", "sync_action": "check"}.items():
        host.write(f"/sys/block/md0/md/{name}", text)
    assert prepare("store")["obstacles"] == []
    for name, text in ({"sync_action": "idle"} | state).items():
        host.write(f"/sys/block/md0/md/{name}", text)
    assert words in refusal(host)


def test_what_would_not_unlock_or_mount_at_boot_is_refused(host):
    host.rows = [("space", "pool", "fault", "It is full."), ("encryption", "pool", "fault", "No key from Tang.")]
    assert refusal(host) == "encryption pool: No key from Tang."
    host.rows = []
    host.mount("/srv/pool", "/dev/sdb")
    assert "Add it to fstab" in refusal(host, lab=EXISTING)
    host.enabled.add("srv-pool.mount")
    host.write("/etc/crypttab", "# a b none\nswap /dev/a /dev/urandom swap\nusb /dev/b none luks,noauto\n")
    assert prepare("store", EXISTING)["obstacles"] == []
    host.write("/etc/crypttab", "root UUID=1 none luks\n")
    assert "asks for a passphrase" in refusal(host)
    host.write("/usr/share/initramfs-tools/hooks/clevis")
    assert prepare("store")["obstacles"] == []


def test_a_tpm_binding_to_measurements_is_not_trusted_across_an_update(host, monkeypatch):
    def bound(**settings):
        header = base64.urlsafe_b64encode(json.dumps({"clevis": {"tpm2": settings}}).encode()).decode().rstrip("=")
        return bindings.Binding("0", "1", bindings.Pin("tpm2"), (), f"{header}.a.b.c.d")

    host.write("/var/lib/mountwright/volumes.json", '{"version": 1, "volumes": {"pool": {"luks_uuid": "u"}}}')
    host.write(luks.device_of("u"))
    found = [bound(pcr_ids="4,7")]
    monkeypatch.setattr(bindings, "on", lambda _: found)
    monkeypatch.setattr(bindings.Binding, "flaw", lambda *_: None)
    assert "measurements" in refusal(host, lab=ENCRYPTED)
    found.append(bound())
    assert prepare("store", ENCRYPTED)["obstacles"] == []


def test_the_next_kernel_needs_its_initrd_and_every_added_module(host):
    install(host, OLD, "updates/dkms/beegfs.ko.zst")
    host.write("/proc/modules", "nvidia_uvm 9 0 - Live 0x0 (POE)\nxfs 9 0 - Live 0x0\nsigned 9 0 - Live 0x0 (E)\n")
    host.write(f"/boot/vmlinuz-{NEW}")
    assert "has no initrd" in refusal(host) and "has no modules" in refusal(host)
    install(host, NEW)
    assert "lacks the modules beegfs, nvidia_uvm." in refusal(host)
    install(host, NEW, "updates/dkms/beegfs.ko.zst", "kernel/nvidia-580/nvidia-uvm.ko")
    assert prepare()["obstacles"] == []


@pytest.mark.parametrize(
    ("default", "saved", "kernel"),
    [
        ("0", "", NEW),
        ("1>1", "", OLD),
        (f"Advanced>With {OLD}", "", OLD),
        ("${saved_entry}", f"saved_entry=advanced>gnulinux-{OLD}", OLD),
        ("${saved_entry}", "next_entry=", NEW),
        ("0", "next_entry=1>1", OLD),
    ],
)
def test_grubs_choice_counts_and_not_the_highest_number(host, default, saved, kernel):
    install(host, "7.0.0-1-generic")
    inner = "".join(
        f"\tmenuentry 'With {each}' $id 'gnulinux-{each}' {{\n\t\tlinux\t/boot/vmlinuz-{each} ro\n\t}}\n"
        for each in (NEW, OLD)
    )
    start = f'if x ; then\n   set default="${{next_entry}}"\nelse\n   set default="{default}"\nfi\n'
    first = f"menuentry 'Ubuntu' {{\n\tlinux\t/vmlinuz-{NEW} ro\n}}\n"
    host.write("/boot/grub/grub.cfg", f"{start}{first}submenu 'Advanced' {{\n{inner}}}\n")
    host.write("/boot/grub/grubenv", f"# GRUB Environment Block\n{saved}\n####")
    assert kernels.next_kernel() == kernel


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("/run/mountwright-backup/my.work.backup", "A backup of my.work is running"),
        ("/run/mountwright-backup/work.restore", "A restore of work is running"),
        ("/run/mountwright-busy.grow.9", "A grow is running"),
        ("/run/mountwright-busy.purge.9", "A purge is running"),
        ("/var/lib/dpkg/lock-frontend", "Packages are being installed"),
    ],
)
def test_work_in_progress_is_known_by_its_lock(host, path, words):
    host.write(path)
    assert prepare("store")["obstacles"] == []
    found = Path(path).stat()
    host.write("/proc/locks", f"1: FLOCK  ADVISORY  WRITE 9 00:{found.st_dev:02x}:{found.st_ino} 0 EOF\n")
    assert words in refusal(host)


def test_a_move_the_controller_and_a_staged_host_are_refused(host):
    assert "runs on that machine" in refusal(host, controller_boot_id="first")
    assert "only staged" in refusal(host, lab={"hosts": {"store": LAB["hosts"]["store"] | {"staged": True}}})
    host.answer("systemctl list-units", "mountwright-move.service loaded active running sh\n")
    assert "being moved (mountwright-move.service)" in refusal(host)


@pytest.mark.parametrize("folder", ["/run/mountwright-move", "/run/mountwright-move-login"])
def test_both_ends_of_a_move_are_refused_also_between_its_copies(host, folder):
    host.write(f"{folder}/key")
    assert "being moved" in refusal(host)


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"reshape_position": "4096"}, "is being grown"),
        ({"dev-sda/state": "in_sync,want_replacement", "dev-sdb/slot": "none"}, "is being grown"),
        ({"dev-sdb/state": "faulty"}, "still has sdb"),
    ],
)
def test_an_idle_array_in_the_middle_of_a_grow_is_refused(host, values, words):
    usual = {"array_state": "read-auto", "raid_disks": "1", "dev-sda/state": "in_sync", "dev-sdb/state": "spare"}
    for name, value in (usual | values).items():
        host.write(f"/sys/block/md0/md/{name}", value)
    assert words in refusal(host)


def test_the_clients_of_an_nfs_server_are_shown_and_only_wait(host):
    host.write("/proc/fs/nfsd/clients/1/info", 'address: "192.0.2.11:700"\n')
    host.write("/proc/fs/nfsd/clients/1/states", "- 0x1: { type: open }\n")
    survey = prepare("store")
    assert [each["detail"] for each in survey["findings"]] == ["Clients with files open wait for it: 192.0.2.11."]
    assert survey["changes"]


ARCHIVE = LAB | {"hosts": {"store": LAB["hosts"]["store"] | {"archive": {"has_catalogue": True}}}}


@pytest.mark.parametrize(("name", "lab"), [("bee-52", WITH_BEEGFS), ("lake-1", SMALL_LAKE), ("store", ARCHIVE)])
def test_a_pool_that_cannot_spare_a_host_stops_only_with_consent(host, name, lab):
    host.active.add("minio.service")
    assert f"--outage {name}" in prepare(name, lab, may_end_jobs=True)["obstacles"][0]
    assert "despite outage" in prepare(name, lab, may_cause_outage=True)["changes"][0]


def test_minio_is_asked_whether_it_keeps_its_quorum(host, monkeypatch):
    def get(_node, path):
        assert path == "/minio/health/cluster?maintenance=true"
        if not statuses:
            raise Fault("timed out")
        return Reply(statuses.pop(0), b"", 0)

    statuses = [200, 412]
    host.active.add("minio.service")
    monkeypatch.setattr(Node, "get", get)
    assert prepare("lake-1", BIG_LAKE)["changes"]
    assert "lose its quorum" in refusal(host, "lake-1", BIG_LAKE)
    assert "timed out" in refusal(host, "lake-1", BIG_LAKE)


def test_afterwards_it_waits_for_what_starts_and_fails_only_on_a_new_fault(host, monkeypatch):
    def verify():
        steps.verify(run := Run(), LAB["hosts"]["store"], [], {}, LAB, 60)
        return run

    full, unmounted = ("space", "pool", "fault", "It is full."), ("volume", "pool", "fault", "Nothing is mounted.")
    install(host, NEW)
    host.rows = [full]
    prepare("store")
    host.rows = [full, unmounted]
    with pytest.raises(Fault, match=r"^volume pool: Nothing is mounted\.$"):
        verify()
    looks = [[full, unmounted], [full]]
    monkeypatch.setattr(steps, "judge", lambda *_: looks.pop(0))
    run = verify()
    assert [each["status"] for each in run.result["checks"]] == ["fault", "warning"]
    assert f"runs Linux {OLD}, not {NEW}" in run.warnings[0]
