"""The role `volumes` on a fake host: what it builds, keeps and refuses."""

import json
from pathlib import Path

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.disks import (
    filesystem_checks,
    replacement,
    superblocks,
)
from ansible_collections.mountwright.storage.plugins.module_utils.disks.volume_record import PATH as RECORD
from fake_disks import Filesystem, Shelf, role_volumes
from labs import DISKS, plan

A, B, C, D = DISKS
E, F = "/dev/disk/by-id/nvme-E", "/dev/disk/by-id/nvme-F"
POOL = plan()["hosts"]["store"]["volumes"]["pool"]


def pool(name="pool", **changes):
    return {name: POOL | changes}


def device(name, disk, **changes):
    return pool(
        name, **{"mount": f"/srv/{name}", "disks": [], "raid": None, "device": disk, "chunk_bytes": None} | changes
    )


def drive(slot, disk, expendable=True):
    return device(f"drive-{slot}", disk, mount=f"/srv/drives/{slot}", slot=slot, expendable=expendable)


@pytest.fixture
def shelf(host):
    made = Shelf(host)
    for path in (*DISKS, E, F):
        made.plug(path)
    return made


def build_pool_in_use():
    role_volumes(Run(), pool())
    Path("/srv/pool/thesis").write_text("years of work")


def build(*arguments, **consent):
    role_volumes(run := Run(), *arguments, **consent)
    return run


def setting(name):
    (path,) = Path("/sys/block").glob(f"md*/md/{name}")
    return path


def test_a_first_run_builds_what_check_mode_foretold_and_a_second_nothing(host, shelf):
    changes = host.converge(role_volumes, pool() | device("ready", E) | drive(1, F))
    assert changes[:2] == [
        f"create RAID 5 for volume pool on {', '.join(DISKS)}",
        "make an XFS filesystem for volume pool",
    ]
    assert sorted(host.mounts) == ["/srv/drives/1", "/srv/pool", "/srv/ready"]
    assert [each for each in changes if each.startswith("enable srv-pool")] == [
        "enable srv-pool.mount",
        "enable srv-pool.mount for when its device appears",
    ]


@pytest.mark.parametrize("level", [1, 5, 6, 10])
def test_rebuilds_are_uncapped_and_scrubs_scheduled_also_after_a_boot(host, shelf, level):
    build(pool(raid=level))
    assert setting("sync_speed_max").read_text() == "20000000"
    shelf.power_off()
    shelf.boot()
    assert setting("sync_speed_max").read_text() == "20000000 (local)\n"
    assert {"mdcheck_start.timer", "mdcheck_continue.timer"} <= host.active
    assert host.converge(role_volumes, pool(raid=level)) == []


def test_a_cap_and_a_stopped_timer_are_mended(host, shelf):
    build_pool_in_use()
    setting("sync_speed_max").write_text("20000000 (system)\n")
    host.active.remove("mdcheck_start.timer")
    speed, timer = host.converge(role_volumes, pool())
    assert (speed.split()[1], timer) == ("sync_speed_max", "schedule scrubs with mdcheck_start.timer")


def test_without_redundancy_there_is_nothing_to_scrub(host, shelf):
    build(pool(raid=0) | device("ready", E))
    assert not any("timer" in unit for unit in host.active)
    assert not Path("/etc/udev/rules.d/99-mountwright-md.rules").exists()


def test_a_masked_timer_is_left_and_named(host, shelf):
    Path("/etc/systemd/system/mdcheck_start.timer").symlink_to("/dev/null")
    assert "systemctl unmask mdcheck_start.timer" in " ".join(build(pool()).warnings)
    assert "mdcheck_start.timer" not in host.active


def metadata(sync=True, **changes):
    return device("meta", E, beegfs={"role": "meta", "id": 1, "sync": sync}, **changes)


def test_beegfs_metadata_is_written_through_also_after_a_boot(host, shelf):
    host.converge(role_volumes, metadata() | device("data", F, beegfs={"role": "storage", "id": 1, "sync": False}))
    shelf.power_off()
    shelf.boot()
    assert ["sync" in host.mounts[path][4].split(",") for path in ("/srv/meta", "/srv/data")] == [True, False]


