"""Where a server keeps data today, for the controller to compare with the plan before anything changes."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TypedDict

from ..core.faults import Fault
from ..core.files import OwnedFiles, read
from ..core.plan.hosts import HostPlan
from ..core.plan.volumes import Drive, Volume
from ..core.run import Run
from ..disks import arrays, handover, luks, volume_record, volumes
from ..host import systemd
from ..host.mount_table import mounted_at
from ..systems.archive import holdings as archive
from ..systems.beegfs import holdings as beegfs
from ..systems.lustre import holdings as lustre
from ..systems.minio import drives, installation


class Survey(TypedDict):
    refusal: str | None
    """What the role `volumes` would say to an edit of this server's volumes."""
    new_volumes: list[str]
    """Those that would be formatted. Known only after an edit, or where a BeeGFS target is not mounted."""
    dropped_while_locked: list[str]
    """Encrypted volumes and drives that the plan lacks, and that nobody can look into."""
    archive: archive.Archive | None
    lustre: lustre.Holdings | None
    has_minio: bool
    dropped_minio_drives: list[str]
    targets: list[beegfs.Target]
    registry: list[tuple[str, int, int]] | None
    """The role, ID and node of each BeeGFS target, where this host has the management database."""
    managers: list[str]
    """The management address that this host's BeeGFS services use."""


def survey(run: Run, planned: HostPlan, erase: list[str], force_start: list[str]) -> None:
    wanted: dict[str, Volume | Drive] = {**planned["volumes"], **planned["drives"]}
    ours = _our_mounts(run)
    dropped = sorted(set(ours.values()) - {volume["mount"] for volume in wanted.values()})
    existing = {name: volume["mount"] for name, volume in planned["volumes"].items() if volume["existing"]}
    is_edited = any(_is_edited(name, mount, wanted.get(name)) for name, mount in ours.items())
    is_edited = is_edited or bool(handover.objections(run, wanted))
    lacks_target = any(each["beegfs"] and not mounted_at(each["mount"]) for each in planned["volumes"].values())
    # Disks are read only when there is a reason, since a shelf may have hundreds.
    must_look = (is_edited or lacks_target) and not planned["staged"]
    refusal, new_volumes = _dry_run(wanted, erase, force_start) if must_look else (None, [])
    run.result["survey"] = Survey(
        refusal=refusal if is_edited else None,
        new_volumes=new_volumes,
        dropped_while_locked=[
            name for name in ours if name not in wanted and luks.is_locked(volume_record.of(name).get("luks_uuid"))
        ],
        archive=archive.served(planned["archive"]["drives"] if planned["archive"] else {}),
        lustre=lustre.survey(planned, erase),
        has_minio=installation.is_installed(),
        dropped_minio_drives=[mount for mount in dropped if drives.is_formatted(mount)],
        targets=beegfs.targets_on({**existing, **ours}),
        registry=beegfs.registry(),
        managers=beegfs.managers(),
    )


def _our_mounts(run: Run) -> dict[str, str]:
    """By the name of the volume."""
    units = map(read, OwnedFiles(run, "volumes").within(systemd.UNITS, "*.mount"))
    return dict(
        re.findall(r"^Description=Volume ([^\n]*)$.*?^Where=([^\n]*)$", "".join(units), re.MULTILINE | re.DOTALL)
    )


def _is_edited(name: str, path: str, volume: Volume | Drive | None) -> bool:
    """A disk that has died is no edit. That stops its own server alone, and later."""
    if volume is None or volume["existing"] or volume["mount"] != path:
        return True
    if (recorded := volume_record.of(name)) and ("luks_uuid" in recorded) != bool(volume["encryption"]):
        return True
    if not (mount := mounted_at(path)):
        return False
    node = luks.beneath(Path(mount.source).resolve().name)
    array = next((array for array in arrays.live_arrays() if array.node == node), None)
    beneath, failed = (array.members, array.failed) if array else ([node], [])
    paths = [*volumes.paths_of(volume), *volume["spares"]]
    listed = {Path(disk).resolve().name for disk in paths if Path(disk).exists()}
    return any(Path("/dev", each).exists() for each in listed.symmetric_difference(beneath).difference(failed))


def _dry_run(
    wanted: dict[str, Volume | Drive], erase: list[str], force_start: list[str]
) -> tuple[str | None, list[str]]:
    """The refusal, or the volumes that would be formatted."""
    try:
        built = volumes.converge(Run(check_mode=True), wanted, erase, force_start)
    except Fault as fault:
        return str(fault), []
    return None, [volume["name"] for volume in built if volume["is_new"]]
