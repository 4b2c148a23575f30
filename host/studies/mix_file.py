"""A packet mix from a CSV file, as spreadsheets save it."""

import csv
import re
from collections import defaultdict
from pathlib import Path

from host.studies.traffic import Mix
from protocol.errors import InputError

MAX_FILE_BYTES = 16 << 20

_SIZE_WORDS = {"bytes", "size", "length", "len"}
_COUNT_WORDS = {"count", "weight", "share", "percent", "frequency", "packets", "%"}
# Such as #DIV/0!, #NAME? and #N/A, which must not pass for comments.
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/?[A-Z]")
_ADVICE = "Give the columns `bytes` and `count`, with a row like `576,4` for each size."


def read_mix(path: Path) -> Mix:
    """Sizes and counts, found by their headings, or in that order. Counts default to 1."""
    rows = _rows(path)
    size_column, count_column, width, first = _layout(path, rows)
    counts: dict[int, float] = defaultdict(float)
    for line, cells in rows[first:]:
        place = f"{path}, line {line}"
        if len(cells) > width:
            raise InputError(f"{place} has more cells than there are headings. {_ADVICE}")
        cells += [""] * width
        size = _number(cells[size_column], place)
        if size % 1 or re.fullmatch(r"\d{1,3}\.000", cells[size_column]):
            raise InputError(f"{place}: write the size {cells[size_column]} in plain digits.")
        count = 1 if count_column is None else _number(cells[count_column].rstrip("% "), place)
        counts[int(size)] += count
    if not counts:
        raise InputError(f"{path} lists no packets. {_ADVICE}")
    return Mix(path.name, tuple(sorted(counts.items())))


def _rows(path: Path) -> list[tuple[int, list[str]]]:
    """The rows that hold something, with their line numbers."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        text = file.read(MAX_FILE_BYTES + 1)
    if len(text) > MAX_FILE_BYTES or "\0" in text:
        raise InputError(f"{path} is not UTF-8 text of at most {MAX_FILE_BYTES >> 20} MiB.")
    lines = text.split("\n")
    numeric = "".join(line for line in lines if line.lstrip('" \t;,|')[:1].isdigit())
    delimiter = next((each for each in ";\t|" if each in numeric), ",")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows = []
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells and _SPREADSHEET_ERROR.fullmatch(cells[0]):
                raise InputError(f"{path}, line {reader.line_num}: {cells[0]} is not a number.")
            if cells and not cells[0].startswith("#"):
                rows.append((reader.line_num, cells))
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}.") from None
    # Where semicolons part the cells, 1.234 may be a thousand and more.
    for line, cells in rows if delimiter == ";" else []:
        for cell in cells:
            if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", cell):
                raise _ambiguous(cell, f"{path}, line {line}")
    return rows


def _layout(path: Path, rows: list[tuple[int, list[str]]]) -> tuple[int, int | None, int, int]:
    """The size's column, the count's, the number of columns, and the first row of packets."""
    is_data = [any(re.fullmatch(r"[-+]?\d[\d.,]*\s*%?", cell) for cell in row) for _, row in rows]
    for index, (line, cells) in enumerate(rows):
        if is_data[index] or not any(is_data[index + 1 : index + 2]):
            continue
        words = [set(re.findall(r"[a-z]+|%", cell.lower())) for cell in cells]
        sizes = [n for n, each in enumerate(words) if each & _SIZE_WORDS and "bits" not in each]
        counts = [n for n, each in enumerate(words) if each & _COUNT_WORDS and n not in sizes]
        if (
            len(cells) == 1
            and (not sizes or len(rows[index + 1][1]) > 1)
            and "bits" not in words[0]
        ):
            break  # A title, above rows without headings.
        if len(sizes) != 1 or len(counts) != min(len(cells) - 1, 1):
            raise InputError(f"{path}, line {line}: cannot tell sizes from counts. {_ADVICE}")
        return sizes[0], counts[0] if counts else None, len(cells), index + 1
    first = is_data.index(True) if any(is_data) else len(rows)
    if any(len(cells) > 2 for _, cells in rows[first:]):
        raise InputError(f"{path} has more than two columns and no headings. {_ADVICE}")
    return 0, 1 if any(len(cells) > 1 for _, cells in rows[first:]) else None, 2, first


def _number(cell: str, place: str) -> float:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", cell):
        raise _ambiguous(cell, place)
    if not re.fullmatch(r"\+?\d{1,20}([.,]\d*)?([eE][-+]?\d\d?)?", cell):
        raise InputError(f"{place}: {cell[:40]!r} is not a number from 0 up. {_ADVICE}")
    return float(cell.replace(",", "."))


def _ambiguous(cell: str, place: str) -> InputError:
    return InputError(f"{place}: {cell} may hold a decimal or a thousands mark. Use plain digits.")
