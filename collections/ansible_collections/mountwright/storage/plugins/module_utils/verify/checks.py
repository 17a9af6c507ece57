"""The one list of a host's checks. `verify`, `status` and the alerts are views of it. No configuration changes.

Loading code is most of a look at a desktop. So a subject that few hosts have is imported once the plan calls for it.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ..changes.moving import checks as on_moves
from ..core.plan.hosts import HostPlan
from ..core.plan.people import Person
from ..core.plan.systems import ClustersForHosts
from ..core.run import Run
from ..core.system import Roster
from ..core.verdicts import STAGED, Check, Row, report, verdict_of
from ..labdata import checks as labdata_checks
from ..net import gb10, link_checks, lldp, netplan, roce
from ..people import login_checks, snaps
from ..systems.nfs.hardening import converge as hardening
from . import drift
from .systems import SYSTEMS, raw_disks


def verify(
    run: Run,
    plan: HostPlan,
    people: list[Person],
    groups: dict[str, int],
    clusters: ClustersForHosts,
    accept_staged: bool,
    after_whole_run: bool = False,
) -> None:
    roster = Roster(people, groups)
    if after_whole_run:
        drift.settle(run)
    if plan["staged"]:
        report(run, [(kind, subject, *STAGED) for kind, subject, _ in _checks(plan, clusters, roster)], accept_staged)
    else:
        lldp.announce(plan["name"], plan["links"])
        report(run, judge(plan, clusters, roster), accept_staged)


def judge(plan: HostPlan, clusters: ClustersForHosts, roster: Roster | None = None) -> list[Row]:
    """Without a roster it is the quick look, which writes to no share, and leaves out what compares with the roster."""
    rows = [(kind, subject, *verdict_of(check)) for kind, subject, check in _checks(plan, clusters, roster)]
    return rows + [("gb10", *finding) for finding in gb10.for_plan(plan)]


def _checks(plan: HostPlan, clusters: ClustersForHosts, roster: Roster | None) -> Iterator[Check]:
    """Each is judged before the next is asked for, so that a dead server is not waited for again and again."""
    yield "files", "ours", drift.check
    yield from on_moves.of_host(plan)
    yield from _link_checks(plan)
    if "hardening" in plan:
        yield from hardening.checks(plan["hardening"])
    yield from _server_checks(plan, clusters, roster)
    yield from _account_checks(plan, roster)
    for system in SYSTEMS:
        yield from system.checks(plan, clusters, roster)
    yield from _service_checks(plan, roster)


def _server_checks(plan: HostPlan, clusters: ClustersForHosts, roster: Roster | None) -> Iterator[Check]:
    disks = raw_disks(plan, clusters)
    if plan["volumes"] or plan["drives"] or disks or plan.get("tang"):
        from ..encryption import checks as encryption_checks
        from . import volume_checks

        yield from volume_checks.of_host(plan, clusters["beegfs"], disks)
        yield from encryption_checks.of_host(plan)
    for system in SYSTEMS:
        if system.server_checks:
            yield from system.server_checks(plan, roster)
    if plan.get("snapshots"):
        from ..snapshots import checks as on_snapshots

        yield from on_snapshots.of_host(plan)


def _account_checks(plan: HostPlan, roster: Roster | None) -> Iterator[Check]:
    if roster and plan["accounts"] and not plan.get("directory"):
        from ..people import converge

        yield "accounts", "roster", partial(converge.check, roster.people, roster.groups, plan["accounts"])
    yield from login_checks.of_host(plan)
    yield from snaps.of_host(plan)
    if plan.get("directory"):
        from ..people import directory_checks

        yield from directory_checks.of_host(plan, roster.people if roster else [])
    if kerberos := plan.get("kerberos"):
        from ..kerberos import checks as on_kerberos

        yield from on_kerberos.of_host(kerberos)


def _service_checks(plan: HostPlan, roster: Roster | None) -> Iterator[Check]:
    if audit := plan.get("audit"):
        from ..audit import checks as on_audit

        yield from on_audit.of_host(audit)
    yield from labdata_checks.of_host(plan)
    if backup := plan.get("backup"):
        from ..backup import checks as on_backup

        yield from on_backup.of_host(backup)
    if roster and (monitoring := plan.get("monitoring")):  # the quick look is what monitoring itself runs
        from ..monitoring import checks as on_monitoring

        yield from on_monitoring.of_host(monitoring)


def _link_checks(plan: HostPlan) -> Iterator[Check]:
    stanzas = netplan.stanzas_for([{**link, "managed": True} for link in plan["links"]])
    for link in plan["links"]:
        yield "link", link["device"], partial(link_checks.link, link, stanzas[link["device"]])
    for interface, speed in plan["link_speeds"].items():
        if speed:
            yield "speed", interface, partial(link_checks.speed, interface, speed)
    for nic in plan["roce"]:
        yield "roce", nic["interface"], partial(roce.check, nic)
