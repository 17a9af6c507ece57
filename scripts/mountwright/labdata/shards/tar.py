"""A shard's bytes. `tarfile` spends longer on a header than a disk on a small file, so the usual one is made here."""

import os
import tarfile
from collections.abc import Iterable, Iterator

from ..failures import Failure, naming
from ..files import CHUNK
from .samples import Member

_BLOCK = tarfile.BLOCKSIZE
END = bytes(2 * _BLOCK)


def _general_header(name: str, size: int) -> bytes:
    """Mode 0644, no owner and no time, so that the same files give the same bytes."""
    info = tarfile.TarInfo(name)
    info.size = size
    return info.tobuf(tarfile.PAX_FORMAT, "utf-8")


_BLANK = _general_header("", 0)
_IDS, _TIME, _REST = _BLANK[100:124], _BLANK[136:148], _BLANK[156:]
_FIXED_SUM = sum(_IDS + _TIME + b" " * 8 + _REST)


def _is_plain(name: str, size: int) -> bool:
    return len(name) <= 100 and size < 8**11 and name.isascii()


def header(name: str, size: int) -> bytes:
    if not _is_plain(name, size):
        return _general_header(name, size)
    letters, digits = name.encode(), b"%011o\0" % size
    total = b"%06o\0 " % (_FIXED_SUM + sum(letters) + sum(digits))
    return b"".join((letters.ljust(100, b"\0"), _IDS, digits, _TIME, total, _REST))


def room_for(members: list[Member]) -> int:
    return sum(
        (_BLOCK if _is_plain(name, size) else len(_general_header(name, size))) + size + -size % _BLOCK
        for _, name, size in members
    )


def pieces(top: str, members: Iterable[Member]) -> Iterator[bytes]:
    buffer = bytearray()
    for source, name, size in members:
        buffer += header(name, size)
        handle, left = os.open(path := f"{top}/{source}", os.O_RDONLY), size
        try:
            # One byte more than is due shows a file that has grown, with no second call.
            while data := os.read(handle, min(left + 1, CHUNK)):
                buffer += data
                left -= len(data)
                if len(buffer) >= CHUNK:
                    yield bytes(buffer)
                    buffer.clear()
                if left < 0 or (not left and len(data) < CHUNK):
                    break
        except OSError:
            with naming(path):
                raise
        finally:
            os.close(handle)
        if left:
            raise Failure(f"{path} changed while it was packed. Run again once nothing writes to it.")
        buffer += END[: -size % _BLOCK]
    yield bytes(buffer + END)
