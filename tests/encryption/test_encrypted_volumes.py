"""Encrypted volumes on a fake host: what the role `volumes` builds, unlocks and refuses."""

import json
import shutil
from pathlib import Path

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.changes import stores_survey
from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.disks import filesystem_checks, volume_record
from ansible_collections.mountwright.storage.plugins.plugin_utils.changes.stranded_stores import Comparison
from fake_disks import Shelf, role_volumes
from fake_host import failing
from labs import DISKS, plan

E, F = "/dev/disk/by-id/nvme-E", "/dev/disk/by-id/nvme-F"
PLAN = plan()
STORE = PLAN["hosts"]["store"]
SECRET = "correct horse battery staple"
ARRAY = STORE["volumes"]["pool"] | {"encryption": {"tang": [], "tpm2": True}}
DEVICE = ARRAY | {"disks": [], "raid": None, "device": E, "chunk_bytes": None}
DRIVE = DEVICE | {"slot": 1, "expendable": True}
each_kind = pytest.mark.parametrize(
    ("name", "volume"), [("pool", ARRAY), ("pool", DEVICE), ("drive-1", DRIVE)], ids=["array", "device", "drive"]
)
THESIS = "/srv/pool/thesis"


@pytest.fixture
def shelf(host):
    made = Shelf(host)
    for path in (*DISKS, E, F):
        made.plug(path)
    return made


def role(run, name, volume, erase=(), secrets=(SECRET,)):
    role_volumes(run, {name: volume}, erase, passphrases={name: list(secrets)})


def in_use(name, volume):
    role(Run(), name, volume)
    Path(THESIS).write_text("years of work")


def disks_of(volume):
    return volume["disks"] or [volume["device"]]


def reboot(shelf):
    shelf.power_off()
    shelf.boot()


def wanted_by():
    return sorted(link.parent.stem for link in Path("/etc/systemd/system").glob("*.wants/srv-pool.mount"))


@each_kind
def test_the_filesystem_lies_inside_luks_and_the_passphrase_is_in_no_command_or_file(host, shelf, name, volume):
    assert f"encrypt volume {name} with LUKS2" in host.converge(role, name, volume)
    assert host.mounts["/srv/pool"][3].startswith("/dev/dm-")
    assert SECRET not in repr(host.ran) + repr(host.state())


@each_kind
def test_plain_data_does_not_outlast_an_erase_for_encryption(host, shelf, name, volume):
    role(Run(), name, volume | {"encryption": None})
    shelf.unmount("/srv/pool")
    host.converge(role, name, volume, erase=disks_of(volume))
    assert [path for path in (*DISKS, E, F) if shelf.at(path).is_discarded] == disks_of(volume)


def test_nor_does_that_of_an_array_which_was_stopped(shelf):
    role(Run(), "pool", ARRAY | {"encryption": None})
    shelf.power_off()
    role(foretold := Run(check_mode=True), "pool", ARRAY, erase=DISKS)
    assert any(change.startswith(f"ERASE and DISCARD {', '.join(DISKS)}") for change in foretold.changes)
    role(Run(), "pool", ARRAY, erase=DISKS)
    assert all(shelf.at(path).is_discarded for path in DISKS)


def test_a_disk_that_cannot_discard_is_named(host, shelf):
    disk = shelf.plug(path := "/dev/disk/by-id/ata-G", zeroed=False, can_discard=False)
    for run in (Run(check_mode=True), Run()):
        role(run, "pool", DEVICE | {"device": path}, erase=[path])
        assert f"blkdiscard --zeroout {path}" in " ".join(run.warnings)
    assert not disk.is_discarded


def test_no_disk_is_discarded_that_was_not_named_or_stays_plain(host, shelf):
    shelf.at(F).zeroed = False
    role(Run(), "pool", ARRAY)
    role(Run(), "plain", DEVICE | {"encryption": None, "device": F, "mount": "/srv/plain"}, erase=[F])
    assert not any(shelf.at(path).is_discarded for path in (*DISKS, F))


def test_the_data_begins_at_a_whole_stripe_which_mkfs_is_told(host, shelf):
    role(Run(), "pool", DEVICE | {"chunk_bytes": 2**17, "data_disks": 7})
    offset = shelf.at(E).content.offset
    assert offset % (7 * 2**17) == 0 and offset >= 16 * 2**20
    assert "su=131072,sw=7" in next(words for words in host.ran if words[0] == "mkfs.xfs")


def test_its_device_asks_for_a_mount_and_the_boot_only_for_one_that_cannot_be_locked(host, shelf):
    role(Run(), "pool", DEVICE | {"encryption": None})
    assert [target.rpartition(".")[2] for target in wanted_by()] == ["device", "target"]
    shelf.unmount("/srv/pool")
    host.converge(role, "pool", DEVICE, erase=[E])
    (device,) = wanted_by()
    assert device.replace("\\x2d", "-") == f"dev-disk-by-uuid-{volume_record.of('pool')['fs_uuid']}.device"


def test_nothing_mounts_a_former_filesystem_while_its_disks_are_made_anew(host, shelf):
    role(Run(), "pool", ARRAY | {"encryption": None})
    shelf.unmount("/srv/pool")
    host.answer("mdadm --create", lambda *_: failing(f"wanted by {wanted_by()}"))
    with pytest.raises(Fault, match=r"wanted by \['local-fs.target'\]"):
        role(Run(), "pool", ARRAY | {"encryption": None, "raid": 6}, erase=DISKS)