def test_a_metadata_target_in_use_is_switched_without_an_unmount(host, shelf):
    build(metadata(sync=False))
    Path("/dev/disk/by-uuid").mkdir()
    Path("/dev/disk/by-uuid", shelf.at(E).content.uuid).symlink_to(E)
    status, detail = filesystem_checks.filesystem("meta", metadata()["meta"])
    assert (status, "power cut" in detail) == ("warning", True)
    assert host.converge(role_volumes, metadata())[-1] == "remount /srv/meta with sync"
    assert "sync" in host.mounts["/srv/meta"][4].split(",")
    assert host.converge(role_volumes, metadata(sync=False))[-1] == "remount /srv/meta with async"


def test_a_metadata_target_that_others_mount_is_told_what_it_lacks(host, shelf):
    host.mount("/srv/meta", E, "ext4")
    assert host.converge(role_volumes, wanted := metadata(existing=True)) == []
    assert "/etc/fstab" in filesystem_checks.filesystem("meta", wanted["meta"])[1]


def test_a_reinstalled_server_finds_its_volume(host, shelf):
    build_pool_in_use()
    shelf.power_off()
    RECORD.unlink()
    changes = build(pool()).changes
    assert changes[:2] == ["assemble the existing array of volume pool", "record the existing volume pool"]
    assert Path("/srv/pool/thesis").read_text() == "years of work"


def test_a_volume_that_leaves_keeps_its_data_and_its_mount(host, shelf):
    build_pool_in_use()
    assert "remove /etc/systemd/system/srv-pool.mount" in host.converge(role_volumes, {})
    assert Path("/srv/pool/thesis").exists()


def test_a_new_mount_point_shows_the_same_files(host, shelf):
    build_pool_in_use()
    assert "mount /srv/new" in host.converge(role_volumes, pool(mount="/srv/new"))
    shelf.power_off()
    shelf.boot()
    assert (list(host.mounts), Path("/srv/new/thesis").exists()) == (["/srv/new"], True)


@pytest.mark.parametrize(
    ("wanted", "words"),
    [
        (pool("tank"), "It belongs to volume pool"),
        (pool(raid=6), "the array is raid5 on 4 disks, and the inventory says raid6 on 4"),
        (pool(disks=[A, B, C, E]), f"not in the array: {E}"),
        (pool(disks=[E, F], raid=1), "Volume pool was built on this server"),
        (pool(existing=True), "it is Mountwright that mounts it"),
        (pool() | pool("old", existing=True, mount="/data"), "nothing is mounted at /data"),
        (pool() | device("more", "/dev/disk/by-id/typo"), "is not on this server"),
        (pool() | device("one", E) | device("two", "/dev/sd5"), "are one disk"),
        (pool(mount="/srv/new") | device("more", E, mount="/srv/pool"), "is mounted at /srv/pool"),
        (pool() | device("more", E, mount="/var"), "would hide lib"),
    ],
)
def test_a_harmful_edit_is_refused(host, shelf, wanted, words):
    build_pool_in_use()
    assert words in host.refusal(role_volumes, wanted)


@pytest.mark.parametrize(
    ("state", "words"),
    [
        ({"content": Filesystem("ext4", "1", "photos")}, "labelled photos"),
        ({"zeroed": False}, "data of an unknown kind"),
        ({"broken": True}, "cannot be read"),
    ],
)
def test_one_disk_that_is_not_blank_stops_all(host, shelf, state, words):
    vars(shelf.at(E)).update(state)
    assert words in host.refusal(role_volumes, pool() | device("more", E))


def test_consent_erases_the_named_disk_alone_and_never_one_in_use(host, shelf):
    build_pool_in_use()
    shelf.at(E).content = Filesystem("ext4", "1", "photos")
    changes = host.converge(role_volumes, pool() | device("more", E), erase=[E, A])
    assert [each.split(",")[0] for each in changes if "ERASE" in each] == [f"ERASE {E}"]
    assert "not erased even with consent" in host.refusal(role_volumes, pool(raid=6), erase=DISKS)
    assert Path("/srv/pool/thesis").exists()


@pytest.mark.parametrize(
    ("path", "text", "words"),
    [
        ("/etc/fstab", "/dev/sdz /srv/pool xfs defaults 0 0\n", "/etc/fstab has a line"),
        ("/etc/systemd/system/srv-pool.mount", "[Mount]\n", "was not written by Mountwright"),
        (str(RECORD), "{", "is damaged"),
        (str(RECORD), json.dumps({"version": 2}), "newer Mountwright"),
    ],
)
def test_files_that_are_not_ours_stop_the_run(host, shelf, path, text, words):
    host.write(path, text)
    assert words in host.refusal(role_volumes, pool())


