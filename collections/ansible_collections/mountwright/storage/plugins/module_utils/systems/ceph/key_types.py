"""The two ciphers of Ceph's keys. `aes256k` came with the fix of CVE-2025-30156, and older clients know only `aes`."""

from __future__ import annotations

import base64
import platform
import re
from typing import Literal

from ...core.commands import execute

KeyType = Literal["aes", "aes256k"]
_FIRST_KERNEL = (7, 0)


def of_key(key: str) -> KeyType | None:
    """None for what is no key."""
    try:
        header = base64.b64decode(key, validate=True)[:2]
    except ValueError:
        return None
    return "aes" if header == b"\1\0" else "aes256k" if header == b"\2\0" else None


def best_here() -> KeyType:
    """Both the running kernel and mount.ceph must know it. An older mount.ceph cuts the longer key short."""
    if _numbers(platform.release()) < _FIRST_KERNEL:
        return "aes"
    tools = _numbers(execute("dpkg-query", "--show", "--showformat=${Version}", "ceph-common", check=False).text)
    return "aes256k" if (19, 2, 6) <= tools < (20,) or tools >= (20, 2, 4) else "aes"


def works_here(key: str) -> bool:
    kind = of_key(key)
    return kind == "aes" or (kind is not None and kind == best_here())


def _numbers(version: str) -> tuple[int, ...]:
    found = re.match(r"(?:\d+:)?(\d+(?:\.\d+)*)", version)
    return tuple(map(int, found[1].split("."))) if found else ()
