"""The archive has one copy of each file, and one catalogue."""

from __future__ import annotations

from collections.abc import Iterator

from ...core.plan.hosts import HostPlan
from ...core.reboot import Finding, finding


def findings(plan: HostPlan) -> Iterator[Finding]:
    if server := plan["archive"]:
        lost = "All files are" if server["has_catalogue"] else "Its files are"
        yield finding("outage", "archive", f"{lost} out of reach while it is down, and transfers fail.")
