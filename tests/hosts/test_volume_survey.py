"""Every decision that leads to a write on a disk."""

from dataclasses import replace

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.disks.arrays import Array, health
from ansible_collections.mountwright.storage.plugins.module_utils.disks.replacement import require_fit
from ansible_collections.mountwright.storage.plugins.module_utils.disks.signatures import Disk
from ansible_collections.mountwright.storage.plugins.module_utils.disks.volume_survey import (
    Survey,
    keeps_array,
    keeps_device,
    needs_format,
)

BLANK = [Disk(f"/id/{name}", name, zeroed=True) for name in "abc"]
MEMBERS = [
    replace(disk, signatures=["linux_raid_member"], uuid="U", label="any:mw-pool", holders=["md127"], busy=True)
    for disk in BLANK
]
ARRAY = Array("md127", "U", "raid5", 3, ["a", "b", "c"])
EVERY_DISK = [disk.path for disk in BLANK]
AWAITED = {"array_uuid": "U", "fs_uuid": "F", "awaits_format": True}


def survey(disks, recorded=None, **found):
    return Survey("pool", {"raid": 5}, recorded or {}, disks, **found)


def with_last(**found):
    return [*BLANK[:2], replace(BLANK[2], **found)]


def test_blank_disks_make_a_new_array():
    assert keeps_array(survey(BLANK), None) is False


@pytest.mark.parametrize("found", [{"signatures": ["ext4"]}, {"partitions": ["c1"]}, {"zeroed": False}])
def test_a_disk_that_is_not_proven_blank_needs_its_own_consent(found):
    with pytest.raises(Fault, match="--erase /id/c"):
        keeps_array(survey(with_last(**found), consent=["/id/a"]), None)
    assert keeps_array(survey(with_last(**found), consent=["/id/c"]), None) is False


@pytest.mark.parametrize("found", [{"busy": True}, {"holders": ["dm-0"]}, {"node": ""}, {"unreadable": "I/O error"}])
def test_consent_does_not_cover_a_disk_that_is_in_use_or_unseen(found):
    with pytest.raises(Fault, match="/id/c"):
        keeps_array(survey(with_last(**found), consent=EVERY_DISK), None)


def test_another_array_is_stopped_only_if_all_of_it_is_named_and_idle():
    theirs = [replace(disk, label="host:data") for disk in MEMBERS]
    assert keeps_array(survey(theirs, consent=EVERY_DISK, arrays=[ARRAY]), None) is False
    for found in ({"arrays": [replace(ARRAY, members=list("abcd"))]}, {"arrays": [ARRAY], "busy_arrays": ["md127"]}):
        with pytest.raises(Fault, match="in use by md127"):
            keeps_array(survey(theirs, consent=EVERY_DISK, **found), None)


def test_our_array_is_kept_without_a_record_with_consent_and_with_a_disk_missing():
    assert keeps_array(survey(MEMBERS, consent=EVERY_DISK, arrays=[ARRAY]), ("raid5", 3))
    assert keeps_array(survey([*MEMBERS[:2], Disk("/id/c")], arrays=[replace(ARRAY, failed=["c"])]), ("raid5", 3))


def test_a_misspelt_disk_does_not_start_the_array_degraded():
    with pytest.raises(Fault, match="not started without /id/typo"):
        keeps_array(survey([*MEMBERS[:2], Disk("/id/typo")]), ("raid5", 3))


def test_a_renamed_volume_is_recognised():
    with pytest.raises(Fault, match="belongs to volume pool"):
        keeps_array(replace(survey(MEMBERS), name="tank"), ("raid5", 3))


@pytest.mark.parametrize(
    ("disks", "shape"), [(MEMBERS, ("raid6", 3)), (MEMBERS, ("raid5", 4)), ([*MEMBERS[:2], BLANK[2]], ("raid5", 3))]
)
def test_a_changed_array_is_refused(disks, shape):
    with pytest.raises(Fault, match="never reshapes"):
        keeps_array(survey(disks, consent=["/id/a"]), shape)


