"""The cluster's space, as metrics."""

from __future__ import annotations

from collections.abc import Iterator

from ...core.system import Sample
from . import admin


def samples() -> Iterator[Sample]:
    with admin.connect() as ceph:
        space = ceph.ask("df")
    yield "ceph_raw_bytes", {}, space["stats"]["total_bytes"]
    yield "ceph_raw_used_bytes", {}, space["stats"]["total_used_raw_bytes"]
    for pool in space["pools"]:
        yield "ceph_pool_stored_bytes", {"pool": pool["name"]}, pool["stats"]["stored"]
        yield "ceph_pool_available_bytes", {"pool": pool["name"]}, pool["stats"]["max_avail"]
