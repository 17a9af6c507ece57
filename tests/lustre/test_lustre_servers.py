import itertools
import shutil
import sys
from pathlib import Path

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.core.verdicts import verdict_of
from ansible_collections.mountwright.storage.plugins.module_utils.disks.signatures import Disk
from ansible_collections.mountwright.storage.plugins.module_utils.systems.lustre import (
    holdings,
    pools,
    reboot,
    registry,
    server_checks,
    starter,
    zfs,
)
from ansible_collections.mountwright.storage.plugins.plugin_utils.systems.lustre import precheck
from fake_host import failing
from fake_lustre_server import IMPORT_LOCK, LUSTRE, MIRROR, FakeLustreServer, Killed, planned_with

B, NEW = "/dev/disk/by-id/nvme-b", "/dev/disk/by-id/nvme-new"
THIRD = {"oss/lab_volumes/c": {"mount": "/srv/c", "device": NEW, "lustre": {"role": "ost", "index": 2}}}
ONLY_A = {"oss/lab_volumes": {"a": LUSTRE["oss"]["lab_volumes"]["a"]}}
EDITS = {
    "none": {},
    "third": THIRD,
    "only a": ONLY_A,
    "address": {"oss/lab_links/0/address": "192.0.2.4"},
    "manager": {"mds/lab_links/0/address": "192.0.2.4"},
    "rdma": {"lab_lustre/transport": "rdma"},
    "name": {"lab_lustre/name": "other"},
    "index": {"oss/lab_volumes/b/lustre/index": 5},
    "disk": {"oss/lab_volumes/a/disks": [MIRROR[0], NEW]},
    "stripe": {"oss/lab_volumes/a/raid": 0},
    "spare": {"oss/lab_volumes/a/spares": [NEW]},
}
PLANS = {name: planned_with(edit) for name, edit in EDITS.items()}


@pytest.fixture
def oss(host):
    return FakeLustreServer(host, PLANS["none"], "oss")


@pytest.fixture
def built(oss):
    oss.converge(Run())
    oss.is_active, oss.nodemaps["default"]["flags"]["deny_mount"] = True, "1"
    return oss


def rows(server):
    checks = server_checks.of_server(server.plan["lustre"], server.plan["hosts"][server.name], None)
    return {subject: verdict_of(check) for _, subject, check in checks}


def test_pools_are_made_formatted_and_started(host, oss):
    changes = host.converge(oss.converge)
    assert f"make the pool mw-lab-ost0 of mirror {' '.join(MIRROR)}" in changes
    assert oss.running() == sorted(oss.enforcing) == ["lab-OST0000", "lab-OST0001"]
    assert {pool["multihost"] for pool in oss.pools.values()} == {"off"}
    assert len(oss.held) == 3 and {"linux-image-amd64", "zfs-dkms"} < oss.held
    assert not [words for words in host.ran if words[0] == "mkfs.lustre" and "/dev/" in " ".join(words)]


def test_the_management_target_shares_the_first_metadata_pool(host):
    mds = FakeLustreServer(host, PLANS["none"], "mds")
    host.converge(mds.converge)
    assert (list(mds.pools), mds.running()) == (["mw-lab-mdt0"], ["MGS", "lab-MDT0000"])
    assert Path("/mnt/mountwright").stat().st_mode & 0o777 == 0o700
    mds.power_off()
    assert (
        "management target" in host.execute("systemctl", "start", "mountwright-lustre-mdt0.service", check=False).errors
    )
    mds.pools.clear()
    assert "would know none" in host.refusal(mds.converge)


def test_a_target_that_does_not_start_is_named_with_its_log(host, oss):
    oss.nids.clear()
    host.answer("journalctl", "LNet is not up")
    with pytest.raises(Fault, match=r"ost0\.service did not start.*\nLNet is not up"):
        oss.converge(Run())


def test_a_staged_server_touches_no_disk(host, oss):
    host.converge(oss.converge, staged=True)
    assert not oss.pools and Path("/etc/systemd/system/mountwright-lustre-ost1.service").exists()


