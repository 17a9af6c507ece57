"""Whether a volume's array has the disks, the spares and the size that its inventory asks for."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from ..core.plan.volumes import Filesystem
from ..core.verdicts import Verdict, worst
from . import arrays, capacity
from .arrays import Array
from .extents import SLACK_BYTES


def check(name: str, volume: Filesystem, array: Array) -> Verdict:
    health = arrays.health(array)
    return health if health[0] == "fault" else worst([health, *_differences(name, volume, array)])


def _differences(name: str, volume: Filesystem, array: Array) -> Iterator[Verdict]:
    paths = {Path(disk).resolve().name: disk for disk in [*volume["disks"], *volume.get("spares", ())]}
    grow = f"`mountwright grow {name}`"
    is_as_listed = array.size == len(volume["disks"]) and paths.keys() >= set(array.working)
    if array.is_reshaping or (array.is_replacing and not is_as_listed):
        yield "warning", f"The volume is not yet grown: {grow} shows the progress, and does the rest."
        return
    if array.level != f"raid{volume['raid']}" or not is_as_listed:
        found = f"{array.device} is {array.level} on {', '.join(array.working)}, not as in the inventory."
        yield "fault", f"{found} For added or exchanged disks, run {grow}."
        return
    if array.level != "raid0" and (unused := 1024 * (arrays.room_kib(array) - array.member_kib)) > SLACK_BYTES:
        yield "warning", f"{array.device} leaves {capacity.shown(unused)} of each disk unused. Run {grow}."
    if lacking := [path for node, path in paths.items() if node not in [*array.working, *array.idle]]:
        waiting = f"{array.device} has {len(array.idle)} of {len(paths) - array.size} hot spares"
        fix = "Run site.yml for a new disk, and replace-disk with the successor of a failed one."
        yield "warning", f"{waiting}, and lacks {', '.join(lacking)}. {fix}"
    if unlisted := [node for node in array.idle if node not in paths]:
        yield "warning", f"{', '.join(unlisted)} is a spare in {array.device}, and is not in `spares`. Run site.yml."
