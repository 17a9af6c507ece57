"""Every file under a folder, in a fixed order. What cannot be listed is an error, and is never passed over."""

import fnmatch
import os
import re
import stat
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from . import parallel
from .access import OPEN, Access, access_of, restrict, way_to
from .failures import Failure, WrongInput
from .progress import alive

# A look at a file that takes this long has asked a server. After so many in a row, a folder's other files go together.
_SLOW_SECONDS, _MOST_SLOW = 0.0002, 32


class Found(NamedTuple):
    name: str
    """From the top of the tree."""
    size: int
    modified_ns: int
    changed_ns: int
    """Unlike the time of modification, no program can set it back."""
    access: Access
    """What its mode allows, and the folders from the top down to it."""


def matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """A pattern holds for a whole name, or for its last part."""
    pattern = re.compile("|".join(fnmatch.translate(each.rstrip("/")) for each in patterns))
    return lambda name: bool(patterns and (pattern.match(name) or pattern.match(name.rpartition("/")[2])))


def require_folder(path: Path) -> None:
    if not path.is_dir():
        raise WrongInput(f"{path} is not a folder. Check the name, and that its share is mounted.")


def is_hidden(name: str) -> bool:
    return name.rpartition("/")[2].startswith(".")


def walk(top: Path, skip: Callable[[str], bool] = lambda _: False, empty: list[str] | None = None) -> Iterator[Found]:
    """Links are followed. `empty` gets the folders that hold nothing."""
    require_folder(top)
    yield from _Walk(top, skip, [] if empty is None else empty).into("", OPEN, ())


def one_file(path: Path) -> list[Found]:
    """As a walk of its folder finds it, or nothing if it is gone."""
    require_folder(path.parent)
    only = [path.name] if os.path.lexists(path) else []
    return list(_Walk(path.parent, lambda _: False, []).into("", OPEN, (), only))


def statuses(top: Path, empty: list[str]) -> Iterator[tuple[str, os.stat_result]]:
    """The files of `walk` in its order, without their access, and with as few round trips to a server as can be."""
    require_folder(top)
    yield from _statuses_under(f"{top}/", "", empty, ())


def _statuses_under(
    top: str, prefix: str, empty: list[str], above: tuple[str, ...]
) -> Iterator[tuple[str, os.stat_result]]:
    real, found = _real_path(folder := top + prefix, above), _statuses_in(folder)
    if prefix and not found:
        empty.append(prefix[:-1])
    for own in sorted(found):
        if stat.S_ISREG((status := found[own]).st_mode):
            yield prefix + own, status
        elif stat.S_ISDIR(status.st_mode):
            yield from _statuses_under(top, f"{prefix}{own}/", empty, (*above, real))
        else:
            raise _special(folder + own)


def _statuses_in(folder: str) -> dict[str, os.stat_result]:
    """An NFS client fetches attributes along with the names only while it sees them being used, as by `ls -l`."""

    def look(name: str) -> os.stat_result:
        alive()
        try:
            return os.stat(folder + name)
        except FileNotFoundError:
            raise _gone(folder + name) from None

    found, slow = {}, 0
    with os.scandir(folder) as entries:
        for entry in entries:
            started = time.monotonic()
            found[entry.name] = look(entry.name)
            slow = slow + 1 if time.monotonic() - started > _SLOW_SECONDS else 0
            if slow == _MOST_SLOW:
                break
        rest = [entry.name for entry in entries]
    return found | dict(zip(rest, parallel.each(look, rest), strict=True))


def _real_path(folder: str, above: tuple[str, ...]) -> str:
    if (real := os.path.realpath(folder)) in above:
        raise Failure(f"{folder[:-1]} is a link to a folder above it, so the tree has no end. Remove the link.")
    return real


def _gone(path: str) -> Failure:
    return Failure(f"{path} is gone, or is a link that leads nowhere. Mend or remove it.")


def _special(path: str) -> Failure:
    return Failure(f"{path} is a pipe, socket or device, which cannot be copied. Move it away.")


@dataclass
class _Walk:
    top: Path
    skip: Callable[[str], bool]
    empty: list[str]

    def into(self, prefix: str, gate: Access, above: tuple[str, ...], only: list[str] | None = None) -> Iterator[Found]:
        real = _real_path(folder := f"{self.top}/{prefix}", above)
        gate, names = _both(gate, access_of(folder).as_gate()), sorted(os.listdir(folder)) if only is None else only
        if prefix and not names:
            self.empty.append(prefix[:-1])
        for own in names:
            if self.skip(name := prefix + own):
                continue
            alive()
            path, way = folder + own, gate
            try:
                if stat.S_ISLNK((status := os.lstat(path)).st_mode):
                    status, way = os.stat(path), gate.narrowed(way_to(Path(path), self.top))
            except FileNotFoundError:
                raise _gone(path) from None
            if stat.S_ISREG(status.st_mode):
                access = _both(way, access_of(path, status))
                yield Found(name, status.st_size, status.st_mtime_ns, status.st_ctime_ns, access)
            elif stat.S_ISDIR(status.st_mode):
                yield from self.into(f"{name}/", way, (*above, real))
            else:
                raise _special(path)


# A million files have only a few modes between them.
_both = cache(Access.narrowed)


def copy_folders(source: Path, target: Path, names: Iterable[str], way: Access) -> None:
    """Makes these folders in `target`, and those above them, none more open than it is in `source`."""
    for name in sorted({folder for last in map(Path, names) for folder in (last, *last.parents)}):
        (target / name).mkdir(exist_ok=True)
        restrict(target / name, way.narrowed(access_of(source / name)))


def is_inside(name: str) -> bool:
    """Whether a name that came from elsewhere stays within the folder that it is joined to."""
    return "\0" not in name and not {"", ".", ".."} & set(name.split("/"))
