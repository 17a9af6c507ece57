"""One file on its way to a drive of the archive."""

import hashlib
import os
import socket
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..failures import Failure, naming
from ..progress import Bar, alive
from . import protocol
from .protocol import Record

# Small enough to stay in the processor's cache, and for the server to be hashing one while we hash the next.
_PIECE = 2**19


class Upload:
    def __init__(self, source: Path, name: str, key: str) -> None:
        self._source, self._name, self._key, self._status = source, name, key, source.stat()
        self.size = self._status.st_size
        self.digest = ""
        """Empty until it has been hashed, which sending does too."""

    @property
    def described(self) -> Record:
        return {"name": self._name, "bytes": self.size, "sha256": self.digest}

    def hash_first(self) -> None:
        for _ in () if self.digest else self._hashing():
            alive()

    def send(self, server: str, drive: Record, bar: Bar) -> None:
        body = protocol.Body(self.size + (0 if self.digest else protocol.SEAL_BYTES), partial(self._write, bar))
        list(protocol.stream(server, self._key, "PUT", "file", self.described | drive, body))

    def _hashing(self) -> Iterator[int]:
        """Yields the length of each piece that it has hashed."""
        digest, buffer, left = hashlib.sha256(), memoryview(bytearray(min(_PIECE, self.size))), self.size
        with open(self._source, "rb", buffering=0) as file:
            while left:
                with naming(self._source):
                    if not (count := file.readinto(buffer[:left])):
                        raise self._changed()
                digest.update(buffer[:count])
                left -= count
                yield count
        now, before = self._source.stat(), self._status
        if (now.st_size, now.st_mtime_ns, now.st_ctime_ns) != (before.st_size, before.st_mtime_ns, before.st_ctime_ns):
            raise self._changed()
        self.digest = digest.hexdigest()

    def _write(self, bar: Bar, connection: socket.socket) -> None:
        is_sealed, sent = not self.digest, 0
        lengths = (min(_PIECE, self.size - offset) for offset in range(0, self.size, _PIECE))
        with open(self._source, "rb", buffering=0) as file:
            for length in self._hashing() if is_sealed else lengths:
                if connection.sendfile(file, sent, length) < length:
                    raise self._changed()
                sent += length
                bar.add(length)
            if os.fstat(file.fileno()).st_size != self.size:
                raise self._changed()
        if is_sealed:
            connection.sendall(protocol.seal(self._key, self._name, self.digest))

    def _changed(self) -> Failure:
        return Failure(f"{self._source} changed while it was sent. Run again once nothing writes to it.")
