"""sshd's AuthorizedKeysCommand: prints the keys in a person's folders on shares, or else those last seen there.

sshd runs it as that person, so it needs no right that they lack, and a share may squash root. It is installed as this
one file, and imports nothing of ours.

Usage: key_command.py HOME FOLDER...
"""

from __future__ import annotations

import os
import select
import signal
import stat
import sys
import time
from contextlib import suppress

KEYS_IN_FOLDER = (".ssh", "authorized_keys")
LAST_SEEN = ".mountwright-keys"
_SECONDS = 5
_QUIET_SECONDS = 20
"""sshd asks twice for each key that is offered. A share that did not answer is not asked again for this long."""
_MOST_BYTES = 60_000  # they fit a pipe
_ANSWERED = b"!"


def trusted_content(top: str, *names: str) -> bytes:
    """Empty unless only this user can have written it. Raises OSError if that cannot be told."""
    flags = os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY
    handles, is_reachable = [os.open(top, flags | os.O_DIRECTORY)], True
    try:
        for name in (*names, None):
            found = os.fstat(handles[-1])
            # Under Ubuntu's umask, files are writable for their group. That gives nothing inside a private folder.
            if found.st_uid != os.geteuid() or (is_reachable and found.st_mode & 0o022):
                return b""
            if name is None:
                break
            is_reachable = is_reachable and bool(found.st_mode & 0o011)
            if stat.S_ISLNK(os.lstat(name, dir_fd=handles[-1]).st_mode):
                return b""
            handles.append(os.open(name, flags | os.O_NOFOLLOW, dir_fd=handles[-1]))
        return os.read(handles[-1], _MOST_BYTES) if stat.S_ISREG(found.st_mode) else b""
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return b""
    finally:
        for handle in handles:
            os.close(handle)


def _ask(folder: str) -> bytes | None:
    """In a child that we can walk away from. None if the share gave no answer."""
    reader, writer = os.pipe()
    if not (child := os.fork()):
        try:
            os.closerange(0, 3)  # sshd waits for whoever holds them
            os.write(writer, _ANSWERED + trusted_content(folder, *KEYS_IN_FOLDER))
        finally:
            os._exit(0)
    os.close(writer)
    with os.fdopen(reader, "rb") as pipe:
        answer = pipe.read() if select.select([pipe], [], [], _SECONDS)[0] else b""
    os.kill(child, signal.SIGKILL)
    return answer.removeprefix(_ANSWERED) if answer else None


def _store(home: str, name: str, content: bytes) -> None:
    """A full disk must not cost a login. Keys that were taken back go first, which needs no space."""
    path = os.path.join(home, LAST_SEEN, name)
    with suppress(OSError):
        os.unlink(path)
    with suppress(OSError):
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        with open(draft := f"{path}.{os.getpid()}", "wb") as file:
            file.write(content)
        os.replace(draft, path)


def keys_of(home: str, folder: str) -> bytes:
    name, seen, is_quiet = folder.replace("/", "%")[-200:], b"", False
    with suppress(OSError):
        seen = trusted_content(home, LAST_SEEN, name)
        is_quiet = (
            0 <= time.time() - os.lstat(os.path.join(home, LAST_SEEN, f"{name}.silent")).st_mtime < _QUIET_SECONDS
        )
    if is_quiet:
        return seen
    began = time.monotonic()
    if (keys := _ask(folder)) is None:
        if time.monotonic() - began > 1:
            _store(home, f"{name}.silent", b"")
        return seen
    if keys != seen:
        _store(home, name, keys)
    return keys


def main() -> None:
    os.umask(0o077)
    home, *folders = sys.argv[1:]
    sys.stdout.buffer.write(b"".join(keys_of(home, folder) + b"\n" for folder in folders))


if __name__ == "__main__":
    main()
