"""Merge a class list into the roster. Rows are never removed, and columns that we do not read are kept."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ..problems import Problems
from . import cells
from .roster import READERS, Table
from .sheets import Sheet, read_sheet

_FIRST_UID = 20001
_UPDATED = ("name", "groups", "quota", "ssh_key", "state")
_IF_NOT_THE_SAME = "If it is the same person, make their row in the roster active by hand; if not, use another login."

Record = dict[str, str]


@dataclass(frozen=True)
class Edit:
    user: str
    uid: int
    change: str


def read_class_list(path: Path, tab: str | None) -> Sheet:
    def is_header(row: list[str]) -> bool:
        return not {"user", "email"}.isdisjoint(map(cells.column_of, row))

    return read_sheet(path, is_header, "a column of user names or e-mail addresses", tab)


def listed_people(table: Table) -> dict[str, tuple[int, Record]]:
    listed: dict[str, tuple[int, Record]] = {}
    for number, record in table.records():
        given = record.get("user", "")
        written = record.get("email") or given if given.isdigit() or not given else given
        user = record["user"] = written.partition("@")[0].lower()
        filled = [column for column in READERS if column == "user" or record.get(column)]
        values = [table.read(number, column, record[column]) for column in filled]
        if all(values):
            if user in listed:
                table.error(number, "user", f"row {listed[user][0]} has it too", "Give each their own user.", user)
            listed.setdefault(user, (number, record))
    return listed


class Merge:
    """The roster must be free of errors. `issued` has every UID that was ever seen, with its user, and is added to."""

    def __init__(self, roster: Sheet, issued: dict[int, str], group_numbers: set[int]) -> None:
        self.sheet = replace(roster, header=list(roster.header), rows=[(n, list(row)) for n, row in roster.rows])
        table = Table(self.sheet, "", Problems())
        self.columns, self.issued, self.group_numbers = table.columns, issued, group_numbers
        by_number = dict(self.sheet.rows)
        self.rows = {record["user"]: (by_number[number], record) for number, record in table.records()}
        issued |= {cells.account_number(record["uid"]): user for user, (_, record) in self.rows.items()}
        self.edits: list[Edit] = []

    def merge(self, table: Table, add_only: bool) -> None:
        listed = listed_people(table)
        if not listed and not table.problems.errors:
            table.problems.error(table.setting, "the list has nobody in it", "Check that it is the right file.")
        asked = {cells.account_number(record["uid"]) for _, record in listed.values() if record.get("uid")}
        unused = self._unused(max([_FIRST_UID - 1, *self.issued, *asked]) + 1)
        former = {user: uid for uid, user in self.issued.items()}
        for user, (number, record) in listed.items():
            uid = cells.account_number(record["uid"]) if record.get("uid") else None
            own = cells.account_number(self.rows[user][1]["uid"]) if user in self.rows else former.get(user)
            if uid and own and uid != own:
                table.error(number, "uid", f"{user} has {own}, and a UID never changes", "Empty the cell.", uid)
            elif uid and self.issued.get(uid, user) != user:
                table.error(number, "uid", f"it was given to {self.issued[uid]}", "Empty the cell.", uid)
            elif own and (doubt := self._doubt_about(user, own, record)):
                table.error(number, "user", doubt, _IF_NOT_THE_SAME, user)
            elif own:
                # A suspension is the administrator's doing, and being in a class does not end it.
                stays_out = self.rows[user][1].get("state", "").lower() in cells.SUSPENDED
                given = {key: record[key] for key in _UPDATED if record.get(key)}
                self._update(user, ({} if stays_out else {"state": "active"}) | given)
            else:
                self._add(uid or next(unused), record)
        for user in () if add_only else sorted(self.rows.keys() - listed.keys()):
            self._update(user, {"state": "left"})

    def _doubt_about(self, user: str, uid: int, record: Record) -> str | None:
        """Logins get reused, and a returning person gets the old folder and keys."""
        if user not in self.rows:
            return f"someone whose row is gone had this login, with UID {uid}"
        known = self.rows[user][1]
        old, new = (set(re.findall(r"\w+", each["name"].casefold())) for each in (known, record))
        if cells.is_active(known.get("state", "")) or old <= new or new <= old:
            return None
        return f"{known['name']}, who has left, had this login"

    def _unused(self, first: int) -> Iterator[int]:
        return (uid for uid in itertools.count(first) if not cells.is_reserved(uid) and uid not in self.group_numbers)

    def _set(self, row: list[str], column: str, cell: str) -> None:
        if column not in self.columns:
            self.columns[column] = len(self.sheet.header)
            self.sheet.header.append(column)
        row += [""] * (self.columns[column] + 1 - len(row))
        row[self.columns[column]] = cell

    def _add(self, uid: int, record: Record) -> None:
        row: list[str] = []
        for column, cell in (record | {"uid": str(uid)}).items():
            if cell and column in READERS:
                self._set(row, column, cell)
        self.sheet.rows.append((max((number for number, _ in self.sheet.rows[-1:]), default=1) + 1, row))
        self.issued[uid] = record["user"]
        self.edits.append(Edit(record["user"], uid, f"new: {record['name']}".removesuffix(": ")))

    def _update(self, user: str, values: Record) -> None:
        row, record = self.rows[user]
        for column, cell in values.items():
            old = record.get(column, "")
            if READERS[column](old) == READERS[column](cell):
                continue
            self._set(row, column, cell)
            words = {
                "ssh_key": "a new SSH key",
                "state": "returns" if column == "state" and cells.is_active(cell) else "leaves",
            }
            change = words.get(column, f"{column}: {old or 'none'} -> {cell}")
            self.edits.append(Edit(user, cells.account_number(record["uid"]), change))
