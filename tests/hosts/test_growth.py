"""`grow` and hot spares on a fake host."""

import copy
import json
from contextlib import nullcontext
from pathlib import Path

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.discovery import storage
from ansible_collections.mountwright.storage.plugins.module_utils.disks import (
    array_checks,
    arrays,
    extents,
    growth,
    replacement,
    reshape_kernels,
    volume_record,
)
from ansible_collections.mountwright.storage.plugins.module_utils.host import busy
from fake_disks import Filesystem, role_volumes
from fake_md import GIB, GrowingShelf
from labs import DISKS, plan

A, B, C, D = DISKS
E, F, S = (f"/dev/disk/by-id/nvme-{name}" for name in "EFS")
LARGE = [f"/dev/disk/by-id/nvme-large{number}" for number in range(6)]
POOL = plan()["hosts"]["store"]["volumes"]["pool"]
UNIT = Path("/etc/systemd/system/srv-pool.mount")
ENCRYPTED = {"encryption": {"tang": [], "tpm2": True}}
KEYS = {"pool": ["correct horse"]}


@pytest.fixture
def shelf(host):
    made = GrowingShelf(host)
    for path in (*DISKS, E, F, S):
        made.plug(path)
    for path in LARGE:
        made.plug(path, gib=2)
    return made


def site(run=None, erase=(), **settings):
    role_volumes(run := run or Run(), {"pool": POOL | settings}, erase, passphrases=KEYS)
    return run


def grow(run=None, erase=(), trusted=(), keys=KEYS, **settings):
    growth.converge(run := run or Run(), "pool", POOL | settings, list(erase), list(trusted), json.dumps(keys), 0)
    return run


def verify(**settings):
    return array_checks.check("pool", POOL | settings, arrays.live_arrays()[0])


def gib(shelf):
    return sum(shelf.filesystems.values()) / GIB


def nodes(shelf, *paths):
    return sorted(shelf.at(path).node for path in paths)


def waiting(shelf):
    return sorted(each.node for each in shelf.waiting())


def test_an_added_disk_grows_all_three_layers_and_leaves_the_spare(host, shelf):
    site(spares=[S], **ENCRYPTED)
    wanted, before = {"disks": [*DISKS, E], "spares": [S], **ENCRYPTED}, gib(shelf)
    assert "mountwright grow pool" in host.refusal(site, **wanted)
    assert verify(**wanted)[0] == "fault"
    assert host.converge(grow, **wanted) == [
        f"take the hot spare {shelf.at(S).node} out of volume pool",
        f"add {E} to volume pool",
        "reshape volume pool from 4 to 5 disks",
        f"add {S} to volume pool as a hot spare",
        "grow the encryption of volume pool",
        "grow the filesystem at /srv/pool",
        "give volume pool a stripe of 4 chunks, from its next mount on",
        f"write {UNIT}",
        "reload systemd's units",
    ]
    assert (gib(shelf) - before, waiting(shelf), verify(**wanted)[0]) == (0.875, nodes(shelf, S), "ok")
    assert "sunit=1024,swidth=4096" in UNIT.read_text()
    assert f"write {UNIT}" not in site(**wanted).changes


@pytest.mark.parametrize(
    ("level", "disks", "size"),
    [(1, LARGE[:4], 1.875), (5, LARGE[:5], 7.5), (6, LARGE[:4], 3.75), (6, [*DISKS, E], 2.625), (10, LARGE, 5.625)],
)
def test_each_redundant_level_grows(host, shelf, level, disks, size):
    site(raid=level)
    host.converge(grow, raid=level, disks=disks)
    assert (gib(shelf), verify(raid=level, disks=disks)[0]) == (size, "ok")
    assert [shelf.at(disk).content for disk in set(DISKS) - set(disks)] == [None] * len(set(DISKS) - set(disks))


