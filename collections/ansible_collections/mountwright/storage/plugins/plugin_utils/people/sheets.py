"""Find the table in a CSV or xlsx file, however a spreadsheet saved it."""

import codecs
import csv
import io
import itertools
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..spellings import BadValue

_SEPARATORS = ",;\t|"
_MOST_BYTES, _MOST_ROWS, _MOST_TITLE_ROWS = 32 * 2**20, 100_000, 30

Row = tuple[int, list[str]]
"""Its number in the file, and its cells."""
IsHeader = Callable[[list[str]], bool]


@dataclass
class Sheet:
    header: list[str]
    rows: list[Row] = field(default_factory=list)
    title: list[list[str]] = field(default_factory=list)
    separator: str = ","
    is_workbook: bool = False


def read_sheet(path: Path, is_header: IsHeader, wanted_header: str, tab: str | None = None) -> Sheet:
    try:
        if not path.is_file() or path.stat().st_size > _MOST_BYTES:
            raise FileNotFoundError
        content = path.read_bytes()
    except OSError:
        raise BadValue(f"there is no readable table of up to 32 MiB at {path}", "Check the path.") from None
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise BadValue("this is an old or password-protected Excel file", "Save it as CSV or xlsx.")
    if content.startswith(b"$ANSIBLE_VAULT"):
        raise BadValue(
            "the file is encrypted, and a roster holds no secret", "Decrypt it with `ansible-vault decrypt`."
        )
    if content.startswith(b"PK\x03\x04"):
        found = {name: sheet for name, rows in _worksheets(content) if (sheet := _table_in(rows, is_header))}
        if found and (tab not in found if tab else len(found) > 1):
            raise BadValue(f"it has lists on the sheets {', '.join(found)}", "Name one with --sheet, or join them.")
        if found:
            return replace(found[tab or next(iter(found))], is_workbook=True)
    else:
        for separator, rows in _readings(_decode(content)):
            if sheet := _table_in(rows, is_header):
                return replace(sheet, separator=separator)
    raise BadValue("no row is a header", f"Start the table with a row that has {wanted_header}.")


def _decode(content: bytes) -> str:
    marks = {codecs.BOM_UTF32_LE: "utf-32", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
    encodings = [encoding for mark, encoding in marks.items() if content.startswith(mark)][:1]
    if not encodings and b"\0" in content[:200]:
        encodings = ["utf-16-le" if content[1:200:2].count(0) > content[:200:2].count(0) else "utf-16-be"]
    for encoding in encodings or ["utf-8-sig"]:
        try:
            return content.decode(encoding)
        except UnicodeError:
            if encodings:
                raise BadValue(f"the file is not valid {encoding}", "Save it as CSV in UTF-8.") from None
    # Excel's plain "CSV" on Windows or on a Mac. The wrong reading has signs, or small letters where capitals belong.
    readings = [content.decode(encoding, errors="replace") for encoding in ("cp1252", "mac_roman")]
    return min(readings, key=_oddities)


def _oddities(text: str) -> int:
    signs = sum(not (letter.isascii() or letter.isalpha() or letter in "\xa0\u2019\u2013") for letter in text)
    return signs + sum(
        one.islower() and other.isupper() for one, other in itertools.pairwise(text) if not (one + other).isascii()
    )


def _readings(text: str) -> Iterator[tuple[str, Iterator[Row]]]:
    declared = re.match(r'\s*"?sep=(.)"?[^\w\r\n]*(?=[\r\n])', text, re.IGNORECASE)
    for separator in declared[1] if declared else _SEPARATORS:
        yield separator, _csv_rows(text[declared.end() if declared else 0 :].rstrip("\x1a\0"), separator)


def _csv_rows(text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise BadValue(
            f"row {number} cannot be read ({error})", "Look for a quotation mark that is not closed."
        ) from None


def _worksheets(content: bytes) -> list[tuple[str, Iterator[Row]]]:
    import openpyxl  # slow to load, and rarely needed

    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            pages = [page for page in book.worksheets if page.sheet_state == "visible"]
            tables = []
            for page in pages:
                page.reset_dimensions()  # type: ignore[union-attr,unused-ignore]
                rows = zip(range(1, _MOST_ROWS + 2), page.iter_rows(values_only=True), strict=False)
                tables.append([(number, ["" if cell is None else str(cell) for cell in row]) for number, row in rows])
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise BadValue(f"the file is not a readable xlsx ({error})", "Save it as CSV or xlsx.") from None
    return [(page.title, iter(rows)) for page, rows in zip(pages, tables, strict=True)]


def _table_in(rows: Iterator[Row], is_header: IsHeader) -> Sheet | None:
    title: list[list[str]] = []
    sheet = None
    for number, raw in rows:
        cells = [_clean(cell) for cell in raw]
        if number > _MOST_ROWS:
            raise BadValue(f"it has more than {_MOST_ROWS} rows", "Split the lab.")
        if not any(cells):
            continue
        if sheet:
            sheet.rows += [] if cells == sheet.header else [(number, cells)]
        elif is_header(cells):
            sheet = Sheet(cells, title=title)
        elif len(title) < _MOST_TITLE_ROWS:
            title.append(cells)
        else:
            break
    return sheet


def _clean(cell: str) -> str:
    text = re.sub("[\u200b\ufeff]", "", unicodedata.normalize("NFC", cell)).replace("\xa0", " ").strip()
    if protected := re.fullmatch(r'="(.*)"', text):
        return protected[1]
    return re.sub(r"^'(?=[=+@'\d-])", "", text)


def as_text(cell: object) -> object:
    """So that no spreadsheet takes it for a formula. Reading takes the apostrophe off again."""
    return f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[=+@'-]|[\t\r]", cell) else cell


def as_csv(rows: list[list[object]], separator: str = ",") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(map(as_text, row) for row in rows)
    return text.getvalue()
