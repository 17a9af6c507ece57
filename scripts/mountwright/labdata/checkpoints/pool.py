"""A run's folder in the shared pool. Hosts add their files to a hidden folder, which gets its name once it is whole."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path

from .. import files
from ..failures import Failure
from ..locks import locked
from ..manifest import Entry, Manifest
from ..trees import walk
from .saves import Save, in_order


@dataclass
class Held:
    folder: Path
    manifest: Manifest

    @property
    def save(self) -> Save:
        return Save(**self.manifest.details["save"])

    @property
    def stored_at(self) -> str | None:
        return self.manifest.details.get("stored_at")

    @property
    def lacking(self) -> list[str]:
        return sorted(self.save.expected.keys() - self.manifest.entries.keys())

    def rewritten(self) -> list[str]:
        """Files that something else has written to since they were drained."""
        found = {each.name: each.modified_ns for each in walk(self.folder)}
        entries = self.manifest.entries.items()
        return [name for name, entry in entries if name in found and found[name] != entry.get("modified")]

    def take(self, name: str, copy: Path, entry: Entry) -> None:
        """Hosts may have different files of one name. All are kept, and of an expected one the later has the name."""
        entries = self.manifest.entries
        if (first := entries.get(name)) and first["sha256"] != entry["sha256"]:
            if name in self.save.expected and first["origin"][2] < entry["origin"][2]:
                aside = f"{name}.{first['sha256'][:8]}"
                if not (self.folder / aside).exists():
                    os.link(self.folder / name, self.folder / aside)
                entries[aside] = first
            else:
                name = f"{name}.{entry['sha256'][:8]}"
        files.move(copy, self.folder / name)
        entries[name] = entry | {"modified": (self.folder / name).stat().st_mtime_ns}


def held_in(folder: Path) -> Iterator[Held]:
    """One whose manifest is damaged stays where it is, and `latest` names it."""
    # Listing it also makes an NFS client drop what it remembers of the folder.
    for name in sorted(os.listdir(folder)) if folder.is_dir() else ():
        with suppress(Failure):
            if not name.startswith(".") and (found := Manifest.of(folder / name)) and found.kind == "checkpoint":
                yield Held(folder / name, found)


class Pool:
    def __init__(self, folder: Path) -> None:
        self.folder, self.own = folder, folder / ".labdata"
        self.incoming = self.own / "incoming"
        self.stored = self.own / "stored"
        """The manifests of those that went on to the store, for hosts that have yet to let go of their files."""

    def locked(self) -> AbstractContextManager[None]:
        return locked(self.own / "lock", str(self.folder))

    def whole(self) -> list[Held]:
        """Oldest first."""
        found = list(held_in(self.folder))
        order = [save.id for save in in_order(each.save for each in found)]
        return sorted(found, key=lambda each: order.index(each.save.id))

    def saves_named(self, name: str) -> list[Held]:
        """At any stage, newest first."""
        with self.locked():
            found = [each for folder in (self.folder, self.incoming, self.stored) for each in held_in(folder)]
        return sorted((each for each in found if each.save.name == name), key=lambda each: -each.save.ended_at)

    def _find(self, save: Save) -> Held | None:
        places = (self.incoming, self.folder, self.stored)
        return next((each for folder in places for each in held_in(folder) if each.save.id == save.id), None)

    def announce(self, save: Save, scratch: Path) -> Held:
        """From here on, other hosts know that their files of this save are complete."""
        with self.locked():
            if not (held := self._find(save)):
                held = Held(self.incoming / save.id, Manifest("checkpoint", details={"save": save.as_details()}))
                held.manifest.save(held.folder, scratch)
            return held

    def _require(self, save: Save) -> Held:
        if not (held := self._find(save)):
            raise Failure(f"{save.name} was removed from {self.folder} while it was drained. Run again.")
        return held

    def add(self, save: Save, copies: list[tuple[str, Path, Entry]]) -> None:
        with self.locked():
            held = self._require(save)
            if held.stored_at:
                raise Failure(f"{save.name} has gone on to {held.stored_at} without {copies[0][0]}. Copy that by hand.")
            for each in copies:
                held.take(*each)
            held.manifest.save(held.folder, copies[0][1].parent)

    def finish(self, save: Save) -> Held:
        """An earlier save of the same name moves aside, and ages like any other."""
        with self.locked():
            held = self._require(save)
            if held.folder.parent != self.incoming or held.lacking:
                return held
            final = self.folder / save.name
            earlier = next((each for each in held_in(self.folder) if each.folder == final), None)
            if earlier and earlier.save.ended_at < save.ended_at:
                files.move(final, final.with_name(f"{final.name}.{earlier.save.id}"))
            if os.path.lexists(final):
                final = final.with_name(f"{final.name}.{save.id}")
            files.move(held.folder, final)
            return Held(final, held.manifest)
