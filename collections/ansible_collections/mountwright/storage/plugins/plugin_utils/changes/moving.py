"""The move of one share: from where the servers' records have it to where the inventory does."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ...module_utils.changes.moving.route import End, Route
from ...module_utils.core.faults import Fault, raise_all
from ...module_utils.core.options import as_mapping
from ...module_utils.core.plan.shares import Folder, Mount
from ...module_utils.core.plan.snapshots import is_place, place_of
from ...module_utils.systems.beegfs.places import ROOT as BEEGFS_ROOT
from ..core.problems import some
from ..ground.paths import contains, overlap
from . import stranded_folders
from .interruptions import withdrawn_exports
from .places import Place, planned_places
from .scene import CLUSTERS, Scene, bare, folder_of

VARIABLE = "lab_move"
_LEAST_WAIT_SECONDS = 20
"""A job that opens a file now and then is idle in between."""
_BY_HAND = "Copy it with `rsync -aHAX` while nobody writes, and run `mountwright apply`."


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid")

    share: str
    wait: int = Field(0, ge=0, le=10080)
    max_pause: int = Field(30, ge=1, le=10080)
    drop_attributes: bool = False

    @classmethod
    def of(cls, given: object) -> "Request":
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, [VARIABLE, *first["loc"]]))
            raise Fault(f"{where}: {first['msg']}. See docs/moving.md.") from None


@dataclass(frozen=True)
class Decision:
    route: Route | None
    """None if the servers have made the move, and at most the clients are left."""
    copies: bool
    """False once the old folder has been set aside."""
    pauses: dict[str, dict[str, str]]
    """By client, the mount points of the old place, with their sources."""
    new_mounts: dict[str, list[Mount]]
    server: str
    """The new one, BeeGFS or CephFS."""
    keepers: list[str]
    """For CephFS, the monitors' hosts of this run. The first does the work."""
    notes: list[str] = field(default_factory=list)


def decide(scene: Scene, request: Request) -> Decision:
    share, hosts = request.share, scene.plan["hosts"]
    if absent := [name for name, host in hosts.items() if host["nfs_server"] and name not in scene.surveys]:
        raise Fault(f"A move needs every NFS server in the run, and lacks {some(absent)}. Fix that, and run again.")
    new = next((each for each in planned_places(scene) if each.share == share), None)
    if not new or new.server not in (*hosts, *CLUSTERS.values()):
        raise Fault(f"The inventory has no share {share} on a server of its own. Give it its new place there first.")
    keepers = _cephfs_keepers(scene, new) if new.server == "CephFS" else []
    moves = stranded_folders.moves(scene)
    own = [move.old for move in moves if move.old.share == share]
    if any(each.server == "Lustre" for each in (new, *own)):
        raise Fault('`move-share` does not move into or out of Lustre. See "Moving a share" in docs/lustre.md.')
    raise_all(_other_changes(scene, share, [move.old for move in moves]))
    new_mounts = {
        name: [each for each in (*hosts[name]["mounts"], *hosts[name]["snapshot_mounts"]) if each["share"] == share]
        for name in scene.surveys
    }
    if not own:
        if not (new.folder and new.folder["holds_files"]) and not _is_served(scene, new):
            raise Fault(f"No server has share {share} anywhere else. A new share is made by `mountwright apply`.")
        return Decision(None, False, {}, new_mounts, new.server, keepers)
    old = own[0]
    if len(own) > 1 or old.server not in scene.surveys or old.seen_from != old.server:
        raise Fault(f"Share {share} is at {some(map(str, own))}, and can leave only the lab's NFS servers. {_BY_HAND}")
    if old.folder is None:
        raise Fault(f"The volume of {old} is not mounted. Mount or unlock it first.")
    if not old.folder["inode"] and not (new.folder and new.folder["inode"]):
        raise Fault(f"{old} is gone, and there is no copy at {new}. Put it back, or run `mountwright apply`.")
    route = _route(scene, request, old, new)
    # The snapshots stay behind, so their mount changes too.
    leaving = (old.path, place_of(route["source"]["volume"], old.path))
    pauses = {
        name: {
            mount["path"]: mount["source"]
            for mount in survey["mounts"]
            if scene.server_of(mount) == old.server and folder_of(mount) in leaving
        }
        for name, survey in scene.surveys.items()
    }
    pauses = {name: mounts for name, mounts in pauses.items() if mounts}
    raise_all(_not_set_up(scene, new.server, list(pauses)) if new.server in CLUSTERS.values() else ())
    return Decision(
        route, bool(old.folder["inode"]), pauses, new_mounts, new.server, keepers, list(_notes(scene, route))
    )


def _is_served(scene: Scene, place: Place) -> bool:
    if place.server == "BeeGFS":
        return any(each["source"] == place.path for survey in scene.surveys.values() for each in survey["mounts"])
    return any(each["path"] == place.path for each in scene.surveys[place.seen_from or place.server]["served"])


def _other_changes(scene: Scene, share: str, left: list[Place]) -> Iterator[str]:
    """The servers take their whole plan during the pause, when nothing else would be judged."""
    others = {each.share for each in left}
    for server, survey in scene.surveys.items():
        cut = {path for path, _ in withdrawn_exports(scene, server)}
        others |= {each["share"] for each in survey["served"] if each["path"] in cut and not is_place(each["path"])}
        yield from (f"{server}: {each}" for each in survey["export_objections"])
        if survey["leaving"]:
            yield f"The inventory also changes an address of {server}. Make that change in a run of its own."
    if others := others - {share}:
        yield f"The inventory also moves or withdraws {some(sorted(others))}. Undo that for now: one share at a time."


