"""A volume once it is built: what later tasks are told of it, and its array's settings."""

from __future__ import annotations

from typing import TypedDict

from ..core.plan.encryption import Encryption
from ..core.plan.volumes import Filesystem

# In KiB/s, and beyond any disk. md's own cap is 200,000. A rebuild still gives way to people's reads and writes.
_UNCAPPED = 20_000_000


class BuiltVolume(TypedDict):
    """What the role's templates and `volume_mounts` need to know."""

    name: str
    mount: str
    unit_stem: str
    """Its mount unit's name without the suffix."""
    fs_uuid: str
    filesystem: str
    options: list[str]
    label: str | None
    array_uuid: str | None
    mdadm_uuid: str | None
    expendable: bool
    left_out: bool
    is_new: bool
    starts_array: bool
    graid: bool
    tuning: dict[str, int]
    is_redundant: bool
    encryption: Encryption | None
    luks_uuid: str | None
    luks_device: str | None
    """None while there is no header to read, as in check mode before it is made or its array runs."""


def tuning(volume: Filesystem, processor_count: int, memory_pages: int) -> dict[str, int]:
    # For rebuilds, first syncs and scrubs alike. RAID 0 has none of them.
    speed = {"sync_speed_max": _UNCAPPED} if volume["raid"] else {}
    if volume["raid"] not in (5, 6):
        return speed
    affordable = memory_pages // 20 // len(volume["disks"])
    return {
        **speed,
        "group_thread_cnt": min(volume["threads"], processor_count),
        # In steps of 256, so that a few pages more or less after a reboot change nothing.
        "stripe_cache_size": min(volume["stripe_cache"], max(affordable // 256 * 256, 256)),
    }