@pytest.mark.parametrize("disks", [[*DISKS, E], LARGE[:4], LARGE[:5]])
def test_a_reboot_half_way_is_never_green_and_site_undoes_nothing(host, shelf, disks):
    site(spares=[LARGE[5]])
    wanted, before, shelf.is_instant = {"disks": disks, "spares": [LARGE[5]]}, gib(shelf), False
    assert not grow(**wanted).result["measured"][0]["finished"]
    assert verify(**wanted)[0] == "warning"
    shelf.power_off()
    shelf.boot()
    for _ in range(3):
        members = list(shelf.array.members)
        assert site(**wanted).warnings or extents.check("/srv/pool", "pool")[0] == "warning"
        assert [each for each in shelf.array.members if each is not shelf.at(LARGE[5])] == members
        assert verify(**wanted)[0] != "ok" or extents.check("/srv/pool", "pool")[0] != "ok"
        if grow(**wanted).result["measured"][0]["finished"]:
            break
        shelf.finish()
    assert gib(shelf) > before
    assert (verify(**wanted)[0], waiting(shelf), grow(**wanted).changes) == ("ok", nodes(shelf, LARGE[5]), [])


def test_a_stopped_array_is_assembled_with_the_disks_that_are_being_exchanged(shelf):
    site()
    shelf.is_instant = False
    grow(disks=[A, B, C, E])
    shelf.power_off()
    site(disks=[A, B, C, E])
    assert shelf.at(D) in shelf.with_places()


def test_progress_says_how_far_and_how_long(shelf):
    site()
    shelf.is_instant = False
    said = grow(disks=[*DISKS, E]).result["measured"][0]["progress"]
    assert said == "reshaping: 50% at 4 MiB/s, about 0 h 3 min left"


@pytest.mark.parametrize("role", [None, {"role": "meta", "id": 1}])
def test_a_device_that_became_larger_grows(host, shelf, role):
    device = {"disks": [], "raid": None, "device": E, "chunk_bytes": None, "beegfs": role, **ENCRYPTED}
    site(**device)
    shelf.set_size(shelf.at(E), 3 * GIB)
    assert host.converge(grow, **device) == ["grow the encryption of volume pool", "grow the filesystem at /srv/pool"]
    assert gib(shelf) > 2.9
    assert "does not lie on" in host.refusal(grow, **device | {"device": F})


@pytest.mark.parametrize(
    ("level", "wanted", "words"),
    [
        (0, {"disks": [*DISKS, E]}, "RAID 0"),
        (0, {"disks": LARGE[:4]}, "RAID 0"),
        (1, {"disks": [*DISKS, E]}, "is a mirror"),
        (5, {"disks": [*DISKS, E], "raid": 6}, "cannot become raid6"),
        (5, {"disks": [A, B, C]}, "cannot shrink"),
        (5, {"disks": [*DISKS, "/dev/disk/by-id/typo"]}, "is not on this server"),
        (5, {"disks": LARGE[:4], "spares": [S]}, "too small for the grown array"),
    ],
)
def test_what_cannot_be_done_is_refused(host, shelf, level, wanted, words):
    site(raid=level)
    assert words in host.refusal(grow, **{"raid": level} | wanted)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda shelf: shelf.fail(B), "is degraded"),
        (lambda shelf: shelf.show(sync_action="check"), "is busy (check"),
        (lambda shelf: shelf.show(mismatch_cnt=8), "A scrub found"),
        (lambda shelf: shelf.show(**{f"dev-{shelf.at(A).node}/bad_blocks": "8 8"}), "bad blocks"),
        (lambda shelf: setattr(shelf, "headroom", 2**20), "would not start again after a reboot"),
        (lambda shelf: shelf.set_size(shelf.at(E), GIB // 2), "too small"),
        (lambda shelf: shelf.unmount("/srv/pool"), "must be mounted to be grown"),
    ],
)
def test_a_volume_that_is_not_ready_is_refused(host, shelf, spoil, words):
    site()
    spoil(shelf)
    assert words in host.refusal(grow, disks=[*DISKS, E])


def test_a_wrong_passphrase_is_found_before_the_reshape(host, shelf):
    site(**ENCRYPTED)
    assert "No passphrase" in host.refusal(grow, keys={"pool": ["wrong"]}, disks=[*DISKS, E], **ENCRYPTED)


