"""Ends a bench's processes when it is told to, or at their deadline. An interrupted ssh leaves them running."""

from __future__ import annotations

import fcntl
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..commands import wait_until
from ..faults import Fault

LEASHES = Path("/run/mountwright-bench")


def attach(name: str) -> None:
    LEASHES.mkdir(exist_ok=True)
    (LEASHES / name).touch()


@contextmanager
def held(name: str) -> Iterator[None]:
    with (LEASHES / name).open() as leash:
        fcntl.flock(leash, fcntl.LOCK_SH)
        os.set_inheritable(leash.fileno(), True)
        yield


def follow(name: str, seconds: float) -> None:
    """Call it in a child. That child's process group, which holds nothing else, ends when the leash is taken away."""
    os.setsid()

    def watch() -> None:
        wait_until(lambda: not (LEASHES / name).exists(), seconds)
        os.killpg(os.getpid(), signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()


def release(name: str, seconds: float = 120) -> None:
    if not (LEASHES / name).exists():
        return
    with (LEASHES / name).open() as leash:
        (LEASHES / name).unlink()

        def is_free() -> bool:
            try:
                fcntl.flock(leash, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return False
            return True

        if not wait_until(is_free, seconds):
            raise Fault(f"The bench's processes did not end in {seconds:g} s. Check that the server answers.")
