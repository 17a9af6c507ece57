"""The shares' own folders in CephFS, through ROOT: owner, mode, quota and people. Call these with a deadline."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from ...core.commands import within
from ...core.faults import Fault, raise_all
from ...core.plan.people import Person
from ...core.plan.shares import Folder
from ...core.run import Run
from ...shares import folders, personal_folders, served
from ...shares.contents import holds_files
from . import quotas, subvolumes
from .mounts import SECONDS
from .places import ROOT

_Found = TypeVar("_Found")


def located(planned: Sequence[Folder]) -> list[Folder]:
    """Those that exist, each with its real folder as `path`."""
    found = ((each, subvolumes.real_folder(each["share"])) for each in planned)
    return [{**each, "path": path} for each, path in found if path]


def look_into(planned: Folder, look: Callable[[Folder], _Found], seconds: int = SECONDS) -> _Found:
    """This one has a deadline of its own."""

    def find() -> _Found:
        if not (found := located([planned])):
            raise Fault("it is not in CephFS. Run site.yml.")
        return look(found[0])

    return within(seconds, f"Share {planned['share']}", find)


def converge(run: Run, planned: Sequence[Folder], people: list[Person]) -> None:
    present = located(planned)
    if not run.check_mode:
        absent = {each["share"] for each in planned} - {each["share"] for each in present}
        raise_all(f"{subvolumes.planned_path(share)} is no whole subvolume. Move it away." for share in sorted(absent))
    for folder in present:
        _adopt(run, folder)
    # Without their quotas, which that code would look for in XFS.
    folders.converge(run, [{**each, "quota_bytes": None, "per_user": None} for each in present], [])
    for folder in present:
        keep_people_and_quotas(run, folder, people)
    served.keep(run, ROOT, planned)
    if not run.check_mode:
        trial = Run(check_mode=True)
        for folder in present:
            keep_people_and_quotas(trial, folder, people)
        raise_all(f"This did not take effect: {change}." for change in trial.changes)


def keep_people_and_quotas(run: Run, folder: Folder, people: list[Person]) -> None:
    if folder["per_user"]:
        personal_folders.keep_folders(run, folder, people)
    quotas.keep(run, folder, people)


def stranded(planned: Sequence[Folder], consent: Sequence[str]) -> Iterator[str]:
    """For a run that could not look into CephFS when its changes were judged."""
    staying = {*consent, *(each["share"] for each in planned)}
    for share in (each["share"] for each in served.recorded(ROOT) or ()):
        if share not in staying and (path := subvolumes.real_folder(share)) and holds_files(path):
            yield (
                f"Share {share} of CephFS holds files, and is not in the inventory. Put it back, with `type: cephfs`. "
                f"To leave the files there unserved, run once with --leave-behind {share}."
            )


def _adopt(run: Run, folder: Folder) -> None:
    """A subvolume as Ceph made it has a mode that nobody chose, so the share's default may replace that."""
    record, inside = folders.record_of(ROOT), os.path.relpath(folder["path"], ROOT)
    if inside not in record.entries and not os.stat(folder["path"]).st_uid and not os.listdir(folder["path"]):
        run.do(f"record the new share {folder['share']}", lambda: record.put(inside, {"default_mode": "0755"}))
