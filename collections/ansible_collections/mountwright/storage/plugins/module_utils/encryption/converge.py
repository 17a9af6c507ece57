"""What an encrypted volume needs once it exists: its keys, its header's copy, and the service that unlocks it."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from ..core import packing
from ..core.commands import installed
from ..core.faults import Fault, raise_all
from ..core.files import Opaque, OwnedFiles, keep_opaque
from ..core.run import Run
from ..disks import luks
from ..disks.built_volume import BuiltVolume
from ..host import systemd
from ..host.own_units import OwnUnit
from . import bindings, headers, unlock
from .keys import Keys, binding_change
from .places import UNLOCK, UNLOCK_LIST, UNLOCK_PROGRAM


def converge(run: Run, volumes: list[BuiltVolume], passphrases: str, thumbprints: dict[str, str], unit: str) -> None:
    encrypted = [volume for volume in volumes if volume["encryption"]]
    # First, so that one volume's trouble does not leave the others locked at the next boot.
    _keep_service(run, encrypted, unit)
    given, why_silent = luks.read_passphrases(passphrases), cache(bindings.why_silent)
    failures, copies = [], []
    for volume in encrypted:
        if volume["left_out"]:
            continue
        # Check mode may lack the tools, or the array.
        device = volume["luks_device"] if not run.check_mode or installed("clevis") else None
        changes = len(run.changes)
        try:
            failures += _keep_keys(run, volume, device, given[volume["name"]], thumbprints, why_silent)
            has_changed = len(run.changes) > changes
            copies.append(headers.keep(run, volume["name"], str(volume["luks_uuid"]), device, has_changed))
        except Fault as fault:
            failures.append(str(fault))
    run.result["survey"] = copies
    raise_all(failures)


def _keep_keys(
    run: Run,
    volume: BuiltVolume,
    device: str | None,
    passphrases: list[str],
    thumbprints: dict[str, str],
    why_silent: Callable[[str], str | None],
) -> list[str]:
    pins = bindings.pins_of(volume["encryption"], thumbprints) if volume["encryption"] else []
    if not device:
        for pin in pins if volume["is_new"] else ():
            run.do(binding_change(volume["name"], pin), lambda: None)
        return []
    keys = Keys(run, volume["name"], device, why_silent)
    keys.keep_passphrase(passphrases)
    return keys.keep_bindings(pins, passphrases[0])


def _keep_service(run: Run, volumes: list[BuiltVolume], unit: str) -> None:
    """Stopping it locks nothing."""
    service = OwnUnit(OwnedFiles(run, "volumes"), UNLOCK)
    if not volumes:
        service.remove([systemd.UNITS / UNLOCK, UNLOCK_LIST])
        keep_opaque(run, UNLOCK_PROGRAM, None)
        return
    listed = [
        unlock.Listed(each["name"], each["luks_uuid"] or "unknown", f"{each['unit_stem']}.mount")
        for each in volumes
        if each["luks_uuid"] or not each["left_out"]
    ]
    program = Opaque(packing.program(unlock), 0o644)
    service.keep(
        {UNLOCK_PROGRAM: program, UNLOCK_LIST: unlock.as_text(listed), systemd.UNITS / UNLOCK: unit}, staged=False
    )
