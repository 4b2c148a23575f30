"""The tables of cycles, latency and throughput."""

from collections.abc import Iterator, Sequence
from statistics import geometric_mean
from typing import Any

from host.measurement import Cycles
from host.metrics import latency_us
from host.results.lengths import parse_lengths
from host.results.notes import among, best, groups
from host.results.published import KOBAYASHI, TABLE_BITS, Published, kobayashi
from host.results.table import PUBLISHED, Column, Row, Table, text
from host.studies.parts.subject import (
    Subject,
    clock_note,
    once_a_design,
    without_lengths,
)
from host.studies.plan import DEFAULT_LENGTHS

MAX_LENGTH_COLUMNS = 6

_TERMS = {
    "i_in": "Load a block",
    "i_core": "Hash a block",
    "i_final": "Finalise",
    "i_out": "Read the digest",
}


def performance(subjects: Sequence[Subject], published: bool = False) -> Table:
    """In the layout of Kobayashi's Table 2."""
    subjects = once_a_design(subjects)
    columns = [
        Column("block_bits", "Block bits"),
        Column("cycles_per_block", "Cycles a block"),
        Column("one_block_cycles", "Cycles for one block", "derived"),
        Column("i_core", "Core cycles a block"),
        Column("i_core_and_final", "Core cycles for one block"),
        Column("throughput_mbps", "Mbit/s", "derived", 0),
        Column("core_throughput_mbps", "Core Mbit/s", "derived", 0),
        Column("latency_us", "Time, µs", "derived", 2),
        Column("core_latency_us", "Core time, µs", "derived", 3),
    ]
    rows: list[Row] = []
    beside = _papers_after(subjects) if published else {}
    for index, each in enumerate(subjects):
        profile = each.findings.profile
        terms, bits = profile.terms, profile.block_bits
        figures = {
            "i_core": terms.i_core,
            "i_core_and_final": terms.core_cycles(1),
            "throughput_mbps": each.mbps(bits, profile.cycles_per_block),
            "core_throughput_mbps": each.mbps(bits, terms.i_core),
            "latency_us": each.us(profile.table_cycles.total),
            "core_latency_us": each.us(profile.table_cycles.core),
        }
        rows.append(each.cells | vars(profile) | figures)
        if index in beside:
            rows.append(_published_performance(beside[index]))
    note = (
        "Core figures leave out the interface, and the others include it. Cycles a block and "
        f"Mbit/s are for long messages, and µs for {TABLE_BITS} bits."
    )
    if _extends(subjects):
        note += " An extendable output has its default length here."
    if beside:
        note += f" Published rows are as {KOBAYASHI} print them."
    for row in beside.values():
        note += "".join(
            f" {row['algorithm']}: the {remark}."
            for remark in row["note"].replace("; formula", ", the formula").split("; ")
            if remark.startswith("printed")
        )
    note += clock_note(subjects)
    columns = _framed(columns, subjects)
    return Table("performance", "Performance", columns, rows, note, [*_fastest(rows)], leads=True)


def _fastest(rows: Sequence[Row]) -> Iterator[str]:
    """Cores with a clock are compared by time, and the rest apart by cycles."""
    for (link,), alike in groups(rows, "link"):
        if timed := [each for each in alike if each["throughput_mbps"]]:
            row, names = best(timed, [each["throughput_mbps"] for each in timed])
            speed = f"{row['throughput_mbps']:.0f} Mbit/s at {row['clock_mhz']:.1f} MHz"
            what = f"Long messages on {link}{among('fastest', timed)}"
            yield f"{what}: {names}, {speed} ({row['clock']})."
        if rest := [each for each in alike if not each["throughput_mbps"]]:
            rates = [each["block_bits"] / each["cycles_per_block"] for each in rest]
            what = f"Long messages on {link} without a clock{among('most a cycle', rest)}"
            yield f"{what}: {best(rest, rates)[1]}, {max(rates):.2f} bits a cycle."


def terms(subjects: Sequence[Subject]) -> Table:
    extends = _extends(subjects)
    columns = [Column(key, f"{heading}, cycles") for key, heading in _TERMS.items()]
    columns += [
        Column("i_length", "Length words, cycles"),
        Column("i_squeeze", "Make an output block, cycles", printed=extends),
        Column("i_fetch", "Read an output block, cycles", printed=extends),
        Column("cycles_per_block", "Cycles a block"),
        Column("cycles_per_output_block", "Cycles an output block", printed=extends),
    ]
    profiles = [(each, each.findings.profile) for each in once_a_design(subjects)]
    rows = [each.cells | vars(one) | vars(one.terms) for each, one in profiles]
    note = "The first four are I_in, I_core, I_final and I_out of Kobayashi et al."
    if extends:
        note += " They are for the default output, and output blocks are those that follow it."
    if any(each.findings.origin.pads for each in subjects):
        note += " A core that pads itself is sent no padding; length words are all but the message."
    if any((one.terms.i_final or 0) < 0 for _, one in profiles):
        note += " Finalising is negative where a first block takes less than the others."
    return Table("terms", "The terms of the latency", _framed(columns), rows, note)


