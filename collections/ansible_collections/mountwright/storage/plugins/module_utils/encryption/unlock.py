"""The program of the unlock service. It tries every locked volume until all are open, and holds no secret."""

from __future__ import annotations

import os
import socket
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..core.commands import execute
from ..core.faults import Fault, TimedOut
from ..core.files import read
from ..disks import luks
from . import bindings
from .bindings import Pin
from .places import UNLOCK_LIST

_PAUSE_SECONDS = 10
_AT_ONCE = 4


class Listed(NamedTuple):
    """A line of `UNLOCK_LIST`."""

    name: str
    luks_uuid: str
    mount_unit: str


def as_text(volumes: Iterable[Listed]) -> str:
    return "".join(f"{' '.join(volume)}\n" for volume in volumes)


def from_text(text: str) -> list[Listed]:
    return [Listed(*line.split()) for line in text.splitlines() if not line.startswith("#")]


def listed() -> list[Listed]:
    return from_text(read(UNLOCK_LIST))


def attempt(volume: Listed, silent: set[Pin]) -> str | None:
    """Why it stays locked. A pin that has timed out joins `silent`, so that a shelf of drives waits for it once."""
    device, reasons = luks.device_of(volume.luks_uuid), []
    if not Path(device).exists():
        return "its disks are not there"
    if luks.mapping_on(device):
        return None
    try:
        found = bindings.on(device)
    except Fault as fault:
        return str(fault)
    for binding in sorted(found, key=lambda each: each.pin.kind != "tpm2"):  # the TPM needs no network
        try:
            if binding.pin in silent:
                raise TimedOut("it does not answer")
            luks.unlock(device, volume.luks_uuid, binding.key(), binding.slot)
        except Fault as fault:
            if isinstance(fault, TimedOut):
                silent.add(binding.pin)
            reasons.append(f"{binding.pin}: {fault}")
        else:
            # Its device asks for the mount too. This waits for it, so that nfsd starts with the volume in place.
            with suppress(Fault):
                execute("systemctl", "start", "--", volume.mount_unit, seconds=600)
            return None
    return "; ".join(reasons) or "it has no binding"


def one_round(volumes: list[Listed]) -> dict[Listed, str]:
    """Those that stay locked, and why."""
    silent: set[Pin] = set()
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        reasons = list(pool.map(lambda volume: attempt(volume, silent), volumes))
    return {volume: reason for volume, reason in zip(volumes, reasons) if reason}


def _tell_systemd(message: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.sendto(message.encode(), "\0" + address[1:] if address.startswith("@") else address)


def main() -> None:
    locked = dict.fromkeys(listed(), "")
    while True:
        before, locked = locked, one_round(list(locked))
        for volume, reason in before.items():
            if volume not in locked:
                print(f"Volume {volume.name} is unlocked.", flush=True)
            elif locked[volume] != reason:
                print(f"Volume {volume.name} stays locked, and is tried again: {locked[volume]}", flush=True)
        # Ready after the first round, whatever came of it, so that the other volumes are served.
        _tell_systemd(f"READY=1\nSTATUS=Locked: {', '.join(volume.name for volume in locked) or 'none'}")
        if not locked:
            return
        time.sleep(_PAUSE_SECONDS)
