"""md arrays: their state from sysfs, and the mdadm commands that make and start them."""

from __future__ import annotations

import math
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..core.commands import execute, installed
from ..core.faults import Fault
from ..core.files import read
from ..core.options import as_mapping
from ..core.plan.volumes import Filesystem
from ..core.verdicts import Verdict, worst

PREFIX = "mw-"
_MENDING = ("repair", "resync", "recover", "recovery", "reshape")


@dataclass(frozen=True)
class Array:
    node: str
    uuid: str
    level: str
    size: int
    """How many members it has when whole."""
    members: list[str]
    running: bool = True
    failed: list[str] = field(default_factory=list)
    degraded: int = 0
    action: str = "idle"
    progress: str = ""
    mismatches: int = 0
    """Sectors that the latest scrub found to differ between the disks."""
    with_bad_blocks: list[str] = field(default_factory=list)
    to_replace: list[str] = field(default_factory=list)
    idle: list[str] = field(default_factory=list)
    """Members that have no place, and wait for one."""
    replacements: list[str] = field(default_factory=list)
    """Members that another is being copied to."""
    is_reshaping: bool = False
    position: int = 0
    """In sectors, of whatever `action` says."""
    kib_per_second: int = 0
    sectors_left: int = 0
    member_kib: int = 0
    """How much of each disk it uses."""
    chunk_bytes: int = 0

    @property
    def working(self) -> list[str]:
        return [member for member in self.members if member not in self.failed and member not in self.idle]

    @property
    def is_replacing(self) -> bool:
        """Also in the moment between two copies."""
        return bool(self.replacements or (self.to_replace and self.idle))

    @property
    def device(self) -> str:
        return f"/dev/{self.node}"


def live_arrays(sysfs: Path = Path("/sys/block")) -> list[Array]:
    return [_read_array(folder) for folder in sorted(sysfs.glob("md*/md")) if any(folder.glob("dev-*"))]


def find(array_uuid: str | None) -> Array | None:
    return next((array for array in live_arrays() if array.uuid == array_uuid), None)


def _read_array(folder: Path) -> Array:
    def value(name: str) -> str:
        return read(folder / name).strip()

    members = sorted(member.name[4:] for member in folder.glob("dev-*"))
    done, _, total = value("sync_completed").partition(" / ")
    states = {member: value(f"dev-{member}/state").split(",") for member in members}
    sound = [member for member in members if "faulty" not in states[member]]
    speed = value("sync_speed")
    return Array(
        node=folder.parent.name,
        uuid=value("uuid"),
        level=value("level"),
        size=int((value("raid_disks") or "0").split()[0]),
        members=members,
        running=value("array_state") not in ("inactive", "clear"),
        failed=[member for member in members if member not in sound],
        degraded=int(value("degraded") or value("array_state") == "broken"),  # RAID 0 has only the latter
        action=value("sync_action") or "idle",
        progress=f"{int(done) / int(total):.0%}" if total and int(total) else "",
        # A sync or a repair counts too, but what it has mended.
        mismatches=0 if value("last_sync_action") in _MENDING else int(value("mismatch_cnt") or 0),
        with_bad_blocks=[member for member in members if value(f"dev-{member}/bad_blocks")],
        to_replace=[member for member in sound if "want_replacement" in states[member]],
        idle=[member for member in sound if value(f"dev-{member}/slot") == "none"],
        replacements=[member for member in sound if "replacement" in states[member]],
        # The position shows a reshape that has not resumed yet, and the action one that is being wound up.
        is_reshaping=value("reshape_position").isdigit() or value("sync_action") == "reshape",
        position=int(done) if total else 0,
        kib_per_second=int(speed) if speed.isdigit() else 0,
        sectors_left=int(total) - int(done) if total else 0,
        member_kib=int(value("component_size") or 0),
        chunk_bytes=int((value("chunk_size") or "0").split()[0]),
    )


def size_kib(node: str) -> int:
    return int(read(f"/sys/class/block/{node}/size") or 0) // 2 if node else 0


def room_kib(array: Array, nodes: list[str] | None = None) -> int:
    """How much of each of these disks, by default its own, the array could use."""
    return min(map(size_kib, nodes or array.working), default=0) - offset_kib(array)


def offset_kib(array: Array) -> int:
    """Where the data begins on its disks."""
    offsets = [int(read(f"/sys/block/{array.node}/md/dev-{member}/offset") or 0) for member in array.working]
    return max(offsets, default=0) // 2


def activity(array: Array) -> str:
    """For an array that is being grown."""
    said = f"{'reshaping' if array.is_reshaping else 'copying onto new disks'}: {array.progress or 'not started'}"
    if not array.kib_per_second:
        return said
    hours, minutes = divmod(math.ceil(array.sectors_left / 2 / array.kib_per_second / 60), 60)
    return f"{said} at {array.kib_per_second / 1024:.0f} MiB/s, about {hours} h {minutes} min left"


