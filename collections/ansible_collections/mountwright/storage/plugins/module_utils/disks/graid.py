"""Graid's SupremeRAID, whose redundancy only its own tool can tell. A virtual drive is as safe as its drive group."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..core.commands import execute, installed
from ..core.faults import Fault
from ..core.system import Sample
from ..core.verdicts import Verdict, worst

_LIST = ("graidctl", "list", "drive_group", "--format", "json")
_SYNCING = ("INIT", "RESYNC")


def virtual_drives() -> dict[str, int]:
    """By kernel name, the drive group of each: X in /dev/gdgXnY, which may be a link."""
    named = ((path, re.fullmatch(r"gdg(\d+)n\d+", path.name)) for path in Path("/dev").glob("gdg*"))
    return {path.resolve().name: int(found[1]) for path, found in named if found}


def physical_drives() -> list[str]:
    """Graid takes its disks from the kernel's driver, and gives each a node of its own."""
    return sorted(str(path) for path in Path("/dev").glob("gpd*") if re.fullmatch(r"gpd\d+", path.name))


def health(groups: set[int]) -> Verdict:
    if not installed(_LIST[0]):
        return "unchecked", "graidctl is not installed, so Graid's state cannot be read. Install Graid's tools."
    states = _states()
    return worst(_judge(group, states.get(group)) for group in sorted(groups))


def samples() -> Iterator[Sample]:
    """For each drive group, as the node exporter has for each md array. A lack of answer is left to `health`."""
    if not virtual_drives():
        return
    with suppress(Fault):
        for group, state in _states().items():
            yield "graid_degraded", {"device": f"gdg{group}"}, _judge(group, state)[0] == "fault"


def _states() -> dict[int, str]:
    said = execute(*_LIST, seconds=30).text
    try:
        # A line for people may come before the JSON, or after it.
        reply, _ = json.JSONDecoder().raw_decode(said, said.index("{"))
        return {int(group["DgId"]): str(group["State"]).upper() for group in reply["Result"] or ()}
    except (ValueError, KeyError, TypeError):
        raise Fault(f"`{' '.join(_LIST)}` gave an answer that is not understood. Read Graid's state there.") from None


def _judge(group: int, state: str | None) -> Verdict:
    """A state that is not known here counts as a fault."""
    if state is None:
        return "fault", f"Graid does not list drive group {group}. See `graidctl list drive_group`."
    said, (word, *_) = f"Graid's drive group {group} is {state}", re.split(r"[ (]", state)
    if word == "OPTIMAL" and "!" not in state:
        return "ok", said
    if word == "OPTIMAL":
        return "warning", f"{said}, where `!` asks for attention. See `graidctl describe drive_group {group}`."
    if word in _SYNCING:
        return "warning", f"{said}: it is usable, but its parity is not in sync yet."
    if word == "TRANSFORMING":
        return "warning", f"{said}, as during an upgrade of its driver. Wait until it is OPTIMAL."
    if word == "RECOVERY":
        return "fault", f"{said}: it is degraded until its rebuild ends."
    return "fault", f"{said}. `graidctl list physical_drive` names the disk to replace."
