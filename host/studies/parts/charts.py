"""The report's figures, after Kobayashi's Figures 14 to 17."""

from collections.abc import Iterator, Sequence

from crypto_fpga.catalog import algorithms
from host.measurement import Cycles
from host.metrics import latency_us, throughput_mbps
from host.results.chart import Chart, Panel, Series
from host.results.lengths import parse_lengths
from host.results.notes import left_out, listing, padding_note
from host.results.published import KOBAYASHI, TABLE_BITS, Published, kobayashi
from host.results.split import split_series
from host.results.steps import Steps
from host.studies.parts.subject import Subject, once_a_design, without_lengths
from host.studies.plan import DEFAULT_LENGTHS
from protocol.link import Link

MAX_WORKLOADS = 10

_CORE_ALONE = "Core alone"


def latency(subjects: Sequence[Subject], published: bool = False) -> Chart:
    """In microseconds. Cores without a clock have panels of their own, in cycles."""
    measured = [each for each in subjects if each.findings.latencies]
    in_time = any(each.clock.mhz for each in measured)

    def axes(is_timed: bool) -> tuple[str, str]:
        return "Message length (bits)", f"Latency ({'µs' if is_timed else 'cycles'})"

    def line(each: Subject, alone: bool) -> Series:
        found, mhz = each.findings.latencies, each.clock.mhz
        times = {}
        for bits in sorted(found):
            cycles = found[bits].cycles
            if (count := cycles.core if alone else cycles.total) is not None:
                times[bits] = count / (mhz or 1)
        name = each.label_with_output
        padded = {bits: one.padded_bits for bits, one in found.items()}
        rule = algorithms().get(each.findings.setup.algorithm)
        steps = Steps.of(each.findings.profile.block_bits, padded, rule)
        return Series(name, name, list(times), list(times.values()), steps)

    def paper_line(row: Published, alone: bool) -> Series:
        lengths = parse_lengths(DEFAULT_LENGTHS)
        count = row.terms.core_cycles if alone else row.terms.total_cycles
        mhz = row.number("fmax_mhz") if in_time else 1
        times = [latency_us(count(row.blocks(bits)), mhz) or 0 for bits in lengths]
        rule = algorithms()[row["matches"]]
        steps = Steps.of(rule.block_bits, {}, rule)
        return Series(row["algorithm"], row["matches"], lengths, times, steps)

    panels = [
        Panel(title, *axes(bool(group[0].clock.mhz)), lines)
        for title, group, alone in _views_by_clock(measured)
        if (lines := [drawn for each in group if (drawn := line(each, alone)).x])
    ]
    note = _origin(measured, in_time) + without_busy(measured) + without_lengths(subjects)
    uncounted = (
        f"{each.label} at some lengths"
        for each in measured
        if each.findings.profile.terms.i_core
        and any(one.cycles.core is None for one in each.findings.latencies.values())
    )
    note += left_out(f"from {_CORE_ALONE}, as they outgrow the link's burst", uncounted)
    if published and panels:
        for title, alone in (("with the interface", False), ("core alone", True)):
            lines = [paper_line(row, alone) for row in kobayashi().values()]
            panels.append(Panel(f"Kobayashi et al., {title}", *axes(in_time), lines))
        note += f" The paper's curves are derived from Table 2 of {KOBAYASHI} (Virtex-5)."
    return Chart("latency", "Latency against message length", "lines", panels, note)


