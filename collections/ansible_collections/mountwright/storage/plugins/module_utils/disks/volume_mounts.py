"""Mount volumes by UUID and tune their arrays, now and at every boot."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TypedDict

from ..core.commands import execute
from ..core.faults import Fault
from ..core.files import OwnedFiles, read
from ..core.run import Run
from ..host import systemd
from ..host.mount_table import mounted_at
from ..host.unit_names import unit_name
from . import arrays, late_mounts, scrubs
from .built_volume import BuiltVolume

_BOOT = "local-fs.target"
_RULES = Path("/etc/udev/rules.d/99-mountwright-md.rules")


class _Files(TypedDict):
    unit: str


class VolumeWithUnit(BuiltVolume):
    files: _Files


def converge(run: Run, volumes: list[VolumeWithUnit], rules: str, on_mount: late_mounts.Hook) -> None:
    files = OwnedFiles(run, "volumes")
    units = {unit_name(volume["mount"], "mount"): volume for volume in volumes}
    links = late_mounts.wanted_by()
    for stale in files.within(systemd.UNITS, "*.mount"):
        if stale.name not in units:
            for target in links.get(stale.name, ()):
                systemd.disable(run, stale.name, target)
            files.remove(stale)
            run.warn(f"Mountwright no longer starts {stale.name} at boot. Its data stays, and is not unmounted now.")
    late_mounts.keep_hook(files, on_mount if units else None)
    for unit, volume in units.items():
        files.write(systemd.UNITS / unit, volume["files"]["unit"])
        _enable(run, unit, volume, links.get(unit, []))
    if run.changes or systemd.has_missed_changes(list(units)):
        systemd.reload(run)
    if rules.strip():
        files.write(_RULES, rules)
    else:
        files.remove(_RULES)
    for unit, volume in units.items():
        try:
            if not volume["left_out"]:
                _activate(run, unit, volume)
        except Fault as fault:
            if not volume["expendable"]:
                raise
            run.warn(f"{volume['name']} is left out: {fault}")
    if any(volume["is_redundant"] for volume in volumes):
        scrubs.schedule(run)


def _enable(run: Run, unit: str, volume: BuiltVolume, wanted_by: list[str]) -> None:
    """Its device asks for the mount whenever it appears. The boot does too, unless it would wait for a locked one."""
    link = f"by-label/{volume['label']}" if volume["label"] else f"by-uuid/{volume['fs_uuid']}"
    device = unit_name(f"/dev/disk/{link}", "device")
    if volume["encryption"]:
        systemd.disable(run, unit, _BOOT)
    else:
        systemd.enable(run, unit, _BOOT)
    if run.check_mode and volume["is_new"] and device in wanted_by:
        # A real run has taken the link away before the format.
        run.do(f"enable {systemd.wanted_as(unit, device)}", lambda: None)
    else:
        systemd.enable(run, unit, device)


def _activate(run: Run, unit: str, volume: BuiltVolume) -> None:
    array = arrays.find(volume["array_uuid"])
    if volume["starts_array"] and volume["tuning"]:
        # One change whatever its values are, since check mode has no array to read them from.
        run.do(
            f"tune the array of volume {volume['name']}", partial(_tune, str(volume["array_uuid"]), volume["tuning"])
        )
    elif array:
        for name, value in volume["tuning"].items():
            # A speed reads back with "(system)" while the array has none of its own.
            if read(f"/sys/block/{array.node}/md/{name}").strip() not in (str(value), f"{value} (local)"):
                run.do(f"set {name} of {array.device} to {value}", partial(_tune, array.uuid, {name: value}))
    if array and array.running:
        status, detail = arrays.health(array)
        if status != "ok":
            run.warn(f"Volume {volume['name']}: {detail}")
    if mount := mounted_at(volume["mount"]):
        if volume["filesystem"] == "ext4" and ("sync" in mount.options) != ("sync" in volume["options"]):
            option = "sync" if "sync" in volume["options"] else "async"
            run.command(f"remount {mount.path} with {option}", "mount", "-o", f"remount,{option}", mount.path)
    else:
        run.do(f"mount {volume['mount']}", partial(_mount, unit))
        if not run.check_mode and not mounted_at(volume["mount"]):
            raise Fault(f"{volume['mount']} is not mounted. See `systemctl status {unit}`.")


def _tune(array_uuid: str, settings: dict[str, int]) -> None:
    node = Path(arrays.running_device(array_uuid)).name
    for name, value in settings.items():
        Path("/sys/block", node, "md", name).write_text(str(value))


def _mount(unit: str) -> None:
    systemd.start(unit, seconds=600)
    if read("/proc/fs/nfsd/threads").strip() not in ("", "0"):
        # A running nfsd remembers for half an hour that it found nothing here.
        execute("exportfs", "-f", check=False)
