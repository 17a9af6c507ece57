"""BeeGFS's entry in the hosts' list of storage systems."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ...core.plan.hosts import HostPlan
from ...core.plan.systems import ClustersForHosts
from ...core.system import Roster, Sample, System, Transports
from ...core.verdicts import Check
from . import reboot
from .places import CERTIFICATE, CLIENT_CONFIG, KEY, MANAGEMENT_PORT, certified_names


def _checks(plan: HostPlan, clusters: ClustersForHosts, roster: Roster | None) -> Iterator[Check]:
    own, cluster = plan["beegfs"], clusters["beegfs"]
    if not own or not cluster:
        return
    from ...net import link_checks
    from . import checks

    manager = cluster["management"]["address"]
    if manager != own["address"] and (link := link_checks.link_towards(manager, plan["links"])):
        yield "frames", manager, partial(link_checks.frames, manager, link["mtu"], MANAGEMENT_PORT)
    yield from checks.of_server(cluster, plan["name"])
    yield from checks.of_client(cluster, plan, roster.users if roster else None)


def _metrics(plan: HostPlan, clusters: ClustersForHosts) -> Iterator[Sample]:
    if (cluster := clusters["beegfs"]) and cluster["tls"] and plan["name"] == cluster["management"]["host"]:
        from ...host import tls

        yield tls.certificate_sample("BeeGFS", CERTIFICATE, KEY, CERTIFICATE, certified_names(cluster))


def _is_installed() -> bool:
    return CLIENT_CONFIG.exists()


def _planned_transport(_options: list[str], clusters: ClustersForHosts) -> str:
    return cluster["transport"] if (cluster := clusters["beegfs"]) else ""


def _live_transport(_options: dict[str, str]) -> str | None:
    from . import checks

    return checks.protocol_in_use()


SYSTEM = System(
    name="beegfs",
    checks=_checks,
    metrics=_metrics,
    is_installed=_is_installed,
    before_reboot=reboot.findings,
    status_kinds=lambda _plan: ("beegfs",),
    transports=Transports(planned=_planned_transport, live=_live_transport),
)
