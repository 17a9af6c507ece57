"""Lustre's project quotas. Each share and each person's folder is a project from birth, even without a limit."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TypedDict

from ...core.commands import execute, wait_until
from ...core.faults import Fault
from ...core.records import Record
from ...core.run import Run
from ...core.wording import do_for_each
from ...shares import quotas
from ...shares.folders import FIRST_PROJECT
from .lnet import CONNECT_SECONDS
from .places import ROOT

_COUNT_SECONDS = 6000


class _Issued(TypedDict):
    folder: str
    is_counted: bool


def usage(project: int) -> quotas.Usage:
    return usage_and_files(project)[0]


def usage_and_files(project: int) -> tuple[quotas.Usage, int]:
    if not (sums := _whole_sums(project)):
        wait_until(partial(_whole_sums, project), CONNECT_SECONDS, pause=2)
        sums = _whole_sums(project)
    if not sums:
        raise Fault(f"Not every target told what project {project} uses. See `lfs df {ROOT}`.")
    return sums


def _whole_sums(project: int) -> tuple[quotas.Usage, int] | None:
    fields = execute("lfs", "quota", "-q", "-p", str(project), ROOT, seconds=45, check=False).text.split()
    # A star marks what is over its limit, and brackets a sum that lacks a target.
    numbers = [re.fullmatch(r"(\d+)\*?", field) for field in fields[1:6]]
    if len(numbers) != 5 or not (numbers[0] and numbers[2] and numbers[4]):
        return None
    return quotas.Usage(int(numbers[0][1]), int(numbers[2][1])), int(numbers[4][1])


def all_targets_answer() -> bool:
    try:
        return _whole_sums(FIRST_PROJECT) is not None
    except Fault:
        return False


def own_project(path: str) -> int:
    """Zero if the folder has none, or only its parent's. The ID on the folder decides, since people move folders."""
    if not os.path.isdir(path):
        return 0
    project = quotas.project_of(path)
    return 0 if project == quotas.project_of(os.path.dirname(path)) else project


def keep(run: Run, limits_kib: Mapping[str, int]) -> None:
    """By path. Zero is no limit."""
    record = Record[_Issued](Path(ROOT, ".mountwright/projects.json"), "projects")
    unfinished = {entry["folder"]: int(key) for key, entry in record.entries.items() if not entry["is_counted"]}
    live = {path: own_project(path) for path in limits_kib}
    last = max([FIRST_PROJECT, *map(int, record.entries), *live.values()])
    projects: dict[str, int] = {}
    counts, limits = {}, {}
    for path, wanted in limits_kib.items():
        inside = os.path.relpath(path, ROOT)
        project = unfinished.get(inside) or live[path]
        # A copy may have brought its original's ID along.
        if is_new := not project or project in projects.values():
            project = last = last + 1
        projects[path] = project
        if is_new or inside in unfinished:
            counts[inside] = partial(_count, record, inside, project)
        if wanted != (0 if is_new else usage(project).limit_kib):
            limits[inside] = partial(_limit, project, wanted)
    do_for_each(run, "count the space used in", counts)
    do_for_each(run, "set the quota of", limits)


def _count(record: Record[_Issued], inside: str, project: int) -> None:
    others = {key: entry for key, entry in record.entries.items() if entry["is_counted"] or entry["folder"] != inside}
    record.replace_all({**others, str(project): {"folder": inside, "is_counted": False}})
    tag_tree(f"{ROOT}/{inside}", project)
    record.put(str(project), {"folder": inside, "is_counted": True})


def tag_tree(path: str, project: int) -> None:
    execute("lfs", "project", "-p", str(project), "-s", "-r", path, seconds=_COUNT_SECONDS)


def _limit(project: int, kib: int) -> None:
    execute("lfs", "setquota", "-p", str(project), "-b", "0", "-B", f"{kib}k", ROOT, seconds=120)
