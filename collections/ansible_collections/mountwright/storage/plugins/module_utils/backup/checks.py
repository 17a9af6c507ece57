"""For each share: how old its last backup is, and its last proven restore."""

from __future__ import annotations

import time
from collections.abc import Iterator
from functools import partial

from ..core.plan.backup import BackupHost
from ..core.system import Sample
from ..core.units import DAY, HOUR, MINUTE, WEEK
from ..core.verdicts import Check, Verdict
from ..core.wording import counted
from ..host import systemd
from . import keeping, state
from .places import SERVICE, TIMER, is_only_declared_append_only, url_of

KINDS = ("backup", "restore")
# A run may be missed, or take as long as the pause between two.
_OVERDUE_SECONDS = {"hourly": 6 * HOUR, "daily": 2 * DAY + 2 * HOUR, "weekly": 2 * WEEK + 2 * HOUR}
_SEE = f"See `journalctl -u {SERVICE}`."


def of_host(planned: BackupHost | None) -> Iterator[Check]:
    if planned:
        for share in planned["shares"]:
            yield "backup", share["share"], partial(_backup, planned, share["share"])
            yield "restore", share["share"], partial(_restore, planned, share["share"])


def metrics(planned: BackupHost | None) -> Iterator[Sample]:
    """What has never happened is as old as the setting."""
    if planned:
        for share in (each["share"] for each in planned["shares"]):
            found = _state(planned, share)
            for kind, moment in zip(KINDS, (found.get("backed_up"), found.get("proven"))):
                age = time.time() - (moment or found.get("since") or time.time())
                yield "backup_age_seconds", {"check": kind, "subject": share}, int(age)


def _state(planned: BackupHost, share: str) -> state.State:
    return state.of(share, url_of(planned["target"], share))


def _ago(moment: int) -> str:
    seconds = max(time.time() - moment, 0)
    if seconds < 2 * HOUR:
        return f"{seconds // MINUTE:.0f} min ago"
    return f"{seconds // HOUR:.0f} h ago" if seconds < 2 * DAY else f"{seconds // DAY:.0f} days ago"


def _is_overdue(planned: BackupHost, moment: int) -> bool:
    """So is one in the future, which would stay fresh for as long as the clock was wrong."""
    return abs(time.time() - moment) > _OVERDUE_SECONDS[planned["schedule"]]


def _backup(planned: BackupHost, share: str) -> Verdict:
    if not (found := _state(planned, share)):
        return "fault", "Its backup is not set up. Run site.yml."
    systemd.require_running(TIMER)
    keeping.load(planned)  # or the next run would fail
    last = found.get("backed_up")
    age = f"The last backup began {_ago(last)}." if last else "No backup has finished yet."
    is_overdue = _is_overdue(planned, last or found["since"])
    if error := found.get("backup_error"):
        return "fault", f"{age} The last run failed: {error}"
    if held := found.get("held"):
        # On a new server this is a step of the rebuild.
        return "fault" if last or is_overdue else "warning", held
    if is_overdue:
        return "fault", f"{age} One is due {planned['schedule']}. {_SEE}"
    if error := found.get("maintenance_error"):
        return "fault", f"{age} {error}"
    if not last:
        return "warning", f"{age} To start one now, run `systemctl start {SERVICE}`."
    unproven = "; append-only is declared, not checked" if is_only_declared_append_only(planned["target"]) else ""
    return "ok", _ago(last) + unproven


def _restore(planned: BackupHost, share: str) -> Verdict:
    if not (found := _state(planned, share)):
        return "unchecked", "Its backup is not set up."
    last = found.get("proven")
    age = f"A restore was last proven {_ago(last)}." if last else "No restore has been proven yet."
    if error := found.get("proof_error"):
        return "fault", f"{age} The last proof failed: {error}"
    if _is_overdue(planned, last or found["since"]):
        return "fault", f"{age} A proof needs a backup, a file that did not change, and free space. {_SEE}"
    if not last:
        return "warning", age
    files = found.get("proven_files")
    sample = f"with {counted(files, 'file')}" if files else "when the share had no files"
    return "ok", f"{_ago(last)}, {sample}"
