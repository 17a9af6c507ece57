"""Arrays and filesystems: survey every volume, and only then touch the first disk."""

from __future__ import annotations

import os
import uuid
from collections.abc import Callable, Collection, Mapping
from functools import partial

from ..core.commands import execute, installed
from ..core.faults import Fault, raise_all
from ..core.files import OwnedFiles
from ..core.plan.volumes import Drive, Filesystem, Volume
from ..core.records import Record
from ..core.run import Run
from ..host import systemd
from ..host.machine import processors
from ..host.mount_table import mounted_at, why_not_free
from ..host.unit_names import unit_name
from . import (
    arrays,
    dirty_arrays,
    filesystems,
    handover,
    late_mounts,
    luks,
    membership,
    mix_ups,
    signatures,
    spares,
    superblocks,
    volume_record,
)
from .built_volume import BuiltVolume, tuning
from .luks import WrongSetting
from .volume_record import Recorded
from .volume_survey import (
    Survey,
    is_given_up,
    keeps_array,
    keeps_device,
    needs_format,
    needs_format_inside,
    require_blank,
    require_spares_named,
)

_TITLES = {"xfs": "XFS", "ext4": "ext4"}
_NOT_MADE_YET = "00000000-0000-0000-0000-000000000000"


def converge(
    run: Run,
    volumes: Mapping[str, Volume | Drive],
    erase: list[str],
    force_start: Collection[str] = (),
    passphrases: str = "",
) -> list[BuiltVolume]:
    """Check mode can do without `passphrases`, and then takes it that they fit."""
    record, given = volume_record.load(), luks.read_passphrases(passphrases)
    builders, objections = [], []
    for name, volume in volumes.items():
        if not volume["existing"]:
            survey = survey_of(name, volume, record, erase)
            builders.append(_Builder(run, record, survey, name in force_start, given.get(name, [])))
        elif not mounted_at(volume["mount"]) and "expendable" in volume and volume["expendable"]:
            run.warn(f"Slot {volume['slot']} is left out: nothing is mounted at {volume['mount']}.")
        elif not mounted_at(volume["mount"]):
            objections.append(f"Volume {name} is `existing`, but nothing is mounted at {volume['mount']}. Mount it.")
    objections += handover.objections(run, volumes)
    objections += mix_ups.aliases([disk for builder in builders for disk in builder.survey.every_disk])
    objections += [objection for builder in builders for objection in spares.objections(builder.survey)]
    objections += mix_ups.namesakes([builder.survey for builder in builders if builder.survey.is_drive])
    objections += mix_ups.swapped([builder.survey for builder in builders])
    steps = []
    for builder in builders:
        try:
            steps.append((builder, builder.decide()))
        except Fault as fault:
            # A disk that was never ours and holds data may mean a wrong list, which must stop all.
            is_bad = builder.survey.recorded or not builder.survey.disks[0].present
            if isinstance(fault, WrongSetting) or not (is_bad and builder.leave_out(fault)):
                objections.append(str(fault))
    raise_all(objections)
    for builder, step in steps:
        try:
            step()
            builder.keep_spares()
        except (Fault, OSError) as error:
            if not builder.leave_out(error):
                raise
    built = [builder.describe() for builder in builders]
    run.result["volumes"] = built
    return built


def paths_of(volume: Filesystem) -> list[str]:
    """Its array's disks, or its one ready device."""
    return volume["disks"] or [str(volume["device"])]


def survey_of(name: str, volume: Volume | Drive, record: Record[Recorded], consent: Collection[str]) -> Survey:
    found = [signatures.probe(path) for path in paths_of(volume)]
    live = arrays.live_arrays()
    busy = [array.node for array in live if signatures.is_busy(array.device)]
    reserve = [signatures.probe(path) for path in volume.get("spares", ())]
    survey = Survey(name, volume, record.entries.get(name, {}), found, consent, live, busy, reserve)
    array = survey.running_array()
    survey.stand_ins = [
        disk.path
        for disk in reserve
        if disk in survey.members() and (disk.node in array.working if array else superblocks.has_place(disk.path))
    ]
    return survey


