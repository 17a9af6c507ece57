"""Whether MinIO keeps its quorum while this server reboots."""

from __future__ import annotations

from collections.abc import Iterator

from ...core.faults import Fault
from ...core.plan.hosts import HostPlan
from ...core.plan.minio import minio_cluster
from ...core.plan.systems import ClustersForHosts
from ...core.reboot import Finding, finding
from ...host import systemd
from .api import Node
from .installation import SERVICE


def findings(plan: HostPlan, clusters: ClustersForHosts) -> Iterator[Finding]:
    cluster, host = minio_cluster(clusters["minio"]), plan["name"]
    if not cluster or host not in cluster["servers"] or not systemd.active([SERVICE]):
        return
    pool = next(each for each in cluster["pools"] if host in each["hosts"])
    if not pool["survives_host_loss"]:
        lost = "Writes" if pool["reads_survive_host_loss"] else "Reads and writes"
        yield finding("outage", "MinIO", f"{lost} fail while it is down, since its pool cannot spare a host.")
        return
    try:
        # The server leaves its own drives out of the count, and also says no while any drive heals.
        status = Node.of(cluster, host).get("/minio/health/cluster?maintenance=true").status
    except Fault as fault:
        yield finding("refusal", "MinIO", f"It does not say if it can spare this server ({fault}). See `verify`.")
        return
    if status == 200:
        yield finding("note", "MinIO", "It keeps its quorum. Requests to this server fail meanwhile.")
    else:
        reason = "The pool would lose its quorum, or a drive is still healing."
        yield finding("refusal", "MinIO", f"{reason} Wait, or mend what `mountwright status` shows.")