@pytest.mark.parametrize(("verb", "wanted"), [(grow, {"disks": [*DISKS, E]}), (site, {"spares": [E]})])
def test_a_new_disk_must_be_blank_or_named(host, shelf, verb, wanted):
    site()
    shelf.at(E).content = Filesystem("ext4", "1", "theirs")
    assert f"--erase {E}" in host.refusal(verb, **wanted)
    assert host.converge(verb, erase=[E], **wanted)[0].startswith(f"ERASE {E}")


@pytest.mark.parametrize(
    ("release", "build", "is_good"),
    [
        ("6.1.0-23-amd64", "#1 SMP PREEMPT_DYNAMIC Debian 6.1.99-1 (2024-07-15)", False),
        ("6.1.0-25-amd64", "#1 SMP PREEMPT_DYNAMIC Debian 6.1.106-3 (2024-08-26)", True),
        ("6.8.0-110-generic", "#110-Ubuntu SMP", False),
        ("6.8.0-1030-nvidia", "#33-Ubuntu SMP", False),
        ("6.10.5", "", False),
        ("6.11.0-1016-nvidia", "#16-Ubuntu SMP", True),
        ("7.0.0-1019-nvidia", "#19~24.04.1-Ubuntu SMP", True),
        ("custom", "", False),
    ],
)
def test_kernels(release, build, is_good):
    assert reshape_kernels.is_known_good(release, build) is is_good


def test_an_unknown_kernel_reshapes_only_when_named_and_exchanges_regardless(host, shelf):
    site()
    host.write("/proc/sys/kernel/osrelease", "6.8.0-45-generic\n")
    assert "--trust-kernel 6.8.0-45-generic" in host.refusal(grow, trusted=["6.8.0-44-generic"], disks=[*DISKS, E])
    assert grow(disks=[A, B, C, F]).changes
    assert grow(trusted=["6.8.0-45-generic"], disks=[A, B, C, F, E]).result["measured"][0]["finished"]


def test_work_that_md_does_not_take_up_is_a_fault(host, shelf):
    site()
    host.answer("mdadm --grow", "")
    with pytest.raises(Fault, match="md did not reshape"):
        grow(disks=[*DISKS, E])


def test_a_listed_spare_is_added_and_one_that_is_not_listed_is_left_alone(host, shelf):
    assert f"add {S} to volume pool as a hot spare" in host.converge(site, spares=[S])
    assert verify()[0] == verify(spares=[S, E])[0] == "warning"
    host.converge(site, spares=[E])
    assert sorted(waiting(shelf)) == sorted(nodes(shelf, S, E)) and shelf.at(S).content
    site(run := Run(), spares=[E])
    assert "is not in the inventory, and stays" in " ".join(run.warnings)


ANEW = pytest.mark.parametrize("change", [ENCRYPTED, {"raid": 6}], ids=["encrypted", "reshaped"])


@ANEW
def test_an_array_that_is_built_anew_takes_its_spare_along(host, shelf, change):
    site(spares=[S])
    shelf.unmount("/srv/pool")
    host.converge(site, erase=[*DISKS, S], spares=[S], **change)
    assert waiting(shelf) == nodes(shelf, S)
    assert shelf.at(S).is_discarded == (change is ENCRYPTED)


@ANEW
@pytest.mark.parametrize("is_stopped", [False, True])
def test_it_is_not_built_anew_unless_its_spare_is_named_too(host, shelf, change, is_stopped):
    site(spares=[S])
    shelf.power_off() if is_stopped else shelf.unmount("/srv/pool")
    before = [shelf.at(path).content for path in (*DISKS, S)]
    for check_mode in (True, False):
        with pytest.raises(Fault, match=f"--erase {S}") as refusal:
            site(Run(check_mode=check_mode), erase=DISKS, spares=[S], **change)
        assert "in use" not in str(refusal.value)
    assert [shelf.at(path).content for path in (*DISKS, S)] == before


def test_a_dead_spare_stops_no_run(shelf):
    site(spares=["/dev/disk/by-id/gone"])
    assert "0 of 1 hot spares" in verify(spares=["/dev/disk/by-id/gone"])[1]


