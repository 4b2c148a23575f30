"""A figure as plain data. `drawing.py` draws it, for reports and for the GUI alike."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median_low
from typing import Literal

from host.results.notes import listing
from host.results.steps import Steps
from host.results.table import printable
from protocol.errors import InputError

REFERENCE = "sha256"
# A line that goes this many times as far as most others would crush them against the axis.
_CRUSHING = 3


@dataclass(frozen=True)
class Series:
    """Series with one `key` are drawn alike in every panel. A panel with `rows` has no `y`."""

    label: str
    key: str
    x: Sequence[float | None]
    y: Sequence[float] = ()
    # For a line that rises block by block.
    steps: Steps | None = None
    # For a point: a filled mark or a hollow one, where that has a meaning.
    stands_out: bool | None = None


@dataclass(frozen=True)
class Panel:
    """`rows` are the categories of bars and dots; each series then has an `x` for each row."""

    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    rows: Sequence[str] = ()
    # Grey lines under a panel of points or curves, such as a Pareto front or a threshold.
    outlines: Sequence[Series] = ()
    # For curves, which otherwise have linear axes. Their y may be negative, and NaN leaves a gap.
    has_log_x: bool = False


@dataclass(frozen=True)
class Chart:
    name: str
    title: str
    form: Literal["lines", "points", "bars", "dots", "curves"]
    panels: Sequence[Panel]
    note: str

    def normalised(self) -> "Chart":
        """Relative to SHA-256 in each panel. A panel that has no SHA-256 keeps its units."""
        panels = [self._relative(panel) or panel for panel in self.panels]
        lost = [
            each.label
            for before, after in zip(self.panels, panels)
            for each in before.series
            if each.label not in {kept.label for kept in after.series}
        ]
        note = self.note + listing("Left out, with no length in common with SHA-256", lost)
        return replace(self, panels=panels, note=note)

    @property
    def caption(self) -> str:
        """The note, and what it takes to read the lines."""
        if any(each.steps for panel in self.panels for each in panel.series):
            return f"{self.note.strip()} Steps between lengths are derived."
        return self.note.strip()

    def with_long_lines_apart(self) -> "Chart":
        """A panel ends where most of its lines do. Those that go on have another panel too."""
        if self.form != "lines":
            return self
        return replace(self, panels=[part for each in self.panels for part in _by_reach(each)])

    def with_short_names(self, limit: int) -> "Chart":
        """Names that then look alike get a number, and the note has them in full."""
        names = [n for p in self.panels for n in (*p.rows, *(s.label for s in p.series))]
        half, note = limit // 2, self.note
        short = {
            n: printable(n if len(n) <= limit else f"{n[:half]}…{n[1 - half :]}") for n in names
        }
        uses = Counter(short.values())
        for number, name in enumerate([n for n in short if uses[short[n]] > 1], 1):
            short[name] += f" [{number}]"
            note += f" [{number}] {name}."
        panels = [
            replace(
                panel,
                title=printable(panel.title),
                x_label=printable(panel.x_label),
                y_label=printable(panel.y_label),
                rows=[short[name] for name in panel.rows],
                series=[replace(each, label=short[each.label]) for each in panel.series],
            )
            for panel in self.panels
        ]
        return replace(self, title=printable(self.title), panels=panels, note=printable(note))

    def _relative(self, panel: Panel) -> Panel | None:
        names = panel.rows or [each.key for each in panel.series]
        found = [(name, n) for n, name in enumerate(names) if _is_reference(name)]
        if not found:
            return None
        # The shortest name is the plainest core, and never an earlier design of it.
        name, index = min(found, key=lambda each: (len(each[0]), each))

        def label(text: str) -> str:
            return f"{text.partition(' (')[0]}, relative to {name}"

        if panel.rows:
            series = _rows_relative(panel.series, index, is_stacked=self.form == "bars")
            return replace(panel, x_label=label(panel.x_label), series=series)
        base = panel.series[index]
        if self.form == "points":
            series = [
                replace(each, x=[(each.x[0] or 0) / (base.x[0] or 1)], y=[each.y[0] / base.y[0]])
                for each in panel.series
            ]
            return Panel(panel.title, label(panel.x_label), label(panel.y_label), series)
        lines = (_line_relative(each, base) for each in panel.series)
        return replace(panel, y_label=label(panel.y_label), series=[e for e in lines if e.x])


def normalised(charts: Sequence[Chart]) -> list[Chart]:
    relative = [chart.normalised() for chart in charts]
    if charts and relative == list(charts):
        raise InputError(f"Normalising needs results of SHA-256: `checker latency {REFERENCE}`.")
    return relative


def _rows_relative(series: Sequence[Series], row: int, is_stacked: bool) -> list[Series]:
    """The unit of stacked bars is the row's whole bar."""
    units = [each.x[row] for each in series]
    if is_stacked:
        units = [sum(filter(None, units))] * len(units)
    return [
        replace(each, x=[x / unit if unit and x is not None else None for x in each.x])
        for each, unit in zip(series, units)
    ]


def _line_relative(line: Series, base: Series) -> Series:
    """A ratio steps at the blocks of both cores, so only its points are known."""
    units = dict(zip(base.x, base.y))
    ratios = {x: y / units[x] for x, y in zip(line.x, line.y) if x in units}
    return Series(line.label, line.key, list(ratios), list(ratios.values()))


def _by_reach(panel: Panel) -> list[Panel]:
    ends = sorted(each.x[-1] or 0 for each in panel.series)
    usual = median_low([end for end in ends if end] or [0])
    reach = max(end for end in ends if end <= _CRUSHING * usual)
    if reach == ends[-1]:
        return [panel]
    near = [
        replace(each, x=each.x[:count], y=each.y[:count])
        for each in panel.series
        if (count := bisect_right(each.x, reach, key=lambda x: x or 0))
    ]
    far = [each for each in panel.series if (each.x[-1] or 0) > reach]
    title = f"{panel.title}: the longer sweeps"
    return [replace(panel, series=near), replace(panel, title=title, series=far)]


def _is_reference(label: str) -> bool:
    return label.replace(":", " ").partition(" ")[0] == REFERENCE
