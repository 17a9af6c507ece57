"""Every file under a folder, in a fixed order. What cannot be listed is an error, and is never passed over."""

import fnmatch
import os
import re
import stat
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from .failures import Failure, WrongInput
from .progress import alive


class Found(NamedTuple):
    name: str
    """From the top of the tree."""
    size: int
    modified_ns: int


def matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """A pattern holds for a whole name, or for its last part."""
    pattern = re.compile("|".join(fnmatch.translate(each.rstrip("/")) for each in patterns))
    return lambda name: bool(patterns and (pattern.match(name) or pattern.match(name.rpartition("/")[2])))


def require_folder(path: Path) -> None:
    if not path.is_dir():
        raise WrongInput(f"{path} is not a folder. Check the name, and that its share is mounted.")


def walk(top: Path, skip: Callable[[str], bool] = lambda _: False) -> Iterator[Found]:
    """Links are followed."""
    require_folder(top)
    yield from _walk(str(top), "", skip, (os.path.realpath(top),))


def _walk(top: str, prefix: str, skip: Callable[[str], bool], above: tuple[str, ...]) -> Iterator[Found]:
    for name in (prefix + own for own in sorted(os.listdir(f"{top}/{prefix}"))):
        if skip(name):
            continue
        alive()
        path = f"{top}/{name}"
        try:
            status = os.stat(path)
        except FileNotFoundError:
            raise Failure(f"{path} is gone, or is a link that leads nowhere. Mend or remove it.") from None
        if stat.S_ISREG(status.st_mode):
            yield Found(name, status.st_size, status.st_mtime_ns)
        elif not stat.S_ISDIR(status.st_mode):
            raise Failure(f"{path} is a pipe, socket or device, which cannot be copied. Move it away.")
        elif (real := os.path.realpath(path)) in above:
            raise Failure(f"{path} is a link to a folder above it, so the tree has no end. Remove the link.")
        else:
            yield from _walk(top, f"{name}/", skip, (*above, real))


def is_inside(name: str) -> bool:
    """Whether a name that came from elsewhere stays within the folder that it is joined to."""
    return "\0" not in name and not {"", ".", ".."} & set(name.split("/"))
