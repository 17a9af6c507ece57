"""NFS's part of the plan."""

from collections.abc import Iterator

from ....module_utils.core.plan.lab import Plan
from ....module_utils.core.plan.systems import SomeDuties
from ...core.problems import Problems
from ...ground.ceilings import DataPath
from ...ground.system import Ground, Part
from ...lab import Lab
from .exports import plan_nfs_server
from .mounts import MountPlanner, PlannedMount
from .snapshots import plan_snapshots


def plan_nfs(lab: Lab, ground: Ground, problems: Problems) -> Part:
    mounts = MountPlanner(lab, ground.links, ground.shares, problems).plan()
    rdma_hosts = set()
    for client, own in mounts.items():
        for mount in own:
            if mount.route.options.transport == "rdma":
                rdma_hosts.add(client)
                if mount.share.volume_mount:
                    rdma_hosts.add(mount.share.server)
    _refuse_elsewhere(lab, problems)
    snapshots = plan_snapshots(lab, ground, problems)
    hosts: dict[str, SomeDuties] = {
        name: plan_nfs_server(lab.hosts[name], ground, mounts, snapshots, problems) for name in lab.group("nfs_servers")
    }
    for client, own in mounts.items():
        of_snapshots = [
            mount.of_snapshots(snapshots[mount.share.name]) for mount in own if mount.share.name in snapshots
        ]
        hosts.setdefault(client, {})["snapshot_mounts"] = of_snapshots
    return Part(
        hosts=hosts,
        mounts={client: [mount.as_json() for mount in own] for client, own in mounts.items()},
        data_paths=list(_data_paths(ground, mounts)),
        rdma_hosts=rdma_hosts,
    )


def _refuse_elsewhere(lab: Lab, problems: Problems) -> None:
    for name, share in lab.shares.items():
        for key in ("snapshots", "other_clients"):
            if (share.type != "nfs" or share.source) and (value := getattr(share, key)):
                reason = "only a share on one of our own NFS servers can have them"
                problems.error(f"lab_shares.{name}.{key}", reason, "Remove it.", found=value)


def _data_paths(ground: Ground, mounts: dict[str, list[PlannedMount]]) -> Iterator[DataPath]:
    """One for each volume that other hosts mount."""
    for server, volumes in ground.volumes.items():
        for name, volume in volumes.items():
            shares = [
                each.name for each in ground.shares if (each.server, each.volume_mount) == (server, volume["mount"])
            ]
            routes = {
                client: mount.route
                for client, own in mounts.items()
                for mount in own
                if mount.share.name in shares and client != server
            }
            if routes:
                first = {client: route.address for client, route in routes.items()}
                further = {client: [str(way.there.address) for way in routes[client].trunk[1:]] for client in routes}
                ends = [(server, address) for address in sorted(set(first.values()).union(*further.values()))]
                yield DataPath(f"{server}:{name}", shares, first, ends, [volume], further)


def usable_bytes(plan: Plan) -> list[int | None]:
    volumes = [volume for host in plan["hosts"].values() if not host["retired"] for volume in host["volumes"].values()]
    return [volume["usable_bytes"] for volume in volumes if not volume["beegfs"]]
