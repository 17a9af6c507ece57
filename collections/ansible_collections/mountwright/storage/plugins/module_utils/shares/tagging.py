"""Put a tree that is in use into an XFS quota project.

A folder is tagged after all that it holds, so a tagged folder is a finished one, and a walk that was cut short resumes
by passing over those. People can write to the tree, so nothing in it is reached by a path, or through a symbolic link.
"""

from __future__ import annotations

import ctypes
import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..core.commands import wait_until
from ..core.faults import Fault
from . import quotas

_RECORDS = ".mountwright"
_RENAME_EXCHANGE = 2
_LEASE_SECONDS = 180
# It went, or became something else, since the folder was listed.
_GONE = (errno.ENOENT, errno.ELOOP, errno.ENOTDIR, errno.ENXIO, errno.EINVAL)

Seen = set[tuple[str, int]]


def tag_tree(volume: str, folder: str, project: int) -> None:
    workshop = Path(volume, _RECORDS, f"links-{project}")
    with _opened(folder, os.O_DIRECTORY) as top:
        _Walk(project, os.fstat(top).st_dev, workshop).folder(top, skip=_RECORDS if folder == volume else None)
    with suppress(OSError):
        workshop.rmdir()


@contextmanager
def _opened(name: str | Path, flags: int, inside: int | None = None) -> Iterator[int]:
    handles: list[int] = []

    def try_to_open() -> bool:
        # It would block while the NFS server calls back a client's delegation.
        with suppress(BlockingIOError):
            handles.append(os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | flags, dir_fd=inside))
        return bool(handles)

    if not wait_until(try_to_open, _LEASE_SECONDS):
        raise Fault(f"A client did not give up its lease on {name} in {_LEASE_SECONDS} s.")
    try:
        yield handles[0]
    finally:
        os.close(handles[0])


class _Walk:
    def __init__(self, project: int, device: int, workshop: Path) -> None:
        self.project, self.device, self.workshop = project, device, workshop

    def folder(self, handle: int, skip: str | None = None) -> None:
        # XFS renames no untagged file in a tagged folder, so the files that a job makes meanwhile are caught up with.
        seen = self._sweep(handle, set(), skip, folders_only=True)
        for _ in range(4):
            before, seen = seen, self._sweep(handle, seen, skip)
            if seen <= before:
                break
        quotas.set_project(handle, self.project, inherit=True)
        self._sweep(handle, seen, skip)

    def _sweep(self, handle: int, seen: Seen, skip: str | None, folders_only: bool = False) -> Seen:
        """Tags what is not in `seen`, and returns all that is tagged."""
        with os.scandir(handle) as listing:
            entries = [entry for entry in listing if entry.name != skip]
        tagged = set()
        for entry in entries:
            key = entry.name, entry.inode()
            if folders_only and not entry.is_dir(follow_symlinks=False):
                continue
            try:
                if key in seen:
                    tagged.add(key)
                elif entry.is_symlink():
                    tagged.add((entry.name, self._renew_link(handle, entry.name)))
                else:
                    if entry.is_dir(follow_symlinks=False) or entry.is_file(follow_symlinks=False):
                        self._tag(handle, entry.name)
                    tagged.add(key)
            except OSError as error:
                if error.errno not in _GONE:
                    raise
        return tagged

    def _tag(self, inside: int, name: str) -> None:
        with _opened(name, os.O_NOCTTY, inside) as handle:
            found = os.fstat(handle)
            if found.st_dev != self.device:
                return
            if stat.S_ISDIR(found.st_mode) and quotas.project_at(handle) != (self.project, True):
                self.folder(handle)
            elif stat.S_ISREG(found.st_mode) and quotas.project_at(handle)[0] != self.project:
                quotas.set_project(handle, self.project, inherit=False)

    def _renew_link(self, inside: int, name: str) -> int:
        """A symbolic link cannot be tagged, so it is swapped for a like one that was born tagged. Returns its inode."""
        old, target, draft = os.lstat(name, dir_fd=inside), os.readlink(name, dir_fd=inside), os.urandom(16).hex()
        self.workshop.parent.mkdir(mode=0o700, exist_ok=True)
        self.workshop.mkdir(exist_ok=True)
        with _opened(self.workshop, os.O_DIRECTORY) as workshop:
            quotas.set_project(workshop, self.project, inherit=True)
            os.symlink(target, draft, dir_fd=workshop)
            quotas.set_project(workshop, 0, inherit=False)
            os.chown(draft, old.st_uid, old.st_gid, dir_fd=workshop, follow_symlinks=False)
            os.utime(draft, ns=(old.st_atime_ns, old.st_mtime_ns), dir_fd=workshop, follow_symlinks=False)
            new = os.lstat(draft, dir_fd=workshop).st_ino
            try:
                _exchange(workshop, draft, inside, name)
            except OSError:
                os.unlink(draft, dir_fd=workshop)
                raise
            taken = os.lstat(draft, dir_fd=workshop)
            if not stat.S_ISLNK(taken.st_mode) or os.readlink(draft, dir_fd=workshop) != target:
                _exchange(workshop, draft, inside, name)  # its owner replaced it in that instant
            if os.lstat(draft, dir_fd=workshop).st_ino in (old.st_ino, new):
                os.unlink(draft, dir_fd=workshop)
        return new


def _exchange(one_folder: int, one: str, other_folder: int, other: str) -> None:
    library = ctypes.CDLL(None, use_errno=True)
    if library.renameat2(one_folder, os.fsencode(one), other_folder, os.fsencode(other), _RENAME_EXCHANGE):
        raise OSError(code := ctypes.get_errno(), os.strerror(code), other)
