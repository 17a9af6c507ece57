"""The folders behind shares: owner, mode and quota. Nothing here removes data."""

from __future__ import annotations

import grp
import os
import pwd
import stat
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TypedDict

from ..core.faults import Fault, raise_all
from ..core.plan.people import Person
from ..core.plan.shares import Folder
from ..core.records import Record
from ..core.run import Run
from ..core.wording import for_some
from ..host.mount_table import mounted_at, mounts
from . import counting, group_access, personal_folders, quotas, write_group
from .projects import Projects

FIRST_PROJECT = 1_000_000  # clear of the small numbers that people pick by hand
_OPEN_TO_ALL = 0o1777
_UNFINISHED = -1


class _Recorded(TypedDict, total=False):
    project: int
    tagged: bool
    default_mode: str | None
    write_group: int | None
    """The GID that the contents were handed to, or `_UNFINISHED`."""


def converge(run: Run, folders: Sequence[Folder], people: list[Person], counter_unit: str = "") -> None:
    raise_all(reason for folder in folders for reason in _objections(folder, people, run.check_mode))
    for mount in sorted({folder["volume"] for folder in folders}):
        volume = _Volume(run, mount)
        for folder in folders:
            if folder["volume"] == mount:
                volume.keep_folder(folder)
                volume.keep_write_group(folder)
                volume.keep_quota(folder)
                if folder.get("per_user"):
                    personal_folders.converge(run, folder, people, volume.projects)
        counting.keep_service(run, mount, counter_unit, volume.projects.has_new_jobs)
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
    if job := counting.jobs(folder["volume"]).get(folder["path"]):
        found = job.limit_kib
    else:
        found = usage(folder).limit_kib if wanted else 0
    if found != wanted:
        return f"The quota of {folder['path']} is {f'{found} KiB' if found else 'not set'}, and should be {wanted} KiB."
    return None


def _objections(folder: Folder, people: list[Person], check_mode: bool) -> Iterator[str]:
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
        fix = "Use another volume" if volume == "/" else "Mount it so"
        yield f"{share}: a quota needs XFS mounted with prjquota, and {volume} is not. {fix}, or drop the quota."
    elif folder["quota_bytes"] and (nested := quotas.nested_project(path, _recorded_projects(record_of(volume)))):
        yield f"{share}: {nested} has a project quota of its own, which the share's would end. Drop one of the two."
    try:
        _ownership(folder)
    except Fault as fault:
        yield f"{share}: {fault}"


def _ownership(folder: Folder) -> tuple[int, int]:
    """As chown takes it: -1 leaves a part as it is."""
    user = _number(folder["owner"], "user", lambda name: pwd.getpwnam(name).pw_uid)
    group = _number(folder["group"], "group", lambda name: grp.getgrnam(name).gr_gid)
    return user, group


def _number(account: str | None, kind: str, look_up: Callable[[str], int]) -> int:
    if account is None or account.isdigit():
        return int(account or -1)
    try:
        return look_up(account)
    except KeyError:
        raise Fault(f"the server has no {kind} {account}. Create it there, or give its number.") from None


def wanted_mode(folder: Folder, found: int, our_last_default: str | None) -> int:
    """A default follows the share's access only while the folder still has the default that we gave it."""
    if folder["mode"]:
        return int(folder["mode"], 8)
    return int(folder["default_mode"], 8) if our_last_default and int(our_last_default, 8) == found else found


def record_of(volume: str) -> Record[_Recorded]:
    """On the volume itself, so that it outlives the server's system."""
    return Record(Path(volume) / ".mountwright/shares.json", "folders")


def _recorded_projects(record: Record[_Recorded]) -> set[int]:
    return {entry["project"] for entry in record.entries.values() if entry.get("project")}


