"""One large file, in blocks. SHA-256 cannot be split, so one thread hashes while others read, write and compare."""

import ctypes
import hashlib
import io
import os
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from queue import Empty, LifoQueue
from typing import NamedTuple

from . import parallel, uncached
from .failures import Failure, naming
from .progress import UNSEEN, Bar

SIZE = 2**22
_AHEAD = 4
_WRITING = os.O_RDWR | os.O_CREAT | os.O_EXCL


class _Buffer(NamedTuple):
    data: memoryview
    read_back: memoryview


class _Block(NamedTuple):
    buffer: _Buffer
    offset: int
    length: int

    @property
    def data(self) -> memoryview:
        return self.buffer.data[: self.length]


def _buffers(count: int) -> LifoQueue[_Buffer]:
    made: LifoQueue[_Buffer] = LifoQueue()
    for _ in range(count):
        made.put(_Buffer(uncached.aligned_buffer(SIZE), uncached.aligned_buffer(SIZE)))
    return made


# All files share them, which bounds the memory at 256 MiB.
_SHARED = _buffers(min(4 * parallel.CORES, 32))


def changed(path: str | Path) -> Failure:
    return Failure(f"{path} changed while it was read. Run again once nothing writes to it.")


def read_back_wrong(path: str | Path) -> Failure:
    return Failure(f"{path} read back with other bytes than were written. Check its disk.")


def _hashed(
    size: int,
    work: Callable[[_Block], object],
    bar: Bar,
    buffers: LifoQueue[_Buffer] = _SHARED,
    fill: Callable[[_Block], None] = lambda _: None,
) -> str:
    """Each block is filled in order, worked on in another thread, and hashed in order."""
    digest, offset = hashlib.sha256(), 0
    taken: deque[_Buffer] = deque()
    pending: deque[tuple[_Block, Future[object]]] = deque()
    try:
        with ThreadPoolExecutor(_AHEAD) as threads:
            while offset < size or pending:
                parallel.give_up_if_in_vain()
                # Only a file that holds no buffer waits for one, so no two wait for each other.
                with suppress(Empty):
                    while offset < size and len(pending) < _AHEAD:
                        taken.append(buffers.get(block=not pending))
                        fill(block := _Block(taken[-1], offset, min(SIZE, size - offset)))
                        pending.append((block, threads.submit(work, block)))
                        offset += SIZE
                block, worked = pending.popleft()
                worked.result()
                digest.update(block.data)
                bar.add(block.length)
                buffers.put(taken.popleft())
    finally:
        for buffer in taken:
            buffers.put(buffer)
    return digest.hexdigest()


def checksum(path: str | Path, bar: Bar, alone: bool = False) -> str:
    """Of what the disk or the server has. `alone` takes buffers of its own, so a disk that hangs holds up no other."""

    def read(block: _Block) -> None:
        if file.read(block.buffer.data, block.offset, block.length) < block.length:
            raise changed(path)

    with naming(path), uncached.File(path) as file:
        uncached.drop(file.handle)  # with pages of 64 KiB, the cache may hold pieces that are larger than a block
        digest = _hashed(size := os.fstat(file.handle).st_size, read, bar, _buffers(_AHEAD) if alone else _SHARED)
        if os.fstat(file.handle).st_size != size:
            raise changed(path)
    return digest


def copy(source: str | Path, target: str | Path, bar: Bar, drop_source: bool = False) -> str:
    """Returns the checksum. Each block is read back from the disk or the server, and compared byte by byte."""

    def carry(block: _Block) -> None:
        with naming(source):
            if uncached.read_fully(original.fileno(), block.data, block.offset, block.length) < block.length:
                raise changed(source)
            if drop_source:
                uncached.drop(original.fileno(), block.offset, block.length)
        if not file.write(block.data, block.offset):
            os.fdatasync(file.handle)
        if file.read(block.buffer.read_back, block.offset, block.length) != block.length or _differs(block):
            raise read_back_wrong(target)

    with open(source, "rb", buffering=0) as original, naming(target), uncached.File(target, _WRITING) as file:
        file.reserve(size := os.fstat(original.fileno()).st_size)
        digest = _hashed(size, carry, bar)
        os.fsync(file.handle)
        if os.fstat(original.fileno()).st_size != size:
            raise changed(source)
        if os.fstat(file.handle).st_size != size:
            raise read_back_wrong(target)
        if drop_source:
            uncached.drop(original.fileno())
    return digest


def _differs(block: _Block) -> bool:
    """Python would compare them one byte at a time, and hold its lock meanwhile."""
    first, second = (ctypes.byref(ctypes.c_char.from_buffer(each)) for each in block.buffer)
    return bool(uncached.LIBC.memcmp(first, second, ctypes.c_size_t(block.length)))


def receive(stream: io.BufferedIOBase, size: int, target: Path) -> str | None:
    """The checksum, or None if less came. It has buffers of its own, so a slow sender or disk holds up no other."""

    def fill(block: _Block) -> None:
        if stream.readinto(block.data) < block.length:
            raise EOFError

    with naming(target), uncached.File(target, _WRITING) as file, suppress(EOFError):
        if size > SIZE:
            file.reserve(size)
        return _hashed(size, lambda block: file.write(block.data, block.offset), UNSEEN, _buffers(_AHEAD), fill)
    return None
