import pytest

from ansible_collections.mountwright.storage.plugins.plugin_utils.core.problems import Problems
from ansible_collections.mountwright.storage.plugins.plugin_utils.inventory import growing, guards
from fake_lustre_server import LUSTRE, MIRROR, planned_with
from labs import DISKS, ROOT, command, lab, planned, said
from rendering import config_files

A = "oss/lab_volumes/a"


def problems_of(changes):
    return planned(lab(LUSTRE | changes))[2]


def test_targets_leave_the_volumes_and_clients_get_grants():
    plan = planned_with()
    system = plan["lustre"]["file_system"]
    assert [(each["name"], each["dataset"]) for each in system["targets"]] == [
        ("MGS", "mw-lab-mdt0/mgt"),
        ("lab-MDT0000", "mw-lab-mdt0/mdt0"),
        ("lab-OST0000", "mw-lab-ost0/ost0"),
        ("lab-OST0001", "mw-lab-ost1/ost1"),
    ]
    assert (system["capacity_bytes"], plan["hosts"]["oss"]["volumes"]) == (2 * 10**12, {})
    assert [each["filesets"] for each in system["grants"]] == [
        {"/fast": False, "/data": False},
        {"/fast": False, "/data": True},
    ]
    assert plan["hosts"]["spark-02"]["mounts"][-1]["source"] == "192.0.2.2@tcp:/lab/data"


@pytest.mark.parametrize(
    ("raid", "vdevs"),
    [(0, [("stripe", 4)]), (1, [("mirror", 4)]), (5, [("raidz1", 4)]), (6, [("raidz2", 4)]), (10, [("mirror", 2)] * 2)],
)
def test_raid_becomes_the_layout_of_the_pool(raid, vdevs):
    plan = planned_with({f"{A}/raid": raid, f"{A}/disks": [f"{disk}2" for disk in DISKS]})
    assert [(each["kind"], len(each["disks"])) for each in plan["hosts"]["oss"]["lustre"]["pools"][0]["vdevs"]] == vdevs


def test_a_management_host_may_have_a_volume_of_its_own():
    volume = {"mount": "/srv/mgt", "device": "/dev/disk/by-id/nvme-g", "lustre": {"role": "mgt"}}
    links = [{"interface": "eth1", "network": "a", "address": "192.0.2.4"}]
    plan = planned_with({"groups/lustre_mgs": ["mgs"], "mgs": {"lab_links": links, "lab_volumes": {"g": volume}}})
    first, second, *_ = plan["lustre"]["file_system"]["targets"]
    assert (first["dataset"], first["path"], second["mgs_nid"]) == ("mw-lab-mgt/mgt", "/srv/mgt", "192.0.2.4@tcp")


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({f"{A}/lustre/index": 1}, "has this index too"),
        ({f"{A}/lustre/index": None}, "2 is free"),
        ({f"{A}/lustre/role": "mdt"}, "not in lustre_mds"),
        ({f"{A}/lustre": {"role": "mgt", "index": 0}}, "has no index"),
        ({"mds/lab_volumes/meta/lustre/index": 1}, "index 0 holds the top"),
        ({"groups/lustre_mgs": ["mds", "oss"]}, "one management host"),
        ({"groups/lustre_mgs": ["oss"]}, "`lustre: {role: mgt}`"),
        ({"groups/lustre_oss": [], "oss": {}}, "needs a host in this group"),
        ({"groups/clients": ["spark-01", "spark-02", "oss"]}, "mounts Lustre and serves it"),
        ({f"{A}/raid": 10, f"{A}/disks": [f"/dev/disk/by-id/nvme-{n}" for n in range(5)]}, "made of pairs"),
        ({f"{A}/chunk": "64 KiB"}, "ZFS has no such setting"),
        ({f"{A}/encryption": {"tpm2": True}}, "does not encrypt"),
        ({f"{A}/beegfs": {"role": "storage", "id": 1}}, "of Lustre or of BeeGFS"),
        ({A: {"mount": "/srv/a", "existing": True, "lustre": {"role": "ost", "index": 0}}}, "a pool that we make"),
        ({"oss/lab_state": "retired"}, "cannot be retired"),
        ({"oss/lab_staged": True}, "all its servers or on none"),
        ({"lab_lustre/name": "much_too_long"}, "1 to 8 characters"),
        ({"lab_lustre/packages": None}, "No distribution has"),
        ({"lab_shares/fast/stripe": {"chunk": "4 MB"}}, "power of two"),
        ({"lab_shares/fast/snapshots": True}, "lab_shares.fast.snapshots"),
        ({"lab_shares/fast/audit": True}, "lab_shares.fast.audit"),
        ({"lab_shares/fast/security": "krb5"}, "lab_shares.fast.security"),
        ({"lab_shares/fast/volume": "pool"}, "a folder of its name"),
        ({"lab_shares/fast/mount": "/mnt/mountwright/x"}, "Lustre itself is mounted"),
        ({"lab_shares/fast/source": "192.0.2.5@tcp:/campus"}, "others run the servers"),
        ({"lab_shares/data/source": "192.0.2.5:/export"}, "not a Lustre source"),
        ({"lab_shares/data/source": "nas@tcp:/campus"}, "not an LNet address"),
        ({"lab_shares/other": {"mount": "/other", "source": "192.0.2.5@tcp:/campus"}}, "Add `type: lustre`"),
    ],
)
def test_bad_input_is_refused(changes, words):
    assert words in said(problems_of(changes).errors)


def test_the_management_host_backs_shares_up():
    backup = {"lab_backup": {"repository": "rest:https://vault.test/lab"}, "lab_shares/data/backup": False}
    plan = planned_with(backup)
    assert (plan["backup"]["hosts"]["fast"], list(plan["backup"]["left_out"])) == ("mds", ["data"])
    assert [each["path"] for each in plan["hosts"]["mds"]["backup"]["shares"]] == ["/mnt/mountwright/lustre/fast"]


def test_the_verbs_for_disks_know_a_target():
    plan, problems = planned_with(), Problems()
    guards.check_erase_consent(plan, MIRROR, problems)
    assert guards.find_new_disk(plan, MIRROR[:1], problems) == {"host": "oss", "path": MIRROR[0], "pool": "mw-lab-ost0"}
    assert not problems.errors
    assert growing.find_volume(plan, ["oss:a"], ["oss"], problems) == {}
    assert "Add another target" in said(problems.errors)


def test_units_start_after_the_management_target_and_stop_before_it():
    files = dict(config_files(planned_with(), "mds"))
    metadata = files["lustre_server/target.service lab-MDT0000"].splitlines()
    assert {"After=mountwright-lustre-mgt.service", "After=srv-meta.mount", "Restart=on-failure"} <= set(metadata)
    assert "lustre-mgt.service" not in files["lustre_server/target.service MGS"]
    whole = files["lustre_server/whole.mount"].splitlines()
    assert {"After=mountwright-lustre-mdt0.service", "What=192.0.2.2@tcp:/lab"} <= set(whole)


def test_the_example_is_planned():
    shown = command("mountwright", "plan", "-i", ROOT / "inventories/lustre-cluster").stdout
    assert "raidz2 of 6" in shown and "2 x mirror of 2" in shown and "no failover" in shown
