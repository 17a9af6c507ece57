"""Where files are restored first: on the share's volume, in a folder that only root can enter and no quota counts."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..core.commands import execute
from ..core.plan.backup import BackedUp
from ..core.units import DAY
from ..disks import capacity
from ..shares import quotas
from . import cephfs, lustre
from .attributes import folder_at, project_at
from .places import RECORDS, require_own_records

_RESERVE = 0.02


def room(share: BackedUp, reserve: float = _RESERVE) -> int:
    """What may be written without filling the volume for the jobs that use it."""
    space = capacity.space_of(share["volume"])
    spare = max(space.free_bytes - int(reserve * space.size_bytes), 0)
    return spare // cephfs.cost(share) if cephfs.holds(share) else spare


def _home(share: BackedUp, work: str) -> Path:
    return Path(share["volume"], RECORDS, f"{work}-{share['share']}")


def clear(share: BackedUp, work: str) -> None:
    """Also of what a killed run left. The caller holds that work's lock."""
    if os.path.lexists(home := _home(share, work)):
        execute("rm", "-rf", "--one-file-system", "--", str(home), seconds=DAY)


@contextmanager
def stage(share: BackedUp, work: str) -> Iterator[Path]:
    home = _home(share, work)
    home.parent.mkdir(mode=0o700, exist_ok=True)
    require_own_records(share["volume"])
    clear(share, work)
    home.mkdir(mode=0o700)
    try:
        with folder_at(home) as handle:
            if project_at(handle):
                quotas.set_project(handle, 0, inherit=False)
        lustre.lay_out_like(share, home)
        yield Path(tempfile.mkdtemp(dir=home))
    finally:
        clear(share, work)