def test_an_array_that_lost_its_filesystem_is_not_formatted(host, shelf):
    build_pool_in_use()
    shelf.unmount("/srv/pool")
    shelf.arrays[0].device.content = None
    assert "no record that it awaits its first format" in host.refusal(role_volumes, pool())


def test_a_stopped_array_is_not_started_without_a_listed_disk(host, shelf):
    build_pool_in_use()
    shelf.power_off()
    shelf.pull(D)
    assert f"is not started without {D}" in host.refusal(role_volumes, pool(), force_start=["pool"])


def test_devices_whose_labels_agree_are_not_swapped(host, shelf):
    build(device("scratch-one-a", E) | device("scratch-one-b", F))
    shelf.power_off()
    said = host.refusal(role_volumes, device("scratch-one-a", F) | device("scratch-one-b", E))
    assert f"{F} holds volume scratch-one-b" in said


def test_a_dead_drive_holds_up_minio_and_not_the_archive(host, shelf):
    shelf.pull(B)
    assert "is not on this server" in host.refusal(role_volumes, drive(1, A, False) | drive(2, B, False))
    assert "Slot 2 is left out" in build(drive(1, A) | drive(2, B)).warnings[0]
    assert list(host.mounts) == ["/srv/drives/1"]


def test_a_second_disk_with_a_drives_label_is_refused(host, shelf):
    shelf.at(B).content = Filesystem("xfs", "1", "mw-drive-1")
    assert "has the label mw-drive-1 too" in host.refusal(role_volumes, drive(1, A))


def cut_power(shelf, failed=(), absent=()):
    for path in failed:
        shelf.fail(path)
    shelf.power_off(during_a_write=True)
    for path in absent:
        shelf.pull(path)
    shelf.boot()


@pytest.mark.parametrize(("failed", "absent"), [([D], []), ([D], [D]), ([], [D])])
def test_a_dirty_degraded_array_is_explained_and_forced_only_by_its_name(host, shelf, failed, absent):
    build_pool_in_use()
    cut_power(shelf, failed, absent)
    said = host.refusal(role_volumes, pool(), force_start=["other"])
    assert f"lacks 1 of 4 disks ({D})" in said
    assert "--force-start pool" in said
    assert ("reseat it first" in said) == (not failed)
    changes = host.converge(role_volumes, pool(), force_start=["pool"])
    assert changes == [
        "FORCE the dirty, degraded array of volume pool to start",
        "tune the array of volume pool",
        "mount /srv/pool",
    ]
    assert Path("/srv/pool/thesis").read_text() == "years of work"


def test_consent_does_not_force_stale_disks_back_in(host, shelf):
    build_pool_in_use()
    cut_power(shelf, failed=[C], absent=[D])
    assert "only 2 of its 4 disks" in host.refusal(role_volumes, pool(), force_start=["pool"])


def test_a_dirty_array_that_is_whole_needs_no_force(host, shelf):
    build_pool_in_use()
    shelf.power_off(during_a_write=True)
    assert "was not forced" in build(pool(), force_start=["pool"]).warnings[0]
    assert not any("--force" in words and "--assemble" in words for words in host.ran)
    assert Path("/srv/pool/thesis").exists()


def test_replace_disk_says_what_a_dirty_array_needs_first(host, shelf):
    build_pool_in_use()
    cut_power(shelf, [D], [D])
    said = host.refusal(replacement.converge, pool(disks=[A, B, C, E]), E, [])
    assert "list the failed disk in `disks`" in said
    assert "--force-start pool" in said


def test_a_member_that_was_being_rebuilt_counts_as_missing(host, shelf):
    build_pool_in_use()
    cut_power(shelf)
    shelf.power_off(during_a_write=True)
    host.answer(f"mdadm --examine {D}", f"Recovery Offset : 2048 sectors\n{shelf._examine(D)}")
    assert "lacks 1 of 4 disks (a rebuild was not done)" in host.refusal(role_volumes, pool())


def test_a_spare_has_no_place():
    assert superblocks.parse(A, "   Device Role : spare\n").role is None
