"""Where data can lie: in a folder, behind rclone, or in the archive."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, Protocol

from . import bulk, manifest, parallel, rclone, uncached
from .archive.client import Archive
from .failures import Failure, WrongInput
from .manifest import Manifest
from .progress import Bar
from .trees import is_inside, require_folder, statuses

# An object store cannot rename a folder, so this lies in one until it is whole.
UNFINISHED = "labdata-unfinished"


class Listed(NamedTuple):
    size: int
    stamp: str
    """Changes when the file does."""
    changed_ns: int = 0
    """In a folder, where a program can put the stamp back."""


class Place(Protocol):
    def listing(self) -> dict[str, Listed]: ...

    def manifest(self) -> Manifest | None: ...

    def fetch(self, sizes: Mapping[str, int], target: Path, bar: Bar) -> dict[str, str]:
        """Copies, and checks each copy against its source. Returns the checksums of those that it has read back."""


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def __str__(self) -> str:
        return str(self.path)

    def listing(self, empty: list[str] | None = None) -> dict[str, Listed]:
        found = statuses(self.path, [] if empty is None else empty)
        return {name: Listed(each.st_size, str(each.st_mtime_ns), each.st_ctime_ns) for name, each in found}

    def manifest(self) -> Manifest | None:
        require_folder(self.path)
        return Manifest.of(self.path)

    def fetch(self, sizes: Mapping[str, int], target: Path, bar: Bar) -> dict[str, str]:
        return bulk.copy(self.path, sizes, target, bar)


class Remote:
    def __init__(self, address: str) -> None:
        self.address = address.rstrip("/")

    def __str__(self) -> str:
        return self.address

    def __truediv__(self, name: str) -> "Remote":
        return Remote(f"{self.address}{'' if self.address.endswith(':') else '/'}{name}")

    def _list(self, *options: str) -> list[dict[str, str]]:
        options = (*options, "--no-mimetype", "--use-server-modtime", "--", self.address)
        return list(json.loads(rclone.run("lsjson", *options, may_be_absent=True) or "[]"))

    def listing(self) -> dict[str, Listed]:
        found = self._list("--recursive", "--files-only")
        if odd := [each["Path"] for each in found if not is_inside(each["Path"])]:
            raise Failure(f"{self} has an object that no file can be named after: {odd[0]}. Rename it.")
        return {each["Path"]: Listed(int(each["Size"]), each["ModTime"]) for each in found}

    def folders(self) -> list[str]:
        return [each["Path"] for each in self._list("--dirs-only")]

    def read(self, name: str) -> bytes:
        return rclone.run("cat", "--", str(self / name), may_be_absent=True)

    def manifest(self) -> Manifest | None:
        content = self.read(manifest.NAME)
        return Manifest.parse(content, self) if content else None

    def fetch(self, sizes: Mapping[str, int], target: Path, bar: Bar) -> dict[str, str]:
        with uncached.dropping(target):
            copy(self.address, str(target), list(sizes), bar)
        return {}

    def damage(self, listed: Manifest, bar: Bar) -> list[str]:
        """Read back in full, since a store's own hash of a large object is only what its uploader claimed."""
        said = rclone.run("hashsum", "sha256", "--download", "--", self.address, bar=bar)
        found = {os.fsdecode(line[66:]): line[:64].decode() for line in said.split(b"\n")}
        return [
            f"{name} {'has other contents than its checksum says' if name in found else 'is missing'}"
            for name, entry in listed.entries.items()
            if found.get(name) != entry["sha256"]
        ]


def copy(source: str, target: str, names: list[str], bar: Bar) -> None:
    if odd := [name for name in names if "\n" in name]:
        raise Failure(f"rclone cannot copy {odd[0]!r}, which has a line end in its name. Rename it.")
    chosen = os.fsencode("".join(f"{name}\n" for name in names))
    rclone.run("copy", "--files-from-raw=-", "--checksum", "--copy-links", "--", source, target, bar=bar, given=chosen)


class Archived:
    def __init__(self, prefix: str) -> None:
        self.archive, self.prefix = Archive.configured(), f"{prefix.strip('/')}/".lstrip("/")

    def __str__(self) -> str:
        return f"archive:{self.prefix.rstrip('/')}"

    def listing(self) -> dict[str, Listed]:
        found = self.archive.folder(self.prefix)
        return {each["name"].removeprefix(self.prefix): Listed(each["bytes"], each["sha256"]) for each in found}

    def manifest(self) -> Manifest | None:
        record = self.archive.find(self.prefix + manifest.NAME)
        return Manifest.parse(b"".join(self.archive.pieces(record)), self) if record else None

    def fetch(self, sizes: Mapping[str, int], target: Path, bar: Bar) -> dict[str, str]:
        digests = parallel.each(lambda name: self.archive.get(self.prefix + name, target / name, bar), list(sizes))
        return dict(zip(sizes, digests, strict=True))

    def damage(self, listed: Manifest, bar: Bar) -> list[str]:
        def fault(name: str) -> str | None:
            if not (record := self.archive.find(self.prefix + name)):
                return f"{name} is missing"
            is_right = self.archive.checksum(record, bar) == listed.entries[name]["sha256"]
            return None if is_right else f"{name} has other contents than its checksum says"

        return list(filter(None, parallel.each(fault, list(listed.entries))))


def place(written: str) -> Folder | Remote | Archived:
    if not written.strip():
        raise WrongInput("The name of a folder or bucket is empty. Check the variable that should hold it.")
    if written.startswith("s3://"):
        return Remote(f"lake:{written.removeprefix('s3://')}")
    if re.match(r"\w+://", written):
        raise WrongInput(f"{written} is not a folder, s3://BUCKET/PATH, an rclone REMOTE:PATH or archive:PATH.")
    if written.startswith("archive:"):
        return Archived(written.removeprefix("archive:"))
    if re.match(r"\w[\w.-]*:", written) and not os.path.exists(written):
        return Remote(written)
    return Folder(Path(os.path.expanduser(written)).resolve())
