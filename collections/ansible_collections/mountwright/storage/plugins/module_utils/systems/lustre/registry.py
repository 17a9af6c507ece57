"""What the management service knows of its targets and clients."""

from __future__ import annotations

import re

from ...core.commands import execute
from ...core.faults import Fault
from . import parameters

_ASK = ("lctl", "--device", "MGS")


def is_running() -> bool:
    return bool(parameters.read("mgs.MGS.uuid"))


def targets() -> list[str]:
    """From what it tells a client that mounts. A target that `lctl del_ost` has removed is not among them."""
    listing = execute(*_ASK, "llog_catlist", seconds=120).text
    records = "".join(map(_records, re.findall(r"^config_log: (\S+-client)$", listing, re.MULTILINE)))
    return sorted(set(re.findall(r"event: attach, device: (\S+-(?:MDT|OST)[0-9a-f]{4})-(?:mdc|osc)\b", records)))


def _records(log: str) -> str:
    """Lustre lists a log for each name that it was asked about, such as `nodemap`, and cannot open an empty one."""
    said = execute(*_ASK, "llog_print", log, seconds=120, check=False)
    if said.code and "No such file" not in said.complaint:
        raise Fault(f"The management service did not show its log {log}: {said.complaint}")
    return said.text


def connected() -> set[str]:
    """The NIDs that have a mount. One that was switched off counts for a few more minutes."""
    found = parameters.read("mgs.MGS.exports.*.uuid", "mdt.*.exports.*.uuid")
    return {name.partition(".exports.")[2].removesuffix(".uuid") for name, text in found.items() if text}
