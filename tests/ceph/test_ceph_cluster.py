"""Building and changing a cluster, on a stand-in for cephadm."""

import struct
from pathlib import Path

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.changes import store_traces
from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.systems.ceph import (
    admin,
    osd_disks,
    preparation,
)
from ansible_collections.mountwright.storage.plugins.plugin_utils.changes.stranded_stores import Comparison
from ceph_labs import Lab, make_pool, planned
from fake_cephadm import IMAGE, Killed, foreign_osd, lvm_text
from fake_disks import Filesystem
from fake_host import failing
from labs import plan

DISK, SPARE = "/dev/disk/by-id/ceph-2", "/dev/disk/by-id/spare"


@pytest.fixture
def bare(machines):
    lab = Lab(machines, planned())
    lab.state()  # boots each host
    return lab


@pytest.fixture
def lab(bare):
    bare.apply()
    return bare


def add_spare(lab, content=None):
    lab.cluster["servers"]["ceph-2"]["disks"].append(SPARE)
    return lab.on("ceph-2").shelf.plug(SPARE, content)


def is_whole(lab, osds=3):
    return [osd["up"] for osd in lab.osds] == [1] * osds and len(lab.monitors) == 3 and lab.apply() == []


def test_a_first_run_builds_all_that_check_mode_foretold(bare):
    bare.cluster["config"] = {"osd": {"osd-memory-target": "8G"}, "osd/class:ssd": {"osd_max_backfills": "2"}}
    before, foretold = bare.state(), bare.apply(check_mode=True)
    assert bare.state() == before
    assert f"make an OSD of {DISK}" in foretold and set(foretold) <= set(bare.apply())
    assert is_whole(bare)
    assert bare.specs["mon"]["placement"] == {"hosts": [f"node{n}:192.0.2.{n}" for n in (1, 2, 3)]}
    assert sorted(bare.specs) == ["crash", "mds.lab", "mgr", "mon"]
    assert "[osd]\nosd_memory_target = 8G\n" in bare.first_config and "ssd" not in bare.first_config
    keys = Path("/var/lib/mountwright-cephadm/.ssh/authorized_keys").read_text()
    assert keys.endswith('restrict,from="192.0.2.0/24" ssh-ed25519 AAAA ceph\n')
    assert "{qr(^ceph-)} = 0;" in Path("/etc/needrestart/conf.d/mountwright-ceph.conf").read_text()
    assert not any("a-secret" in word for words in bare.on("ceph-2").ran for word in words)


@pytest.mark.parametrize(("found", "wanted"), [(None, 0o750), (0o755, 0o750), (0o3770, 0o3770)])
def test_ordinary_users_cannot_read_the_keys_in_cephadms_log(bare, found, wanted):
    logs = Path("/var/log/ceph")
    bare.on("ceph-1")
    if found:
        logs.mkdir(parents=True)
        logs.chmod(found)
    bare.kill_at = "before bootstrap"
    with pytest.raises(Killed):
        bare.apply()
    bare.on("ceph-1")
    assert logs.stat().st_mode & 0o7777 == wanted


@pytest.mark.parametrize(
    "step",
    [
        *("before bootstrap", "in bootstrap", "set-user", "host add"),
        *("osd new", "pvcreate", "vgcreate", "lvcreate", "mkfs", "activate"),
    ],
)
def test_a_killed_run_is_finished_by_the_next(bare, step):
    bare.kill_at = step
    with pytest.raises(Killed):
        bare.apply()
    bare.apply()
    assert is_whole(bare)


def test_a_half_made_disk_that_has_got_data_since_is_refused(bare):
    bare.kill_at = "osd new"
    with pytest.raises(Killed):
        bare.apply()
    bare.on("ceph-1").shelf.at("/dev/disk/by-id/ceph-1").content = foreign_osd()
    assert "is left untouched" in bare.refusal()


