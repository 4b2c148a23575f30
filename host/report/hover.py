"""Where a drawn chart has its values, so that the window and the web page can show them."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from host.results.chart import Chart, Panel
from host.results.table import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from matplotlib.transforms import Transform

_REACH_INCHES = 0.07
# Of the points of a line within this width, one is listed.
_GRAIN_INCHES = 0.02


class Spot(NamedTuple):
    """A box, by its centre and size in inches from the picture's top left corner."""

    x: float
    y: float
    width: float
    height: float
    text: str


def spot_at(spots: Sequence[Spot], x: float, y: float) -> Spot | None:
    under = (e for e in spots if 2 * abs(e.x - x) <= e.width and 2 * abs(e.y - y) <= e.height)
    return min(under, key=lambda each: math.hypot(each.x - x, each.y - y), default=None)


def spots(chart: Chart, figure: Figure) -> list[Spot]:
    """Marks that hide each other share one spot."""
    texts: dict[tuple[float, ...], list[str]] = defaultdict(list)
    height = figure.get_size_inches()[1]
    for panel, axes in zip(chart.panels, figure.axes):
        find = {"bars": _bars, "dots": _dots, "curves": _curves}.get(chart.form, _points)
        for x, y, *size, text in find(panel, axes.transData - figure.dpi_scale_trans):
            texts[tuple(round(float(n), 2) for n in (x, height - y, *size))].append(text)
    return [Spot(x, y, w, h, "\n".join(lines)) for (x, y, w, h), lines in texts.items()]


_Found = Iterator[tuple[float, float, float, float, str]]


def _points(panel: Panel, to_inches: Transform) -> _Found:
    # Imported here, so that the window opens without it.
    import numpy as np

    for each in panel.series:
        places = to_inches.transform(np.array([each.x, each.y], float).T)
        # The value farthest from zero stands for its neighbours, so no peak is lost.
        order = np.argsort(-np.abs(each.y), kind="stable")
        order = order[np.isfinite(places[order]).all(axis=1)]
        _, firsts = np.unique(places[order, 0] // _GRAIN_INCHES, return_index=True)
        for index in order[firsts]:
            values = _value(panel.x_label, each.x[index]), _value(panel.y_label, each.y[index])
            yield _mark(places[index], f"{each.label}: {', '.join(values)}")


def _curves(panel: Panel, to_inches: Transform) -> _Found:
    """A curve has no name beside it, so its panel's title stands for it."""
    named = [replace(each, label=panel.title) for each in panel.series]
    return _points(replace(panel, series=named), to_inches)


def _dots(panel: Panel, to_inches: Transform) -> _Found:
    for each in panel.series:
        for row, (name, x) in enumerate(zip(panel.rows, each.x)):
            if x:
                text = f"{name}, {each.label}: {_value(panel.x_label, x)}"
                yield _mark(to_inches.transform((x, row)).tolist(), text)


def _bars(panel: Panel, to_inches: Transform) -> _Found:
    for row, name in enumerate(panel.rows):
        start, total = 0.0, sum(each.x[row] or 0 for each in panel.series)
        for each in panel.series:
            if part := each.x[row]:
                corners = to_inches.transform([(start, row - 0.5), (start + part, row + 0.5)])
                (x, y), (width, height) = corners.mean(0), abs(corners[1] - corners[0])
                share = _value(panel.x_label, part) if "(" in panel.x_label else _number(part)
                text = f"{name}, {each.label}: {share} of {_number(total)}"
                yield x, y, width, height, printable(text)
                start += part


def _mark(place: Sequence[float], text: str) -> tuple[float, float, float, float, str]:
    return place[0], place[1], 2 * _REACH_INCHES, 2 * _REACH_INCHES, printable(text)


def _value(axis: str, value: float | None) -> str:
    """`Latency (µs)` gives `5.31 µs`."""
    name, _, unit = axis.partition(" (")
    number = _number(value or 0)
    return f"{number} {unit[:-1]}" if unit.endswith(")") else f"{name} = {number}"


def _number(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"
