"""Passes over the local folder: once, until the other hosts are done, or for good."""

import os
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from .. import files, progress
from ..failures import Failure, WrongInput, explain
from ..locks import locked
from ..places import Folder, Remote
from ..trees import require_folder
from . import to_store
from .pool import Held, Pool
from .saves import folders_in, in_order
from .to_pool import TRASH, Part, Waiting

_LONGEST_PAUSE = 900


@dataclass
class Drain:
    local: Path
    pool: Path
    store: Folder | Remote | None
    keep: int
    keep_local: int
    marker: str
    settle_seconds: float
    has_runs: bool
    failures: list[str] = field(default_factory=list)
    waiting: dict[Path, Waiting] = field(default_factory=dict)

    _setbacks: dict[tuple[str, Path], tuple[str, float, float]] = field(default_factory=dict)
    """What failed, with its message, its last pause and the time of its next try."""

    def __post_init__(self) -> None:
        self.local, self.pool = self.local.resolve(), self.pool.resolve()
        tiers = [self.local, self.pool, *([self.store.path] if isinstance(self.store, Folder) else [])]
        for index, one in enumerate(tiers):
            for other in tiers[:index]:
                if one.is_relative_to(other) or other.is_relative_to(one) or _is_same(one, other):
                    raise WrongInput(f"{one} and {other} overlap. Give each stage a folder of its own.")

    def once(self, wait_seconds: float) -> None:
        require_folder(self.local)
        deadline = time.monotonic() + wait_seconds
        self._pass()
        while self.waiting and not self.failures and time.monotonic() < deadline:
            progress.rest(2)
            self._pass()
        late = [str(folder) for folder, each in self.waiting.items() if each.is_complete and wait_seconds]
        self.failures += [
            f"{folder} was not drained in {wait_seconds:g} s. Run drain on every host." for folder in late
        ]
        if self.failures:
            raise Failure("\n".join(self.failures))

    def watch(self, interval: float) -> None:
        while True:
            said = self.failures
            self._pass()
            for failure in (each for each in self.failures if each not in said):
                progress.note(failure)
            _tell_systemd(f"failing: {self.failures[0]}" if self.failures else "draining")
            progress.rest(interval)

    def _try(self, step: str, folder: Path, action: Callable[[], None]) -> None:
        """One bad checkpoint holds up no other. It is tried ever more seldom, since a try may read all of it."""
        message, pause, due = self._setbacks.get((step, folder), ("", 5, 0))
        if time.monotonic() >= due:
            try:
                action()
                self._setbacks.pop((step, folder), None)
                return
            except (Failure, OSError) as error:
                message, pause = explain(error), min(2 * pause, _LONGEST_PAUSE)
                self._setbacks[step, folder] = message, pause, time.monotonic() + pause
        self.failures.append(message)

    def _pass(self) -> None:
        said, self.waiting, self.failures = self.waiting, {}, []
        for run in [path.name for path in folders_in(self.local)] if self.has_runs else [""] * self.local.is_dir():
            self._try("drain", self.local / run, partial(self._drain_run, run))
            self._try("store", self.local / run, partial(self._store_run, run))
        for folder, waiting in self.waiting.items():
            if said.get(folder) != waiting:
                progress.note(f"{folder} waits: {waiting.reason}.")

    def _store_run(self, run: str) -> None:
        if isinstance(self.store, Folder):
            self.store.path.mkdir(exist_ok=True)
            to_store.age(Pool(self.pool / run), Folder(self.store.path / run), self.keep)
        elif self.store:
            to_store.age(Pool(self.pool / run), self.store / run, self.keep)

    def _drain_run(self, run: str) -> None:
        # Never its parents, which would be on the system disk if the share is not mounted.
        self.pool.mkdir(exist_ok=True)
        local, pool = self.local / run, Pool(self.pool / run)
        delivered: dict[str, tuple[Part, Held]] = {}

        def deliver(folder: Path) -> None:
            part = Part(folder, pool, self.marker, self.settle_seconds)
            if isinstance(result := part.deliver(), Waiting):
                self.waiting[folder] = result
            else:
                delivered[result.save.id] = part, result

        def let_go(part: Part, held: Held) -> None:
            if waiting := part.let_go(pool.finish(held.save)):
                self.waiting[part.folder] = waiting
            else:
                progress.note(f"{part.folder} has moved to {held.stored_at or held.folder}.")

        with locked(local / ".labdata.lock", str(local)):
            files.remove_tree(local / TRASH)
            for folder in folders_in(local):
                self._try("deliver", folder, partial(deliver, folder))
            saves = in_order(held.save for _, held in delivered.values())
            for part, held in (delivered[save.id] for save in saves[: max(len(saves) - self.keep_local, 0)]):
                self._try("let go", part.folder, partial(let_go, part, held))


def _is_same(one: Path, other: Path) -> bool:
    return one.exists() and other.exists() and os.path.samefile(one, other)


def _tell_systemd(status: str) -> None:
    """`systemctl status` and `mountwright verify` show it."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.sendto(f"STATUS={progress.printable(status)[:600]}".encode(), address.replace("@", "\0", 1))
