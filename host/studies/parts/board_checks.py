"""The table that says whether real boards counted as the simulator does."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from host.measurement import Setup
from host.on_board import BoardCheck
from host.results.entry import Entry
from host.results.table import Column, Table, text
from host.studies.parts.subject import Subject, with_output
from host.studies.rows import OriginRow


class CheckedCore(NamedTuple):
    label: str
    setup: Setup
    run: int
    check: BoardCheck


def stored(entries: Iterable[Entry[OriginRow]]) -> Iterator[CheckedCore]:
    for each in entries:
        if check := each.result.board_check:
            label = with_output(each.name.label, each.request.get("output_bits"))
            yield CheckedCore(label, each.result.setup, each.run, check)


def measured(subjects: Iterable[Subject]) -> Iterator[CheckedCore]:
    for each in subjects:
        for run, check in sorted(each.findings.board_checks.items()):
            yield CheckedCore(each.label_with_output, each.findings.setup, run, check)


def table(checked: Iterable[CheckedCore]) -> Table:
    """A row for each design in each run on a real port. It is empty after a simulation."""
    checks = {(each.label, each.setup, each.run): each.check for each in checked}
    columns = [
        text("core"),
        text("link"),
        text("board"),
        Column("clock_mhz", "MHz"),
        text("run"),
        Column("equals_simulator", "Equal counts"),
        Column("messages", "Messages"),
        Column("compared", "Compared"),
        Column("differing", "Differing", printed=False),
        Column("usb_retries", "USB retries"),
        Column("reconnections", "Lost", printed=any(c.reconnections for c in checks.values())),
        Column("resumed", "Resumed", printed=any(c.resumed for c in checks.values())),
        text("remark", printed=False),
        text("source"),
        text("design_hash", printed=False),
    ]
    rows = [
        vars(setup)
        | check.to_json()
        | {"core": label, "clock_mhz": setup.clock_hz / 1e6, "run": run or None}
        for (label, setup, run), check in checks.items()
    ]
    note = "The messages include the core's known answers."
    note += "".join(f" {row['core']}: {row['remark']}" for row in rows if row.get("remark"))
    return Table("board-checks", "The board beside the simulator", columns, rows, note)
