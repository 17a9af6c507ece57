"""Hot spares: disks that wait in an array, and that md rebuilds onto by itself.

A spare that has taken over stays a member. The disk that then comes in the failed one's place waits instead.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ..core.run import Run
from . import arrays, membership, signatures
from .signatures import Disk
from .volume_survey import Survey


def objections(survey: Survey) -> Iterator[str]:
    """A spare that has died is no objection, or it would hold up every run."""
    for disk in _to_add(survey):
        if objection := membership.objection(survey, disk, _least_kib(survey)):
            yield f"Volume {survey.name} cannot take its hot spare. {objection}"


def converge(run: Run, survey: Survey) -> None:
    array = survey.running_array()
    whole = array if array and not array.degraded else None
    if whole and (whole.is_reshaping or survey.is_growing()):
        return  # md would take a spare for one of the new disks
    listed = {disk.node for disk in survey.every_disk}
    if whole:
        for node in sorted(set(whole.idle) - listed):
            run.warn(
                f"Hot spare {node} of volume {survey.name} is not in the inventory, and stays. Add it to `spares`, "
                f"or run `mdadm {whole.device} --remove /dev/{node}` and `mdadm --zero-superblock /dev/{node}`."
            )
    for disk in _to_add(survey):
        add(run, survey, disk)


def add(run: Run, survey: Survey, disk: Disk) -> None:
    if disk.contents and not membership.is_unused(survey, disk):
        run.do(f"ERASE {disk.path}, which holds {disk.contents}", partial(signatures.erase, disk))
    run.do(f"add {disk.path} to volume {survey.name} as a hot spare", partial(membership.add, survey, disk))


def usable(survey: Survey) -> list[Disk]:
    """Those that wait in the array, or should. One that has dropped out of it comes back only with consent."""
    array = survey.running_array()
    taken = [*array.working, *array.failed] if array else []
    return [
        disk
        for disk in survey.reserve()
        if disk.present and disk.node not in taken
        if disk not in survey.members() or disk.path in survey.consent or membership.is_unused(survey, disk)
    ]


def _to_add(survey: Survey) -> list[Disk]:
    array = survey.running_array()
    # An array that is yet to be assembled brings its own along.
    inside = array.members if array else [disk.node for disk in survey.members()]
    return [disk for disk in usable(survey) if disk.node not in inside]


def _least_kib(survey: Survey) -> int:
    if array := survey.running_array():
        return membership.least_kib(array)
    return min(arrays.size_kib(disk.node) for disk in survey.disks)
