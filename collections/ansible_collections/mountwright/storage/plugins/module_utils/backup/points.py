"""The backups in a repository.

Each is two of restic's snapshots: the share's files, and then a manifest whose tags name the first. So the repository
itself says which runs were complete. An audit log follows in a third.
"""

from __future__ import annotations

import json
import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from ..core.units import DAY
from .restic import Repository

FILES_TAG, MANIFEST_TAG, AUDIT_TAG, COMPLETE_TAG, OF_TAG = "files", "manifest", "audit", "complete", "of="
_KEEP_ALL_SECONDS = 2 * DAY


@dataclass(frozen=True)
class Backup:
    id: str
    time: float
    manifest: str | None
    """Its snapshot's ID. None if the run ended before it."""
    is_complete: bool
    audit_logs: tuple[str, ...] = ()
    """Their snapshots' IDs, the newest last."""


def seconds(written: str) -> float:
    """Python 3.9 reads neither nanoseconds nor Z."""
    fraction = re.search(r"\.\d+", written)
    whole = datetime.fromisoformat(re.sub(r"\.\d+", "", written).replace("Z", "+00:00"))
    return whole.timestamp() + float(fraction[0] if fraction else 0)


def _snapshots(repository: Repository) -> list[dict[str, Any]]:
    return json.loads(repository.run("snapshots", "--json", "--no-lock")) or []


def snapshot_ids(repository: Repository) -> set[str]:
    return {each["id"] for each in _snapshots(repository)}


def in_backup(repository: Repository) -> list[Backup]:
    """The newest first. Snapshots that others made are passed over."""
    tagged = [(each, each.get("tags") or []) for each in _snapshots(repository)]
    manifests = {
        tag.removeprefix(OF_TAG): (each["id"], COMPLETE_TAG in tags)
        for each, tags in tagged
        for tag in tags
        if MANIFEST_TAG in tags and tag.startswith(OF_TAG)
    }
    logs: defaultdict[str, tuple[str, ...]] = defaultdict(tuple)
    for each, tags in sorted(tagged, key=lambda pair: seconds(pair[0]["time"])):
        for tag in tags if AUDIT_TAG in tags else ():
            logs[tag.removeprefix(OF_TAG)] += (each["id"],)
    found = [
        Backup(each["id"], seconds(each["time"]), *manifests.get(each["id"], (None, False)), logs[each["id"]])
        for each, tags in tagged
        if FILES_TAG in tags
    ]
    return sorted(found, key=lambda each: each.time, reverse=True)


def expired(backups: list[Backup], keep: int, now: float) -> list[Backup]:
    """All stay for two days, and then each day's last complete one.

    Those are counted, so that neither an outage nor a wrong clock empties the history. A day among them that has only
    incomplete ones keeps its last, which may lack no more than one file.
    """
    last_of_day: dict[int, Backup] = {}
    for each in sorted(backups, key=lambda each: (each.is_complete, each.time), reverse=True):
        last_of_day.setdefault(int(each.time // DAY), each)
    counted = [each for each in last_of_day.values() if each.is_complete][:keep]
    since = min([now - keep * DAY, *(each.time for each in counted)])
    kept = counted + [each for each in last_of_day.values() if not each.is_complete and each.time >= since]
    return [each for each in backups if each not in kept and now - each.time > _KEEP_ALL_SECONDS]
