"""A share's folder on its server: its owners, mode and quota."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from ...module_utils.core.plan.people import Person
from ...module_utils.core.plan.shares import Folder, PerUser
from ..core.model import Share
from .shares import PlannedShare

F = TypeVar("F", bound=Folder)


def _default_mode(share: Share) -> str:
    is_open = share.access == "read-write"
    if share.per_user or not (is_open or share.writers):
        return "0755"
    if share.group:
        return "2775"
    return "1777" if is_open else "0755"


def folder_of(share: PlannedShare) -> Folder:
    declared = share.declared
    is_read_only = declared.access == "read-only" and not declared.per_user
    per_user: PerUser = {"user_quota_bytes": declared.user_quota, "total_bytes": declared.quota, "home": declared.home}
    folder: Folder = {
        "share": share.name,
        "path": share.path,
        "volume": share.volume_mount or "",
        "owner": declared.owner,
        "group": declared.group,
        "mode": declared.mode,
        "default_mode": _default_mode(declared),
        "publishers": sorted(share.writers) if is_read_only else [],
        "quota_bytes": None if declared.per_user else declared.quota,
        "per_user": per_user if declared.per_user else None,
    }
    if declared.write_group:
        folder["is_write_group"] = True
    return folder


def with_numbers(folder: F, people: Sequence[Person], groups: Mapping[str, int]) -> F:
    """Owners become numbers, which check mode can use before the accounts exist."""
    uids = {person["user"]: person["uid"] for person in people}
    gids = {person["user"]: person["uid"] for person in people if "gid" not in person} | dict(groups)
    numbered = folder.copy()
    if (owner := folder["owner"]) and owner in uids:
        numbered["owner"] = str(uids[owner])
    if (group := folder["group"]) and group in gids:
        numbered["group"] = str(gids[group])
    return numbered
