"""A table that knows where each of its numbers came from."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from protocol.errors import InputError

MAX_PRINTED_ROWS = 300
PUBLISHED = "published"

# By column key. A column that is not named is unknown, and a key without a column is ignored.
Row = Mapping[str, Any]


class Column(NamedTuple):
    """One column. A `direct` number has its row's `source`; in a published row, every number has.

    digits    : After the point, in print; by default as many as the number needs.
    printed   : Otherwise it is only in CSV and JSON.
    """

    key: str
    heading: str
    kind: Literal["text", "direct", "derived", "published"] = "direct"
    digits: int | None = None
    printed: bool = True

    def format(self, value: Any) -> str:
        if value is None:
            return "" if self.kind == "text" else "-"
        if isinstance(value, bool):
            return "yes" if value else "no"
        if self.kind == "text":
            return printable(str(value))
        return f"{value:.10g}" if self.digits is None else f"{value:.{self.digits}f}"


class Printed(NamedTuple):
    """A table as people read it."""

    title: str
    headings: list[str]
    is_numeric: list[bool]
    rows: list[list[str]]
    note: str


@dataclass(frozen=True)
class Table:
    """An unknown value is `None`.

    headlines : Sentences for the summary of a report. Each repeats what the rows have.
    leads     : People quote it, so it comes before the figures.
    is_answer : Its headlines open a report, and it stands before all others, with its figure.
    keeps_columns : Text that all rows share stays in its column, and does not go in the note.
    joined_rows : What people read in place of `rows`, where those repeat each other.
    """

    name: str
    title: str
    columns: Sequence[Column]
    rows: Sequence[Row]
    note: str = ""
    headlines: Sequence[str] = ()
    leads: bool = False
    is_answer: bool = False
    keeps_columns: bool = False
    joined_rows: Sequence[Row] = ()

    @property
    def shown_rows(self) -> Sequence[Row]:
        return self.joined_rows or self.rows

    def records(self) -> Iterator[dict[str, Any]]:
        """The rows by key. `derived` lists the keys of the numbers that came of a formula."""
        keys = [column.key for column in self.columns]
        derived = " ".join(column.key for column in self.columns if column.kind == "derived")
        for row in self.rows:
            record = {key: row.get(key) for key in keys}
            record["derived"] = "" if record.get("source") == PUBLISHED else derived
            yield record

    def without(self, *keys: str) -> "Table":
        """Narrower in print. CSV and JSON keep these columns."""
        columns = [c._replace(printed=False) if c.key in keys else c for c in self.columns]
        return replace(self, columns=columns)

    def with_columns(self, wanted: Sequence[str]) -> "Table":
        """Only these, in this order. Each is a key, or `KEY=HEADING`."""
        known, columns = {each.key: each for each in self.columns}, []
        for typed in wanted:
            key, _, heading = (part.strip() for part in typed.partition("="))
            if key.lower() not in known:
                raise InputError(
                    f"The table {self.name} has no column {key!r}. It has: {', '.join(known)}."
                )
            column = known[key.lower()]
            columns.append(column._replace(heading=heading or column.heading, printed=True))
        # A published row must not pass for one of ours.
        is_mixed = any(row.get("source") == PUBLISHED for row in self.rows)
        if is_mixed and all(each.key != "source" for each in columns):
            columns.append(known["source"]._replace(printed=True))
        return replace(self, columns=columns, keeps_columns=True)

    def condensed(self) -> tuple[list[int], str]:
        """The columns worth showing, and a note that has the text which all rows share."""
        shown: list[int] = []
        shared = []
        for index, column in enumerate(self.columns):
            if not column.printed:
                continue
            first = self.shown_rows[0].get(column.key) if self.shown_rows else None
            may_go = bool(shown) and column.kind == "text" and not self.keeps_columns
            if not may_go or any(row.get(column.key) != first for row in self.shown_rows):
                shown.append(index)
            elif first:
                shared.append(f"{column.heading}: {column.format(first)}.")
        derived = [self.columns[n].heading for n in shown if self.columns[n].kind == "derived"]
        notes = [*shared, self.note, _derived_note(derived)]
        return shown, printable(" ".join(each.strip() for each in notes if each))

    def printed(self) -> Printed:
        shown, note = self.condensed()
        columns = [self.columns[n] for n in shown]
        headings = [each.heading for each in columns]
        every = self.shown_rows
        rows = [[c.format(row.get(c.key)) for c in columns] for row in every[:MAX_PRINTED_ROWS]]
        if len(rows) < len(every):
            note += f" These are the first {len(rows)} of {len(every)} rows; JSON has them all."
        is_numeric = [each.kind != "text" for each in columns]
        return Printed(printable(self.title), headings, is_numeric, rows, note.strip())


def _derived_note(headings: Sequence[str]) -> str:
    """A heading's part after its comma only tells like columns apart."""
    names = dict.fromkeys(heading.partition(",")[0] for heading in headings)
    return f"Derived by formula: {', '.join(names)}." if names else ""


def digits_for(values: Iterable[float | None]) -> int:
    """After the point, so that the least of the values keeps three."""
    least = min(filter(None, values), default=100)
    return max(2 - math.floor(math.log10(least)), 0)


def printable(words: str) -> str:
    """A name may come from a file's, and so hold line ends or bytes that are no characters."""
    return "".join(each if each.isprintable() else " " for each in words)


def text(key: str, heading: str = "", printed: bool = True) -> Column:
    return Column(key, heading or key.replace("_", " ").capitalize(), "text", printed=printed)
