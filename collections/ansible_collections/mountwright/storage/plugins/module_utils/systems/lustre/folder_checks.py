"""The shares' folders and quotas, as the management host sees them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from ...core.commands import within
from ...core.plan.lustre import LustreFolder
from ...core.plan.people import Person
from ...core.system import Roster, Sample
from ...core.verdicts import STAGED, Check, Verdict, verdict_of, worst
from ...core.wording import counted, for_some
from ...disks import capacity
from ...shares import personal_folders, quotas, served
from ...shares.contents import holds_files
from . import projects, share_folders
from .places import ROOT

_SECONDS = 60


def _in_lustre(check: Callable[[], Verdict]) -> Verdict:
    status, detail = within(_SECONDS, "Lustre", check)
    return status, detail


def of_folders(folders: list[LustreFolder], roster: Roster | None, staged: bool) -> Iterator[Check]:
    people = roster.people if roster else []
    whole = STAGED if staged else verdict_of(partial(_in_lustre, partial(_folders, folders, people)))
    yield "lustre", "shares", partial(worst, [whole])
    for folder in folders if whole[0] != "fault" else ():
        if folder["quota_bytes"] or folder["per_user"]:
            yield "quota", folder["share"], partial(_in_lustre, partial(_quota, folder))


def _folders(folders: list[LustreFolder], people: list[Person]) -> Verdict:
    if not share_folders.reach():
        return "fault", f"The filesystem does not mount at {ROOT}. See `journalctl -k`."
    if troubles := [each for each in map(served.check, folders) if each[0] != "ok"]:
        return worst(troubles)
    if changes := share_folders.pending(folders, people):
        return "fault", f"Run site.yml, to {'; '.join(changes)}."
    used = {folder["path"] for folder in folders}
    if unserved := [path for path in served.ever_served(ROOT) if path not in used and holds_files(path)]:
        return "warning", f"{for_some('No share serves', unserved)}. Move it into a share, or delete it."
    return "ok", f"{counted(len(folders), 'folder')}, with layouts and quotas as planned"


def usage(folder: LustreFolder) -> dict[str, tuple[int, int]]:
    """The bytes used and allowed, by person. The share's own have no name."""
    path, per_user = folder["path"], folder["per_user"]
    names = [name for name, owner in personal_folders.owners(path).items() if owner is not None] if per_user else [""]
    ids = {name: projects.own_project(f"{path}/{name}".rstrip("/")) for name in names}
    found: dict[str, quotas.Usage] = {name: projects.usage(project) for name, project in ids.items() if project}
    in_bytes = {name: (each.used_kib * 1024, each.limit_kib * 1024) for name, each in found.items()}
    if per_user:
        in_bytes[""] = sum(used for used, _ in in_bytes.values()), per_user["total_bytes"] or 0
    return in_bytes


def _quota(folder: LustreFolder) -> Verdict:
    found = usage(folder)
    if folder["per_user"] and 0 < found[""][1] < found[""][0]:
        return "fault", f"People use more than the `quota` of {folder['share']}. See `mountwright usage`."
    near = [
        f"{name or 'the share'} ({used / limit:.0%} of {capacity.shown(limit)})"
        for name, (used, limit) in found.items()
        if limit and used > capacity.NEARLY_FULL * limit
    ]
    if near:
        return "warning", f"{for_some('Nearly full:', near)}. Have files removed, or raise the quota."
    return "ok", f"{capacity.shown(found[''][0])} used"


def samples(folder: LustreFolder) -> Iterator[Sample]:
    for user, (used, limit) in within(_SECONDS, "Lustre", partial(usage, folder)).items():
        if limit:
            yield "quota_used_bytes", {"share": folder["share"], "user": user}, used
            yield "quota_limit_bytes", {"share": folder["share"], "user": user}, limit
