"""XFS project quotas."""

from __future__ import annotations

import fcntl
import os
import struct
import tempfile
from dataclasses import dataclass
from itertools import islice

from .commands import execute
from .files import read
from .mount_table import mounted_at

_GET_ATTRIBUTES = 0x801C581F  # FS_IOC_FSGETXATTR
_SET_ATTRIBUTES, _INHERIT_PROJECT = 0x401C5820, 0x200
_BLOCK_KIB = 4
FIRST_PERSONAL_PROJECT = 1_000_000_000  # far above those of shares


@dataclass(frozen=True)
class Usage:
    used_kib: int = 0
    limit_kib: int = 0


def are_on(volume: str) -> bool:
    mount = mounted_at(volume)
    return bool(mount and mount.kind == "xfs" and "prjquota" in mount.options)


def limit_kib(quota_bytes: int | None) -> int:
    """Whole blocks, as XFS stores it. Zero means no limit."""
    return (quota_bytes or 0) // 1024 // _BLOCK_KIB * _BLOCK_KIB


def project_of(folder: str) -> int:
    handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        return int(struct.unpack("5I8x", fcntl.ioctl(handle, _GET_ATTRIBUTES, bytes(28)))[3])
    finally:
        os.close(handle)


def tag_empty_folder(folder: str, project: int) -> None:
    handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        flags, extent, extents, _, cow = struct.unpack("5I8x", fcntl.ioctl(handle, _GET_ATTRIBUTES, bytes(28)))
        fcntl.ioctl(
            handle, _SET_ATTRIBUTES, struct.pack("5I8x", flags | _INHERIT_PROJECT, extent, extents, project, cow)
        )
    finally:
        os.close(handle)


def nested_project(folder: str) -> str | None:
    """A folder inside that someone has given a project: one level down, or wherever /etc/projects says."""
    if not os.path.isdir(folder):
        return None
    listed = [line.partition(":")[2] for line in read("/etc/projects").splitlines()]
    with os.scandir(folder) as entries:
        inside = [entry.path for entry in islice(entries, 10_000) if entry.is_dir(follow_symlinks=False)]
    inside += [path for path in listed if path.startswith(f"{folder}/") and os.path.isdir(path)]
    own = project_of(folder)
    return next((path for path in inside if not os.path.ismount(path) and project_of(path) not in (0, own)), None)


def report(volume: str) -> dict[int, Usage]:
    lines = execute("xfs_quota", "-x", "-c", "report -p -n -N -b", volume).text.splitlines()
    rows = [line.split() for line in lines if line.startswith("#")]
    return {int(row[0][1:]): Usage(int(row[1]), int(row[3])) for row in rows}


def tag_tree(volume: str, folder: str, project: int) -> None:
    """Walks every file, so it is done once for each share."""
    # Through a projects file, since xfs_quota's own command line splits paths at spaces.
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as projects:
        projects.write(f"{project}:{folder}\n")
        projects.flush()
        execute("xfs_quota", "-x", "-D", projects.name, "-c", f"project -s {project}", volume, seconds=3000)


def set_limits(volume: str, limits_kib: dict[int, int]) -> None:
    commands = "".join(f"limit -p bsoft=0 bhard={kib}k {project}\n" for project, kib in limits_kib.items())
    execute("xfs_quota", "-x", volume, stdin=commands, seconds=600)