def _route(scene: Scene, request: Request, old: Place, new: Place) -> Route:
    hosts, to_beegfs = scene.plan["hosts"], new.server == "BeeGFS"
    host, folders = _worker(scene, new)
    folder = next(each for each in folders if each["path"] == new.path)
    source = End(host=old.server, path=old.path, volume=_volume_of(scene, old), address="")
    target = End(host=host, path=new.path, volume=BEEGFS_ROOT if to_beegfs else folder["volume"], address="")
    if old.path == source["volume"] or new.path == target["volume"]:
        raise Fault(f"A move renames the share's folder at both ends, and one is a whole volume. {_BY_HAND}")
    if old.server == host and overlap(old.path, new.path):
        raise Fault(f"{old.path} and {new.path} lie one inside the other. Give the share another `path`.")
    if old.server != host:
        source["address"], target["address"] = _addresses(scene, old.server, host)
    audit = hosts[host]["audit"]
    return Route(
        share=request.share,
        source=source,
        target=target,
        to_beegfs=to_beegfs,
        to_cephfs=new.server == "CephFS",
        cost=_cost(scene, new),
        has_quota=bool(folder["quota_bytes"] or (folder["per_user"] and folder["per_user"]["user_quota_bytes"])),
        per_user=bool(folder["per_user"]),
        has_audit_log=bool(audit and any(each["share"] == request.share for each in audit["shares"])),
        drop_attributes=request.drop_attributes,
        wait_seconds=max(60 * request.wait, _LEAST_WAIT_SECONDS),
        pause_seconds=60 * request.max_pause,
        asked=[address for address, name in scene.host_at.items() if name in scene.surveys],
    )


def _volume_of(scene: Scene, old: Place) -> str:
    served = next(each for each in scene.surveys[old.server]["served"] if each["path"] == old.path)
    exported = [as_mapping(options).get("mountpoint") for options in served["clients"].values()]
    planned = [each["mount"] for each in scene.plan["hosts"][old.server]["volumes"].values()]
    return max((each for each in (*exported, *planned, "/") if each and contains(each, old.path)), key=len)


def _has_share_of(scene: Scene, cluster: str, host: str) -> bool:
    return host in scene.surveys and any(scene.server_of(mount) == cluster for mount in scene.surveys[host]["mounts"])


def _not_set_up(scene: Scene, cluster: str, clients: list[str]) -> Iterator[str]:
    if lacking := [name for name in clients if not _has_share_of(scene, cluster, name)]:
        fix = "First give them another share of it, which may be empty."
        yield f"{cluster} is not yet set up on {some(lacking)}. {fix}"


def _worker(scene: Scene, new: Place) -> tuple[str, Sequence[Folder]]:
    """The host that makes the copy, and the folders that it keeps. In a cluster, any can go on with another's copy."""
    if new.server == "CephFS" and (ceph := scene.plan["ceph"]):
        return _cephfs_keepers(scene, new)[0], ceph["folders"]
    if new.server == "BeeGFS" and (beegfs := scene.plan["beegfs"]):
        if worker := next((name for name in beegfs["keepers"] if _has_share_of(scene, new.server, name)), None):
            return worker, beegfs["folders"]
        raise Fault(*_not_set_up(scene, new.server, beegfs["keepers"]))
    return new.server, scene.plan["hosts"][new.server]["folders"]


def _cephfs_keepers(scene: Scene, new: Place) -> list[str]:
    monitors = [name for name in ceph["monitors"] if name in scene.surveys] if (ceph := scene.plan["ceph"]) else []
    if not monitors or not all(scene.surveys[name]["planned"].get(new.path) for name in monitors):
        raise Fault(
            "CephFS does not answer on every monitor's host. See `mountwright status`. If it is new, first build it "
            "with another share, which may be empty."
        )
    return monitors


def _cost(scene: Scene, new: Place) -> float:
    """CephFS shows raw space once it has a second pool, as it does for erasure coding."""
    if new.server == "CephFS" and (ceph := scene.plan["ceph"]) and (erasure := ceph["data"]["erasure"]):
        return ceph["data"]["size"] / erasure["data"]
    return 1


def _addresses(scene: Scene, source: str, target: str) -> tuple[str, str]:
    ours, theirs = (
        {link["network"]: bare(link["address"]) for link in scene.plan["hosts"][name]["links"]}
        for name in (source, target)
    )
    if network := next((name for name in ours if name in theirs), None):
        return ours[network], theirs[network]
    raise Fault(f"{source} and {target} have no storage network in common. Give one of them a link to the other's.")


def _is_encrypted(scene: Scene, end: End) -> bool:
    volumes = scene.plan["hosts"][end["host"]]["volumes"].values()
    return any(each["mount"] == end["volume"] and each["encryption"] for each in volumes)


def _notes(scene: Scene, route: Route) -> Iterator[str]:
    was, will_be = (_is_encrypted(scene, end) for end in (route["source"], route["target"]))
    will_be |= bool(route["to_cephfs"] and (ceph := scene.plan["ceph"]) and ceph["encrypts_disks"])
    if was and not will_be and not route["to_beegfs"]:
        yield f"Share {route['share']} leaves an encrypted volume for one that is not."
    if will_be and not was:
        yield "The old copy is not encrypted, and removing it does not wipe its disks."
    if route["to_cephfs"]:
        yield "In CephFS the share has no snapshots or audit, and a sparse file counts in full for its quota."
    if route["to_beegfs"]:
        yield "In BeeGFS the share has no quotas, ACLs, snapshots or audit, and is encrypted only if its targets are."
