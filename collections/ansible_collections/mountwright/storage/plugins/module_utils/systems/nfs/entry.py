"""NFS in the hosts' list of storage systems."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from ...core.faults import Fault
from ...core.options import as_mapping
from ...core.plan.hosts import HostPlan
from ...core.plan.systems import ClustersForHosts
from ...core.system import Roster, Sample, System, Transports
from ...core.verdicts import Check
from ...host.mount_table import mounted_at
from . import client_checks, exports, identity, reboot, trunks


def _server_checks(host: HostPlan, roster: Roster | None) -> Iterator[Check]:
    if not (server := host["nfs_server"]):
        return
    from ...disks.filesystem_checks import if_mounted
    from ...shares import personal_folders, quota_checks, served, unserved
    from . import server_checks

    exported = [export["path"] for export in host["exports"]]
    for folder in host["folders"]:
        share, volume = folder["share"], folder["volume"]
        yield "folder", share, partial(if_mounted, volume, partial(served.check, folder))
        yield "submounts", share, partial(unserved.under_share, folder, exported)
        if folder["quota_bytes"]:
            yield "quota", share, partial(if_mounted, volume, partial(quota_checks.share, folder))
        if folder["per_user"]:
            yield "quota", f"people in {share}", partial(if_mounted, volume, partial(quota_checks.people, folder))
        if folder["per_user"] and roster:
            yield "folders", share, partial(personal_folders.check, folder, roster.people)
    yield "listener", "tcp", server_checks.tcp_listener
    for each in server["rdma"]:
        check = partial(server_checks.rdma_listener, each["address"], each["required"])
        yield "listener", f"rdma {each['address']}", check
    yield "exports", "all", partial(server_checks.export_table, host["exports"])


def _client_checks(host: HostPlan, clusters: ClustersForHosts, roster: Roster | None) -> Iterator[Check]:
    own = [mount for mount in host["mounts"] if mount["type"] == "nfs"]
    of_snapshots = host.get("snapshot_mounts", [])
    mounts = client_checks.MountChecks(own + of_snapshots, is_quick=roster is None)
    for server, mtu in client_checks.neighbours(own, host["links"]):
        yield "frames", server, partial(mounts.frames, server, mtu)
    if own:
        yield "identity", "nfs", partial(identity.check_nfs_id, host["name"])
    for mount in own:
        yield "mount", mount["path"], partial(mounts.mount, mount)
        if roster and mount["path"] in mounts.usable:
            yield "use", mount["path"], partial(mounts.use, mount, roster.users)
    for mount in of_snapshots:
        yield "snapshots", mount["path"], partial(mounts.snapshots, mount)
    for trunk in trunks.trunks_of(own):
        yield "trunk", trunk["links"][0]["server"], partial(trunks.check, trunk, mounts.seconds)


def _metrics(host: HostPlan, clusters: ClustersForHosts) -> Iterator[Sample]:
    from ...shares import quota_checks

    for folder in host["folders"]:
        if mounted_at(folder["volume"]):
            with suppress(Fault, OSError):  # the volume's own check tells of it
                yield from quota_checks.samples(folder)


def _is_installed() -> bool:
    return exports.DROP_IN.exists()


SYSTEM = System(
    name="nfs",
    server_checks=_server_checks,
    checks=_client_checks,
    metrics=_metrics,
    is_installed=_is_installed,
    before_reboot=lambda plan, _clusters: reboot.findings(plan),
    transports=Transports(
        planned=lambda options, _: as_mapping(options)["proto"], live=lambda options: options.get("proto")
    ),
)
