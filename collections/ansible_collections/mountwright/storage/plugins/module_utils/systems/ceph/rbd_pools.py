"""Pools of block devices, from one monitor's host. An image is made and grown, and never shrunk or deleted."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator
from functools import partial

from ...core.faults import raise_all
from ...core.plan.ceph import CephCluster
from ...core.run import Run
from ...core.wording import format_size, some, to_leave
from . import admin, notes, pools, rbd_keys, sessions
from .admin import Admin
from .rbd_keys import Request, data_pool

_SETTING = "lab_ceph.rbd"
_MIB = 2**20
_RESIZE_SECONDS = 1800
_size = partial(format_size, binary=True)


def converge(run: Run, cluster: CephCluster, leave_behind: list[str], requests: dict[str, Request]) -> None:
    """With `requests`, it only answers those."""
    if run.check_mode and not admin.can_connect():
        for name, pool in cluster["rbd"].items():
            run.report([f"make the pool {name}", *(_making(name, *image) for image in pool["images"].items())])
        return
    with admin.connect() as ceph:
        made = notes.require(ceph)["pools"]
        sessions.admit_lab(run, ceph, cluster)
        if requests:
            rbd_keys.serve(run, ceph, cluster, requests, made)
            return
        rbd_keys.revoke_retired(run, ceph, cluster)
        live = _live_images(ceph, cluster)
        raise_all(_objections(ceph, cluster, live, leave_behind))
        for name in cluster["rbd"]:
            _keep_pool(run, ceph, cluster, name)
            keep_images(run, ceph, cluster, name, live.get(name, {}))
        rbd_keys.revoke_unplanned(run, ceph, cluster)


def objections(ceph: Admin, cluster: CephCluster, leave_behind: Collection[str]) -> Iterator[str]:
    return _objections(ceph, cluster, _live_images(ceph, cluster), leave_behind)


def _live_images(ceph: Admin, cluster: CephCluster) -> dict[str, dict[str, int]]:
    """Of each planned pool that we have made."""
    ours = notes.require(ceph)["pools"].keys() & set(ceph.ask("osd", "pool", "ls"))
    return {name: images_in(ceph, name) for name in cluster["rbd"] if name in ours}


def _objections(
    ceph: Admin, cluster: CephCluster, live: dict[str, dict[str, int]], leave_behind: Collection[str]
) -> Iterator[str]:
    existing: set[str] = set(ceph.ask("osd", "pool", "ls"))
    for name in sorted(existing.intersection(cluster["rbd"]) - live.keys()):
        yield f"The pool {name} was not made by Mountwright. Use another name in {_SETTING}."
    yield from shrinking(cluster, live)
    yield from _stranded(ceph, existing - {*cluster["rbd"], *leave_behind})


def images_in(ceph: Admin, pool: str, seconds: int = admin.SECONDS) -> dict[str, int]:
    listed = json.loads(ceph.execute("rbd", "ls", "--long", "--format=json", f"--pool={pool}", seconds=seconds).text)
    return {each["image"]: each["size"] for each in listed if "snapshot" not in each}


def shrinking(cluster: CephCluster, live: dict[str, dict[str, int]]) -> Iterator[str]:
    for pool, images in live.items():
        for image, size in cluster["rbd"][pool]["images"].items():
            if images.get(image, 0) > size:
                yield (
                    f"The image {pool}/{image} has {_size(images[image])}, and cutting it to {_size(size)} would "
                    f"destroy data. Write `{image}: {-(-images[image] // _MIB)} MiB`, or more, in {_SETTING}.{pool}."
                )


def keep_images(run: Run, ceph: Admin, cluster: CephCluster, pool: str, live: dict[str, int]) -> None:
    for image, size in cluster["rbd"][pool]["images"].items():
        words = [f"{pool}/{image}", f"--size={size // _MIB}M"]
        if image not in live:
            words += [f"--data-pool={apart}"] if (apart := data_pool(cluster, pool)) else []
            run.do(_making(pool, image, size), partial(ceph.execute, "rbd", "create", *words))
        elif live[image] < size:
            grow = partial(ceph.execute, "rbd", "resize", "--no-progress", *words, seconds=_RESIZE_SECONDS)
            run.do(f"grow the image {pool}/{image} to {_size(size)}", grow)


def _making(pool: str, image: str, size: int) -> str:
    return f"make the image {pool}/{image}, of {_size(size)}"


def _keep_pool(run: Run, ceph: Admin, cluster: CephCluster, name: str) -> None:
    apart = data_pool(cluster, name)
    pools.keep(run, ceph, cluster, name, "rbd", "metadata" if apart else "data")
    if apart:
        pools.keep(run, ceph, cluster, apart, "rbd", "data")


def _stranded(ceph: Admin, unplanned: Collection[str]) -> Iterator[str]:
    """A pool to which no host has a key is the administrator's alone, and stays within their reach."""
    holders: dict[str, list[str]] = {}
    for key in rbd_keys.issued(ceph):
        if key.pool in unplanned:
            holders.setdefault(key.pool, []).append(key.host)
    for pool, hosts in holders.items():
        if images := images_in(ceph, pool):
            yield (
                f"The pool {pool} holds {some(images)}, and would be out of reach for {some(hosts)}. Keep `{pool}:` in "
                f"{_SETTING}. {to_leave(pool)}"
            )