def test_a_half_made_osd_that_somebody_has_started_is_kept(bare):
    bare.kill_at = "mkfs"
    with pytest.raises(Killed):
        bare.apply()
    bare._start_osds(["node1"])
    first = bare.osds[0]["uuid"]
    bare.apply()
    assert bare.osds[0]["uuid"] == first and is_whole(bare)


@pytest.mark.parametrize("content", [Filesystem("xfs", "u", "thesis"), foreign_osd()])
def test_a_disk_with_data_needs_consent(lab, content):
    add_spare(lab, content)
    assert f"run once with --erase {SPARE}" in lab.refusal()
    assert f"make an OSD of {SPARE}" in lab.apply(erase=[SPARE])
    assert is_whole(lab, 4)


def test_consent_erases_neither_an_osd_nor_a_mounted_disk(lab):
    assert lab.apply(erase=[DISK]) == []
    lab.on("ceph-2").shelf.mount("/data", add_spare(lab, Filesystem("xfs", "u", "thesis")))
    assert "not erased even with consent" in lab.refusal(erase=[SPARE])


def test_no_osd_is_made_of_a_namespace_whose_format_would_erase_the_others(lab):
    host, node = lab.on("ceph-2"), add_spare(lab).node
    host.write("/sys/class/block/nvme1n2/size")
    host.answer("nvme id-ctrl", '{"fna": 1}')
    assert osd_disks.formatted_with("nvme1n2") == osd_disks.formatted_with(node) == []
    for other in ("nvme1n1", "nvme1n1p1", "nvme11n1"):
        host.write(f"/sys/class/block/{other}/size")
    assert osd_disks.formatted_with("nvme1n2") == ["nvme1n1"]
    host.answer("nvme id-ctrl", '{"fna": 4}')
    assert osd_disks.formatted_with("nvme1n2") == []
    host.answer("nvme id-ctrl", failing("no answer"))
    assert osd_disks.formatted_with("nvme1n2") == ["nvme1n1"]
    lab.machines.replace(osd_disks.formatted_with, lambda _: ["nvme1n1"])
    assert "would also erase nvme1n1" in lab.refusal(erase=[SPARE])
    lab.cluster["servers"]["ceph-2"]["disks"].remove(SPARE)
    assert lab.apply() == []


def test_a_mistyped_or_repeated_disk_is_refused(lab):
    lab.cluster["servers"]["ceph-2"]["disks"].append(SPARE)
    assert f"{SPARE} is not on this server" in lab.refusal()
    lab.on("ceph-2")
    Path(SPARE).symlink_to(Path(DISK).resolve())
    assert "are one disk" in lab.refusal()


def test_a_disk_leaves_only_when_it_is_drained(lab):
    lab.cluster["servers"]["ceph-2"]["disks"] = []
    assert "first run `ceph orch osd rm 1`" in lab.refusal()
    del lab.osds[1]
    assert lab.apply() == []


def test_a_failed_disk_stops_nothing_and_is_replaced_once_it_is_out(lab):
    lab.on("ceph-2").shelf.at(DISK).broken, lab.osds[1]["up"] = True, 0
    assert lab.apply() == [] and "cannot be read" in lab.warnings[0]
    add_spare(lab)
    lab.cluster["servers"]["ceph-2"]["disks"].remove(DISK)
    assert "run `ceph osd out 1`" in lab.refusal()
    lab.osds[1]["in"] = 0
    assert "start osd.3 on ceph-2" in lab.apply()
    assert "`ceph orch osd rm 1`" in lab.warnings[0]


def test_an_osd_that_has_crashed_is_not_waited_for(lab):
    lab.osds[1]["up"] = 0
    assert lab.apply() == [] and "osd.1 on ceph-2 is down" in lab.warnings[0]


@pytest.mark.parametrize("name", ["ceph-1", "ceph-3"])
def test_a_reinstalled_host_finds_its_osd(lab, name):
    before = [osd["uuid"] for osd in lab.osds]
    lab.reinstall(name)
    assert "No host of this run has a working monitor" in lab.judge([name]).silence()
    lab.apply()
    assert [osd["uuid"] for osd in lab.osds] == before and is_whole(lab)
    lab.on(name)
    assert admin.can_connect()


