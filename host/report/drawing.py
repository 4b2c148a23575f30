"""Drawing a `Chart` with matplotlib."""

from collections.abc import Sequence
from dataclasses import replace
from io import BytesIO
from typing import Any, NamedTuple

import matplotlib
from matplotlib.figure import Figure

from host.report import layout
from host.report.hover import Spot, spots
from host.report.marks import draw_panel
from host.report.scales import FONT_POINTS
from host.results.chart import Chart, Panel

WIDTH_INCHES = 9
PAPER_INCHES = 7
# Of a page's height, with room for a caption.
_PAGE_INCHES = 8.5
_MAX_LABEL_CHARACTERS = 44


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
    chart = layout.uncrowded(chart)
    short = replace(chart.with_short_names(_MAX_LABEL_CHARACTERS), note=caption(chart))
    return _picture(chart, short, form, theme, inches, dpi)


def image(chart: Chart, form: str) -> bytes:
    return picture(chart, form).data


def for_a_paper(page: Chart) -> bytes:
    """One of `pages`, as a PDF as wide as a page's text. Its caption has the title and the note."""
    return _picture(page, _bare(page), "pdf", LIGHT, (PAPER_INCHES, 0), 150).data


def pages(chart: Chart) -> list[Chart]:
    """For LaTeX, which would shrink a tall figure until nobody could read it."""

    def fits(panels: list[Panel]) -> bool:
        page = _bare(replace(chart, panels=panels))
        return layout.least_height(page, PAPER_INCHES) <= _PAGE_INCHES

    groups: list[list[Panel]] = []
    for panel in layout.uncrowded(chart).panels:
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


def _bare(chart: Chart) -> Chart:
    return replace(chart.with_short_names(_MAX_LABEL_CHARACTERS), title="", note="")


def _picture(
    chart: Chart, drawn: Chart, form: str, theme: Theme, inches: tuple[float, float], dpi: float
) -> Picture:
    size = inches[0], max(inches[1], layout.least_height(drawn, inches[0]))
    figure = Figure(size)
    _draw(figure, drawn, theme)
    # Without a date and with fixed ids, the same results give the same file.
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(form)
    with matplotlib.rc_context({"svg.hashsalt": chart.name, "pdf.fonttype": 42}), BytesIO() as file:
        figure.savefig(file, format=form, dpi=dpi, metadata=undated)
        return Picture(file.getvalue(), size, spots(chart, figure))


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
            layout.wrapped_title(chart, width),
            va="top",
            size=layout.TITLE_POINTS,
            weight="bold",
        )
        figure.text(
            0.1 / width, 0.08 / height, layout.wrapped_note(chart.note, width), size=FONT_POINTS - 1
        )
        handles: dict[str, Any] = {}
        for panel, box in zip(chart.panels, layout.panel_boxes(chart, width, height)):
            axes = figure.add_axes(box)
            axes.set(xlabel=panel.x_label, ylabel=panel.y_label)
            axes.set_title(panel.title, loc="left", size=FONT_POINTS + 1, y=1)
            axes.grid(axis="x" if chart.form == "bars" else "both", color=theme.ink, alpha=0.12)
            axes.tick_params(colors=theme.ink, labelsize=FONT_POINTS)
            handles |= draw_panel(axes, chart, panel, theme.colours)
        if names := layout.legend_names(chart):
            figure.legend(
                [handles[each] for each in names],
                names,
                loc="upper left",
                bbox_to_anchor=(
                    0.02 / width,
                    1 - (layout.title_inches(chart, width) - 0.06) / height,
                ),
                ncols=layout.legend_grid(chart, width)[1],
                frameon=False,
                columnspacing=1.2,
            )