@pytest.mark.parametrize(
    ("disk", "erase", "said"),
    [
        (Disk(B, "b", signatures=["xfs"]), [], f"--erase {B}"),
        (Disk(B, "b"), MIRROR, "data of an unknown kind"),
        (Disk(B, "b", signatures=["xfs"], busy=True), [B], "not erased even with consent"),
        (Disk(B, "b", unreadable="I/O error"), [B], "not proven blank"),
        (Disk(B), [], "not on this server"),
    ],
)
def test_one_disk_that_is_not_blank_stops_all_pools(host, oss, disk, erase, said):
    oss.foreign[B] = disk
    assert said in host.refusal(oss.converge, erase=erase)
    assert not oss.pools and oss.foreign


def test_consent_erases_that_disk_and_never_a_pool_of_the_plan(host, oss):
    oss.foreign[B] = Disk(B, "b", signatures=["xfs"])
    assert f"erase {B}" in host.converge(oss.converge, erase=[B])
    oss.power_off()
    assert not [each for each in host.converge(oss.converge, erase=[B]) if each.startswith(("erase", "make", "format"))]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["mds", "oss"])
def test_a_run_that_is_killed_after_any_step_is_finished_by_the_next(machines, name):
    for step in itertools.count():
        server, left = FakeLustreServer(machines.on(f"try-{step}"), PLANS["none"], name), iter(range(step, -99, -1))

        def kill(left=left):
            if not next(left):
                raise Killed

        server.after_each_change = kill
        try:
            server.converge(Run())
        except Killed:
            server.converge(Run())
        else:
            break
        assert len(server.running()) == 2
        assert {pool["multihost"] for pool in server.pools.values()} == {"off"}
        assert not [each for pool in server.pools.values() for each in pool["datasets"] if "draft" in each]
    assert step > 10


def test_units_alone_bring_the_targets_back_and_check_them_first(built, monkeypatch):
    def run(*words):
        monkeypatch.setattr(sys, "argv", ["starter", *words])
        starter.main()

    built.power_off()
    built.dead.add(MIRROR[1])
    run("start", "lab-OST0000")
    assert built.running() == sorted(built.enforcing) == ["lab-OST0000"]
    run("stop", "lab-OST0000")
    own = built.pools["mw-lab-ost1"]["datasets"]
    for spoil, said in (
        (lambda: own["mw-lab-ost1/ost1"].update({"lustre:mgsnode": "192.0.2.9@tcp"}), "managed from 192.0.2.9"),
        (lambda: own["mw-lab-ost1/ost1"].update({"lustre:svname": "lab-OST0007"}), "holds lab-OST0007"),
        (lambda: own.pop("mw-lab-ost1/ost1"), "no dataset"),
        (lambda: built.pools["mw-lab-ost1"].update(comment="-"), "left alone"),
        (lambda: (built.pools.pop("mw-lab-ost1"), built.imported.clear()), "has 0 pools"),
        (built.nids.clear, "LNet is not up"),
    ):
        spoil()
        with pytest.raises(SystemExit, match=said):
            run("start", "lab-OST0001")
    with pytest.raises(SystemExit, match="does not list"):
        run("start", "lab-OST0009")
    assert built.running() == []


def test_a_log_that_cannot_be_read_is_not_taken_for_one_without_targets(host):
    """Blank disks could otherwise be formatted in the place of a lost target."""
    host.answer("lctl --device MGS llog_catlist", "config_log: lab-client\n")
    host.answer("lctl --device MGS llog_print", failing("OBD_IOC_LLOG_PRINT failed: No such file or directory"))
    assert registry.targets() == []
    host.answer("lctl --device MGS llog_print", failing("OBD_IOC_LLOG_PRINT failed: Input/output error"))
    with pytest.raises(Fault, match=r"did not show its log lab-client: .*Input/output error"):
        registry.targets()


def test_a_reinstalled_server_finds_its_pools_at_their_address_alone(host, built):
    built.power_off()
    for folder in ("/etc/mountwright", "/sys/module/zfs"):
        shutil.rmtree(folder)
    built.plan = PLANS["address"]
    with pytest.raises(Fault, match=r"is served at 192\.0\.2\.3@tcp"):
        built.converge(Run())
    assert not built.imported
    built.plan = PLANS["index"]
    assert "a part of the ZFS pool mw-lab-ost1" in host.refusal(built.converge)
    built.plan = PLANS["none"]
    changes = host.converge(built.converge, registered=None)
    assert "import the pool mw-lab-ost0" in changes and len(built.running()) == 2


