"""Which try of which job wrote a local file. The file does not say, so each host keeps a journal beside it."""

import json
import os
import time
from bisect import bisect_left
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from typing import Any

from .. import files, formats
from ..failures import Failure
from ..usage import being_written
from . import names
from .local import Local
from .saves import SKEW_SECONDS

VERSION = 1
_NAME, _REMEMBERED = ".labdata-journal.json", 20
# A file that was closed this long ago is not being written by its first writer any more.
_AT_REST_SECONDS = 2


@dataclass(frozen=True)
class Attempt:
    id: str = ""
    """The same on all hosts of one try of one job. Empty where nothing says."""
    hosts: int = 0
    """How many it has, or 0 if that is not known."""
    since: float = 0
    """When it began on this host, or 0 if that is not known."""
    seen_at: float = 0
    """When its drain last looked."""


def from_slurm() -> Attempt:
    def number(*names: str) -> int:
        return next((int(found) for name in names if (found := os.environ.get(name, "")).isdecimal()), 0)

    if not (job := os.environ.get("SLURM_JOB_ID")):
        return Attempt()
    hosts = number("SLURM_JOB_NUM_NODES", "SLURM_NNODES")
    return Attempt(f"{job}.{number('SLURM_RESTART_COUNT')}", hosts, number("SLURM_JOB_START_TIME"))


@dataclass
class Restarts:
    """The signs of a new try in a run's folder. They are gathered once, and only if some save took long."""

    top: Path
    found: list[Local]

    def during(self, local: Local) -> float:
        """When one showed itself between a checkpoint's birth and its ranks' last write, which so overwrote it."""
        start = local.begun_at + SKEW_SECONDS
        end = max((each.modified_ns / 1e9 for each in local.found if names.is_of_a_rank(each.name)), default=0)
        if end <= start:
            return 0
        beside = self._first_files.get(local.path.parent, [])
        meanwhile = beside[bisect_left(beside, start, key=itemgetter(0)) : bisect_left(beside, end, key=itemgetter(0))]
        signs = [*self._boot_and_logs, *(moment for moment, other in meanwhile if other is not local)]
        return max((sign for sign in signs if start < sign < end), default=0)

    @cached_property
    def _boot_and_logs(self) -> list[float]:
        signs = [time.time() - time.clock_gettime(time.CLOCK_BOOTTIME)]
        for log in self.top.rglob("events.out.tfevents.*"):
            with suppress(OSError):
                signs.append((files.born_ns(log) or 0) / 1e9)
        return signs

    @cached_property
    def _first_files(self) -> dict[Path, list[tuple[float, Local]]]:
        """When each checkpoint's first file was opened, in order, by the folder that it lies in."""
        by_folder: dict[Path, list[tuple[float, Local]]] = {}
        for local in (each for each in self.found if names.is_step(each.name)):
            with suppress(Failure, OSError):
                opened = [(local.opened_at(first), local) for first in local.found[:1]]
                by_folder.setdefault(local.path.parent, []).extend(opened)
        return {folder: sorted(opened, key=itemgetter(0)) for folder, opened in by_folder.items()}


class Journal:
    def __init__(self, folder: Path) -> None:
        self._path = folder / _NAME
        self._stored = (formats.json_in(self._path) if self._path.exists() else None) or self._encoded([], {})
        if self._stored["version"] != VERSION:
            raise Failure(f"{self._path} is from a newer labdata. Use that.")
        self.attempts = [Attempt(**each) for each in self._stored["attempts"]]
        self.current = Attempt()
        self._at_rest: dict[str, list[int]] = {}
        """By path: its inode, when it was last seen at rest, and when it was last seen so before it was rewritten."""

    @staticmethod
    def _encoded(attempts: list[Attempt], at_rest: dict[str, list[int]]) -> dict[str, Any]:
        return {"version": VERSION, "attempts": list(map(asdict, attempts[-_REMEMBERED:])), "at_rest": at_rest}

    def enter(self, attempt: Attempt, is_starting: bool) -> None:
        if not attempt.id:
            return
        now, last = time.time(), self.attempts[-1] if self.attempts else Attempt()
        if is_starting:
            since = now
        elif last.id == attempt.id:
            since = self.attempts.pop().since
        else:
            since = attempt.since or last.seen_at
        self.current = replace(attempt, since=since, seen_at=now)
        self.attempts.append(self.current)

    def attempt_at(self, moment: float) -> Attempt:
        found = next((each for each in reversed(self.attempts) if each.since <= moment), Attempt())
        # With no job now, what came after the last one's final look may be anyone's.
        return found if self.current.id or moment <= found.seen_at else Attempt()

    def rewritten_after(self, paths: list[Path]) -> float:
        """A file that is overwritten keeps its birth time, so only an earlier look shows when its new save began."""
        began, now, open_files = 0, time.time_ns(), being_written(paths)
        for path in paths:
            status = path.stat()
            inode, seen, before = self._stored["at_rest"].get(str(path), (0, 0, 0))
            if inode != status.st_ino:
                seen, before = 0, 0
            elif seen and status.st_mtime_ns > seen:
                seen, before = 0, seen
            # Another user's processes, as in a container, cannot be seen.
            is_closed = status.st_uid == os.getuid() and path not in open_files
            if is_closed and now - status.st_mtime_ns > _AT_REST_SECONDS * 1e9:
                seen = now
            if seen or before:
                self._at_rest[str(path)] = [status.st_ino, seen, before]
            began = max(began, before)
        return began / 1e9

    def save(self) -> None:
        if (encoded := self._encoded(self.attempts, self._at_rest)) == self._stored:
            return
        try:
            files.replace(self._path, json.dumps(encoded).encode())
        except OSError as error:
            if not files.is_full(error):  # a full disk is what the drain is for
                raise
