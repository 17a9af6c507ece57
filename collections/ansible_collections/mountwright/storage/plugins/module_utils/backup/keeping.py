"""Where a host keeps the backup's secrets: on encrypted volumes if it has any, and otherwise on its system disk.

A copy on a volume gets no checksum for `drift`. A thief could try passwords against one on the system disk.
"""

from __future__ import annotations

import json
import os
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypedDict

from ..core.faults import Fault
from ..core.files import Opaque, keep_opaque, read, replace
from ..core.plan.backup import BackupHost
from ..core.run import Run
from ..host.mount_table import mounted_at
from .places import RECORDS, SECRETS, require_own_records


class Secrets(TypedDict):
    password: str
    key: str
    """What goes with the login: a password, a secret key, or a private SSH key."""
    authority: str


def _copy_on(volume: str) -> Path:
    """In a folder of its own, since the manifest takes the records beside it into the backup."""
    return Path(volume, RECORDS, "backup", "secrets.json")


def _places(planned: BackupHost) -> list[Path]:
    return [_copy_on(volume) for volume in planned["secrets_on"]] or [SECRETS]


def _locked(volume: str) -> str:
    return f"{volume} is locked or not mounted"


def is_locked_away(planned: BackupHost) -> bool:
    return bool(planned["secrets_on"]) and not any(map(mounted_at, planned["secrets_on"]))


def load(planned: BackupHost) -> Secrets:
    """From the first copy that can be read."""
    if is_locked_away(planned):
        raise Fault(
            f"The backup's secrets cannot be read, since {' and '.join(map(_locked, planned['secrets_on']))}. "
            "See `systemctl status mountwright-unlock`, or run site.yml."
        )
    for volume in planned["secrets_on"] or [""]:
        with suppress(Fault, OSError, ValueError):
            if volume:
                require_own_records(volume)
            secrets: Secrets = json.loads(read(_copy_on(volume) if volume else SECRETS))
            return secrets
    raise Fault(f"The backup's secrets cannot be read from {' or '.join(map(str, _places(planned)))}. Run site.yml.")


def require_volumes(run: Run, planned: BackupHost) -> None:
    """All of them, or one would keep a former password. In check mode, a new host has none yet."""
    for volume in planned["secrets_on"]:
        if mounted_at(volume):
            require_own_records(volume)
        elif not run.check_mode:
            raise Fault(f"{_locked(volume)}, and it keeps the backup's secrets. Run site.yml without --tags.")


def are_current(planned: BackupHost, content: bytes) -> bool:
    return all(map(Opaque(content).is_at, _places(planned)))


def write(run: Run, planned: BackupHost, content: bytes) -> None:
    if not planned["secrets_on"]:
        keep_opaque(run, SECRETS, Opaque(content))
    for path in map(_copy_on, planned["secrets_on"]):
        if not Opaque(content).is_at(path):
            run.do(f"write {path}", partial(_write_copy, path, content))


def _write_copy(path: Path, content: bytes) -> None:
    for folder in (path.parent.parent, path.parent):
        folder.mkdir(mode=0o700, exist_ok=True)
    replace(path, content, 0o600, (0, 0))


def remove_former(run: Run, former: list[str], planned: BackupHost | None) -> None:
    """`former` are the volumes that had a copy."""
    wanted = planned["secrets_on"] if planned else []
    if wanted and SECRETS.exists():
        run.warn(
            "The backup's secrets leave the system disk, but may still be found in its free space. Change "
            "lab_backup_key on the backup server and in the vault."
        )
    if wanted or not planned:
        keep_opaque(run, SECRETS, None)
    for volume in (each for each in former if each not in wanted):
        path = _copy_on(volume)
        if not mounted_at(volume):
            run.warn(f"{_locked(volume)}, so the backup's secrets stay on it, encrypted. Remove {path} if it returns.")
        elif os.path.lexists(path):
            require_own_records(volume)
            run.do(f"remove {path}", path.unlink)
