"""The role beegfs_client and its checks, on a stand-in for BeeGFS."""

import os
import shutil

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core.files import CHECKSUMS, read
from ansible_collections.mountwright.storage.plugins.module_utils.shares import served, use_checks
from ansible_collections.mountwright.storage.plugins.module_utils.systems.beegfs import checks, kernel_module
from ansible_collections.mountwright.storage.plugins.module_utils.systems.beegfs.entry import SYSTEM
from fake_host import Hangs, failing
from stand_in_beegfs import CONFIGS, MANAGER, ROOT, StandInBeegfs
from stand_in_debian import KERNEL, judged

CLIENT, SHARE = "spark-01", "/shared/fast"
STRIPED = {"lab_shares/fast/stripe": {"targets": 3, "folders": {"small": {"chunk": "64 KiB"}}}}
LEFT = {"groups/others": ["spark-02"], "lab_shares/fast/clients": "others", "lab_shares/fast/writers": []}
RDMA = {"lab_beegfs/transport": "rdma"}


@pytest.fixture
def fresh(machines):
    """The servers are taken to run."""
    lab = StandInBeegfs(machines)
    lab.on(MANAGER).active.add("beegfs-mgmtd.service")
    lab.on(CLIENT)
    return lab


@pytest.fixture
def lab(fresh):
    fresh.run(fresh.client)
    return fresh


def verdicts(lab, users=None):
    lab.on(CLIENT)
    return judged(checks.of_client(lab.cluster, lab.plan["hosts"][CLIENT], users))


def test_a_first_run_mounts_the_share_and_passes_its_checks(fresh):
    fresh.machines.replace(use_checks.use, lambda *_: ("ok", "used"))
    assert f"mount share fast at {SHARE}" in fresh.converge(fresh.client)[CLIENT]
    assert verdicts(fresh, ["alice"]) == {
        ("mount", SHARE): ("ok", "BeeGFS, read-write"),
        ("use", SHARE): ("ok", "used"),
        ("beegfs", "module"): ("ok", f"built for Linux {KERNEL}"),
        ("beegfs", "version"): ("ok", "8.4.2"),
        ("beegfs", "transport"): ("ok", "TCP, to 3 services"),
    }
    assert (os.stat("/mnt/mountwright").st_mode & 0o777, checks.protocol_in_use()) == (0o700, "tcp")
    assert [each["share"] for each in served.recorded(ROOT)] == ["fast"]
    assert (SYSTEM.is_installed(), SYSTEM.transports.live({})) == (True, "tcp")
    assert SYSTEM.transports.planned([], fresh.plan) == "tcp"


def test_staging_builds_and_mounts_nothing(fresh):
    fresh.staged = True
    fresh.converge(fresh.client)
    host = fresh.on(CLIENT)
    assert (host.mounts, host.active, host.module) == ({}, set(), "")
    fresh.edit(LEFT)
    assert f"remove {CONFIGS}/client.conf" in fresh.converge(fresh.client)[CLIENT]


def test_a_client_of_a_release_without_records_gets_them_beside_a_running_job(lab):
    lab.on(CLIENT).process("train", files=[f"{SHARE}/log"])
    shutil.rmtree(CHECKSUMS)
    os.unlink(f"{ROOT}/.mountwright/served.json")
    assert lab.converge(lab.client) == {CLIENT: [f"record the shares of {ROOT}"]}


def test_a_mount_that_was_not_used_since_boot_is_no_change(lab):
    lab.on(CLIENT).unmount(ROOT)
    assert verdicts(lab)["beegfs", "transport"] == ("fault", "BeeGFS is not mounted. Run site.yml.")
    assert (lab.run(lab.client), ROOT in lab.on(CLIENT).mounts) == ({}, True)


def test_new_settings_wait_for_the_last_job(lab):
    job = lab.on(CLIENT).process("train", uid=2001, files=[f"{SHARE}/log"])
    lab.edit({"lab_beegfs/rdma_buffers": 80})
    assert "in use by train (PID 101, UID 2001)" in lab.refusal(lab.client)
    lab.on(CLIENT)
    shutil.rmtree(job)
    assert {f"unmount {SHARE}", "mount BeeGFS"} <= set(lab.run(lab.client, check_mode=True)[CLIENT])
    assert lab.run(lab.client)[CLIENT][-1] == f"mount share fast at {SHARE}"
    assert (lab.run(lab.client), lab.drift(CLIENT)[0]) == ({}, "ok")


