"""Marks work that a reboot must not cut short. Only a mark that is locked counts, so a killed run holds up nothing."""

from __future__ import annotations

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..core.run import Run

_FOLDER, _PREFIX = Path("/run"), "mountwright-busy"


@contextmanager
def with_work(run: Run, work: str) -> Iterator[None]:
    if run.check_mode:
        yield
        return
    mark = _FOLDER / f"{_PREFIX}.{work}.{os.getpid()}"
    # Without a byte written, so it works on a full disk. Nobody else can open it to hold its lock.
    with open(os.open(mark, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
        fcntl.flock(file, fcntl.LOCK_SH)
        try:
            yield
        finally:
            mark.unlink()


def marks() -> dict[Path, str]:
    """Each with its work."""
    return {path: path.name.split(".")[1] for path in sorted(_FOLDER.glob(f"{_PREFIX}.*.*"))}
