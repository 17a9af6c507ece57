"""The stores that a client is set up for. They may be all that tells of servers that have left the inventory."""

from __future__ import annotations

import re
from typing import TypedDict

from ..core.files import read
from ..labdata.places import CONFIG
from ..systems.ceph import holdings as ceph


class Traces(TypedDict):
    archive: str | None
    """Its URL."""
    minio: str | None
    """Its endpoint."""
    minio_addresses: list[str]
    ceph: str | None
    """The ID of the cluster that it mounts."""
    ceph_daemons: list[str]


def find() -> Traces:
    archive = re.search(r"^archive = (\S+)$", read(CONFIG), re.MULTILINE)
    minio = re.search(r"^export LAB_S3_ENDPOINT=(\S+)$", read("/etc/profile.d/mountwright-minio.sh"), re.MULTILINE)
    return Traces(
        archive=archive[1] if archive else None,
        minio=minio[1] if minio else None,
        minio_addresses=re.findall(r"^(\S+) .*# mountwright minio$", read("/etc/hosts"), re.MULTILINE),
        ceph=ceph.mounted_cluster(),
        ceph_daemons=ceph.daemons(),
    )
