"""Shares of `type: cephfs`: a subvolume each, and their mounts."""

from ....module_utils.core.plan.shares import Mount
from ....module_utils.systems.ceph.places import ROOT, SUBVOLUME_GROUP
from ...ground.shares import Place, PlannedShare, ShareCheck
from ...ground.volumes import Volumes


def place_share(check: ShareCheck, _volumes: Volumes) -> Place:
    for key in ("server", "volume", "path", "source"):
        if value := getattr(check.share, key):
            check.refuse(key, "a CephFS share is a subvolume of its name, spread over all disks", "Remove it.", value)
    return Place("Ceph", f"{ROOT}/volumes/{SUBVOLUME_GROUP}/{check.name}", ROOT)


def mounts_of(host: str, shares: list[PlannedShare]) -> list[Mount]:
    return [
        {
            "type": "cephfs",
            "share": share.name,
            "path": share.declared.mount,
            "source": share.path.removeprefix(ROOT),
            "options": ["rw" if host in share.writers else "ro", "nosuid", "nodev"],
            "access": share.declared.access,
            "per_user": share.declared.per_user,
            "quota_bytes": None if share.declared.per_user else share.declared.quota,
        }
        for share in shares
        if host in share.clients
    ]
