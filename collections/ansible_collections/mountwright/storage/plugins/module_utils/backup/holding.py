"""Whether the backup holds a folder as it is now. The repository itself is asked."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Mapping

from ..core.faults import Fault
from . import points
from .restic import LONG_SECONDS, Repository, messages


def _as_listed(path: str) -> str:
    """restic's JSON has one replacement character for each byte that is not UTF-8."""
    return re.sub("[\udc80-\udcff]", "\ufffd", path)


def holder(repository: Repository, folder: str, files: Mapping[str, os.stat_result], changed: float) -> str:
    """The ID of the newest whole backup, or a Fault that says what it lacks. `folder` lies at the share's top."""
    if not (newest := next((each for each in points.in_backup(repository) if each.is_complete), None)):
        raise Fault(f"{repository.url} has no complete backup.")
    name = newest.id[:8]
    if newest.time <= changed:
        raise Fault(f"It has changed since the backup {name}.")
    # A backup is made of a snapshot that is older than itself, so its time alone proves too little.
    listing = repository.run("ls", "--json", "--no-lock", "--recursive", newest.id, f"/{folder}", seconds=LONG_SECONDS)
    held = {
        (each["path"], each.get("size", 0), int(points.seconds(each["mtime"])))
        for each in messages(listing)
        if "path" in each
    }
    for path, found in files.items():
        wanted = (_as_listed(f"/{folder}/{path}"), found.st_size, int(found.st_mtime_ns // 10**9))
        if stat.S_ISREG(found.st_mode) and wanted not in held:
            raise Fault(f"The backup {name} lacks {path!r} as it is now.")
    return name
