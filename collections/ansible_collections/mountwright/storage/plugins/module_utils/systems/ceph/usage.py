"""How much each share and person uses in CephFS. Nothing changes."""

from __future__ import annotations

from ...core.plan.shares import Folder
from ...core.results import UsageRow
from ...core.run import Run
from ...shares import space
from . import mounts, quotas, share_folders
from .places import ROOT


def measure(run: Run, shares: list[Folder]) -> None:
    mounts.reach(ROOT)
    rows: list[UsageRow] = []
    run.result["usage"] = rows
    for planned in shares:
        path, (whole, *people) = share_folders.look_into(planned, lambda folder: (folder["path"], quotas.usage(folder)))
        if not planned["per_user"]:
            tally = space.tally_of(run, path)
            whole = {**whole, "owners": tally.owners, "owners_are_whole": tally.is_whole}
        rows += [whole, *people]
