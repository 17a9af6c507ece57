"""Which disk holds each file. It is an index of the disks, and can be made again from them."""

import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..failures import Failure
from .protocol import Record, Refusal

VERSION = 1
_SCHEMA = f"""
BEGIN;
CREATE TABLE drives (id TEXT PRIMARY KEY, server TEXT NOT NULL, slot TEXT NOT NULL, indexed INTEGER NOT NULL DEFAULT 0);
CREATE TABLE files (
    name TEXT PRIMARY KEY, drive TEXT NOT NULL, bytes INTEGER NOT NULL, sha256 TEXT NOT NULL,
    written_at REAL NOT NULL, seen_at REAL NOT NULL
) WITHOUT ROWID;
CREATE INDEX files_by_drive ON files (drive);
CREATE TABLE uploads (name TEXT PRIMARY KEY, drive TEXT NOT NULL, bytes INTEGER NOT NULL, begun_at REAL NOT NULL);
PRAGMA user_version = {VERSION};
COMMIT;
"""
# A release that does not know this table ignores it, so it needs no new version.
_PUTS = "CREATE TABLE IF NOT EXISTS puts (folder TEXT NOT NULL, id TEXT NOT NULL, PRIMARY KEY (folder, id))"
_FILES = "SELECT name, bytes, sha256, drive, server, slot FROM files JOIN drives ON drives.id = drive"
_PAGE = 5000
_RESERVED_SECONDS = 6 * 3600


class Catalogue:
    def __init__(self, path: Path) -> None:
        self._lock = threading.RLock()
        self._database = sqlite3.connect(path, timeout=60, check_same_thread=False)
        self._database.row_factory = sqlite3.Row
        try:
            version = self._database.execute("PRAGMA user_version").fetchone()[0]
            if version > VERSION:
                raise Failure(f"{path} has schema {version}, from a newer Mountwright. Use that version.")
            self._database.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -262144;"
            )
            if not version:
                self._database.executescript(_SCHEMA)
            self._database.executescript(_PUTS)
        except sqlite3.DatabaseError as error:
            raise Failure(f"{path} is damaged ({error}). Move it away, and it is made again from the disks.") from None

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._database:
            yield self._database

    def _rows(self, query: str, *values: object) -> list[Record]:
        with self._lock:
            return [dict(row) for row in self._database.execute(query, values)]

    def find(self, name: str) -> Record | None:
        return next(iter(self._rows(f"{_FILES} WHERE name = ?", name)), None)

    def _paged(self, condition: str, *values: object, start: str = "") -> Iterator[Record]:
        query, after = f"{_FILES} WHERE {condition} AND name {{}} ? ORDER BY name LIMIT {_PAGE}", ">="
        while rows := self._rows(query.format(after), *values, start):
            yield from rows
            start, after = rows[-1]["name"], ">"

    def under(self, prefix: str) -> Iterator[Record]:
        return self._paged("name < ?", f"{prefix}\U0010ffff", start=prefix)

    def on_drive(self, drive: str) -> Iterator[Record]:
        return self._paged("drive = ?", drive)

    def holds_files(self, drive: str) -> bool:
        return bool(self._rows("SELECT 1 FROM files WHERE drive = ? LIMIT 1", drive))

    def drives(self) -> list[Record]:
        return self._rows("SELECT * FROM drives")

    def locate(self, found: Iterable[Record]) -> None:
        """A drive is known by its own ID, so it may move to another slot or server."""
        with self.transaction() as database:
            database.executemany(
                "INSERT INTO drives (id, server, slot) VALUES (:id, :server, :slot) ON CONFLICT DO UPDATE "
                "SET server = :server, slot = :slot WHERE (server, slot) != (:server, :slot)",
                found,
            )

    def record(self, drive: str, found: list[Record]) -> None:
        """Of two files of one name, as when a lost disk returns, the later counts."""
        with self.transaction() as database:
            database.executemany(
                "INSERT INTO files VALUES (:name, :drive, :bytes, :sha256, :written_at, :now) ON CONFLICT DO UPDATE "
                "SET drive = :drive, bytes = :bytes, sha256 = :sha256, written_at = :written_at, seen_at = :now "
                "WHERE drive = :drive OR written_at < :written_at",
                ({**each, "drive": drive, "now": time.time()} for each in found),
            )
            database.executemany("DELETE FROM uploads WHERE name = :name", found)

    def cut_short(self, drive: str, found: Record) -> Record | None:
        """The row of a file that has lost bytes on its disk."""
        rows = self._rows(f"{_FILES} WHERE name = ? AND drive = ? AND bytes > ?", found["name"], drive, found["bytes"])
        return next((row for row in rows if row["sha256"] == found["sha256"] or not found["bytes"]), None)

    def indexed(self, drive: str, begun_at: float) -> list[Record]:
        """Drops and returns the files that a whole scan of the drive did not find."""
        with self.transaction() as database:
            gone = self._rows(f"{_FILES} WHERE drive = ? AND seen_at < ?", drive, begun_at)
            database.execute("DELETE FROM files WHERE drive = ? AND seen_at < ?", (drive, begun_at))
            database.execute("UPDATE drives SET indexed = 1 WHERE id = ?", (drive,))
        return gone

    def forget(self, drive: str) -> None:
        with self.transaction() as database:
            for table, column in (("files", "drive"), ("uploads", "drive"), ("drives", "id")):
                database.execute(f"DELETE FROM {table} WHERE {column} = ?", (drive,))

    def begin_put(self, folder: str, put: str) -> list[Record]:
        with self.transaction() as database:
            database.execute("INSERT OR IGNORE INTO puts VALUES (?, ?)", (folder, put))
        return []

    def end_put(self, folder: str, put: str) -> list[Record]:
        """Also what it began inside the folder. Without `put`, all puts there. Returns those that had begun."""
        query = "SELECT * FROM puts WHERE instr(folder || '/', ?) = 1 AND ? IN (id, '')"
        with self.transaction() as database:
            ended = self._rows(query, f"{folder}/", put)
            database.executemany("DELETE FROM puts WHERE folder = :folder AND id = :id", ended)
        return ended

    def unfinished(self) -> list[Record]:
        return self._rows("SELECT DISTINCT folder FROM puts ORDER BY folder")

    def reserved(self) -> dict[str, int]:
        query = "SELECT drive, sum(bytes) AS bytes FROM uploads WHERE begun_at > ? GROUP BY drive"
        return {row["drive"]: row["bytes"] for row in self._rows(query, time.time() - _RESERVED_SECONDS)}

    def promised_drive(self, name: str) -> str | None:
        return next((row["drive"] for row in self._rows("SELECT drive FROM uploads WHERE name = ?", name)), None)

    def promise(self, name: str, drive: str, size: int) -> None:
        """All writers of one name go to one drive, where only the first can finish."""
        with self.transaction() as database:
            self._require_no_overlap(name)
            database.execute("INSERT OR REPLACE INTO uploads VALUES (?, ?, ?, ?)", (name, drive, size, time.time()))

    def _require_no_overlap(self, name: str) -> None:
        above = [name[:index] for index, letter in enumerate(name) if letter == "/"]
        condition = f"(name IN ({','.join('?' * len(above))}) OR name > ? AND name < ?)"
        recent = f"uploads WHERE begun_at > {time.time() - _RESERVED_SECONDS} AND"
        for source in ("files WHERE", recent):
            for row in self._rows(f"SELECT name FROM {source} {condition} LIMIT 1", *above, f"{name}/", f"{name}0"):
                raise Refusal(409, f"{name} and {row['name']} would be a file and a folder of one name. Use another.")