def test_a_client_that_leaves_keeps_no_secret_and_no_rule(fresh):
    host = fresh.on(CLIENT)
    host.write("/etc/ufw/ufw.conf", "ENABLED=yes\n")
    fresh.run(fresh.client)
    assert host.rules
    fresh.edit(LEFT)
    fresh.converge(fresh.client)
    fresh.on(CLIENT)
    assert (host.mounts, host.rules, os.listdir(CONFIGS), os.listdir("/etc/beegfs")) == (
        {},
        {},
        [],
        ["beegfs-client.conf"],
    )


def test_folders_get_their_patterns_and_a_changed_one_is_seen(fresh):
    fresh.edit(STRIPED)
    fresh.converge(fresh.client)
    assert fresh.patterns == {"/fast": ("3", 2**19), "/fast/small": ("3", "65536")}
    assert checks.stripes(fresh.cluster)[0] == "ok"
    fresh.patterns["/fast"] = 1, 2**19
    assert checks.stripes(fresh.cluster) == (
        "fault",
        "These folders lack the planned stripe pattern: /fast. Run site.yml.",
    )
    assert fresh.converge(fresh.client) == {CLIENT: ["stripe new files in /fast with --num-targets=3"]}


def test_a_library_and_its_folders_go_to_the_administrator(fresh):
    fresh.edit(STRIPED)
    for folder in fresh.cluster["folders"]:
        folder["administrator"] = 1000
    fresh.converge(fresh.client)
    assert [os.stat(f"{ROOT}/{inside}").st_uid for inside in ("fast", "fast/small")] == [1000, 1000]


def test_a_share_without_an_administrator_is_named_once(fresh):
    fresh.edit(STRIPED)
    for folder in fresh.cluster["folders"]:
        folder["administrator"] = 0
    fresh.run(fresh.client)
    assert len(fresh.warnings) == 1


def test_people_get_their_folders(fresh):
    fresh.cluster["folders"][0]["per_user"] = {"user_quota_bytes": None, "total_bytes": None, "home": False}
    fresh.people = [{"user": "alice", "uid": 2001, "gid": 2001, "state": "active", "quota_bytes": 10**9}]
    fresh.converge(fresh.client)
    assert os.stat(f"{ROOT}/fast/alice").st_uid == 2001


def test_a_mount_point_with_files_is_not_hidden(lab):
    lab.edit({"lab_shares/fast/mount": "/shared/other"})
    lab.on(CLIENT).write("/shared/other/notes.txt")
    assert "would hide notes.txt" in lab.failure(lab.client)
    assert "/shared/other" not in lab.on(CLIENT).mounts


@pytest.mark.parametrize(
    ("changes", "state", "words"),
    [
        ({}, {"unreachable": {"192.0.2.61"}}, "management service at 192.0.2.61 does not answer"),
        ({}, {"protocol": None}, "has no connection to any server"),
        (RDMA, {"missing_rdma": "device: none."}, "BeeGFS cannot use RDMA. Missing device"),
        (RDMA, {}, "fell back to TCP for meta_1"),
    ],
)
def test_a_mount_without_its_planned_way_fails(fresh, changes, state, words):
    fresh.edit(changes)
    vars(fresh).update(state)
    assert words in fresh.failure(fresh.client)
    assert SHARE not in fresh.on(CLIENT).mounts


def test_a_fallback_that_is_allowed_is_a_warning(fresh):
    fresh.edit(RDMA | {"lab_beegfs/fallback": True})
    fresh.run(fresh.client)
    assert "over TCP, not RDMA" in fresh.warnings[0]


def test_a_refused_mount_quotes_the_kernel(fresh):
    host = fresh.on(CLIENT)
    host.on_start[:] = [lambda _: failing("mount: Operation canceled")]
    host.answer("journalctl --dmesg", "beegfs: started\nbeegfs: Mount sanity check failed\nusb: error\n")
    assert fresh.failure(fresh.client).endswith("Operation canceled\nbeegfs: Mount sanity check failed")


