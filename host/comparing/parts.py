"""The table of a comparison, and its plot of time against area."""

from collections.abc import Sequence

from host.comparing.standings import Standings, in_words
from host.results.chart import Chart, Panel, Series
from host.results.entry import Part
from host.results.notes import left_out, listing, padding_note
from host.results.table import Column, Row, Table, digits_for, text

NAME = "comparison"


def parts(contests: Sequence[Standings], remark: str = "") -> list[Part]:
    """The first contest's are called `comparison`, and the next one's `comparison-2`."""
    found: list[Part] = []
    for number, each in enumerate(contests, 1):
        name, rows = f"{NAME}-{number}" if number > 1 else NAME, _rows(each)
        found += [_table(name, each, rows, remark), _chart(name, each, rows, remark)]
    return found


def _rows(standings: Standings) -> list[Row]:
    return [
        row
        | {
            "core": row["label"],
            "area": standings.area(entry.result),
            "energy_uj": row["energy_nj"] and row["energy_nj"] / 1000,
            "source": "simulated",
        }
        for entry, row in zip(standings.entries, standings.rows())
    ]


def empty_table() -> Table:
    return Table(NAME, "", _columns([], "", False), [])


def _table(name: str, standings: Standings, rows: Sequence[Row], remark: str) -> Table:
    columns = _columns(rows, standings.area_unit, standings.contest.workload is not None)
    title, alike = f"Cores for {standings.subject}", standings.alike_operations()
    if len(alike) == 1 and len(alike[0]) > 1:
        title += f", for {in_words(alike[0])}"
    joined = [
        {**row, "operation": ", ".join(filter(None, operations)) or None}
        for operations in alike
        for row in rows
        if row["operation"] == operations[0]
    ]
    return Table(
        name,
        title,
        columns,
        rows,
        note=f"{_method(standings, rows)} {remark}".strip(),
        headlines=standings.sentences(),
        leads=True,
        is_answer=True,
        joined_rows=joined,
    )


def _columns(rows: Sequence[Row], unit: str, is_workload: bool) -> list[Column]:
    def derived(key: str, heading: str, printed: bool = True) -> Column:
        values = [each[key] for each in rows]
        return Column(key, heading, "derived", digits_for(values), printed and any(values))

    return [
        text("core"),
        text("operation", printed=is_workload),
        Column("output_bits", "Output bits", printed=len({e["output_bits"] for e in rows}) > 1),
        Column("cycles", "Cycles", digits=0),
        Column("fmax_mhz", "Fmax, MHz", digits=1, printed=any(e["fmax_mhz"] for e in rows)),
        derived("time_us", "Time, µs"),
        Column("area", f"Area, {unit}s", digits=0),
        derived("area_time", f"Area × time, {unit}·µs"),
        derived("energy_nj", "Energy, nJ", not is_workload),
        derived("energy_uj", "Energy, µJ", is_workload),
        Column("front", "On the front"),
        *(text(key, printed=False) for key in ("area_unit", "target", "link", "scope", "source")),
        text("design_hash", printed=False),
    ]


def _chart(name: str, standings: Standings, rows: Sequence[Row], remark: str) -> Chart:
    key, y_label = ("time_us", "Time (µs)") if standings.is_timed else ("cycles", "Time (cycles)")
    panels = []
    for operations in standings.alike_operations():
        shown = [e for e in rows if e["operation"] == operations[0] and e["area"] and e[key]]
        points = [
            Series(e["core"], e["core"], [e["area"]], [e[key]], stands_out=e["front"])
            for e in shown
        ]
        if points:
            front = _front_line([(each["area"], each[key]) for each in shown])
            x_label = f"Area ({standings.area_unit}s)"
            panels.append(Panel(in_words(operations), x_label, y_label, points, outlines=[front]))
    note = "Filled marks are on the front, and the line is the least time for each area."
    if any(each["energy_nj"] for each in rows):
        note += " A filled mark above the line is there for its energy."
    note += f" Cycles are simulated; area and Fmax are {rows[0]['method']}."
    note += left_out(
        "with no area or time", (e["core"] for e in rows if not (e["area"] and e[key]))
    )
    title = f"Time against area for {standings.subject}"
    return Chart(name, title, "points", panels, f"{note} {remark}".strip())


def _front_line(points: Sequence[tuple[float, float]]) -> Series:
    """Steps down to the least time for each area. It misses a core that leads only in energy."""
    areas: list[float] = []
    times: list[float] = []
    for area, time in sorted(points):
        if not times:
            areas, times = [area], [time]
        elif time < times[-1]:
            areas += [area, area]
            times += [times[-1], time]
    return Series("Front", "front", [*areas, max(points)[0]], [*times, times[-1]])


def _method(standings: Standings, rows: Sequence[Row]) -> str:
    has_energy = any(each["energy_nj"] for each in rows)
    speed = "time" if standings.is_timed else "cycles"
    costs = f"{speed}, area and energy" if has_energy else f"{speed} and area"
    note = f"On the front: no other core is as good in all of {costs}. Cycles are simulated"
    note += " at each core's ports" if standings.contest.link == "ports" else ""
    note += f"; area and Fmax are {rows[0]['method']}" if standings.is_timed else ""
    note += ", and energy is of the same netlist, with glitches." if has_energy else "."
    if not standings.is_timed and not any(each["reason"] for each in rows):
        note += f" {standings.contest.target} gives no Fmax, and so no time."
    if standings.contest.workload:
        note += " Only hashing counts, one call after the other."
        if has_energy:
            note += (
                " Between calls that differ only in a last block of output, energy is interpolated."
            )
    if others := sorted({name for each in rows for name in each["other_algorithms"]}):
        note += f" Calls of {', '.join(others)} are left out, as not all of these cores serve them."
    wired = (
        f"{e['core']} ({e['own_link']})" for e in rows if e["own_link"] not in (None, e["link"])
    )
    note += listing("On its own link", wired) + padding_note(e["core"] for e in rows if e["pads"])
    reasons = (f" {e['core']}: {e['reason'].partition('.')[0]}." for e in rows if e["reason"])
    return note + "".join(dict.fromkeys(reasons))
