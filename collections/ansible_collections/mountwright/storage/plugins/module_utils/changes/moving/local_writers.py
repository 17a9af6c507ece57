"""Programs on the server that hold a share's folder itself, and would follow it into the old copy."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...core.files import read
from ...host.mount_table import mounts, parse_mountinfo

_BACKUP = "restic"
"""It works in the share, and only reads."""


def _is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")


def of(path: str) -> Iterator[str]:
    """A sentence for each. Readers lose nothing."""
    home = max(reversed([each for each in mounts() if _is_within(path, each.path)]), key=lambda each: len(each.path))
    root, seen = os.path.normpath(os.path.join(home.root, os.path.relpath(path, home.path))), set()
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            name = read(process / "comm").strip()
            who = f"{name} (PID {process.name})"
            if any(_is_within(each, path) for each in _open_for_writing(process)):
                yield f"{who} has a file in {path} open for writing"
            elif name != _BACKUP and _is_within(os.readlink(process / "cwd"), path):
                yield f"{who} works in {path}"
            if (namespace := os.readlink(process / "ns/mnt")) not in seen:
                seen.add(namespace)
                for each in parse_mountinfo(read(process / "mountinfo")):
                    if each.device == home.device and _is_within(each.root, root) and "rw" in each.options:
                        yield f"{who} has a folder of {path} mounted at {each.path}"


def _open_for_writing(process: Path) -> Iterator[str]:
    for link in (process / "fd").iterdir():
        with suppress(FileNotFoundError):
            if link.lstat().st_mode & stat.S_IWUSR:
                yield os.readlink(link)
