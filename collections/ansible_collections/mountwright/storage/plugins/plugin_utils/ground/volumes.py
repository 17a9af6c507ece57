"""Servers' volumes: their disks, stripes and capacity."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from ...module_utils.core.plan import volumes as planned
from ..core.model import Drive, Volume
from ..core.problems import Problems
from ..core.spellings import KIB
from ..lab import Lab
from .paths import SYSTEM_DISK, check_mount_point, volumes_collide
from .rebuilds import rebuild_risk

FEWEST_DISKS = {0: 2, 1: 2, 5: 3, 6: 4, 10: 4}
_MOST_DISKS = 253
_LONGEST_NAME = 29  # md stores 32 bytes, and ours start with "mw-"
_DEFAULT_CHUNK = 512 * KIB
# These IDs hold a serial number, so they name one disk in the whole lab, not one on each server.
_WORLDWIDE = re.compile(r"/dev/disk/by-id/(nvme|wwn|ata|scsi)-")

DRIVES = "/srv/drives"

Volumes = dict[str, dict[str, planned.Volume]]
Drives = dict[str, dict[str, planned.Drive]]
"""Both by host and name."""
Claims = dict[tuple[str, str], list[tuple[str, str]]]
"""For each whole disk, the names that it is claimed by, and by what."""


@dataclass(frozen=True, kw_only=True)
class DiskUser:
    """What disks need to know of a storage system."""

    title: str
    """Its name in a sentence."""
    groups: tuple[str, ...]
    """Those of its servers."""
    disks: Literal["volumes", "drives"]
    """Whether its servers have `lab_volumes` or `lab_drives`."""
    has_expendable_drives: bool = False
    """Whether a server goes on without one."""
    has_raw_drives: bool = False
    """Whether it takes them as they are. They are then in its own part of the plan, and nothing else touches them."""

    def servers(self, lab: Lab) -> set[str]:
        return {host for group in self.groups for host in lab.group(group)}


def plan_volumes(lab: Lab, systems: Sequence[DiskUser], claims: Claims, problems: Problems) -> Volumes:
    users = [system for system in systems if system.disks == "volumes"]
    volumes: Volumes = {}
    for host in sorted({host for system in users for host in system.servers(lab)}):
        volumes[host] = {}
        for name, volume in lab.hosts[host].volumes.items():
            check = _VolumeCheck(host, name, volume, problems)
            check.backing()
            check.mount_point(volumes[host])
            check.disks_are_its_own(claims)
            volumes[host][name] = {**_filesystem(volume), "beegfs": None}
    members = set(lab.group("clients")).union(*(system.servers(lab) for system in systems))
    for host in sorted(members - volumes.keys()):
        if lab.hosts[host].volumes:
            reason = f"the host is no {' or '.join(each.title for each in users)} server, so its volumes are not built"
            problems.warn("lab_volumes", reason, "Add it to a group of servers, or set them there only.", host=host)
    return volumes


def plan_drives(lab: Lab, systems: Sequence[DiskUser], volumes: Volumes, claims: Claims, problems: Problems) -> Drives:
    """A drive is a volume on one disk, which has its slot in its name."""
    servers = {system: system.servers(lab) for system in systems if system.disks == "drives"}
    drives: Drives = {}
    for host in lab.hosts.values():
        users = [system for system in servers if host.name in servers[system]]
        if len(users) > 1:
            reason = f"a host's drives are for {users[0].title} or for {users[1].title}, not both"
            problems.error("lab_drives", reason, "Take it out of one of the two groups.", host=host.name)
        elif host.drives and not users:
            groups = " nor ".join(group for system in servers for group in system.groups)
            reason = f"the host is in neither {groups}, so its drives are not built"
            problems.warn("lab_drives", reason, "Add it to one, or set them on servers only.", host=host.name)
        own = drives[host.name] = {}
        if not users or host.retired:
            continue
        for slot, drive in host.drives.items():
            name, mount = f"drive-{slot}", drive_mount(slot, drive)
            volume = Volume(mount=mount, device=drive.disk, existing=drive.disk is None)
            check = _VolumeCheck(host.name, name, volume, problems, f"lab_drives.{slot}")
            if not users[0].has_raw_drives:
                if name in host.volumes:
                    check.refuse("", "a volume has the name that this drive needs", "Rename the volume.", name)
                check.mount_point({**volumes.get(host.name, {}), **own})
            elif drive.mounted:
                reason = f"{users[0].title} takes a whole disk with no filesystem"
                check.refuse("", reason, "Name the disk by its link in /dev/disk/by-id/.", drive.mounted)
            check.disks_are_its_own(claims)
            own[name] = {**_filesystem(volume), "slot": slot, "expendable": users[0].has_expendable_drives}
    return drives


def drive_mount(slot: int, drive: Drive) -> str:
    return drive.mounted or f"{DRIVES}/{slot}"


def _filesystem(volume: Volume) -> planned.Filesystem:
    count = len(volume.disks or ())
    data_disks = {None: 1, 0: count, 1: 1, 5: count - 1, 6: count - 2, 10: count / 2}[volume.raid]
    striped = volume.raid not in (None, 1)
    return {
        "mount": volume.mount,
        "disks": list(volume.disks or ()),
        "spares": list(volume.spares),
        "raid": volume.raid,
        "device": volume.device,
        "existing": volume.existing,
        "chunk_bytes": (volume.chunk or _DEFAULT_CHUNK) if striped else volume.chunk,
        "data_disks": volume.data_disks,
        "threads": volume.threads,
        "stripe_cache": volume.stripe_cache,
        "usable_bytes": int(volume.disk_size * data_disks) if volume.disk_size else None,
        # Parity and mirrors are spread over all disks, so every one serves reads.
        "read_rate": volume.disk_read and volume.disk_read * max(count, 1),
        "write_rate": volume.disk_write and int(volume.disk_write * data_disks),
        "rebuild_risk": rebuild_risk(volume),
        "encryption": None,
    }


class _VolumeCheck:
    def __init__(self, host: str, name: str, volume: Volume, problems: Problems, drive_path: str = "") -> None:
        self.host, self.name, self.volume, self.problems = host, name, volume, problems
        self.path, self.is_drive = drive_path or f"lab_volumes.{name}", bool(drive_path)

    def refuse(self, key: str, reason: str, fix: str, found: object) -> None:
        self.problems.error(
            self.path if self.is_drive else f"{self.path}{key}", reason, fix, found=found, host=self.host
        )

    def given(self, key: str) -> bool:
        value = getattr(self.volume, key)
        return (value is not None and value is not False) or self.problems.reported(f"{self.path}.{key}", self.host)

    def backing(self) -> None:
        volume = self.volume
        kinds = [key for key in ("disks", "device", "existing") if self.given(key)]
        if len(kinds) != 1:
            fix = "Give exactly one of `disks` with `raid`, `device`, or `existing: true`."
            self.refuse("", "a volume has one kind of backing", fix, kinds)
        elif kinds == ["disks"]:
            self._array()
        elif volume.spares:
            self.refuse(".spares", "hot spares go with `disks` only", "Remove them.", list(volume.spares))
        elif volume.raid is not None:
            self.refuse(".raid", "a RAID level goes with `disks` only", "Remove it.", volume.raid)
        elif kinds == ["device"] and self.given("chunk") != self.given("data_disks"):
            self.refuse("", "a device's stripe takes both `chunk` and `data_disks`", "Give both or neither.", kinds)

    def _array(self) -> None:
        level, disks = self.volume.raid, self.volume.disks
        if len(self.name) > _LONGEST_NAME:
            self.refuse("", "md cannot store so long a name", f"Use up to {_LONGEST_NAME} characters.", self.name)
        if self.volume.data_disks:
            self.refuse(".data_disks", "it follows from `disks` and `raid`", "Remove it.", self.volume.data_disks)
        if not self.given("raid"):
            fix = "Add `raid`: 0, 1, 5, 6 or 10. For a single disk, use `device`."
            self.problems.error(f"{self.path}.raid", "disks need a RAID level", fix, host=self.host)
        if level is None or disks is None:
            return
        if not FEWEST_DISKS[level] <= len(disks) <= _MOST_DISKS:
            reason = f"RAID {level} takes at least {FEWEST_DISKS[level]} disks and at most {_MOST_DISKS}"
            fix = "Change the disks or the level. For a single disk, use `device`."
            self.refuse(".disks", reason, fix, len(disks))
        elif level == 0 and self.volume.spares:
            reason = "RAID 0 has nothing to rebuild a spare from"
            self.refuse(".spares", reason, "Remove them, or choose another level.", list(self.volume.spares))
        elif level == 0:
            reason = "one failed disk loses the whole volume"
            self.problems.warn(f"{self.path}.raid", reason, "Keep only scratch data on it.", found=0, host=self.host)

    def mount_point(self, earlier: Mapping[str, planned.Filesystem]) -> None:
        mount, path = self.volume.mount, self.path if self.is_drive else f"{self.path}.mount"
        exists = self.volume.existing
        # Drives and targets take a whole filesystem, so only NFS can serve from the system disk.
        is_system_disk = mount == SYSTEM_DISK and exists and not self.is_drive and self.volume.beegfs is None
        if is_system_disk or check_mount_point(mount, path, self.problems, host=self.host, already_mounted=exists):
            for name, other in earlier.items():
                if volumes_collide(mount, other["mount"]):
                    reason = f"it collides with volume {name} at {other['mount']}"
                    self.refuse(".mount", reason, "Mount volumes side by side.", mount)

    def disks_are_its_own(self, claims: Claims) -> None:
        volume = self.volume
        named = {".device": [volume.device] if volume.device else [], ".disks": volume.disks, ".spares": volume.spares}
        for key, disk in ((key, disk) for key, disks in named.items() for disk in disks or ()):
            whole = re.sub(r"-part\d+$", "", disk)
            earlier = claims.setdefault(("" if _WORLDWIDE.match(disk) else self.host, whole), [])
            for other, owner in earlier:
                if disk == other or whole in (disk, other):
                    self.refuse(key, f"this disk is named twice; {owner} has it", "Name each disk once.", disk)
                    break
            earlier.append((disk, f"{'' if self.is_drive else 'volume '}{self.name} on {self.host}"))