def shape_on_disk(member: str) -> tuple[str, int] | None:
    """The level and member count in a superblock; unknown in check mode on a host that lacks mdadm."""
    if not installed("mdadm"):
        return None
    fields = as_mapping(execute("mdadm", "--examine", "--export", member).text.splitlines())
    return fields["MD_LEVEL"], int(fields["MD_DEVICES"])


def mdadm_uuid(array_uuid: str) -> str:
    digits = uuid.UUID(array_uuid).hex
    return ":".join(digits[start : start + 8] for start in range(0, 32, 8))


def create(name: str, array_uuid: str, volume: Filesystem) -> None:
    options = [f"--level={volume['raid']}", f"--raid-devices={len(volume['disks'])}"]
    if volume["chunk_bytes"]:
        options.append(f"--chunk={volume['chunk_bytes'] // 1024}K")
    if volume["raid"] != 0:
        options.append("--bitmap=internal")
    execute(
        *("mdadm", "--create", f"/dev/md/{PREFIX}{name}", "--run", "--metadata=1.2"),
        f"--uuid={mdadm_uuid(array_uuid)}",
        # Any system then assembles it as its own, with no mdadm.conf to lose or to contradict.
        "--homehost=any",
        # Otherwise mdadm starts RAID 5 one member short, which would look like a failed disk.
        "--force",
        *options,
        *volume["disks"],
        seconds=300,
    )


def assemble(name: str, array_uuid: str, members: list[str]) -> None:
    array = find(array_uuid)
    if array and array.running:
        return
    # udev may have begun it. Until it runs, the kernel does not know its UUID.
    nodes = {Path(member).resolve().name for member in members}
    for begun in live_arrays():
        if not begun.running and (begun.uuid == array_uuid or nodes.issuperset(begun.members)):
            stop(begun)
    uuid_option = f"--uuid={mdadm_uuid(array_uuid)}"
    execute("mdadm", "--assemble", f"/dev/md/{PREFIX}{name}", "--run", uuid_option, *members, seconds=300)


def stop(array: Array) -> None:
    execute("udevadm", "settle", "--timeout=30", check=False)
    execute("mdadm", "--stop", array.device)


def running_device(array_uuid: str) -> str:
    array = find(array_uuid)
    if not array or not array.running:
        raise Fault(f"Array {array_uuid} did not start. See /proc/mdstat and `journalctl -k`.")
    return array.device


def stripe_bytes(device: str) -> int:
    return int(read(f"/sys/block/{Path(device).name}/queue/optimal_io_size"))


def health(array: Array) -> Verdict:
    """A status of `verify`, and what to say."""
    shape = f"{array.level} on {array.size} disks"
    progress = array.progress or "not started"
    if not array.running:
        return "fault", f"{array.device} is not running. Run site.yml, which starts it or says what it lacks."
    if array.degraded or (array.failed and len(array.working) < array.size):
        which = f"{', '.join(array.failed)} failed" if array.failed else f"{array.degraded} missing"
        step = f"Rebuilding: {progress}." if array.action == "recover" else "Swap the disk, and run replace-disk."
        return "fault", f"{array.device} ({shape}) is degraded: {which}. {step}"
    found: list[Verdict] = [("ok", f"{shape}, all in sync")]
    if array.failed:
        found.append(
            ("warning", f"{array.device} is whole: another disk has taken over from {', '.join(array.failed)}.")
        )
    if array.is_reshaping or array.replacements:
        found.append(("warning", f"{array.device} ({shape}) is usable, and still {activity(array)}."))
    elif array.action in ("resync", "reshape", "frozen"):
        found.append(
            ("warning", f"{array.device} ({shape}) is usable, but its {array.action} is not done: {progress}.")
        )
    return worst([*found, *_signs_of_decay(array)])


def _signs_of_decay(array: Array) -> Iterator[Verdict]:
    if array.mismatches:
        said = f"A scrub found {array.mismatches} sectors of {array.device} that differ between its disks."
        if array.level in ("raid1", "raid10"):
            yield "warning", f"{said} In a mirror, pages that change while written do that too. See docs/runbook.md."
        else:
            yield "fault", f"{said} A rebuild would give wrong data there. See docs/runbook.md."
    if array.with_bad_blocks:
        disks = ", ".join(array.with_bad_blocks)
        yield "warning", f"{array.device} has bad blocks on {disks}, and less redundancy there. See docs/runbook.md."
    if array.to_replace and not array.is_replacing:
        yield "warning", f"{array.device} wants {', '.join(array.to_replace)} replaced. See docs/runbook.md."
