"""Which shares have snapshots, and where their clients find them."""

from collections.abc import Mapping

from ....module_utils.core.plan.snapshots import Keep, SnapshotShare
from ...core import spellings
from ...core.problems import Problems
from ...core.reader import Reader
from ...ground.paths import SYSTEM_DISK, overlap, volumes_collide
from ...ground.shares import PlannedShare
from ...ground.system import Ground
from ...lab import Lab
from .settings import Snapshots

_DEFAULT = Snapshots(daily=7)


def mount_point(share: PlannedShare) -> str:
    """Beside the share, so that nothing that walks the share meets them."""
    return f"{share.declared.mount}-snapshots"


def plan_snapshots(lab: Lab, ground: Ground, problems: Problems) -> dict[str, SnapshotShare]:
    planned: dict[str, SnapshotShare] = {}
    for share in ground.shares:
        if not share.volume_mount or not (keep := _keep(share, problems)):
            continue
        if obstacle := _obstacle(share, lab, ground):
            # A lab that never asked for them is told, and goes on working.
            report = problems.warn if share.declared.snapshots is None else problems.error
            reason, fix = obstacle
            report(
                f"lab_shares.{share.name}.snapshots",
                f"this share cannot have snapshots: {reason}",
                f"{fix}, or set `false`.",
            )
            continue
        planned[share.name] = {
            "share": share.name,
            "path": share.path,
            "volume": share.volume_mount,
            "per_user": share.declared.per_user,
            "keep": keep,
        }
    return planned


def _keep(share: PlannedShare, problems: Problems) -> Keep | None:
    given, path, reader = share.declared.snapshots, f"lab_shares.{share.name}.snapshots", Reader(problems, None)
    if given is None:
        counts = _DEFAULT if share.declared.per_user and share.volume_mount != SYSTEM_DISK else None
    elif isinstance(given, Mapping):
        counts = reader.entry(Snapshots, given, path)
    else:
        counts = _DEFAULT if reader.value(_switch, given, path) else None
    if not counts or not (counts.hourly or counts.daily or counts.weekly):
        return None
    return {"hourly": counts.hourly, "daily": counts.daily, "weekly": counts.weekly}


def _switch(value: object) -> bool:
    if str(value).strip().lower() not in ("true", "yes", "on", "false", "no", "off"):
        raise spellings.BadValue("this does not say which to keep", "Write counts, such as `{daily: 7}`, or false.")
    return spellings.flag(value)


def _obstacle(share: PlannedShare, lab: Lab, ground: Ground) -> tuple[str, str] | None:
    if share.path == share.volume_mount:
        return "they are stored beside its folder, and it is the whole volume", "Move it into a folder of the volume"
    point = mount_point(share)
    taken = [f"share {name}" for name, other in lab.shares.items() if overlap(other.mount, point)]
    taken += [
        f"a volume of {host}"
        for host in sorted(share.clients.intersection(ground.volumes))
        if any(volumes_collide(point, volume["mount"]) for volume in ground.volumes[host].values())
    ]
    taken += [
        f"share {each.name}" for each in ground.shares if each.server in share.clients and overlap(each.path, point)
    ]
    return (f"clients mount them at {point}, where {taken[0]} is", "Move one of the two") if taken else None
