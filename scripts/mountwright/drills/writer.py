"""Runs on a twin's host as a user's job would: writes random files, and notes each that was acknowledged.

Usage: writer.py write|audit PLACE LEDGER, where PLACE is a folder, archive:FOLDER or rclone's remote:bucket/folder.
"""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path
from typing import TypedDict

_FILE_BYTES = 24 * 1024  # more than a jumbo frame
_MOST_ATTEMPTS = 3600
ARCHIVE = "archive:"
SOURCES = "sources"
"""The folder in the home that keeps what was put into the archive, since a disk that dies there takes its files."""


class Audit(TypedDict):
    files: int
    damaged: list[str]
    errors: int


def _run(*command: str, data: bytes = b"") -> bytes:
    done = subprocess.run(command, input=data, capture_output=True, timeout=120, check=False)
    if done.returncode:
        raise OSError(done.stderr.decode(errors="replace")[-300:])
    return done.stdout


def _rclone(*words: str, data: bytes = b"") -> bytes:
    return _run("rclone", "--retries=1", "--low-level-retries=2", *words, data=data)


def store(path: str, data: bytes) -> None:
    if path.startswith(ARCHIVE):
        source = Path.home() / SOURCES / path.removeprefix(ARCHIVE)
        source.parent.mkdir(parents=True, exist_ok=True)
        store(str(source), data)
        _run("labdata", "archive", "put", "--public", str(source), path)
    elif path.startswith("/"):
        with open(path, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
    else:
        _rclone("rcat", path, data=data)


def fetch(path: str) -> bytes:
    if path.startswith(ARCHIVE):
        with tempfile.TemporaryDirectory() as folder:
            _run("labdata", "archive", "get", path, f"{folder}/file")
            return fetch(f"{folder}/file")
    if not path.startswith("/"):
        return _rclone("cat", path)
    with open(path, "rb") as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        return file.read()


def _note(ledger: Path, *words: str) -> None:
    with ledger.open("a") as file:
        file.write(json.dumps(words) + "\n")
        file.flush()
        os.fsync(file.fileno())


def write(place: str, ledger: Path) -> None:
    for _ in range(_MOST_ATTEMPTS):
        name, data = uuid.uuid4().hex, os.urandom(_FILE_BYTES)
        try:
            store(f"{place}/{name}", data)
            _note(ledger, "acknowledged", name, hashlib.sha256(data).hexdigest())
            if fetch(f"{place}/{name}") != data:
                _note(ledger, "garbled", name, "")
        except (OSError, subprocess.TimeoutExpired) as error:
            _note(ledger, "error", name, str(error))
        time.sleep(1)


def audit(place: str, ledger: Path) -> Audit:
    # A power cut can tear the last line.
    notes = [
        json.loads(line) for line in ledger.read_text().splitlines() if line.startswith("[") and line.endswith("]")
    ]
    sums = {name: checksum for kind, name, checksum in notes if kind == "acknowledged"}
    damaged = [f"{name} was read back wrong" for kind, name, _ in notes if kind == "garbled"]
    for name, checksum in sums.items():
        try:
            if hashlib.sha256(fetch(f"{place}/{name}")).hexdigest() != checksum:
                damaged.append(f"{name} has other contents")
        except OSError as error:
            damaged.append(f"{name} is lost: {error}")
    return {"files": len(sums), "damaged": damaged, "errors": sum(note[0] == "error" for note in notes)}


if __name__ == "__main__":
    print(json.dumps({"write": write, "audit": audit}[sys.argv[1]](sys.argv[2], Path(sys.argv[3]))))
