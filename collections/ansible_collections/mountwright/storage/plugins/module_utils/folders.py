"""The folders behind shares: owner, mode and quota. Nothing here removes data."""

from __future__ import annotations

import grp
import os
import pwd
import stat
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from . import group_access, quotas
from .faults import Fault, raise_all
from .mount_table import mounted_at, mounts
from .people import personal_folders
from .records import Record
from .run import Run

_FIRST_PROJECT = 1_000_000  # clear of the small numbers that people pick by hand

Folder = dict[str, Any]


def converge(run: Run, folders: list[Folder], people: list[dict[str, Any]]) -> None:
    raise_all(reason for folder in folders for reason in _objections(folder, people, run.check_mode))
    for mount in sorted({folder["volume"] for folder in folders}):
        volume = _Volume(run, mount)
        for folder in folders:
            if folder["volume"] == mount:
                volume.keep_folder(folder)
                volume.keep_quota(folder)
                if folder.get("per_user"):
                    personal_folders.converge(run, folder, people)
    if not run.check_mode:
        raise_all(filter(None, map(quota_mismatch, folders)))
        left = (
            each for folder in folders if folder.get("per_user") for each in personal_folders.pending(folder, people)
        )
        raise_all(f"This did not take effect: {change}." for change in left)


def usage(folder: Folder) -> quotas.Usage:
    project = quotas.project_of(folder["path"]) if quotas.are_on(folder["volume"]) else 0
    return quotas.report(folder["volume"]).get(project, quotas.Usage()) if project else quotas.Usage()


def quota_mismatch(folder: Folder) -> str | None:
    wanted = quotas.limit_kib(folder["quota_bytes"])
    if wanted and (found := usage(folder).limit_kib) != wanted:
        return f"The quota of {folder['path']} is {f'{found} KiB' if found else 'not set'}, and should be {wanted} KiB."
    return None


def _objections(folder: Folder, people: list[dict[str, Any]], check_mode: bool) -> Iterator[str]:
    has_limits = folder.get("per_user") and any(personal_folders.limit_kib(folder, each) for each in people)
    path, volume, share = folder["path"], folder["volume"], f"Share {folder['share']}"
    if not mounted_at(volume):
        if not check_mode:
            yield f"{share}: {volume} is not mounted, and its files would fill the system disk. Mount it first."
    elif os.path.realpath(path) != path:
        yield f"{share}: {path} leads elsewhere through a symbolic link. Give the real folder as `path`."
    elif inner := [each.path for each in mounts() if f"{path}/".startswith(f"{each.path}/") and each.path > volume]:
        yield f"{share}: {path} is on another filesystem, mounted at {inner[-1]}. Declare that as an `existing` volume."
    elif os.path.lexists(path) and not os.path.isdir(path):
        yield f"{share}: {path} is a file. Move it away, or give another `path`."
    elif (folder["quota_bytes"] or has_limits) and not quotas.are_on(volume):
        yield f"{share}: a quota needs XFS mounted with prjquota, and {volume} is not. Mount it so, or drop `quota`."
    elif folder["quota_bytes"] and (nested := quotas.nested_project(path)):
        yield f"{share}: {nested} has a project quota of its own, which the share's would end. Drop one of the two."
    try:
        _ownership(folder)
    except Fault as fault:
        yield f"{share}: {fault}"


def _ownership(folder: Folder) -> tuple[int, int]:
    """As chown takes it: -1 leaves a part as it is."""
    return _number(folder["owner"], "user", pwd.getpwnam), _number(folder["group"], "group", grp.getgrnam)


def _number(account: str | None, kind: str, look_up: Callable[[str], Any]) -> int:
    if account is None or account.isdigit():
        return int(account or -1)
    try:
        return int(look_up(account)[2])
    except KeyError:
        raise Fault(f"the server has no {kind} {account}. Create it there, or give its number.") from None


def wanted_mode(folder: Folder, found: int, our_last_default: str | None) -> int:
    """A default follows the share's access only while the folder still has the default that we gave it."""
    if folder["mode"]:
        return int(folder["mode"], 8)
    return int(folder["default_mode"], 8) if our_last_default and int(our_last_default, 8) == found else found