def against_paper(subjects: Sequence[Subject]) -> Table:
    """The cycles of the functions that Kobayashi measured, beside the paper's."""
    subjects = once_a_design(subjects)
    columns = []
    for key, heading in (_TERMS | {"total_cycles": f"{TABLE_BITS} bits"}).items():
        columns.append(Column(key, f"{heading}, cycles"))
        columns.append(Column(f"published_{key}", f"{heading}, paper's cycles", "published"))
    columns.append(Column("times_fewer", "Paper's cycles / ours", "derived", 2))
    rows = []
    ratios: dict[str, list[float]] = {}
    for each in subjects:
        setup, profile = each.findings.setup, each.findings.profile
        if paper := kobayashi().get(setup.algorithm):
            ours = vars(profile.terms) | {"total_cycles": profile.table_cycles.total}
            theirs = {f"published_{key}": getattr(paper.terms, key) for key in _TERMS}
            theirs["published_total_cycles"] = paper.terms.total_cycles(paper.blocks(TABLE_BITS))
            ratio = theirs["published_total_cycles"] / ours["total_cycles"]
            rows.append(each.cells | ours | theirs | {"times_fewer": ratio})
            ratios.setdefault(setup.link, []).append(ratio)
    means = ", ".join(
        f"{geometric_mean(each):.2f} on {link} over {len(each)}" for link, each in ratios.items()
    )
    note = f"The paper's cycles are derived from its Table 2. Geometric mean of the ratio: {means}."
    title = f"Cycles beside those of {KOBAYASHI}"
    return Table("against-paper", title, _framed(columns), rows, note, leads=True)


def latency(subjects: Sequence[Subject], in_time: bool = False) -> Table:
    """A few lengths side by side, in cycles or in microseconds."""
    measured = sorted(set().union(*(each.findings.latencies for each in subjects)))
    lengths = _few(measured)
    unit, symbol = ("us", "µs") if in_time else ("cycles", "cycles")
    shape: dict[str, Any] = {"kind": "derived", "digits": 2} if in_time else {}
    columns = []
    for bits in lengths:
        columns.append(Column(f"total_{unit}_{bits}", f"{bits} bits, total {symbol}", **shape))
        columns.append(Column(f"core_{unit}_{bits}", f"{bits} bits, core {symbol}", **shape))
    columns.insert(0, _output_column(subjects))
    rows = []
    for each in subjects:
        found, row = each.findings.latencies, each.cells
        for bits in found.keys() & lengths:
            for counter in ("total", "core"):
                cycles = getattr(found[bits].cycles, counter)
                row[f"{counter}_{unit}_{bits}"] = each.us(cycles) if in_time else cycles
        if found:
            rows.append(row)
    note = f"{len(lengths)} of {len(measured)} lengths." if lengths != measured else ""
    note += without_lengths(subjects)
    if in_time:
        note += clock_note([each for each in subjects if each.findings.latencies])
    title = f"Latency in {'microseconds' if in_time else 'cycles'}, with the interface and without"
    columns = _framed(columns, subjects if in_time else ())
    return Table(f"latency-{unit}", title, columns, rows, note)


def measurements(subjects: Sequence[Subject]) -> Table:
    has_bounds = any(
        one.cycles.core is None for each in subjects for one in each.findings.latencies.values()
    )
    columns = [
        Column("message_bits", "Message bits"),
        Column("padded_bits", "Padded bits"),
        _output_column(subjects),
        *(Column(f"{name}_cycles", f"{name.title()} cycles") for name in Cycles._fields),
        Column("core_bound", "Bound, cycles", "derived", printed=has_bounds),
        Column("latency_us", "Time, µs", "derived", 3),
        Column("core_latency_us", "Core time, µs", "derived", 3),
    ]
    rows = []
    for each in subjects:
        cells, mhz = each.cells, each.clock.mhz
        for bits, one in sorted(each.findings.latencies.items()):
            cycles = one.cycles
            row = {
                **cells,
                "message_bits": bits,
                "padded_bits": one.padded_bits,
                "output_bits": one.output_bits,
                "total_cycles": cycles.total,
                "core_cycles": cycles.core,
                "input_cycles": cycles.input,
                "output_cycles": cycles.output,
                "core_bound": cycles.core_bound,
                "latency_us": latency_us(cycles.total, mhz),
                "core_latency_us": latency_us(cycles.core, mhz),
            }
            rows.append(row)
    note = ""
    if has_bounds:
        note += (
            " Without a busy wire, or beyond the link's burst, core cycles are unknown; the bound "
            "is total - input - output."
        )
    note += clock_note(subjects)
    return Table("measurements", "Measurements", _framed(columns, subjects), rows, note)