def test_no_cluster_is_started_over_the_disks_of_a_reinstalled_lab(lab):
    disks = [server["disks"][0] for server in lab.cluster["servers"].values()]
    for name in lab.cluster["servers"]:
        lab.reinstall(name)
    lab._forget()
    assert "no new cluster is started" in lab.refusal(erase=disks[:2])
    lab.cluster["servers"]["ceph-3"]["disks"] = []
    assert "ceph-3 still" in lab.refusal(erase=disks[:2])
    lab.cluster = planned()
    lab.apply(erase=disks)
    assert is_whole(lab)


def test_no_cluster_is_started_while_one_may_exist_elsewhere(bare):
    assert "ceph-3 might" in bare.refusal(limit=["ceph-1", "ceph-2"])
    bare.mounted = {"spark-01": "6f1c"}
    assert "spark-01 mounts the Ceph cluster 6f1c" in bare.refusal()


@pytest.mark.parametrize("name", ["ceph.conf", "ceph.client.admin.keyring"])
@pytest.mark.parametrize("host", ["ceph-1", "ceph-2"])
def test_a_monitors_host_keeps_its_files_for_another_ceph(bare, host, name):
    bare.on(host).write(f"/etc/ceph/{name}", "of the faculty's cluster")
    assert f"{host} has /etc/ceph/{name}" in bare.refusal()


def test_two_clusters_and_a_strangers_are_refused(lab):
    keys, lab.keys = lab.keys, {}
    assert "was not built by Mountwright" in lab.refusal()
    lab.keys = keys
    lab.on("ceph-3").write("/var/lib/ceph/11111111-2222-3333-4444-555555555555/osd.4/unit.run")
    assert "several Ceph clusters" in lab.refusal()


def test_a_host_keeps_its_place_address_and_name(lab):
    lab.cluster["servers"]["ceph-2"]["address"] = "192.0.2.22"
    assert "Ceph has ceph-2 at 192.0.2.2, and the inventory says 192.0.2.22" in lab.refusal()
    lab.is_silent = True
    assert "the inventory says 192.0.2.22" in lab.refusal()
    lab.cluster = planned()
    assert lab.judge().objections() == [] and "Ceph does not answer" in lab.refusal()
    lab.is_silent, lab.hostnames = False, {"ceph-2": "other"}
    assert "hostnamectl hostname node2" in lab.refusal()
    lab.hostnames = {"ceph-2": "node1.example"}
    assert "both call themselves node1" in lab.refusal()
    lab.hostnames, lab.cluster = {}, planned(2)
    assert "`ceph orch host drain node3 --force`" in lab.refusal()
    lab.cluster = planned(cluster_subnet="198.51.100.0/24")
    assert "Put lab_ceph.cluster_network back" in lab.refusal()


def test_a_monitor_moves_only_when_it_is_asked_for(lab):
    lab.cluster = planned(4, monitors=["ceph-1", "ceph-2", "ceph-4"]) | {"has_named_monitors": False}
    assert "They are now [ceph-1, ceph-2, ceph-3]" in lab.refusal()
    lab.cluster = planned(4, monitors=["ceph-4"])
    assert "replaced at once" in lab.refusal()
    lab.cluster = planned(4, monitors=["ceph-1", "ceph-2", "ceph-4"])
    assert "this run lacks ceph-4" in lab.refusal(limit=["ceph-1", "ceph-2"])
    assert "take the label _admin from node3" in lab.apply()
    assert list(lab.monitors) == ["node1", "node2", "node4"]
    assert lab.apply(limit=["ceph-2"]) == []


