"""How much of its device a filesystem or a LUKS mapping fills, and the stripe that XFS believes in."""

from __future__ import annotations

import re
from pathlib import Path

from ..core.commands import execute, installed
from ..core.files import read
from ..core.verdicts import Verdict
from ..host.mount_table import Mount, mounted_at
from . import arrays, capacity, luks

SLACK_BYTES = 2**27  # mkfs leaves out a last group that would be too small
_GEOMETRY = {
    "xfs": (("xfs_info",), r"^data\s+=\s+bsize=(\d+)\s+blocks=(\d+)"),
    "ext4": (("dumpe2fs", "-h"), r"(?s)^Block count:\s+(\d+).*^Block size:\s+(\d+)"),
}


def _described(mount: Mount) -> str:
    words = _GEOMETRY[mount.kind][0]
    subject = mount.path if mount.kind == "xfs" else mount.source
    return execute(*words, subject, check=False).text if installed(words[0]) else ""


def unused_by_filesystem(mount: Mount) -> int | None:
    """In bytes. None if its tool does not tell."""
    found = re.search(_GEOMETRY[mount.kind][1], _described(mount), re.MULTILINE)
    room = int(read(f"/sys/dev/block/{mount.device}/size") or 0) * 512
    return room - int(found[1]) * int(found[2]) if found else None


def unused_by_mapping(device: str, mapping: str) -> int:
    outer, inner = (1024 * arrays.size_kib(Path(each).resolve().name) for each in (device, mapping))
    return outer - int(luks.metadata(device)["segments"]["0"]["offset"]) - inner


def xfs_stripe(mount: Mount) -> tuple[int, int]:
    """Its unit and width in bytes, or zeros."""
    found = re.search(r"^data\s+=\s+bsize=(\d+).*\n.*sunit=(\d+)\s+swidth=(\d+)", _described(mount), re.MULTILINE)
    return (int(found[1]) * int(found[2]), int(found[1]) * int(found[3])) if found else (0, 0)


def grow_command(mount: Mount) -> list[str]:
    return ["xfs_growfs", mount.path] if mount.kind == "xfs" else ["resize2fs", mount.source]


def check(path: str, own_name: str | None) -> Verdict:
    """`own_name` is that of a volume that we built."""
    mount = mounted_at(path)
    if not mount or mount.kind not in _GEOMETRY or not read(f"/sys/dev/block/{mount.device}/size"):
        return "unchecked", "Only XFS and ext4 on a block device are compared with it."
    if (unused := unused_by_filesystem(mount)) is None:
        return "unchecked", f"{_GEOMETRY[mount.kind][0][0]} does not tell the size of {path}."
    if unused > SLACK_BYTES:
        grow = f"mountwright grow {own_name}" if own_name else " ".join(grow_command(mount))
        left = f"{capacity.shown(unused)} of {mount.source}"
        return "warning", f"The filesystem at {path} leaves {left} unused. `{grow}` grows it while it is in use."
    return "ok", f"it fills {mount.source}"
