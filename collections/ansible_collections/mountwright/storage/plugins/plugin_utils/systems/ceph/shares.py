"""Shares of `type: cephfs`: a subvolume each, and their mounts."""

from pathlib import PurePosixPath

from ....module_utils.core.plan.ceph import CephFolder
from ....module_utils.core.plan.shares import Mount
from ....module_utils.systems.ceph.places import ROOT
from ....module_utils.systems.ceph.subvolumes import planned_path
from ...core.problems import Problems
from ...core.spellings import format_size
from ...ground.paths import overlap
from ...ground.shares import Place, PlannedShare, ShareCheck
from ...ground.system import Ground
from ...ground.volumes import Volumes
from ...lab import Lab


def place_share(check: ShareCheck, _volumes: Volumes) -> Place:
    for key in ("server", "volume", "path", "source"):
        if value := getattr(check.share, key):
            check.refuse(key, "a CephFS share is a subvolume of its name, spread over all disks", "Remove it.", value)
    if check.share.stripe is not None:
        check.refuse("stripe", "CephFS spreads every file over all disks by itself", "Remove it.")
    if check.share.per_user and check.share.snapshots is None:
        reason = "a share on Ceph has no snapshots, which people's folders on NFS have by default"
        check.problems.warn(f"{check.path}.snapshots", reason, "Keep a backup, and set it to `false`.")
    return Place("Ceph", planned_path(check.name), ROOT)


def check_shares(lab: Lab, shares: list[PlannedShare], usable: int | None, problems: Problems) -> None:
    private = str(PurePosixPath(ROOT).parent)
    for name, share in lab.shares.items():
        if shares and overlap(share.mount, private) and not problems.reported(f"lab_shares.{name}.mount"):
            reason = f"Ceph itself is mounted in {private}"
            problems.error(f"lab_shares.{name}.mount", reason, "Use another folder.", found=share.mount)
    allowed = sum(share.declared.quota or 0 for share in shares)
    if usable and allowed > usable:
        reason = f"its shares' quotas add up to {format_size(allowed)}, and it holds {format_size(usable)}"
        fix = "When it is full, every share stops taking writes. Lower some, or watch `mountwright usage`."
        problems.warn("lab_ceph", reason, fix, kind="overcommitted")


def folder_of(ground: Ground, share: PlannedShare) -> CephFolder:
    return {**ground.folder_of(share), "clients": sorted(share.clients), "writers": sorted(share.writers)}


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
