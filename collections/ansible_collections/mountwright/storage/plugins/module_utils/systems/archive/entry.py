"""The archive's entry in the hosts' list of storage systems."""

from __future__ import annotations

from collections.abc import Iterator

from ...core.plan.hosts import HostPlan
from ...core.system import System
from ...core.verdicts import Check
from ...host import systemd
from . import reboot
from .places import WRITER


def _checks(plan: HostPlan) -> Iterator[Check]:
    if plan.get("archive"):
        from . import checks

        yield from checks.of_host(plan)


def _is_installed() -> bool:
    return (systemd.UNITS / WRITER).exists()


def _status_kinds(plan: HostPlan) -> tuple[str, ...]:
    kinds = "archive", "labdata", "drain"
    return (*kinds, "drive") if plan.get("archive") else kinds


SYSTEM = System(
    name="archive",
    checks=lambda plan, _clusters, _roster: _checks(plan),
    metrics=lambda _plan, _clusters: (),
    is_installed=_is_installed,
    before_reboot=lambda plan, _clusters: reboot.findings(plan),
    status_kinds=_status_kinds,
)
