"""Grow a volume that is in use: its array, then its encryption, then its filesystem."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from typing import TypedDict

from ..core.commands import execute, wait_until
from ..core.faults import Fault, raise_all
from ..core.files import OwnedFiles, read
from ..core.plan.volumes import Volume
from ..core.run import Run
from ..core.verdicts import Row, as_fields
from ..host import busy, systemd
from ..host.mount_table import Mount, mounted_at
from ..host.unit_names import unit_name
from . import array_checks, arrays, capacity, extents, filesystem_checks, filesystems, luks, spares, volume_record
from .array_growth import ArrayGrowth, Step, data_disks
from .arrays import Array
from .mix_ups import aliases
from .volume_survey import Survey
from .volumes import survey_of


class Progress(TypedDict):
    finished: bool
    size_bytes: int
    """Of the filesystem."""
    progress: str
    """What md is doing, and how far it is. Empty when it has nothing to do."""
    position: int
    """In sectors, to tell a slow array from one that is stuck."""


def converge(
    run: Run, name: str, volume: Volume, erase: list[str], trusted_kernels: list[str], passphrases: str, wait: int
) -> None:
    """Waits for md at most `wait` seconds at each of its stages. What is then left is for the next run."""
    given = luks.read_passphrases(passphrases).get(name, [])
    begun: set[str] = set()
    with busy.with_work(run, "grow"):
        while True:
            survey = survey_of(name, volume, volume_record.load(), erase)
            survey.follows_record = bool(volume["disks"])
            _rescue(run, survey)
            growth = _Growth(run, survey, trusted_kernels, given)
            if growth.is_under_way and not run.check_mode:
                if not wait_until(growth.has_settled, wait, pause=2):
                    break
            elif growth.advance(begun):
                break
    growth.report()


def _rescue(run: Run, survey: Survey) -> None:
    """A disk has failed while the spares were out of the array."""
    array = survey.running_array()
    if array and array.degraded and (array.is_reshaping or array.is_replacing) and not any(spares.objections(survey)):
        spares.converge(run, survey)


class _Growth:
    """One look at the volume. Making it raises every refusal, before any change."""

    def __init__(self, run: Run, survey: Survey, trusted_kernels: Collection[str], passphrases: list[str]) -> None:
        self.run, self.survey, self.name, self.volume = run, survey, survey.name, survey.volume
        self.array = survey.running_array()
        self.device = self.array.device if self.array else survey.disks[0].path
        self.mapping = luks.mapping_on(self.device)
        self.mount = self._own_mount()
        raise_all(aliases(survey.every_disk))
        self.of_array = ArrayGrowth(survey, self.array) if self.array else None
        if self.of_array:
            self.of_array.require_possible(trusted_kernels)
        self.is_under_way = bool(self.of_array and self.of_array.is_under_way)
        self.passphrase = luks.first_that_opens(self.name, self.device, passphrases) if self.mapping else ""

    def _own_mount(self) -> Mount:
        status, detail = filesystem_checks.filesystem(self.name, self.volume)
        mount = mounted_at(self.volume["mount"])
        first = "Run site.yml first, with the disks that the volume has now."
        if status == "fault" or not mount:
            raise Fault(f"Volume {self.name} must be mounted to be grown. {detail} {first}")
        if Path(mount.source).resolve() != Path(self.mapping or self.device).resolve():
            raise Fault(f"Volume {self.name} does not lie on the disks that the inventory lists. {first}")
        return mount

    def has_settled(self) -> bool:
        array = arrays.find(self.array.uuid if self.array else None)
        return not array or bool(array.degraded) or not (array.is_reshaping or array.is_replacing)

    def advance(self, begun: set[str]) -> bool:
        """False if md has been given work, after which the volume needs another look."""
        for step in list(self.of_array.steps()) if self.of_array else ():  # all decided before a disk changes
            if step.goes_on and step.change in begun:
                raise Fault(f"md did not {step.change}. See /proc/mdstat and `journalctl -k`.")
            self.run.do(step.change, step.action)
            if step.goes_on and not self.run.check_mode:
                begun.add(step.change)
                return False
        self._restore_spares()
        for step in self._steps_above():
            self.run.do(step.change, step.action)
        self._align()
        return True

    def _restore_spares(self) -> None:
        growth = self.of_array
        if growth and not self.run.check_mode:
            spares.converge(self.run, survey_of(self.name, self.volume, volume_record.load(), self.survey.consent))
        elif growth and (growth.changes_disks or growth.enlarges or growth.is_under_way):
            for disk in spares.usable(self.survey):
                spares.add(self.run, self.survey, disk)
        elif growth:
            spares.converge(self.run, self.survey)

    def _steps_above(self) -> Iterator[Step]:
        """Each is decided once the one before is done, except in check mode."""
        will_gain = self.run.check_mode and bool(self.of_array and self.of_array.gains_space)
        if self.mapping and (will_gain or extents.unused_by_mapping(self.device, self.mapping) > extents.SLACK_BYTES):
            will_gain = self.run.check_mode
            yield Step(
                f"grow the encryption of volume {self.name}", partial(luks.resize, self.mapping, self.passphrase)
            )
        if (unused := extents.unused_by_filesystem(self.mount)) is None:
            raise Fault(f"The size of the filesystem at {self.mount.path} cannot be read. See `journalctl -k`.")
        if will_gain or unused > extents.SLACK_BYTES:
            action = partial(execute, *extents.grow_command(self.mount), seconds=3600)
            yield Step(f"grow the filesystem at {self.mount.path}", action)

    def _align(self) -> None:
        """XFS takes a new stripe width only from the options of a real mount."""
        if self.array:
            chunk, width = self.array.chunk_bytes, data_disks(self.array.level, len(self.survey.disks))
        else:
            chunk, width = self.volume["chunk_bytes"] or 0, self.volume["data_disks"] or 0
        unit, present_width = extents.xfs_stripe(self.mount) if self.mount.kind == "xfs" else (0, 0)
        # With another unit XFS could refuse to mount.
        if not chunk or unit != chunk:
            return
        stripe, record = [chunk, chunk * width], volume_record.load()
        if self.survey.recorded.get("stripe_bytes", [unit, present_width]) == [unit, present_width] == stripe:
            return
        if self.survey.recorded.get("stripe_bytes") != stripe:
            change = f"give volume {self.name} a stripe of {width} chunks, from its next mount on"
            self.run.do(change, partial(record.put, self.name, {**self.survey.recorded, "stripe_bytes": stripe}))
        path = systemd.UNITS / unit_name(self.mount.path, "mount")
        options = ",".join([*filesystems.mount_options(self.survey, stripe), "nofail"])
        text = re.sub(r"(?m)^Options=.*$", f"Options={options}", read(path).partition("\n")[2])
        if OwnedFiles(self.run, "volumes").write(path, text) or systemd.has_missed_changes([path.name]):
            systemd.reload(self.run)

    def report(self) -> None:
        array = arrays.find(self.array.uuid) if self.array else None
        is_under_way = array is not None and (array.is_reshaping or array.is_replacing)
        progress: Progress = {
            "finished": not is_under_way and not (self.run.check_mode and self.run.changes),
            "size_bytes": capacity.space_of(self.mount.path).size_bytes,
            "progress": arrays.activity(array) if array and is_under_way else "",
            "position": array.position if array else 0,
        }
        self.run.result["measured"] = [progress]
        self.run.warnings += self.of_array.about_strays() if self.of_array else ()
        if not self.run.check_mode:
            rows = list(self._checks(array, is_under_way))
            self.run.result["checks"] = [as_fields(row) for row in rows]
            raise_all(detail for _, _, status, detail in rows if status == "fault")

    def _checks(self, array: Array | None, is_under_way: bool) -> Iterator[Row]:
        if array:
            yield ("array", self.name, *array_checks.check(self.name, self.volume, array))
        yield ("volume", self.name, *filesystem_checks.filesystem(self.name, self.volume))
        if not is_under_way:
            status, detail = extents.check(self.mount.path, self.name)
            yield "size", self.name, "ok" if status == "ok" else "fault", detail
