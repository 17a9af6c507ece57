"""The hosts' one list of storage systems. `verify`, `status`, the metrics and preflight follow from it."""

from __future__ import annotations

from ..core.plan.hosts import HostPlan
from ..core.plan.shares import Mount
from ..core.plan.systems import ClustersForHosts
from ..core.system import System, Transports
from ..systems.archive.entry import SYSTEM as ARCHIVE
from ..systems.beegfs.entry import SYSTEM as BEEGFS
from ..systems.ceph.entry import SYSTEM as CEPH
from ..systems.lustre.entry import SYSTEM as LUSTRE
from ..systems.minio.entry import SYSTEM as MINIO
from ..systems.nfs.entry import SYSTEM as NFS

SYSTEMS: tuple[System, ...] = (NFS, BEEGFS, CEPH, LUSTRE, MINIO, ARCHIVE)
"""In the order of their checks."""


def raw_disks(plan: HostPlan, clusters: ClustersForHosts) -> list[str]:
    return [disk for system in SYSTEMS if system.raw_disks for disk in system.raw_disks(plan, clusters)]


def transports_of(mount: Mount) -> Transports:
    by_type = {each.transports.mount_type or each.name: each.transports for each in SYSTEMS if each.transports}
    return by_type[mount["type"]]
