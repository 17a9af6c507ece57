"""What is left to do to an array so that it has the inventory's disks, and fills them.

It all follows from the array as it is now, so a run can end at any point, and no record is needed. The order is to
exchange disks, then to reshape, and then to use the larger disks whole.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial

from ..core.commands import execute, wait_until
from ..core.faults import Fault, raise_all
from . import arrays, capacity, membership, reshape_kernels, signatures, spares, superblocks
from .arrays import Array
from .extents import SLACK_BYTES
from .volume_survey import Survey


@dataclass(frozen=True)
class Step:
    change: str
    action: Callable[[], object]
    goes_on: bool = False
    """Whether md is still at work when the action has returned."""


def data_disks(level: str, size: int) -> int:
    """In one stripe, as md reports it."""
    if level == "raid10":
        return size if size % 2 else size // 2
    return size - {"raid1": size - 1, "raid5": 1, "raid6": 2}.get(level, 0)


class ArrayGrowth:
    def __init__(self, survey: Survey, array: Array) -> None:
        self.survey, self.array, self.name = survey, array, survey.name
        listed = {disk.node for disk in survey.every_disk}
        self.added = len(survey.disks) - array.size
        self.outgoing = [node for node in array.working if node not in listed]
        self.changes_disks = bool(self.added or self.outgoing)
        self.incoming = [disk for disk in survey.disks if self.changes_disks and disk.node not in array.working]
        staying = [node for node in array.working if node in listed]
        self.member_kib = arrays.room_kib(array, [*staying, *(disk.node for disk in self.incoming)])
        # Those that an earlier boot has dropped cannot be told from a copy that someone keeps.
        self.strays = [node for node in membership.strays(survey) if node not in array.members]
        self.enlarges = array.level != "raid0" and 1024 * (self.member_kib - array.member_kib) > SLACK_BYTES

    @property
    def is_under_way(self) -> bool:
        return self.array.is_reshaping or self.array.is_replacing

    @property
    def gains_space(self) -> bool:
        return bool(self.added or self.enlarges or self.array.is_reshaping)

    def require_possible(self, trusted_kernels: Collection[str]) -> None:
        array = self.array
        status, detail = arrays.health(array)
        if status == "fault":
            raise Fault(f"Volume {self.name} cannot be grown while its array has a fault. {detail}")
        self._require_shape()
        if (self.changes_disks or self.enlarges) and not self.is_under_way and array.action != "idle":
            raise Fault(
                f"{array.device} is busy ({array.action}, {array.progress or 'not started'}). Run again when that is "
                f"done. To end a scrub, write `idle` to /sys/block/{array.node}/md/sync_action."
            )
        if self.added:
            reshape_kernels.require_good(trusted_kernels)
            self._require_reshapable()
        raise_all(self._objections())

    def _require_shape(self) -> None:
        array, level = self.array, f"raid{self.survey.volume['raid']}"
        move = "Put the inventory back, and move its shares to a new volume."
        if level != array.level:
            raise Fault(f"Volume {self.name} is {array.level}, and cannot become {level}. {move}")
        if self.added < 0:
            raise Fault(f"Volume {self.name} has {array.size} disks, and XFS cannot shrink to fewer. {move}")
        if self.changes_disks and level == "raid0":
            raise Fault(f"Volume {self.name} is RAID 0, whose disks cannot be added to or exchanged. {move}")
        if self.added and level == "raid1":
            raise Fault(
                f"Volume {self.name} is a mirror, which gains no space from more disks. List larger disks in place of "
                "the present ones, or the new disk under `spares`."
            )
        if self.changes_disks and self.survey.stand_ins:
            raise Fault(
                f"The spare {', '.join(self.survey.stand_ins)} has become a member of volume {self.name}. First move "
                "it from `spares` to `disks`, in place of the disk that it took over from."
            )

    def _require_reshapable(self) -> None:
        array = self.array
        if array.with_bad_blocks and (bad := set(array.with_bad_blocks) - set(self.outgoing)):
            raise Fault(f"A reshape can hang on the bad blocks of {', '.join(sorted(bad))}. See docs/runbook.md.")
        # mdadm shifts the data by this much. Without the room it goes on another way, which udev does not resume.
        before, after = (data_disks(array.level, size) for size in (array.size, array.size + self.added))
        shift = array.chunk_bytes * (1 if array.level == "raid10" else after // math.gcd(before, after))
        room = min(superblocks.examine(f"/dev/{node}").headroom_bytes for node in array.working)
        if room < shift:
            raise Fault(
                f"A reshape of {array.device} to {array.size + self.added} disks needs {capacity.shown(shift)} before "
                f"the data of each disk, and they have {capacity.shown(room)}. Without that it would not start again "
                "after a reboot. Exchange its disks for larger ones, or move its shares to a new volume."
            )

    def _objections(self) -> Iterator[str]:
        array, least = self.array, membership.least_kib(self.array)
        for disk in self.incoming:
            if disk.node in array.failed:
                yield f"{disk.path} has failed. Put another disk in its place."
            elif disk.node not in array.idle and (objection := membership.objection(self.survey, disk, least)):
                yield objection
        if (self.changes_disks or self.enlarges) and not self.is_under_way:
            yield from self.about_strays()
        yield from spares.objections(self.survey)
        for disk in spares.usable(self.survey) if self.enlarges else ():
            if arrays.room_kib(array, [disk.node]) < self.member_kib:
                yield f"The spare {disk.path} would be too small for the grown array. List a larger one, or none."

    def about_strays(self) -> Iterator[str]:
        for path in (f"/dev/{node}" for node in self.strays):
            yield (
                f"{path} has a RAID superblock of volume {self.name}, and is in neither its array nor the inventory. "
                f"It could keep a grown array from starting. Pull it, or run `mdadm --zero-superblock {path}`."
            )

    def steps(self) -> Iterator[Step]:
        """While md is at work, these are the ones that will follow."""
        survey, array, name = self.survey, self.array, self.name
        # md would give a new place to any disk that waits, and grows no further than the smallest.
        for node in self._hot_spares() if self.changes_disks or self.enlarges else ():
            change = f"take the hot spare {node} out of volume {name}"
            yield Step(change, partial(membership.release_spare, survey, node))
        for disk in self.incoming:
            if disk.node not in array.idle:
                if disk.contents and not membership.is_unused(survey, disk):
                    yield Step(f"ERASE {disk.path}, which holds {disk.contents}", partial(signatures.erase, disk))
                yield Step(f"add {disk.path} to volume {name}", partial(membership.add, survey, disk))
        if self.outgoing and not array.is_replacing:
            change = f"copy {', '.join(self.outgoing)} of volume {name} onto the new disks"
            yield Step(change, self._exchange, goes_on=True)
        for node in self._former_members():
            change = f"release {node} from volume {name}, and clear its RAID superblock"
            yield Step(change, partial(membership.release_member, survey, node))
        if self.added:
            change = f"reshape volume {name} from {array.size} to {array.size + self.added} disks"
            yield Step(change, self._reshape, goes_on=True)
        if self.enlarges:
            yield Step(f"extend the array of volume {name} to the end of its disks", self._enlarge)

    def _hot_spares(self) -> list[str]:
        """Also one that an interrupted run took out and did not clear."""
        unused = [disk.node for disk in spares.usable(self.survey) if membership.is_unused(self.survey, disk)]
        return sorted({*self.array.idle, *unused} - {disk.node for disk in self.incoming})

    def _former_members(self) -> list[str]:
        survey, array = self.survey, self.array
        listed = {disk.node for disk in survey.every_disk}
        former = {*self.outgoing, *array.failed} - listed
        if self.changes_disks or self.enlarges:
            wanted = {disk.node for disk in [*self.incoming, *spares.usable(survey)]}
            former |= {*array.failed, *(disk.node for disk in survey.members())} - {*array.working, *wanted}
        return sorted(former - set(array.idle))

    def _require_only_incoming(self) -> None:
        def is_ready() -> bool:
            now = arrays.find(self.array.uuid)
            waiting = sorted(disk.node for disk in self.incoming)
            return now is not None and (now.action, now.degraded, now.idle) == ("idle", 0, waiting)

        if not wait_until(is_ready, 30):
            raise Fault(f"{self.array.device} has changed meanwhile. See /proc/mdstat, and run again.")

    def _exchange(self) -> None:
        self._require_only_incoming()
        execute("mdadm", self.array.device, "--replace", *(f"/dev/{node}" for node in self.outgoing))

    def _reshape(self) -> None:
        self._require_only_incoming()
        # No --backup-file, which the array would then need at every start.
        execute("mdadm", "--grow", self.array.device, f"--raid-devices={len(self.survey.disks)}", seconds=300)

    def _enlarge(self) -> None:
        execute("mdadm", "--grow", self.array.device, "--size=max", seconds=300)
