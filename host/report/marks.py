"""Drawing one panel of each form. Nothing rests on colour, so that figures print in grey."""

import math
from collections.abc import Sequence
from itertools import cycle
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes

from host.report.placement import place_beside, spread
from host.report.scales import (
    FONT_POINTS,
    in_powers_of_two,
    linear,
    plot_inches,
    scale,
    text_inches,
)
from host.results.chart import Chart, Panel
from host.results.split import SPLIT

LINE_INCHES = 0.165

_MAX_MARKED_POINTS = 20
_MARKERS = "os^Dv<>PXp*hd"
_DASHES = ("-", "--", "-.", ":")
_HATCHES = ("", "////", "", "\\\\\\\\", "....", "xx")
# For helper lines, which must not move the limits.
_FIXED: dict[str, Any] = {"scalex": False, "scaley": False}


def draw_panel(axes: Axes, chart: Chart, panel: Panel, colours: Sequence[str]) -> dict[str, Any]:
    """Returns what the legend must list."""
    keys: list[str] = []
    for each in chart.panels:
        own = [series.key for series in each.series if series.key not in keys]
        # A core has the same look in whatever order it was measured.
        keys += dict.fromkeys(own if each.rows else sorted(own))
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
        line: dict[str, Any] = look | {"marker": ""}
        axes.plot(*np.array(path).T, linewidth=1.1, **line)
        first_marked = 0 if len(xs) <= _MAX_MARKED_POINTS else -1
        marks: dict[str, Any] = look | {"linestyle": ""}
        axes.plot(xs[first_marked:], each.y[first_marked:], markersize=4.5, **marks)
    _scale_lines(axes, panel)
    ends = [(each.x[-1] or 0, each.y[-1]) for each in panel.series]
    shares = _shares(axes, ends)
    heights = spread([y for _, y in shares], LINE_INCHES * 0.92 / plot_inches(axes)[1])
    for each, look, (x, y), level in zip(panel.series, looks, shares, heights):
        beside = 1 + 0.2 / plot_inches(axes)[0]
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
    positive = [each for each in lengths if each]
    if positive and positive[-1] > 20 * positive[(len(positive) - 1) // 2]:
        scale(axes, "x", positive, has_zero=not lengths[0])
        scale(axes, "y", values)
        return
    in_powers_of_two(axes, max(lengths[-1], 1))
    tops = [max(each.y) for each in panel.series]
    scale(axes, "y", values, from_span=10 if max(tops) > 10 * min(tops) else math.inf)


def _curves(axes: Axes, panel: Panel, looks: list[dict[str, Any]]) -> None:
    # Dashes are kept for the thresholds.
    for each, look, line in zip(panel.series, looks, cycle((".-", ".:"))):
        size = 3 if len(each.x) <= 10 * _MAX_MARKED_POINTS else 0
        xs = [x or 0 for x in each.x]
        axes.plot(xs, each.y, line, color=look["color"], lw=1, markersize=size, label=each.label)
    if panel.series[1:]:
        axes.legend(loc="best", fontsize=FONT_POINTS - 1)
    for each in panel.outlines:
        axes.plot([x or 0 for x in each.x], each.y, "--", color="#999", linewidth=1, zorder=1)
    if panel.has_log_x:
        scale(axes, "x", [x for each in panel.series for x in each.x if x], from_span=1)
    else:
        linear(axes, "x")


def _points(axes: Axes, panel: Panel, looks: list[dict[str, Any]]) -> None:
    points = [(each.x[0] or 0, each.y[0]) for each in panel.series]
    for (x, y), each, look in zip(points, panel.series, looks):
        if each.stands_out is not None:
            look = look | {"marker": "o", "markerfacecolor": None if each.stands_out else "none"}
        axes.plot([x], [y], markersize=6, **look)
    for each, dashes in zip(panel.outlines, _DASHES):
        axes.plot([x or 0 for x in each.x], each.y, dashes, color="#999", linewidth=1, zorder=1)
    axes.margins(0.16, 0.1)
    scale(axes, "x", [x for x, _ in points], from_span=3)
    scale(axes, "y", [y for _, y in points], from_span=3)
    width, height = plot_inches(axes)
    names = [each.label for each in panel.series]
    anchors = [(x * width, y * height) for x, y in _shares(axes, points)]
    sizes = [(text_inches(name, FONT_POINTS - 1) + 0.03, LINE_INCHES * 0.8) for name in names]
    boxes = place_beside(anchors, sizes, (width, height))
    for name, look, anchor, box in zip(names, looks, anchors, boxes):
        ink = {"color": look["color"], "transform": axes.transAxes}
        # A text's width differs a little between formats, so it grows away from its point.
        x, y = box.centre
        side = "left" if box.left > anchor[0] else "right" if box.right < anchor[0] else "center"
        x = {"left": box.left, "center": x, "right": box.right}[side]
        text = axes.text(
            x / width, y / height, name, ha=side, va="center", size=FONT_POINTS - 1, **ink
        )
        if panel.outlines:
            # Or the line would strike the name out.
            text.set_bbox({"color": axes.get_facecolor(), "alpha": 0.8, "pad": 0})
        if not box.is_near(anchor):
            x, y = box.nearest(anchor)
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
    digits = 2 if longest < 20 else 0
    for row, end in zip(rows, ends):
        axes.text(end + longest * 0.015, row, f"{end:.{digits}f}", va="center", size=8)
    total_share = (text_inches(f"{longest:.{digits}f}", 8) + 0.1) / plot_inches(axes)[0]
    axes.set_xlim(0, longest / max(1 - total_share, 0.3))
    linear(axes, "x")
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
    scale(axes, "x", [x for each in panel.series for x in each.x if x])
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


def _shares(axes: Axes, points: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    """Where points lie, from 0 to 1 across the axes. This fixes the limits."""
    axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())
    return [(x, y) for x, y in (axes.transScale + axes.transLimits).transform(points)]
