"""What the management service knows of its targets and clients."""

from __future__ import annotations

import re

from ...core.commands import execute
from . import parameters


def is_running() -> bool:
    return bool(parameters.read("mgs.MGS.uuid"))


def targets() -> list[str]:
    """From what it tells a client that mounts. A target that `lctl del_ost` has removed is not among them."""
    logs = re.findall(r"^config_log: (\S+-client)$", _ask("llog_catlist"), re.MULTILINE)
    records = "".join(_ask("llog_print", log) for log in logs)
    return sorted(set(re.findall(r"event: attach, device: (\S+-(?:MDT|OST)[0-9a-f]{4})-(?:mdc|osc)\b", records)))


def _ask(*words: str) -> str:
    return execute("lctl", "--device", "MGS", *words, seconds=120).text


def connected() -> set[str]:
    """The NIDs that have a mount. One that was switched off counts for a few more minutes."""
    found = parameters.read("mgs.MGS.exports.*.uuid", "mdt.*.exports.*.uuid")
    return {name.partition(".exports.")[2].removesuffix(".uuid") for name, text in found.items() if text}
