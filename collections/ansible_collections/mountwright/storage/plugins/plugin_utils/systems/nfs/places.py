"""Where an NFS share lives: in a volume of ours, or on a server that others run."""

from ....module_utils.core.plan.snapshots import TOP
from ...core.problems import suggest
from ...core.spellings import format_size, is_lustre_source
from ...ground.paths import SYSTEM_DISK, contains
from ...ground.shares import Place, ShareCheck
from ...ground.volumes import Volumes
from . import system_disk

_SERVER_SIDE = ("server", "volume", "path", "quota", "owner", "group", "mode")


def place_share(check: ShareCheck, volumes: Volumes) -> Place | None:
    if check.share.stripe is not None:
        check.refuse("stripe", "NFS does not stripe files", "Remove it, or add `type: beegfs`.")
    return _foreign_place(check) if check.given("source") else _own_place(check, volumes)


def _foreign_place(check: ShareCheck) -> Place | None:
    for key in _SERVER_SIDE:
        if (value := getattr(check.share, key)) is not None:
            check.refuse(key, "with `source`, others run the server", f"Remove `{key}` or `source`.", value)
    if check.share.source is None:
        return None
    if is_lustre_source(check.share.source):
        check.refuse("source", "this is a Lustre source", "Add `type: lustre`.", check.share.source)
        return None
    server, _, path = check.share.source.partition(":")
    return Place(server, path, None)


def _own_place(check: ShareCheck, volumes: Volumes) -> Place | None:
    share = check.share
    for key in ("server", "volume"):
        if not check.given(key):
            check.refuse(key, "the share does not say where it is stored", "Give `server` and `volume`, or `source`.")
    if share.server is None or share.volume is None:
        return None
    if share.server not in check.lab.group("nfs_servers"):
        fix = suggest(share.server, check.lab.group("nfs_servers"), "Add the host to that group.")
        check.refuse("server", "no such host is in nfs_servers", fix, share.server)
        return None
    volume = volumes[share.server].get(share.volume)
    if volume is None:
        broken = ("lab_volumes", f"lab_volumes.{share.volume}", f"lab_volumes.{share.volume}.mount")
        if not any(check.problems.reported(path, share.server) for path in broken):
            fix = suggest(share.volume, volumes[share.server], "Declare it in the server's lab_volumes.")
            check.refuse("volume", f"{share.server} has no such volume for NFS", fix, share.volume)
        return None
    if check.lab.hosts[share.server].volumes[share.volume].beegfs is not None:
        check.refuse("volume", "it is a BeeGFS target", "Use another volume, or `type: beegfs`.", share.volume)
    if check.lab.hosts[share.server].volumes[share.volume].lustre is not None:
        check.refuse("volume", "it is a Lustre target", "Use another volume, or `type: lustre`.", share.volume)
    path = share.path or system_disk.default_path(volume["mount"], check.name)
    if not contains(volume["mount"], path):
        check.refuse("path", f"it lies outside volume {share.volume}", f"Start it with {volume['mount']}/.", path)
    elif contains(f"{volume['mount'].rstrip('/')}/.mountwright", path):
        check.refuse("path", "this folder holds the volume's quota record", "Choose another.", path)
    elif TOP in path.split("/"):
        check.refuse("path", "this folder holds the volume's snapshots", "Choose another.", path)
    if volume["mount"] == SYSTEM_DISK:
        system_disk.check_share(check.name, share, path, check.lab.hosts[share.server], check.problems)
    if share.quota and volume["usable_bytes"] and share.quota > volume["usable_bytes"]:
        reason = f"the volume holds only {format_size(volume['usable_bytes'])}"
        check.problems.warn(
            f"{check.path}.quota", reason, "Lower it.", found=format_size(share.quota), kind="too-large"
        )
    return Place(share.server, path, volume["mount"])
