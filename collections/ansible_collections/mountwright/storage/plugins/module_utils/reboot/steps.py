"""A host's side of `reboot`: judge it, note that it goes down, and verify it when it is back."""

from __future__ import annotations

import platform
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TypedDict

from ..core.commands import wait_until
from ..core.faults import raise_all
from ..core.files import read
from ..core.plan.hosts import HostPlan
from ..core.plan.people import Person
from ..core.plan.systems import ClustersForHosts
from ..core.reboot import Finding, Survey, finding
from ..core.records import Record
from ..core.run import Run
from ..core.system import Roster
from ..core.units import HOUR
from ..core.verdicts import Row, as_fields
from ..verify.checks import judge
from ..verify.systems import SYSTEMS
from . import hazards, jobs, kernels

_RECORD = Path("/var/lib/mountwright/reboot.json")
_UPDATE_WAITS = Path("/run/reboot-required")


class Begun(TypedDict):
    """The latest reboot that we began."""

    boot_id: str
    """Of the boot that it was to end."""
    time: int
    kernel: str
    """The one that was to boot."""
    faults: list[str]
    """The checks that failed already."""


def _record() -> Record[Begun]:
    return Record(_RECORD, "reboots")


def _boot_id() -> str:
    return read("/proc/sys/kernel/random/boot_id").strip()


def prepare(
    run: Run,
    plan: HostPlan,
    clusters: ClustersForHosts,
    controller_boot_id: str,
    may_end_jobs: bool,
    may_cause_outage: bool,
    again_after_hours: int,
    begin: bool,
) -> None:
    """With `begin`, the playbook reboots the host next, unless it is finished or has obstacles."""
    record, kernel = _record(), kernels.next_kernel()
    is_finished = _is_finished(record.entries.get("latest"), kernel, again_after_hours)
    found = [] if is_finished else list(_never(plan, controller_boot_id))
    rows: list[Row] = []
    if not is_finished and not found:
        # A desktop's checks decide nothing, and are only noted for afterwards.
        rows = judge(plan, clusters) if plan["is_server"] or begin else []
        found = [*hazards.findings(plan, rows), *kernels.findings(kernel)]
        found += [each for system in SYSTEMS for each in system.before_reboot(plan, clusters)]
        found += jobs.findings([mount["path"] for mount in plan["mounts"]])  # last, so that it is fresh
    obstacles = list(_obstacles(plan["name"], found, may_end_jobs, may_cause_outage))
    run.result["survey"] = Survey(
        kernel=platform.release(), next_kernel=kernel, is_finished=is_finished, findings=found, obstacles=obstacles
    )
    if begin and not is_finished and not obstacles:
        begun = Begun(boot_id=_boot_id(), time=int(time.time()), kernel=kernel, faults=list(_faults(rows)))
        costs = [f"{each['weight']} ({each['subject']})" for each in found if each["weight"] != "note"]
        consent = f", despite {', '.join(dict.fromkeys(costs))}" if costs else ""
        run.do(f"begin a reboot into Linux {kernel}{consent}", lambda: record.put("latest", begun))


def _is_finished(latest: Begun | None, kernel: str, again_after_hours: int) -> bool:
    if not latest or latest["boot_id"] == _boot_id():
        return False
    is_recent = abs(time.time() - latest["time"]) < again_after_hours * HOUR
    return is_recent and latest["kernel"] == kernel and not _UPDATE_WAITS.exists()


def _never(plan: HostPlan, controller_boot_id: str) -> Iterator[Finding]:
    if controller_boot_id and controller_boot_id == _boot_id():
        yield finding("refusal", "controller", "This command runs on that machine. Run it from another.")
    if plan["staged"] or plan["retired"]:
        state = "retired" if plan["retired"] else "only staged"
        yield finding("refusal", "inventory", f"It is {state}, so it could not be verified. Reboot it by hand.")


def _obstacles(host: str, found: list[Finding], may_end_jobs: bool, may_cause_outage: bool) -> Iterator[str]:
    for each in found:
        if each["weight"] == "refusal":
            yield f"{each['subject']}: {each['detail']}"
        elif each["weight"] == "outage" and not may_cause_outage:
            yield f"{each['subject']}: {each['detail']} To accept that, pass --outage {host}."
    if not may_end_jobs and (users := sorted({each["subject"] for each in found if each["weight"] == "job"})):
        yield f"It is in use by {', '.join(users)}. Wait, or end their work with --end-jobs {host}."


def _faults(rows: list[Row]) -> dict[str, str]:
    return {f"{kind} {subject}": detail for kind, subject, status, detail in rows if status == "fault"}


def _is_healing(rows: list[Row]) -> bool:
    awaited = {(system.name, subject) for system in SYSTEMS for subject in system.awaited_after_reboot}
    return any((kind, subject) in awaited and status != "ok" for kind, subject, status, _ in rows)


def verify(
    run: Run, plan: HostPlan, people: list[Person], groups: dict[str, int], clusters: ClustersForHosts, seconds: int
) -> None:
    """Waits for what is still starting. Only a fault that is new fails, since only that speaks against going on."""
    latest = _record().entries.get("latest")
    known, rows = latest["faults"] if latest else [], list[Row]()

    def new_faults() -> list[str]:
        return [f"{name}: {detail}" for name, detail in _faults(rows).items() if name not in known]

    def is_back() -> bool:
        rows[:] = judge(plan, clusters, Roster(people, groups))
        return not new_faults() and not _is_healing(rows)

    wait_until(is_back, seconds, pause=5)
    if latest and latest["kernel"] != platform.release():
        detail = f"It runs Linux {platform.release()}, not {latest['kernel']}. See its boot loader's default."
        rows.append(("kernel", "running", "warning", detail))
    run.result["checks"] = list(map(as_fields, rows))
    run.warnings += [f"{kind} {subject}: {detail}" for kind, subject, status, detail in rows if status == "warning"]
    raise_all(new_faults())
