"""Removing a person's folder. Only `people purge` calls this."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Iterator

from ..core.commands import execute
from ..core.units import DAY
from ..host.mount_table import mounts
from . import personal_folders, quotas


def is_folder_of(path: str, uid: int) -> bool:
    return os.path.lexists(path) and stat.S_ISDIR((found := os.lstat(path)).st_mode) and found.st_uid == uid


def entries(top: str) -> Iterator[tuple[str, os.stat_result]]:
    """Folders too, by their paths inside `top`. One that cannot be read is an error."""
    pending = [""]
    while pending:
        folder = pending.pop()
        with os.scandir(os.path.join(top, folder)) as listing:
            for entry in listing:
                path = os.path.join(folder, entry.name)
                if entry.is_dir(follow_symlinks=False):
                    pending.append(path)
                yield path, entry.stat(follow_symlinks=False)


def mount_inside(path: str) -> str | None:
    """`rm --one-file-system` does not stop at a bind mount of the same disk."""
    real = os.path.realpath(path)
    return next((each.path for each in mounts() if f"{each.path}/".startswith(f"{real}/")), None)


def remove_tree(path: str) -> None:
    execute("rm", "--recursive", "--force", "--one-file-system", "--", path, seconds=DAY)


def condemned(root: str, user: str) -> str:
    """Where a folder lies while it is removed. A half of it would not pass the checks that the whole has passed."""
    return f"{root}/.mountwright-purged-{user}"


def remove_personal_folder(root: str, volume: str, user: str) -> None:
    path, aside = f"{root}/{user}", condemned(root, user)
    try:
        os.rename(path, aside)
    except OSError as error:
        if error.errno != errno.EXDEV:  # XFS renames no folder within one of another project
            raise
        aside = path
    finish(root, volume, aside)


def finish(root: str, volume: str, path: str) -> None:
    if quotas.are_on(volume) and (project := quotas.project_of(path)) >= quotas.FIRST_PERSONAL_PROJECT:
        others = (f"{root}/{name}" for name, owner in personal_folders.owners(root).items() if owner is not None)
        if project not in {quotas.project_of(other) for other in others if other != path}:
            quotas.set_limits(volume, {project: 0})
    remove_tree(path)
