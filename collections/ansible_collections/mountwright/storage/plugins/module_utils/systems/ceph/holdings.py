"""What tells of Ceph on a host, whatever the inventory says."""

from __future__ import annotations

import re

from ...core.files import read
from ...host import systemd
from . import progress
from .places import DAEMONS, FILE_SYSTEM


def daemons() -> list[str]:
    """Those that hold data, in a cluster of ours."""
    folders = [*DAEMONS.glob("*-*/mon.*"), *DAEMONS.glob("*-*/osd.*")] if progress.is_server() else []
    return sorted(folder.name for folder in folders)


def mounted_cluster() -> str | None:
    units = "".join(map(read, systemd.UNITS.glob("*.mount")))
    found = re.search(rf"^What=\S*mountwright\S*@([0-9a-f-]+)\.{FILE_SYSTEM}=", units, re.MULTILINE)
    return found[1] if found else None