def test_a_recorded_volume_is_not_silently_begun_again_on_other_disks():
    with pytest.raises(Fault, match="was built on this server"):
        keeps_array(survey(BLANK, AWAITED | {"awaits_format": False}), None)


@pytest.mark.parametrize(
    ("recorded", "found", "outcome"),
    [
        (AWAITED, {}, True),
        (AWAITED, {"signatures": ["xfs"], "uuid": "F", "half_formatted": True}, True),
        (AWAITED, {"signatures": ["xfs"], "uuid": "F"}, False),
        ({}, {"signatures": ["xfs"]}, False),
        ({}, {"zeroed": True}, "refused"),
        (AWAITED | {"awaits_format": False}, {}, "refused"),
        (AWAITED | {"array_uuid": "another"}, {}, "refused"),
    ],
)
def test_an_array_is_formatted_only_while_our_record_awaits_it(recorded, found, outcome):
    arguments = survey(MEMBERS, recorded), Disk("/dev/md127", "md127", **found), "U"
    if outcome == "refused":
        with pytest.raises(Fault, match="no record that it awaits"):
            needs_format(*arguments)
    else:
        assert needs_format(*arguments) is outcome


@pytest.mark.parametrize("filesystem", ["xfs", "ext4"])
def test_what_shows_through_an_unfinished_array_is_neither_adopted_nor_erased_unasked(filesystem):
    found = Disk("/dev/md127", "md127", signatures=[filesystem], uuid="the erased one")
    with pytest.raises(Fault, match="was interrupted"):
        needs_format(survey(MEMBERS, AWAITED), found, "U")
    assert needs_format(survey(MEMBERS, AWAITED, consent=EVERY_DISK), found, "U")


@pytest.mark.parametrize(
    ("array", "disk", "lacking_kib", "words"),
    [
        ({"degraded": 0}, {}, 0, "No disk of /dev/md127 has failed"),
        ({"degraded": 2}, {}, 0, "too many"),
        ({}, {"node": ""}, 0, "not on this server"),
        ({}, {"unreadable": "I/O error"}, 0, "cannot be read"),
        ({}, {}, 1, "too small"),
        ({}, {"busy": True}, 0, "in use"),
        ({}, {"holders": ["md0"]}, 0, "in use"),
    ],
)
def test_consent_does_not_erase_a_replacement_that_could_not_serve(host, array, disk, lacking_kib, words):
    host.write("/sys/class/block/c/size", "4096")
    degraded = replace(ARRAY, **{"degraded": 1, "member_kib": 1024 + lacking_kib} | array)
    with pytest.raises(Fault, match=words):
        require_fit(survey(MEMBERS, consent=EVERY_DISK), degraded, replace(BLANK[2], **disk))


def test_a_replacement_that_holds_something_needs_consent(host):
    host.write("/sys/class/block/c/size", "4096")
    degraded, used = replace(ARRAY, degraded=1), replace(BLANK[2], signatures=["ext4"])
    require_fit(survey(MEMBERS), degraded, BLANK[2])
    require_fit(survey(MEMBERS, consent=["/id/c"]), degraded, used)
    with pytest.raises(Fault, match="--erase /id/c"):
        require_fit(survey(MEMBERS, consent=["/id/a"]), degraded, used)


def test_a_ready_device_is_kept_only_if_it_holds_this_volume():
    assert keeps_device(survey([replace(BLANK[0], signatures=["xfs"], label="mw-pool")]))
    with pytest.raises(Fault, match="labelled theirs"):
        keeps_device(survey([replace(BLANK[0], signatures=["xfs"], label="theirs")]))


@pytest.mark.parametrize(
    ("state", "status", "words"),
    [
        ({}, "ok", "in sync"),
        ({"action": "check"}, "ok", "in sync"),
        ({"action": "resync", "progress": "12%"}, "warning", "12%"),
        ({"failed": ["b"], "degraded": 1}, "fault", "b failed"),
        ({"degraded": 1, "action": "recover", "progress": "40%"}, "fault", "Rebuilding: 40%"),
    ],
)
def test_array_health(state, status, words):
    found, detail = health(replace(ARRAY, **state))
    assert found == status
    assert words in detail
