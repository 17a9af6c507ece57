"""LNet, the mounts of the role lustre_client, and their checks, on a stand-in for Lustre."""

import os
import shutil

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.changes import shares_survey
from ansible_collections.mountwright.storage.plugins.module_utils.core.files import read
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.core.system import Roster
from ansible_collections.mountwright.storage.plugins.module_utils.net import link_users, rdma
from ansible_collections.mountwright.storage.plugins.module_utils.systems.lustre import client_checks, lnet
from ansible_collections.mountwright.storage.plugins.module_utils.systems.lustre.entry import SYSTEM
from ansible_collections.mountwright.storage.plugins.module_utils.uninstall import by_hand, traces
from ansible_collections.mountwright.storage.plugins.plugin_utils.changes.scene import Scene, folder_in
from ansible_collections.mountwright.storage.plugins.plugin_utils.changes.verdict import judge
from fake_host import failing
from stand_in_debian import KERNEL, judged
from stand_in_lustre_client import CLIENT, SHARE, SOURCE, StandInClient

ADDRESS, TARGETS = "192.0.2.11", ("lustre", "targets of campus")
LEFT = {"groups/others": ["spark-02"], "lab_shares/campus/clients": "others"}
MORE = {"lab_shares/more": {"type": "lustre", "source": f"{SOURCE}/more", "mount": "/shared/more"}}
RDMA = {"lab_shares/campus/source": "192.0.2.5@o2ib1:/campus"}
MOVED = {"spark-01/lab_links/0/address": "192.0.2.99"}


@pytest.fixture
def fresh(machines):
    return StandInClient(machines)


@pytest.fixture
def lab(fresh):
    fresh.run(fresh.role)
    return fresh


def start_job(lab):
    return lab.host.process("train", uid=2001, files=[f"{SHARE}/log"])


def test_a_first_run_brings_lnet_up_on_the_storage_link_and_then_mounts(fresh):
    changes = fresh.converge(fresh.role)[CLIENT]
    assert changes.index(f"bring LNet up as {ADDRESS}@tcp on eth1") < changes.index(f"mount share campus at {SHARE}")
    options = [line for line in read("/etc/modprobe.d/mountwright-lnet.conf").splitlines() if line[0] != "#"]
    assert options == ['options lnet networks="tcp(eth1)"', "options ksocklnd skip_mr_route_setup=1"]
    assert fresh.verdicts(Roster([], {})) == {
        ("lustre", "module"): ("ok", f"2.17.0, for Linux {KERNEL}"),
        ("lustre", "network"): ("ok", f"{ADDRESS}@tcp on eth1"),
        ("mount", SHARE): ("ok", "Lustre, read-write"),
        TARGETS: ("ok", "all 3 answer, 2.0 GiB free"),
        ("use", SHARE): ("ok", "used"),
    }
    assert (SYSTEM.is_installed(), SYSTEM.transports.planned([], {}), SYSTEM.transports.live({})) == (
        True,
        "tcp",
        "tcp",
    )


def test_staging_starts_nothing(fresh):
    fresh.staged = True
    fresh.converge(fresh.role)
    assert (fresh.host.mounts, fresh.host.active, fresh.modules) == ({}, set(), {})
    fresh.edit(LEFT)
    fresh.converge(fresh.role)
    assert not SYSTEM.is_installed()


def test_a_client_that_leaves_keeps_no_unit_no_rule_and_no_address(fresh):
    fresh.host.write("/etc/ufw/ufw.conf", "ENABLED=yes\n")
    fresh.run(fresh.role)
    assert list(fresh.host.rules) == ["allow from 192.0.2.0/24 to any port 988 proto tcp"]
    job = start_job(fresh)
    fresh.edit(LEFT)
    assert "in use by train" in fresh.refusal(fresh.role)
    shutil.rmtree(job)
    fresh.converge(fresh.role)
    assert (fresh.host.mounts, fresh.host.rules, fresh.interfaces, traces.configs()) == ({}, {}, [], [])


