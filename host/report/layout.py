"""Where the title, the legend, the panels and the note of a chart go. All sizes are in inches.

A fixed layout draws twice as fast as one that matplotlib works out.
"""

import math
import textwrap
from collections.abc import Iterable
from dataclasses import replace

from host.report.marks import LINE_INCHES
from host.report.scales import FONT_POINTS, number, text_inches
from host.results.chart import Chart, Panel

_NOTE_CHARACTER = 0.06
_ABOVE_PANEL, _BELOW_PANEL, _AXIS = 0.32, 0.52, 0.72
# Beside another panel, a plot needs this width, and has room for so many named points.
_LEAST_PLOT, _FEW_POINTS = 1.5, 8
TITLE_POINTS, _TITLE_LINE = 11, 0.2
# More lines than this cannot be told apart in one panel.
_MOST_LINES = 14


def uncrowded(chart: Chart) -> Chart:
    """Lines get further panels if some go much farther than the rest, or if there are many."""
    if chart.form != "lines":
        return chart
    panels = chart.with_long_lines_apart().panels
    return replace(chart, panels=[part for each in panels for part in _by_height(each)])


def _by_height(panel: Panel) -> list[Panel]:
    total = len(panel.series)
    if total <= _MOST_LINES:
        return [panel]
    ranked = sorted(panel.series, key=lambda each: each.y[-1])
    size = math.ceil(total / math.ceil(total / _MOST_LINES))
    parts = []
    for start in range(0, total, size):
        own = ranked[start : start + size]
        title = f"{panel.title}: {start + 1} to {start + len(own)} of {total}, from the lowest"
        parts.append(replace(panel, title=title, series=own))
    return parts


def least_height(chart: Chart, width_inches: float) -> float:
    return sum(_margins(chart, width_inches)) + sum(_row_heights(chart, width_inches))


def _row_heights(chart: Chart, width: float) -> list[float]:
    """The least that each row of panels needs."""
    columns, heights = _columns(chart, width), []
    for start in range(0, len(chart.panels), columns):
        entries = max(len(each.rows or each.series) for each in chart.panels[start:][:columns])
        plot = {
            "lines": max(2.2, entries * LINE_INCHES * 1.1),
            "curves": 2.2,
            "points": max(2.4, math.sqrt(entries * columns) * 0.6, min(entries / width, 7)),
        }.get(chart.form, max(0.8, entries * LINE_INCHES * 1.3))
        heights.append(plot + _ABOVE_PANEL + _BELOW_PANEL)
    return heights


def _columns(chart: Chart, width: float) -> int:
    """Two, unless names, titles or many points need the whole width. Curves come in pairs."""
    left, right = _sides(chart)
    titles = max(text_inches(each.title, FONT_POINTS + 1) for each in chart.panels)
    is_crowded = chart.form == "points" and any(len(p.series) > _FEW_POINTS for p in chart.panels)
    # Beside a much longer list, a short one's bars would be stretched.
    rows = [len(each.rows) for each in chart.panels]
    is_uneven = max(rows) > 2 * min(rows)
    is_narrow = left + max(right + _LEAST_PLOT, titles) <= width / 2
    fits = is_narrow and not is_crowded and not is_uneven
    return min(len(chart.panels), 2 if fits or chart.form == "curves" else 1)


def _sides(chart: Chart) -> tuple[float, float]:
    """Room left and right of each plot, for names and for the numbers on the axes."""

    def widest(texts: Iterable[str]) -> float:
        return max((text_inches(each, FONT_POINTS) for each in texts), default=0)

    series = [each for panel in chart.panels for each in panel.series]
    longest = max((x for each in series for x in each.x if x), default=0)
    last_tick = max(widest([number(round(2 * longest))]) / 2 + 0.03, 0.2)
    if chart.panels[0].rows:
        return widest(name for each in chart.panels for name in each.rows) + 0.25, last_tick
    highest = max((abs(y) for each in series for y in each.y if math.isfinite(y)), default=0)
    left = max(widest([number(round(2 * highest))]) + 0.4, _AXIS)
    return left, widest(e.label for e in series) + 0.3 if chart.form == "lines" else last_tick


def legend_grid(chart: Chart, width: float) -> tuple[int, int]:
    """Its rows and columns."""
    entries = [text_inches(each, FONT_POINTS) + 0.52 for each in legend_names(chart)]
    fitting = len(entries) if sum(entries) < width - 0.1 else min(int(width / max(entries)), 5)
    columns = max(fitting, 1)
    return math.ceil(len(entries) / columns), columns


def legend_names(chart: Chart) -> list[str]:
    """In the order of the series, without those that show nothing."""
    series = [each for panel in chart.panels if panel.rows for each in panel.series]
    shown = {each.label for each in series if any(each.x)}
    return [name for name in dict.fromkeys(each.label for each in series) if name in shown]


def _margins(chart: Chart, width: float) -> tuple[float, float]:
    """Room for the title and the legend, and for the note."""
    note_lines = len(wrapped_note(chart.note, width).splitlines())
    above = title_inches(chart, width) + legend_grid(chart, width)[0] * 0.22
    return above, 0.08 + 0.14 * note_lines


def wrapped_title(chart: Chart, width: float) -> str:
    return textwrap.fill(chart.title, int(width * 9))


def title_inches(chart: Chart, width: float) -> float:
    return (
        0.14 + _TITLE_LINE * len(wrapped_title(chart, width).splitlines()) if chart.title else 0.06
    )


def panel_boxes(
    chart: Chart, width: float, height: float
) -> list[tuple[float, float, float, float]]:
    columns, least = _columns(chart, width), _row_heights(chart, width)
    (above, below), (left, right) = _margins(chart, width), _sides(chart)
    heights = [each * (height - above - below) / sum(least) for each in least]
    boxes = []
    for index in range(len(chart.panels)):
        row, column = divmod(index, columns)
        boxes.append(
            (
                (column * width / columns + left) / width,
                (height - above - sum(heights[: row + 1]) + _BELOW_PANEL) / height,
                max(width / columns - left - right, 0.2) / width,
                max(heights[row] - _ABOVE_PANEL - _BELOW_PANEL, 0.2) / height,
            )
        )
    return boxes


def wrapped_note(note: str, width: float) -> str:
    return textwrap.fill(
        note, max(int((width - 0.2) / _NOTE_CHARACTER), 20), break_on_hyphens=False
    )
