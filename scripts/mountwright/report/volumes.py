"""The table of volumes, and what they risk."""

from collections.abc import Iterator

from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.hosts import HostPlan
from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.volumes import Filesystem, RebuildRisk
from ansible_collections.mountwright.storage.plugins.plugin_utils.core.spellings import format_rate, format_size
from ansible_collections.mountwright.storage.plugins.plugin_utils.ground.paths import SYSTEM_DISK
from mountwright.output import Section


def section(hosts: dict[str, HostPlan]) -> Section:
    rows, warnings = [], []
    for server, host in hosts.items():
        for name, volume in (host["volumes"] | host["drives"]).items():
            usable = format_size(volume["usable_bytes"]) if volume["usable_bytes"] else ""
            rows.append([server, name, volume["mount"], _backing(volume) + _unlocking(volume), usable])
            if volume["raid"] == 5:
                warnings.append(f"Volume {name} on {server} {' '.join(_raid_5(volume['rebuild_risk']))}")
            elif volume["mount"] == SYSTEM_DISK:
                warnings.append(
                    f"Volume {name} is the system disk of {server}. Whoever may write to its shares can fill that "
                    "disk, and a reinstall erases them."
                )
    return Section("Volumes", ["Server", "Volume", "Mount", "Made of", "Usable"], rows, warnings=warnings)


def _backing(volume: Filesystem) -> str:
    if volume["existing"]:
        return "the system disk" if volume["mount"] == SYSTEM_DISK else "an existing mount"
    spares = f" and {len(volume['spares'])} spare" if volume["spares"] else ""
    return volume["device"] or f"RAID {volume['raid']} on {len(volume['disks'])} disks{spares}"


def _unlocking(volume: Filesystem) -> str:
    if not (encryption := volume["encryption"]):
        return ""
    ways = [f"Tang on {each['host'] or each['url']}" for each in encryption["tang"]]
    return f", encrypted; unlocked by {' or '.join([*ways, 'the TPM'] if encryption['tpm2'] else ways)}"


def _raid_5(risk: RebuildRisk | None) -> Iterator[str]:
    yield "is RAID 5: until a failed disk is rebuilt, a second failed disk loses the volume,"
    yield "and an unreadable sector loses data."
    if risk is None:
        yield "Give `disk_size` to see how likely that is."
    else:
        hours = f"{risk['hours']:.0f}" if risk["hours"] >= 10 else f"{risk['hours']:.2g}"
        rate = format_rate(risk["bytes_per_second"])
        duration = (
            f"{hours} hours at an assumed {rate}" if risk["rate_is_assumed"] else f"at least {hours} hours at {rate}"
        )
        chances = risk["read_error_chance"]
        yield f"A rebuild reads {format_size(risk['read_bytes'])} and takes {duration}."
        yield f"The chance of such a sector is up to {_percent(chances['hard_disk'])} on hard disks rated at one error"
        yield f"in 10^15 bits, and {_percent(chances['ssd'])} on SSDs rated at one in 10^17."
    yield "RAID 6 survives either, for the space of one more disk. Choose before the array is made."


def _percent(chance: float) -> str:
    return f"{chance:.0%}" if chance >= 0.1 else f"{max(chance, 0.001):.1%}"
