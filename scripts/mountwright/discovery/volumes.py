"""A server's volumes: what is mounted stays as it is, and only disks that are proven blank make new arrays."""

from collections.abc import Collection, Iterator
from itertools import count
from math import ceil

from ansible_collections.mountwright.storage.plugins.module_utils.discovery.storage import Disk, Filesystem
from ansible_collections.mountwright.storage.plugins.module_utils.discovery.survey import Survey
from ansible_collections.mountwright.storage.plugins.plugin_utils.core.spellings import format_size
from ansible_collections.mountwright.storage.plugins.plugin_utils.ground.paths import (
    belongs_to_system,
    contains,
    volumes_collide,
)
from ansible_collections.mountwright.storage.plugins.plugin_utils.ground.volumes import DRIVES
from mountwright.discovery.commented import DECIDE, Noted
from mountwright.discovery.names import name_for

_WIDEST_ARRAY = 16
_LEVELS = {2: 1, 3: 5}  # by the number of disks; more get RAID 6


def holds_data(filesystem: Filesystem) -> bool:
    mount = filesystem["mount"]
    is_for_others = belongs_to_system(mount) or contains("/media", mount) or contains(DRIVES, mount)
    return not is_for_others and not filesystem["is_bind"] and filesystem["kind"] != "vfat"


def is_usable(disk: Disk) -> bool:
    return bool(disk["id"]) and not disk["contents"] and not disk["caveat"]


def filesystem_of(path: str, survey: Survey) -> Filesystem | None:
    around = [each for each in survey["filesystems"] if contains(each["mount"], path)]
    return max(around, key=lambda each: len(each["mount"]), default=None)


class Volumes:
    def __init__(self, survey: Survey, seen_twice: Collection[str]) -> None:
        self.survey = survey
        self.entries: dict[str, Noted] = {}
        self.names: dict[str, str] = {}
        """By mount point."""
        exported = [filesystem_of(export["path"], survey) for export in survey["exports"]]
        kept = [each for each in survey["filesystems"] if each in exported or holds_data(each)]
        # Where volumes collide the later is left out, so those with shares come first.
        for filesystem in sorted(kept, key=lambda each: (not each["our_name"], each not in exported)):
            name = name_for(filesystem["our_name"] or filesystem["mount"], self.entries, "system")
            self.names[filesystem["mount"]] = name
            self.entries[name] = self._built(filesystem) if filesystem["our_name"] else self._existing(filesystem)
        for disks in _arrays([disk for disk in survey["disks"] if is_usable(disk) and disk["id"] not in seen_twice]):
            self._add_new(disks)

    def _existing(self, filesystem: Filesystem) -> Noted:
        layers = [filesystem["kind"], *(["LUKS"] if filesystem["is_encrypted"] else [])]
        layers += [] if filesystem["raid"] is None else [f"RAID {filesystem['raid']}"]
        layers += [", ".join(filesystem["disks"])] if filesystem["disks"] else []
        notes = [f"{' on '.join(layers)}. It is left as it is."]
        notes += [f"{DECIDE}Its array is degraded. See /proc/mdstat."] if filesystem["is_degraded"] else []
        return Noted({"mount": filesystem["mount"], "existing": True}, notes)

    def _built(self, filesystem: Filesystem) -> Noted:
        """Not as `existing`, which a run refuses for a volume that only its own unit mounts."""
        own = [disk for disk in self.survey["disks"] if disk["node"] in filesystem["disks"]]
        ids = [disk["id"] for disk in own if disk["node"] not in filesystem["spares"]]
        backing: dict[str, object] = {"raid": filesystem["raid"], "disks": ids}
        if spares := [disk["id"] for disk in own if disk["node"] in filesystem["spares"]]:
            backing["spares"] = spares
        if filesystem["raid"] is None:
            backing = {"device": next(iter(ids), None)}
        entry = Noted({"mount": filesystem["mount"], **backing})
        if filesystem["is_degraded"]:
            entry.notes.append(f"{DECIDE}Its array is degraded, so `disks` may lack a member. See /proc/mdstat.")
        encryption = " Add its `encryption`." if filesystem["is_encrypted"] else ""
        entry.leave_out(
            "Mountwright built this volume, and its disks hold data. Uncomment it before any run, which would "
            f"otherwise stop mounting it at boot. A run recognises it and erases nothing.{encryption}"
        )
        return entry

    def _add_new(self, disks: list[Disk]) -> None:
        mounts = [*self.names, *(each["mount"] for each in self.survey["filesystems"])]
        # Nothing may be mounted inside another volume.
        parent = next((each for each in ("/srv", "/mnt") if each not in mounts), "/pools")
        names = ("pool" if number == 1 else f"pool-{number}" for number in count(1))
        name = next(
            name
            for name in names
            if name not in self.entries and not any(volumes_collide(f"{parent}/{name}", each) for each in mounts)
        )
        size, ids, level = format_size(disks[0]["bytes"]), [disk["id"] for disk in disks], _LEVELS.get(len(disks), 6)
        if len(disks) == 1:
            backing: dict[str, object] = {"device": ids[0]}
            what = f"This blank disk of {size} will be formatted. Unless it is hardware RAID, it has no redundancy."
        else:
            backing = {"raid": level, "disks": ids}
            what = f"These {len(disks)} blank disks of {size} will be formatted as RAID {level}."
        self.names[f"{parent}/{name}"] = name
        self.entries[name] = Noted(
            {"mount": f"{parent}/{name}", "disk_size": size, **backing},
            [f"{DECIDE}{what} Settle the layout and any `encryption` before the first run."],
        )


def _arrays(disks: list[Disk]) -> Iterator[list[Disk]]:
    """Disks of one size and kind, the most space first."""
    alike: dict[tuple[int, bool], list[Disk]] = {}
    for disk in sorted(disks, key=lambda each: each["id"]):
        alike.setdefault((disk["bytes"], disk["rotational"]), []).append(disk)
    for group in sorted(alike.values(), key=lambda group: -len(group) * group[0]["bytes"]):
        parts = ceil(len(group) / _WIDEST_ARRAY)
        yield from (group[part * len(group) // parts : (part + 1) * len(group) // parts] for part in range(parts))


def describe(disk: Disk, seen_twice: Collection[str]) -> str:
    """What follows the word "Disk"."""
    facts = [disk["node"], format_size(disk["bytes"]), disk["model"], disk["caveat"]]
    facts += ["seen by another host too"] if disk["id"] in seen_twice else []
    state = f"holds {disk['contents']}" if disk["contents"] else "blank"
    return f"{disk['id'] or 'with no ID'} ({', '.join(filter(None, facts))}): {state}"
