"""How near shares and people's folders are to their quotas, in bytes and in inodes."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ..core.plan.shares import Folder
from ..core.system import Sample
from ..core.verdicts import Verdict, worst
from ..core.wording import counted, for_some
from ..disks.capacity import NEARLY_FULL, shown
from . import counting, folders, inodes, personal_folders, quotas


def share(folder: Folder) -> Verdict:
    if wrong := folders.quota_mismatch(folder):
        return "fault", f"{wrong} Run site.yml."
    if job := counting.jobs(folder["volume"]).get(folder["path"]):
        return _being_counted(folder["volume"], job)
    usage = folders.usage(folder)
    detail = f"{usage.used_kib / usage.limit_kib:.0%} of {shown(usage.limit_kib * 1024)} used"
    files = inodes.of_folder(inodes.report(folder["volume"]), folder["path"])
    if near := list(_near_limits(usage, files)):
        return "warning", f"Share {folder['share']} has used {' and '.join(near)}. See `mountwright usage`."
    return "ok", detail


def people(folder: Folder) -> Verdict:
    if not quotas.are_on(folder["volume"]):
        return "unchecked", f"{folder['volume']} has no project quotas, so nothing counts what each person uses."
    found = {user: usage for user, usage in personal_folders.usage(folder).items() if usage}
    used, total = sum(each.used_kib for each in found.values()) * 1024, personal_folders.settings(folder)["total_bytes"]
    verdicts: list[Verdict] = [("ok", f"{shown(used)} in {counted(len(found), 'folder')}, none near its quota")]
    if total and used > NEARLY_FULL * total:
        said = f"People use {used / total:.0%} of the `quota` of {folder['share']}. See `mountwright usage`."
        verdicts.append(("fault" if used > total else "warning", said))
    jobs = counting.jobs(folder["volume"]).values()
    if own := [job for job in jobs if os.path.dirname(job.path) == folder["path"]]:
        verdicts.append(_being_counted(folder["volume"], own[0]))
    report = inodes.report(folder["volume"])
    crowded = [
        f"{user} ({' and '.join(near)})"
        for user, usage in found.items()
        if (near := list(_near_limits(usage, inodes.of_folder(report, f"{folder['path']}/{user}"))))
    ]
    if crowded:
        said = for_some(f"Folders in {folder['share']} are nearly full:", crowded)
        verdicts.append(("warning", f"{said}. Have files removed, or raise the quota in the roster."))
    return worst(verdicts)


def _being_counted(volume: str, job: counting.Job) -> Verdict:
    if not counting.is_running(volume):
        log = f"journalctl -u '{counting.service_of(volume)}'"
        return "fault", f"{job.path} has no quota, since its count has stopped. See `{log}`, and run site.yml."
    return "warning", f"The quota of {job.path} holds once its files are counted: {counting.progress(volume, job)}."


def _near_limits(usage: quotas.Usage, files: inodes.Count) -> Iterator[str]:
    if usage.limit_kib and usage.used_kib > NEARLY_FULL * usage.limit_kib:
        yield f"{usage.used_kib / usage.limit_kib:.0%} of {shown(usage.limit_kib * 1024)}"
    if files.limit and files.used > NEARLY_FULL * files.limit:
        yield f"{files.used / files.limit:.0%} of {files.limit:,} inodes"


def samples(folder: Folder) -> Iterator[Sample]:
    """The share's own have an empty `user`."""
    found: dict[str, tuple[int, int | None]] = {}
    if per_user := folder["per_user"]:
        for user, usage in personal_folders.usage(folder).items():
            if usage:
                found[user] = usage.used_kib * 1024, usage.limit_kib * 1024
        found[""] = sum(used for used, _ in found.values()), per_user["total_bytes"]
    elif folder["quota_bytes"]:
        found[""] = folders.usage(folder).used_kib * 1024, folder["quota_bytes"]
    for user, (used, limit) in found.items():
        if limit:
            yield "quota_used_bytes", {"share": folder["share"], "user": user}, used
            yield "quota_limit_bytes", {"share": folder["share"], "user": user}, limit
