"""A RAID 5 or 6 that stopped during a write, and lacks a disk. md starts it only by force, and we only with consent."""

from __future__ import annotations

from dataclasses import dataclass

from ..core.commands import execute, installed
from ..core.faults import Fault
from . import arrays, superblocks
from .superblocks import Superblock
from .volume_survey import Survey

_PARITY_DISKS = {"raid5": 1, "raid6": 2}


@dataclass(frozen=True)
class DirtyArray:
    survey: Survey
    newest: Superblock
    current: list[Superblock]
    """The members that were in the array to the end. No other is ever given to `mdadm --force`."""
    missing: int

    def explanation(self) -> str:
        survey, name = self.survey, self.survey.name
        lacking = [disk.path for disk in survey.disks if disk.path not in [each.path for each in self.current]]
        sentences = [
            f"Volume {name} stopped during a write, as in a power cut, and its {self.newest.level} lacks "
            f"{self.missing} of {self.newest.size} disks ({', '.join(lacking) or 'a rebuild was not done'}).",
            "md does not start it, since a stripe that was being written can give wrong data for a missing disk, "
            "also in files that were not in use.",
        ]
        if self.newest.places.count("A") > len(self.current):
            sentences.append(
                "A disk that worked until then is absent: reseat it first, which may be all that it takes."
            )
        if any(disk.present and disk not in survey.members() for disk in survey.disks):
            sentences.append("Until the array runs, list the failed disk in `disks`, and not its replacement.")
        sentences.append(
            f"To accept that risk, run once with --force-start {name} (or -e lab_force_start={name}). Then replace "
            "the disk, and compare the files that matter with their checksums or a backup."
        )
        return " ".join(sentences)

    def force(self) -> None:
        # udev leaves it half assembled, which holds the disks.
        for begun in self.survey.arrays_to_stop():
            if not begun.running:
                arrays.stop(begun)
        execute(
            *("mdadm", "--assemble", f"/dev/md/{arrays.PREFIX}{self.survey.name}", "--run", "--force"),
            f"--uuid={arrays.mdadm_uuid(self.survey.members()[0].uuid)}",
            *(each.path for each in self.current),
            seconds=300,
        )


def find(survey: Survey) -> DirtyArray | None:
    """For an array that is not running. Unknown in check mode on a host that lacks mdadm."""
    members = survey.members()
    if not installed("mdadm") or len({disk.uuid for disk in members}) != 1:
        return None
    found = [superblocks.examine(disk.path) for disk in members]
    newest = max(found, key=lambda each: (each.events, not each.is_clean))
    if newest.level not in _PARITY_DISKS or newest.is_clean:
        return None
    # mdadm allows for one update that the cut kept from a disk.
    current = [
        each
        for each in found
        if each.events >= newest.events - 1 and each.role is not None and newest.places[each.role :][:1] != "."
    ]
    missing = newest.size - len({each.role for each in current if not each.is_rebuilding})
    if missing > _PARITY_DISKS[newest.level]:
        raise Fault(
            f"Volume {survey.name} ({newest.level}) stopped during a write, and only {newest.size - missing} of its "
            f"{newest.size} disks are there and up to date. That is too few, so it is not forced even with consent. "
            "Check the disks' names and cables. Keep them as they are, and see the recovery advice in `man mdadm`."
        )
    return DirtyArray(survey, newest, current, missing) if missing else None
