"""Passes over the local folder: once, until the other hosts are done, or for good."""

import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from .. import files, progress
from ..failures import Failure, WrongInput, explain
from ..locks import locked
from ..places import Folder, Remote
from ..trees import require_folder
from . import to_store
from .pool import Held, Pool
from .saves import in_order
from .to_pool import TRASH, Part, Waiting

_LONGEST_PAUSE = 900


def _folders_in(folder: Path) -> list[Path]:
    """Without links such as `latest`, which only name another."""
    found = sorted(folder.iterdir()) if folder.is_dir() else []
    return [path for path in found if not path.name.startswith(".") and path.is_dir() and not path.is_symlink()]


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
        pause = interval
        while True:
            self._pass()
            for failure in self.failures:
                progress.note(failure)
            _tell_systemd(f"failing: {self.failures[0]}" if self.failures else "draining")
            # A pass that fails may have read whole checkpoints to find that out.
            pause = min(2 * pause, max(_LONGEST_PAUSE, interval)) if self.failures else interval
            progress.rest(pause)

    @contextmanager
    def _going_on(self) -> Iterator[None]:
        """One bad checkpoint does not hold up the others."""
        try:
            yield
        except (Failure, OSError) as error:
            self.failures.append(explain(error))

    def _pass(self) -> None:
        said, self.waiting, self.failures = self.waiting, {}, []
        runs = [path.name for path in _folders_in(self.local)] if self.has_runs else [""] * self.local.is_dir()
        for run in runs:
            with self._going_on():
                # Never its parents, which would be on the system disk if the share is not mounted.
                self.pool.mkdir(exist_ok=True)
                self._drain_run(self.local / run, pool := Pool(self.pool / run))
                if self.store:
                    store = Folder(self.store.path / run) if isinstance(self.store, Folder) else self.store / run
                    to_store.age(pool, store, self.keep)
        for folder, waiting in self.waiting.items():
            if said.get(folder) != waiting:
                progress.note(f"{folder} waits: {waiting.reason}.")

    def _drain_run(self, local: Path, pool: Pool) -> None:
        delivered: dict[str, tuple[Part, Held]] = {}
        with locked(local / ".labdata.lock", str(local)):
            files.remove_tree(local / TRASH)
            for folder in _folders_in(local):
                with self._going_on():
                    part = Part(folder, pool, self.marker, self.settle_seconds)
                    if isinstance(result := part.deliver(), Waiting):
                        self.waiting[folder] = result
                    else:
                        delivered[result.save.id] = part, result
            saves = in_order(held.save for _, held in delivered.values())
            for save in saves[: max(len(saves) - self.keep_local, 0)]:
                part, held = delivered[save.id]
                with self._going_on():
                    if waiting := part.let_go(pool.finish(held.save)):
                        self.waiting[part.folder] = waiting
                    else:
                        progress.note(f"{part.folder} has moved to {held.stored_at or held.folder}.")


def _is_same(one: Path, other: Path) -> bool:
    return one.exists() and other.exists() and os.path.samefile(one, other)


def _tell_systemd(status: str) -> None:
    """`systemctl status` and `mountwright verify` show it."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.sendto(f"STATUS={progress.printable(status)[:600]}".encode(), address.replace("@", "\0", 1))
