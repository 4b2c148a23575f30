"""A packet mix from a file."""

import math
from collections import defaultdict
from pathlib import Path

from host.studies.sheet import Sheet, SheetLayout, SheetRow, read_sheet
from host.studies.traffic import Mix
from protocol.errors import InputError

_LAYOUT = SheetLayout(
    headings={
        "size": r"(packet|pkt|frame|message|payload)?((sizes?|lengths?|len)(in)?@?|@)",
        "count": r"(#|no|num|number)?(of)?(packets|pkts)|(packet)?(counts?|weights?|freq\w*)",
        "share": r"(shares?|percent(age)?|fraction|probability)(in)?%?(ofpackets)?|%(ofpackets)?",
    },
    required=["size"],
    advice="Give the columns `bytes` (or bits, KiB, MiB) and `count`, with rows like `576,4`.",
    unheaded=["size", "count"],
)
_SUMMARIES = {"total", "sum", "subtotal", "mean", "average"}


def read_mix(path: Path) -> Mix:
    """Sizes, with counts or else shares. With neither, each row is one packet."""
    sheet = read_sheet(path, _LAYOUT)
    weight = next((name for name in ("count", "share") if name in sheet.columns), None)
    if weight is None:
        sheet.refuse_other_numbers()
    counts: dict[int, float] = defaultdict(float)
    percentages = set()
    for row in sheet.rows:
        text = sheet.text(row, weight) if weight else "1"
        if any(cell.lower().rstrip("s:") in _SUMMARIES for cell in row.cells):
            _require_total(sheet, row, text if weight else "", sum(counts.values()))
            break
        count = sheet.number(row, text.rstrip("% "))
        if count:
            percentages.add(text.endswith("%"))
        if len(percentages) > 1:
            raise sheet.error(row, "some counts are percentages and others are not.")
        counts[sheet.whole(row, "size")] += count
    if not counts:
        raise InputError(f"{path} lists no packets. {_LAYOUT.advice}")
    name = path.name.encode(errors="backslashreplace").decode()
    return Mix(name, tuple(sorted(counts.items())), file=str(path.resolve()))


def _require_total(sheet: Sheet, row: SheetRow, text: str, total: float) -> None:
    """Only the last row may sum up the others, and a sum that it states must be theirs."""
    stated = sheet.number(row, text.rstrip("% ")) if text else total
    if row is not sheet.rows[-1] or not math.isclose(stated, total, rel_tol=0.005):
        raise sheet.error(row, "this sums up rows, and is not the total of all. Delete it.")
