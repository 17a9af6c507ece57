"""Bring what a share already holds into line when it gains, changes or loses its `write_group`.

People can write to the tree meanwhile, so nothing in it is reached by a path, or through a symbolic link.
"""

from __future__ import annotations

import os
import stat
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from ..core.plan.snapshots import TOP
from ..core.run import Run
from ..core.wording import for_some
from . import group_access

MODE = 0o2775
_NOT_DATA = (".mountwright", TOP, "lost+found")
_DEEPEST = 400
"""Each level holds a frame and a descriptor, and anyone can nest folders."""

Visit = Callable[[str, str, os.stat_result], bool]
"""Of a safe path, the name to show and the status. It says whether to go into a folder."""


def _walk(top: str, visit: Visit) -> None:
    def enter(folder: str, shown: str) -> None:
        for name in os.listdir(folder):
            if not shown and name in _NOT_DATA:
                continue
            with suppress(FileNotFoundError):
                handle = os.open(f"{folder}/{name}", os.O_PATH | os.O_NOFOLLOW)
                try:
                    found, held = os.fstat(handle), f"/proc/self/fd/{handle}"
                    is_folder = stat.S_ISDIR(found.st_mode)
                    is_data = found.st_dev == device and (is_folder or stat.S_ISREG(found.st_mode))
                    if is_data and visit(held, shown + name, found) and is_folder and shown.count("/") < _DEEPEST:
                        enter(held, f"{shown}{name}/")
                finally:
                    os.close(handle)

    device = os.stat(top).st_dev
    enter(top, "")


@dataclass
class _Handover:
    group: int
    left: list[str] = field(default_factory=list)
    owners: set[int] = field(default_factory=set)

    def visit(self, path: str, shown: str, found: os.stat_result) -> bool:
        is_folder, old = stat.S_ISDIR(found.st_mode), stat.S_IMODE(found.st_mode)
        is_shared = old & stat.S_IROTH or (found.st_gid == self.group and old & stat.S_IRGRP)
        # A wider mode would widen an ACL's entries too, and another name of a file may lie outside the share.
        if not is_shared or group_access.has_own_acl(path) or (not is_folder and found.st_nlink > 1):
            self.left.append(shown)
            return False
        own = old >> 6 & 7
        mode = own << 6 | own << 3 | own & 5 | (stat.S_ISGID if is_folder else 0)
        if found.st_gid != self.group:
            os.chown(path, -1, self.group)
        if old != mode:
            os.chmod(path, mode)
        if is_folder:
            group_access.keep(Run(), path, MODE)
        self.owners.add(found.st_uid)
        return True


def hand_over(run: Run, top: str, group: int) -> None:
    """What all or the group could read, the group may now write and all may read. What is private stays so."""
    _walk(top, (work := _Handover(group)).visit)
    if work.left:
        said = for_some(
            f"These in {top} are private, or have an ACL or hard links:", list(map(repr, sorted(work.left)))
        )
        run.warn(f"{said}. They were left as they are. Their owners can open them with chgrp and chmod.")
    if owners := [str(uid) for uid in sorted(work.owners - {0})]:
        said = for_some(
            f"What was in {top} keeps its owners, who can change it even from outside the group: UID", owners
        )
        run.warn(f"{said}. To end that, take it over with chown.")


def take_back(top: str, mode: int) -> None:
    """Files keep their group and mode. New ones are made in every folder as in one of this `mode`."""

    def visit(path: str, _shown: str, found: os.stat_result) -> bool:
        if stat.S_ISDIR(found.st_mode) and group_access.is_kept(path):
            group_access.keep(Run(), path, mode)
        return True

    visit(top, "", os.stat(top))
    _walk(top, visit)
