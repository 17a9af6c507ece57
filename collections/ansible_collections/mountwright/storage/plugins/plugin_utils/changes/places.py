"""Where each share's files are today, and where the plan has them."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...module_utils.core.plan.snapshots import is_place
from ...module_utils.shares.findings import Folder
from ...module_utils.systems.beegfs.places import ROOT as BEEGFS_ROOT
from ...module_utils.systems.ceph.subvolumes import SHARES as CEPHFS_SHARES
from ...module_utils.systems.lustre.places import ROOT as LUSTRE_ROOT
from .scene import Scene, folder_in, folder_of, mounts_of_shares

_TOPS = {"BeeGFS": BEEGFS_ROOT, "CephFS": CEPHFS_SHARES, "Lustre": LUSTRE_ROOT}
"""Where a host that can look into such a file system finds its shares."""


@dataclass(frozen=True)
class Place:
    share: str
    server: str
    """One of our hosts, one of `CLUSTERS`, or the address of another server."""
    path: str
    mount_points: frozenset[str]
    seen_from: str | None = None
    folder: Folder | None = None
    """None if no host of this run can look at it."""

    def __str__(self) -> str:
        if top := _TOPS.get(self.server):
            return f"the folder {self.path.removeprefix(f'{top}/')} of {self.server}"
        return f"{self.path} on {self.server}"

    def is_folder_of(self, other: "Place") -> bool:
        if self.server != other.server:
            return False
        # By inode, since a volume can be mounted elsewhere, and another in its place.
        if self.server not in _TOPS and self.folder and other.folder and self.folder["inode"]:
            return (self.folder["device"], self.folder["inode"]) == (other.folder["device"], other.folder["inode"])
        return self.path == other.path


def planned_places(scene: Scene) -> list[Place]:
    mounts = [mount for host in scene.plan["hosts"].values() for mount in host["mounts"]]
    points = {mount["share"]: frozenset([mount["path"]]) for mount in mounts}
    folders = [(name, folder) for name, host in scene.plan["hosts"].items() for folder in host["folders"]]
    if cluster := scene.plan["beegfs"]:
        folders += [("BeeGFS", folder) for folder in cluster["folders"]]
    if ceph := scene.plan["ceph"]:
        folders += [("CephFS", folder) for folder in ceph["folders"]]
    if system := scene.plan["lustre"] and scene.plan["lustre"]["file_system"]:
        folders += [("Lustre", folder) for folder in system["folders"]]
    places: dict[str, Place] = {}
    for server, folder in folders:
        share, path = folder["share"], folder["path"]
        if server == "BeeGFS" and path != f"{BEEGFS_ROOT}/{share}":
            continue  # a folder inside a share, with a stripe pattern of its own
        hosts = [host for host, survey in scene.surveys.items() if survey["planned"].get(path)]
        host = next((host for host in hosts if server in (host, *_TOPS)), None)
        found = scene.surveys[host]["planned"][path] if host else None
        places[share] = Place(share, server, path, points.get(share, frozenset()), host, found)
    for mount in mounts:
        if mount["share"] not in places:
            address, path = mount["source"].partition(":/")[0], folder_in(mount["source"])
            places[mount["share"]] = Place(mount["share"], address, path, points[mount["share"]])
    return list(places.values())


def served_places(scene: Scene) -> list[Place]:
    """By the records of our servers and clusters."""
    points: dict[tuple[str | None, str], set[str]] = {}
    names: dict[tuple[str | None, str], str] = {}
    for survey in scene.surveys.values():
        for mount in mounts_of_shares(survey):
            key = scene.server_of(mount), folder_of(mount)
            points.setdefault(key, set()).add(mount["path"])
            names[key] = mount["share"]
    places: dict[tuple[str, str], Place] = {}
    for host, server, share, path in _records(scene):
        found, known = scene.surveys[host]["folders"][path], places.get((server, path))
        if not (known and known.folder):
            places[server, path] = Place(share, server, path, frozenset(points.get((server, path), ())), host, found)
    # A reinstalled server knows nothing until its volumes are mounted, but its clients do.
    reinstalled = [name for name, survey in scene.surveys.items() if not survey["has_exported"]]
    # So they do if no host of this run can look into CephFS or Lustre.
    unseen = [] if any("cephfs_users" in survey for survey in scene.surveys.values()) else ["CephFS"]
    unseen += [] if any(server == "Lustre" for server, _ in places) else ["Lustre"]
    for (owner, path), share in names.items():
        if owner and (owner in unseen or (owner in reinstalled and scene.plan["hosts"][owner]["nfs_server"])):
            places.setdefault((owner, path), Place(share, owner, path, frozenset(points[owner, path])))
    return list(places.values())


def _records(scene: Scene) -> Iterator[tuple[str, str, str, str]]:
    for host, survey in scene.surveys.items():
        for each in survey["served"]:
            server = next((name for name, top in _TOPS.items() if each["path"].startswith(f"{top}/")), host)
            if not is_place(each["path"]):
                yield host, server, each["share"], each["path"]
