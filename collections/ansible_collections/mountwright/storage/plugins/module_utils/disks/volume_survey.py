"""Decide what may be done with a volume's disks. Nothing here touches them."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from ..core.faults import Fault, raise_all
from ..core.plan.volumes import Drive, TargetRole, Volume
from . import luks
from .arrays import PREFIX, Array
from .luks import WrongSetting
from .signatures import Disk
from .volume_record import Recorded


@dataclass
class Survey:
    """One volume as it was declared, as our record has it, and as it was found."""

    name: str
    volume: Volume | Drive
    recorded: Recorded
    disks: list[Disk]
    consent: Collection[str] = ()
    arrays: list[Array] = field(default_factory=list)
    busy_arrays: Collection[str] = ()
    spares: list[Disk] = field(default_factory=list)
    stand_ins: list[str] = field(default_factory=list)
    """The paths of those spares that have taken over from a disk."""
    follows_record: bool = False
    """Whether the recorded array counts though none of its disks is listed, as when all are to be exchanged."""

    @property
    def every_disk(self) -> list[Disk]:
        return [*self.disks, *self.spares]

    @property
    def label(self) -> str:
        return f"{PREFIX}{self.name}"[:12]  # XFS stores no more

    @property
    def filesystem(self) -> str:
        return "ext4" if self.target_role == "meta" else "xfs"

    @property
    def is_encrypted(self) -> bool:
        return bool(self.volume.get("encryption"))

    @property
    def outer_signature(self) -> str:
        """What its array or device shows: the filesystem, or the encryption around it."""
        return luks.SIGNATURE if self.is_encrypted else self.filesystem

    @property
    def outer_label(self) -> str:
        return luks.label(self.name) if self.is_encrypted else self.label

    @property
    def outer_uuid(self) -> str | None:
        return self.recorded.get("luks_uuid") if self.is_encrypted else self.recorded.get("fs_uuid")

    @property
    def target_role(self) -> TargetRole | None:
        if "beegfs" in self.volume and (target := self.volume["beegfs"]):
            return target["role"]
        return None

    @property
    def slot(self) -> int | None:
        if "slot" in self.volume:
            return self.volume["slot"]
        return None

    @property
    def is_expendable(self) -> bool:
        return "expendable" in self.volume and self.volume["expendable"]

    @property
    def is_drive(self) -> bool:
        return "slot" in self.volume

    @property
    def wholly_consented(self) -> bool:
        return all(disk.path in self.consent for disk in self.disks)

    def members(self) -> list[Disk]:
        """The listed disks that belong to this volume's array."""
        raid = [disk for disk in self.every_disk if "linux_raid_member" in disk.signatures]
        known = [disk for disk in raid if disk.uuid == self.recorded.get("array_uuid")]
        return known or [disk for disk in raid if disk.label.rpartition(":")[2] == PREFIX + self.name]

    def live_array(self) -> Array | None:
        uuids = [self.recorded.get("array_uuid")] if self.follows_record else [disk.uuid for disk in self.members()]
        return next((array for array in self.arrays if array.uuid in uuids), None)

    def running_array(self) -> Array | None:
        array = self.live_array()
        return array if array and array.running else None

    def reserve(self) -> list[Disk]:
        """The disks that need no place: the spares, and as many others as spares have taken over from."""
        array = self.running_array()
        placed = array.working if array else [disk.node for disk in self.members()]
        relieved = [disk for disk in self.disks if disk.node not in placed]
        return [*self.spares, *(relieved if len(relieved) <= len(self.stand_ins) else [])]

    def is_growing(self) -> bool:
        """`grow` has put all new disks into the array, which has yet to give them their places."""
        array = self.running_array()
        if not array or array.level != f"raid{self.volume['raid']}" or array.size > len(self.disks):
            return False
        leaves_some = not {disk.node for disk in self.every_disk}.issuperset(array.working)
        has_all = all(disk.node in array.members for disk in self.disks)
        return has_all and (array.size < len(self.disks) or leaves_some)

    def to_clear(self) -> list[Disk]:
        """For a new array: its disks, and the spares that were named for erasing."""
        return [*self.disks, *(disk for disk in self.spares if disk.present and disk.path in self.consent)]

    def emptied(self) -> Survey:
        """As it is once its disks have been erased."""

        def blank(disks: list[Disk]) -> list[Disk]:
            return [Disk(disk.path, disk.node, disk.unreadable, zeroed=True) for disk in disks]

        return replace(self, disks=blank(self.disks), spares=blank(self.spares), arrays=[], stand_ins=[])

    def arrays_to_stop(self) -> list[Array]:
        holders = {holder for disk in self.disks for holder in disk.holders}
        return [array for array in self.arrays if array.node in holders]


