"""What the roster keeps of someone who was purged: the login, the UID and the name, by which an import knows them."""

from collections.abc import Collection
from pathlib import Path

from ..core.problems import Problems
from . import cells, ledger, roster_file
from .roster import read_roster, roster_table

_FORGOTTEN = ("groups", "listed_in", "quota", "ssh_key", "email", "containers")


def mark(roster: Path, users: Collection[str]) -> list[str]:
    """Returns those of them who are purged now. Someone whom an import has brought back meanwhile stays as they are."""
    with roster_file.locked(roster):
        sheet, issued, marked = read_roster(roster), ledger.read(roster), []
        table = roster_table(sheet, "", Problems())
        for _, row in table.rows():
            record = table.record(row)
            if record["user"] in users and cells.state(record.get("state", "")) == "left":
                row.extend([""] * (len(sheet.header) - len(row)))
                for column in table.columns.keys() & _FORGOTTEN:
                    row[table.columns[column]] = ""
                row[table.columns["state"]] = cells.PURGED
                issued[cells.account_number(record["uid"])] = record["user"]
                marked.append(record["user"])
        if marked:
            roster_file.write(roster, sheet, issued)
    return marked
