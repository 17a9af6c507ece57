"""What is checked of a server's volumes: their disks, their filesystems and their space."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from ..core.files import read
from ..core.plan.absent import Absent
from ..core.plan.beegfs import BeegfsCluster
from ..core.plan.hosts import HostPlan
from ..core.plan.volumes import Drive, Volume
from ..core.verdicts import Check, Verdict, worst
from ..disks import array_checks, arrays, capacity, extents, graid, luks, scrub_checks, smart, volume_record
from ..disks.backing import disks_under
from ..disks.built_volume import tuning
from ..disks.filesystem_checks import filesystem, if_mounted
from ..host.machine import processors
from ..host.mount_table import mounted_at
from ..shares import unserved


def of_host(plan: HostPlan, beegfs: BeegfsCluster | Absent, raw_disks: Sequence[str] = ()) -> Iterator[Check]:
    for name, volume in plan["volumes"].items():
        yield "array", name, partial(_own_array if volume["disks"] else _other_array, name, volume)
        if volume["disks"] and volume["raid"] != 0:
            yield "scrub", name, partial(_scrub, name)
        yield "volume", name, partial(filesystem, name, volume)
        inside: dict[str, Callable[[], Verdict]] = {
            "space": partial(capacity.volume, volume),
            "size": partial(extents.check, volume["mount"], name if volume["disks"] or volume["device"] else None),
        }
        if plan["nfs_server"] and not volume["beegfs"]:
            inside["data"] = partial(unserved.check, volume["mount"], plan, beegfs)
        for kind, check in inside.items():
            yield kind, name, partial(if_mounted, volume["mount"], check)
    if not plan["staged"]:
        yield from _disk_checks(plan, raw_disks)


def _disk_checks(plan: HostPlan, raw_disks: Sequence[str]) -> Iterator[Check]:
    """A disk that is absent is left to the check of its array or drive."""
    filesystems: dict[str, Volume | Drive] = {**plan["volumes"], **plan["drives"]}
    virtual = graid.virtual_drives()
    names = {node: Path(disk).name for disk in raw_disks for node in disks_under(disk)}
    for name, each in filesystems.items():
        for device in [*each["disks"], *each.get("spares", ())] or [_device_of(each)]:
            nodes = disks_under(device)
            is_named = len(nodes) == 1 and (each["disks"] or each["device"])
            names |= {node: Path(each["device"] or device).name if is_named else node for node in nodes}
            if "slot" in each and (groups := {virtual[node] for node in nodes if node in virtual}):
                yield "array", name, partial(graid.health, groups)
    disks = {name: node for node, name in names.items() if node not in virtual}
    if names.keys() & virtual.keys():
        disks |= {Path(device).name: Path(device).name for device in graid.physical_drives()}
    for subject, verdict in smart.verdicts(disks) if disks else ():
        yield "smart", subject, partial(_as_found, verdict)


def _as_found(verdict: Verdict) -> Verdict:
    return verdict


def _device_of(volume: Volume | Drive) -> str:
    mount = mounted_at(volume["mount"])
    return mount.source if mount else volume["device"] or volume["mount"]


def _find(name: str) -> arrays.Array | None:
    return arrays.find(volume_record.of(name).get("array_uuid", "none"))


def _own_array(name: str, volume: Volume) -> Verdict:
    if not (found := _find(name)):
        return "fault", "The array is not assembled. Run site.yml."
    health = array_checks.check(name, volume, found)
    if health[0] == "fault":
        return health
    for setting, value in tuning(volume, processors(), os.sysconf("SC_PHYS_PAGES")).items():
        # Some read back as `N (local)`.
        if (live := read(f"/sys/block/{found.node}/md/{setting}").strip().partition(" ")[0]) != str(value):
            return worst([health, ("warning", f"Its {setting} is {live}, not {value}. Run site.yml.")])
    return health


def _other_array(name: str, volume: Volume) -> Verdict:
    device = _device_of(volume)
    node = luks.beneath(Path(device).resolve().name)
    if found := next((array for array in arrays.live_arrays() if array.node == node), None):
        return arrays.health(found)
    virtual = graid.virtual_drives()
    if groups := {virtual[disk] for disk in disks_under(device) if disk in virtual}:
        return graid.health(groups)
    return (
        "unchecked",
        f"Whether {device} survives a failed disk cannot be seen from here. Watch it with its own tools.",
    )


def _scrub(name: str) -> Verdict:
    found = _find(name)
    return scrub_checks.check(found) if found and found.running else ("unchecked", "The array is not running.")
