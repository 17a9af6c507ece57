"""The keys that storage systems have in the plan. A new system adds its own to each class and function here."""

from __future__ import annotations

from typing import TypedDict

from .absent import Absent
from .archive import ArchiveCluster, ArchiveServer
from .beegfs import BeegfsCluster, BeegfsHost
from .ceph import CephCluster, CephHost
from .lustre import LustreCluster, LustreHost
from .minio import MinioCluster, NoMinio
from .nfs import Export, NfsServer
from .s3 import S3Client
from .shares import Folder, NfsMount
from .snapshots import SnapshotShare


class ClustersForHosts(TypedDict):
    """The parts of the plan that a host's checks and metrics are given beside its own."""

    minio: MinioCluster | NoMinio
    beegfs: BeegfsCluster | Absent
    ceph: CephCluster | Absent
    lustre: LustreCluster | Absent


class Clusters(ClustersForHosts):
    """At the top of the plan."""

    archive: ArchiveCluster | Absent


class SomeClusters(TypedDict, total=False):
    minio: MinioCluster | NoMinio
    beegfs: BeegfsCluster | Absent
    ceph: CephCluster | Absent
    lustre: LustreCluster | Absent
    archive: ArchiveCluster | Absent


def no_clusters() -> Clusters:
    return {
        "minio": {"pools": [], "servers": {}},
        "beegfs": Absent(),
        "ceph": Absent(),
        "lustre": Absent(),
        "archive": Absent(),
    }


class Duties(TypedDict):
    """In each host's part."""

    minio_client: S3Client | None
    beegfs: BeegfsHost | None
    ceph: CephHost | None
    archive: ArchiveServer | None
    lustre: LustreHost | None
    folders: list[Folder]
    exports: list[Export]
    nfs_server: NfsServer | None
    snapshots: list[SnapshotShare]
    snapshot_mounts: list[NfsMount]


class SomeDuties(TypedDict, total=False):
    minio_client: S3Client | None
    beegfs: BeegfsHost | None
    ceph: CephHost | None
    archive: ArchiveServer | None
    lustre: LustreHost | None
    folders: list[Folder]
    exports: list[Export]
    nfs_server: NfsServer | None
    snapshots: list[SnapshotShare]
    snapshot_mounts: list[NfsMount]


def no_duties() -> Duties:
    return {
        "minio_client": None,
        "beegfs": None,
        "ceph": None,
        "archive": None,
        "lustre": None,
        "folders": [],
        "exports": [],
        "nfs_server": None,
        "snapshots": [],
        "snapshot_mounts": [],
    }
