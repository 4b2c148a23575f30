"""Drawing a `Chart` with matplotlib."""

import math
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import replace
from io import BytesIO
from typing import Any, NamedTuple

import matplotlib
from matplotlib.figure import Figure

from host.report.hover import Spot, spots
from host.report.marks import LINE_INCHES, draw_panel
from host.report.scales import FONT_POINTS, number, text_inches
from host.results.chart import Chart, Panel

WIDTH_INCHES = 9
PAPER_INCHES = 7
# Of a page's height, with room for a caption.
_PAGE_INCHES = 8.5

# Sizes in inches. A fixed layout draws twice as fast as one that matplotlib works out.
_NOTE_CHARACTER = 0.06
_ABOVE_PANEL, _BELOW_PANEL, _AXIS = 0.32, 0.52, 0.72
_MAX_LABEL_CHARACTERS = 44
# Beside another panel, a plot needs this width, and has room for so many named points.
_LEAST_PLOT, _FEW_POINTS = 1.5, 8
_TITLE_POINTS, _TITLE_LINE = 11, 0.2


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
    chart = chart.with_long_lines_apart()
    short = replace(chart.with_short_names(_MAX_LABEL_CHARACTERS), note=caption(chart))
    return _picture(chart, short, form, theme, inches, dpi)


def image(chart: Chart, form: str) -> bytes:
    return picture(chart, form).data


def for_a_paper(chart: Chart) -> bytes:
    """A PDF as wide as a page's text, without the title and the note: the caption has them."""
    chart = chart.with_long_lines_apart()
    bare = replace(chart.with_short_names(_MAX_LABEL_CHARACTERS), title="", note="")
    return _picture(chart, bare, "pdf", LIGHT, (PAPER_INCHES, 0), 150).data


def pages(chart: Chart) -> list[Chart]:
    """For LaTeX, which would shrink a tall figure until nobody could read it."""

    def fits(panels: list[Panel]) -> bool:
        bare = replace(chart, panels=panels, title="", note="").with_long_lines_apart()
        return _least_height(bare, PAPER_INCHES) <= _PAGE_INCHES

    groups: list[list[Panel]] = []
    for panel in chart.panels:
        if groups and fits([*groups[-1], panel]):
            groups[-1].append(panel)
        else:
            groups.append([panel])
    later = replace(chart, title=f"{chart.title} (continued)", note="")
    return [
        replace(later, name=f"{chart.name}-page{number}", panels=panels)
        if number > 1
        else replace(chart, panels=panels)
        for number, panels in enumerate(groups, 1)
    ]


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
        figure.text(
            0.1 / width,
            1 - 0.1 / height,
            _title(chart, width),
            va="top",
            size=_TITLE_POINTS,
            weight="bold",
        )
        figure.text(0.1 / width, 0.08 / height, _wrapped(chart.note, width), size=FONT_POINTS - 1)
        handles: dict[str, Any] = {}
        for panel, box in zip(chart.panels, _boxes(chart, width, height)):
            axes = figure.add_axes(box)
            axes.set(xlabel=panel.x_label, ylabel=panel.y_label)
            axes.set_title(panel.title, loc="left", size=FONT_POINTS + 1, y=1)
            axes.grid(axis="x" if chart.form == "bars" else "both", color=theme.ink, alpha=0.12)
            axes.tick_params(colors=theme.ink, labelsize=FONT_POINTS)
            handles |= draw_panel(axes, chart, panel, theme.colours)
        if names := _legend_names(chart):
            figure.legend(
                [handles[each] for each in names],
                names,
                loc="upper left",
                bbox_to_anchor=(0.02 / width, 1 - (_title_inches(chart, width) - 0.06) / height),
                ncols=_legend_grid(chart, width)[1],
                frameon=False,
                columnspacing=1.2,
            )


def _columns(chart: Chart, width: float) -> int:
    """Two, unless names, titles or many points need the whole width. Curves come in pairs."""
    left, right = _sides(chart)
    titles = max(text_inches(each.title, FONT_POINTS + 1) for each in chart.panels)
    is_crowded = chart.form == "points" and any(len(p.series) > _FEW_POINTS for p in chart.panels)
    fits = left + max(right + _LEAST_PLOT, titles) <= width / 2 and not is_crowded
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


def _legend_grid(chart: Chart, width: float) -> tuple[int, int]:
    """Its rows and columns."""
    entries = [text_inches(each, FONT_POINTS) + 0.52 for each in _legend_names(chart)]
    fitting = len(entries) if sum(entries) < width - 0.1 else min(int(width / max(entries)), 5)
    columns = max(fitting, 1)
    return -(-len(entries) // columns), columns


def _legend_names(chart: Chart) -> list[str]:
    """In the order of the series, without those that show nothing."""
    series = [each for panel in chart.panels if panel.rows for each in panel.series]
    shown = {each.label for each in series if any(each.x)}
    return [name for name in dict.fromkeys(each.label for each in series) if name in shown]


def _margins(chart: Chart, width: float) -> tuple[float, float]:
    """Room for the title and the legend, and for the note."""
    note_lines = len(_wrapped(chart.note, width).splitlines())
    above = _title_inches(chart, width) + _legend_grid(chart, width)[0] * 0.22
    return above, 0.08 + 0.14 * note_lines


def _title(chart: Chart, width: float) -> str:
    return textwrap.fill(chart.title, int(width * 9))


def _title_inches(chart: Chart, width: float) -> float:
    return 0.14 + _TITLE_LINE * len(_title(chart, width).splitlines()) if chart.title else 0.06


def _boxes(chart: Chart, width: float, height: float) -> list[tuple[float, float, float, float]]:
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


def _wrapped(note: str, width: float) -> str:
    return textwrap.fill(note, max(int((width - 0.2) / _NOTE_CHARACTER), 20))
