"""Folders that the plan turns people away from, and whether their files would still be reached."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ...module_utils.core.faults import Fault
from ...module_utils.shares.contents import flaw_of_copy, is_empty
from ...module_utils.shares.findings import Folder
from ..ground.paths import contains
from .places import Place, planned_places, served_places
from .scene import CLUSTERS, Scene, folder_of, mounts_of_shares


@dataclass(frozen=True)
class Move:
    old: Place
    heirs: list[Place]
    """The planned shares that have its name or its mount point."""
    newcomers: list[Place]
    """The planned shares that nobody has had yet. One may be this one, with a new name and mount point."""


def moves(scene: Scene) -> list[Move]:
    planned, served = planned_places(scene), served_places(scene)
    # A server of this run may be yet to get its volume, and then nobody can look at the folder.
    in_this_run = [new for new in planned if new.seen_from or scene.has_in_run(new.server)]
    newcomers = [new for new in in_this_run if not any(old.is_folder_of(new) for old in served)]
    found = []
    for old in served:
        heirs = _heirs(old, planned)
        if not any(old.is_folder_of(new) for new in heirs or planned):
            found.append(Move(old, heirs, newcomers))
    return found + list(_moves_from_elsewhere(scene, in_this_run, newcomers))


def _heirs(old: Place, planned: list[Place]) -> list[Place]:
    return [new for new in planned if new.share == old.share or new.mount_points & old.mount_points]


def _moves_from_elsewhere(scene: Scene, in_this_run: list[Place], newcomers: list[Place]) -> Iterator[Move]:
    """From a server whose records this run cannot read, to a folder of ours. A client looks in its place."""
    empty = [new for new in in_this_run if new.folder and not new.folder["holds_files"]]
    seen = set()
    for host, survey in scene.surveys.items():
        for mount in mounts_of_shares(survey):
            server = scene.server_of(mount)
            if mount["source"] in seen or _has_records(scene, server):
                continue
            path, points = folder_of(mount), frozenset([mount["path"]])
            old = Place(mount["share"], server or mount["source"].partition(":/")[0], path, points, host)
            # While a server of ours is away, an empty folder may have been served ahead of the move, under --limit.
            if heirs := _heirs(old, newcomers) or (_heirs(old, empty) if server else []):
                seen.add(mount["source"])
                files = scene.finds_files(host, mount)
                if host not in scene.answers:
                    files = True  # for now, so that the listings are asked for in the same round
                folder: Folder = {"path": mount["path"], "device": 0, "inode": 0, "holds_files": bool(files)}
                yield Move(replace(old, folder=None if files is None else folder), heirs, newcomers)


def _has_records(scene: Scene, server: str | None) -> bool:
    if server is None or server not in scene.surveys:
        return server in CLUSTERS.values()
    return scene.surveys[server]["has_exported"] or scene.plan["hosts"][server]["nfs_server"] is not None


def objection(scene: Scene, move: Move) -> str | None:
    old = move.old
    if old.share in scene.leave_behind or _is_empty(scene, old):
        return None
    flaws = {new.share: _flaw(scene, old, new) for new in move.heirs or move.newcomers}
    if None in flaws.values():
        return None
    state = "holds files" if old.folder else "cannot be looked at, and may hold files"
    points = " and ".join(sorted(old.mount_points))
    loss = f"Share {old.share}: {old} {state}, which people would no longer find{points and f' at {points}'}."
    if move.heirs:
        new = move.heirs[0]
        cause = f"The inventory has share {new.share} at {new}, which {flaws[new.share]}."
        keep = f"To keep them, {_way_to_keep(scene, old, new)}. To move them, {_way_to_move(scene, old, new)}."
    else:
        cause = "The inventory has no share there."
        keep = f"To keep them, put the share back; if it has a new name, {_way_to_keep(scene, old, None)}."
    leave = f"To leave them unserved, run once with --leave-behind {old.share} (or -e lab_leave_behind={old.share})."
    return f"{loss} {cause} {keep} {leave}"


def _is_empty(scene: Scene, old: Place) -> bool:
    if old.folder is None or old.folder["holds_files"]:
        return False
    if not old.seen_from or not old.folder["inode"]:
        return True
    try:
        # So that it is looked at again once its clients have let go.
        return is_empty(*scene.listings((old.seen_from, old.folder["path"])))
    except Fault:
        return True  # not yet answered, or gone


def _flaw(scene: Scene, old: Place, new: Place) -> str | None:
    """Why the new place is no copy of the old, to follow "which"."""
    if new.folder and not new.folder["holds_files"]:
        return "is empty"
    if not (old.seen_from and old.folder and new.seen_from and new.folder):
        return "this run cannot compare with it"
    try:
        original, copy = scene.listings((old.seen_from, old.folder["path"]), (new.seen_from, new.folder["path"]))
    except Fault as fault:
        return f"could not be compared with it ({fault})"
    flaw = flaw_of_copy(original, copy)
    return flaw and f"is not a complete copy: {flaw}"


def _way_to_move(scene: Scene, old: Place, new: Place) -> str:
    if "Lustre" in (old.server, new.server):
        return 'copy them first, as "Moving a share" in docs/lustre.md says'
    hosts = scene.plan["hosts"]
    if old.share == new.share and old.server in hosts and new.server in (*hosts, *CLUSTERS.values()):
        return f"run `mountwright move-share {new.share}`"
    return "copy them first with `rsync -aHAX`"


def _way_to_keep(scene: Scene, old: Place, new: Place | None) -> str:
    share = f"share {new.share}" if new else "it"
    if old.server in CLUSTERS.values():
        kind = old.server.lower()
        return f"keep the name {old.share} and `type: {kind}`, since the name is the folder; its `mount` may change"
    if old.server not in scene.plan["hosts"]:
        return f'give {share} `source: "{old.server}:{old.path}"`, or put its server back'
    volumes = scene.plan["hosts"][old.server]["volumes"]
    holding = [name for name, volume in volumes.items() if contains(volume["mount"], old.path)]
    if not holding:
        return f"declare their volume on {old.server} as it was, and give {share} `path: {old.path}`"
    volume = max(holding, key=lambda name: len(volumes[name]["mount"]))
    if new and new.server == old.server and contains(volumes[volume]["mount"], new.path):
        return f"give {share} `path: {old.path}`"
    return f"give {share} `server: {old.server}`, `volume: {volume}` and `path: {old.path}`"
