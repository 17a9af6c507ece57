"""Each person's private folder in a per-user share, with a project quota of its own. Nothing here removes one."""

from __future__ import annotations

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TypedDict

from ..core.faults import raise_all
from ..core.plan.people import Person
from ..core.plan.shares import Folder, PerUser
from ..core.records import Record
from ..core.run import Run
from ..core.verdicts import Verdict
from ..core.wording import counted, do_for_each, for_some
from . import quotas
from .projects import Projects


class _OldCount(TypedDict):
    running: bool


def settings(folder: Folder) -> PerUser:
    assert folder["per_user"], "only for a per-user share"
    return folder["per_user"]


def owners(root: str) -> dict[str, int | None]:
    """None for what is not a real folder."""
    if not os.path.isdir(root):
        return {}
    with os.scandir(root) as entries:
        found = {entry.name: entry.stat(follow_symlinks=False) for entry in entries if entry.name[0] != "."}
    return {name: status.st_uid if stat.S_ISDIR(status.st_mode) else None for name, status in found.items()}


def clashes(root: str, found: dict[str, int | None], people: list[Person]) -> Iterator[str]:
    folder_of = {uid: name for name, uid in found.items()}
    for person in people:
        user, uid = person["user"], person["uid"]
        if user not in found and uid in folder_of:
            yield f"UID {uid} of {user} still owns {root}/{folder_of[uid]}, which they could read. Use an unused UID."
        elif found.get(user, uid) in (None, 0):
            yield f"{root}/{user} is not a folder of {user}. Move it away, or give it to UID {uid}."
        elif (owner := found.get(user)) and owner != uid:
            yield changed_uid(user, owner, uid)


def limit_kib(folder: Folder, person: Person) -> int:
    own = person["quota_bytes"]
    return quotas.limit_kib(settings(folder)["user_quota_bytes"] if own is None else own)


def keep_folders(run: Run, folder: Folder, people: list[Person]) -> list[Person]:
    """Returns those who have one."""
    root, found = folder["path"], owners(folder["path"])
    raise_all(clashes(root, found, people))
    new = {
        person["user"]: partial(make_private_folder, Path(root, person["user"]), person, settings(folder)["home"])
        for person in people
        if person["state"] == "active" and person["user"] not in found
    }
    do_for_each(run, f"make private folders in {root} for", new)
    return [person for person in people if person["user"] in found or person["user"] in new]


def converge(run: Run, folder: Folder, people: list[Person], projects: Projects) -> None:
    housed = keep_folders(run, folder, people)
    if quotas.are_on(folder["volume"]) or (run.check_mode and "stripe" not in folder):  # BeeGFS has none
        _keep_quotas(run, folder, housed, projects)


def _keep_quotas(run: Run, folder: Folder, people: list[Person], projects: Projects) -> None:
    root, volume = folder["path"], folder["volume"]
    if not projects.are_on and os.path.ismount(volume):
        return
    # A walk of xfs_quota's that was cut short has tagged folders that it did not finish.
    record = Record[_OldCount](Path(volume) / ".mountwright/people.json", "being_tagged")
    half_tagged = {path for path, entry in record.entries.items() if entry["running"]}
    in_use = {projects.of(f"{root}/{person['user']}") for person in people}
    tags, limits, changed = {}, {}, []
    for person in people:
        user, wanted = person["user"], limit_kib(folder, person)
        path = f"{root}/{user}"
        project = projects.of(path)
        needs_tags = project < quotas.FIRST_PERSONAL_PROJECT or path in half_tagged
        if needs_tags:
            project = projects.unused(quotas.FIRST_PERSONAL_PROJECT, 2**32, in_use)
        projects.taken.add(project)
        if projects.is_slow(path, needs_tags):
            projects.count_later(path, project, wanted)
            continue
        if needs_tags:
            tags[user] = projects.tagger(path, project)
        if projects.limit_kib(path, project) != wanted:
            limits[project] = wanted
            changed.append(user)
    do_for_each(run, f"count the space used in {root} by", tags)
    if limits:
        run.do(for_some(f"set the quota in {root} of", changed), partial(quotas.set_limits, volume, limits))
    finished = {f"{root}/{person['user']}" for person in people} & half_tagged
    do_for_each(
        run, "close the old count of", {path: partial(record.put, path, {"running": False}) for path in finished}
    )


def usage(folder: Folder) -> dict[str, quotas.Usage | None]:
    """By folder name, for those who have left the roster too."""
    root = folder["path"]
    report = quotas.report(folder["volume"]) if quotas.are_on(folder["volume"]) else None
    names = sorted(name for name, owner in owners(root).items() if owner is not None)
    projects = {name: quotas.project_of(f"{root}/{name}") if report is not None else 0 for name in names}
    return {
        name: (report or {}).get(project, quotas.Usage()) if project >= quotas.FIRST_PERSONAL_PROJECT else None
        for name, project in projects.items()
    }


def pending(folder: Folder, people: list[Person]) -> list[str]:
    trial = Run(check_mode=True)
    converge(trial, folder, people, Projects(trial, folder["volume"]))
    return trial.changes


def check(folder: Folder, people: list[Person]) -> Verdict:
    if changes := pending(folder, people):
        return "fault", f"Run site.yml, to {'; '.join(changes)}."
    found = usage(folder)
    used, total = sum(each.used_kib for each in found.values() if each) * 1024, settings(folder)["total_bytes"]
    if total and used > total:
        return "fault", f"People use {used / total:.0%} of the share's `quota`. See `mountwright usage`."
    limited = sum(bool(each and each.limit_kib) for each in found.values())
    return "ok", f"{counted(len(found), 'folder')}, {limited} with a quota"


def changed_uid(user: str, old: int, new: int) -> str:
    return (
        f"{user} has UID {old}, and the roster says {new}. Files are owned by UID, so a new one would lock them out "
        f"of their own files and hand those to the next holder of {old}. Put {old} back."
    )


def make_private_folder(path: Path, person: Person, is_home: bool) -> None:
    # Made aside and renamed: its owner gets it only when it is whole, so root never works in a user's folder.
    path.parent.mkdir(exist_ok=True)
    draft = Path(tempfile.mkdtemp(dir=path.parent, prefix=".mountwright-"))
    if is_home and Path("/etc/skel").is_dir():
        shutil.copytree("/etc/skel", draft, symlinks=True, dirs_exist_ok=True)
        draft.chmod(0o700)
    for entry in [*draft.rglob("*"), draft]:
        os.chown(entry, person["uid"], person.get("gid") or person["uid"], follow_symlinks=False)
    draft.rename(path)