def test_lnet_stays_for_a_mount_that_is_not_ours(lab):
    lab.host.mount("/srv/ost", "pool/ost0", "lustre")
    lab.edit(LEFT)
    lab.converge(lab.role)
    assert lab.interfaces and lab.warnings == ["LNet stays as it is, for /srv/ost."]


@pytest.mark.parametrize("change", [MOVED, {"spark-01/lab_links/0/interface": "eth2"}, RDMA])
def test_lnet_changes_only_when_nothing_uses_it(lab, change):
    lab.machines.replace(rdma.no_device, lambda *_, **__: None)
    before, job = list(lab.interfaces), start_job(lab)
    lab.edit(change)
    lab.route = lab.plan["hosts"][CLIENT]["lustre"]["device"]
    assert "to move LNet from" in lab.refusal(lab.role)
    shutil.rmtree(job)
    lab.host.mount("/mnt/by-hand", SOURCE, "lustre")
    assert "also /mnt/by-hand" in lab.refusal(lab.role)
    lab.host.unmount("/mnt/by-hand")
    assert f"unmount {SHARE}" in lab.converge(lab.role)[CLIENT]
    assert lab.interfaces != before and len(lab.interfaces) == 1
    assert lab.verdicts()["lustre", "network"][0] == "ok"


def test_lnet_that_the_kernel_will_not_give_up_is_no_success(lab):
    lab.host.answer("lustre_rmmod", failing("rmmod: ERROR: Module lustre is in use"))
    lab.edit(MOVED)
    assert "LNet is still in use" in lab.failure(lab.role)


def test_a_client_that_leaves_says_when_lnet_stays_up(lab):
    lab.host.answer("lustre_rmmod", failing("rmmod: ERROR: Module lustre is in use"))
    lab.edit(LEFT)
    lab.run(lab.role)
    assert "stays up until the next boot" in lab.warnings[0]


def test_a_stopped_unit_starts_again_beside_a_job(lab):
    start_job(lab)
    lab.host.active.remove(lnet.LNET_UNIT)
    assert lab.converge(lab.role) == {CLIENT: [f"bring LNet up as {ADDRESS}@tcp on eth1"]}
    assert ["lustre_rmmod"] not in lab.host.ran


@pytest.mark.parametrize(
    ("path", "text"),
    [("/etc/modprobe.d/lustre.conf", "options lnet ip2nets=tcp0 *.*.*.*\n"), ("/etc/lnet.conf", "net:\n")],
)
def test_other_settings_of_lnet_are_refused(lab, path, text):
    lab.host.enabled.add("lnet.service")
    lab.host.write(path, f"# {text}")
    assert lab.run(lab.role) == {}
    lab.host.write(path, text)
    assert lab.refusal(lab.role).startswith(f"{path} also chooses")


def test_rdma_needs_a_device_and_its_module(fresh):
    fresh.edit(RDMA)
    assert "LNet cannot use RDMA. Missing device" in fresh.failure(fresh.role)
    fresh.machines.replace(rdma.no_device, lambda *_, **__: None)
    del fresh.modules[KERNEL, "ko2iblnd"]
    assert "without ko2iblnd" in fresh.failure(fresh.role)


def test_a_module_that_secure_boot_rejects_is_explained(fresh):
    fresh.host.on_start.insert(0, lambda _: failing("Job failed."))
    fresh.host.answer("journalctl", "modprobe: ERROR: could not insert 'lnet': Key was rejected by service\n")
    assert "Secure Boot rejects" in fresh.failure(fresh.role)


def test_no_share_is_mounted_through_the_management_link(fresh):
    fresh.route = "mgmt0"
    assert "192.0.2.5@tcp is reached through mgmt0" in fresh.failure(fresh.role)
    assert fresh.host.mounts == {}