@each_kind
def test_a_locked_volume_is_named_and_a_run_unlocks_it(host, shelf, name, volume):
    in_use(name, volume)
    reboot(shelf)
    assert filesystem_checks.filesystem(name, volume)[1].startswith("It is locked")
    changes = host.converge(role, name, volume, secrets=["a new one", SECRET])
    assert changes == [f"unlock volume {name} with its recovery passphrase", "mount /srv/pool"]
    assert Path(THESIS).read_text() == "years of work"


@each_kind
def test_a_reinstalled_server_finds_and_unlocks_it(host, shelf, name, volume):
    in_use(name, volume)
    recorded = volume_record.of(name)
    shelf.power_off()
    for folder in ("/var/lib/mountwright", "/etc/systemd/system"):
        shutil.rmtree(folder)
    role(Run(check_mode=True), name, volume)
    role(Run(), name, volume)
    assert (Path(THESIS).read_text(), volume_record.of(name)) == ("years of work", recorded)


@each_kind
def test_a_wrong_passphrase_destroys_nothing_even_with_consent(host, shelf, name, volume):
    in_use(name, volume)
    reboot(shelf)
    refusal = host.refusal(role, name, volume, erase=disks_of(volume), secrets=["another lab's"])
    assert "No passphrase in lab_volume_passphrases opens" in refusal and "another lab's" not in refusal


def test_no_disk_is_touched_without_a_passphrase(host, shelf):
    with pytest.raises(Fault, match="needs its recovery passphrase"):
        role_volumes(Run(), {"pool": ARRAY})
    assert not shelf.arrays


@each_kind
@pytest.mark.parametrize("was_encrypted", [True, False])
def test_a_toggle_is_refused_until_the_volume_is_unmounted_and_given_up(host, shelf, name, volume, was_encrypted):
    plain = volume | {"encryption": None}
    before, after = (volume, plain) if was_encrypted else (plain, volume)
    in_use(name, before)
    assert "cannot be turned" in host.refusal(role, name, after, erase=disks_of(volume))
    shelf.unmount("/srv/pool")
    assert ("cryptsetup close luks-" in host.refusal(role, name, after)) == was_encrypted
    for device in list(shelf.devices.values()):
        shelf.lock(device)
    assert "cannot be turned" in host.refusal(role, name, after)
    host.converge(role, name, after, erase=disks_of(volume))
    assert not Path(THESIS).exists()
    assert ("luks_uuid" in volume_record.of(name)) != was_encrypted


@each_kind
@pytest.mark.parametrize("command", ["cryptsetup luksFormat", "cryptsetup open", "mkfs.xfs"])
@pytest.mark.parametrize("reboots", [False, True])
def test_a_run_that_was_killed_is_finished_by_the_next(host, shelf, name, volume, command, reboots):
    def kill(*_):
        raise KeyboardInterrupt

    working = host._answers[tuple(command.split())]
    host.answer(command, kill)
    with pytest.raises(KeyboardInterrupt):
        role(Run(), name, volume)
    host.answer(command, working)
    if reboots:
        reboot(shelf)
    host.converge(role, name, volume)
    assert host.mounts["/srv/pool"][3].startswith("/dev/dm-")


def test_a_header_that_got_no_key_is_made_again(host, shelf):
    host.answer("cryptsetup open", failing("killed"))
    with pytest.raises(Fault):
        role(Run(), "pool", DEVICE)
    host.answer("cryptsetup open", shelf._luks_open)
    shelf.at(E).content.passphrases.clear()
    assert "encrypt volume pool with LUKS2" in host.converge(role, "pool", DEVICE)


def test_noise_inside_a_volume_that_was_in_use_is_not_formatted(host, shelf):
    in_use("pool", DEVICE)
    shelf.unmount("/srv/pool")
    shelf.at(E).content.inside.content = None
    assert "It may be damaged" in host.refusal(role, "pool", DEVICE)


def test_another_volumes_encrypted_disk_is_not_blank(host, shelf):
    in_use("pool", DEVICE)
    renamed = DEVICE | {"mount": "/srv/other"}
    assert "It belongs to volume pool" in host.refusal(role, "other", renamed)
    assert "cryptsetup close luks-" in host.refusal(role, "other", renamed, erase=[E])


def test_a_drives_former_disk_must_be_locked_before_it_is_replaced(host, shelf):
    in_use("drive-1", DRIVE)
    shelf.unmount("/srv/pool")
    assert "cryptsetup close luks-" in host.refusal(role, "drive-1", DRIVE | {"device": F}, erase=[F])
    shelf.lock(shelf.at(E))
    assert "encrypt volume drive-1 with LUKS2" in host.converge(role, "drive-1", DRIVE | {"device": F}, erase=[F])


def survey(**volumes):
    stores_survey.survey(run := Run(), STORE | {"volumes": volumes}, [], [])
    return json.loads(json.dumps(run.result["survey"]))


def test_the_survey_sees_through_luks_and_refuses_a_toggle_before_any_host_changes(host, shelf):
    in_use("pool", ARRAY)
    host.ran.clear()
    assert survey(pool=ARRAY)["refusal"] is None
    assert not any(words[0] == "wipefs" for words in host.ran)
    reboot(shelf)
    assert "cannot be turned off" in survey(pool=ARRAY | {"encryption": None})["refusal"]


def test_a_locked_volume_leaves_the_inventory_only_with_consent(host, shelf):
    in_use("pool", ARRAY)
    assert survey()["dropped_while_locked"] == []
    reboot(shelf)
    (objection,) = Comparison(PLAN, {}, {"store": survey()}, {}, []).objections()
    assert "--leave-behind store/pool" in objection
    assert Comparison(PLAN, {}, {"store": survey()}, {}, ["store/pool"]).objections() == []
