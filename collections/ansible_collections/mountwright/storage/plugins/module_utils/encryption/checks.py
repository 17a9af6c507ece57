"""Whether each encrypted volume is encrypted, and would unlock at the next boot."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..core.files import read
from ..core.plan.encryption import Encryption
from ..core.plan.hosts import HostPlan
from ..core.plan.volumes import Filesystem
from ..core.verdicts import Check, Verdict, worst
from ..disks import luks, volume_record
from ..host import systemd
from . import bindings, headers, tang, unlock
from .bindings import Binding, Pin
from .places import UNLOCK, UNLOCK_PROGRAM

Tried = dict[tuple[Pin, tuple[str, ...]], "str | None"]
"""The flaw of each pin with each of its keys. A shelf of drives asks each once; site.yml tries every binding."""
_SLACK_BYTES = 2**20


def of_host(plan: HostPlan) -> Iterator[Check]:
    if server := plan.get("tang"):
        yield "tang", "service", partial(tang.check, server)
    tried: Tried = {}
    volumes: dict[str, Filesystem] = {**plan["volumes"], **plan["drives"]}
    for name, volume in volumes.items():
        if encryption := volume.get("encryption"):
            yield "encryption", name, partial(_volume, name, encryption, tried, name in plan["drives"])


def _volume(name: str, encryption: Encryption, tried: Tried, is_drive: bool) -> Verdict:
    recorded = volume_record.of(name)
    if not (luks_uuid := recorded.get("luks_uuid")):
        return "fault", f"It is not {'encrypted' if recorded else 'built'}. Run site.yml, which says what to do."
    if not Path(device := luks.device_of(luks_uuid)).exists():
        return "unchecked", "Its disks are not there."
    header = luks.metadata(device)
    unlocking = _unlocking(device, bindings.pins_of(encryption, {}), bindings.in_header(header), tried)
    if not (mapping := luks.mapping_on(device)):
        cause = f"See `systemctl status {UNLOCK}`." if unlocking[0] == "ok" else unlocking[1]
        return "fault", f"It is locked. {cause} A run of site.yml unlocks it with the recovery passphrase."
    found = [unlocking]
    is_listed = luks_uuid in [each.luks_uuid for each in unlock.listed()]
    if not (is_listed and UNLOCK_PROGRAM.exists() and systemd.is_enabled(UNLOCK)):
        found.append(("fault", f"{UNLOCK} would not unlock it after a reboot. Run site.yml."))
    if not headers.is_current(headers.path_of(name, luks_uuid), header):
        found.append(("warning", "Its LUKS header has no current copy. Run site.yml."))
    if _bytes(device) - int(header["segments"]["0"]["offset"]) - _bytes(mapping) > _SLACK_BYTES:
        by_hand = f"`cryptsetup resize {luks.mapping_name(Path(mapping).name)}`, and then grow the filesystem"
        found.append(("warning", f"Its device has grown. Run {by_hand if is_drive else f'`mountwright grow {name}`'}."))
    return worst(found)


def _unlocking(device: str, pins: list[Pin], found: list[Binding], tried: Tried) -> Verdict:
    def flaw_of(binding: Binding) -> str | None:
        if (key := (binding.pin, binding.thumbprints)) not in tried:
            tried[key] = binding.flaw(device)
        return tried[key]

    flaws = []
    for pin in pins:
        own = [each for each in found if each.is_to(pin)]
        if not own:
            flaws.append(f"It is not bound to {pin}; run site.yml.")
        elif all(map(flaw_of, own)):
            flaws.append(f"It gets no key from {pin} ({flaw_of(own[0])}); if that has new keys, run site.yml.")
    if len(flaws) == len(pins):
        return "fault", f"It cannot unlock by itself. {' '.join(flaws)}"
    unplanned = [each for each in found if not any(map(each.is_to, pins))]
    flaws += [f"It is also bound to {each.pin}, which the inventory lacks; run site.yml." for each in unplanned]
    return ("warning", " ".join(flaws)) if flaws else ("ok", f"LUKS2, unlocked by {' or '.join(map(str, pins))}")


def _bytes(device: str) -> int:
    return 512 * int(read(f"/sys/class/block/{Path(device).resolve().name}/size") or 0)
