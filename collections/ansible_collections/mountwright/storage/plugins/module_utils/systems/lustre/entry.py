"""Lustre's entry in the hosts' list of storage systems."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ...core.plan.hosts import HostPlan
from ...core.plan.systems import ClustersForHosts
from ...core.reboot import Finding
from ...core.system import Roster, Sample, System, Transports
from ...core.verdicts import Check
from . import installation


def _checks(plan: HostPlan, clusters: ClustersForHosts, roster: Roster | None) -> Iterator[Check]:
    own, cluster = plan["lustre"], clusters["lustre"]
    if not own or not cluster:
        return
    from ...net import link_checks
    from . import client_checks, lnet, packages

    servers = cluster["file_system"]["servers"] if cluster["file_system"] else {}
    for address in sorted({nid.partition("@")[0] for nid in servers.values()} - {own["address"]})[:1]:
        if link := link_checks.link_towards(address, plan["links"]):
            yield "frames", address, partial(link_checks.frames, address, link["mtu"], lnet.PORT)
    yield "lustre", "module", partial(packages.check, cluster["packages"], own["is_server"])
    yield "lustre", "network", partial(lnet.check, own)
    if own["pools"]:
        from . import server_checks

        yield from server_checks.of_server(cluster, plan, roster)
    yield from client_checks.of_client(cluster, plan, roster.users if roster else None)


def _metrics(plan: HostPlan, clusters: ClustersForHosts) -> Iterator[Sample]:
    if plan["lustre"] and plan["lustre"]["pools"]:
        from . import server_checks

        yield from server_checks.metrics(plan, clusters)


def _disks(plan: HostPlan, _clusters: ClustersForHosts) -> list[str]:
    if not plan["lustre"] or not plan["lustre"]["pools"]:
        return []
    from . import pools

    return [disk for pool in plan["lustre"]["pools"] for disk in pools.disks_of(pool)]


def _before_reboot(plan: HostPlan, clusters: ClustersForHosts) -> Iterator[Finding]:
    if plan["lustre"]:
        from . import reboot

        yield from reboot.findings(plan, clusters)


def _planned_transport(_options: list[str], _clusters: ClustersForHosts) -> str:
    from . import lnet

    return lnet.configured_transport()


def _live_transport(_options: dict[str, str]) -> str | None:
    from . import lnet

    return lnet.live_transport()


SYSTEM = System(
    name="lustre",
    checks=_checks,
    metrics=_metrics,
    is_installed=installation.is_installed,
    raw_disks=_disks,
    before_reboot=_before_reboot,
    status_kinds=lambda _plan: ("lustre",),
    transports=Transports(planned=_planned_transport, live=_live_transport),
)
