"""A sheet's rows as people, with every mistake named by its row."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...module_utils.core.plan.people import Runtime
from ..core.problems import NO_VALUE, Problems, nearest
from ..core.spellings import BadValue
from . import cells, grants
from .sheets import Row, Sheet, read_sheet

READERS: dict[str, Callable[[str], Any]] = {
    "user": cells.account_name,
    "uid": cells.account_number,
    "name": cells.full_name,
    "groups": cells.group_names,
    "quota": cells.quota,
    "ssh_key": cells.ssh_keys,
    "state": cells.is_active,
}
"""The columns that a class list may have too."""
_ROSTER_READERS = READERS | {"containers": grants.runtimes}

_FORMULA_ERROR = re.compile(r"#(N/A|NV|[A-Z/0]+[!?])")

Record = dict[str, str]
"""A row's cells, by our columns."""


@dataclass(frozen=True)
class Person:
    row: int
    user: str
    uid: int
    name: str
    groups: tuple[str, ...]
    quota: int | None
    ssh_keys: tuple[str, ...]
    active: bool
    containers: tuple[Runtime, ...] | None
    is_purged: bool


def read_roster(path: Path) -> Sheet:
    sheet = read_sheet(path, lambda row: {"user", "uid"} <= set(map(cells.column_of, row)), "user, uid and name")
    if sheet.is_workbook:
        raise BadValue("a roster is a CSV file", "Save it as CSV, or merge it with `mountwright people import`.")
    return sheet


def is_readable(column: str, cell: str) -> bool:
    try:
        READERS[column](cell)
    except BadValue:
        return False
    return True


def cell_at(row: list[str], index: int) -> str:
    return row[index] if index < len(row) else ""


class Table:
    """A sheet, and which of its columns are ours. `setting` is what errors are reported under."""

    def __init__(self, sheet: Sheet, columns: dict[str, int], setting: str, problems: Problems) -> None:
        self.sheet, self.columns, self.setting, self.problems = sheet, columns, setting, problems

    def error(self, row: int, column: str, reason: str, fix: str, found: object = NO_VALUE) -> None:
        self.problems.error(self.setting, f"row {row}, {column}: {reason}", fix, found=found)

    def warn(self, row: int, reason: str, fix: str, found: object = NO_VALUE) -> None:
        self.problems.warn(self.setting, f"row {row} {reason}", fix, found=found)

    def warn_of_encoding(self, fix: str) -> None:
        if encoding := self.sheet.guessed_encoding:
            accented = [cell for _, row in self.sheet.rows for cell in row if not cell.isascii()]
            reason = f"the file is not Unicode, and was read as {encoding}"
            advice = f"If that is misspelt, {fix}."
            self.problems.warn(self.setting, reason, advice, found=accented[:3] or NO_VALUE, kind="encoding")

    def is_comment(self, row: list[str]) -> bool:
        if _FORMULA_ERROR.fullmatch(row[0]):
            return False
        return row[0].startswith("#") and (self.columns.get("user") == 0 or not any(row[1:]))

    def record(self, row: list[str]) -> Record:
        record = {column: cell_at(row, index) for column, index in self.columns.items()}
        parts = (record.get(part, "") for part in ("first_name", "last_name"))
        return record | {"name": record.get("name") or " ".join(filter(None, parts))}

    def is_whole(self, number: int, row: list[str]) -> bool:
        """Reports a row whose cells are not where the header says."""
        width = max(index for index, heading in enumerate(self.sheet.header) if heading) + 1
        if any(row[width:]):
            fix = f"Put a cell with a {self.sheet.separator!r} in it between quotation marks."
            self.error(number, "its end", "it has more cells than the header", fix)
            return False
        if any(self._swallows_rows(cell, width) for cell in row):
            self.error(number, "its end", "it runs on into the next rows", "Close the quotation mark in it.")
            return False
        return True

    def rows(self) -> Iterator[Row]:
        for number, row in self.sheet.rows:
            if not self.is_comment(row) and self.is_whole(number, row):
                yield number, row

    def _swallows_rows(self, cell: str, width: int) -> bool:
        later_lines = [] if self.sheet.is_workbook else cell.splitlines()[1:]
        return any(line.count(self.sheet.separator) == width - 1 > 0 for line in later_lines)

    def read(self, row: int, column: str, cell: str) -> tuple[Any, ...]:
        """The value in a tuple, which is empty after an error."""
        try:
            return (_ROSTER_READERS[column](cell),)
        except BadValue as bad:
            self.error(row, column, bad.reason, bad.fix, NO_VALUE if column == "ssh_key" else cell)
            return ()


def roster_table(sheet: Sheet, setting: str, problems: Problems) -> Table:
    columns: dict[str, int] = {}
    for index, heading in enumerate(sheet.header):
        column = cells.column_of(heading)
        if column and columns.setdefault(column, index) != index:
            reason = f"the column {sheet.header[columns[column]]} means {column} too"
            problems.error(setting, reason, "Rename or remove one of the two.", found=heading)
        elif not column and (meant := nearest(heading, _ROSTER_READERS, 0.8)):
            problems.warn(setting, "this column is not read", f"Did you mean {meant}?", found=heading, kind=meant)
    return Table(sheet, columns, setting, problems)


def people_in(sheet: Sheet, setting: str, problems: Problems) -> list[Person]:
    table = roster_table(sheet, setting, problems)
    table.warn_of_encoding("save it as CSV in UTF-8")
    if "password" in table.columns:
        problems.error(
            setting, "it has a password column", "Remove it; hashes go in the vault, as lab_password_hashes."
        )
    people = []
    rows: dict[object, int] = {}
    for number, row in table.rows():
        record = table.record(row)
        values = [value for column in _ROSTER_READERS for value in table.read(number, column, record.get(column, ""))]
        if len(values) < len(_ROSTER_READERS):
            continue
        values.append(cells.is_purged(record.get("state", "")))
        people.append(person := Person(number, *values))
        for column, value in (("user", person.user), ("uid", person.uid)):
            if (first := rows.setdefault(value, number)) != number:
                table.error(number, column, f"row {first} has it too", f"Give each person their own {column}.", value)
    return people
