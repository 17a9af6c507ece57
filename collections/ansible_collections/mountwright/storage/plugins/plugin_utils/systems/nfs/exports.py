"""What each NFS server offers: folders, exports and listeners."""

from collections.abc import Iterator, Mapping
from ipaddress import IPv4Network
from itertools import product

from ....module_utils.core.plan.nfs import Export
from ....module_utils.core.plan.snapshots import SnapshotShare, place_of
from ....module_utils.core.plan.systems import SomeDuties
from ....module_utils.systems.nfs.nfs_options import SECURITY
from ...core.problems import Problems
from ...ground.links import PlannedLink
from ...ground.shares import PlannedShare
from ...ground.system import Ground
from ...lab import Host
from .mounts import PlannedMount
from .other_clients import other_clients_of

_SYSTEM_FILESYSTEMS = ("/", "/home", "/opt", "/var")


def plan_nfs_server(
    host: Host,
    ground: Ground,
    mounts: dict[str, list[PlannedMount]],
    snapshots: Mapping[str, SnapshotShare],
    problems: Problems,
) -> SomeDuties:
    own = [share for share in ground.shares if share.volume_mount and share.server == host.name]
    allowed: dict[tuple[str, bool, bool], list[PlannedLink]] = {}
    subnets: set[IPv4Network] = set()
    rdma_required: dict[str, bool] = {}
    for client, client_mounts in mounts.items():
        for mount in client_mounts:
            route = mount.route
            if mount.share.volume_mount and mount.share.server == host.name and route.link:
                is_confined = _needs_confining(client, mount.share, own)
                own_links = [way.here for way in route.ways]
                allowed.setdefault((mount.share.name, mount.writable, is_confined), []).extend(own_links)
                subnets.update(link.network.subnet for link in own_links)
                if route.options.transport == "rdma":
                    rdma_required[route.address] = rdma_required.get(route.address) or not route.options.fallback
    exports = []
    for share in own:
        for writable, is_confined in product((False, True), repeat=2):
            if links := allowed.get((share.name, writable, is_confined)):
                addresses = [str(address) for address in sorted(link.address for link in links)]
                exports.append(_export(share, addresses, writable, is_confined))
        for other in other_clients_of(share, ground, problems):
            writable = other.access == "read-write"
            exports.append(_export(share, [other.address], writable, is_confined=True, trusts_root=other.root))
            subnets.add(IPv4Network(other.address))
    return {
        "folders": [ground.folder_of(share) for share in own],
        "snapshots": [snapshots[share.name] for share in own if share.name in snapshots],
        "exports": [*exports, *_of_snapshots(exports, snapshots)],
        "nfs_server": {
            "threads": host.nfs_server.threads,
            "keep_old_versions": host.nfs_server.keep_old_versions,
            "subnets": [str(subnet) for subnet in sorted(subnets)],
            "rdma": [{"address": address, "required": rdma_required[address]} for address in sorted(rdma_required)],
        },
    }


def _needs_confining(client: str, share: PlannedShare, own: list[PlannedShare]) -> bool:
    """Without `subtree_check`, a file handle of any export opens any file of its filesystem."""
    neighbours = [each for each in own if each.volume_mount == share.volume_mount]
    flavour = SECURITY.index(share.declared.security)
    return share.volume_mount in _SYSTEM_FILESYSTEMS or any(
        client not in each.clients or SECURITY.index(each.declared.security) > flavour for each in neighbours
    )


def _export(
    share: PlannedShare, clients: list[str], writable: bool, is_confined: bool, trusts_root: bool = False
) -> Export:
    return {
        "share": share.name,
        "path": share.path,
        "clients": clients,
        "options": [
            "rw" if writable else "ro",
            "sync",
            "secure",
            "no_root_squash" if trusts_root else "root_squash",
            "subtree_check" if is_confined else "no_subtree_check",
            f"sec={share.declared.security}",
            f"mountpoint={share.volume_mount}",
        ],
    }


def _of_snapshots(exports: list[Export], snapshots: Mapping[str, SnapshotShare]) -> Iterator[Export]:
    """To whoever has the share, on the same terms, and read-only."""
    for export in exports:
        if share := snapshots.get(export["share"]):
            options = ["ro" if option == "rw" else option for option in export["options"]]
            yield {**export, "path": place_of(share["volume"], share["path"]), "options": options}
