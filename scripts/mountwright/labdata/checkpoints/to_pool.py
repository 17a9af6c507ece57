"""The second stage: this host's part of each complete checkpoint goes to the pool, and then leaves the local disk."""

import errno
import hashlib
import json
import os
import shutil
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from .. import files, parallel, progress
from ..access import access_of, restrict, way_to
from ..amounts import shown
from ..failures import Failure, some
from ..manifest import Entry, Manifest
from ..places import place
from ..trees import Found, copy_folders
from ..usage import being_written, users_of
from ..verify import damage_in
from . import names
from .attempts import Attempt
from .local import Local
from .matching import Match, Matcher
from .pool import Copy, Held, Pool, name_aside
from .writers import NotWhole, Reading, Unsound

TRASH = ".labdata-drained"
_BATCH = 500


def host_id(folder: Path) -> str:
    return hashlib.sha256(os.fsencode(f"{socket.gethostname()} {folder}")).hexdigest()[:12]


@lru_cache(maxsize=4096)
def _checksum(folder: Path, file: Found) -> str:
    """A watcher asks again at each pass."""
    return files.checksum(folder / file.name)


@dataclass
class Part:
    """What this host has of one checkpoint."""

    local: Local
    reading: Reading
    attempt: Attempt
    pool: Pool
    host: str
    place: str
    """Where it lies in the run's folder."""

    def __post_init__(self) -> None:
        self.folder, self.found = self.local.folder, self.local.found
        self._writer = host_id(self.local.path.parent)
        self._way = way_to(self.folder, self.pool.folder)
        self._stale = set(self.reading.stale)

    def deliver(self, may_be_a_model: bool) -> Held:
        """Raises NotWhole if it is part of no save."""
        with self.pool.scratch(self.host) as scratch:
            known = self._known_again()
            match = known or self._match(may_be_a_model, scratch)
            save, self._stale = match.held.save, self._stale | match.stale
            with self.pool.changing(save, scratch) as held:
                if match.objection or held.hosts("unmarked"):
                    held.put_host("unmarked", self.host, bool(match.objection))
                if not known and not match.objection and save.lead != self.host:
                    held.add_part(self._id)
                if match.is_doubted:
                    held.put_host("doubted", self.host)
                if save.is_marked_only and not save.hosts:
                    self._count_hosts(held)
            if match.objection:
                raise match.objection
            has_all = self._send(held, scratch)
            with self.pool.changing(save, scratch) as held:
                if held.lacking and has_all:
                    self._answer(held)
            return held

    def _count_hosts(self, held: Held) -> None:
        """Where the job did not say how many it has, those that were seen saving are waited for."""
        if self.attempt.hosts == 1 and held.save.lead == self.host:
            held.save.hosts = 1
            held.manifest.details |= held.save.as_details() | {"saving": []}
        elif held.folder.parent == self.pool.incoming:
            others = set(self.pool.hosts_saving(held.save)) - {self.host}
            held.manifest.details["saving"] = sorted(others - held.hosts("answered"))

    def _known_again(self) -> Match | None:
        """One that was drained and kept, or copied back from the pool. Only contents prove the second."""
        copied = None
        with suppress(Failure):
            copied = None if self.local.is_file else Manifest.of(self.folder)
        with self.pool.locked():
            namesakes = self.pool.namesakes(self.local.name)
        for held in reversed(namesakes):
            if held.lacking and held.save.lead != self.host:
                continue  # it may yet turn out to be of a later save
            times = {entry["origin"][2] for entry in held.manifest.entries.values() if "origin" in entry}
            is_copy = copied and copied.details.get("save") == held.manifest.details["save"]
            is_alike = is_copy or all(own.modified_ns in times for own in self.found)
            if (is_alike and self._are_in(held, self.found)) or (
                self._id in held.parts and self._are_in(held, self._without_notes)
            ):
                return Match(held)
        return None

    @cached_property
    def _without_notes(self) -> list[Found]:
        """A log may grow after the save has ended."""
        return [own for own in self.found if own.name == self.reading.marker or not names.is_note(own.name)]

    @cached_property
    def _id(self) -> str:
        """It differs once a file is written again, even with the same bytes, and needs no other host's clock."""
        listing = sorted((own.name, own.size, own.modified_ns) for own in self._without_notes)
        return hashlib.sha256(json.dumps([self.host, listing]).encode()).hexdigest()[:12]

    def _are_in(self, held: Held, wanted: list[Found]) -> bool:
        return self._copies_in(held).keys() >= {own.name for own in wanted}

    def _match(self, may_be_a_model: bool, scratch: Path) -> Match:
        data = [self.folder / name for name in self.reading.files if not names.is_note(name)]
        if not self.reading.is_marked and (busy := being_written(data)):
            raise Unsound(f"{some(path.name for path in sorted(busy))} is being written")
        try:
            own = self.reading.save(may_be_a_model, self.attempt.hosts)
        except Unsound:
            raise
        except NotWhole:
            with self.pool.locked():
                if match := self._matcher().as_follower():
                    return match
            raise
        with self.pool.locked():
            if isinstance(found := (matcher := self._matcher()).as_lead(own, self.place), Match):
                return found
            if joined := [held for held in matcher.namesakes if self._id in held.parts]:
                return Match(joined[-1])  # it must not pass for a save of its own
            allowed = self._way.narrowed(access_of(self.folder))
            return Match(self.pool.announce(found, matcher.share_of(found), allowed, scratch))

    def _matcher(self) -> Matcher:
        return Matcher(
            self.reading, self.attempt, self.host, self.pool.namesakes(self.local.name), self.pool.last_before
        )

    def _answer(self, held: Held) -> None:
        for host in (self.host, *self.pool.hosts_without(held.save)):
            held.put_host("answered", host)
        if held.save.lead == self.host and held.hosts("doubted") and self.local.listing() == self.found:
            doubted = held.manifest.details.pop("doubted")
            if held.lacking:  # a part that is yet to come may be of a later save
                held.manifest.details["doubted"] = doubted

    def _origin(self, own: Found) -> list[object]:
        return [self._writer, own.size, own.modified_ns]

    def _copies_in(self, held: Held) -> dict[str, str]:
        """The name in the pool of each file that is there."""
        entries, found = held.manifest.entries, {}
        aside: dict[str, list[str]] = {}
        for name, entry in entries.items():
            if name == name_aside(name[:-9], entry):
                aside.setdefault(name[:-9], []).append(name)

        def is_copy(entry: Entry, own: Found) -> bool:
            if (entry.get("origin"), entry.get("changed")) == (self._origin(own), own.changed_ns):
                return True
            return bool(entry["bytes"] == own.size and entry["sha256"] == _checksum(self.folder, own))

        for own in self.found:
            alike = [own.name] if own.name in entries else []
            if alike or own.name in self._stale:
                alike += aside.get(own.name, [])
            if copy := next((name for name in alike if is_copy(entries[name], own)), None):
                found[own.name] = copy
        return found

    def _send(self, held: Held, scratch: Path) -> bool:
        """False if some must wait for the lead's files of the same names, which are the ones that count."""
        save, entries, there = held.save, held.manifest.entries, self._copies_in(held)
        due = [own for own in self.found if own.name not in there]
        for own in (own for own in due if own.name in save.expected and not names.is_note(own.name)):
            if entries.get(own.name, {}).get("origin", [None])[0] == self._writer and own.name not in self._stale:
                raise NotWhole(f"{own.name} has changed since it was drained, so it is being saved again")
        of_the_lead = set() if save.lead == self.host else save.expected.keys() - set(save.awaited)
        ready = [own for own in due if own.name in entries or own.name not in of_the_lead]
        if ready:
            if held.stored_at:
                raise Failure(
                    f"{save.name} has gone on to {held.stored_at} without {ready[0].name}. Copy that by hand."
                )
            self._require_room(sum(own.size for own in ready))
            self._copy(held, ready, of_the_lead, scratch)
        return len(ready) == len(due)

    def _require_room(self, needed: int) -> None:
        """So that nothing is moved out of the pool in vain."""
        if needed <= (free := shutil.disk_usage(self.pool.folder).free):
            return
        with self.pool.locked():
            most = free + sum(held.manifest.size for held in self.pool.everything() if not held.stored_at)
        if needed > most:
            raise Failure(
                f"{self.local.path} needs {shown(needed)}, and {self.pool.folder} would have {shown(most)} "
                "even with no checkpoint in it. Free some space."
            )
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(self.pool.folder))

    def _copy(self, held: Held, due: list[Found], of_the_lead: set[str], scratch: Path) -> None:
        folders: list[str] = []
        self.local.listing(empty=folders)
        folders += [str(Path(own.name).parent) for own in due]
        copies: list[Copy] = []
        adding, drafts = threading.Lock(), {own.name: scratch / str(number) for number, own in enumerate(due)}

        failed: list[BaseException] = []

        def add() -> None:
            if failed:  # a file that was to come first may be missing, so no later one may make it whole
                raise failed[0]
            try:
                self._add(held, copies, folders, scratch)
            except BaseException as failure:
                failed.append(failure)
                raise
            copies.clear()
            folders.clear()

        def bring(own: Found) -> None:
            entry = self._copy_one(own, drafts[own.name], bar)
            name = name_aside(own.name, entry) if own.name in self._stale else own.name
            with adding:
                copies.append(Copy(name, drafts[own.name], entry, name in expected and name not in of_the_lead))
                # Small files go together, since the whole manifest is written each time.
                if own.size > files.CHUNK or len(copies) == _BATCH:
                    add()

        expected = held.save.expected
        with progress.bar(f"Draining {self.local.path}", sum(own.size for own in due)) as bar:
            # The expected files last, since they are what makes it whole.
            parallel.each(bring, [own for own in due if own.name not in expected])
            parallel.each(bring, [own for own in due if own.name in expected])
            if copies:
                add()

    def _copy_one(self, own: Found, draft: Path, bar: progress.Bar) -> Entry:
        digest = files.copy(self.folder / own.name, draft, bar)
        status = (self.folder / own.name).stat()
        if (status.st_size, status.st_mtime_ns) != (own.size, own.modified_ns):
            raise Unsound(f"{own.name} changed while it was copied")
        restrict(draft, self._way.narrowed(own.access))
        return {"bytes": own.size, "sha256": digest, "origin": self._origin(own), "changed": own.changed_ns}

    def _add(self, held: Held, copies: list[Copy], folders: list[str], scratch: Path) -> None:
        with self.pool.changing(held.save, scratch) as now:
            if now.stored_at:
                raise Failure(f"{now.save.name} went on to {now.stored_at} while it was drained. Run again.")
            copy_folders(self.folder, now.folder, folders, self._way)
            for copy in copies:
                now.take(copy)

    def let_go(self, held: Held) -> str | None:
        """Why it stays. Each file's copy is read once more, since it may have lain there for long."""
        path = self.local.path
        if users := users_of(path):
            return f"it is in the pool, and in use here by {some(users)}"
        if len(copies := self._copies_in(held)) < len(self.found):
            return "it has changed"
        if not held.stored_at:
            self._mend(held, {copies[own.name]: own for own in self.found})
        elif wrong := damage_in(place(held.stored_at), held.manifest):
            raise Failure(f"In {held.stored_at}, {some(wrong)}. {path} stays.")
        if users_of(path) or self.local.listing() != self.found:
            return "it has changed"
        if self.local.is_file:
            path.unlink()
        else:
            files.remove_tree(path.with_name(TRASH))
            files.remove_tree(path.rename(path.with_name(TRASH)))
        return None

    def _mend(self, held: Held, copies: dict[str, Found]) -> None:
        for name, wrong in held.manifest.damage(held.folder, copies).items():
            if name in held.rewritten():
                raise Failure(f"Something has written to {held.folder / name}. It stays, and so does {self.folder}.")
            progress.note(f"In {held.folder}, {wrong}. Copying it again.")
            entry, own = held.manifest.entries[name], copies[name]
            with self.pool.scratch(self.host) as scratch:
                if files.copy(self.folder / own.name, path := scratch / "file") != entry["sha256"]:
                    raise Failure(f"{name} matches its checksum neither in {held.folder} nor here. Both stay.")
                restrict(path, self._way.narrowed(own.access))
                self._add(held, [Copy(name, path, entry, may_displace=False)], [], scratch)