def test_one_management_server_of_two_is_enough(fresh):
    fresh.unreachable = {"192.0.2.5@tcp"}
    fresh.run(fresh.role)
    assert SHARE in fresh.host.mounts


def test_a_source_that_does_not_answer_leaves_the_old_mount(lab):
    lab.unreachable = {"192.0.2.50@tcp"}
    lab.edit({"lab_shares/campus/source": "192.0.2.50@tcp:/campus/lab"})
    assert "192.0.2.50@tcp does not answer" in lab.failure(lab.role)
    assert lab.host.mounts[SHARE][3] == SOURCE


def test_new_settings_wait_for_the_last_job(lab):
    job = start_job(lab)
    lab.edit({"lab_shares/campus/access": "read-only"})
    assert "in use by train (PID 101, UID 2001)" in lab.refusal(lab.role)
    shutil.rmtree(job)
    lab.converge(lab.role)
    assert lab.verdicts()["mount", SHARE] == ("ok", "Lustre, read-only")


def test_a_refused_mount_quotes_the_kernel_and_holds_up_no_other(fresh):
    fresh.edit(MORE)
    fresh.mount_error = "Share campus"
    fresh.host.answer("journalctl --dmesg", "usb: error\nLustreError: Unable to mount <unknown>: rc = -2\n")
    for _ in range(2):
        assert fresh.failure(fresh.role).endswith("Job failed.\nLustreError: Unable to mount <unknown>: rc = -2")
    assert list(fresh.host.mounts) == ["/shared/more"]


def test_a_mount_point_with_files_is_not_hidden(fresh):
    fresh.host.write(f"{SHARE}/notes.txt")
    assert "would hide notes.txt" in fresh.failure(fresh.role)


@pytest.mark.parametrize(
    ("harm", "row", "status", "words"),
    [
        (lambda lab: lab.interfaces.clear(), "network", "fault", "LNet is down"),
        (lambda lab: lab.interfaces.append(("203.0.113.9@tcp", "up", "mgmt0")), "network", "fault", "on mgmt0"),
        (lambda lab: setattr(lab, "interfaces", [(f"{ADDRESS}@tcp", "down", "eth1")]), "network", "fault", "as down"),
        (lambda lab: lab.host.active.clear(), SHARE, "fault", "not active and enabled"),
        (lambda lab: lab.host.unmount(SHARE), SHARE, "fault", "Nothing is mounted"),
        (lambda lab: lab.host.mount(SHARE, "192.0.2.5@tcp:/campus", "lustre"), SHARE, "fault", f"and not {SOURCE}"),
        (lambda lab: lab.host.mount(SHARE, SOURCE, "lustre", "ro,flock"), SHARE, "fault", "not mounted rw"),
        (lambda lab: lab.host.mount(SHARE, SOURCE, "lustre", "rw,localflock"), SHARE, "fault", "Locks"),
        (lambda lab: lab.targets.update(OST0001=None), TARGETS[1], "fault", "do not answer: campus-OST0001."),
        (lambda lab: lab.targets.update(OST0001="R"), TARGETS[1], "fault", "campus-OST0001 is read-only"),
        (lambda lab: lab.targets.update(OST0000="DS"), TARGETS[1], "warning", "degraded, campus-OST0000 is full"),
        (lambda lab: lab.deactivated.append("OST0002"), TARGETS[1], "ok", "1 more are out of service"),
        (lambda lab: setattr(lab, "is_hung", True), TARGETS[1], "fault", "did not answer in 60 s"),
    ],
)
def test_a_check_follows_its_subject(lab, harm, row, status, words):
    harm(lab)
    found = {subject: verdict for (_, subject), verdict in lab.verdicts().items()}[row]
    assert (found[0], words in found[1]) == (status, True), found


def test_a_target_that_a_new_mount_is_still_connecting_to_is_no_fault(lab):
    def connecting(path):
        listing = lab._df(path)
        lab.targets["OST0001"] = ""
        return listing

    lab.targets["OST0001"] = None
    lab.host.answer("lfs df --lazy", connecting)
    assert lab.verdicts()[TARGETS][0] == "ok"