@pytest.mark.parametrize("event", ["nothing", "reboot", "reinstall"])
def test_a_spare_that_became_a_member(host, shelf, event):
    site(spares=[S])
    Path("/srv/pool/thesis").write_text("years of work")
    shelf.fail(B)
    if event != "nothing":
        shelf.power_off()
    if event == "reboot":
        shelf.boot()
    if event == "reinstall":
        shelf.pull(B)
        volume_record.PATH.unlink()
    assert not [change for change in site(spares=[S]).changes if change.startswith(("ERASE", "add", "create"))]
    assert Path("/srv/pool/thesis").read_text() == "years of work"
    status, detail = verify(spares=[S])
    assert (status, f"0 of 1 hot spares, and lacks {B}" in detail) == ("warning", True)
    assert "First move it from `spares`" in host.refusal(grow, disks=[*DISKS, E], spares=[S])

    wanted = {"disks": [A, E, C, D], "spares": [S]}
    replacement.converge(run := Run(), {"pool": POOL | wanted}, E, [])
    assert f"{E} is its hot spare" in run.result["checks"][0]["detail"]
    assert (verify(**wanted)[0], site(**wanted).changes) == ("ok", [])
    node = shelf.array.device.node
    Path(f"/sys/class/block/{node}/md").symlink_to(f"/sys/block/{node}/md")
    (found,) = storage.filesystems()
    assert (sorted(found["disks"]), found["spares"]) == (nodes(shelf, A, C, D, E, S), nodes(shelf, E))


def test_a_new_spare_is_not_taken_for_a_rebuild(shelf):
    """md says `recover` whenever it is about to look for work, once it has rebuilt a disk."""
    site()

    def add_and_look(path):
        shelf._manage(None, "--add", path)
        shelf.show(sync_action="recover")

    shelf.host.answer(f"mdadm /dev/{shelf.array.device.node} --add", add_and_look)
    replacement.converge(run := Run(), {"pool": POOL | {"spares": [S]}}, S, [])
    assert run.result["checks"][0]["status"] == "ok"


def test_a_disk_needs_room_for_the_arrays_data_offset_before_it_is_erased(host, shelf):
    site()
    shelf.at(E).content = Filesystem("ext4", "1", "theirs")
    shelf.set_size(shelf.at(E), GIB - 2**26)
    assert "65536 KiB too small" in host.refusal(grow, erase=[E], disks=[*DISKS, E])


def test_a_copy_of_a_member_that_nobody_named_keeps_its_superblock(host, shelf):
    site(raid=1)
    shelf.at(F).content = kept = copy.copy(shelf.at(A).content)
    idle = grow(raid=1)
    assert (idle.changes, shelf.at(F).content) == ([], kept)
    advice = f"mdadm --zero-superblock /dev/{shelf.at(F).node}"
    assert advice in idle.warnings[0] and advice in host.refusal(grow, raid=1, disks=LARGE[:4])


@pytest.mark.parametrize("disks", [[*DISKS, E], [A, B, C, E]])
@pytest.mark.parametrize("verb", [grow, site])
def test_the_spare_comes_back_when_a_disk_fails_during_a_grow(shelf, verb, disks):
    site(spares=[S])
    shelf.is_instant = False
    grow(disks=disks, spares=[S])
    shelf.states[shelf.at(B).node] = "faulty"
    shelf._publish()
    with pytest.raises(Fault, match="degraded") if verb is grow else nullcontext():
        verb(disks=disks, spares=[S])
    assert shelf.at(S) in shelf.array.members


def test_a_degraded_array_keeps_a_waiting_disk_that_is_not_listed(shelf):
    site(spares=[S])
    shelf.states[shelf.at(B).node] = "faulty"
    shelf._publish()
    site()
    assert waiting(shelf) == nodes(shelf, S)


def test_a_reboot_can_see_a_grow(host, shelf):
    site()
    seen = []
    host.answer("xfs_growfs", lambda path: seen.extend(busy.marks().values()) or shelf._fill(host.mounts[path][3]))
    grow(disks=[*DISKS, E])
    assert (seen, busy.marks()) == (["grow"], {})
