"""What a move has left on a host. A host with nothing of the kind has no such check."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ...core.plan.hosts import HostPlan
from ...core.verdicts import Check, Verdict
from ...shares import served
from .route import GATE, LOGIN, OFFER, PAUSED


def of_host(plan: HostPlan) -> Iterator[Check]:
    if GATE.exists():
        yield "move", "pause", lambda: ("fault", PAUSED)
    if OFFER.exists() or LOGIN.exists():
        yield "move", "run", lambda: ("warning", "A move is under way. If it was cut short, run it again.")
    if plan["nfs_server"]:
        yield from on_volumes(sorted({"/", *(each["mount"] for each in plan["volumes"].values())}))


def on_volumes(volumes: list[str]) -> Iterator[Check]:
    for volume in volumes:
        yield from map(served.unfinished_copy, _found(volume, f"{served.INCOMING}/*/files"))
        for copy in _found(volume, f"{served.MOVED}/*"):
            yield "move", copy.name, partial(_old_copy, volume, copy)


def _found(volume: str, pattern: str) -> list[Path]:
    try:
        return sorted(Path(volume).glob(pattern))
    except OSError:
        return []  # the volume's own check tells of it


def _old_copy(volume: str, copy: Path) -> Verdict:
    if reason := served.half_moved(volume).get(str(copy)):
        return "fault", reason
    remove = f"mountwright move-share {copy.name.rpartition('-')[0]} --remove-old {copy.name}"
    return "warning", f"The old copy {copy} holds space. When you are satisfied, run `{remove}`."