def test_a_planned_target_that_the_client_has_never_heard_of_is_a_fault(lab):
    planned = lab.plan["hosts"][CLIENT]
    planned["mounts"] = [{**each, "is_foreign": False} for each in planned["mounts"]]
    cluster = {"file_system": {"targets": [{"name": "MGS", "role": "mgt"}, {"name": "campus-OST0002", "role": "ost"}]}}
    found = judged(client_checks.of_client(cluster, planned, []))
    assert "do not answer: campus-OST0002." in found["lustre", "targets"][1] and ("use", SHARE) not in found


def test_targets_are_asked_for_as_a_member_where_squashed_root_cannot_open_the_share(lab):
    os.chown(SHARE, 65534, 30001)
    os.chmod(SHARE, 0o2770)
    lab.host.answer("lfs df --lazy", failing("lfs: cannot open: Permission denied"))
    lab.host.answer("setpriv --reuid=65533 --regid=30001 --clear-groups lfs df --lazy", lab._df)
    assert lab.verdicts()[TARGETS][0] == "ok"


def test_a_silent_file_system_is_waited_for_once(fresh):
    fresh.edit(MORE)
    fresh.run(fresh.role)
    fresh.unreachable = {SHARE, "/shared/more"}
    found = fresh.verdicts(Roster([], {}))
    assert "not tried" in found["mount", "/shared/more"][1] and found[TARGETS][0] == "fault"
    assert ("use", SHARE) not in found


def judged_run(lab, leaving=(), **scene):
    shares_survey.survey(run := Run(), lab.plan["hosts"][CLIENT], [])
    survey = run.result["survey"] | {"leaving": list(leaving)}
    holders = {"holders": {SHARE: ["train"]}, "answering": {}, "listings": {}, "unlisted": {}}
    return judge(Scene(lab.plan, {CLIENT: survey}, answers={CLIENT: holders}, **scene))


def test_a_new_address_is_refused_for_the_whole_run_while_a_job_runs(lab):
    assert judged_run(lab).objections == []
    verdict = judged_run(lab, [f"{ADDRESS}/24"])
    assert verdict.releases == {CLIENT: [SHARE]} and "is in use by train" in verdict.objections[0]
    assert "on servers and clients together" in judged_run(lab, [f"{ADDRESS}/24"], steps=["links"]).objections[1]


def test_a_link_keeps_its_address_under_a_job_also_when_the_servers_are_routed(lab):
    lab.host.answer("ip -json route get", f'[{{"dev": "eth1", "prefsrc": "{ADDRESS}"}}]')
    lab.host.mount(SHARE, "203.0.113.5@tcp:/campus", "lustre")
    job = start_job(lab)
    assert "in use by train" in next(link_users.at_work([f"{ADDRESS}/24"]))
    assert list(link_users.at_work(["198.51.100.11/24"])) == []
    shutil.rmtree(job)
    link_users.unmount_idle(Run(), [f"{ADDRESS}/24"])
    assert lab.host.mounts == {}


def test_a_mount_point_that_passes_to_nfs_takes_two_runs(lab):
    lab.edit({"lab_shares/campus": {"source": "192.0.2.5:/lab", "mount": SHARE}})
    assert f"{SHARE} leaves Lustre. Run with `--tags lustre` first, and then without." in judged_run(lab).objections
    assert (judged_run(lab, steps=["lustre"]).objections, folder_in(SOURCE)) == ([], "/campus/lab")


def test_uninstall_tells_how_to_mount_by_hand(lab):
    for name in ("passwd", "group", "shadow", "gshadow"):
        lab.host.write(f"/etc/{name}")
    text = by_hand.instructions(traces.configs())
    assert "/etc/modprobe.d/lnet.conf" in text and f"{SOURCE} {SHARE}" in text
