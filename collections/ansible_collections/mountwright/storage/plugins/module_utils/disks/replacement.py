"""Put a new disk into an array that has lost a member."""

from __future__ import annotations

from functools import partial

from ..core.commands import wait_until
from ..core.faults import Fault
from ..core.files import read
from ..core.plan.volumes import Volume
from ..core.run import Run
from ..core.verdicts import as_fields
from . import arrays, dirty_arrays, membership, signatures, volume_record
from .arrays import Array
from .signatures import Disk
from .volume_survey import Survey
from .volumes import survey_of


def converge(run: Run, volumes: dict[str, Volume], disk: str, erase: list[str]) -> None:
    name = next((name for name, volume in volumes.items() if disk in [*volume["disks"], *volume["spares"]]), None)
    if name is None:
        raise Fault(f"{disk} is in no array of this server. Put it in the failed disk's place in `disks`.")
    survey = survey_of(name, volumes[name], volume_record.load(), erase)
    new, array = next(each for each in survey.every_disk if each.path == disk), survey.live_array()
    if not array or not array.running:
        if dirty := dirty_arrays.find(survey):
            raise Fault(f"First start the array, with `mountwright apply`. {dirty.explanation()}")
        raise Fault(f"The array of volume {name} is not running. Start it with `mdadm --assemble --scan --run`.")
    if new.node not in set(array.members) - set(array.failed):
        require_fit(survey, array, new)
        _swap(run, name, array, new)
    if not run.check_mode:
        _report(run, name, array.uuid, new)


def require_fit(survey: Survey, array: Array, new: Disk) -> None:
    """All that can be known to go wrong, before the disk is erased."""
    bearable = {"raid1": array.size - 1, "raid5": 1, "raid6": 2, "raid10": array.size // 2}.get(array.level, 0)
    if array.degraded > bearable:
        raise Fault(
            f"{array.device} ({array.level}) has lost {array.degraded} of {array.size} disks, too many for a rebuild. "
            "Keep all its disks as they are, and see the recovery advice in `man mdadm`, or restore from a backup."
        )
    if not array.degraded and new not in survey.reserve():
        raise Fault(
            f"No disk of {array.device} has failed. To swap one that still works, and stay redundant meanwhile, run "
            f"`mountwright grow {survey.name}`."
        )
    if objection := membership.objection(survey, new, membership.least_kib(array)):
        raise Fault(objection)


def _swap(run: Run, name: str, array: Array, new: Disk) -> None:
    if array.failed:
        # `detached` is for a disk that has left the bus, and has no node to be named by.
        words = ("mdadm", array.device, "--remove", "detached", "--remove", "failed")
        run.command(f"take {', '.join(array.failed)} out of volume {name}", *words)
    if new.contents:
        run.do(f"ERASE {new.path}, which holds {new.contents}", partial(signatures.erase, new))
    run.command(f"add {new.path} to volume {name}", "mdadm", array.device, "--add", new.path, seconds=300)


def _report(run: Run, name: str, array_uuid: str, new: Disk) -> None:
    def settled() -> Array | None:
        array = arrays.find(array_uuid)
        has_it = array and new.node in set(array.members) - set(array.failed)
        if not array or not has_it:
            return None
        waits = new.node in array.idle and (not array.degraded or array.is_reshaping)
        return array if waits or array.action == "recover" or _is_in_sync(array, new) else None

    wait_until(settled, 60)
    if not (array := settled()):
        raise Fault(f"Volume {name} does not rebuild onto {new.path}. See /proc/mdstat and `journalctl -k`.")
    status, detail = arrays.health(array)
    # md says `recover` for a moment after any change, also with nothing to rebuild.
    if array.action == "recover" and (array.degraded or new.node not in array.idle):
        status, detail = "warning", f"{detail} The shares stay in use, and `verify` fails until it is done."
    elif new.node in array.idle and array.degraded:
        status, detail = "warning", f"{array.device} is degraded, and rebuilds onto {new.path} after its reshape."
    elif new.node in array.idle:
        detail = f"{detail.rstrip('.')}. {new.path} is its hot spare."
    run.result["checks"] = [as_fields(("array", name, status, detail))]
    if status == "fault":
        raise Fault(detail)


def _is_in_sync(array: Array, new: Disk) -> bool:
    return "in_sync" in read(f"/sys/block/{array.node}/md/dev-{new.node}/state")