class _Volume:
    def __init__(self, run: Run, mount: str) -> None:
        self.run, self.mount = run, mount
        self.record, self.projects = record_of(mount), Projects(run, mount)
        self.ours = _recorded_projects(self.record)
        # A walk of xfs_quota's that was cut short has tagged folders that it did not finish.
        self.half_tagged = {entry["project"] for entry in self.record.entries.values() if entry.get("tagged") is False}

    def _entry(self, folder: Folder) -> _Recorded:
        return self.record.entries.get(os.path.relpath(folder["path"], self.mount), {})

    def _remember(self, folder: Folder, values: _Recorded) -> None:
        self.record.put(os.path.relpath(folder["path"], self.mount), {**self._entry(folder), **values})

    def keep_folder(self, folder: Folder) -> None:
        path = folder["path"]
        if not os.path.isdir(path):
            mode = folder["mode"] or folder["default_mode"]
            self.run.do(f"create {path} with mode {mode}", partial(self._create, folder, int(mode, 8)))
            if folder["group"] and not self.run.check_mode:
                group_access.keep(Run(), path, int(mode, 8))
            self._keep_administrator(folder, owner=0, has_default_mode=not folder["mode"])
            return
        found = os.stat(path)
        user, group = _ownership(folder)
        if user not in (-1, found.st_uid) or group not in (-1, found.st_gid):
            owner = f"{folder['owner'] or found.st_uid}:{folder['group'] or found.st_gid}"
            self.run.do(f"give {path} to {owner}", partial(os.chown, path, user, group))
        as_mkfs_left_it = path == self.mount and found.st_uid == 0 and not os.listdir(path)
        default = self._entry(folder).get("default_mode") or ("0755" if as_mkfs_left_it else None)
        if "administrator" in folder and (stat.S_IMODE(found.st_mode), found.st_uid) == (_OPEN_TO_ALL, 0):
            default = f"{_OPEN_TO_ALL:o}"  # also in a copy or a moved folder, which has no record
        wanted = wanted_mode(folder, stat.S_IMODE(found.st_mode), default)
        if wanted != stat.S_IMODE(found.st_mode):
            self.run.do(f"set the mode of {path} to {wanted:04o}", partial(self._set_mode, folder, path, wanted))
            if "administrator" in folder and found.st_mode & stat.S_IWOTH:
                self._name_strangers(folder)
        if folder["group"]:
            group_access.keep(self.run, path, wanted)
        has_default_mode = not folder["mode"] and default is not None and wanted == int(folder["default_mode"], 8)
        self._keep_administrator(folder, found.st_uid, has_default_mode)

    def keep_write_group(self, folder: Folder) -> None:
        """The contents are walked once for each change, so that a mode which an owner sets afterwards stays."""
        path, before = folder["path"], self._entry(folder).get("write_group")
        wanted = _ownership(folder)[1] if folder.get("is_write_group") else None
        if wanted == before:
            return

        def walk() -> None:
            self._remember(folder, {"write_group": _UNFINISHED})
            if wanted is None:
                write_group.take_back(path, os.stat(path).st_mode if folder["group"] else 0)
            else:
                write_group.hand_over(self.run, path, wanted)
            self._remember(folder, {"write_group": wanted})

        if wanted is None:
            self.run.do(f"stop making new files below {path} readable for all", walk)
        else:
            self.run.do(f"let group {wanted} write, and all read, what is not private in {path}", walk)

    def _keep_administrator(self, folder: Folder, owner: int, has_default_mode: bool) -> None:
        """Root is squashed, so a share that only its `writers` change belongs to the login that runs them."""
        if "administrator" not in folder or folder["owner"] or owner != 0 or not has_default_mode:
            return
        path, login = folder["path"], folder["administrator"]
        if login:
            self.run.do(f"give {path} to the administrator, UID {login}", partial(os.chown, path, login, -1))
        elif not folder["group"]:
            self.run.warn(
                f"Nobody can write to share {folder['share']} yet, since this run has no one login other than root on "
                "its `writers`. Include them in a run, or give the share an `owner` or a `group`."
            )

    def _name_strangers(self, folder: Folder) -> None:
        trusted = (0, folder["administrator"], _ownership(folder)[0])
        with os.scandir(folder["path"]) as entries:
            theirs = sorted(each.name for each in entries if each.stat(follow_symlinks=False).st_uid not in trusted)
        if theirs:
            self.run.warn(
                for_some(f"While anyone could write to {folder['path']}, others than the administrator added", theirs)
                + ". They can still change those. Check them, and then remove them or take them over with chown."
            )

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
        self._remember(folder, {"default_mode": None if folder["mode"] else folder["default_mode"]})

    def keep_quota(self, folder: Folder) -> None:
        path, projects = folder["path"], self.projects
        wanted, own = quotas.limit_kib(folder["quota_bytes"]), projects.of(path)
        if not wanted and own not in self.ours:
            return
        project = own
        if wanted and (not own or own in self.half_tagged):
            project = projects.unused(FIRST_PROJECT, quotas.FIRST_PERSONAL_PROJECT, self.ours)
        projects.taken.add(project)
        needs_tags = project != own or own not in self.ours
        if wanted and self._entry(folder).get("project") != project:
            remember = partial(self._remember, folder, _Recorded(project=project, tagged=True))
            self.run.do(f"give {path} quota project {project}", remember)
        if projects.is_slow(path, needs_tags):
            projects.count_later(path, project, wanted)
            return
        if needs_tags:
            self.run.do(f"count {path} as quota project {project}", projects.tagger(path, project))
        if projects.limit_kib(path, project) != wanted:
            change = f"limit {path} to {wanted} KiB" if wanted else f"lift the quota of {path}"
            self.run.do(change, partial(quotas.set_limits, self.mount, {project: wanted}))