def throughput(subjects: Sequence[Subject]) -> Table:
    def pair(key: str, heading: str, **shape: Any) -> list[Column]:
        return [
            Column(key, heading, **shape),
            Column(f"core_{key}", f"{heading}, core", **shape),
        ]

    columns = [
        text("workload"),
        _output_column(subjects),
        Column("payload_bits", "Payload bits", digits=0),
        Column("padded_bits", "Padded bits", digits=0),
        *pair("cycles", "Cycles", digits=1),
        *pair("payload_mbps", "Payload Mbit/s", kind="derived", digits=1),
        *pair("padded_mbps", "Padded Mbit/s", kind="derived", digits=1),
    ]
    rows = []
    seen = set()
    for each in subjects:
        design = each.label, each.findings.setup.link
        for load in each.loads():
            # Long messages cost the same whatever the output, so a design has one row of them.
            if not load.mix and design in seen:
                continue
            figures = {
                "workload": load.name,
                "output_bits": each.findings.output_bits if load.mix else None,
                "payload_bits": load.payload_bits,
                "padded_bits": load.padded_bits,
                "cycles": load.total,
                "core_cycles": load.core,
                "payload_mbps": each.mbps(load.payload_bits, load.total),
                "core_payload_mbps": each.mbps(load.payload_bits, load.core),
                "padded_mbps": each.mbps(load.padded_bits, load.total),
                "core_padded_mbps": each.mbps(load.padded_bits, load.core),
            }
            rows.append(each.cells | figures)
        seen.add(design)
    note = (
        "A link takes one message at a time, and the ports as many as they can. Bits and cycles "
        "are for one block of a long message, or for the mean packet of a mix."
        f"{clock_note(subjects)}"
    )
    return Table("throughput", "Throughput", _framed(columns, subjects), rows, note)


def clock_columns(subjects: Sequence[Subject]) -> tuple[Column, Column]:
    """The heading tells a core's own limit from a clock that was merely given to it."""
    is_fmax = all(each.clock.is_fmax for each in subjects if each.clock.mhz)
    return Column("clock_mhz", "Fmax, MHz" if is_fmax else "Clock, MHz", digits=1), text("clock")


def _framed(columns: Sequence[Column], timed: Sequence[Subject] = ()) -> list[Column]:
    """After the core and its link, and before the clocks of any `timed` cores and the origin."""
    return [
        text("core"),
        text("link"),
        *columns,
        *(clock_columns(timed) if timed else ()),
        text("pads", "Pads itself"),
        text("source"),
        text("board", printed=False),
        text("design_hash", printed=False),
    ]


def _extends(subjects: Sequence[Subject]) -> bool:
    return any(each.findings.output_bits for each in subjects)


def _output_column(subjects: Sequence[Subject]) -> Column:
    return Column("output_bits", "Output bits", printed=_extends(subjects))


def _papers_after(subjects: Sequence[Subject]) -> dict[int, Published]:
    """The paper's row for each algorithm, by the index of that algorithm's last subject."""
    last = {each.findings.setup.algorithm: index for index, each in enumerate(subjects)}
    return {last[name]: row for name, row in kobayashi().items() if name in last}


def _published_performance(row: Published) -> Row:
    theirs = {
        "block_bits": "block_bits",
        "cycles_per_block": "cycles_per_block_with_interface",
        "one_block_cycles": "total_cycles_with_interface",
        "i_core": "cycles_per_block_core",
        "i_core_and_final": "total_cycles_core",
        "throughput_mbps": "throughput_mbps_with_interface",
        "core_throughput_mbps": "throughput_mbps_core",
        "latency_us": "latency_us_with_interface",
        "core_latency_us": "latency_us_core",
        "clock_mhz": "fmax_mhz",
    }
    return row.numbers(theirs) | {
        "core": row["algorithm"],
        "link": "classic",
        "clock": f"{row['technology']} Fmax",
        "pads": False,
        "source": PUBLISHED,
    }


def _few(lengths: list[int]) -> list[int]:
    """All of them, else the paper's, else some that are evenly spaced."""
    if len(lengths) <= MAX_LENGTH_COLUMNS:
        return lengths
    usual = parse_lengths(DEFAULT_LENGTHS)
    if set(usual) <= set(lengths):
        return usual
    steps = MAX_LENGTH_COLUMNS - 1
    return [lengths[step * (len(lengths) - 1) // steps] for step in range(steps + 1)]
