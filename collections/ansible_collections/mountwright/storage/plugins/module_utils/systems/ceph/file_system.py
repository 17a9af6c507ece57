"""CephFS itself: its pools, and a subvolume for each share. Nothing here removes one."""

from __future__ import annotations

from functools import partial
from typing import TypedDict

from ...core.commands import wait_until
from ...core.faults import Fault
from ...core.plan.ceph import CephCluster
from ...core.run import Run
from . import pools
from .admin import Admin
from .places import FILE_SYSTEM, SUBVOLUME_GROUP

METADATA, DATA, ERASURE = (f"cephfs.{FILE_SYSTEM}.{part}" for part in ("meta", "data", "erasure"))
_DEFAULT_LARGEST_FILE, _LARGEST_FILE = 2**40, 2**44
_SECONDS = 900


class _Listed(TypedDict):
    name: str
    data_pools: list[str]


def keep(run: Run, ceph: Admin, cluster: CephCluster) -> bool:
    """Whether it was there, or is now. In check mode it may not be."""
    # Every file has a small object in the first data pool, which erasure coding would make slow.
    is_erasure = bool(cluster["data"]["erasure"])
    pools.keep(run, ceph, cluster, METADATA, "cephfs", "metadata")
    pools.keep(run, ceph, cluster, DATA, "cephfs", "metadata" if is_erasure else "data")
    if is_erasure:
        pools.keep(run, ceph, cluster, ERASURE, "cephfs", "data")
    if not (found := _find(ceph)):
        run.do(f"make the file system {FILE_SYSTEM}", partial(ceph.tell, "fs", "new", FILE_SYSTEM, METADATA, DATA))
    if is_erasure and not (found and ERASURE in found["data_pools"]):
        run.do(f"add the pool {ERASURE} to it", partial(ceph.tell, "fs", "add_data_pool", FILE_SYSTEM, ERASURE))
    if not found or ceph.ask("fs", "get", FILE_SYSTEM)["mdsmap"]["max_file_size"] == _DEFAULT_LARGEST_FILE:
        raise_limit = partial(ceph.tell, "fs", "set", FILE_SYSTEM, "max_file_size", str(_LARGEST_FILE))
        run.do("allow files of up to 16 TiB in CephFS", raise_limit)
    if run.check_mode and not found:
        return False
    if not wait_until(partial(_is_active, ceph), _SECONDS, pause=3):
        raise Fault(f"CephFS has no active metadata server after {_SECONDS} s. See `cephadm shell -- ceph status`.")
    return True


def keep_subvolumes(run: Run, ceph: Admin, cluster: CephCluster) -> None:
    """Each is made once and bare, since a repeat resets its mode. Owner, mode and quota are set through ROOT."""
    group = f"--group_name={SUBVOLUME_GROUP}"
    has_group = {"name": SUBVOLUME_GROUP} in ceph.ask("fs", "subvolumegroup", "ls", FILE_SYSTEM)
    present = [each["name"] for each in ceph.ask("fs", "subvolume", "ls", FILE_SYSTEM, group)] if has_group else []
    pool = ERASURE if cluster["data"]["erasure"] else DATA

    def make(share: str) -> None:
        if not has_group:
            ceph.tell("fs", "subvolumegroup", "create", FILE_SYSTEM, SUBVOLUME_GROUP)
        ceph.tell(
            "fs", "subvolume", "create", FILE_SYSTEM, share, group, f"--pool_layout={pool}", "--namespace_isolated"
        )

    for share in (folder["share"] for folder in cluster["folders"]):
        if share not in present:
            run.do(making(share), partial(make, share))


def making(share: str) -> str:
    return f"make share {share} in CephFS"


def _find(ceph: Admin) -> _Listed | None:
    listed: list[_Listed] = ceph.ask("fs", "ls")
    return next((each for each in listed if each["name"] == FILE_SYSTEM), None)


def _is_active(ceph: Admin) -> bool:
    servers = ceph.ask("fs", "get", FILE_SYSTEM)["mdsmap"]["info"].values()
    return any((each["rank"], each["state"]) == (0, "up:active") for each in servers)
