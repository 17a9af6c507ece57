"""Refuse, before any host changes, a plan that would put buckets or block devices out of reach."""

from __future__ import annotations

from contextlib import suppress

from ...core.faults import Fault, raise_all
from ...core.plan.ceph import CephCluster
from ...core.run import Run
from . import admin, rbd_pools, s3_store


def refuse(_run: Run, cluster: CephCluster, leave_behind: list[str]) -> None:
    """What does not answer is no objection: the run may be about to mend it, and its role then asks again."""
    found: list[str] = []
    with suppress(Fault), admin.connect() as ceph:
        found += rbd_pools.objections(ceph, cluster, leave_behind)
        found += s3_store.stranded(ceph, cluster["s3"], leave_behind)
    raise_all(found)
