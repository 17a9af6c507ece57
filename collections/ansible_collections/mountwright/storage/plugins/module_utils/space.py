"""How much each share and each person uses on a server. Nothing changes."""

from __future__ import annotations

import os
from typing import Any

from . import folders
from .commands import execute
from .faults import Fault, TimedOut
from .mount_table import mounted_at
from .people import personal_folders
from .run import Run

_WALK_SECONDS = 30


def measure(run: Run, shares: list[dict[str, Any]]) -> None:
    rows = run.result["usage"] = []
    for folder in shares:
        if not mounted_at(folder["volume"]):
            raise Fault(f"{folder['volume']} is not mounted. Run `mountwright verify`.")
        if not os.path.isdir(folder["path"]):
            run.warn(f"{folder['path']} does not exist yet. Run site.yml.")
            rows.append(_row(folder, None, None, None))
            continue
        own = personal_folders.usage(folder) if folder["per_user"] else {}
        if own and all(own.values()):
            used: int | None = sum(each.used_kib for each in own.values() if each)
        else:
            used = folders.usage(folder).used_kib if folder["quota_bytes"] else _walk(run, folder["path"])
        limit = folder["per_user"]["total_bytes"] if folder["per_user"] else folders.usage(folder).limit_kib * 1024
        rows.append(_row(folder, None, used, limit))
        for user, each in own.items():
            rows.append(_row(folder, user, each.used_kib if each else None, each.limit_kib * 1024 if each else None))


def _row(folder: dict[str, Any], user: str | None, used_kib: int | None, limit: int | None) -> dict[str, Any]:
    used = None if used_kib is None else used_kib * 1024
    return {"share": folder["share"], "user": user, "used_bytes": used, "quota_bytes": limit or None}


def _walk(run: Run, path: str) -> int | None:
    try:
        return int(execute("du", "-sxk", "--", path, seconds=_WALK_SECONDS).text.split()[0])
    except TimedOut:
        run.warn(f"{path} has too many files to count in {_WALK_SECONDS} s. Give it a `quota`, and XFS keeps count.")
    except Fault as fault:
        run.warn(str(fault))
    return None
