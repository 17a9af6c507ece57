"""Which folders were last served as shares. The record is on the volume, so it outlives the server's system."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TypedDict

from ..core.plan.shares import Folder
from ..core.records import Record
from ..core.run import Run
from ..core.verdicts import Check, Verdict
from ..host.mount_table import mounted_at
from .contents import has_changed_since, holds_files
from .findings import Served

MOVED = ".mountwright-moved"
"""On a volume, where a move sets a share's former folder aside."""
INCOMING = ".mountwright-incoming"
"""On a volume or in a subvolume, where a move makes its copy."""


class _Recorded(TypedDict):
    share: str | None
    """None if it is no longer served."""
    inode: int
    until: int | None
    """When it ceased to be."""


def _record(volume: str) -> Record[_Recorded]:
    return Record(Path(volume) / ".mountwright/served.json", "folders")


def _inode(path: str) -> int:
    return os.stat(path).st_ino if os.path.isdir(path) else 0


def recorded(volume: str) -> list[Served] | None:
    """None if the volume has no record."""
    record = _record(volume)
    if not record.path.exists():
        return None
    return [
        {"share": entry["share"], "path": os.path.normpath(os.path.join(volume, inside)), "clients": {}}
        for inside, entry in record.entries.items()
        if entry["share"]
    ]


def ever_served(volume: str) -> list[str]:
    return [os.path.normpath(os.path.join(volume, inside)) for inside in _record(volume).entries]


def was_written_after_its_time(volume: str, path: str) -> bool:
    entry = _record(volume).entries.get(os.path.relpath(path, volume))
    return bool(entry and entry["until"] and has_changed_since(path, entry["until"]))


def keep(run: Run, volume: str, folders: Sequence[Folder]) -> None:
    record = _record(volume)

    def entries() -> dict[str, _Recorded]:
        found: dict[str, _Recorded] = {
            inside: {"share": None, "inode": entry["inode"], "until": entry["until"] or math.ceil(time.time())}
            for inside, entry in record.entries.items()
        }
        for each in folders:
            if each["volume"] == volume:
                inside = os.path.relpath(each["path"], volume)
                found[inside] = {"share": each["share"], "inode": _inode(each["path"]), "until": None}
        return found

    mount = mounted_at(volume)
    if mount and "ro" in mount.options:
        return
    if record.entries != entries():
        run.do(f"record the shares of {volume}", lambda: record.replace_all(entries()))


def left_with_files(volume: str, folders: Sequence[Folder], consent: Sequence[str]) -> list[Served]:
    planned = {each["path"] for each in folders}
    left = [each for each in recorded(volume) or () if each["path"] not in planned and each["share"] not in consent]
    return [each for each in left if holds_files(each["path"])]


def forgotten(volume: str, folders: Sequence[Folder], consent: Sequence[str]) -> Iterator[str]:
    """For a reinstalled server, whose volumes were not yet mounted when the run was judged."""
    for each in left_with_files(volume, folders, consent):
        yield (
            f"Share {each['share']} was served from {each['path']}, which holds files and is not in the inventory. "
            f"Build this server with `path: {each['path']}` first, and make the change in a later run. To leave "
            f"the files there unserved, run once with --leave-behind {each['share']}."
        )


def half_moved(volume: str) -> dict[str, str]:
    """By old copy, why it must stay: its folder was set aside, and is still recorded as the share."""
    copies = {_inode(str(each)): str(each) for each in Path(volume).glob(f"{MOVED}/*") if each.is_dir()}
    return {
        copy: (
            f"Share {entry['share']} is half way through a move, and its former folder is now {copy}. "
            f"With its new place in the inventory, run `mountwright move-share {entry['share']}`."
        )
        for entry in (_record(volume).entries.values() if copies else ())
        if entry["share"] and (copy := copies.get(entry["inode"]))
    }


def unfinished_copy(draft: Path) -> Check:
    return "move", f"copy of {draft.parent.name}", partial(_holds_space, draft.parent)


def _holds_space(workshop: Path) -> Verdict:
    return "warning", f"{workshop} holds space. Finish with `mountwright move-share {workshop.name}`, or delete it."


def refilled(volume: str, folders: Sequence[Folder]) -> Iterator[str]:
    """An inventory that has such a share back in its former place would serve an empty folder."""
    planned = {os.path.relpath(each["path"], volume) for each in folders if each["volume"] == volume}
    for copy, reason in half_moved(volume).items():
        if any(inside in planned and each["inode"] == _inode(copy) for inside, each in _record(volume).entries.items()):
            yield reason


def check(folder: Folder) -> Verdict:
    """Clients hold a folder by its inode, so they still have the one that was there at the last run."""
    path, volume = folder["path"], folder["volume"]
    entry = _record(volume).entries.get(os.path.relpath(path, volume))
    if reason := next(refilled(volume, [folder]), None):
        return "fault", reason
    if not _inode(path):
        return "fault", f"{path} is not there. Put it back, or run site.yml to start an empty one."
    if entry and entry["inode"] != _inode(path):
        return "fault", f"{path} was replaced, and clients still hold the former folder. Run site.yml."
    if not entry:
        return "unchecked", f"No run has recorded which folder clients hold as {path}."
    return "ok", f"{path} is the one that clients hold"
