"""passwd, shadow, group and gshadow, changed in one pass. useradd would rewrite all four for every person."""

from __future__ import annotations

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from ..core.commands import execute, installed, wait_until
from ..core.faults import Fault
from ..core.files import replace
from ..core.run import Run


class Database:
    """Rows by their first field. Lines that we do not change are written back as they were."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.found = path.read_bytes().decode(errors="surrogateescape") if path.exists() else ""
        self.lines = [line.split(":") for line in self.found.split("\n") if line]
        self.rows = {fields[0]: fields for fields in reversed(self.lines)}

    def put(self, fields: list[str]) -> bool:
        row = self.rows.get(fields[0])
        if row == fields:
            return False
        if row is None:
            self.lines.append(self.rows.setdefault(fields[0], fields))
        else:
            row[:] = fields
        return True

    def drop(self, names: list[str]) -> None:
        gone = set(names)
        self.lines = [fields for fields in self.lines if fields[0] not in gone]
        self.rows = {name: row for name, row in self.rows.items() if name not in gone}

    def names_by_number(self) -> dict[str, str]:
        return {fields[2]: fields[0] for fields in reversed(self.lines) if len(fields) > 2}

    def write(self) -> None:
        text = "".join(":".join(fields) + "\n" for fields in self.lines)
        if text != self.found and self.path.exists():
            status = self.path.stat()
            owner, mode = (status.st_uid, status.st_gid), status.st_mode & 0o777
            replace(self.path.with_name(f"{self.path.name}-"), self.found, mode, owner)
            replace(self.path, text, mode, owner)
            self.found = text


class Ranges(Database):
    """subuid or subgid. A name may have several lines there, and a host may lack the file."""

    def remove(self, lines: list[list[str]]) -> list[list[str]]:
        """Returns those that were there."""
        found = [fields for fields in lines if fields in self.lines]
        self.lines = [fields for fields in self.lines if fields not in found]
        self.rows = {fields[0]: fields for fields in reversed(self.lines)}
        return found

    def write(self) -> None:
        if self.lines and not self.path.exists():
            replace(self.path, "", 0o644)
        super().write()


class Databases:
    def __init__(self, etc: Path) -> None:
        self.shadow, self.gshadow = Database(etc / "shadow"), Database(etc / "gshadow")
        self.group, self.passwd = Database(etc / "group"), Database(etc / "passwd")
        self.subuid = Ranges(etc / "subuid")
        self.subordinate = self.subuid, Ranges(etc / "subgid")

    def write(self) -> None:
        # Secrets and groups before passwd, so that an interrupted run leaves no account that is half there.
        for database in (self.shadow, self.gshadow, self.group, self.passwd, *self.subordinate):
            database.write()

    def publish(self) -> None:
        """Writes them, and has the host's caches forget what they held."""
        self.write()
        for cache in (("nscd", "-i", "passwd", "-i", "group"), ("sss_cache", "-UG")):
            if installed(cache[0]):
                execute(*cache, check=False)


@contextmanager
def opened(run: Run) -> Iterator[Databases]:
    """The host's own, which nobody else changes meanwhile unless this is check mode."""
    with nullcontext() if run.check_mode else _locked(Path("/etc")):
        yield Databases(Path("/etc"))


@contextmanager
def _locked(etc: Path) -> Iterator[None]:
    """As lckpwdf(3), which useradd, passwd and PAM all take."""

    def try_to_lock() -> bool:
        try:
            fcntl.lockf(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            return False
        return True

    handle = os.open(etc / ".pwd.lock", os.O_WRONLY | os.O_CREAT, 0o600)
    try:
        if not wait_until(try_to_lock, 30):
            raise Fault("Another program has been changing accounts for 30 s. Run again when it is done.")
        yield
    finally:
        os.close(handle)
