"""The archive's entry in the hosts' list of storage systems."""

from __future__ import annotations

from ...core.plan.hosts import HostPlan
from ...core.system import System
from ...host import systemd
from . import checks, reboot
from .places import WRITER


def _is_installed() -> bool:
    return (systemd.UNITS / WRITER).exists()


def _status_kinds(plan: HostPlan) -> tuple[str, ...]:
    kinds = "archive", "labdata", "drain"
    return (*kinds, "drive") if plan.get("archive") else kinds


SYSTEM = System(
    name="archive",
    checks=lambda plan, _clusters, _roster: checks.of_host(plan),
    metrics=lambda _plan, _clusters: (),
    is_installed=_is_installed,
    before_reboot=lambda plan, _clusters: reboot.findings(plan),
    status_kinds=_status_kinds,
)