def is_given_up(survey: Survey, shape: tuple[str, int] | None) -> bool:
    """The volume is declared in another shape than its array has, and every disk may be erased."""
    return survey.wholly_consented and _changed_shape(survey, survey.members(), shape) is not None


def keeps_array(survey: Survey, shape: tuple[str, int] | None, may_lack_disks: bool = False) -> bool:
    """True if the disks hold this volume's array as declared, false if a new one may be made of them."""
    members = survey.members()
    change = _changed_shape(survey, members, shape) if members else None
    if members and not change:
        array = survey.live_array()
        absent = [disk.path for disk in survey.disks if not disk.present and disk not in survey.reserve()]
        if absent and not may_lack_disks and not (array and array.running):
            raise Fault(
                f"Volume {survey.name} is not started without {', '.join(absent)}. Check that name and the disk. "
                "If it has really failed, start the array yourself with `mdadm --assemble --scan --run`."
            )
        return True
    if change and not survey.wholly_consented:
        raise Fault(
            f"Volume {survey.name}: {change}. site.yml never reshapes an array. For added or larger disks, run "
            f"`mountwright grow {survey.name}`. If a disk has failed, run `mountwright replace-disk` with the new one. "
            "Otherwise put the inventory back. To destroy the volume and start again, unmount it and name each of its "
            "disks with --erase."
        )
    require_blank(survey)
    return False


def _changed_shape(survey: Survey, members: list[Disk], shape: tuple[str, int] | None) -> str | None:
    level, size = f"raid{survey.volume['raid']}", len(survey.disks)
    if len({disk.uuid for disk in members}) > 1:
        return "its disks belong to different arrays of that name"
    if survey.is_growing():
        return None
    if shape and shape != (level, size):
        return f"the array is {shape[0]} on {shape[1]} disks, and the inventory says {level} on {size}"
    accounted_for = [*members, *survey.reserve()]
    if outsiders := [disk.path for disk in survey.disks if disk.present and disk not in accounted_for]:
        return f"the disk list has changed; not in the array: {', '.join(outsiders)}"
    array = survey.live_array()
    listed = {disk.node for disk in survey.every_disk}
    if array and (unlisted := sorted(set(array.working) - listed)):
        return f"the disk list has changed; in the array but not in the inventory: {', '.join(unlisted)}"
    return None


def require_spares_named(survey: Survey) -> None:
    raise_all(
        f"{disk.path} is a hot spare of the array that volume {survey.name} has now. To destroy that array, add "
        f"--erase {disk.path} (or -e lab_erase={disk.path})."
        for disk in survey.spares
        if disk in survey.members() and disk.path not in survey.consent
    )


def require_blank(survey: Survey) -> None:
    """Every disk is there, free, and either blank or named for erasing."""
    require_spares_named(survey)
    raise_all(filter(None, (_objection(survey, disk) for disk in survey.to_clear())))
    if survey.recorded and not survey.recorded.get("awaits_format") and not survey.wholly_consented:
        if survey.is_drive:
            raise Fault(
                f"Slot {survey.slot} held another disk than {survey.disks[0].path}. If this one replaces it, "
                f"run once with --erase {survey.disks[0].path}. Otherwise put lab_drives back."
            )
        raise Fault(
            f"Volume {survey.name} was built on this server, and the listed disks do not hold it. Put the disk list "
            f"back, or run `mountwright grow {survey.name}` to move its array onto them. To start an empty volume of "
            "that name on these disks, name each of them with --erase."
        )


def _objection(survey: Survey, disk: Disk) -> str | None:
    if not disk.node:
        return f"{disk.path} is not on this server. Copy its name from `ls -l /dev/disk/by-id`."
    if disk.unreadable:
        return f"{disk.path} cannot be read, so it is not proven blank ({disk.unreadable}). Check the disk."
    if disk.contents and disk.path not in survey.consent:
        keep = (
            "Choose another disk."
            if survey.is_drive
            else "To keep the data, mount it yourself and set `existing: true`."
        )
        label = disk.label.rpartition(":")[2].removeprefix(luks.LABEL_PREFIX)
        if slot := re.fullmatch(rf"{PREFIX}drive-(\d+)", label):
            keep = f"It is the drive of slot {slot[1]}: to keep the data, give it that slot again."
        elif label.startswith(PREFIX):
            keep = f"It belongs to volume {label[len(PREFIX) :]}: to keep the data, give the volume that name again."
        return (
            f"{disk.path} holds {disk.contents}, so it is left untouched. {keep} "
            f"To destroy it, run once with --erase {disk.path} (or -e lab_erase={disk.path})."
        )
    consented = {each.node for each in survey.every_disk if each.path in survey.consent}
    consented |= {part for each in survey.disks if each.path in survey.consent for part in each.partitions}
    stoppable = {
        array.node
        for array in survey.arrays_to_stop()
        if array.node not in survey.busy_arrays and consented.issuperset(array.members)
    }
    if not stoppable.issuperset(disk.holders) or (disk.busy and not disk.holders):
        user = f" by {', '.join(disk.holders)}" if disk.holders else ""
        beneath = [disk.node, *disk.holders]
        close = "".join(f" Then run `{command}`." for node in beneath if (command := luks.how_to_close(node)))
        return f"{disk.path} is in use{user}, so it is not erased even with consent. Unmount or stop that first.{close}"
    return None


