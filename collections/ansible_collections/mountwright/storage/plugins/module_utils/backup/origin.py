"""Whether a folder is the one that a repository's backups were made of.

After a server is lost, its successor has empty shares. Backups of those would become the latest, and in time push out
the good ones. So the volume records which folder and which repository belong together, and anything else is held.
"""

from __future__ import annotations

import os
from pathlib import Path
from typing import TypedDict

from ..core.commands import execute
from ..core.faults import Fault
from ..core.plan.backup import BackedUp
from ..core.records import Record
from ..host.mount_table import mounted_at
from ..shares.contents import holds_files
from . import lustre, points, state
from .places import RECORDS
from .restic import Repository


class Held(Fault):
    """Only the operator can tell whether the folder or the repository is right."""


class _Origin(TypedDict):
    repository: str
    folder: str
    had_files: bool


def _record(share: BackedUp) -> Record[_Origin]:
    """By the repository's URL."""
    return Record(Path(share["volume"], RECORDS, f"backup-{share['share']}.json"), "origins")


def require_folder(share: BackedUp) -> str:
    """Its identity. XFS soon gives an inode's number out again, so that alone would not do."""
    lustre.wake(share)
    if not mounted_at(share["volume"]):
        raise Fault(f"{share['volume']} is not mounted, so {share['share']} would look empty. Run site.yml.")
    if not os.path.isdir(share["path"]) or os.path.realpath(share["path"]) != share["path"]:
        raise Fault(f"{share['path']} is not there. Put it back, or run site.yml to start an empty one.")
    return execute("stat", "--format=%i %.9W", "--", share["path"]).text.strip()


def remember(share: BackedUp, url: str, repository: str, had_files: bool) -> None:
    _record(share).put(url, {"repository": repository, "folder": require_folder(share), "had_files": had_files})


def vouched_for(share: BackedUp) -> dict[str, dict[str, object]]:
    """The records that a verified copy of this folder may inherit. A backup that is held stays so."""
    if not (known := _record(share).entries):
        return {}
    folder = require_folder(share)
    return {url: dict(each) for url, each in known.items() if each["folder"] == folder}


def inherit(share: BackedUp, records: dict[str, dict[str, object]]) -> None:
    for url, each in records.items():
        remember(share, url, str(each["repository"]), bool(each["had_files"]))


def adopt(share: BackedUp, repository: Repository) -> None:
    remember(share, repository.url, repository.identity() or repository.create(), holds_files(share["path"]))
    state.update(share["share"], repository.url, {"held": ""})


def is_adopted(share: BackedUp, repository: Repository) -> bool:
    own = _record(share).entries.get(repository.url)
    if not own or state.of(share["share"], repository.url).get("held"):
        return False
    is_same = (own["repository"], own["folder"]) == (repository.identity(), require_folder(share))
    return is_same and (holds_files(share["path"]) or not own["had_files"])


def confirm(share: BackedUp, repository: Repository) -> str:
    """Returns the repository's ID. One that this folder never had is made, if it is not there."""
    name, folder, known = share["share"], require_folder(share), _record(share).entries
    identity, adopt_it = repository.identity(), f"`mountwright restore {name} --adopt`"
    if repository.url in known and identity != known[repository.url]["repository"]:
        raise Held(
            f"{repository.url} is {'another repository than before' if identity else 'gone'}. Check that the "
            f"backup server has its disk. If the former backups are lost, start anew with {adopt_it}."
        )
    identity = identity or repository.create()
    # By its ID, since a repository may have moved to another address.
    own = known.get(repository.url) or next((each for each in known.values() if each["repository"] == identity), None)
    is_new = not own or own["folder"] != folder
    was_emptied = bool(own and own["had_files"]) and not holds_files(share["path"])
    if (is_new or was_emptied) and points.in_backup(repository):
        what = "is not the folder that was backed up" if is_new else "has lost all its files"
        raise Held(
            f"{share['path']} {what}, so no backup is made or removed. Bring the files back with `mountwright "
            f"restore {name} . --from backup --replace`, or accept the folder as it is with {adopt_it}."
        )
    if is_new or repository.url not in known:
        remember(share, repository.url, identity, bool(own and own["had_files"]))
    return identity
