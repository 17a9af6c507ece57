"""A run's folder in the shared pool. Hosts add their files to a hidden folder, which gets its name once it is whole."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from .. import files
from ..failures import Failure
from ..locks import locked
from ..manifest import Entry, Manifest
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

    def name_for(self, name: str, digest: str) -> str:
        """Where hosts have different files of one name, such as logs, all are kept."""
        return name if self.manifest.entries.get(name, {}).get("sha256", digest) == digest else f"{name}.{digest[:8]}"


def held_in(folder: Path) -> Iterator[Held]:
    # Listing it also makes an NFS client drop what it remembers of the folder.
    for name in sorted(os.listdir(folder)) if folder.is_dir() else ():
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

    def add(self, save: Save, name: str, copy: Path, entry: Entry) -> None:
        with self.locked():
            held = self._require(save)
            if held.stored_at:
                raise Failure(f"{save.name} has gone on to {held.stored_at} without {name}. Copy that by hand.")
            name = held.name_for(name, entry["sha256"])
            files.move(copy, held.folder / name)
            held.manifest.entries[name] = entry
            held.manifest.save(held.folder, copy.parent)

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
