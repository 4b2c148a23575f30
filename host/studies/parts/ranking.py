"""Which core is fastest for a message of a given length."""

from collections.abc import Sequence

from host.results.lengths import length_to_compare
from host.results.notes import left_out, listing
from host.results.table import Column, Table, text
from host.studies.parts.cycle_tables import clock_columns
from host.studies.parts.subject import Subject, clock_note


def ranking(subjects: Sequence[Subject]) -> Table:
    """For 64 bytes if that was measured, else for the length that most cores share.

    Cores with a clock are ranked by time, and the rest follow by cycles. The title is the answer.
    """
    bits = length_to_compare(bits for each in subjects for bits in each.findings.latencies)
    entrants = [each for each in subjects if bits in each.findings.latencies]
    if len(entrants) < 2:
        return Table("ranking", "Ranking", [], [])

    def cycles(subject: Subject) -> int:
        return subject.findings.latencies[bits].cycles.total

    def time(subject: Subject) -> float:
        return subject.us(cycles(subject)) or 0

    def name(subject: Subject) -> str:
        link = subject.findings.setup.link
        return f"{subject.label_with_output} on {link}" if is_mixed else subject.label_with_output

    is_mixed = len({each.findings.setup.link for each in entrants}) > 1
    timed = sorted(filter(time, entrants), key=time)
    untimed = sorted((each for each in entrants if not time(each)), key=cycles)
    fewest, shortest = min(map(cycles, entrants)), time(timed[0]) if timed else 1
    rows = [
        each.cells
        | {
            "core": each.label_with_output,
            "total_cycles": cycles(each),
            "core_cycles": each.findings.latencies[bits].cycles.core,
            "times_fewest_cycles": cycles(each) / fewest,
            "latency_us": time(each) or None,
            "times_shortest": time(each) / shortest or None,
            "message_bits": bits,
        }
        for each in [*timed, *untimed]
    ]
    mhz, clock = clock_columns(entrants)
    columns = [
        text("core"),
        text("link"),
        Column("total_cycles", "Total cycles"),
        Column("core_cycles", "Core cycles"),
        Column("times_fewest_cycles", "Relative cycles", "derived", 2),
        mhz._replace(printed=bool(timed)),
        clock._replace(printed=False),
        Column("latency_us", "Time, µs", "derived", 3, printed=bool(timed)),
        Column("times_shortest", "Relative time", "derived", 2, printed=bool(timed)),
        Column("message_bits", "Bits", printed=False),
        text("pads", "Pads itself"),
        text("source"),
        text("design_hash", printed=False),
    ]

    length = f"{bits} bits" if bits % 8 else f"{bits // 8} bytes"
    leanest = " and ".join(name(each) for each in entrants if cycles(each) == fewest)
    if timed:
        fastest = " and ".join(name(each) for each in timed if time(each) == shortest)
        title = f"Fastest for {length}: {fastest}, {shortest:.3f} µs"
        if untimed:
            title += f", among the {len(timed)} of {len(entrants)} with a clock"
        note = f"Fewest cycles: {leanest}, {fewest} cycles."
        note += listing("Listed last and not ranked, for want of a clock", map(name, untimed))
        note += f" Clock: {', '.join(dict.fromkeys(each.clock.name for each in timed))}."
    else:
        title, note = f"Fewest cycles for {length}: {leanest}, {fewest} cycles", ""
    absent = (
        f"{each.label_with_output} on {each.findings.setup.link}"
        for each in subjects
        if bits not in each.findings.latencies
    )
    note += left_out("without this length", absent) + clock_note(entrants)
    return Table("ranking", title, columns, rows, note, headlines=[f"{title}."], leads=True)