class _Builder:
    def __init__(
        self, run: Run, record: Record[Recorded], survey: Survey, may_force: bool, passphrases: list[str]
    ) -> None:
        self.run, self.record, self.survey, self.may_force = run, record, survey, may_force
        self.name, self.volume = survey.name, survey.volume
        self.passphrases = passphrases
        self.array_uuid: str | None = None
        self.luks_uuid = survey.recorded.get("luks_uuid") if survey.is_encrypted else None
        self.luks_device: str | None = None
        self.fs_uuid = survey.recorded.get("fs_uuid", _NOT_MADE_YET)
        self.is_left_out = self.is_new = self.starts_array = False

    def leave_out(self, reason: Exception) -> bool:
        """Only in the archive does a bad disk not hold up the others."""
        if self.survey.is_expendable:
            self.is_left_out = True
            self.run.warn(f"Slot {self.survey.slot} is left out: {reason}")
        return self.is_left_out

    def decide(self) -> Callable[[], None]:
        """The one thing to do with this volume, or a Fault."""
        if self.survey.is_encrypted and not self.passphrases and not self.run.check_mode:
            raise WrongSetting(f"Volume {self.name} needs its recovery passphrase in lab_volume_passphrases.")
        if self.volume["device"]:
            (device,) = self.survey.disks
            keep = keeps_device(self.survey)
            self._check_mount_point(device.path if keep else None)
            return self._decide_kept(device) if keep else self._build
        members, array = self.survey.members(), self.survey.live_array()
        running = array if array and array.running else None
        shape = (running.level, running.size) if running else arrays.shape_on_disk(members[0].path) if members else None
        dirty = None if running or is_given_up(self.survey, shape) else dirty_arrays.find(self.survey)
        if dirty and not self.may_force:
            raise Fault(dirty.explanation())
        if not keeps_array(self.survey, shape, may_lack_disks=dirty is not None):
            self._check_mount_point(None)
            return self._build
        self.array_uuid = members[0].uuid
        self._check_mount_point(running.device if running else None)
        if self.may_force and not dirty:
            self.run.warn(f"Volume {self.name} was not forced: it does not need that.")
        if running:
            return self._decide_filesystem(running.device)
        if self.survey.is_encrypted and self.survey.wholly_consented and not self.luks_uuid:
            require_spares_named(self.survey)  # it is built anew if it turns out plain, which check mode cannot see
        return partial(self._assemble, dirty)

    def keep_spares(self) -> None:
        survey = self.survey
        if self.starts_array and survey.spares and not self.run.check_mode:
            survey = survey_of(self.name, self.volume, self.record, survey.consent)
        if survey.is_growing():
            self.run.warn(f"Volume {self.name} is not yet grown. Run `mountwright grow {self.name}` to finish that.")
        spares.converge(self.run, survey)

    def _decide_filesystem(self, device: str) -> Callable[[], None]:
        found = signatures.probe(device)
        if not needs_format(self.survey, found, str(self.array_uuid)):
            return self._decide_kept(found)
        if self.survey.is_encrypted and self.survey.wholly_consented and found.signatures == [self.survey.filesystem]:
            # Plain data is to go, and md passes no discard on to the disks of a parity array.
            self.survey = survey_of(self.name, self.volume, self.record, self.survey.consent)
            require_blank(self.survey)
            return self._build
        return self._format

    def _decide_kept(self, found: signatures.Disk) -> Callable[[], None]:
        """For an array or device that holds this volume."""
        if not self.survey.is_encrypted:
            return partial(self._adopt, found)
        self.luks_uuid, self.luks_device = found.uuid, found.path
        if mapping := luks.mapping_on(found.path):
            return self._decide_inside(mapping)
        if not self.passphrases or (self.run.check_mode and not installed("cryptsetup")):
            return partial(self._unlock, "")
        if self.survey.recorded.get("awaits_format") and not luks.metadata(found.path)["keyslots"]:
            return self._format  # luksFormat was killed before it had stored the key
        return partial(self._unlock, luks.first_that_opens(self.name, found.path, self.passphrases))

    def _decide_inside(self, mapping: str) -> Callable[[], None]:
        inside = signatures.probe(mapping)
        is_blank = needs_format_inside(self.survey, inside, str(self.luks_uuid))
        return self._format_inside if is_blank else partial(self._adopt, inside)

    def _unlock(self, passphrase: str) -> None:
        action = partial(luks.unlock, str(self.luks_device), str(self.luks_uuid), passphrase)
        self.run.do(f"unlock volume {self.name} with its recovery passphrase", action)
        if not self.run.check_mode:
            self._decide_inside(self._top_device())()
        elif self.survey.recorded.get("awaits_format"):
            self._format_inside()
        elif self.survey.wholly_consented:
            self.run.do(f"FORMAT volume {self.name}, unless it turns out to hold a filesystem", self._make_filesystem)
        else:
            self._record()

    def _check_mount_point(self, own_device: str | None) -> None:
        path = self.volume["mount"]
        mount = mounted_at(path)
        if mount and own_device:
            number = os.stat(luks.mapping_on(own_device) or own_device).st_rdev
            if mount.device == f"{os.major(number)}:{os.minor(number)}":
                return
        if reason := why_not_free(path):
            raise Fault(f"Volume {self.name}: {reason}")
        OwnedFiles(self.run, "volumes").require_free(systemd.UNITS / unit_name(path, "mount"))

    def _assemble(self, dirty: dirty_arrays.DirtyArray | None) -> None:
        self.starts_array = True
        if dirty:
            self.run.do(f"FORCE the dirty, degraded array of volume {self.name} to start", dirty.force)
        else:
            members = [disk.path for disk in self.survey.members()]
            if not all(superblocks.has_place(disk.path) for disk in self.survey.disks if disk.path in members):
                # A grow was exchanging disks, and those that are no longer listed still hold the data.
                members += [f"/dev/{node}" for node in membership.strays(self.survey)]
            action = partial(arrays.assemble, self.name, str(self.array_uuid), members)
            self.run.do(f"assemble the existing array of volume {self.name}", action)
        if not self.run.check_mode:
            self._decide_filesystem(self._device())()
        elif self.survey.wholly_consented and self.survey.is_encrypted:
            named = ", ".join(disk.path for disk in self.survey.to_clear())
            unless = "unless its array turns out to be encrypted already"
            self.run.do(f"ERASE and DISCARD {named}, and build volume {self.name} anew, {unless}", self._build)
        elif self.survey.wholly_consented or self.survey.recorded.get("awaits_format"):
            self.run.do(
                f"FORMAT volume {self.name}, unless its array turns out to hold its filesystem", self._make_filesystem
            )

    def _adopt(self, found: signatures.Disk) -> None:
        self.fs_uuid = found.uuid
        self._record()
        for disk in self.survey.disks:
            if disk.path in self.survey.consent:
                self.run.warn(f"{disk.path} was not erased: it holds volume {self.name}, as the inventory asks.")

    def _record(self) -> None:
        if self.survey.recorded != self._entry(awaits_format=False):
            self.run.do(f"record the existing volume {self.name}", partial(self._remember, awaits_format=False))

    def _build(self) -> None:
        self.fs_uuid = _NOT_MADE_YET  # a new array on the same disks can show the filesystem that was to be erased
        self.luks_uuid = None
        self._begin_anew()
        for array in self.survey.arrays_to_stop():
            self.run.do(f"stop {array.device}", partial(arrays.stop, array))
        for disk in self.survey.to_clear():
            if disk.contents:
                self.run.do(f"ERASE {disk.path}, which holds {disk.contents}", partial(signatures.erase, disk))
            # Also if it looks blank, as after a run that was killed here.
            if self.survey.is_encrypted and disk.path in self.survey.consent:
                self._discard(disk)
        if self.volume["disks"]:
            self.survey = self.survey.emptied()
            self.starts_array = True
            self.array_uuid = _NOT_MADE_YET if self.run.check_mode else str(uuid.uuid4())
            paths = ", ".join(self.volume["disks"])
            self.run.do(f"create RAID {self.volume['raid']} for volume {self.name} on {paths}", self._create_array)
        self._format()

    def _discard(self, disk: signatures.Disk) -> None:
        """Encryption hides only what is written from now on."""
        if signatures.can_discard(disk):
            self.run.do(f"DISCARD every block of {disk.path}", partial(signatures.discard, disk))
        else:
            self.run.warn(
                f"{disk.path} cannot discard its blocks, so its old data stays readable until it is overwritten. To "
                f"destroy that, run `blkdiscard --zeroout {disk.path}` before the volume is built. It takes hours."
            )

    def _create_array(self) -> None:
        self._remember(awaits_format=True)
        arrays.create(self.name, str(self.array_uuid), self.volume)

    def _begin_anew(self) -> None:
        if not self.is_new:
            self.is_new = True
            late_mounts.suspend(self.run, unit_name(self.volume["mount"], "mount"))

    def _format(self) -> None:
        if self.survey.is_encrypted:
            self.luks_uuid, self.luks_device = _NOT_MADE_YET if self.run.check_mode else str(uuid.uuid4()), None
            self.run.do(f"encrypt volume {self.name} with LUKS2", self._encrypt)
        self._format_inside()

    def _encrypt(self) -> None:
        self._remember(awaits_format=True)
        device = self.luks_device = self._device()
        stripe = (self.volume["chunk_bytes"] or 0) * filesystems.stripe_width(self.survey, device)
        execute("udevadm", "settle", "--timeout=30", check=False)
        luks.create(device, str(self.luks_uuid), self.name, self.passphrases[0], stripe)
        execute("udevadm", "trigger", "--settle", device, seconds=120)
        luks.unlock(device, str(self.luks_uuid), self.passphrases[0])

    def _format_inside(self) -> None:
        self._begin_anew()
        self.fs_uuid = _NOT_MADE_YET if self.run.check_mode else str(uuid.uuid4())
        self.run.do(
            f"make an {_TITLES[self.survey.filesystem]} filesystem for volume {self.name}", self._make_filesystem
        )

    def _make_filesystem(self) -> None:
        self._remember(awaits_format=True)
        execute("udevadm", "settle", "--timeout=30", check=False)
        execute(*filesystems.command(self.survey, self.fs_uuid, self._top_device(), self._device()), seconds=3600)
        self._remember(awaits_format=False)
        execute("udevadm", "trigger", "--settle", self._top_device(), seconds=120)

    def _device(self) -> str:
        return arrays.running_device(self.array_uuid) if self.array_uuid else str(self.volume["device"])

    def _top_device(self) -> str:
        """The one that the filesystem lies on."""
        if not self.survey.is_encrypted:
            return self._device()
        if mapping := luks.mapping_on(self._device()):
            return mapping
        raise Fault(f"Volume {self.name} did not unlock. See `journalctl -k`.")

    def _entry(self, awaits_format: bool) -> Recorded:
        entry: Recorded = {"array_uuid": self.array_uuid, "fs_uuid": self.fs_uuid, "awaits_format": awaits_format}
        if self.luks_uuid:
            entry["luks_uuid"] = self.luks_uuid
        if stripe_bytes := self._stripe_bytes():
            entry["stripe_bytes"] = stripe_bytes
        return entry

    def _stripe_bytes(self) -> list[int] | None:
        recorded = self.survey.recorded
        return recorded.get("stripe_bytes") if recorded.get("fs_uuid") == self.fs_uuid else None

    def _remember(self, awaits_format: bool) -> None:
        self.record.put(self.name, self._entry(awaits_format))

    def describe(self) -> BuiltVolume:
        memory_pages = os.sysconf("SC_PHYS_PAGES")
        return {
            "name": self.name,
            "mount": self.volume["mount"],
            "unit_stem": unit_name(self.volume["mount"], "mount").removesuffix(".mount"),
            "fs_uuid": self.fs_uuid,
            "filesystem": self.survey.filesystem,
            "options": filesystems.mount_options(self.survey, self._stripe_bytes()),
            "label": self.survey.label if self.survey.is_drive else None,
            "array_uuid": self.array_uuid,
            "mdadm_uuid": self.array_uuid and arrays.mdadm_uuid(self.array_uuid),
            "expendable": self.survey.is_expendable,
            "left_out": self.is_left_out,
            "is_new": self.is_new,
            "starts_array": self.starts_array,
            "graid": str(self.volume["device"]).startswith("/dev/gdg"),
            "tuning": tuning(self.volume, processors(), memory_pages),
            "is_redundant": bool(self.volume["raid"]),
            "encryption": self.volume.get("encryption"),
            "luks_uuid": self.luks_uuid,
            "luks_device": self.luks_device,
        }
