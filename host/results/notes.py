"""Sentences for the notes under tables and figures, and for the summary of a report."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from host.results.table import PUBLISHED, Row


def left_out(why: str, labels: Iterable[str]) -> str:
    return listing(f"Left out {why}", labels)


def padding_note(labels: Iterable[str]) -> str:
    return listing("Padding in the core", labels)


def listing(lead: str, labels: Iterable[str]) -> str:
    """A sentence after a space, if there are any labels."""
    listed = "; ".join(dict.fromkeys(labels))
    return f" {lead}: {listed}." if listed else ""


def first_few(items: Sequence[str], most: int = 5) -> str:
    listed = "; ".join(items[:most])
    return f"{listed}; and {len(items) - most} more" if len(items) > most else listed


def without_advice(note: str) -> str:
    """For a paper, whose readers have no use for commands and paths."""
    return re.sub(r"(?<=that was measured): .*?give --clock MHZ", "", note)


def groups(rows: Iterable[Row], *keys: str) -> list[tuple[tuple[Any, ...], list[Row]]]:
    """Our own rows, by their values in these columns."""
    found = defaultdict(list)
    for row in rows:
        if row["source"] != PUBLISHED:
            found[tuple(row[key] for key in keys)].append(row)
    return list(found.items())


def best(rows: Sequence[Row], merits: Sequence[float]) -> tuple[Row, str]:
    """The row of most merit, and the names of all that equal it."""
    most = max(merits)
    winners = [row for row, merit in zip(rows, merits) if merit == most]
    return winners[0], " and ".join(each["core"] for each in winners)


def among(superlative: str, rows: Sequence[Row]) -> str:
    return f", the {superlative} of {len(rows)}" if len(rows) > 1 else ""
