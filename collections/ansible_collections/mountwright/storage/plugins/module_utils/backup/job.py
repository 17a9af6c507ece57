"""What the timer runs: back up each share, prove it, and once a week check and thin the repository."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Literal

from ..core.commands import Output
from ..core.faults import Fault, TimedOut
from ..core.plan.backup import BackedUp
from ..core.plan.snapshots import TOP
from ..core.units import DAY
from ..core.wording import counted
from ..shares.contents import holds_files
from ..snapshots.store import RESERVE, Store, Volume
from . import append_only, audit_log, cephfs, manifest, origin, points, proof, restic, staging, state
from .config import Config
from .places import RECORDS, is_only_declared_append_only
from .restic import LONG_SECONDS, Repository

_MAINTENANCE_SECONDS = 6.5 * DAY
_FORGET_SECONDS = 1800
_PARTS = 52
"""Of a repository. One is read back each week."""
_INCOMPLETE = 3


def back_up(config: Config, share: BackedUp) -> list[str]:
    """What failed, which is also recorded for the checks."""
    with restic.opened(config.planned["target"], config.secrets, share["share"]) as repository:
        job = _Job(config, share, repository)
        try:
            with state.alone("backup", share["share"]):
                job.run()
        except (Fault, OSError) as error:
            job.failures.append(str(error))
        return job.failures


class _Job:
    def __init__(self, config: Config, share: BackedUp, repository: Repository) -> None:
        self.config, self.share, self.repository = config, share, repository
        self.before = state.of(share["share"], repository.url)
        self.failures: list[str] = []

    def _record(self, values: state.State) -> None:
        state.update(self.share["share"], self.repository.url, values)

    @contextmanager
    def _step(self, key: Literal["backup_error", "proof_error", "maintenance_error"]) -> Iterator[None]:
        outcome: state.State = {}
        try:
            yield
            outcome[key] = ""
        except origin.Held as held:
            outcome["held"] = str(held)
            raise
        except Exception as error:  # whatever it is, the checks must hear of it
            outcome[key] = str(error) or repr(error)
            raise Fault(outcome[key]) from error
        finally:
            self._record(outcome)

    def run(self) -> None:
        with self._step("backup_error"):
            self.share = cephfs.located(self.share)
            snapshot, sample = self._back_up()
        with self._step("proof_error"):
            self._prove(snapshot, sample)
        is_due = abs(time.time() - self.before.get("maintained", 0)) > _MAINTENANCE_SECONDS
        if is_due or self.before.get("maintenance_error"):
            with self._step("maintenance_error"):
                self._maintain()

    def _back_up(self) -> tuple[str | None, proof.Sample]:
        share, repository, started = self.share, self.repository, int(time.time())
        identity, folder = origin.confirm(share, repository), origin.require_folder(share)
        self._record({"held": ""})
        with suppress(state.Busy), state.alone("restore", share["share"]):
            staging.clear(share, "restore")
        repository.run("unlock")  # only those whose process is gone
        snapshot, sample, unread = None, proof.Sample(), list[str]()
        with _at_rest(share) as top:
            skip = [RECORDS, TOP] if top == share["volume"] else []
            had_files = holds_files(top)
            # restic makes no snapshot of nothing.
            if set(os.listdir(top)) - set(skip):
                sample = proof.draw(top, _room_for_proof(share), skip)
                snapshot, unread = self._send(top, skip)
                sample = proof.unchanged(top, sample, is_snapshot=top != share["path"])
        if origin.require_folder(share) != folder:
            raise Fault(f"{share['path']} was replaced during the backup.")
        if snapshot:
            manifest.store(repository, manifest.describe(share), snapshot, is_complete=not unread)
            audit_log.store(repository, share, snapshot)
        if unread:
            paths = counted(len(unread), "path")
            raise Fault(f"The backup is incomplete. restic could not read {paths}, such as {unread[0]!r}.")
        origin.remember(share, repository.url, identity, had_files)
        self._record({"backed_up": started})
        return snapshot, sample

    def _send(self, top: str, skip: list[str]) -> tuple[str, list[str]]:
        """The snapshot's ID, and what could not be read."""
        words = ["backup", "--json", "--one-file-system", f"--tag={points.FILES_TAG}"]
        words += [f"--exclude={restic.literal(os.path.join(top, name))}" for name in skip]
        if top != self.share["path"]:
            # An unchanged file keeps its inode from one snapshot to the next, and a changed one does not.
            words.append("--ignore-ctime")
        # After a failed proof every file is read again, since one may have changed and kept its size and time.
        if self.before.get("proof_error"):
            words.append("--force")
        elif earlier := points.in_backup(self.repository):
            words.append(f"--parent={earlier[0].id}")
        output = self.repository.attempt(*words, ".", seconds=LONG_SECONDS, cwd=top)
        short = next((each["snapshot_id"] for each in restic.messages(output.text) if each.get("snapshot_id")), None)
        if output.code not in (0, _INCOMPLETE) or not short:
            raise self.repository.failure("backup", output)
        if not (found := [each.id for each in points.in_backup(self.repository) if each.id.startswith(short)]):
            raise Fault(f"{self.repository.url} does not list the snapshot {short} that restic has just made.")
        return found[0], _unread(top, output)

    def _prove(self, snapshot: str | None, sample: proof.Sample) -> None:
        if snapshot and sample:
            proof.prove(self.repository, self.share, snapshot, sample)
        if sample or not holds_files(self.share["path"]):
            self._record({"proven": int(time.time()), "proven_files": len(sample)})
        target = self.config.planned["target"]
        if target["append_only"] and not is_only_declared_append_only(target):
            append_only.require_refusal(self.repository)

    def _maintain(self) -> None:
        planned, parts = self.config.planned, self.before.get("checked_parts", 0)
        self.repository.run("check", f"--read-data-subset={parts % _PARTS + 1}/{_PARTS}", seconds=LONG_SECONDS)
        if not planned["target"]["append_only"]:
            keep = -(-planned["keep_days"] // 7) if planned["schedule"] == "weekly" else planned["keep_days"]
            self._forget(points.expired(points.in_backup(self.repository), keep, time.time()))
        self._record({"maintained": int(time.time()), "checked_parts": parts + 1})

    def _forget(self, backups: list[points.Backup]) -> None:
        if ids := [snapshot for each in backups for snapshot in (each.id, each.manifest, *each.audit_logs) if snapshot]:
            # When the target refuses, 0.14 keeps trying, and 0.18 ends with status 0.
            with suppress(TimedOut):
                self.repository.attempt("forget", *ids, seconds=_FORGET_SECONDS)
            if left := points.snapshot_ids(self.repository).intersection(ids):
                raise Fault(
                    f"{self.repository.url} kept {counted(len(left), 'snapshot')} that it was told to forget. If it is "
                    "append-only, set `append_only: true`."
                )
        self.repository.run("prune", seconds=LONG_SECONDS)


@contextmanager
def _at_rest(share: BackedUp) -> Iterator[str]:
    """A new snapshot. Without a whole one, as on a full volume, the backup matters more than that files rest."""
    store, top = Store.of(share["volume"], share["path"]), share["path"]
    with ExitStack() as held:
        try:
            if store.is_in_use():
                snapshot = held.enter_context(store.hold(store.take()))
                top = top if "too_deep" in store.events() else str(snapshot.path)
        except (Fault, OSError) as error:
            print(f"{share['share']}: no snapshot could be taken, so the live files are read: {error}", flush=True)
        yield top


def _room_for_proof(share: BackedUp) -> int:
    """It must not make the volume so short that snapshots are removed."""
    has_snapshots = any(store.snapshots() for store in Volume(Path(share["volume"])).stores())
    return (staging.room(share, RESERVE) if has_snapshots else staging.room(share)) // 2


def _unread(top: str, output: Output) -> list[str]:
    """restic also counts a file that was deleted after it listed the folder, which leaves nothing out."""
    errors = (each for each in restic.messages(output.errors) if each.get("message_type") == "error")
    items = [each.get("item") or "." for each in errors if each.get("during") != "scan"]
    if output.code == _INCOMPLETE and not items:
        return [output.complaint[-200:]]
    return [item for item in items if not _is_gone(os.path.join(top, item))]


def _is_gone(path: str) -> bool:
    try:
        os.lstat(path)
    except OSError as error:
        # A name that is not UTF-8 is garbled in restic's message, so it would seem gone.
        return isinstance(error, FileNotFoundError) and "\ufffd" not in path
    return False