def split(subjects: Sequence[Subject], published: bool = False) -> Chart:
    def panel(title: str, rows: dict[str, Cycles]) -> Panel:
        return Panel(title, "Time (cycles)", "", split_series(rows.values()), list(rows))

    def paper_cycles(row: Published) -> Cycles:
        blocks, terms = row.blocks(TABLE_BITS), row.terms
        counts = (terms.total_cycles(blocks), terms.core_cycles(blocks), blocks * terms.i_in)
        total, core, moved = (int(count or 0) for count in counts)
        return Cycles(total, core, moved, int(terms.i_out))

    panels = [
        panel(title, {each.label: each.findings.profile.table_cycles for each in group})
        for title, group, alone in views(once_a_design(subjects))
        if not alone
    ]
    note = _origin(subjects, in_time=False)
    if any(each.findings.output_bits for each in subjects):
        note += " An extendable output has its default length."
    if published and panels:
        rows = {name: paper_cycles(row) for name, row in sorted(kobayashi().items())}
        panels.append(panel("Kobayashi et al.", rows))
        note += f" The paper's are derived from Table 2 of {KOBAYASHI}."
    title = f"Where the cycles of a {TABLE_BITS}-bit message go"
    return Chart("split", title, "bars", panels, note)


def throughput(every: Sequence[Subject]) -> Chart:
    subjects = [each for each in every if each.findings.traffic]
    names = list(dict.fromkeys(load.name for each in subjects for load in each.loads()))

    def speeds(each: Subject, alone: bool) -> dict[str, float | None]:
        mhz = each.clock.mhz or 1
        return {
            load.name: throughput_mbps(load.payload_bits, load.core if alone else load.total, mhz)
            for load in each.loads()
        }

    panels = []
    for title, group, alone in _views_by_clock(subjects):
        rows = [speeds(each, alone) for each in group]
        series = [Series(n, n, [row.get(n) for row in rows]) for n in names[:MAX_WORKLOADS]]
        unit = f"Payload ({'Mbit/s' if group[0].clock.mhz else 'bits a cycle'})"
        panels.append(Panel(title, unit, "", series, [each.label_with_output for each in group]))
    note = f"{_origin(subjects, in_time=True)}{without_busy(subjects)}"
    shown = {each.label for each in subjects}
    note += left_out("with no packets measured", (e.label for e in every if e.label not in shown))
    if len(names) > MAX_WORKLOADS:
        more = f"{len(names) - MAX_WORKLOADS} workloads from {names[MAX_WORKLOADS]} on"
        note += left_out("for want of room", [more])
    return Chart("throughput", "Throughput for each workload", "dots", panels, note)


def views(subjects: Sequence[Subject]) -> Iterator[tuple[str, list[Subject], bool]]:
    """A panel for each link, then one for the core alone: its title, its cores, and which it is."""
    alone: dict[str, Subject] = {}
    for link in Link:
        if group := [each for each in subjects if each.findings.setup.link == link]:
            title = "At the core's ports" if link is Link.PORTS else f"With the {link} link"
            yield title, group, False
            for each in group:
                if each.findings.profile.terms.i_core:
                    alone.setdefault(each.label_with_output, each)
    if alone:
        yield _CORE_ALONE, list(alone.values()), True


def _views_by_clock(subjects: Sequence[Subject]) -> Iterator[tuple[str, list[Subject], bool]]:
    """The same, with the cores that have no clock apart from those that have one."""
    timed = [each for each in subjects if each.clock.mhz]
    yield from views(timed)
    for title, group, alone in views([each for each in subjects if not each.clock.mhz]):
        yield f"{title}, no clock" if timed else title, group, alone


def _origin(subjects: Sequence[Subject], in_time: bool) -> str:
    sources = ", ".join(dict.fromkeys(each.findings.setup.source for each in subjects))
    note = f"Cycles: {sources}."
    if in_time:
        note += listing("Times are derived at", (e.clock.title for e in subjects if e.clock.mhz))
    return note + padding_note(each.label for each in subjects if each.findings.origin.pads)


def without_busy(subjects: Sequence[Subject]) -> str:
    """Names the cores that the panel of the core alone cannot have."""
    known = {each.label for each in subjects if each.findings.profile.terms.i_core}
    unknown = (each.label for each in subjects if each.label not in known)
    return left_out(f"from {_CORE_ALONE}, for want of a busy wire", unknown)
