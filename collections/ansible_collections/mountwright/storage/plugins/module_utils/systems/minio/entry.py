"""MinIO's entry in the hosts' list of storage systems."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from ...core.faults import Fault
from ...core.plan.hosts import HostPlan
from ...core.plan.minio import MinioCluster, minio_cluster
from ...core.plan.systems import ClustersForHosts
from ...core.reboot import Finding
from ...core.system import Roster, Sample, System
from ...core.verdicts import Check
from . import installation
from .installation import PLACES


def _served_by(host: str, clusters: ClustersForHosts) -> MinioCluster | None:
    cluster = minio_cluster(clusters["minio"])
    return cluster if cluster and host in cluster["servers"] else None


def _checks(plan: HostPlan, clusters: ClustersForHosts, _roster: Roster | None) -> Iterator[Check]:
    if cluster := _served_by(plan["name"], clusters):
        from ...disks import filesystem_checks
        from ...net import link_checks
        from .health import Health

        for name, drive in plan["drives"].items():
            yield "drive", str(drive["slot"]), partial(filesystem_checks.filesystem, name, drive)
        names = list(cluster["servers"])
        following = cluster["servers"][names[(names.index(plan["name"]) + 1) % len(names)]]["address"]
        if len(names) > 1 and (link := link_checks.link_towards(following, plan["links"])):
            yield "frames", following, partial(link_checks.frames, following, link["mtu"], cluster["port"])
        yield from Health(cluster, plan["name"]).checks()
    if store := plan["minio_client"]:
        from ...s3 import client
        from .api import complaint_of

        yield "minio", "endpoint", partial(client.check, store, complaint_of)


def _metrics(plan: HostPlan, clusters: ClustersForHosts) -> Iterator[Sample]:
    if not (cluster := _served_by(plan["name"], clusters)):
        return
    with suppress(Fault):  # the checks tell of it
        yield from _bucket_quotas(plan["name"], cluster)
    if cluster["tls"]:
        from ...host import tls

        names = installation.certified_names(cluster, plan["name"])
        yield tls.certificate_sample("MinIO", PLACES["certificate"], PLACES["key"], PLACES["authority"], names)


def _bucket_quotas(host: str, cluster: MinioCluster) -> Iterator[Sample]:
    """From the first server alone. MinIO counts in the background, so the figure lags."""
    limits = {name: limit for name, bucket in cluster["buckets"].items() if (limit := bucket["quota_bytes"])}
    if limits and host == next(iter(cluster["servers"])):
        from .api import Node

        counted = Node.of(cluster, host).admin("datausageinfo").get("bucketsUsageInfo") or {}
        for name, limit in limits.items():
            labels = {"share": f"bucket {name}", "user": ""}
            yield "quota_used_bytes", labels, counted.get(name, {}).get("size", 0)
            yield "quota_limit_bytes", labels, limit


def _before_reboot(plan: HostPlan, clusters: ClustersForHosts) -> Iterator[Finding]:
    from . import reboot

    return reboot.findings(plan, clusters)


def _status_kinds(plan: HostPlan) -> tuple[str, ...]:
    return ("minio",) if plan.get("archive") else ("minio", "drive")


SYSTEM = System(
    name="minio",
    checks=_checks,
    metrics=_metrics,
    is_installed=installation.is_installed,
    before_reboot=_before_reboot,
    status_kinds=_status_kinds,
)
