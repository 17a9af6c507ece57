"""The shares' folders, layouts and quotas. The management host sees to them, since root is squashed on clients."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from functools import partial

from ...core.commands import execute, wait_until, within
from ...core.faults import Fault, raise_all
from ...core.files import OwnedFiles
from ...core.plan.lustre import Component, LustreFolder
from ...core.plan.people import Person
from ...core.run import Run
from ...host import systemd
from ...host.automounts import Automounts, armed
from ...host.mount_table import mounted_at
from ...host.unit_names import unit_name
from ...shares import folders as common
from ...shares import personal_folders, quotas, served
from . import projects
from .places import ROLE, ROOT

MOUNT_SECONDS = 200
_RECOVERY_SECONDS = 1000  # a target waits up to 900 s for clients that were lost with it


def is_kept_here() -> bool:
    return (systemd.UNITS / unit_name(ROOT, "automount")).exists()


def reach() -> bool:
    """Whether the whole filesystem is mounted, or mounts now. Only a child with a deadline may ask."""
    try:
        os.listdir(ROOT)
    except OSError:
        return False
    return bool(mounted_at(ROOT))


def converge(
    run: Run, folders: list[LustreFolder], people: list[Person], files: dict[str, str], leave_behind: list[str]
) -> None:
    _keep_automount(run, files)
    is_whole = partial(within, 400, "Lustre", lambda: reach() and projects.all_targets_answer())
    is_yet_to_be_built = run.check_mode and not armed([ROOT])
    if not is_yet_to_be_built and not wait_until(is_whole, 0 if run.check_mode else _RECOVERY_SECONDS, pause=10):
        raise Fault(
            f"The filesystem is not mounted at {ROOT} with all its targets, so no share was seen to. See "
            f"`mountwright status`, and `journalctl -u {unit_name(ROOT, 'mount')}`."
        )
    _in_child(run, 7000, lambda inner: _keep(inner, folders, people, leave_behind))


def _keep_automount(run: Run, files: dict[str, str]) -> None:
    automounts = Automounts(OwnedFiles(run, ROLE), ("mount", "automount"))
    unit = unit_name(ROOT, "automount")
    if automounts.write(ROOT, files) or systemd.has_missed_changes([unit]):
        systemd.reload(run)
    automounts.enable(ROOT)
    if not armed([ROOT]):
        run.do(f"start {unit}", partial(systemd.start, unit))


def _in_child(run: Run, seconds: int, converge: Callable[[Run], None]) -> None:
    def work() -> tuple[list[str], list[str]]:
        converge(inner := Run(check_mode=run.check_mode, recording=run.recording))
        return inner.changes, inner.warnings

    changes, warnings = within(seconds, "Lustre", work)
    run.warnings += warnings
    for change in changes:
        run.report([change])


def _keep(run: Run, folders: list[LustreFolder], people: list[Person], leave_behind: list[str]) -> None:
    # After a reinstall, nothing could be read when the run was judged.
    raise_all(_forgotten(folders, leave_behind))
    bare: list[LustreFolder] = [{**folder, "per_user": None, "quota_bytes": None} for folder in folders]
    common.converge(run, bare, [])
    for folder in folders:
        _keep_layout(run, folder)
    projects.keep(run, _limits_kib(folders))
    # Last, since a folder takes its parent's layout when it is made.
    _keep_people(run, folders, people)
    served.keep(run, ROOT, folders)
    if not run.check_mode:
        raise_all(f"This did not take effect: {change}." for change in pending(folders, people))


def _keep_people(run: Run, folders: list[LustreFolder], people: list[Person]) -> None:
    limits: dict[str, int] = {}
    for folder in (folder for folder in folders if folder["per_user"]):
        housed = personal_folders.keep_folders(run, folder, people)
        limits |= {f"{folder['path']}/{each['user']}": personal_folders.limit_kib(folder, each) for each in housed}
    projects.keep(run, limits)


def _limits_kib(folders: list[LustreFolder]) -> dict[str, int]:
    return {folder["path"]: quotas.limit_kib(folder["quota_bytes"]) for folder in folders}


def pending(folders: list[LustreFolder], people: list[Person]) -> list[str]:
    trial = Run(check_mode=True)
    for folder in folders:
        _keep_layout(trial, folder)
    projects.keep(trial, _limits_kib(folders))
    _keep_people(trial, folders, people)
    return trial.changes


def _forgotten(folders: list[LustreFolder], consent: list[str]) -> Iterator[str]:
    for each in served.left_with_files(ROOT, folders, consent):
        yield (
            f"Share {each['share']} holds files in Lustre, and is not in the inventory. Put it back, with that name. "
            f"To leave the files there unserved, run once with --leave-behind {each['share']}."
        )


def live_layout(path: str) -> list[Component]:
    text = execute("lfs", "getstripe", "-d", path, seconds=120).text
    ends = [None if end == "EOF" else int(end) for end in re.findall(r"e_end:\s+(\w+)", text)] or [None]
    stripes = re.findall(r"stripe_count:\s+(-?\d+)\s+stripe_size:\s+(\d+)", text)
    return [
        {"end_bytes": end, "targets": int(count), "chunk_bytes": int(size)} for end, (count, size) in zip(ends, stripes)
    ]


def _keep_layout(run: Run, folder: LustreFolder) -> None:
    path, layout = folder["path"], folder["layout"]
    if os.path.isdir(path) and live_layout(path) == layout:
        return
    words = options_for(layout)
    run.command(f"lay out new files in {path} with {' '.join(words)}", "lfs", "setstripe", *words, path)


def options_for(layout: list[Component]) -> list[str]:
    """Those of `lfs setstripe`."""
    words = []
    for each in layout:
        words += ["-E", str(each["end_bytes"] or "eof")] if len(layout) > 1 else []
        words += ["-c", str(each["targets"]), "-S", str(each["chunk_bytes"])]
    return words
