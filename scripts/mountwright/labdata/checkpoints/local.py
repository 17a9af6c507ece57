"""What lies in a trainer's folder: which things may be checkpoints, and when they were written."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from .. import files, manifest
from ..trees import Found, one_file, walk
from . import names

_DEEPEST = 6
_SIGNS = {manifest.NAME, names.EXPECTED, names.METADATA, names.TRAINER_STATE}


@dataclass
class Local:
    """A folder or a Lightning file. It is listed when first asked."""

    path: Path
    is_file: bool = False
    is_loose: bool = False
    """Only the files that lie in a folder beside its checkpoints."""

    @property
    def folder(self) -> Path:
        """What its files are named from."""
        return self.path.parent if self.is_file else self.path

    @property
    def name(self) -> str:
        """Of its folder in the pool."""
        if self.is_loose:
            return "model"
        return self.path.stem if self.is_file else self.path.name

    def listing(self, empty: list[str] | None = None) -> list[Found]:
        if self.is_file:
            return one_file(self.path)

        def is_other(name: str) -> bool:
            if self.is_loose:
                return not _is_loose(self.path / name)
            return name == manifest.NAME  # one that was copied back from the pool has that

        return list(walk(self.folder, is_other, empty))

    @cached_property
    def found(self) -> list[Found]:
        return self.listing()

    @cached_property
    def _births(self) -> dict[str, int | None]:
        return {each.name: files.born_ns(self.folder / each.name) for each in self.found}

    def opened_at(self, file: Found) -> float:
        return min(self._births[file.name] or file.modified_ns, file.modified_ns) / 1e9

    def arrived_at(self, file: Found) -> float:
        """A copy can have an earlier time of modification."""
        return max(self._births[file.name] or file.modified_ns, file.modified_ns) / 1e9

    @cached_property
    def begun_at(self) -> float:
        made = None if self.is_file or self.is_loose else files.born_ns(self.path)
        return min([*map(self.opened_at, self.found), *([made / 1e9] if made else [])], default=0)

    @property
    def ended_at(self) -> float:
        return max((each.modified_ns for each in self.found), default=0) / 1e9

    def is_only_notes(self, marker: str) -> bool:
        """Logs and settings, which no trainer resumes from."""
        if any(each.name == marker for each in self.found):
            return False
        is_step = names.is_step(self.name) and self.found
        return not is_step and all(map(_is_note, self.found))


def _is_note(file: Found) -> bool:
    last = Path(file.name).name
    return names.is_pointer(last, file.size) or (names.is_note(file.name) and last != names.DEEPSPEED_POINTER)


def _is_loose(path: Path) -> bool:
    if path.is_symlink() or path.name.startswith(".") or path.suffix == names.LIGHTNING:
        return False
    try:
        return path.is_file() and not names.is_pointer(path.name, path.stat().st_size)
    except FileNotFoundError:
        return False


def _visible_in(folder: Path) -> list[Path]:
    """Without links such as `latest`, which only name another. A folder that cannot be listed is an error."""
    found = sorted(folder.iterdir()) if folder.is_dir() else []
    return [path for path in found if not path.name.startswith(".") and not path.is_symlink()]


def folders_in(folder: Path) -> list[Path]:
    return [path for path in _visible_in(folder) if path.is_dir()]


def locals_in(folder: Path, marker: str, depth: int = _DEEPEST) -> Iterator[Local]:
    """Also further down, as in Lightning's `lightning_logs/version_0/checkpoints`."""
    paths = _visible_in(folder)
    for path in paths:
        if not path.is_dir():
            if path.suffix == names.LIGHTNING:
                yield Local(path, is_file=True)
        elif _holds_checkpoints(path, marker, depth):
            yield from locals_in(path, marker, depth - 1)
        elif not names.is_log_folder(path.name):
            yield Local(path)
    if any(map(_is_loose, paths)):
        yield Local(folder, is_loose=True)


def behind_links(folder: Path, marker: str) -> Iterator[Local]:
    """Checkpoints that were saved to another place through a link in `folder`, and that no drain has written."""
    for link in sorted(folder.glob("[!.]*")):
        if not link.is_symlink() or not os.access(link, os.R_OK) or link.resolve().is_relative_to(folder.resolve()):
            continue
        for path in [link, *link.glob("[!.]*")]:
            signs = [path] if path.suffix == names.LIGHTNING else [path / name for name in (marker, *_SIGNS)]
            is_new = any(os.path.exists(sign) and sign.stat().st_mtime >= link.lstat().st_mtime for sign in signs)
            if is_new and not (path / manifest.NAME).exists():
                yield Local(path, is_file=path.is_file())


def _holds_checkpoints(folder: Path, marker: str, depth: int) -> bool:
    if not depth or folder.suffix == names.LIGHTNING:
        return False
    try:
        own, paths = os.listdir(folder), _visible_in(folder)
    except OSError:  # listing it as a checkpoint says so, and holds up no other
        return False
    if any(name in (marker, *_SIGNS) or names.is_of_a_rank(name) for name in own):
        # Trainer's `save_state` writes its file beside the checkpoints too.
        return {marker, manifest.NAME}.isdisjoint(own) and any(
            path.is_dir() and path.name.startswith("checkpoint-") for path in paths
        )
    saves = [path.name for path in paths if any(os.path.exists(path / name) for name in (marker, *_SIGNS))]
    if names.is_step(folder.name):
        # Such as `ckpt_7b/step-1`. Folders with a bare number may be one save's ranks.
        return any(names.is_step(name) and not name.isdecimal() for name in saves)
    if saves and folder.name in ("checkpoints", "ckpts"):
        return True
    return any(
        path.suffix == names.LIGHTNING
        or (path.is_dir() and (names.is_step(path.name) or _holds_checkpoints(path, marker, depth - 1)))
        for path in paths
    )
