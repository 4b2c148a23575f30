"""Drawing a `Chart` with matplotlib."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from io import BytesIO
from typing import Any, NamedTuple

import matplotlib
from matplotlib.figure import Figure

from host.report.hover import Spot, spots
from host.report.marks import FONT_POINTS, LINE_INCHES, draw_panel, text_inches
from host.results.chart import Chart

WIDTH_INCHES = 9
PAPER_INCHES = 7

# Sizes in inches. A fixed layout draws twice as fast as one that matplotlib works out.
_NOTE_CHARACTER = 0.06
_ABOVE_PANEL, _BELOW_PANEL, _AXIS = 0.32, 0.52, 0.72
_MAX_LABEL_CHARACTERS = 30


class Theme(NamedTuple):
    paper: str
    ink: str
    colours: Sequence[str]


LIGHT = Theme(
    "white", "#1a1a1a", ["#0b5fa5", "#c4500a", "#0a7d55", "#a23a7c", "#555", "#8a6d00", "#5b4fc4"]
)
DARK = Theme(
    "#242424", "#e8e8e8", ["#6cb6ff", "#ffa159", "#4fd1a0", "#f08cc8", "#bbb", "#e6cc52", "#aca2ff"]
)


class Picture(NamedTuple):
    """An image file, its size, and the values that it shows."""

    data: bytes
    inches: tuple[float, float]
    spots: list[Spot]


def picture(
    chart: Chart,
    form: str,
    theme: Theme = LIGHT,
    inches: tuple[float, float] = (WIDTH_INCHES, 0),
    dpi: float = 150,
) -> Picture:
    """The chart as an `svg`, `pdf` or `png` file. It is made taller if it needs the room."""
    short = replace(chart.with_short_names(_MAX_LABEL_CHARACTERS), note=caption(chart))
    return _picture(chart, short, form, theme, inches, dpi)


def image(chart: Chart, form: str) -> bytes:
    return picture(chart, form).data


def for_a_paper(chart: Chart) -> bytes:
    """A PDF as wide as a page's text, without the title and the note: the caption has them."""
    bare = replace(chart.with_short_names(_MAX_LABEL_CHARACTERS), title="", note="")
    return _picture(chart, bare, "pdf", LIGHT, (PAPER_INCHES, 0), 150).data


def caption(chart: Chart) -> str:
    """With the full form of each name that the picture cuts short."""
    return chart.with_short_names(_MAX_LABEL_CHARACTERS).caption


def _picture(
    chart: Chart, drawn: Chart, form: str, theme: Theme, inches: tuple[float, float], dpi: float
) -> Picture:
    size = inches[0], max(inches[1], _least_height(drawn, inches[0]))
    figure = Figure(size)
    _draw(figure, drawn, theme)
    # Without a date and with fixed ids, the same results give the same file.
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(form)
    with matplotlib.rc_context({"svg.hashsalt": chart.name, "pdf.fonttype": 42}), BytesIO() as file:
        figure.savefig(file, format=form, dpi=dpi, metadata=undated)
        return Picture(file.getvalue(), size, spots(chart, figure))


def _least_height(chart: Chart, width_inches: float) -> float:
    entries = max(len(panel.rows or panel.series) for panel in chart.panels)
    plot = {
        "lines": max(2.2, entries * LINE_INCHES * 1.1),
        "curves": 2.2,
        "points": max(2.4, math.sqrt(entries) * 0.8),
    }.get(chart.form, max(0.8, entries * LINE_INCHES * 1.3))
    above, below = _margins(chart, width_inches)
    return above + below + _grid(chart)[0] * (plot + _ABOVE_PANEL + _BELOW_PANEL)


def _draw(figure: Figure, chart: Chart, theme: Theme) -> None:
    inked = ("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color")
    style: Any = dict.fromkeys(inked, theme.ink) | {
        "font.size": FONT_POINTS,
        "axes.facecolor": theme.paper,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "hatch.linewidth": 0.5,
        # A core's name is text, whatever dollar signs it has.
        "text.parse_math": False,
        "text.usetex": False,
    }
    figure.set_facecolor(theme.paper)
    width, height = figure.get_size_inches()
    with matplotlib.rc_context(style):
        figure.text(0.1 / width, 1 - 0.1 / height, chart.title, va="top", size=11, weight="bold")
        figure.text(0.1 / width, 0.08 / height, _wrapped(chart.note, width), size=FONT_POINTS - 1)
        handles: dict[str, Any] = {}
        for panel, box in zip(chart.panels, _boxes(chart, width, height)):
            axes = figure.add_axes(box)
            axes.set(xlabel=panel.x_label, ylabel=panel.y_label)
            axes.set_title(panel.title, loc="left", size=FONT_POINTS + 1, y=1)
            axes.grid(axis="x" if chart.form == "bars" else "both", color=theme.ink, alpha=0.12)
            axes.tick_params(colors=theme.ink, labelsize=FONT_POINTS)
            handles |= draw_panel(axes, chart, panel, theme.colours)
        if handles:
            figure.legend(
                handles.values(),
                handles,
                loc="upper left",
                bbox_to_anchor=(0.02 / width, 1 - (_title_inches(chart) - 0.06) / height),
                ncols=5,
                frameon=False,
                columnspacing=1.2,
            )


def _grid(chart: Chart) -> tuple[int, int]:
    columns = min(len(chart.panels), 2)
    return -(-len(chart.panels) // columns), columns


def _margins(chart: Chart, width: float) -> tuple[float, float]:
    """Room for the title and the legend, and for the note."""
    entries = len(chart.panels[0].series) if chart.panels[0].rows else 0
    note_lines = len(_wrapped(chart.note, width).splitlines())
    return _title_inches(chart) + -(-entries // 5) * 0.22, 0.08 + 0.14 * note_lines


def _title_inches(chart: Chart) -> float:
    return 0.34 if chart.title else 0.06


def _boxes(chart: Chart, width: float, height: float) -> list[tuple[float, float, float, float]]:
    rows, columns = _grid(chart)
    above, below = _margins(chart, width)
    cell_width, cell_height = width / columns, (height - above - below) / rows
    names = [name for p in chart.panels for name in p.rows or [s.label for s in p.series]]
    labels = min(max(text_inches(name, FONT_POINTS) for name in names) + 0.25, cell_width / 2)
    left = labels if chart.panels[0].rows else _AXIS
    right = labels + 0.05 if chart.form == "lines" else 0.2
    return [
        (
            (index % columns * cell_width + left) / width,
            (height - above - (index // columns + 1) * cell_height + _BELOW_PANEL) / height,
            max(cell_width - left - right, 0.2) / width,
            max(cell_height - _ABOVE_PANEL - _BELOW_PANEL, 0.2) / height,
        )
        for index in range(len(chart.panels))
    ]


def _wrapped(note: str, width: float) -> str:
    return textwrap.fill(note, max(int((width - 0.2) / _NOTE_CHARACTER), 20))