def test_check_mode_foretells_what_new_hosts_set_off(machines):
    lab = Lab(machines, planned(1, failure_domain="osd"))
    lab.apply()
    make_pool(lab)
    lab.cluster = planned()
    before, foretold = lab.state(), lab.apply(check_mode=True)
    assert lab.state() == before and not lab.warnings and "None" not in str(foretold)
    expected = {
        "add the host node2, with the labels _admin, mds, mgr, mon",
        "place the service mon on node1:192.0.2.1, node2:192.0.2.2, node3:192.0.2.3",
        "spread the pool files over hosts",
    }
    assert expected <= set(foretold) & set(lab.apply())
    lab.reinstall("ceph-3")
    assert "start osd.2 on ceph-3" in lab.apply(check_mode=True)


def test_metadata_servers_outlive_the_last_share(lab):
    for server in lab.cluster["servers"].values():
        server["services"].remove("mds")
    assert lab.apply() == []


@pytest.mark.parametrize(
    ("trouble", "told"), [("node2", "lacks a monitor on ceph-2.*port in use"), ("ssh node2", "as mw-cephadm.*denied")]
)
def test_cephadms_own_reason_is_shown(bare, trouble, told):
    bare.cannot_deploy = {trouble}
    with pytest.raises(Fault, match=told):
        bare.apply()
    assert bare.osds == []


def test_osds_start_although_a_busy_host_answers_cephadm_late(bare):
    bare.slow_answers = 2
    bare.apply()
    assert is_whole(bare) and [each["status"] for each in bare.hosts.values()] == [""] * 3


def test_a_wait_for_daemons_brings_back_a_host_that_cephadm_gave_up(bare):
    bare.busy_once_added = {"node2"}
    bare.apply()
    assert is_whole(bare)


def test_a_wait_spends_no_time_on_a_dead_host_outside_the_run(lab):
    lab.reinstall("ceph-2")
    del lab.monitors["node2"]
    lab.hosts["node3"]["status"], lab.cannot_deploy = "Offline", {"node2"}
    with pytest.raises(Fault, match="still lacks a monitor on ceph-2"):
        lab.apply(limit=["ceph-1", "ceph-2"])
    assert {words[-1] for words in lab.on("ceph-1").ran if "check-host" in words} == {"node2"}


def test_a_host_that_always_answers_late_fails_the_run_with_cephadms_reason(bare):
    bare.slow_answers = 100
    with pytest.raises(Fault, match=r"could not start the OSDs.*sudo which python3"):
        bare.apply()
    assert bare.slow_answers > 90


def test_a_host_that_is_being_drained_is_refused_and_others_are_not(lab):
    lab.hosts["node3"]["labels"] = ["mon", "mgr", "mds", "_no_schedule"]
    assert "ceph-3 is being drained" in lab.refusal()
    assert lab.apply(limit=["ceph-1", "ceph-2"]) == []


def test_no_user_can_hold_up_cephadm(lab):
    lab.on("ceph-1")
    assert Path("/run/mountwright-cephadm.lock").stat().st_mode & 0o077 == 0


def test_a_failure_of_cephadm_is_told_without_its_noise(bare):
    errors = (
        "podman: stderr Traceback\npodman: stderr   File x\npodman: stderr No space\nFailed: podman run --rm -v x\n"
    )
    bare.on("ceph-1").answer("flock", failing(errors))
    with pytest.raises(Fault, match="failed: podman: stderr No space See "):
        bare.apply()


def test_options_are_set_mended_and_removed_and_others_stay(lab):
    lab.config["osd by_hand"], lab.cluster["config"] = "1", {"osd/host:node2": {"osd_memory_target": "8G"}}
    change = ["set the option osd/host:node2 osd_memory_target to 8G"]
    assert [lab.apply(check_mode=True), lab.apply(), lab.apply()] == [change, change, []]
    lab.config["osd/host:node2 osd_memory_target"] = "1"
    assert lab.apply() == change
    lab.cluster["config"] = {}
    assert lab.apply() == ["remove the option osd/host:node2 osd_memory_target"] and "osd by_hand" in lab.config


