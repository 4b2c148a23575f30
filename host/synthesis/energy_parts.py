"""The table and the figures of energy: against length, for each bit, and power against area."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from host.results.chart import Chart, Panel, Series
from host.results.entry import Entry
from host.results.lengths import USUAL_BITS, length_to_compare
from host.results.notes import among, best, groups, padding_note
from host.results.table import Column, Row, Table, digits_for, text
from host.synthesis.energy_result import RFID_MHZ, Energy

# The settings of a request that make another netlist of the same design.
_MARKS = {"clock_mhz": "mapped for {:g} MHz", "strategy": "{}"}
_PARTS = {
    "clock": "Clock",
    "registers": "Registers",
    "logic": "Logic",
    "leakage": "Static",
    "glitch": "In glitches",
}

Spent = Entry[Energy]


def marks(spent: Spent) -> list[str]:
    """What tells a design's energies for one length apart."""
    settings, output = spent.request["settings"], spent.request["output_bits"]
    found = [form.format(settings[key]) for key, form in _MARKS.items() if settings[key]]
    return [*found, f"{output} bits out"] if output else found


def label(spent: Spent) -> str:
    return ", ".join([spent.name.label, *marks(spent)])


def table(spent: Sequence[Spent]) -> Table:
    def part(key: str, heading: str) -> Column:
        """The static part is tiny, and must not read as nothing."""
        return Column(key, heading, "derived", max(digits_for(e[key] for e in rows) - 1, 2))

    rows = [*map(_row, spent)]
    checked = any(each.result.against_opensta for each in spent)
    columns = [
        text("core"),
        Column("message_bits", "Message bits"),
        Column("cycles", "Cycles"),
        Column("output_bits", "Bits out", printed=False),
        Column("energy_nj", "Energy, nJ", "derived", 2),
        *(part(f"{key}_nj", f"{title}, nJ") for key, title in _PARTS.items()),
        Column("pj_per_bit", "pJ a bit", "derived", 1),
        Column("clock_mhz", "Clock, MHz"),
        Column("power_mw", "Power, mW", "derived", 4),
        Column("rfid_power_uw", "µW at 100 kHz", "derived", 1),
        Column("area_ge", "Area, GEs", digits=0),
        Column("against_opensta", "Energy / OpenSTA's", "derived", 3, printed=checked),
        text("clock"),
        text("scope"),
        text("library"),
        text("source"),
        text("design_hash", printed=False),
    ]
    title = "Energy for a message"
    return Table("energy", title, columns, rows, _method(spent), [*_least(rows)], leads=True)


def _row(spent: Spent) -> Row:
    each = spent.result
    return each.to_json() | {
        "core": label(spent),
        "clock_mhz": each.clock["mhz"],
        "clock": each.clock["name"],
        "rfid_power_uw": _rfid_uw(each),
        "scope": each.view,
        "library": each.technology,
        "source": f"simulated, {each.source}",
    }


def _least(rows: Sequence[Row]) -> Iterator[str]:
    for (library, scope, source), group in groups(rows, "library", "scope", "source"):
        bits = length_to_compare(each["message_bits"] for each in group)
        alike = [each for each in group if each["message_bits"] == bits]
        row, names = best(alike, [-each["energy_nj"] for each in alike])
        what = f"Energy for {bits} bits on {library}, scope {scope} ({source})"
        yield f"{what}{among('least', alike)}: {names}, {row['energy_nj']:.2f} nJ."


def charts(spent: Sequence[Spent]) -> list[Chart]:
    """Only figures of one library, method and scope share a panel."""
    views: dict[str, dict[str, list[Energy]]] = defaultdict(lambda: defaultdict(list))
    for entry in sorted(spent, key=lambda each: each.result.message_bits):
        each = entry.result
        views[f"{each.technology}, {each.source}, scope {each.view}"][label(entry)].append(each)

    def curves(y_label: str, value: Callable[[Energy], float | None]) -> list[Panel]:
        panels = []
        for title, cores in views.items():
            lines = [
                Series(name, name, list(points), list(points.values()))
                for name, found in cores.items()
                if (points := {each.message_bits: y for each in found if (y := value(each))})
            ]
            if lines:
                panels.append(Panel(title, "Message length (bits)", y_label, lines))
        return panels

    # Power is compared on the usual message, or on the nearest that was measured.
    points, lengths = [], set()
    for title, cores in views.items():
        series = []
        for name, found in cores.items():
            each = min(found, key=lambda one: abs(one.message_bits - USUAL_BITS))
            lengths.add(each.message_bits)
            series.append(Series(name, name, [each.area_ge], [_rfid_uw(each)]))
        points.append(Panel(title, "Area (GEs)", "Mean power (µW)", series))
    note = _method(spent)
    has_empty = any(not each.result.message_bits for each in spent)
    empty = " The empty message is left out, as it has no bits." if has_empty else ""
    hashed = f"Messages of {' or '.join(map(str, sorted(lengths)))} bits, one after another. "
    by_message = curves("Energy (nJ)", lambda each: each.energy_nj)
    by_bit = curves("Energy (pJ a bit)", lambda each: each.pj_per_bit)
    return [
        Chart("energy", "Energy against message length", "lines", by_message, note),
        Chart("energy-per-bit", "Energy for each bit", "lines", by_bit, note + empty),
        Chart("power", "Power against area at 100 kHz", "points", points, hashed + note),
    ]


def _rfid_uw(result: Energy) -> float:
    return 1000 * result.power_mw_at(RFID_MHZ)


def _method(spent: Sequence[Spent]) -> str:
    note = (
        "From the library's tables, and the netlist's activity on random messages, each from reset "
        "to digest. Clock, registers, logic and static add up to the whole."
    )
    if any(each.result.glitch_nj is not None for each in spent):
        note += " Glitches come from the library's delays, and are part of registers and logic."
    if any(each.result.glitch_nj is None for each in spent):
        note += (
            " A figure without glitches is too low, most of all for unrolled rounds: run "
            "`checker energy` for it again."
        )
    if any(each.result.method == "pre-layout" for each in spent):
        note += " Before layout there are no wires and no clock tree."
    return note + padding_note(label(each) for each in spent if each.result.pads)
