"""CephFS's quotas and counts, which are attributes of a folder. Call these in a child with a deadline."""

from __future__ import annotations

import errno
import os
from functools import partial

from ...core.plan.people import Person
from ...core.plan.shares import Folder
from ...core.results import UsageRow
from ...core.run import Run
from ...core.wording import do_for_each
from ...shares import personal_folders
from ...shares.quotas import limit_kib

_LIMIT = "ceph.quota.max_bytes"


def keep(run: Run, folder: Folder, people: list[Person]) -> None:
    path, wanted = folder["path"], limit_kib(folder["quota_bytes"]) * 1024
    if _number(path, _LIMIT) != wanted:
        change = (
            f"limit share {folder['share']} to {wanted} bytes" if wanted else f"lift the quota of {folder['share']}"
        )
        run.do(change, partial(_set_limit, path, wanted))
    if not folder["per_user"]:
        return
    housed = personal_folders.owners(path)
    # Check mode has not made the new folders.
    limits = {
        person["user"]: personal_folders.limit_kib(folder, person) * 1024
        for person in people
        if person["user"] in housed or person["state"] == "active"
    }
    changes = {
        user: partial(_set_limit, f"{path}/{user}", limit)
        for user, limit in limits.items()
        if limit != (_number(f"{path}/{user}", _LIMIT) if user in housed else 0)
    }
    do_for_each(run, f"set the quota in share {folder['share']} of", changes)


def usage(folder: Folder) -> list[UsageRow]:
    """The share as a whole, and then each person, also one who has left the roster. Counts can be a minute old."""
    whole = _row(folder["share"], None, folder["path"])
    if not (per_user := folder["per_user"]):
        return [whole]
    users = sorted(name for name, owner in personal_folders.owners(folder["path"]).items() if owner is not None)
    people = [_row(folder["share"], user, f"{folder['path']}/{user}") for user in users]
    return [{**whole, "quota_bytes": per_user["total_bytes"]}, *people]


def used_bytes(path: str) -> int:
    return _number(path, "ceph.dir.rbytes")


def _row(share: str, user: str | None, path: str) -> UsageRow:
    used, files, limit = used_bytes(path), _number(path, "ceph.dir.rfiles"), _number(path, _LIMIT)
    return {"share": share, "user": user, "used_bytes": used, "quota_bytes": limit or None, "files": files}


def _number(path: str, attribute: str) -> int:
    try:
        return int(os.getxattr(path, attribute))
    except OSError as error:
        if error.errno != errno.ENODATA:
            raise
        return 0


def _set_limit(path: str, limit: int) -> None:
    os.setxattr(path, _LIMIT, str(limit).encode())
