"""The list of checksums that lies beside shards, a checkpoint or a model."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from . import files, parallel, progress
from .failures import Failure, explain
from .trees import is_inside, walk

NAME, VERSION = "labdata-manifest.json", 1
_HARMLESS = re.compile(r"(^|/)(\.|(README|LICEN[CS]E)(\.(md|rst|txt))?$)", re.IGNORECASE)
Entry = dict[str, Any]
"""`bytes`, `sha256`, and whatever its writer adds."""


@dataclass
class Manifest:
    kind: str
    entries: dict[str, Entry] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return sum(entry["bytes"] for entry in self.entries.values())

    @classmethod
    def parse(cls, content: bytes, place: object) -> "Manifest":
        try:
            stored = json.loads(content)
            if stored["version"] != VERSION:
                raise Failure(f"The manifest in {place} has format {stored['version']}. Use a newer labdata.")
            found = cls(stored["kind"], stored["files"], dict(stored["details"]))
            if all(
                is_inside(name) and isinstance(entry["bytes"], int) and re.fullmatch("[0-9a-f]{64}", entry["sha256"])
                for name, entry in found.entries.items()
            ):
                return found
        except (ValueError, KeyError, TypeError, AttributeError):
            pass
        raise Failure(f"The manifest in {place} is damaged. Restore {NAME} from another copy.")

    @classmethod
    def of(cls, folder: Path) -> "Manifest | None":
        try:
            return cls.parse((folder / NAME).read_bytes(), folder)
        except (FileNotFoundError, NotADirectoryError):
            return None

    def encoded(self) -> bytes:
        stored = {"version": VERSION, "kind": self.kind, "details": self.details, "files": self.entries}
        return json.dumps(stored, indent=1, sort_keys=True).encode() + b"\n"

    def save(self, folder: Path, scratch: Path | None = None) -> None:
        files.replace(folder / NAME, self.encoded(), scratch)

    def damage(self, folder: Path, names: Iterable[str] | None = None, read: bool = True) -> dict[str, str]:
        """What is wrong with each file that has something wrong. Without `read`, only sizes are compared."""
        chosen = list(self.entries if names is None else names)
        if not read or not chosen:
            found = [self._fault(folder, None, name) for name in chosen]
        else:
            with progress.bar(f"Verifying {folder}", sum(self.entries[name]["bytes"] for name in chosen)) as bar:
                found = parallel.each(partial(self._fault, folder, bar), chosen)
        return {name: fault for name, fault in zip(chosen, found, strict=True) if fault}

    def _fault(self, folder: Path, bar: progress.Bar | None, name: str) -> str | None:
        entry = self.entries[name]
        progress.alive()
        try:
            if (found := (folder / name).stat().st_size) != entry["bytes"]:
                return f"{name} has {found} bytes, not {entry['bytes']}"
            if bar and files.checksum(folder / name, bar) != entry["sha256"]:
                return f"{name} has other contents than its checksum says"
        except FileNotFoundError:
            return f"{name} is missing"
        except (Failure, OSError) as error:
            return explain(error)
        return None

    def strays(self, folder: Path) -> list[str]:
        return [each.name for each in walk(folder) if each.name not in self.entries and each.name != NAME]

    def added(self, names: Iterable[str]) -> list[str]:
        """Those that it does not list and that a loader might read, which a README or a hidden file is not."""
        others = sorted(set(names) - {*self.entries, NAME})
        return [name for name in others if not _HARMLESS.search(name)]
