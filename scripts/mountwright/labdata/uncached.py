"""Reads and writes that pass the page cache by. On a GB10 it shares its memory with the GPU."""

import ctypes
import errno
import mmap
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .failures import naming

# Direct I/O wants addresses, offsets and lengths that are multiples of this.
ALIGNMENT = 4096
_REFUSALS = (errno.EINVAL, errno.EOPNOTSUPP)
LIBC = ctypes.CDLL(None, use_errno=True)


def aligned_buffer(size: int) -> memoryview:
    """It takes memory only as far as it is used."""
    return memoryview(mmap.mmap(-1, size, mmap.MAP_PRIVATE))


def drop(handle: int, offset: int = 0, length: int = 0) -> None:
    """What is not on the disk yet is sent there and stays, and so does what a process has mapped."""
    os.posix_fadvise(handle, offset, length, os.POSIX_FADV_DONTNEED)


def sync_filesystem(folder: Path) -> None:
    handle = os.open(folder, os.O_RDONLY)
    try:
        if LIBC.syncfs(handle):
            raise OSError(code := ctypes.get_errno(), os.strerror(code), str(folder))
    finally:
        os.close(handle)


class File:
    """With direct I/O. Where the filesystem refuses that, pages are synced and dropped instead."""

    def __init__(self, path: str | Path, flags: int = os.O_RDONLY) -> None:
        self.path, self.handle = path, os.open(path, flags, 0o666)
        self._direct: int | None = None
        try:
            self._direct = os.open(path, flags & os.O_ACCMODE | os.O_DIRECT)
        except OSError as error:
            if error.errno not in _REFUSALS:
                os.close(self.handle)
                raise

    def __enter__(self) -> "File":
        return self

    def __exit__(self, *_: object) -> None:
        try:
            drop(self.handle)
        finally:
            if self._direct is not None:
                os.close(self._direct)
            os.close(self.handle)

    def reserve(self, size: int) -> None:
        """So that blocks can be written side by side. Not `posix_fallocate`, which may write to every block instead."""
        if LIBC.fallocate64(self.handle, 0, ctypes.c_int64(0), ctypes.c_int64(size)):
            if (code := ctypes.get_errno()) in (errno.ENOSPC, errno.EDQUOT):
                raise OSError(code, os.strerror(code), str(self.path))
            os.ftruncate(self.handle, size)

    def read(self, buffer: memoryview, offset: int, length: int) -> int:
        """What the disk or the server has. Fewer bytes only at the end. Sync first what went through the cache."""
        with naming(self.path):
            # Some filesystems accept direct I/O and use the cache all the same, as encrypted ext4 does.
            drop(self.handle, offset, length)
            if self._direct is not None:
                with _unless_refused():
                    return read_fully(self._direct, buffer[: length + -length % ALIGNMENT], offset, length)
            return read_fully(self.handle, buffer[:length], offset, length)

    def write(self, data: memoryview, offset: int) -> bool:
        """Whether all of it went past the page cache."""
        done = 0
        with naming(self.path):
            if self._direct is not None and not len(data) % ALIGNMENT:
                with _unless_refused():
                    done = os.pwrite(self._direct, data, offset)
            is_direct = done == len(data)
            while done < len(data):
                done += os.pwrite(self.handle, data[done:], offset + done)
        return is_direct


@contextmanager
def _unless_refused() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in _REFUSALS:
            raise


def read_fully(handle: int, buffer: memoryview, offset: int, length: int) -> int:
    done = 0
    while done < length and (count := os.preadv(handle, [buffer[done:]], offset + done)):
        done += count
    return done


@contextmanager
def dropping(folder: Path) -> Iterator[None]:
    """Drops what another program writes in the folder meanwhile."""
    ended = threading.Event()

    def sweep() -> None:
        # A file is visited twice after its last write: once to have it written out, and once to drop it.
        before, last, pause = 0.0, 0.0, 1.0
        while not ended.wait(pause):
            now = time.time()
            _drop_changed(folder, since=before - 1)
            before, last, pause = last, now, max(1, 4 * (time.time() - now))

    threading.Thread(target=sweep, daemon=True).start()
    try:
        yield
    finally:
        ended.set()


def _drop_changed(folder: Path, since: float) -> None:
    for path in (f"{inner}/{name}" for inner, _, names in os.walk(folder) for name in names):
        with suppress(OSError):
            if os.stat(path).st_ctime >= since:
                with open(path, "rb", buffering=0) as file:
                    drop(file.fileno())
