"""Throughput against area for each finalist, with the Pareto front."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from benchmarks.synthesis_plan import ASIC_FIFO, FINALISTS, ROUTED_FIFO
from benchmarks.synthesis_public import public_cores
from benchmarks.synthesis_tables import ShippedFigures
from host.measurement import Scope
from host.report.drawing import picture
from host.results.chart import Chart, Panel, Series
from host.synthesis import Request, Synthesis

SIZE_INCHES = (9, 5)
# On ECP5 a core is plotted in each scope in which it was routed.
VIEWS = {
    "0.18 µm, before layout": [ASIC_FIFO],
    "ECP5, routed": [ROUTED_FIFO, Request("ecp5", Scope.AXIS)],
}
NOTE = (
    "One long message, no block RAM or DSPs. Scope fifo, or axis where it says that a core pads. "
    "The line is the Pareto front of our cores."
)

Point = tuple[float, float]


def write_plots(results: Sequence[Synthesis], folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    figures = ShippedFigures(results)
    for name in FINALISTS:
        panels = []
        for title, requests in VIEWS.items():
            found = [each for request in requests for each in figures.of(request, name).values()]
            if timed := [each for each in found if each.fmax_mhz]:
                panels.append(_panel(title, timed))
        if not panels:
            continue
        chart = Chart(name, f"{name}: throughput against area", "points", panels, NOTE)
        (folder / f"{name}.svg").write_bytes(picture(chart, "svg", inches=SIZE_INCHES).data)


def pareto_front(points: Iterable[Point]) -> list[Point]:
    """The points (area, throughput) that no other beats in both, smallest first."""
    front: list[Point] = []
    for area, mbps in sorted(points, key=lambda point: (point[0], -point[1])):
        if not front or mbps > front[-1][1]:
            front.append((area, mbps))
    return front


def _point(result: Synthesis) -> Point:
    assert result.area and result.throughput_mbps
    return result.area, result.throughput_mbps


def _panel(title: str, results: Sequence[Synthesis]) -> Panel:
    # Several names may stand for one design.
    aliases = defaultdict(list)
    for each in results:
        aliases[_point(each), each.pads].append(each.core.partition(":")[2])
    series = []
    for ((area, mbps), pads), names in aliases.items():
        label = " = ".join(names[:2]) + (", pads" if pads else "")
        series.append(Series(label, label, [area], [mbps]))
    for public in public_cores(results[0].algorithm, results[0].target):
        label = public.label + (", pads" if public.pads else "")
        series.append(Series(label, label, [public.area], [public.throughput_mbps]))
    front = Series("front", "front", *zip(*pareto_front(map(_point, results))))
    axes = f"Area ({results[0].area_unit}s)", "Throughput (Mbit/s)"
    return Panel(title, *axes, series, outlines=[front])
