"""Whether Ceph goes on serving while this server reboots. No flag is set for that, so none can be left behind."""

from __future__ import annotations

from collections.abc import Iterator

from ...core.faults import Fault
from ...core.plan.ceph import CephCluster
from ...core.plan.hosts import HostPlan
from ...core.plan.systems import ClustersForHosts
from ...core.reboot import Finding, finding
from ...core.wording import for_some
from . import admin
from .cluster_checks import hosts_with, of_redundancy
from .reports import SECONDS, Reports
from .server_checks import daemons, ids_of

_NAMES = {"mon": "monitor", "osd": "OSDs", "mds": "metadata server"}
_WAY_FORWARD = "Wait, or mend what `mountwright status` shows."


def findings(plan: HostPlan, clusters: ClustersForHosts) -> Iterator[Finding]:
    if not daemons():
        return
    if not (cluster := clusters["ceph"]):
        yield finding("outage", "Ceph", "It runs daemons of a Ceph that the inventory does not have.")
        return
    own = [service for service in _NAMES if ids_of(service)]
    if needed := [_NAMES[service] for service in own if not _can_spare(cluster, service)]:
        jobs = for_some("Jobs on", cluster["clients"]) if cluster["clients"] else "Jobs"
        yield finding("outage", "Ceph", f"It cannot spare this host's {' or '.join(needed)}. {jobs} wait meanwhile.")
    if hosts_with(cluster, "rgw") == [plan["name"]]:
        yield finding("outage", "Ceph", "S3 fails while it is down, since no other host has a gateway.")
    refusals = list(_objections(cluster, [service for service in own if _can_spare(cluster, service)]))
    yield from (finding("refusal", "Ceph", f"{reason} {_WAY_FORWARD}") for reason in refusals)
    if not needed and not refusals:
        gateway = " S3 requests to this server fail meanwhile." if ids_of("rgw") else ""
        yield finding("note", "Ceph", f"It goes on serving. Jobs may wait a moment for others to take over.{gateway}")


def _can_spare(cluster: CephCluster, service: str) -> bool:
    """By the plan. Where that has no spare, waiting would not help, and the operator decides."""
    if service == "osd":
        kinds = (cluster["replicated"], cluster["data"])
        return cluster["failure_domain"] == "host" and all(each["size"] > each["min_size"] for each in kinds)
    return len(hosts_with(cluster, service)) >= (3 if service == "mon" else 2)


def _objections(cluster: CephCluster, services: list[str]) -> Iterator[str]:
    if not services:
        return
    try:
        with admin.connect_to_read() as ceph:
            reports = Reports(ceph)
            for service in services:
                if reason := _why_needed(reports, cluster, service):
                    yield f"It cannot spare this host's {_NAMES[service]} now: {reason.rstrip('.')}."
    except Fault as fault:
        yield f"It could not be asked whether it can spare this host ({str(fault).rstrip('.')})."


def _why_needed(reports: Reports, cluster: CephCluster, service: str) -> str:
    # A manager answers for OSDs, and only to the administrator. Otherwise nothing at all may be lacking.
    if service == "osd" and not (reports.has_manager and admin.can_connect()):
        status, detail = of_redundancy(reports, cluster)
        return "" if status == "ok" else detail
    answer = reports.ceph.execute("ceph", service, "ok-to-stop", *ids_of(service), seconds=SECONDS, check=False)
    return (answer.complaint or f"error {answer.code}") if answer.code else ""