def test_a_target_is_added_without_stopping_another(host, built):
    built.plan = PLANS["third"]
    assert "includes the management host" in host.refusal(built.converge, registered=None)
    assert "would start empty" in host.refusal(built.converge, registered=["lab-OST0002"])
    changes = host.converge(built.converge, registered=["lab-OST0000", "lab-OST0001"])
    assert not [each for each in changes if "ost0" in each or "ost1" in each]
    assert len(built.running()) == 3


def test_a_target_goes_only_once_lustre_has_forgotten_it(host, built):
    built.plan = PLANS["only a"]
    assert "may still be in use" in host.refusal(built.converge, registered=["lab-OST0000", "lab-OST0001"])
    host.converge(built.converge, registered=["lab-OST0000"])
    assert built.running() == ["lab-OST0000"] and "mw-lab-ost1" in built.pools.keys() - built.imported


def test_a_target_that_was_unmounted_or_lost_its_quotas_is_mended(host, built):
    host.unmount("/srv/a")
    built.enforcing.clear()
    assert host.converge(built.converge) == ["start lab-OST0000", "enforce quotas on lab-OST0001"]


@pytest.mark.parametrize(
    ("edit", "said"), [("disk", f"it lacks {NEW}"), ("stripe", "is mirror, and should be a stripe")]
)
def test_no_run_reshapes_a_pool(host, built, edit, said):
    built.plan = PLANS[edit]
    assert said in host.refusal(built.converge)


def test_a_dead_disk_that_zfs_knows_by_another_name_is_no_edit(host, built):
    built.pools["mw-lab-ost0"]["layout"][2] = alias = "/dev/disk/by-id/wwn-0x5"
    built.dead |= {alias, MIRROR[1]}
    assert host.converge(built.converge) == []


def test_a_spare_is_added(host, built):
    built.plan = PLANS["spare"]
    assert f"give mw-lab-ost0 the spare {NEW}" in host.converge(built.converge)
    assert rows(built)["pool mw-lab-ost0"][0] == "ok"


def test_a_dead_disk_is_a_fault_until_it_is_replaced(host, built):
    built.dead.add(MIRROR[1])
    assert host.converge(built.converge) == []
    assert rows(built)["pool mw-lab-ost0"][0] == "fault" and MIRROR[1] in rows(built)["pool mw-lab-ost0"][1]
    assert [each["weight"] for each in reboot.findings(built.plan["hosts"]["oss"], built.plan)] == ["outage", "refusal"]
    built.plan, built.foreign[NEW] = PLANS["disk"], Disk(NEW, "new", signatures=["ext4"])
    assert "left untouched" in host.refusal(pools.replace_disk, built.own, NEW, [])
    assert host.converge(pools.replace_disk, built.own, NEW, [NEW])[0] == f"erase {NEW}"
    assert rows(built)["pool mw-lab-ost0"] == ("ok", "online, mirror")
    assert not list(reboot.findings(built.plan["hosts"]["spark-01"], built.plan))


def test_a_disk_that_zfs_turns_down_is_left_blank(host, built):
    def partition_and_refuse(*_):
        built.foreign[NEW] = Disk(NEW, "new", signatures=["gpt"], partitions=["newp1"])
        return failing("cannot replace: device is too small")

    built.dead.add(MIRROR[1])
    built.plan = PLANS["disk"]
    host.answer("zpool replace", partition_and_refuse)
    with pytest.raises(Fault, match="too small"):
        pools.replace_disk(Run(), built.own, NEW, [])
    assert pools.why_not_blank(NEW, []) is None


