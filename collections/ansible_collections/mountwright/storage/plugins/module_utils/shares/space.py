"""How much each volume, share and person uses on a server. Nothing changes."""

from __future__ import annotations

import os
import pwd
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from ..core.commands import within
from ..core.faults import Fault
from ..core.plan.absent import Absent
from ..core.plan.beegfs import BeegfsCluster
from ..core.plan.hosts import HostPlan
from ..core.plan.shares import Folder
from ..core.results import MeasuredVolume, Owner, UsageRow
from ..core.run import Run
from ..disks import capacity
from ..host.mount_table import mounted_at
from . import folders, inodes, personal_folders, unserved

_WALK_SECONDS = 30


@dataclass(frozen=True)
class Tally:
    owners: list[Owner]
    is_whole: bool


def measure(
    run: Run, shares: list[Folder], plan: HostPlan | Absent, beegfs: BeegfsCluster | Absent
) -> list[MeasuredVolume]:
    """With the host's `plan`, its volumes are measured too, and returned."""
    run.result["measured"] = volumes = list(_volumes(run, plan, beegfs)) if plan else []
    rows: list[UsageRow] = []
    run.result["usage"] = rows
    for folder in shares:
        if not mounted_at(folder["volume"]):
            raise Fault(f"{folder['volume']} is not mounted. Run `mountwright verify`.")
        if os.path.isdir(folder["path"]):
            rows += _personal(run, folder) if folder["per_user"] else [_shared(run, folder)]
        else:
            run.warn(f"{folder['path']} does not exist yet. Run site.yml.")
            rows.append(_row(folder, None, None, None, None))
    return volumes


def _volumes(run: Run, plan: HostPlan, beegfs: BeegfsCluster | Absent) -> Iterator[MeasuredVolume]:
    for name, volume in plan["volumes"].items():
        if mounted_at(volume["mount"]) and not volume["beegfs"]:
            yield _volume(run, name, volume["mount"], plan, beegfs)


def _volume(run: Run, name: str, mount: str, plan: HostPlan, beegfs: BeegfsCluster | Absent) -> MeasuredVolume:
    space, strays = capacity.space_of(mount), None
    status, detail = capacity.judge(mount, space, "See docs/runbook.md.")
    if status != "ok":
        run.warn(detail)
    try:
        if strays := unserved.on_volume(mount, plan, beegfs):
            run.warn(unserved.complaint(strays))
    except Fault as fault:
        run.warn(str(fault))
    return {
        "volume": name,
        "mount": mount,
        "free_bytes": space.free_bytes,
        "size_bytes": space.size_bytes,
        "free_inodes": space.free_inodes,
        "inodes": space.inodes,
        "unserved": strays,
    }


def _shared(run: Run, folder: Folder) -> UsageRow:
    counted, tally = folders.usage(folder), _tally(run, folder)
    if folder["quota_bytes"]:
        used: int | None = counted.used_kib * 1024
        files: int | None = inodes.of_folder(inodes.report(folder["volume"]), folder["path"]).used
    else:
        used, files = _totals(tally)
    row = _row(folder, None, used, counted.limit_kib * 1024, files)
    return {**row, "owners": tally.owners, "owners_are_whole": tally.is_whole}


def _personal(run: Run, folder: Folder) -> list[UsageRow]:
    counts, rows = inodes.report(folder["volume"]), []
    own = personal_folders.usage(folder)
    for user, usage in own.items():
        if usage:
            count = inodes.of_folder(counts, f"{folder['path']}/{user}")
            rows.append(_row(folder, user, usage.used_kib * 1024, usage.limit_kib * 1024, count.used))
        else:
            rows.append(_row(folder, user, None, None, None))
    if own and all(own.values()):
        used: int | None = sum(row["used_bytes"] or 0 for row in rows)
        files: int | None = sum(row["files"] or 0 for row in rows)
    else:
        used, files = _totals(_tally(run, folder))
    return [_row(folder, None, used, personal_folders.settings(folder)["total_bytes"], files), *rows]


def _row(folder: Folder, user: str | None, used: int | None, limit: int | None, files: int | None) -> UsageRow:
    return {"share": folder["share"], "user": user, "used_bytes": used, "quota_bytes": limit or None, "files": files}


def _totals(tally: Tally) -> tuple[int | None, int | None]:
    if not tally.is_whole:
        return None, None
    return sum(each["used_bytes"] for each in tally.owners), sum(each["files"] for each in tally.owners)


def _tally(run: Run, folder: Folder) -> Tally:
    fix = "" if folder["quota_bytes"] else " Give it a `quota`, and XFS keeps count of the total."
    return tally_of(run, folder["path"], fix)


def tally_of(run: Run, path: str, fix: str = "") -> Tally:
    try:
        tally = Tally(*within(2 * _WALK_SECONDS, path, partial(_walk, path, _WALK_SECONDS)))
    except Fault as fault:
        run.warn(str(fault))
        return Tally([], is_whole=False)
    if not tally.is_whole:
        run.warn(f"{path} has too many files to count in {_WALK_SECONDS} s, so its owners may have more.{fix}")
    return tally


def _walk(top: str, seconds: int) -> tuple[list[Owner], bool]:
    """XFS counts by project here, not by user. A file with several names counts once, and no other filesystem does."""
    deadline, device = time.monotonic() + seconds, os.stat(top).st_dev
    used: Counter[int] = Counter()
    files: Counter[int] = Counter()
    waiting, linked, is_whole = [top], set(), True
    while waiting and is_whole:
        # People go on working meanwhile.
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(waiting.pop()) as entries:
            for entry in entries:
                if not (is_whole := time.monotonic() < deadline):
                    break
                with suppress(FileNotFoundError):
                    found = entry.stat(follow_symlinks=False)
                    if found.st_dev != device or found.st_ino in linked:
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
                    elif found.st_nlink > 1:
                        linked.add(found.st_ino)
                    used[found.st_uid] += found.st_blocks * 512
                    files[found.st_uid] += 1
    owners: list[Owner] = [
        {"uid": uid, "user": _login(uid), "used_bytes": size, "files": files[uid]} for uid, size in used.most_common()
    ]
    return owners, is_whole


def _login(uid: int) -> str | None:
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return None
