"""What is on a disk. A disk is blank only if every look at it finds nothing."""

from __future__ import annotations

import errno
import json
import os
from dataclasses import dataclass, field
from pathlib import Path

from ..core.commands import execute, within
from ..core.faults import Fault
from ..core.files import read

_EDGE = 2**20
_XFS_IN_PROGRESS = 126  # offset of sb_inprogress, which mkfs.xfs clears last


@dataclass(frozen=True)
class Disk:
    path: str
    node: str = ""
    """The kernel's name, such as nvme0n1. Empty when the disk is absent."""
    unreadable: str = ""
    signatures: list[str] = field(default_factory=list)
    uuid: str = ""
    label: str = ""
    holders: list[str] = field(default_factory=list)
    """Devices built on it or on its partitions."""
    partitions: list[str] = field(default_factory=list)
    busy: bool = False
    zeroed: bool = False
    half_formatted: bool = False

    @property
    def present(self) -> bool:
        return bool(self.node) and not self.unreadable

    @property
    def contents(self) -> str:
        """Empty for a blank disk."""
        if self.signatures:
            return f"a signature ({', '.join(self.signatures)}{f', labelled {self.label}' if self.label else ''})"
        if self.partitions:
            return "partitions"
        if self.busy or self.holders:
            return "data that is in use"
        return "" if self.zeroed else "data of an unknown kind"


def probe(path: str) -> Disk:
    if not Path(path).is_block_device():
        return Disk(path)
    node = Path(path).resolve().name
    sysfs = Path("/sys/class/block") / node
    if whole := _multipath_device(node):
        return Disk(path, node, unreadable=f"multipathd holds it as one path of {whole}; name that instead")
    try:
        zeroed, half_formatted = within(30, path, lambda: _read_edges(path))
        found = json.loads(execute("wipefs", "--no-act", "--json", path).text or "{}").get("signatures", [])
    except Fault as error:
        return Disk(path, node, unreadable=str(error))
    # An old filesystem can show through a RAID member, and the array is what counts.
    first: dict[str, str] = max(found, key=lambda each: each["type"] == "linux_raid_member", default={})
    return Disk(
        path,
        node,
        signatures=sorted({each["type"] for each in found}),
        uuid=first.get("uuid") or "",
        label=first.get("label") or "",
        holders=sorted(holder.name for holder in [*sysfs.glob("holders/*"), *sysfs.glob(f"{node}*/holders/*")]),
        partitions=sorted(marker.parent.name for marker in sysfs.glob("*/partition")),
        busy=is_busy(path),
        zeroed=zeroed,
        half_formatted=half_formatted,
    )


def labels() -> dict[str, str]:
    """By the kernel's name of each device, from what udev knows, so that no disk is read."""
    listed = execute("lsblk", "--list", "--json", "--output=KNAME,LABEL", check=False).text or "{}"
    found = {each["kname"]: each["label"] for each in json.loads(listed).get("blockdevices", ()) if each["label"]}
    return {node: label for node, label in found.items() if not _multipath_device(node)}


def _multipath_device(node: str) -> str | None:
    """The device that multipathd has built on this path to a disk. Ubuntu Server runs it by default."""
    for holder in Path("/sys/class/block", node).glob("holders/*"):
        if (uuid := read(f"/sys/class/block/{holder.name}/dm/uuid").strip()).startswith("mpath-"):
            return f"/dev/disk/by-id/dm-uuid-{uuid}"
    return None


def is_busy(path: str) -> bool:
    """The kernel refuses an exclusive open of whatever is mounted, swapped on or part of another device."""
    try:
        os.close(os.open(path, os.O_RDONLY | os.O_EXCL))
    except OSError as error:
        return error.errno == errno.EBUSY
    return False


def _read_edges(path: str) -> tuple[bool, bool]:
    with open(path, "rb", buffering=0) as disk:
        os.posix_fadvise(disk.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        start = disk.read(_EDGE)
        disk.seek(max(disk.seek(0, os.SEEK_END) - _EDGE, 0))
        end = disk.read(_EDGE)
    if not start:
        raise Fault("it has no capacity")
    return not (start + end).strip(b"\0"), start[:4] == b"XFSB" and start[_XFS_IN_PROGRESS] != 0


def erase(disk: Disk) -> None:
    execute("wipefs", "--all", *(f"/dev/{name}" for name in disk.partitions), disk.path)
    # Leave it provably blank, so that a run that dies here needs no second consent.
    with open(os.open(disk.path, os.O_WRONLY | os.O_EXCL), "wb", buffering=0) as device:
        device.write(bytes(_EDGE))
        device.seek(-_EDGE, os.SEEK_END)
        device.write(bytes(_EDGE))
        os.fsync(device.fileno())


def can_discard(disk: Disk) -> bool:
    sysfs = Path("/sys/class/block", disk.node).resolve()
    whole = sysfs.parent if (sysfs / "partition").exists() else sysfs
    return read(whole / "queue/discard_max_bytes").strip() not in ("", "0")


def discard(disk: Disk) -> None:
    execute("blkdiscard", disk.path, seconds=3600)
