"""What each NFS server offers: folders, exports and listeners."""

from typing import Any

from ..lab import Host
from .links import PlannedLink
from .mounts import PlannedMount
from .shares import PlannedShare

_ALWAYS = ("sync", "secure", "root_squash", "no_subtree_check")


def plan_nfs_server(host: Host, shares: list[PlannedShare], mounts: dict[str, list[PlannedMount]]) -> dict[str, Any]:
    own = [share for share in shares if share.volume_mount and share.server == host.name]
    allowed: dict[tuple[str, bool], list[PlannedLink]] = {}
    subnets = set()
    rdma_required: dict[str, bool] = {}
    for client_mounts in mounts.values():
        for mount in client_mounts:
            route = mount.route
            if mount.share.volume_mount and mount.share.server == host.name and route.link:
                allowed.setdefault((mount.share.name, mount.writable), []).append(route.link)
                subnets.add(route.link.network.subnet)
                if route.options.transport == "rdma":
                    rdma_required[route.address] = rdma_required.get(route.address) or not route.options.fallback
    return {
        "folders": [folder_of(share) for share in own],
        "exports": [
            _export(share, writable, allowed[share.name, writable])
            for share in own
            for writable in (False, True)
            if (share.name, writable) in allowed
        ],
        "nfs_server": {
            "threads": host.nfs_server.threads,
            "keep_old_versions": host.nfs_server.keep_old_versions,
            "subnets": [str(subnet) for subnet in sorted(subnets)],
            "rdma": [{"address": address, "required": rdma_required[address]} for address in sorted(rdma_required)],
        },
    }


def _export(share: PlannedShare, writable: bool, links: list[PlannedLink]) -> dict[str, Any]:
    return {
        "share": share.name,
        "path": share.path,
        "clients": [str(address) for address in sorted(link.address for link in links)],
        "options": [
            "rw" if writable else "ro",
            *_ALWAYS,
            f"sec={share.declared.security}",
            f"mountpoint={share.volume_mount}",
        ],
    }


def folder_of(share: PlannedShare) -> dict[str, Any]:
    declared = share.declared
    mode_if_written = "2775" if declared.group else "1777"
    is_written = (declared.access == "read-write" or declared.writers) and not declared.per_user
    per_user = {"user_quota_bytes": declared.user_quota, "total_bytes": declared.quota, "home": declared.home}
    return {
        "share": share.name,
        "path": share.path,
        "volume": share.volume_mount,
        "owner": declared.owner,
        "group": declared.group,
        "mode": declared.mode,
        "default_mode": mode_if_written if is_written else "0755",
        "quota_bytes": None if declared.per_user else declared.quota,
        "per_user": per_user if declared.per_user else None,
    }
