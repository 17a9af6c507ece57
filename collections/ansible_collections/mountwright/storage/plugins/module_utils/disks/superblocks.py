"""What one disk says of its array, in `mdadm --examine`, whose --export leaves most of it out."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ..core.commands import execute, installed


@dataclass(frozen=True)
class Superblock:
    path: str
    level: str
    size: int
    events: int
    is_clean: bool
    role: int | None
    """Its place in the array. None for a spare, and for a disk that is yet to replace another."""
    is_rebuilding: bool
    places: str
    """A letter for each place, as this disk last saw them. A dot is a missing disk."""
    headroom_bytes: int
    """What is unused before the data."""


def parse(path: str, examined: str) -> Superblock:
    fields = dict(re.findall(r"^ *(\w[\w ]*?) : (.*)$", examined, re.MULTILINE))
    role = re.fullmatch(r"Active device (\d+)", fields.get("Device Role", ""))
    before = re.match(r"before=(\d+) sectors", fields.get("Unused Space", ""))
    return Superblock(
        path,
        level=fields.get("Raid Level", ""),
        size=int(fields.get("Raid Devices", 0)),
        events=int(fields.get("Events", 0)),
        is_clean=not fields.get("State", "").startswith("active"),
        role=int(role[1]) if role else None,
        is_rebuilding="Recovery Offset" in fields,
        places=fields.get("Array State", "").partition(" ")[0],
        headroom_bytes=int(before[1]) * 512 if before else 0,
    )


def examine(path: str) -> Superblock:
    return parse(path, execute("mdadm", "--examine", path).text)


def has_place(path: str) -> bool:
    """Taken to be so in check mode on a host that lacks mdadm."""
    return not installed("mdadm") or examine(path).role is not None
