"""Reading, copying and replacing single files, so that a power cut or a bad write does not go unseen."""

import ctypes
import errno
import hashlib
import os
import secrets
import shutil
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from . import blocks, parallel, uncached
from .amounts import shown
from .failures import Failure, naming
from .progress import UNSEEN, Bar

CHUNK = blocks.SIZE
# Written out as they go, so that no single fsync outlasts the deadline.
_SYNC_EVERY = 2**28
_AT_FDCWD, _STATX_BTIME = -100, 0x800


def chunks(path: str | Path) -> Iterator[bytes]:
    with naming(path), open(path, "rb", buffering=0) as file:
        while chunk := file.read(CHUNK):
            parallel.give_up_if_in_vain()
            yield chunk


def checksum(path: str | Path, bar: Bar = UNSEEN) -> str:
    """Of what the disk or the server has. None of it is left in the page cache."""
    if (size := os.stat(path).st_size) > CHUNK:
        return blocks.checksum(path, bar)
    digest = hashlib.sha256()
    with naming(path), open(path, "rb", buffering=0) as file:
        uncached.drop(file.fileno())
        while chunk := file.read(max(size, uncached.ALIGNMENT)):
            digest.update(chunk)
            bar.add(len(chunk))
        uncached.drop(file.fileno())
    return digest.hexdigest()


def write(pieces: Iterator[bytes], target: Path, bar: Bar = UNSEEN) -> str:
    """Returns the checksum of what was handed in."""
    digest, unsynced = hashlib.sha256(), 0
    with naming(target), open(target, "wb") as file:
        for piece in pieces:
            digest.update(piece)
            unsynced += file.write(piece)
            bar.add(len(piece))
            if unsynced > _SYNC_EVERY:
                os.fdatasync(file.fileno())
                unsynced = 0
        file.flush()
        os.fsync(file.fileno())
    return digest.hexdigest()


def copy(source: str | Path, target: Path, bar: Bar = UNSEEN) -> str:
    """Returns the checksum, once the copy has been synced and read back."""
    target.parent.mkdir(parents=True, exist_ok=True)
    target.unlink(missing_ok=True)
    if os.stat(source).st_size > CHUNK:
        return blocks.copy(source, target, bar)
    if (digest := write(chunks(source), target, bar)) != checksum(target):
        raise blocks.read_back_wrong(target)
    return digest


def born_ns(path: Path) -> int | None:
    """When a file was made, if its filesystem records that. `os.stat` does not tell on Linux."""
    answer = ctypes.create_string_buffer(256)
    if uncached.LIBC.statx(_AT_FDCWD, os.fsencode(path), 0, _STATX_BTIME, answer):
        raise OSError(code := ctypes.get_errno(), os.strerror(code), str(path))
    known, seconds, nanoseconds = struct.unpack_from("=I76xqI", answer.raw)
    return seconds * 10**9 + nanoseconds if known & _STATX_BTIME and seconds else None


def sync_folder(folder: Path) -> None:
    handle = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)


def move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.rename(target)
    sync_folder(target.parent)


@contextmanager
def aside(path: Path, scratch: Path | None = None) -> Iterator[Path]:
    """A file to write, which then takes the place of `path`."""
    draft = (scratch or path.parent) / f".labdata-{secrets.token_hex(8)}"
    try:
        yield draft
        move(draft, path)
    finally:
        with suppress(OSError):
            draft.unlink()


def replace(path: Path, content: bytes, scratch: Path | None = None) -> None:
    with aside(path, scratch) as draft:
        write(iter([content]), draft)


def remove_tree(folder: Path) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(folder)


def is_full(error: OSError) -> bool:
    return error.errno in (errno.ENOSPC, errno.EDQUOT)


def require_space(folder: Path, needed: int) -> None:
    if (free := shutil.disk_usage(folder).free) < needed:
        raise Failure(f"{folder} has {shown(free)} free, and {shown(needed)} are needed. Free some space.")
