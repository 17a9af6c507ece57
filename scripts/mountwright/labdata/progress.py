"""Progress on standard error, and the deadline that goes with it."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm

from .failures import Failure, document

_last_step = time.monotonic()


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def note(message: str) -> None:
    tqdm.write("\n".join(map(printable, message.split("\n"))), file=sys.stderr)


def alive() -> None:
    global _last_step  # noqa: PLW0603 - a process has one deadline
    _last_step = time.monotonic()


def rest(seconds: float) -> None:
    """A pause that is no stall."""
    until = time.monotonic() + seconds
    while (left := until - time.monotonic()) > 0:
        time.sleep(min(left, 0.5))
        alive()


def end_when_stalled(seconds: float, as_json: bool) -> None:
    """A read from a dead NFS server never returns, and only the end of the process gets out of it."""

    def watch() -> None:
        while time.monotonic() - _last_step < seconds:
            time.sleep(0.5)
        stall = Failure(f"Nothing has moved for {seconds:g} s. Check the server and the disks, and run again.")
        # Past Python's buffers, whose locks the stuck thread may hold.
        os.write(2, f"\n{stall}\n".encode())
        if as_json:
            os.write(1, f"{document(stall)}\n".encode())
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


class Bar:
    def __init__(self, shown: Any = None) -> None:
        self._shown = shown

    def add(self, amount: int) -> None:
        alive()
        if self._shown is not None:
            self._shown.update(amount)


UNSEEN = Bar()


@contextmanager
def bar(doing: str, total: int | None, unit: str = "B") -> Iterator[Bar]:
    """A job's log gets a figure every half minute."""
    pause = 0.2 if sys.stderr.isatty() else 30
    with tqdm(
        desc=printable(doing), total=total, unit=unit, unit_scale=True, mininterval=pause, maxinterval=60
    ) as shown:
        yield Bar(shown)
