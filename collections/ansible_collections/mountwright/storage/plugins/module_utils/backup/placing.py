"""Move restored files from the stage into a share.

People can change the share meanwhile, so nothing in it is reached by a path or through a link, and each file arrives
whole, by a rename. Folders that are there stay, so clients keep their handles and folders their quota projects.
"""

from __future__ import annotations

import ctypes
import errno
import os
import stat
import tempfile
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from ..core.faults import Fault
from ..core.plan.backup import BackedUp
from ..disks.capacity import shown
from ..shares import quotas
from ..shares.tagging import tag_tree
from ..systems.lustre import projects as lustre_projects
from . import cephfs, lustre
from .attributes import attributes_of, folder_at, give, project_at

_RENAME_NOREPLACE = 1
_LONGEST_NAME = 255


class Placer:
    def __init__(self, share: BackedUp, workshop: Path, label: str, replace: bool) -> None:
        """`label` names what is put beside the present data."""
        self.share, self.workshop, self.label, self.replace = share, workshop, label, replace
        self.beside: list[str] = []
        self.failures: list[str] = []

    def place(self, staged: Path, parts: list[str]) -> None:
        """`staged` stands for the share's folder, and holds the path that `parts` name."""
        with folder_at(staged) as source, folder_at(self.share["path"]) as target:
            if parts:
                self._descend(source, target, "", parts)
            elif self.replace or self.share["per_user"]:
                for name in sorted(os.listdir(source)):
                    self._descend(source, target, "", [name])
            else:
                with folder_at(staged.parent) as outer:
                    self._put_beside(outer, staged.name, target, "", self.label)

    def _descend(self, source: int, target: int, path: str, parts: list[str]) -> None:
        name, rest = parts[0], parts[1:]
        try:
            restored, present = os.lstat(name, dir_fd=source), _status(name, target)
            if not present:
                self._move(source, name, target, name)
            elif _may_enter(restored, present):
                self._enter(source, target, path, name, rest)
            elif self.replace and not rest and not stat.S_ISDIR(restored.st_mode) and not stat.S_ISDIR(present.st_mode):
                self._move(source, name, target, name, overwrite=True)
            else:
                self._put_beside(source, name, target, path, self._name_beside(name))
        except (Fault, OSError, RecursionError) as error:
            self.failures.append(f"{path + name!r}: {getattr(error, 'strerror', None) or error}")

    def _enter(self, source: int, target: int, path: str, name: str, rest: list[str]) -> None:
        is_personal = self.share["per_user"] and not path
        if not rest and not self.replace and not is_personal:
            self._put_beside(source, name, target, path, self._name_beside(name))
            return
        with folder_at(name, source) as inner, folder_at(name, target) as present:
            restored, inside = os.fstat(inner), f"{path}{name}/"
            if not _may_enter(restored, os.fstat(present)):
                raise Fault("it was swapped for another folder meanwhile")
            if rest:
                self._descend(inner, present, inside, rest)
            elif self.replace:
                for each in sorted(os.listdir(inner)):
                    self._descend(inner, present, inside, [each])
                give(present, attributes_of(inner))
                os.utime(present, ns=(restored.st_atime_ns, restored.st_mtime_ns))
            else:
                # Beside a person's folder it would have no quota.
                self._put_beside(source, name, present, inside, self.label)

    def _name_beside(self, name: str) -> str:
        room = _LONGEST_NAME - len(self.label) - 8
        return f"{os.fsdecode(os.fsencode(name)[:room])}.{self.label}"

    def _put_beside(self, source: int, name: str, target: int, path: str, new: str) -> None:
        names = chain([new], (f"{new}-{number}" for number in count(2)))
        free = next(each for each in names if not _status(each, target))
        self._move(source, name, target, free)
        self.beside.append(path + free)

    def _move(self, source: int, name: str, target: int, new: str, overwrite: bool = False) -> None:
        if cephfs.holds(self.share):
            if not self.replace:
                _require_quota(cephfs.quota_left(target), name, source, "Restore less, or raise the quota")
            with cephfs.copy_into(target, source, name) as docked:
                _rename(docked, cephfs.COPY, target, new, overwrite)
            return
        if not (project := project_at(target)):
            _rename(source, name, target, new, overwrite)
            return
        kind = stat.S_IFMT(os.lstat(name, dir_fd=source).st_mode)
        if kind not in (stat.S_IFDIR, stat.S_IFREG, stat.S_IFLNK):
            return  # a pipe or a socket holds no data, and cannot be given a project
        if not self.replace:
            _require_quota(self._quota_left(project), name, source, "Restore less, raise the quota, or add --replace")
        # XFS and Lustre rename nothing into a folder of another project.
        dock = tempfile.mkdtemp(dir=self.workshop)
        with folder_at(dock) as docked:
            os.rename(name, name, src_dir_fd=source, dst_dir_fd=docked)
            if lustre.holds(self.share):
                lustre_projects.tag_tree(dock, project)
            else:
                tag_tree(self.share["volume"], dock, project)
            _rename(docked, name, target, new, overwrite)
        os.rmdir(dock)

    def _quota_left(self, project: int) -> int | None:
        volume = self.share["volume"]
        usage = quotas.report(volume).get(project) if quotas.are_on(volume) else None
        usage = lustre_projects.usage(project) if lustre.holds(self.share) else usage
        return max(usage.limit_kib - usage.used_kib, 0) * 1024 if usage and usage.limit_kib else None


def _require_quota(left: int | None, name: str, inside: int, fix: str) -> None:
    """Root may overdraw or fill a quota, but then every write of a job there would fail."""
    if left is not None and (size := _size_of(name, inside)) > left:
        raise Fault(f"it takes {shown(size)}, and the quota there has {shown(left)} left. {fix}")


def _size_of(name: str, inside: int) -> int:
    found = os.lstat(name, dir_fd=inside)
    if not stat.S_ISDIR(found.st_mode):
        return found.st_blocks * 512
    walk = os.fwalk(name, dir_fd=inside)
    return sum(os.lstat(each, dir_fd=folder).st_blocks * 512 for _, _, names, folder in walk for each in names)


def _status(name: str, inside: int) -> os.stat_result | None:
    with suppress(FileNotFoundError):
        return os.lstat(name, dir_fd=inside)
    return None


def _may_enter(restored: os.stat_result, present: os.stat_result) -> bool:
    """Not a folder that someone else has made under that name, who would then have the files."""
    return stat.S_ISDIR(restored.st_mode) and stat.S_ISDIR(present.st_mode) and present.st_uid == restored.st_uid


def _rename(source: int, name: str, target: int, new: str, overwrite: bool) -> None:
    if not overwrite:
        library = ctypes.CDLL(None, use_errno=True)
        if not library.renameat2(source, os.fsencode(name), target, os.fsencode(new), _RENAME_NOREPLACE):
            return
        # BeeGFS, CephFS and Lustre do not know the flag.
        if (code := ctypes.get_errno()) != errno.EINVAL or _status(new, target):
            raise OSError(code, os.strerror(code), new)
    os.rename(name, new, src_dir_fd=source, dst_dir_fd=target)
