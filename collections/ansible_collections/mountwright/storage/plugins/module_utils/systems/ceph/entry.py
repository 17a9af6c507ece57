"""Ceph's entry in the hosts' list of storage systems."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from ...core.commands import within
from ...core.faults import Fault
from ...core.plan.hosts import HostPlan
from ...core.plan.systems import ClustersForHosts
from ...core.reboot import Finding
from ...core.system import Roster, Sample, System, Transports
from ...core.verdicts import Check
from . import mounts, rbd_client
from .cluster_checks import METADATA_SERVERS, PLACEMENT_GROUPS

_METRICS_SECONDS = 30


def _checks(plan: HostPlan, clusters: ClustersForHosts, roster: Roster | None) -> Iterator[Check]:
    if not (cluster := clusters["ceph"]):
        return
    from . import checks, rbd_checks, s3_checks, share_checks

    if plan["name"] in cluster["servers"]:
        quick: tuple[checks.OfService, ...] = (share_checks.of_cluster, s3_checks.of_cluster, rbd_checks.of_cluster)
        of_services = (*quick, s3_checks.of_contents) if roster else quick
        has_answered = yield from checks.of_server(cluster, plan, of_services)
        if has_answered:
            yield from share_checks.of_keeper(cluster, plan, roster)
    yield from share_checks.of_client(cluster, plan, roster)
    if not plan["staged"]:
        yield from s3_checks.of_client(cluster, plan["name"])
        yield from rbd_checks.of_client(cluster, plan["name"])


def _metrics(plan: HostPlan, clusters: ClustersForHosts) -> Iterator[Sample]:
    if cluster := clusters["ceph"]:
        from . import capacity, s3_checks, share_checks

        # The checks have waited already, and their alerts are lost if the collector runs out of time.
        with suppress(Fault):
            yield from within(_METRICS_SECONDS, "CephFS", lambda: list(share_checks.samples(cluster, plan)))
        if plan["name"] != cluster["monitors"][0] or plan["staged"]:
            return
        with suppress(Fault):
            yield from within(_METRICS_SECONDS, "Ceph", lambda: list(capacity.samples()))
        if cluster["s3"]:
            with suppress(Fault):
                yield from within(_METRICS_SECONDS, "S3", lambda: list(s3_checks.samples(cluster)))


def _before_reboot(plan: HostPlan, clusters: ClustersForHosts) -> Iterator[Finding]:
    from . import reboot

    return reboot.findings(plan, clusters)


def _disks(plan: HostPlan, clusters: ClustersForHosts) -> list[str]:
    servers = cluster["servers"] if (cluster := clusters["ceph"]) else {}
    return servers[plan["name"]]["disks"] if plan["name"] in servers else []


SYSTEM = System(
    name="ceph",
    checks=_checks,
    metrics=_metrics,
    is_installed=lambda: mounts.is_installed() or rbd_client.is_installed(),
    before_reboot=_before_reboot,
    status_kinds=lambda _plan: ("ceph",),
    transports=Transports(planned=lambda _options, _clusters: "tcp", live=lambda _options: "tcp", mount_type="cephfs"),
    raw_disks=_disks,
    awaited_after_reboot=(PLACEMENT_GROUPS, METADATA_SERVERS),
)
