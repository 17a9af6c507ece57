"""Whether the filesystem of a volume or drive is in place."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from ..core.plan.volumes import Drive, Volume
from ..core.verdicts import Verdict
from ..host import systemd
from ..host.mount_table import mounted_at
from ..host.unit_names import unit_name
from . import capacity, filesystems, luks, volume_record


def filesystem(name: str, volume: Volume | Drive) -> Verdict:
    path = volume["mount"]
    mount = mounted_at(path)
    if mount is None and luks.is_locked(volume_record.of(name).get("luks_uuid")):
        return "fault", f"It is locked and nothing is mounted at {path}, so {_effect_of_absence(volume)}."
    if mount is None:
        return "fault", f"Nothing is mounted at {path}, so {_effect_of_absence(volume)}."
    if not volume["existing"]:
        recorded = volume_record.of(name).get("fs_uuid")
        if Path(f"/dev/disk/by-uuid/{recorded}").resolve() != Path(mount.source).resolve():
            return "fault", f"{mount.source} is mounted at {path}, and is not this volume."
        if "ro" in mount.options:
            return "fault", f"{path} is mounted read-only. See `journalctl -k`."
        if not systemd.is_enabled(unit_name(path, "mount")):
            return "fault", f"{path} would not be mounted after a reboot. Run site.yml."
    if filesystems.needs_sync(volume) and "sync" not in mount.options:
        fix = "Add it in /etc/fstab, and remount." if volume["existing"] else "Run site.yml."
        return "warning", f"{path} lacks the option `sync`, so a power cut would lose BeeGFS's newest files. {fix}"
    return "ok", f"{mount.kind} at {path}, {capacity.shown(capacity.space_of(path).free_bytes)} free"


def _effect_of_absence(volume: Volume | Drive) -> str:
    if "slot" not in volume:
        return "its data is not served"
    if volume.get("expendable"):
        return f"the files of {volume['device'] or 'its disk'} are out of reach"
    return "MinIO lacks this drive"


def if_mounted(mount: str, check: Callable[[], Verdict]) -> Verdict:
    """Otherwise it would judge the system's disk. The volume's own check has the fault."""
    return check() if mounted_at(mount) else ("unchecked", f"{mount} is not mounted.")
