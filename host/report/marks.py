"""Drawing one panel of each form. Nothing rests on colour, so that figures print in grey."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, MultipleLocator, NullLocator

from host.report.placement import place_beside, spread
from host.results.chart import Chart, Panel
from host.results.split import SPLIT

FONT_POINTS = 9
LINE_INCHES = 0.165

_MAX_MARKED_POINTS = 20
_PLAIN = "{x:.8g}"
_MARKERS = "os^Dv<>PXp*hd"
_DASHES = ("-", "--", "-.", ":")
_HATCHES = ("", "////", "", "\\\\\\\\", "....", "xx")


def draw_panel(axes: Axes, chart: Chart, panel: Panel, colours: Sequence[str]) -> dict[str, Any]:
    """Returns what the legend must list."""
    # A core has the same look in whatever order it was measured.
    order: Any = list if chart.panels[0].rows else sorted
    keys = list(dict.fromkeys(k for p in chart.panels for k in order(s.key for s in p.series)))
    looks = [_look(keys.index(each.key), colours) for each in panel.series]
    if chart.form == "bars":
        return _bars(axes, panel, _longest_bar(chart, panel))
    if chart.form == "dots":
        return _dots(axes, panel, looks)
    {"lines": _lines, "points": _points, "curves": _curves}[chart.form](axes, panel, looks)
    return {}


def _look(index: int, colours: Sequence[str]) -> dict[str, Any]:
    return {
        "color": colours[index % len(colours)],
        "marker": _MARKERS[index % len(_MARKERS)],
        "linestyle": _DASHES[index % len(_DASHES)],
        "markerfacecolor": "none" if index % 2 else None,
    }


def _lines(axes: Axes, panel: Panel, looks: list[dict[str, Any]]) -> None:
    """Each line is named at its end, where a legend would send the eye back and forth."""
    for each, look in zip(panel.series, looks):
        xs = [x or 0 for x in each.x]
        path = each.steps.path(xs, each.y) if each.steps else list(zip(xs, each.y))
        axes.plot(*np.array(path).T, linewidth=1.1, **look)[0].set_marker("")
        marked = slice(None if len(xs) <= _MAX_MARKED_POINTS else -1, None)
        axes.plot(xs[marked], each.y[marked], markersize=4.5, **look)[0].set_linestyle("")
    _scale_lines(axes, panel)
    ends = [(each.x[-1] or 0, each.y[-1]) for each in panel.series]
    shares = _shares(axes, ends)
    heights = spread([y for _, y in shares], LINE_INCHES * 0.92 / _inches(axes)[1])
    for each, look, (x, y), level in zip(panel.series, looks, shares, heights):
        beside = 1 + 0.2 / _inches(axes)[0]
        ink = {"color": look["color"], "transform": axes.transAxes}
        axes.plot(
            [x + 0.015, beside - 0.01],
            [y, level],
            lw=0.5,
            alpha=0.7,
            clip_on=False,
            **ink,
            **_FIXED,
        )
        axes.text(beside, level, each.label, va="center", **ink)


def _scale_lines(axes: Axes, panel: Panel) -> None:
    """From zero, so that steps are even. Logarithmic only where that would hide most points."""
    lengths = sorted({x for each in panel.series for x in each.x if x is not None})
    values = [y for each in panel.series for y in (min(each.y), max(each.y))]
    if lengths[0] > 0 and lengths[-1] > 20 * lengths[(len(lengths) - 1) // 2]:
        _logarithmic(axes, "x", lengths)
        _logarithmic(axes, "y", values)
        return
    longest = max(lengths[-1], 1)
    axes.set_xlim(-0.02 * longest, 1.04 * longest)
    axes.xaxis.set_major_locator(MultipleLocator(2 ** max(math.ceil(math.log2(longest / 4)), 0)))
    axes.xaxis.set_major_formatter(_PLAIN)
    tops = [max(each.y) for each in panel.series]
    _logarithmic(axes, "y", values, from_span=10 if max(tops) > 10 * min(tops) else math.inf)


def _curves(axes: Axes, panel: Panel, looks: list[dict[str, Any]]) -> None:
    for each, look in zip(panel.series, looks):
        size = 3 * (len(each.x) <= 10 * _MAX_MARKED_POINTS)
        axes.plot(
            [x or 0 for x in each.x], each.y, ".-", color=look["color"], lw=1, markersize=size
        )
    for each in panel.outlines:
        axes.plot([x or 0 for x in each.x], each.y, "--", color="#999", linewidth=1, zorder=1)
    if panel.has_log_x:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.0f}"))
        axes.xaxis.set_minor_locator(NullLocator())


def _points(axes: Axes, panel: Panel, looks: list[dict[str, Any]]) -> None:
    points = [(each.x[0] or 0, each.y[0]) for each in panel.series]
    for (x, y), look in zip(points, looks):
        axes.plot([x], [y], markersize=6, **look)
    for each, dashes in zip(panel.outlines, _DASHES):
        axes.plot([x or 0 for x in each.x], each.y, dashes, color="#999", linewidth=1, zorder=1)
    axes.margins(0.16, 0.1)
    _logarithmic(axes, "x", [x for x, _ in points], from_span=3)
    _logarithmic(axes, "y", [y for _, y in points], from_span=3)
    width, height = _inches(axes)
    names = [each.label for each in panel.series]
    anchors = [(x * width, y * height) for x, y in _shares(axes, points)]
    sizes = [(text_inches(name, FONT_POINTS - 1) + 0.03, LINE_INCHES * 0.8) for name in names]
    for name, look, anchor, box in zip(
        names, looks, anchors, place_beside(anchors, sizes, (width, height))
    ):
        ink = {"color": look["color"], "transform": axes.transAxes}
        x, y = box.centre
        axes.text(
            x / width, y / height, name, ha="center", va="center", size=FONT_POINTS - 1, **ink
        )
        x, y = box.nearest(anchor)
        if abs(x - anchor[0]) + abs(y - anchor[1]) > 0.08:
            line = [anchor[0] / width, x / width], [anchor[1] / height, y / height]
            axes.plot(*line, linewidth=0.5, **ink, **_FIXED)


def _bars(axes: Axes, panel: Panel, longest: float) -> dict[str, Any]:
    rows, handles = range(len(panel.rows)), {}
    ends = [0.0] * len(rows)
    for each, colour, hatch in zip(panel.series, SPLIT.values(), _HATCHES):
        widths = [x or 0 for x in each.x]
        if any(widths):
            look: Any = {"color": colour, "hatch": hatch, "edgecolor": "#444444", "linewidth": 0.4}
            handles[each.label] = axes.barh(rows, widths, 0.7, ends, **look)
        ends = [end + width for end, width in zip(ends, widths)]
    for row, end in zip(rows, ends):
        axes.text(end + longest * 0.015, row, f"{end:.{2 * (longest < 20)}f}", va="center", size=8)
    axes.set_xlim(0, longest * 1.14)
    axes.xaxis.set_major_locator(MaxNLocator(5))
    _name_rows(axes, panel)
    return handles


def _longest_bar(chart: Chart, panel: Panel) -> float:
    """Panels in one unit share a scale."""
    alike = [each for each in chart.panels if each.x_label == panel.x_label]
    return max(sum(filter(None, bar)) for p in alike for bar in zip(*(s.x for s in p.series)))


def _dots(axes: Axes, panel: Panel, looks: list[dict[str, Any]]) -> dict[str, Any]:
    handles = {}
    for each, look in zip(panel.series, looks):
        values = [x or float("nan") for x in each.x]
        look = look | {"linestyle": "", "markerfacecolor": "none"}
        [handles[each.label]] = axes.plot(values, range(len(values)), markersize=6, **look)
    _logarithmic(axes, "x", [x for each in panel.series for x in each.x if x])
    _name_rows(axes, panel)
    ink, across = matplotlib.rcParams["text.color"], axes.get_yaxis_transform()
    axes.hlines(range(len(panel.rows)), 0, 1, ink, alpha=0.1, transform=across, zorder=0)
    return handles


def _name_rows(axes: Axes, panel: Panel) -> None:
    # Plain texts, because a tick costs several times as much to draw.
    axes.set(yticks=[], ylim=(len(panel.rows) - 0.4, -0.6))
    across = axes.get_yaxis_transform()
    for row, name in enumerate(panel.rows):
        axes.text(-0.015, row, name, ha="right", va="center", transform=across)


def _logarithmic(axes: Axes, name: str, values: Sequence[float], from_span: float = 10) -> None:
    """A logarithmic axis with plain numbers on it, or for close values a linear one from 0."""
    axis = axes.xaxis if name == "x" else axes.yaxis
    span = max(values) / min(values) if values and min(values) > 0 else 0
    if span < from_span:
        axes.set(**{f"{name}lim": (0, 1.12 * max(values, default=1))})
        axis.set_major_locator(MaxNLocator(4 if name == "x" else 6, steps=[1, 2, 2.5, 5, 10]))
    else:
        axes.set(**{f"{name}scale": "log"})
        marks = (1, 2, 5) if span < (40 if name == "x" else 300) else (1, 3) if span < 300 else (1,)
        axis.set_major_locator(LogLocator(subs=marks, numticks=20))
        axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(_PLAIN)


# For helper lines, which must not move the limits.
_FIXED: dict[str, Any] = {"scalex": False, "scaley": False}


def _shares(axes: Axes, points: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    """Where points lie, from 0 to 1 across the axes. This fixes the limits."""
    axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())
    return [(x, y) for x, y in (axes.transScale + axes.transLimits).transform(points)]


def _inches(axes: Axes) -> tuple[float, float]:
    return axes.bbox.width / axes.figure.dpi, axes.bbox.height / axes.figure.dpi


@lru_cache(4096)
def text_inches(text: str, points: float) -> float:
    font = FontProperties(size=points)
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] / 72
