"""The lab's one object store, for what uses it without regard to the system that serves it."""

from __future__ import annotations

from typing import NamedTuple

from .ceph_s3 import CephS3, certified_names
from .minio import minio_cluster
from .s3 import S3Bucket, S3Client, S3User
from .systems import ClustersForHosts


class ObjectStore(NamedTuple):
    system: str
    setting: str
    buckets: dict[str, S3Bucket]
    users: dict[str, S3User]
    url: str
    """For a server, which has none of the clients' settings. It is empty while the store has no host."""

    @property
    def keys_variable(self) -> str:
        return f"lab_{self.system}_secret_keys"


def ceph_s3(clusters: ClustersForHosts) -> CephS3 | None:
    return clusters["ceph"]["s3"] if clusters["ceph"] else None


def object_store(clusters: ClustersForHosts) -> ObjectStore | None:
    if s3 := ceph_s3(clusters):
        url = f"https://{certified_names(s3)[0]}:{s3['port']}"
        return ObjectStore("ceph", "lab_ceph.s3", s3["buckets"], s3["users"], url)
    if minio := minio_cluster(clusters["minio"]):
        url = next((server["url"] for server in minio["servers"].values()), "")
        return ObjectStore("minio", "lab_minio", minio["buckets"], minio["users"], url)
    return None


def ceph_client(clusters: ClustersForHosts, host: str) -> S3Client | None:
    return s3["clients"].get(host) if (s3 := ceph_s3(clusters)) else None
