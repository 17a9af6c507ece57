"""The checks of pools of block devices."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ...core.faults import raise_all
from ...core.plan.ceph import CephCluster
from ...core.plan.ceph_rbd import pools_of
from ...core.run import Run
from ...core.verdicts import Check, Verdict
from ...core.wording import some
from . import rbd_client, rbd_pools
from .admin import Admin
from .rbd_keys import Key


def of_client(cluster: CephCluster, host: str) -> Iterator[Check]:
    for pool in pools_of(host, cluster["rbd"]):
        yield "ceph", f"key to {pool}", partial(_key, Key(pool, host))


def of_cluster(ceph: Admin, cluster: CephCluster) -> Iterator[Check]:
    for pool in cluster["rbd"]:
        yield "ceph", f"images of {pool}", partial(_images, ceph, cluster, pool)


def _key(key: Key) -> Verdict:
    return "ok", f"it works; images: {len(rbd_client.images_seen(key))}"


def _images(ceph: Admin, cluster: CephCluster, pool: str) -> Verdict:
    live, planned = rbd_pools.images_in(ceph, pool, seconds=60), cluster["rbd"][pool]["images"]
    raise_all(rbd_pools.shrinking(cluster, {pool: live}))
    rbd_pools.keep_images(trial := Run(check_mode=True), ceph, cluster, pool, live)
    if trial.changes:
        return "fault", f"Run site.yml, which would: {some(trial.changes)}."
    others = sorted(live.keys() - planned.keys())
    return "ok", f"{len(planned)} as planned" + (f"; kept, and not in the inventory: {some(others)}" if others else "")
