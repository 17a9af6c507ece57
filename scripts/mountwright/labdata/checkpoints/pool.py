"""A run's folder in the shared pool. Hosts add their files to a hidden folder, which gets its name once it is whole."""

import json
import math
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, TypedDict

from .. import files, formats, manifest
from ..access import Access, access_of, restrict
from ..failures import Failure, some
from ..locks import locked
from ..manifest import Entry, Manifest
from ..trees import walk
from . import names
from .saves import SKEW_SECONDS, Save, in_order, newest_first

VERSION = 1


class Copy(NamedTuple):
    """A file that is ready to be put into a save."""

    name: str
    path: Path
    entry: Entry
    may_displace: bool
    """Whether it takes the name from an older file."""


class Answer(TypedDict):
    """What one host of an attempt has, for the saves that it takes no part in."""

    names: list[str]
    until: float | None
    """It has no part of any other save that ended by then. None once it has stopped training."""


@dataclass
class Held:
    folder: Path
    manifest: Manifest

    @cached_property
    def save(self) -> Save:
        return Save.from_details(self.manifest.details)

    @property
    def stored_at(self) -> str | None:
        return self.manifest.details.get("stored_at")

    def hosts(self, state: str) -> set[str]:
        """Those that have `answered`, were seen `saving`, have an `unmarked` part, or one whose time is `doubted`."""
        return set(self.manifest.details.get(state, ()))

    def put_host(self, state: str, host: str, is_so: bool = True) -> None:
        self.manifest.details[state] = sorted(self.hosts(state) | {host} if is_so else self.hosts(state) - {host})

    @property
    def parts(self) -> set[str]:
        """The IDs of those that have joined it. The entries cannot tell: a file of two hosts has the first's time."""
        return set(self.manifest.details.get("parts", ()))

    def add_part(self, part: str) -> None:
        self.manifest.details["parts"] = sorted(self.parts | {part})

    @property
    def lacking(self) -> str | None:
        """Why it is not whole."""
        if missing := sorted(self.save.expected.keys() - self.manifest.entries.keys()):
            return f"other hosts have yet to bring {some(missing)}"
        if self.hosts("unmarked"):
            return "another host has files of it, with no marker or from another time"
        if self.hosts("saving"):
            return "another host was saving it too, and has yet to bring its part"
        if self.save.is_marked_only and (gap := self._gap()):
            return gap
        if self.save.hosts > 1 and (silent := self.save.hosts - len(self.hosts("answered"))) > 0:
            return f"{silent} of the job's {self.save.hosts} hosts have yet to say what they have of it"
        return (
            "the drain on the host that finished it has yet to confirm a late part" if self.hosts("doubted") else None
        )

    def _gap(self) -> str | None:
        """What the names of its files show, where only markers say that it is whole."""
        data = [name for name in self.manifest.entries if not names.is_note(name)]
        ranks = {rank for name in data for rank in names.ranks_in(name)}
        if gap := formats.gap_in(self.manifest.entries):
            return gap
        # One rank in all, or one on each host: the first host's files look the same.
        if not self.save.hosts and 0 in ranks and (ranks == {0} or len(ranks) <= max(ranks)):
            absent = min(set(range(len(ranks) + 1)) - ranks)
            return f"no host has brought rank {absent} (if the job has none, pass --hosts 1 or write {names.EXPECTED})"
        return None

    def rewritten(self) -> list[str]:
        """Files that something else has written to since they were drained."""
        found = {each.name: each.modified_ns for each in walk(self.folder)}
        entries = self.manifest.entries.items()
        return [name for name, entry in entries if name in found and found[name] != entry.get("modified")]

    def take(self, copy: Copy) -> None:
        """Hosts may have different files of one name. All are kept."""
        entries, name, entry = self.manifest.entries, copy.name, copy.entry
        if (first := entries.get(name)) and first["sha256"] != entry["sha256"]:
            if copy.may_displace and first["origin"][2] < entry["origin"][2]:
                aside = name_aside(name, first)
                if not (self.folder / aside).exists():
                    os.link(self.folder / name, self.folder / aside)
                entries[aside] = first
            else:
                name = name_aside(name, entry)
        files.move(copy.path, self.folder / name)
        entries[name] = entry | {"modified": (self.folder / name).stat().st_mtime_ns}


def name_aside(name: str, entry: Entry) -> str:
    return f"{name}.{entry['sha256'][:8]}"


