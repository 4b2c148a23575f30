"""The tables of our own figures, alone and beside the papers."""

from collections.abc import Callable, Iterable, Sequence

from benchmarks.synthesis_plan import (
    FINALISTS,
    IN_USE,
    KOBAYASHI_AREA,
    LOW_AREA,
    ON_WIDE_LUTS,
    ROUTED_FIFO,
    ROUTED_LINK,
    TILLICH_AREA,
    UNMATCHED,
    like_public,
)
from benchmarks.synthesis_public import public_cores
from host.results.published import kobayashi, tillich
from host.synthesis import Request, Status, Synthesis

Row = Sequence[str]

# A core may be this many times as large as a paper's.
AREA_LIMIT = 1.5


class ShippedFigures:
    """Results, by request and core."""

    def __init__(self, results: Iterable[Synthesis]):
        self.results = list(results)

    def of(self, request: Request, algorithm: str) -> dict[str, Synthesis]:
        """An algorithm's results, by architecture."""
        return {
            each.core.partition(":")[2]: each
            for each in self.results
            if (each.target, each.scope, each.algorithm)
            == (request.target, request.scope, algorithm)
        }


def beside_kobayashi(figures: ShippedFigures) -> list[Row]:
    rows: list[Row] = [
        ["Core", "LUTs", "Paper", "Ratio", "Registers", "Paper", "Cycles a block", "Paper"]
    ]
    for name, paper in kobayashi().items():
        if not (ours := figures.of(KOBAYASHI_AREA, name).get("basic")):
            continue
        luts, registers, cycles = (
            paper.number(column)
            for column in ("luts", "registers", "cycles_per_block_with_interface")
        )
        rows.append(
            [
                *(f"`{name}`", _area(ours), whole(luts), _area_ratio(ours, luts)),
                *map(whole, (ours.ffs, registers, ours.cycles_per_block, cycles)),
            ]
        )
    return rows


def beside_tillich(figures: ShippedFigures) -> list[Row]:
    rows: list[Row] = [["Core", "GE", "Paper", "Ratio", "MHz", "Paper", "Cycles a block", "Paper"]]
    for name, paper in tillich().items():
        if not (ours := figures.of(TILLICH_AREA, name).get("tillich")):
            continue
        area = paper.number("area")
        rows.append(
            [
                *(f"`{name}`", _area(ours), whole(area), _area_ratio(ours, area)),
                *(_fmax(ours), number(paper.number("fmax_mhz"), ".1f")),
                *(f"{ours.cycles_per_block:g}", paper["cycles_per_block_core"]),
            ]
        )
    return rows


def in_use(figures: ShippedFigures) -> list[Row]:
    def cell(result: Synthesis | None, score: Callable[[Synthesis], float | None]) -> str:
        figures = (result.slices, result.fmax_mhz, score(result)) if result else [None]
        return " / ".join(map(whole, figures))

    rows: list[Row] = [
        ["Slices / MHz / ...", "`best`: Mbit/s", "`fastest`: ns", "`best-link`: ns on `classic`"]
    ]
    for name in IN_USE:
        at_ports, on_link = (figures.of(each, name) for each in (ROUTED_FIFO, ROUTED_LINK))
        rows.append(
            [
                f"`{name}`",
                cell(at_ports.get("best"), lambda result: result.throughput_mbps),
                cell(at_ports.get("fastest"), lambda result: result.latency_ns),
                cell(on_link.get("best-link"), lambda result: result.latency_ns),
            ]
        )
    return rows


def unmatched(figures: ShippedFigures) -> list[Row]:
    rows: list[Row] = [["Core", "Slices", "MHz", "Mbit/s", "Mbit/s per slice"]]
    for name, _, architecture in (core.partition(":") for core in UNMATCHED):
        if ours := figures.of(ROUTED_FIFO, name).get(architecture):
            sizes = map(whole, (ours.slices, ours.fmax_mhz, ours.throughput_mbps))
            rows.append([f"`{ours.core}`", *sizes, number(ours.throughput_per_area, ".2f")])
    return rows


def on_wide_luts(figures: ShippedFigures) -> list[Row]:
    rows: list[Row] = [["Core", "LUTs", "GMU"]]
    for name in ON_WIDE_LUTS:
        (theirs,) = public_cores(name, "xc7")
        if ours := figures.of(like_public(name, "xc7"), name).get("best"):
            rows.append([f"`{ours.core}`", whole(ours.luts), whole(theirs.luts)])
    return rows


def low_area(figures: ShippedFigures) -> list[Row]:
    rows: list[Row] = [["Core", "LUTs", "Registers", "Block RAMs", "Cycles a block"]]
    for ours in (each for name in FINALISTS for each in figures.of(LOW_AREA, name).values()):
        counts = (ours.luts, ours.ffs, ours.brams, ours.cycles_per_block)
        rows.append([f"`{ours.core}`", *map(whole, counts)])
    return rows


def tools(figures: ShippedFigures) -> list[Row]:
    used = {item for each in figures.results for item in each.tools.items()}
    return [["Tool", "Version"], *sorted(used)]


def _area(result: Synthesis) -> str:
    return whole(result.area) if result.area else str(result.status)


def _area_ratio(ours: Synthesis, theirs: float | None) -> str:
    size = ratio(ours.area, theirs)
    return times(size, is_bad=(size or 0) > AREA_LIMIT)


def _fmax(result: Synthesis) -> str:
    return number(result.fmax_mhz, ".1f") if result.status is Status.OK else str(result.status)


def ratio(ours: float | None, theirs: float | None) -> float | None:
    return ours / theirs if ours and theirs else None


def times(factor: float | None, is_bad: bool = False) -> str:
    text = "-" if factor is None else f"{factor:.2f}x"
    return f"**{text}**" if is_bad else text


def gain(factor: float | None) -> str:
    return times(factor, is_bad=(factor or 1) < 1)


def whole(value: float | None) -> str:
    return number(value, ",.0f")


def number(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)
