"""NFS 3 and 4.0 are turned off, unless the server has other exports, whose clients may know no later version."""

from __future__ import annotations

import re
from pathlib import Path

from ...core.files import read
from ...host import systemd
from . import exports

CONFIG = Path("/etc/nfs.conf.d/mountwright.conf")
_TURNED_OFF = re.compile(r"^(#.*\n)*(vers(2|3|4\.0) = n\n)+", re.MULTILINE)


def stay_for_other_exports() -> bool:
    """Once they have ended, an export that is added later does not bring them back."""
    if not exports.paths_of_others():
        return False
    return not _TURNED_OFF.search(read(CONFIG)) or _live("+3")


def version_3_is_off() -> bool:
    return _live("-3")


def left_alone(config: str) -> str:
    """Our config without the lines that turn them off."""
    return _TURNED_OFF.sub("", config)


def _live(version: str) -> bool:
    """What the kernel shows for a stopped server says nothing of its next start."""
    return version in read("/proc/fs/nfsd/versions").split() and bool(systemd.active(["nfs-server.service"]))
