"""What `verify`, `status` and the alerts look at."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from ..core.faults import Fault
from ..core.files import read
from ..core.plan.audit import MINIO_ENDPOINT, MINIO_LOG, AuditedShare, AuditHost, log_of
from ..core.units import DAY
from ..core.verdicts import Check, Verdict
from ..host import systemd
from ..systems.minio.installation import PLACES
from . import blind_spots
from .places import RECEIVER, RECORDER
from .segments import LOSS_NOTE, segments_in, size_limit, space_of

_STALE_SECONDS = 60
_NEARLY_FULL = 0.8


def of_host(planned: AuditHost | None) -> Iterator[Check]:
    if planned:
        for share in planned["shares"]:
            yield "audit", share["share"], partial(of_share, share, planned)
        if planned["minio"]:
            yield "audit", "MinIO", partial(of_minio, planned)


def written_at(log: Path) -> float:
    """A log that is being recorded is written every few seconds, also while nothing happens."""
    times = [0.0]
    for segment in segments_in(log):
        if segment.stage == ".jsonl":
            with suppress(FileNotFoundError):
                times.append(segment.path.stat().st_mtime)
    return max(times)


def minio_posts() -> bool:
    """Its environment file changes only together with a restart."""
    return MINIO_ENDPOINT in read(PLACES["environment"])


def of_share(share: AuditedShare, planned: AuditHost) -> Verdict:
    systemd.require_running(RECORDER)
    if not os.path.ismount(share["volume"]):
        return "unchecked", f"{share['volume']} is not mounted, so the share is not served."
    if blind_spots.grants_delegations():
        return "fault", "The server grants delegations, under which desktops open files unseen. Run site.yml."
    if blind_spots.offers_version_3():
        return "fault", (
            "The server still offers NFS 3, which the audit cannot see. "
            "If it has exports of your own, first set `vers3 = n` under `[nfsd]` in /etc/nfs.conf. "
            "When a short stall suits its clients, run `systemctl restart nfs-server`."
        )
    return _of_log(Path(log_of(share)), RECORDER, planned)


def of_minio(planned: AuditHost) -> Verdict:
    systemd.require_running(RECEIVER)
    if not minio_posts():
        raise Fault("MinIO does not send its audit entries yet. Run site.yml on the whole lab, which restarts it.")
    return _of_log(Path(MINIO_LOG), RECEIVER, planned)


def _of_log(log: Path, unit: str, planned: AuditHost) -> Verdict:
    now, note = time.time(), log / LOSS_NOTE
    if now - written_at(log) > _STALE_SECONDS:
        return "fault", f"Nothing is being written to {log}. See `journalctl -u {unit}`, and whether its disk is full."
    if note.exists() and now - note.stat().st_mtime < DAY:
        return "fault", (
            f"{read(note).strip()} `mountwright audit` shows when. "
            f"This is a fault for a day, or until you delete {note}."
        )
    segments = segments_in(log)
    days = (now - segments[0].start_ms / 1000) / DAY
    fill = sum(map(space_of, segments)) / size_limit(log, planned["log_bytes"])
    if fill > _NEARLY_FULL and days < planned["history_days"]:
        return "warning", (
            f"Its log is {fill:.0%} full with {days:.1f} days of events, and then drops the oldest. "
            f"To keep {planned['history_days']} days, raise `lab_audit.log_size`."
        )
    return "ok", f"recording, with {days:.1f} days in a log that is {fill:.0%} full"
