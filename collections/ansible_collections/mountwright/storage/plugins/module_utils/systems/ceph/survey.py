"""What one server tells the controller before anything changes."""

from __future__ import annotations

import re
import socket
from typing import TypedDict

from ...core.faults import Fault
from ...core.files import read
from ...core.plan.ceph import CephCluster
from ...core.run import Run
from . import admin, cephadm, osd_disks, overview, progress
from .osd_disks import Osd, SeenDisk
from .overview import Overview
from .places import ADMIN_KEYRING, DAEMONS, SETTINGS

_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


class Survey(TypedDict):
    hostname: str
    clusters: list[str]
    """Those that it has daemons or settings of."""
    unfinished_cluster: str | None
    daemons: dict[str, bool]
    """Whether each was deployed to the end."""
    monitor_addresses: list[str]
    """As its own monitor last knew them, for a cluster that does not answer."""
    settings: list[str]
    """The files that cephadm writes on a monitor's host, where they exist."""
    can_connect: bool
    disks: dict[str, SeenDisk]
    every_osd: list[Osd]
    overview: Overview | None
    trouble: str | None
    """Why the cluster gave no overview."""


def survey(run: Run, cluster: CephCluster, host: str, erase: list[str], asks: bool) -> None:
    found = describe(cluster, host, erase)
    if asks and found["can_connect"]:
        try:
            with admin.connect() as ceph:
                found["overview"] = overview.of(ceph)
        except Fault as fault:
            found["trouble"] = str(fault)
    run.result["survey"] = found


def look_at_disks(cluster: CephCluster, host: str, erase: list[str]) -> dict[str, SeenDisk]:
    begun = progress.unfinished()
    return {path: osd_disks.look(path, begun.get(path), path in erase) for path in cluster["servers"][host]["disks"]}


def describe(cluster: CephCluster, host: str, erase: list[str]) -> Survey:
    cephadm.await_earlier_call()
    folders = [
        folder
        for folder in sorted(DAEMONS.glob("*/*.*"))
        if re.fullmatch(_UUID, folder.parent.name) and folder.is_dir()
    ]
    clusters = {folder.parent.name for folder in folders}
    clusters.update(re.findall(rf"^\s*fsid\s*=\s*({_UUID})", read(SETTINGS / "ceph.conf"), re.MULTILINE))
    return Survey(
        hostname=socket.gethostname(),
        clusters=sorted(clusters),
        unfinished_cluster=progress.unfinished().get(progress.BOOTSTRAP),
        daemons={folder.name: (folder / "unit.configured").exists() for folder in folders},
        monitor_addresses=re.findall(
            r"v2:\[?([0-9a-f.:]+?)\]?:3300", "".join(map(read, DAEMONS.glob("*/mon.*/config")))
        ),
        settings=[str(path) for path in (SETTINGS / "ceph.conf", ADMIN_KEYRING) if path.exists()],
        can_connect=admin.can_connect() and (SETTINGS / "ceph.conf").exists(),
        disks=look_at_disks(cluster, host, erase),
        every_osd=osd_disks.every_osd(),
        overview=None,
        trouble=None,
    )
