"""Usage: copy_database.py DATABASE FOLDER. Adds a dated, consistent copy, and keeps the newest 30."""

import os
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path

KEPT = 30


def copy(database: str, folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = folder / ".draft"
    draft.unlink(missing_ok=True)
    # A plain copy would miss the write-ahead log, and Debian 12's VACUUM INTO fails on the generated columns.
    live = sqlite3.connect(f"file:{database}?mode=ro", uri=True, timeout=60)
    with closing(live), closing(sqlite3.connect(draft)) as made:
        live.backup(made)
        made.execute("PRAGMA journal_mode = DELETE")  # so that the copy is one file
        if made.execute("PRAGMA integrity_check").fetchall() != [("ok",)]:
            sys.exit(f"{database} is damaged, so the older copies stay as they are.")
    with draft.open("rb") as file:
        os.fsync(file.fileno())
    draft.rename(folder / time.strftime("mgmtd-%Y%m%dT%H%M%SZ.sqlite", time.gmtime()))
    for old in sorted(folder.glob("mgmtd-*.sqlite"))[:-KEPT]:
        old.unlink()


if __name__ == "__main__":
    copy(sys.argv[1], Path(sys.argv[2]))