def needs_format(survey: Survey, array: Disk, array_uuid: str) -> bool:
    """For the volume's own array: whether it gets a new filesystem, or keeps the one that it has."""
    awaited = survey.recorded.get("awaits_format") and survey.recorded.get("array_uuid") == array_uuid
    unfinished = array.half_formatted and array.uuid == survey.outer_uuid
    if array.unreadable:
        raise Fault(f"The array of volume {survey.name} cannot be read ({array.unreadable}). See /proc/mdstat.")
    # Erasing a member leaves its middle, so a new array of the same shape can show the old filesystem.
    is_leftover = awaited and array.uuid != survey.outer_uuid
    if not awaited:
        _require_same_encryption(survey, array)
    if array.signatures == [survey.outer_signature] and not array.half_formatted and not is_leftover:
        return False
    if not array.busy and (survey.wholly_consented or (awaited and (unfinished or not array.signatures))):
        return True
    found = array.contents if array.signatures else "no recognisable filesystem"
    if awaited:
        raise Fault(
            f"The creation of volume {survey.name} was interrupted, and its array ({array.path}) holds {found}, which "
            "may be what is left of its disks' former contents. To format it, name each disk with --erase."
        )
    raise Fault(
        f"The array of volume {survey.name} ({array.path}) holds {found}, and this server has no record that it awaits "
        "its first format. It may be damaged: check it without repairs. To format it, name each disk with --erase."
    )


def keeps_device(survey: Survey) -> bool:
    """True if a ready device holds this volume's filesystem, false if it may be formatted."""
    (device,) = survey.disks
    uuids = survey.recorded.get("fs_uuid"), survey.recorded.get("luks_uuid")
    if device.uuid in uuids or device.label in (survey.label, luks.label(survey.name)):
        _require_same_encryption(survey, device)
    recorded = device.uuid == survey.outer_uuid
    if device.signatures == [survey.outer_signature] and (recorded or device.label == survey.outer_label):
        if not device.half_formatted:
            return True
        if recorded and survey.recorded.get("awaits_format"):
            return False
    require_blank(survey)
    return False


def needs_format_inside(survey: Survey, inside: Disk, luks_uuid: str) -> bool:
    """For an unlocked volume. Until it is formatted it reads as noise, so only the record can say that it is blank."""
    if inside.unreadable:
        raise Fault(f"Volume {survey.name} is unlocked, and cannot be read ({inside.unreadable}). See `journalctl -k`.")
    if inside.signatures == [survey.filesystem] and not inside.half_formatted:
        return False
    awaited = survey.recorded.get("awaits_format") and survey.recorded.get("luks_uuid") == luks_uuid
    if not inside.busy and (awaited or survey.wholly_consented):
        return True
    raise Fault(
        f"Volume {survey.name} is unlocked as {inside.path}, which holds no whole {survey.filesystem} filesystem, and "
        "this server has no record that it awaits its first format. It may be damaged: check it without repairs. To "
        "format it, name each disk with --erase."
    )


def _require_same_encryption(survey: Survey, found: Disk) -> None:
    """`found` is the volume's own array or device."""
    opposite = survey.filesystem if survey.is_encrypted else luks.SIGNATURE
    if found.signatures != [opposite] or (survey.wholly_consented and not found.busy):
        return
    state, wish = ("not encrypted", "on") if survey.is_encrypted else ("encrypted", "off")
    move = (
        "To change it, replace the drives one at a time"
        if survey.is_drive
        else "To move the data, add a volume on other disks, and move the shares there with `mountwright move-share`"
    )
    close = f", run `{command}`" if (command := luks.how_to_close(found.node)) else ""
    raise WrongSetting(
        f"Volume {survey.name} is {state}, and encryption cannot be turned {wish} in place. Put `encryption` back as "
        f"it was. {move}; see docs/encryption.md. To destroy it and start again, unmount it{close} and name each of "
        "its disks with --erase."
    )
