"""Copy many files to the local disk, which is left with none of them in its page cache."""

import hashlib
import os
import secrets
from collections.abc import Iterator, Mapping
from pathlib import Path

from . import blocks, parallel, uncached
from .failures import naming
from .progress import Bar

_SMALL = 2**20
# What an interruption can undo, and what lies in the page cache at once.
_ROUND_FILES, _ROUND_BYTES = 2500, 2**27


def copy(source: Path, sizes: Mapping[str, int], target: Path, bar: Bar) -> dict[str, str]:
    """Returns the checksums. A file gets its name once it is synced and read back, and lies beside `target` before."""
    for folder in sorted({name.rpartition("/")[0] for name in sizes}):
        (target / folder).mkdir(parents=True, exist_ok=True)
    job = _Job(str(source), sizes, target, bar)
    try:
        large = sorted((name for name, size in sizes.items() if size > _SMALL), key=lambda name: -sizes[name])
        digests = dict(zip(large, parallel.each(job.copy_large, large), strict=True))
        for names in _rounds(sizes):
            digests |= job.copy_small(names)
    finally:
        for draft in target.parent.glob(f"{job.prefix}*"):
            draft.unlink()
    return digests


def _rounds(sizes: Mapping[str, int]) -> Iterator[list[str]]:
    names: list[str] = []
    total = 0
    for name, size in sizes.items():
        if size <= _SMALL:
            names.append(name)
            total += size
        if len(names) == _ROUND_FILES or total >= _ROUND_BYTES:
            yield names
            names, total = [], 0
    if names:
        yield names


class _Job:
    """With strings and descriptors, since `Path` and `open` would cost a small file more than its copying does."""

    def __init__(self, source: str, sizes: Mapping[str, int], target: Path, bar: Bar) -> None:
        self._source, self._sizes, self._target, self._bar = source, sizes, str(target), bar
        self.prefix = f".labdata-{secrets.token_hex(4)}-"
        self._drafts = {name: f"{target.parent}/{self.prefix}{number}" for number, name in enumerate(sizes)}

    def copy_large(self, name: str) -> str:
        digest = blocks.copy(f"{self._source}/{name}", self._drafts[name], self._bar, drop_source=True)
        os.rename(self._drafts[name], f"{self._target}/{name}")
        return digest

    def copy_small(self, names: list[str]) -> dict[str, str]:
        """One sync serves them all."""
        digests = dict(zip(names, parallel.each(self._write, names), strict=True))
        uncached.sync_filesystem(Path(self._target))
        parallel.each(self._confirm, list(digests.items()))
        return digests

    def _write(self, name: str) -> str:
        content = _read(source := f"{self._source}/{name}", self._sizes[name])
        if len(content) != self._sizes[name]:
            raise blocks.changed(source)
        with naming(f"{self._target}/{name}"):
            handle = os.open(self._drafts[name], os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o444)
            try:
                done = 0
                while done < len(content):
                    done += os.write(handle, content[done:])
            finally:
                os.close(handle)
        self._bar.add(len(content))
        return hashlib.sha256(content).hexdigest()

    def _confirm(self, written: tuple[str, str]) -> None:
        name, digest = written
        final = f"{self._target}/{name}"
        if hashlib.sha256(_read(self._drafts[name], self._sizes[name], is_read_back=True)).hexdigest() != digest:
            raise blocks.read_back_wrong(final)
        os.rename(self._drafts[name], final)
        self._bar.add(0)


def _read(path: str, size: int, is_read_back: bool = False) -> bytes:
    """With a byte more than `size` if it has more."""
    with naming(path):
        handle = os.open(path, os.O_RDONLY)
        try:
            if is_read_back:
                uncached.drop(handle)
            content = os.read(handle, size + 1)
            while len(content) < size and (more := os.read(handle, size + 1 - len(content))):
                content += more
            uncached.drop(handle)
        finally:
            os.close(handle)
    return content
