"""How much each share and person uses, by Lustre's project quotas, on the management host. Nothing changes."""

from __future__ import annotations

from functools import partial

from ...core.commands import within
from ...core.faults import Fault
from ...core.plan.lustre import LustreFolder
from ...core.results import UsageRow
from ...core.run import Run
from ...shares import personal_folders, space
from . import projects, share_folders
from .places import ROOT

_SECONDS = 900


def measure(run: Run, shares: list[LustreFolder]) -> None:
    if not within(share_folders.MOUNT_SECONDS, "Lustre", share_folders.reach):
        raise Fault(f"Lustre does not mount at {ROOT}. Run `mountwright verify`.")
    rows: list[UsageRow] = []
    run.result["usage"] = rows
    for folder in shares:
        whole, *people = within(_SECONDS, "Lustre", partial(_rows, folder))
        if whole["used_bytes"] is None:
            run.warn(f"Nothing counts all of share {folder['share']} yet. Run site.yml.")
        elif not folder["per_user"]:
            tally = space.tally_of(run, folder["path"])
            whole = {**whole, "owners": tally.owners, "owners_are_whole": tally.is_whole}
        rows += [whole, *people]


def _rows(folder: LustreFolder) -> list[UsageRow]:
    """The share's own comes first. A person's folder is a project apart, which the share's does not count."""
    whole = _row(folder, None)
    if not folder["per_user"] or whole["used_bytes"] is None:
        return [whole]
    owners = personal_folders.owners(folder["path"])
    people = [_row(folder, user) for user in sorted(owners) if owners[user] is not None]
    whole["used_bytes"] = sum(row["used_bytes"] or 0 for row in (whole, *people))
    whole["files"] = sum(row["files"] or 0 for row in (whole, *people))
    whole["quota_bytes"] = folder["per_user"]["total_bytes"]
    return [whole, *people]


def _row(folder: LustreFolder, user: str | None) -> UsageRow:
    row: UsageRow = {"share": folder["share"], "user": user, "used_bytes": None, "quota_bytes": None, "files": None}
    if project := projects.own_project(f"{folder['path']}/{user}" if user else folder["path"]):
        counted, row["files"] = projects.usage_and_files(project)
        row["used_bytes"], row["quota_bytes"] = counted.used_kib * 1024, counted.limit_kib * 1024 or None
    return row