class _Volume:
    def __init__(self, run: Run, mount: str) -> None:
        self.run, self.mount = run, mount
        # On the volume itself, so that it outlives the server's system.
        self.record = Record(Path(mount) / ".mountwright/shares.json", "folders")
        self.projects = quotas.report(mount) if quotas.are_on(mount) else {}

    def _entry(self, folder: Folder) -> dict[str, Any]:
        return self.record.entries.get(os.path.relpath(folder["path"], self.mount), {})

    def _remember(self, folder: Folder, **values: Any) -> None:
        self.record.update(os.path.relpath(folder["path"], self.mount), **values)

    def keep_folder(self, folder: Folder) -> None:
        path = folder["path"]
        if not os.path.isdir(path):
            mode = folder["mode"] or folder["default_mode"]
            self.run.do(f"create {path} with mode {mode}", partial(self._create, folder, int(mode, 8)))
            if folder["group"] and not self.run.check_mode:
                group_access.keep(Run(), path, int(mode, 8))
            return
        found = os.stat(path)
        user, group = _ownership(folder)
        if user not in (-1, found.st_uid) or group not in (-1, found.st_gid):
            owner = f"{folder['owner'] or found.st_uid}:{folder['group'] or found.st_gid}"
            self.run.do(f"give {path} to {owner}", partial(os.chown, path, user, group))
        as_mkfs_left_it = path == self.mount and found.st_uid == 0 and not os.listdir(path)
        default = self._entry(folder).get("default_mode") or ("0755" if as_mkfs_left_it else None)
        wanted = wanted_mode(folder, stat.S_IMODE(found.st_mode), default)
        if wanted != stat.S_IMODE(found.st_mode):
            self.run.do(f"set the mode of {path} to {wanted:04o}", partial(self._set_mode, folder, path, wanted))
        if folder["group"]:
            group_access.keep(self.run, path, wanted)

    def _create(self, folder: Folder, mode: int) -> None:
        # Made aside and renamed: a half-made folder would count as someone's own in the next run.
        parent = os.path.dirname(folder["path"])
        os.makedirs(parent, exist_ok=True)
        draft = tempfile.mkdtemp(dir=parent, prefix=".mountwright-")
        os.chown(draft, *_ownership(folder))
        self._set_mode(folder, draft, mode)
        os.rename(draft, folder["path"])

    def _set_mode(self, folder: Folder, path: str, mode: int) -> None:
        os.chmod(path, mode)
        self._remember(folder, default_mode=None if folder["mode"] else folder["default_mode"])

    def keep_quota(self, folder: Folder) -> None:
        path, entry = folder["path"], self._entry(folder)
        wanted = quotas.limit_kib(folder["quota_bytes"])
        if not wanted and not entry.get("project"):
            return
        live = quotas.project_of(path) if self.projects and os.path.isdir(path) else 0
        project = entry.get("project") or self._choose_project(path, live)
        self.projects.setdefault(project, quotas.Usage())
        if wanted and (live != project or not entry.get("tagged")):
            self.run.do(f"count {path} as quota project {project}", partial(self._tag, folder, project))
        if self.projects[project].limit_kib != wanted:
            change = f"limit {path} to {wanted} KiB" if wanted else f"lift the quota of {path}"
            self.run.do(change, partial(quotas.set_limits, self.mount, {project: wanted}))

    def _choose_project(self, path: str, live: int) -> int:
        if live and (path == self.mount or quotas.project_of(os.path.dirname(path)) != live):
            return live
        recorded = [entry.get("project", 0) for entry in self.record.entries.values()]
        used = [each for each in (*recorded, *self.projects) if each < quotas.FIRST_PERSONAL_PROJECT]
        return int(max([_FIRST_PROJECT, *used])) + 1

    def _tag(self, folder: Folder, project: int) -> None:
        self._remember(folder, project=project, tagged=False)
        quotas.tag_tree(self.mount, folder["path"], project)
        self._remember(folder, tagged=True)
