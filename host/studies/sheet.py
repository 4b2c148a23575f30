"""A small table from a text file. Every row is used, or the file is refused with its line."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from protocol.errors import InputError

MAX_FILE_BYTES = 16 << 20
MAX_ROWS = 1_000_000
MAX_COLUMNS = 100
MAX_TITLE_ROWS = 100

_SEPARATORS = ",;\t| "
_UNIT_BYTES = {"byte": 1, "octet": 1, "bit": 1 / 8, "kib": 1 << 10, "mib": 1 << 20}
_OTHER_UNITS = r"(?:bit|kib|mib|[kmg]b|[km]byte|[km]bit|(?:kilo|mega)\w+|word|block)s?"
_PLAIN = re.compile(r"[1-9][0-9]{0,19}")
_NUMBER = re.compile(r"[-+]?\.?\d[\d.,'’\s]*(e[-+]?\d+)?\s*%?", re.IGNORECASE)
_SPACE_IN_A_HEADING = re.compile(r"(?i) (?=[(\[]|of )|(?<= of) |(?<=packet) (?=size|len)|(?<=put) ")
# An empty row, a rule or a Markdown fence.
_DECORATION = re.compile(r"```\w*|[-=:+\s]*")
# Such as #DIV/0!, #NAME? and #N/A, or ### for a narrow column.
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0¡¿]+[!?]|#N/?[A-Z]|##+")
# The # before headings that stand in a comment, but not that of `# of packets` or of a column `#`.
_COMMENT_MARK = re.compile(r"^#(?![,;\t|]| ?of| ?packets) *")
_UNIT_IN_A_TITLE = re.compile(rf"(?:\bin|units?|sizes?|[(\[])\W*({_OTHER_UNITS})\b", re.IGNORECASE)
# A quoted heading may hold line ends.
_MOST_HEADING_LINES = 9


class SheetLayout(NamedTuple):
    """A kind of table.

    headings : A pattern for each column's heading, in lower case and without spaces or brackets.
               `@` stands for a unit of size.
    unheaded : The columns, in order, of a file without headings, if there may be such files.
    """

    headings: Mapping[str, str]
    required: Sequence[str]
    advice: str
    unheaded: Sequence[str] = ()


class _Heading(NamedTuple):
    """`key` is as `SheetLayout.headings` matches it."""

    key: str
    unit_bytes: float | None


class SheetRow(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


@dataclass
class Sheet:
    """`columns` has the place of each heading that is known. `rows` are those below `heading`."""

    path: Path
    layout: SheetLayout
    separator: str
    heading: SheetRow
    columns: dict[str, int]
    rows: list[SheetRow]

    def text(self, row: SheetRow, name: str) -> str:
        return row.cell(self.columns[name]) if name in self.columns else ""

    def number(self, row: SheetRow, text: str) -> float:
        if _PLAIN.fullmatch(text):
            return float(text)
        # Beside semicolons, the point is as likely as the comma to part thousands.
        marks = ",." if self.separator == ";" else ","
        if re.fullmatch(rf"[1-9]\d{{0,2}}([{marks}]\d{{3}}|\.000)|0\d\d", text):
            raise self.error(
                row, f"{text} may hold a decimal or a thousands mark. Use plain digits."
            )
        digits = re.sub(r"(?<=\d)['’\u00a0\u202f](?=\d{3})", "", text)
        if not re.fullmatch(r"\+?(\d{1,20}([.,]\d*)?|\.\d+)([eE][-+]?\d\d?)?", digits):
            raise self.error(row, f"{text[:40]!r} is not a number from 0 up, in plain digits.")
        return float(digits.replace(",", "."))

    def whole(self, row: SheetRow, name: str) -> int:
        """A count, or a size in bytes."""
        text = self.text(row, name)
        unit = _heading(self.heading.cell(self.columns[name])).unit_bytes
        number = self.number(row, text) * (unit or 1)
        if number % 1:
            problem = "is not a whole number" if name == "count" else "is not in whole bytes"
            raise self.error(row, f"the {name} {text} {problem}.")
        return int(number)

    def refuse_other_numbers(self) -> None:
        """For a table that lacks a column, which might be there under a heading not known here."""
        for column in self.other_columns:
            if any(_NUMBER.fullmatch(row.cell(column)) for row in self.rows):
                unknown = self.heading.cell(column)[:40]
                raise self.error(self.heading, f"cannot tell what {unknown!r} holds.", advise=True)

    @property
    def other_columns(self) -> list[int]:
        return [n for n in range(len(self.heading.cells)) if n not in self.columns.values()]

    def error(self, row: SheetRow, problem: str, advise: bool = False) -> InputError:
        advice = f" {self.layout.advice}" if advise else ""
        return InputError(f"{self.path}, line {row.line}: {problem}{advice}")


def read_sheet(path: Path, layout: SheetLayout) -> Sheet:
    lines = _read_lines(path)
    sheet = _with_headings(path, lines, layout) or _without_headings(path, lines, layout)
    heading, every = sheet.heading, list(_rows(path, lines, sheet.separator))
    below = [row for row in every if row.line > heading.line and row.cells != heading.cells]
    if below and _is_units(sheet, below[0]):
        sheet.heading = _with_units(sheet, below.pop(0))
    _check_titles(sheet, [row for row in every if row.line < heading.line])
    sheet.rows = [row for row in below if not _is_comment(sheet, row)]
    others = sheet.other_columns
    for row in sheet.rows:
        if len(row.cells) > len(heading.cells):
            raise sheet.error(row, "there are more cells than columns.", advise=True)
        for column in others:
            if _is_another_unit(cell := row.cell(column), heading.cell(column)):
                raise sheet.error(
                    row, f"name the unit {cell!r} in the sizes' heading.", advise=True
                )
    return sheet


def _read_lines(path: Path) -> list[str]:
    with path.open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES or max(data.count(b"\n"), data.count(b"\r")) > MAX_ROWS:
        raise InputError(f"{path} has over {MAX_FILE_BYTES >> 20} MiB or {MAX_ROWS:,} rows.")
    try:
        text = data.decode()
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as CSV UTF-8.") from None
    # Files that were joined have a byte order mark each.
    return io.StringIO(text.replace("\ufeff", ""), newline="").readlines()


def _rows(path: Path, lines: list[str], separator: str) -> Iterator[SheetRow]:
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True), 1
    try:
        for cells in reader:
            row = SheetRow(line, [cell.strip() for cell in cells])
            line = reader.line_num + 1
            while row.cells and not row.cells[-1]:
                row.cells.pop()
            if len(row.cells) > MAX_COLUMNS:
                raise csv.Error(f"there are more than {MAX_COLUMNS} columns")
            if line > row.line + 1 and any(re.search(r"[\r\n].*\d", each) for each in cells):
                raise csv.Error("a quote is open over several lines, which may hide rows")
            if not _DECORATION.fullmatch("".join(cells)):
                yield row
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}.") from None


def _with_headings(path: Path, lines: list[str], layout: SheetLayout) -> Sheet | None:
    """The row and the separator that give the most known headings. A title comes before them."""
    found = [
        (separator, heading)
        for separator in _SEPARATORS
        for index in range(min(len(lines), MAX_TITLE_ROWS))
        if (heading := _headings_at(path, lines, index, separator, layout))
    ]
    if not found:
        return None

    def merit(choice: tuple[str, SheetRow]) -> tuple[int, int, int]:
        _, row = choice
        known = {_column_name(cell, layout) for cell in row.cells} - {None}
        return len(known), len(row.cells), -row.line

    separator, heading = max(found, key=merit)
    names = [_column_name(cell, layout) for cell in heading.cells]
    columns = {name: column for column, name in enumerate(names) if name}
    sheet = Sheet(path, layout, separator, heading, columns, [])
    for name in columns:
        if names.count(name) > 1:
            raise sheet.error(heading, f"two columns stand for the {name}. Delete one.")
    return sheet


def _headings_at(
    path: Path, lines: list[str], index: int, separator: str, layout: SheetLayout
) -> SheetRow | None:
    """That line, if this separator parts it into headings with all that the layout requires."""
    text = _COMMENT_MARK.sub("", lines[index])
    is_comment = text != lines[index]
    if not text or (separator == " " and re.search(r"[,;\t|]", text)):
        return None
    if separator == " ":
        text = _SPACE_IN_A_HEADING.sub("_", text)
    try:
        start = [text, *lines[index + 1 : index + _MOST_HEADING_LINES]]
        row = next(_rows(path, start, separator), None)
    except InputError:
        return None
    if not row or row.line != 1 or any(map(_NUMBER.fullmatch, row.cells)):
        return None
    names = {_column_name(cell, layout) for cell in row.cells}
    is_prose = (separator == " " or is_comment) and None in names
    if is_prose or not names.issuperset(layout.required):
        return None
    return SheetRow(index + 1, row.cells)


def _without_headings(path: Path, lines: list[str], layout: SheetLayout) -> Sheet:
    numbered = [n for n, line in enumerate(lines) if re.match(r'\s*"?\d', line)]
    if not (layout.unheaded and numbered):
        wanted = " and ".join(layout.required)
        raise InputError(f"{path} has no headings for {wanted}, with rows below. {layout.advice}")
    last = lines[numbered[-1]].partition("#")[0].strip()
    separator = next((each for each in ";\t|" if each in last), None)
    # `64 58,5` has a decimal comma.
    separator = separator or (" " if re.search(r"\d +\d", last) else ",")
    width = len(next(_rows(path, [last], separator)).cells)
    names = list(layout.unheaded[:width])
    columns = {name: column for column, name in enumerate(names)}
    # The heading that is not there stands between the titles and the first row.
    sheet = Sheet(path, layout, separator, SheetRow(numbered[0], names), columns, [])
    for row in _rows(path, lines[: numbered[0]], separator):
        text = " ".join(row.cells)
        words = {_column_name(word, layout) for word in text.split()}
        is_like_a_row = len(row.cells) == width and (width > 1 or text[0] != "#")
        if is_like_a_row or re.match(r"[^\w#]*\d", text) or words & set(layout.unheaded[1:]):
            raise sheet.error(row, f"cannot tell what {text[:40]!r} stands for.", advise=True)
        _check_titles(sheet, [row])
    return sheet


def _check_titles(sheet: Sheet, titles: list[SheetRow]) -> None:
    has_unit = any(_heading(cell).unit_bytes for cell in sheet.heading.cells)
    for row in titles:
        unit = _UNIT_IN_A_TITLE.search(str(row.cells))
        if unit and not has_unit:
            raise sheet.error(row, f"name the unit in the heading, like `size ({unit[1]})`.")
        is_filled = all(map(row.cell, sheet.columns.values())) and not row.cells[0].startswith("#")
        if is_filled and any(_NUMBER.fullmatch(sheet.text(row, n)) for n in sheet.layout.required):
            raise sheet.error(row, "this row stands above the headings.")


def _is_units(sheet: Sheet, row: SheetRow) -> bool:
    keys = [_heading(cell).key for cell in row.cells]
    return "@" in keys and not any(map(_NUMBER.fullmatch, row.cells)) and row.cells[0][:1] != "#"


def _with_units(sheet: Sheet, units: SheetRow) -> SheetRow:
    """The heading, with the units that stand below its known columns."""
    cells = list(sheet.heading.cells)
    for column in sheet.columns.values():
        if _heading(units.cell(column)).unit_bytes:
            cells[column] += f" {units.cell(column)}"
    # A unit without a heading still makes a column.
    return sheet.heading._replace(cells=cells + [""] * (len(units.cells) - len(cells)))


def _is_another_unit(cell: str, heading: str) -> bool:
    if cell and _heading(heading).key.endswith(("unit", "units")):
        return _heading(cell) != _heading("bytes")
    return re.fullmatch(_OTHER_UNITS, cell.lower()) is not None


def _is_comment(sheet: Sheet, row: SheetRow) -> bool:
    """A row that starts with # may also hold a spreadsheet's error, or a name like `#1`."""
    first = row.cells[0]
    if not first.startswith("#"):
        return False
    has_numbers = any(_NUMBER.fullmatch(row.cell(column)) for column in sheet.columns.values())
    if has_numbers and _SPREADSHEET_ERROR.fullmatch(first):
        return False
    holds_names = 0 not in [sheet.columns.get(name) for name in (*sheet.layout.required, "count")]
    if not (holds_names and has_numbers):
        return True
    if not re.match(r"#\d", first):
        raise sheet.error(row, "is this a comment, or a row? Delete the row or its #.")
    return False


def _column_name(heading: str, layout: SheetLayout) -> str | None:
    key = _heading(heading).key
    return next((name for name, each in layout.headings.items() if re.fullmatch(each, key)), None)


@lru_cache(maxsize=1000)
def _heading(text: str) -> _Heading:
    text = re.sub(r"\bB\b", "bytes", text[:200])
    # Such as PacketSize, but not KiB's last letter.
    parted = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", text)
    words = re.findall(r"[^\W_]+|[%#@/*×]", parted.lower())
    units = [_UNIT_BYTES.get(word.removesuffix("s")) for word in words]
    key = "".join("@" if unit else word for word, unit in zip(words, units))
    return _Heading(key, next(filter(None, reversed(units)), None))