def test_the_other_client_package_is_refused(fresh):
    fresh.on(CLIENT).packages["beegfs-client"] = "20:8.4.2"
    assert "conflicts with beegfs-client-dkms" in fresh.refusal(fresh.client)


@pytest.mark.parametrize(
    ("system", "key"), [("ubuntu", "/var/lib/shim-signed/mok/MOK.der"), ("debian", "/var/lib/dkms/mok.pub")]
)
def test_secure_boot_stops_with_the_steps_until_the_key_is_enrolled(fresh, system, key):
    host, variable = fresh.on(CLIENT), "/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
    host.write("/etc/os-release", f"ID={system}\nVERSION_CODENAME=any\n")
    host.write(variable, "\6\0\0\0\0")
    kernel_module.MODULE.require_loadable()
    host.write(variable, "\6\0\0\0\1")
    assert f"mokutil --import {key}" in fresh.refusal(fresh.client)
    host.answer("mokutil --test-key", lambda path: f"{path} is {'already' if path == key else 'not'} enrolled")
    assert "mount BeeGFS" in fresh.run(fresh.client, check_mode=True)[CLIENT]


def test_the_module_is_built_again_for_another_rdma_stack(lab):
    lab.on(CLIENT).ib_core = "/lib/modules/updates/dkms/ib_core.ko"
    assert lab.converge(lab.client)[CLIENT][-1] == f"build the module for Linux {KERNEL}"
    assert read("/etc/beegfs/beegfs-client-build.mk").startswith("OFED_INCLUDE_PATH=")


def test_a_failed_build_quotes_the_compiler(fresh):
    fresh.on(CLIENT).answer("dkms install", failing("Bad return status for module build"))
    assert "DKMS did not build BeeGFS's module: Bad return" in fresh.failure(fresh.client)
    log = f"/var/lib/dkms/beegfs/{fresh.cluster['version']}/build/make.log"
    fresh.on(CLIENT).write(log, "CC App.o\nApp.c:1: error: no such field\n")
    assert fresh.failure(fresh.client).endswith(f"From {log}:\nApp.c:1: error: no such field")


@pytest.mark.parametrize(
    ("harm", "subject", "status", "words"),
    [
        (lambda host: host.active.clear(), SHARE, "fault", "is not active and enabled"),
        (lambda host: host.mount(SHARE, "tmpfs", "tmpfs"), SHARE, "fault", "is not BeeGFS's folder fast"),
        (
            lambda host: host.write("/proc/fs/beegfs/1/config", f"= {CONFIGS}/client.conf"),
            "transport",
            "fault",
            "Locks",
        ),
        (lambda host: host.write("/boot/vmlinuz-6.12.10-amd64"), "module", "warning", "6.12.10-amd64 has no BeeGFS"),
    ],
)
def test_a_check_fails_when_its_subject_does(lab, harm, subject, status, words):
    harm(lab.on(CLIENT))
    found = {name: verdict for (_, name), verdict in verdicts(lab).items()}[subject]
    assert (found[0], words in found[1]) == (status, True), found


def test_a_silent_file_system_is_waited_for_once(fresh):
    def hang(_):
        raise Hangs

    fresh.edit({"lab_shares/more": {"type": "beegfs", "mount": "/shared/more"}})
    fresh.run(fresh.client)
    fresh.machines.replace(checks.mounts.share_probe.reach, hang)
    found = verdicts(fresh, ["alice"])
    assert list(found) == [("mount", SHARE), ("mount", "/shared/more"), ("beegfs", "module"), ("beegfs", "version")]
    assert ("did not answer in 60 s" in found["mount", SHARE][1], "not tried" in found["mount", "/shared/more"][1]) == (
        True,
        True,
    )


def test_a_client_beyond_the_licence_is_pending(fresh):
    for mount in fresh.plan["hosts"][CLIENT]["mounts"]:
        mount["pending"] = True
    assert verdicts(fresh) == {("mount", SHARE): checks.PENDING}
