"""The ways in which a desktop can open a file without an OPEN reaching the server."""

from __future__ import annotations

import math
import os
import re
from contextlib import suppress
from pathlib import Path

from ..core.commands import wait_until
from ..core.files import read
from . import inodes

LEASES = Path("/proc/sys/fs/leases-enable")
"""Delegations are leases, and nfsd has no switch of its own for them."""
_DELEGATION = re.compile(r"^\d+: DELEG .* ([0-9a-f]+):([0-9a-f]+):(\d+) ", re.MULTILINE)


def grants_delegations() -> bool:
    return read(LEASES).strip() != "0"


def offers_version_3() -> bool:
    is_serving = int(read("/proc/fs/nfsd/threads") or 0) > 0
    return is_serving and "+3" in read("/proc/fs/nfsd/versions").split()


def delegated_on(device: int) -> set[int]:
    found = _DELEGATION.findall(read("/proc/locks"))
    return {int(number) for major, minor, number in found if os.makedev(int(major, 16), int(minor, 16)) == device}


def recall_delegations(root: str, device: int, seconds: float = math.inf) -> bool:
    """Whether, in that time, no desktop holds one for a file under that folder. Jobs do not notice."""
    numbers = delegated_on(device)
    held = {number: path for path, number in inodes.with_numbers(root, numbers)} if numbers else {}
    for number, path in held.items():
        # To ask for writing starts the recall, and fails. A snapshot's file refuses, so its delegation has to lapse.
        with suppress(OSError), inodes.reopened(path, number, os.O_WRONLY):
            pass
    return wait_until(lambda: not held or delegated_on(device).isdisjoint(held), seconds, pause=1)
