"""What `checker demo` prints: a verdict, and tables that fit 80 columns."""

from collections.abc import Sequence
from dataclasses import replace

from host.results.table import Column, Table
from host.studies.parts import cycle_tables
from host.studies.parts.subject import Subject
from protocol.link import Link

TOLERANCE_PERCENT = 10


def verdict(against_paper: Table) -> str:
    """By the cycles for 1024 bits. The clocks are of another FPGA, and so prove nothing."""
    rows = [each for each in against_paper.rows if each["link"] == Link.CLASSIC]
    if not rows:
        return "The paper's Table 2 was not reproduced: it needs the classic link."
    excess = [100 * (each["total_cycles"] / each["published_total_cycles"] - 1) for each in rows]
    counts = {
        "faster": sum(each < -TOLERANCE_PERCENT for each in excess),
        "slower": sum(each > TOLERANCE_PERCENT for each in excess),
    }
    others = [f"{n} {'is' if n == 1 else 'are'} {word}" for word, n in counts.items() if n]
    close = f"{len(rows) - sum(counts.values())} of {len(rows)} within {TOLERANCE_PERCENT}%"
    outcome = "not reproduced" if counts["slower"] else "reproduced"
    return f"The paper's Table 2 is {outcome} in cycles: {', '.join([close, *others])}."


def side_by_side(against_paper: Table) -> Table:
    """The paper's figure in brackets after ours."""
    theirs = {
        each.key.removeprefix("published_")
        for each in against_paper.columns
        if each.kind == "published"
    }
    columns = [
        Column(each.key, each.heading, "text") if each.key in theirs else each
        for each in against_paper.columns
        if each.kind != "published"
    ]
    rows = [
        {**row} | {key: f"{row[key]:g} ({row[f'published_{key}']:g})" for key in theirs}
        for row in against_paper.rows
    ]
    note = f"In brackets: the paper's. {against_paper.note}"
    return replace(against_paper, columns=columns, rows=rows, note=note)


def performance(subjects: Sequence[Subject]) -> Table:
    """Clocks and sources go below the table."""
    table = cycle_tables.performance(subjects, published=True)
    clocks = ", ".join(dict.fromkeys(each.clock.name for each in subjects if each.clock.mhz))
    setup = subjects[0].findings.setup
    source = "simulated" if setup.source == "simulated" else f"counted on the {setup.board}"
    note = (
        f"Rows in lower case are ours, {source}; clock: {clocks or 'none'}. The others are "
        f"published; clock: Virtex-5 Fmax. {table.note}"
    )
    hidden = "block_bits", "one_block_cycles", "i_core_and_final", "clock", "source"
    return replace(table.without(*hidden), note=note)
