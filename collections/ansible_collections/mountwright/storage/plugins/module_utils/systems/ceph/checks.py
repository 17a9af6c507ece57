"""A server's checks in their order. All that ask the cluster share one container, and one connection."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import ExitStack
from functools import partial

from ...core.faults import Fault
from ...core.plan.ceph import CephCluster
from ...core.plan.hosts import HostPlan
from ...core.verdicts import Check, Verdict
from . import admin, cluster_checks, server_checks
from .admin import Admin
from .reports import Reports

OfService = Callable[[Admin, CephCluster], Iterable[Check]]
"""Further checks for a monitor's host, which may need a manager."""


def of_server(
    cluster: CephCluster, plan: HostPlan, of_services: Sequence[OfService] = ()
) -> Generator[Check, None, bool]:
    """Returns whether further checks may wait for the cluster."""
    yield from server_checks.of_host(cluster, plan)
    if plan["staged"]:
        return True
    with ExitStack() as connection:
        try:
            reports = Reports(connection.enter_context(admin.connect_to_read()))
            health, own = reports.health, list(server_checks.in_cluster(reports, cluster, plan))
        except Fault as fault:
            yield "ceph", "quorum", partial(_no_answer, str(fault), cluster)
            yield (
                "ceph",
                "health",
                lambda: ("unchecked", "Nothing else of the cluster, its OSDs or shares was checked."),
            )
            return False
        yield from own
        yield from cluster_checks.of_recovery(reports, cluster)
        if plan["name"] in cluster["monitors"]:
            yield from cluster_checks.of_health(health)
            yield from cluster_checks.of_monitors(reports, cluster)
            yield from cluster_checks.of_manager(reports, cluster)
            for of_service in of_services:
                yield from of_service(reports.ceph, cluster)
    return True


def _no_answer(cause: str, cluster: CephCluster) -> Verdict:
    needed = f"It needs {len(cluster['monitors']) // 2 + 1} of the monitors on {', '.join(cluster['monitors'])}"
    return "fault", f"Ceph does not answer: {cause.rstrip('.')}. {needed}."