def test_no_user_can_hold_up_an_import(built):
    zfs.importable(["-d", "/dev"])
    assert Path(IMPORT_LOCK).stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("spoil", "subject", "status"),
    [
        (lambda it: it.host.unmount("/srv/b"), "targets", "fault"),
        (lambda it: it.enforcing.clear(), "targets", "fault"),
        (lambda it: shutil.rmtree("/etc/systemd/system/multi-user.target.wants"), "targets", "fault"),
        (
            lambda it: it.values.update({"obdfilter.lab-OST0000.recovery_status": "status: RECOVERING"}),
            "targets",
            "warning",
        ),
        (
            lambda it: it.values.update({"obdfilter.lab-OST0009.recovery_status": "status: INACTIVE"}),
            "targets",
            "warning",
        ),
        (lambda it: it.values.update(health_check="LBUG"), "health", "fault"),
        (lambda it: it.values.update({"osd-zfs.lab-OST0001.kbytesavail": "9000000"}), "space", "warning"),
        (lambda it: it.values.update({"osd-zfs.lab-OST0001.kbytesavail": "9"}), "space", "fault"),
        (lambda it: it.held.clear(), "kernel", "warning"),
        (lambda it: setattr(it, "is_active", False), "access", "fault"),
        (lambda it: it.power_off(), "pool mw-lab-ost1", "fault"),
        (lambda it: it.pools["mw-lab-ost1"].update(errors="2 data errors"), "pool mw-lab-ost1", "fault"),
        (lambda it: it.pools["mw-lab-ost1"].update(checksum_errors="1.2K"), "pool mw-lab-ost1", "warning"),
        (lambda it: it.pools["mw-lab-ost1"].update(scan="resilver in progress since"), "pool mw-lab-ost1", "warning"),
        (lambda it: setattr(it, "plan", PLANS["disk"]), "pool mw-lab-ost0", "fault"),
        (lambda it: it.host.active.clear(), "scrub mw-lab-ost0", "warning"),
        (
            lambda it: it.pools["mw-lab-ost0"].update(
                scan="scrub repaired 0B with 0 errors on Sun Mar  8 00:24:01 2020"
            ),
            "scrub mw-lab-ost0",
            "warning",
        ),
    ],
)
def test_each_check_can_fail(built, spoil, subject, status):
    assert {each for each, _ in rows(built).values()} == {"ok"}
    spoil(built)
    assert rows(built)[subject][0] == status


def judged(server, edit, registered=("lab-MDT0000", "lab-OST0000", "lab-OST0001"), **manager):
    plan = PLANS[edit]
    surveys = {"oss": holdings.survey(plan["hosts"]["oss"], [])}
    if registered is not None:
        surveys["mds"] = {
            "refusal": None,
            "served": [],
            "new": [],
            "kept": [],
            "registered": list(registered),
        } | manager
    return " ".join(precheck.objections(plan, surveys))


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        ("address", "is served at 192.0.2.3@tcp, and the inventory says 192.0.2.4@tcp"),
        ("manager", "is managed from 192.0.2.2@tcp"),
        ("rdma", "the inventory says 192.0.2.3@o2ib"),
        ("name", "is named lab, for life"),
        ("only a", "would lose the files of lab-OST0001"),
        ("index", "`lustre: {role: ost, index: 1}`"),
        ("disk", "replace-disk"),
    ],
)
def test_a_harmful_edit_is_refused_before_any_host_changes(host, built, edit, said):
    before = host.state()
    assert said in judged(built, edit) and said in judged(built, edit, registered=None)
    assert host.state() == before


def test_what_the_precheck_lets_through_and_what_only_it_can_see(built):
    assert judged(built, "none") == judged(built, "third") == ""
    assert judged(built, "only a", registered=["lab-MDT0000", "lab-OST0000"]) == ""
    assert "lab-MDT0001, which the inventory no longer has" in judged(built, "none", registered=["lab-MDT0001"])
    assert "would start empty" in judged(built, "third", registered=["lab-OST0002"])
    assert "would know none" in judged(built, "none", registered=[], new=["MGS"])
    held = holdings.survey(PLANS["none"]["hosts"]["store"], [])
    assert "uninstall oss" in precheck.objections({"lustre": {}}, {"oss": held})[0]
    built.power_off()
    built.dead.add(B)
    assert judged(built, "none") == ""


def test_a_file_system_is_begun_only_with_all_its_servers(host):
    FakeLustreServer(host, PLANS["none"], "mds")
    assert holdings.survey(PLANS["none"]["hosts"]["store"], []) is None
    surveys = {"mds": holdings.survey(PLANS["none"]["hosts"]["mds"], [])}
    assert "this run lacks oss" in precheck.objections(PLANS["none"], surveys)[0]
