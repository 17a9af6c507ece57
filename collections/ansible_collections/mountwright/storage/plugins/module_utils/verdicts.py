"""The rows that `verify` returns, for hosts and switches alike."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from .faults import Fault, raise_all
from .run import Run

Row = tuple[str, str, str, str]
"""The kind of check, its subject, the status, and what to say."""
Verdict = tuple[str, str]
Check = tuple[str, str, Callable[[], Verdict]]
"""Its kind, its subject, and the function that gives a status and what to say."""
STAGED = "staged", "configured, not activated"


def verdict_of(check: Callable[[], tuple[str, str]]) -> tuple[str, str]:
    try:
        return check()
    except (Fault, OSError) as error:
        return "fault", str(error)


def report(run: Run, found: Iterable[Row], accept_staged: bool) -> None:
    rows = list(found)
    run.result["checks"] = [dict(zip(("check", "subject", "status", "detail"), row)) for row in rows]
    said = [(status, f"{kind} {subject}: {detail}") for kind, subject, status, detail in rows]
    run.result["lines"] = [f"{status}: {line}" for status, line in said]
    run.warnings += [line for status, line in said if status == "warning"]
    raise_all(line for status, line in said if status == "fault")
    if not accept_staged and any(status == "staged" for status, _ in said):
        raise Fault("This host is only staged, so nothing on it is verified. Remove `lab_staged`, and run site.yml.")
