"""One answer for the whole run. It is final once the hosts have answered the questions that it raised."""

from dataclasses import dataclass

from ...module_utils.changes.moving.route import PAUSED
from ...module_utils.net.trunk_service import SERVICE as TRUNK_SERVICE
from ...module_utils.systems.beegfs.places import ROOT as BEEGFS_ROOT
from . import interruptions, stranded_folders
from .scene import Scene, bare


@dataclass(frozen=True)
class Verdict:
    objections: list[str]
    releases: dict[str, list[str]]
    """By client, the mount points to let go of before anything else changes, and the service of its trunks."""
    changes_addresses: bool
    former_servers: list[str]
    """Hosts that left `nfs_servers` and still export."""
    inodes: dict[str, int]
    """By source, that of the folder which a mount must hold. Zero for one that is yet to be made."""


def judge(scene: Scene) -> Verdict:
    moves = stranded_folders.moves(scene)
    found = list(interruptions.interruptions(scene, moves))
    objections = [stranded_folders.objection(scene, move) for move in moves]
    objections += interruptions.objections(scene, found)
    if not scene.is_retiring:
        # To let go of a mount is to stop its automount, which fails all who wait there.
        objections += [f"{host}: {PAUSED}" for host, survey in scene.surveys.items() if survey["is_paused"]]
    releases: dict[str, list[str]] = {}
    for each in found:
        releases.setdefault(each.host, []).append(each.mount["path"])
    for host in {each.host for each in found if each.changes_address and each.mount["type"] == "beegfs"}:
        releases[host].append(BEEGFS_ROOT)
    for host in interruptions.narrowed_trunks(scene):
        scene.require_answer(host)
        releases.setdefault(host, []).append(TRUNK_SERVICE)
    former_servers = []
    if "shares" in scene.steps:
        for host, survey in scene.surveys.items():
            objections += [f"{host}: {each}" for each in survey["export_objections"]]
            if survey["has_exported"] and not scene.plan["hosts"][host]["nfs_server"]:
                former_servers.append(host)
    return Verdict(
        objections=list(dict.fromkeys(filter(None, objections))),
        releases=releases,
        changes_addresses=any(each.changes_address for each in found),
        former_servers=former_servers,
        inodes=_inodes(scene),
    )


def _inodes(scene: Scene) -> dict[str, int]:
    return {
        f"{bare(link['address'])}:{path}": folder["inode"]
        for host, survey in scene.surveys.items()
        for path, folder in survey["planned"].items()
        if folder and (folder["inode"] or "shares" in scene.steps) and scene.plan["hosts"][host]["nfs_server"]
        for link in scene.plan["hosts"][host]["links"]
    }
