"""The table of area and Fmax."""

from collections.abc import Iterator, Sequence
from typing import Any

from host.results.entry import Entry
from host.results.notes import among, best, groups
from host.results.published import KOBAYASHI, TILLICH, Published, kobayashi, tillich
from host.results.table import PUBLISHED, Column, Row, Table, text
from host.synthesis.result import Synthesis

Built = Entry[Synthesis]


def by_technology(built: Sequence[Built]) -> list[list[Built]]:
    """The groups within which areas can be compared."""
    alike: dict[str, list[Built]] = {}
    for each in built:
        alike.setdefault(short_technology(each.result), []).append(each)
    return list(alike.values())


def short_technology(result: Synthesis) -> str:
    """The target, and the end of the hash of a user's cell library."""
    return result.target + (f"-{result.library[-6:]}" if result.library else "")


def costs(built: Sequence[Built], published: bool = False) -> Table:
    """In the layout of Kobayashi's Table 3, ranked by throughput per area in each scope."""
    results = [each.result for each in built]
    technology = results[0].technology
    is_fpga = results[0].area_unit != "GE"
    unit, per = ("LUT", "LUT") if is_fpga else ("GE", "kGE")
    beside = {"xc5v": kobayashi(), "asic180": tillich(), "asic180-layout": tillich(laid_out=True)}
    papers = beside.get(technology, {}) if published else {}
    timed = any(each.fmax_mhz for each in results) or bool(papers)
    placed = any(each.slices for each in results)
    # Throughput per LUT lets registers be free, so it stands in only where slices are unknown.
    unplaced = any(each.fmax_mhz and not each.slices for each in results) or bool(papers)
    laid_out = any(each.utilisation for each in results)
    has_streams = any(each.streams > 1 for each in results)
    has_period = any(each.period_cycles for each in results)
    has_latency = any(each.latency_cycles for each in results)
    columns = [
        text("core"),
        text("scope"),
        text("pads", "Pads itself"),
        Column("slices", "Slices", printed=placed or bool(papers) and is_fpga),
        Column("registers", "Registers"),
        Column("area", f"{unit}s", digits=0),
        Column("cell_area_um2", "Cells, µm²", digits=0, printed=laid_out),
        Column("core_area_um2", "Core, µm²", digits=0, printed=laid_out),
        Column("utilisation", "Cells / core", "derived", 2, printed=laid_out),
        Column("brams", "Block RAMs", printed=is_fpga),
        Column("dsps", "DSPs", printed=is_fpga),
        Column("fmax_mhz", "Fmax, MHz", digits=1, printed=timed),
        Column("streams", "Messages at once"),
        Column("cycles_per_block", "Cycles a block"),
        Column("throughput_mbps", "Mbit/s", "derived", 0, printed=timed),
        Column(
            "single_throughput_mbps",
            "Mbit/s, one message",
            "derived",
            0,
            printed=timed and has_streams,
        ),
        Column("throughput_per_slice", "Mbit/s per slice", "derived", 3, printed=placed),
        Column(
            "throughput_per_area",
            f"Mbit/s per {per}",
            "derived",
            4 if is_fpga else 2,
            printed=unplaced,
        ),
        Column("latency_cycles", "Cycles for 64 bytes", printed=has_latency),
        Column("latency_ns", "ns for 64 bytes", "derived", 0, printed=has_latency and timed),
        Column("period_cycles", "Cycles to the next 64 bytes", printed=has_period),
        text("status"),
        text("device"),
        text("source"),
        text("design_hash", printed=False),
    ]
    ranked = sorted(built, key=_rank)
    last = {each.result.algorithm: each for each in ranked}
    rows = []
    for entry in ranked:
        rows.append(_row(entry))
        algorithm = entry.result.algorithm
        if algorithm in papers and last[algorithm] is entry:
            rows.append(_published_costs(papers[algorithm]))
    note = "Cycles are simulated, through the scope's interface, with all messages in flight."
    if placed:
        rest = "; rows without slices follow" if unplaced else ""
        note += f" Ranked by Mbit/s per slice{rest}."
    if any(name in papers for name in last):
        note += f" Published rows are from {KOBAYASHI if is_fpga else TILLICH}, with other tools."
    if any(each.method == "vendor" and each.netlist_check != "passed" for each in results):
        note += " The vendor's netlist has not run the vectors."
    if not all(each.times_ports for each in results):
        note += " A register-to-register Fmax leaves out the logic next to a port."
    name, title = f"costs-{short_technology(results[0])}", f"Hardware costs on {technology}"
    return Table(name, title, columns, rows, note, [*_smallest(title, unit, rows)], leads=True)


def _row(built: Built) -> Row:
    each, mbps = built.result, built.result.throughput_mbps
    size, scale = (each.area_ge, 1000) if each.area_unit == "GE" else (each.luts, 1)
    return each.to_json() | {
        "core": built.name.label,
        "scope": each.view,
        "registers": each.ffs,
        "area": size,
        "throughput_per_slice": mbps / each.slices if mbps and each.slices else None,
        "throughput_per_area": mbps / (size / scale) if mbps and size else None,
        "source": f"synthesis, {each.source}",
    }


def _smallest(title: str, unit: str, rows: Sequence[Row]) -> Iterator[str]:
    """By slices if any design was placed, since LUTs let registers be free."""
    for (scope,), alike in groups([each for each in rows if each["area"]], "scope"):
        placed = [each for each in alike if each["slices"]]
        key, units = ("slices", "slices") if placed else ("area", f"{unit}s")
        rivals = placed or alike
        row, names = best(rivals, [-each[key] for each in rivals])
        rank = among("smallest", rivals)
        if len(rivals) < len(alike):
            rank += f", without {len(alike) - len(rivals)} not placed"
        yield f"{title}, scope {scope}{rank}: {names}, {row[key]:.0f} {units}."


def _rank(built: Built) -> tuple[Any, ...]:
    """Slices and LUTs are never compared, and nor are two scopes or two links."""
    each = built.result
    return each.view, not each.slices, -(each.throughput_per_area or 0), built.name.label


def _published_costs(row: Published) -> Row:
    if row["source"] == KOBAYASHI:
        scope, speed = "link (classic)", "with_interface"
        theirs = {"slices": "area", "registers": "registers", "area": "luts"}
    else:
        scope, speed, theirs = "core", "core", {"area": "area"}
    theirs |= {key: f"{key}_{speed}" for key in ("cycles_per_block", "throughput_mbps")}
    return row.numbers(theirs) | {
        "core": row.name,
        "scope": scope,
        "pads": False,
        "fmax_mhz": row.number("fmax_mhz"),
        "streams": 1,
        "status": "ok",
        "device": row["device"],
        "source": PUBLISHED,
    }
