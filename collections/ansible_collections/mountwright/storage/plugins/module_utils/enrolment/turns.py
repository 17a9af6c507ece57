"""Keep apart the processes of desktops that rejoin side by side."""

from __future__ import annotations

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..core.commands import wait_until
from ..core.faults import TimedOut

_SECONDS = 600


@contextmanager
def in_turn(folder: Path) -> Iterator[None]:
    """The folder is the lock, so that no file is left."""
    handle = os.open(folder, os.O_RDONLY)
    try:
        if not wait_until(lambda: _takes(handle), _SECONDS, pause=0.05):
            raise TimedOut(f"Another process has kept {folder} locked for {_SECONDS} s. End it, and run again.")
        yield
    finally:
        os.close(handle)


def _takes(handle: int) -> bool:
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    except OSError:  # a filesystem that cannot lock a folder must not stop a rejoin
        return True
    return True
