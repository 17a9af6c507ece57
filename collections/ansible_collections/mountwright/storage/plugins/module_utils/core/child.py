"""Converging on a mount whose servers may be dead."""

from __future__ import annotations

from collections.abc import Callable

from .commands import within
from .run import Run


def converge_within(run: Run, seconds: int, what: str, converge: Callable[[Run], None]) -> None:
    """In a child that we can walk away from."""

    def work() -> tuple[list[str], list[str]]:
        converge(inner := Run(check_mode=run.check_mode, recording=run.recording))
        return inner.changes, inner.warnings

    changes, warnings = within(seconds, what, work)
    # In BeeGFS a share has a folder for each stripe pattern, and each would repeat what is said of the share.
    run.warnings = list(dict.fromkeys([*run.warnings, *warnings]))
    for change in changes:
        if change not in run.changes:
            run.report([change])
