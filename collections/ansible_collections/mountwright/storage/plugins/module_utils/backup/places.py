"""Where the backup's files lie on a host."""

from __future__ import annotations

import os
from pathlib import Path

from ..core.faults import Fault
from ..core.plan.backup import Target

TIMER, SERVICE = "mountwright-backup.timer", "mountwright-backup.service"
PROGRAM = Path("/usr/local/sbin/mountwright-backup")
CONFIG = Path("/etc/mountwright/backup/config.json")
SECRETS = Path("/etc/mountwright/backup/secrets.json")
"""On a host without an encrypted volume."""
STATE = Path("/var/lib/mountwright/backup")
CACHE = Path("/var/cache/mountwright-backup")
RUNTIME = Path("/run/mountwright-backup")
RECORDS = ".mountwright"
"""Our folder on each volume. Only root can enter it."""


def require_own_records(volume: str) -> None:
    """In a share that is its whole volume, someone may have made that name."""
    if os.path.lexists(folder := Path(volume, RECORDS)):
        found = os.lstat(folder)
        if folder.is_symlink() or found.st_uid != os.geteuid() or found.st_mode & 0o022:
            raise Fault(f"{folder} could be changed by others than root, so it is not used. Move it away.")


def url_of(target: Target, share: str) -> str:
    return f"{target['repository']}/{share}"


def is_only_declared_append_only(target: Target) -> bool:
    """Only a REST server can be asked. Of sftp and S3, one deletion says nothing of overwrites or older versions."""
    return target["append_only"] and not target["repository"].startswith("rest:")


def server_of(target: Target) -> str:
    return target["repository"].partition(":")[2].split("//", 1)[-1].partition("/")[0].partition(":")[0]
