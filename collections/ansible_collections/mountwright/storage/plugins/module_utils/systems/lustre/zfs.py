"""What ZFS's own tools say of pools and datasets. Their text is read, since they print JSON only from 2.3 on."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from ...core.commands import execute
from ...disks.backing import disks_under
from ...host.locks import lock_file

# A disk that ZFS cannot open is shown by its GUID, with the path that it had.
_LEAF = re.compile(r"^\s+(/\S+|\d+)[ \t]+([A-Z]+)(?:[ \t]+(\d\S*) +(\S+) +(\S+))?(?:.* was (/\S+))?", re.MULTILINE)
_IMPORT_SECONDS = 1800


@dataclass(frozen=True)
class Leaf:
    name: str
    """As `zpool` takes it."""
    path: str
    state: str
    has_errors: bool
    is_spare: bool
    """One that has taken over is listed twice: among the spares, and beside the disk that it stands in for."""

    def is_on(self, disk: str) -> bool:
        """ZFS partitions a whole disk, and may come to know it by another of its names."""
        if disk in (self.path, self.path.removesuffix("-part1")):
            return True
        return bool(nodes := disks_under(disk)) and nodes == disks_under(self.path) and not _is_partition(disk)


@dataclass(frozen=True)
class Status:
    state: str
    scan: str
    errors: str
    leaves: list[Leaf]
    groups: list[str]
    """The kind of each mirror and RAID-Z group."""


def _is_partition(disk: str) -> bool:
    return Path("/sys/class/block", Path(disk).resolve().name, "partition").exists()


def imported() -> dict[str, str]:
    """Each pool's comment."""
    if not Path("/sys/module/zfs").exists():
        return {}
    lines = execute("zpool", "list", "-H", "-o", "name,comment").text.splitlines()
    return {name: comment for name, _, comment in (line.partition("\t") for line in lines)}


def _import_command() -> list[str]:
    """A search passes over disks that another search has open, and at boot all targets start at once."""
    return ["flock", "--close", str(lock_file("zpool-import")), "zpool", "import"]


def importable(search: list[str]) -> list[tuple[str, str]]:
    """The name and comment of each pool that the disks' labels tell of. Nothing is imported."""
    listing = execute(*_import_command(), *search, seconds=_IMPORT_SECONDS, check=False).text
    blocks = re.split(r"^\s*pool: ", listing, flags=re.MULTILINE)
    return [(block.split()[0], _field(block, "comment")) for block in blocks[1:]]


def import_by_force(pool: str, search: list[str]) -> None:
    execute(*_import_command(), "-f", "-N", "-o", "cachefile=none", *search, pool, seconds=_IMPORT_SECONDS)


def status(pool: str) -> Status:
    text = execute("zpool", "status", "-P", pool).text
    members, _, spares = text.partition("\nconfig:")[2].partition("\n\tspares")
    leaves = [
        Leaf(name, former or name, state, any(count not in ("", "0") for count in counts), is_spare)
        for part, is_spare in ((members, False), (spares, True))
        for name, state, *counts, former in _LEAF.findall(part)
    ]
    groups = re.findall(r"^\s+(mirror|raidz\d)-\d+ ", members, re.MULTILINE)
    return Status(_field(text, "state"), _field(text, "scan"), _field(text, "errors"), leaves, groups)


def _field(text: str, name: str) -> str:
    found = re.search(rf"^\s*{name}: (.*)$", text, re.MULTILINE)
    return found[1].strip() if found else ""


def datasets(pool: str, *properties: str) -> dict[str, dict[str, str]]:
    """The pool's own among them. A property that is not set is `-`."""
    columns = ",".join(("name", *properties))
    lines = execute("zfs", "list", "-H", "-p", "-r", "-t", "filesystem", "-o", columns, pool).text.splitlines()
    return {name: dict(zip(properties, values)) for name, *values in (line.split("\t") for line in lines)}
