"""Single disks that join or leave a running array."""

from __future__ import annotations

from ..core.commands import execute, wait_until
from ..core.faults import Fault
from . import arrays, signatures, superblocks
from .arrays import Array
from .signatures import Disk
from .volume_survey import Survey


def least_kib(array: Array) -> int:
    # mdadm gives a new disk the data offset of the others.
    return array.member_kib + (arrays.offset_kib(array) or 1024)


def is_unused(survey: Survey, disk: Disk) -> bool:
    """It has the array's superblock and never had a place in it, so it holds nothing."""
    return disk in survey.members() and disk.uuid == _array_uuid(survey) and not superblocks.has_place(disk.path)


def objection(survey: Survey, new: Disk, needed_kib: int) -> str | None:
    """All that can be known to go wrong, before the disk is erased."""
    array = survey.live_array()
    if not new.node:
        return f"{new.path} is not on this server. Copy its name from `ls -l /dev/disk/by-id`."
    if new.unreadable:
        return f"{new.path} cannot be read ({new.unreadable}). Check the disk."
    if (lacking_kib := needed_kib - arrays.size_kib(new.node)) > 0:
        return f"{new.path} is {lacking_kib} KiB too small for volume {survey.name}. Use a larger disk."
    if (new.busy or new.holders) and not (array and new.node in array.failed):
        return f"{new.path} is in use, so it is not erased even with consent. Unmount or stop that first."
    if new.contents and new.path not in survey.consent and not is_unused(survey, new):
        return (
            f"{new.path} holds {new.contents}, so it is left untouched. Check that it is the disk that you mean. "
            f"To destroy what it holds, add --erase {new.path} (or -e lab_erase={new.path})."
        )
    return None


def add(survey: Survey, disk: Disk) -> None:
    # --add would first try to give a disk with a superblock its former place.
    execute("mdadm", _device(survey), "--add-spare", disk.path, seconds=300)


def release_member(survey: Survey, node: str) -> None:
    """At a boot, a superblock of the array's former shape that is found first keeps all other disks out."""
    if _take_out(survey, node):
        execute("mdadm", "--zero-superblock", f"/dev/{node}")


def release_spare(survey: Survey, node: str) -> None:
    """It holds nothing but a superblock, and is left blank."""
    if disk := _take_out(survey, node):
        signatures.erase(disk)


def _take_out(survey: Survey, node: str) -> Disk | None:
    """The disk, if it is still there and has the array's superblock. md refuses one that it has put to work."""
    array, path = survey.running_array(), f"/dev/{node}"
    if array and node in array.members:
        execute("mdadm", array.device, "--remove", node)  # by the kernel's name, since it may have left the bus
        wait_until(lambda: not signatures.is_busy(path), 10)
    disk = signatures.probe(path)
    return disk if disk.present and disk.uuid == _array_uuid(survey) else None


def strays(survey: Survey) -> list[str]:
    """The kernel's names of disks that have the array's superblock, and that the inventory does not list."""
    listed, name = {disk.node for disk in survey.every_disk}, arrays.PREFIX + survey.name
    labels = signatures.labels()
    namesakes = [node for node, label in labels.items() if label.rpartition(":")[2] == name and node not in listed]
    return sorted(node for node in namesakes if signatures.probe(f"/dev/{node}").uuid == _array_uuid(survey))


def _array_uuid(survey: Survey) -> str:
    array = survey.running_array()
    return array.uuid if array else survey.members()[0].uuid


def _device(survey: Survey) -> str:
    if not (array := survey.running_array()):
        raise Fault(f"The array of volume {survey.name} is not running. See /proc/mdstat and `journalctl -k`.")
    return array.device