def test_the_memory_that_cephadm_gave_out_is_taken_back_when_its_tuning_ends(lab):
    tuned, by_hand = "osd/host:node2 osd_memory_target", "osd/host:node3 osd_memory_target"
    lab.config |= {"osd osd_memory_target_autotune": "true", tuned: "90000000000"}
    assert lab.apply() == []
    lab.cluster["config"] = {"osd": {"osd_memory_target_autotune": "false"}}
    assert lab.apply(check_mode=True) == lab.apply() and tuned not in lab.config
    lab.config[by_hand] = "1"
    assert lab.apply() == []


def test_a_new_image_is_fetched_and_reported_and_nothing_upgraded(lab):
    lab.cluster["image"]["name"] = "localhost/ceph:21"
    assert set(lab.apply()) == {"pull the image localhost/ceph:21"}
    assert "ceph orch upgrade start --image localhost/ceph:21" in lab.warnings[0]
    lab.reinstall("ceph-3")
    assert f"pull the image {IMAGE}" in lab.apply()


def test_a_cluster_that_is_ahead_of_the_inventory_is_not_sent_back(lab):
    lab.config["global container_image"] = "localhost/ceph:21.2.0"
    lab.apply()
    assert "upgrade start" not in lab.warnings[0] and "Put that in lab_ceph.image" in lab.warnings[0]


def test_a_single_server_has_the_second_manager_that_an_upgrade_needs(machines):
    lab = Lab(machines, planned(1, failure_domain="osd"))
    lab.apply()
    assert lab.specs["mgr"]["placement"]["count_per_host"] == 2 and lab.config["mgr mgr_standby_modules"] == "false"
    lab.cluster = planned()
    lab.apply()
    assert lab.specs["mgr"]["placement"] == {"label": "mgr"} and "mgr mgr_standby_modules" not in lab.config


def test_an_images_file_is_asked_for_once_and_not_left_behind(bare):
    host, bare.cluster["image"]["file"] = bare.on("ceph-1"), "/srv/ceph.tar"

    def prepare(upload=None):
        preparation.converge(run := Run(), bare.cluster, "ceph-1", None, [], [], upload)
        return run.result

    assert prepare() == {"lacks": [IMAGE]}
    host.answer("podman load", "Loaded image: localhost/other:1")
    host.write("/tmp/image")
    with pytest.raises(Fault, match=f"does not hold {IMAGE}.*localhost/other:1"):
        prepare("/tmp/image")
    assert not Path("/tmp/image").exists()
    host.answer("podman load", lambda *_: host.images.add(IMAGE))
    assert prepare("/tmp/image") == prepare() == {}


def test_a_server_cannot_leave_with_all_of_ceph(lab):
    lab.on("ceph-2").write("/etc/systemd/system/a.mount", f"What=mountwright-host-a@{lab.fsid}.lab=/volumes\n")
    traces = store_traces.find()
    (objection,) = Comparison(plan({}), {}, {}, {"ceph-2": traces}, []).objections()
    assert "ceph-2 runs Ceph's mon.node2, osd.1" in objection and traces["ceph"] == lab.fsid


@pytest.mark.parametrize(("start", "offset"), [(4096, 1024), (65536, 8192 - 100)])
def test_lvms_current_text_is_read_from_its_ring(tmp_path, start, offset):
    text = lvm_text("osd-block-u", osd_id=3, osd_fsid="u", cluster_fsid="c").encode()
    disk, first = bytearray(2**17), text[: 8192 - offset]
    disk[512:520] = b"LABELONE"
    struct.pack_into("<4x16sIQQQQ", disk, start, b" LVM2 x[5A%r0N*>", 1, start, 8192, offset, len(text))
    for at, part in (2048, text.replace(b"=3", b"=9")), (offset, first), (512, text[len(first) :]):
        disk[start + at : start + at + len(part)] = part
    (path := tmp_path / "disk").write_bytes(disk)
    assert osd_disks.osd_on(str(path)) == {"cluster": "c", "number": 3, "uuid": "u", "volume_group": "ceph-1f"}
    path.write_bytes(bytes(2**17))
    assert osd_disks.osd_on(str(path)) is None
