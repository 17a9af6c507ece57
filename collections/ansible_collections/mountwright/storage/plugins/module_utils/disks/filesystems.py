"""How each kind of volume is formatted and mounted."""

from __future__ import annotations

from pathlib import Path

from ..core.files import read
from ..core.plan.volumes import Drive, Volume
from . import arrays
from .volume_survey import Survey

_FOR_BEEGFS_STORAGE = ["logbufs=8", "logbsize=256k", "largeio", "swalloc", "allocsize=131072k"]
_LARGE_JOURNAL_FROM = 8 * 2**30


def mount_options(survey: Survey, stripe_bytes: list[int] | None) -> list[str]:
    stripe = [f"sunit={stripe_bytes[0] // 512}", f"swidth={stripe_bytes[1] // 512}"] if stripe_bytes else []
    if survey.target_role == "meta":
        return ["noatime", "sync"] if needs_sync(survey.volume) else ["noatime"]
    if survey.target_role:
        return ["noatime", *_FOR_BEEGFS_STORAGE, *stripe]
    return ["noatime"] if survey.is_drive else ["prjquota", "noatime", *stripe]


def needs_sync(volume: Volume | Drive) -> bool:
    """BeeGFS's metadata service never calls fsync. `dirsync` would miss the attributes that hold all but the name."""
    if "beegfs" in volume and (target := volume["beegfs"]):
        return target["role"] == "meta" and target.get("sync", True)  # the role's arguments may be written out
    return False


def stripe_width(survey: Survey, backing: str) -> int:
    """In chunks. `backing` is the array or the ready device, beneath any encryption."""
    chunk = survey.volume["chunk_bytes"]
    return max(survey.volume["data_disks"] or arrays.stripe_bytes(backing) // chunk, 1) if chunk else 1


def command(survey: Survey, uuid: str, device: str, backing: str) -> list[str]:
    """Neither discards, which can take hours on a parity array."""
    if survey.filesystem == "ext4":
        size = 512 * int(read(f"/sys/class/block/{Path(device).resolve().name}/size"))
        # BeeGFS keeps a file's metadata in an extended attribute, which fits inside an inode of 512 bytes.
        options = ["-i", "2048", "-I", "512", *(["-J", "size=400"] if size >= _LARGE_JOURNAL_FROM else [])]
        return ["mkfs.ext4", "-qF", "-E", "nodiscard", "-L", survey.label, "-U", uuid, *options, device]
    options = ["-f", "-K", "-L", survey.label, "-m", f"uuid={uuid}"]
    # Said outright, since mkfs.xfs ignores the stripe that a small array reports.
    if chunk := survey.volume["chunk_bytes"]:
        options += ["-d", f"su={chunk},sw={stripe_width(survey, backing)}"]
    return ["mkfs.xfs", *options, device]
