"""What a trainer or a person still refers to, and so must stay where it is."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from .. import files, progress
from ..access import access_of, restrict, way_to
from ..failures import Failure
from ..trees import copy_folders
from . import names
from .pool import Held
from .saves import Save, numbers_in


class References:
    def __init__(self, top: Path, saves: Iterable[Save]) -> None:
        """From the links and `latest` files under `top`, and from the newest saves."""
        # By the last name alone, since a trainer may work in another folder or in a container.
        self._names = {Path(path).name for save in saves for path in save.refers_to}
        self._links: dict[Path, list[Path]] = {}
        """By each folder that they lead to or into."""
        self._pointers: list[tuple[Path, str]] = []
        for path in _paths_in(top):
            with suppress(FileNotFoundError):
                if path.is_symlink():
                    for reached in (target := Path(os.path.realpath(path)), *target.parents):
                        self._links.setdefault(reached, []).append(path)
                elif path.is_file() and names.is_pointer(path.name, path.stat().st_size):
                    self._pointers.append((path, os.fsdecode(path.read_bytes()).strip()))

    def hold(self, checkpoint: Path) -> bool:
        name = checkpoint.name
        likely = ((pointer, text) for pointer, text in self._pointers if name in text or text.isdecimal())
        pointers = [pointer for pointer, text in likely if _is_named(checkpoint, text)]
        referrers = [*self._links.get(checkpoint, ()), *pointers]
        return name in self._names or any(not each.is_relative_to(checkpoint) for each in referrers)


def _paths_in(top: Path) -> Iterator[Path]:
    for folder, inner, own in os.walk(top):
        yield from (Path(folder, name) for name in inner + own)
        inner[:] = [name for name in inner if not name.startswith(".")]


def _is_named(checkpoint: Path, text: str) -> bool:
    """Megatron's pointer has the step's number alone."""
    is_its_number = text.isascii() and text.isdecimal() and numbers_in(checkpoint.name)[-1:] == [int(text)]
    return is_its_number or bool(re.search(rf"(?<![\w.-]){re.escape(checkpoint.name)}(?![\w.-])", text))


def bring_back(whole: list[Held], local: Path) -> None:
    """A job that resumes on another host looks for its best checkpoint where the last job left it."""
    for written in whole[-1].save.refers_to if whole else ():
        path = Path(os.path.realpath(written))
        if not os.path.isabs(written) or not path.is_relative_to(local) or path.exists():
            continue
        if held := next((each for each in reversed(whole) if path.name == (each.save.file or each.save.name)), None):
            _copy(held, path, local / ".labdata-restoring")
        else:
            progress.note(f"{whole[-1].folder} refers to {path.name}, which is not in the pool.")


def _copy(held: Held, target: Path, draft: Path) -> None:
    """With the times that it had, by which a drain knows it again."""
    files.remove_tree(draft)
    entries, way = held.manifest.entries, way_to(held.folder, target)
    copy_folders(held.folder, draft, [".", *(str(Path(name).parent) for name in entries)], way)
    with progress.bar(f"Bringing back {target}", held.manifest.size) as bar:
        for name, entry in entries.items():
            if files.copy(held.folder / name, draft / name, bar) != entry["sha256"]:
                raise Failure(f"{held.folder / name} does not match its checksum. Restore it, or remove its folder.")
            restrict(draft / name, way.narrowed(access_of(held.folder / name)))
            os.utime(draft / name, ns=(entry["origin"][2],) * 2)
    files.move(draft / held.save.file, target)
    files.remove_tree(draft)
