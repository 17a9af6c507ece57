"""What differs for a share in CephFS: where its folder is, and how restored files get into it."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from ..core.commands import execute, within
from ..core.faults import Fault
from ..core.plan.backup import BackedUp
from ..core.units import DAY, WEEK
from ..systems.ceph import subvolumes
from ..systems.ceph.places import ROOT
from .attributes import folder_at

DOCK, COPY = ".mountwright-restoring", ".mountwright-copy"
_SECONDS = 120


def holds(share: BackedUp) -> bool:
    return share["volume"] == ROOT


def located(share: BackedUp) -> BackedUp:
    """With the folder that clients mount. Its name is Ceph's choice, and another after a rebuild."""
    if not holds(share):
        return share
    if not (path := within(_SECONDS, "CephFS", partial(subvolumes.real_folder, share["share"]))):
        raise Fault(f"{ROOT} is not mounted or has no share {share['share']}, which would look empty. Run site.yml.")
    return {**share, "path": path}


def cost(share: BackedUp) -> int:
    """The free bytes that a restored one takes, as it is staged and then copied.

    With a second pool, for erasure coding, `df` counts raw space. The stage then has three copies, and the share two.
    """
    with suppress(OSError):
        if len({os.getxattr(path, "ceph.dir.layout.pool") for path in (ROOT, share["path"])}) > 1:
            return 5
    return 2


@contextmanager
def copy_into(target: int, source: int, name: str) -> Iterator[int]:
    """A folder of root's inside `target`, in which COPY is a copy of that entry.

    A file stays in the namespace where it was made, and nothing can be renamed from one quota into another. People can
    rename this folder but not enter it, so it is only reached by its handle.
    """
    with suppress(FileExistsError):  # from a run that was killed
        os.mkdir(DOCK, 0o700, dir_fd=target)
    with folder_at(DOCK, target) as dock:
        found, copy = os.fstat(dock), f"{_path_of(dock)}/{COPY}"
        if found.st_uid != os.geteuid() or stat.S_IMODE(found.st_mode) & 0o077:
            raise Fault(f"someone else's {DOCK} is in the way")
        try:
            _clear(copy)
            words = ("cp", "--archive", "--preserve=xattr", "--no-target-directory", "--")
            execute("setpriv", "--pdeathsig=KILL", *words, f"{_path_of(source)}/{name}", copy, seconds=WEEK)
            yield dock
        finally:
            _clear(copy)
            with suppress(OSError):
                os.rmdir(DOCK, dir_fd=target)


def _path_of(handle: int) -> str:
    return f"/proc/{os.getpid()}/fd/{handle}"


def _clear(copy: str) -> None:
    if os.path.lexists(copy):
        execute("rm", "-rf", "--one-file-system", "--", copy, seconds=DAY)


def quota_left(folder: int) -> int | None:
    """Under the tightest of the quotas above it."""
    path, left = Path(os.readlink(_path_of(folder))), []
    for each in (path, *path.parents):
        with suppress(OSError):  # it has none
            if limit := int(os.getxattr(each, "ceph.quota.max_bytes")):
                left.append(max(limit - int(os.getxattr(each, "ceph.dir.rbytes")), 0))
    return min(left, default=None)
