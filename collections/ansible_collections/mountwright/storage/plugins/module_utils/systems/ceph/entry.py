"""Ceph's entry in the hosts' list of storage systems."""

from __future__ import annotations

from collections.abc import Iterator

from ...core.plan.hosts import HostPlan
from ...core.plan.systems import ClustersForHosts
from ...core.system import Roster, System, Transports
from ...core.verdicts import Check
from . import checks, reboot
from .cluster_checks import METADATA_SERVERS, PLACEMENT_GROUPS

_OF_SERVICES: tuple[checks.OfService, ...] = ()


def _checks(plan: HostPlan, clusters: ClustersForHosts, _roster: Roster | None) -> Iterator[Check]:
    if not (cluster := clusters["ceph"]):
        return
    if plan["name"] in cluster["servers"]:
        yield from checks.of_server(cluster, plan, _OF_SERVICES)


def _disks(plan: HostPlan, clusters: ClustersForHosts) -> list[str]:
    servers = cluster["servers"] if (cluster := clusters["ceph"]) else {}
    return servers[plan["name"]]["disks"] if plan["name"] in servers else []


SYSTEM = System(
    name="ceph",
    checks=_checks,
    metrics=lambda _plan, _clusters: (),
    is_installed=lambda: False,
    before_reboot=reboot.findings,
    status_kinds=lambda _plan: ("ceph",),
    transports=Transports(planned=lambda _options, _clusters: "tcp", live=lambda _options: "tcp", mount_type="cephfs"),
    raw_disks=_disks,
    awaited_after_reboot=(PLACEMENT_GROUPS, METADATA_SERVERS),
)