def held_at(folder: Path) -> Held | None:
    """One whose manifest is damaged stays where it is, and `latest` names it."""
    with suppress(Failure):
        if (found := Manifest.of(folder)) and found.kind == "checkpoint":
            return Held(folder, found)
    return None


def _visible_in(folder: Path) -> list[str]:
    # Listing it also makes an NFS client drop what it remembers of the folder.
    return [name for name in os.listdir(folder) if name[0] != "."] if folder.is_dir() else []


def held_in(folder: Path) -> Iterator[Held]:
    return filter(None, (held_at(folder / name) for name in sorted(_visible_in(folder))))


def _refresh(folder: Path) -> None:
    """Opening a folder makes an NFS client ask whether it has changed."""
    with suppress(FileNotFoundError):
        os.close(os.open(folder, os.O_RDONLY | os.O_DIRECTORY))


def oldest_first(found: list[Held]) -> list[Held]:
    order = {save.id: index for index, save in enumerate(in_order(each.save for each in found))}
    return sorted(found, key=lambda each: order[each.save.id])


class Pool:
    def __init__(self, folder: Path) -> None:
        self.folder, self.own = folder, folder / ".labdata"
        self.incoming = self.own / "incoming"
        self.stored = self.own / "stored"
        """The manifests of those that went on to the store, for hosts that have yet to let go of their files."""
        self._seen: dict[Path, dict[str, Save]] = {stage: {} for stage in (self.incoming, folder, self.stored)}
        """The save in each folder of each stage. It only says where to look: what counts is read anew."""

    def locked(self) -> AbstractContextManager[None]:
        return locked(self.own / "lock", str(self.folder))

    @contextmanager
    def scratch(self, host: str) -> Iterator[Path]:
        """Closed to others, since a file gets its mode only once it is written."""
        files.remove_tree(folder := self.own / "copying" / host)
        folder.parent.mkdir(parents=True, exist_ok=True)
        folder.mkdir(mode=0o700)
        try:
            yield folder
        finally:
            files.remove_tree(folder)

    def whole(self) -> list[Held]:
        """Those that a job can resume from, oldest first."""
        return oldest_first([each for each in held_in(self.folder) if each.save.is_resumable and not each.lacking])

    def everything(self) -> list[Held]:
        """At any stage, oldest first. It needs the lock, since saves move between the stages."""
        return oldest_first([each for folder in (self.incoming, self.folder, self.stored) for each in held_in(folder)])

    def find(self, save: Save) -> Held | None:
        """Wherever it is by now. It needs the lock."""
        usual = {self.incoming: [save.id], self.folder: [save.name, f"{save.name}.{save.id}"], self.stored: [save.id]}
        for stage, folders in usual.items():
            _refresh(stage)
            for held in filter(None, (held_at(stage / name) for name in folders)):
                if held.save.id == save.id:
                    return held
        return next((each for stage in usual for each in held_in(stage) if each.save.id == save.id), None)

    def namesakes(self, name: str) -> list[Held]:
        """At any stage, oldest first. It needs the lock."""
        self._look_again()
        likely = {
            stage / folder for stage, seen in self._seen.items() for folder, save in seen.items() if save.name == name
        }
        found = list(filter(None, map(held_at, sorted(likely | {self.folder / name}))))
        for held in found:  # a folder may have been removed and saved again since it was first seen
            self._seen[held.folder.parent][held.folder.name] = held.save
        return oldest_first([each for each in found if each.save.name == name])

    def last_before(self, moment: float) -> Held | None:
        """The newest resumable save that was written by then, of those that `namesakes` has just seen."""
        return next(self._newest_first(list(self._seen), moment), None)

    def _newest_first(self, stages: list[Path], until: float = math.inf) -> Iterator[Held]:
        def fits(save: Save) -> bool:
            return save.is_resumable and save.written_at <= until

        for save in newest_first(chain.from_iterable(self._seen[stage].values() for stage in stages)):
            if fits(save):
                likely = (stage / name for stage in stages for name, each in self._seen[stage].items() if each is save)
                yield from (held for held in map(held_at, likely) if held and fits(held.save))

    def _look_again(self) -> None:
        """Reads only the manifests of new folders, so that a long run costs no more for each checkpoint."""
        for stage, seen in self._seen.items():
            there = set(_visible_in(stage))
            for name in seen.keys() - there:
                del seen[name]
            for held in filter(None, [held_at(stage / name) for name in there - seen.keys()]):
                seen[held.folder.name] = held.save
                # It may have left its name to a later save.
                if held.folder != (named := self.folder / held.save.name) and (later := held_at(named)):
                    self._seen[self.folder][named.name] = later.save

    def announce(self, save: Save, share: Held | None, allowed: Access, scratch: Path) -> Held:
        """From here on, other hosts know that their files of this save are complete. It needs the lock."""
        folder, entries = (share.folder, share.manifest.entries) if share else (self.incoming / save.id, {})
        held = Held(folder, Manifest("checkpoint", entries, save.as_details()))
        held.folder.mkdir(parents=True, exist_ok=True)
        restrict(held.folder, allowed)
        self._record(held, scratch)
        return held

    @staticmethod
    def _record(held: Held, scratch: Path) -> None:
        """A manifest names every file, so it is as closed as its folder."""
        files.write(iter([held.manifest.encoded()]), draft := scratch / "manifest")
        restrict(draft, access_of(held.folder))
        files.move(draft, held.folder / manifest.NAME)

    @contextmanager
    def changing(self, save: Save, scratch: Path) -> Iterator[Held]:
        with self.locked():
            if not (held := self.find(save)):
                raise Failure(f"{save.name} was removed from {self.folder} while it was drained. Run again.")
            before = held.manifest.encoded()
            yield held
            if held.manifest.encoded() != before:
                self._record(held, scratch)
            if held.folder.parent == self.incoming and not held.lacking:
                self._give_name(held)
            if held.save.pointer and not held.lacking:
                self._point_at_newest(scratch)

    def _give_name(self, held: Held) -> None:
        """An earlier save of the same name moves aside, and ages like any other."""
        _refresh(self.folder)
        final = self.folder / held.save.name
        earlier = held_at(final)
        if earlier and earlier.save.written_at < held.save.written_at:
            files.move(final, final.with_name(f"{final.name}.{earlier.save.id}"))
        if os.path.lexists(final):
            final = final.with_name(f"{final.name}.{held.save.id}")
        files.move(held.folder, final)
        held.folder = final

    def _point_at_newest(self, scratch: Path) -> None:
        """So that DeepSpeed and Megatron can be given the pool itself to load from."""
        self._look_again()
        for newest in islice((each for each in self._newest_first([self.folder]) if not each.lacking), 1):
            for name, text in newest.save.pointer.items() if newest.folder.name == newest.save.name else ():
                path = self.folder / name
                if not os.path.lexists(path) or (path.is_file() and path.read_bytes() != os.fsencode(text)):
                    files.replace(path, os.fsencode(text), scratch)

    def answer(self, host: str, answers: dict[str, Answer]) -> None:
        (self.own / "hosts").mkdir(parents=True, exist_ok=True)
        files.replace(self.own / "hosts" / host, json.dumps({"version": VERSION, "attempts": answers}).encode())

    def hosts_without(self, save: Save) -> Iterator[str]:
        """Those of its attempt that have no part of it, as when the first rank saves for all."""
        for path in (self.own / "hosts").glob("[!.]*") if save.hosts > 1 else ():
            answer: Answer | None = formats.item(formats.json_in(path), "attempts", save.attempt)
            if answer and save.name not in answer["names"] and (answer["until"] or save.ended_at) >= save.ended_at:
                yield path.name

    def tell_saving(self, host: str, written_at: dict[str, float]) -> None:
        """Of the folders that this host has, and that belong to no save yet."""
        path, note = self.own / "saving" / host, {"version": VERSION, "written_at": written_at}
        if note != (formats.json_in(path) if path.exists() else note | {"written_at": {}}):
            path.parent.mkdir(parents=True, exist_ok=True)
            files.replace(path, json.dumps(note).encode())

    def hosts_saving(self, save: Save) -> Iterator[str]:
        for path in (self.own / "saving").glob("[!.]*"):
            if (formats.item(formats.json_in(path), "written_at", save.name) or 0) >= save.begun_at - SKEW_SECONDS:
                yield path.name

    def drop_unfinished(self, before: float) -> bool:
        """Frees the room of the oldest that never became whole. Its hosts still have their parts."""
        with self.locked():
            older = [each for each in held_in(self.incoming) if each.save.ended_at < before and each.lacking]
            for held in oldest_first(older)[:1]:
                # The manifest first, so that no file that it lists is missing.
                (held.folder / manifest.NAME).unlink()
                files.remove_tree(held.folder)
        return bool(older)
