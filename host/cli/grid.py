"""Fitting a table to the terminal's width. A row's figures always stay together."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

_GAP, _CLOSE_GAP = 2, 1
_ONE_LINE_HEADING = 10
# Text that is wider than this may fold.
_PROSE = 32
_INDENT = "  "


@dataclass(frozen=True)
class GridColumn:
    heading: str
    cells: Sequence[str]
    is_numeric: bool
    # A name stays on one line, so that it can be copied.
    is_heading_whole: bool = False

    @property
    def width(self) -> int:
        """With its heading folded as far as it goes."""
        words = [self.heading] if self.is_heading_whole else self.heading.split()
        return max(map(len, [*self.cells, *words, "-"]))


@dataclass(frozen=True)
class Grid:
    columns: Sequence[GridColumn]

    @classmethod
    def of(cls, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> Self:
        columns = []
        for index, heading in enumerate(headings):
            cells = [row[index] for row in rows]
            is_numeric = all(cell[:1] in "0123456789-" for cell in cells)
            columns.append(GridColumn(heading, cells, is_numeric))
        return cls(columns)

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(each.cells for each in self.columns)))

    def width(self, gap: int, folds: bool = False) -> int:
        """With `folds`, long text may take several lines."""
        widths = (
            min(each.width, _PROSE) if folds and not each.is_numeric else each.width
            for each in self.columns
        )
        return sum(width + gap for width in widths) - gap

    def in_words(self) -> list[str]:
        """Each row, like `sha256. Link: classic`."""
        headings = [each.heading for each in self.columns[1:]]
        return [
            ". ".join(
                [name, *(f"{heading}: {cell}" for heading, cell in zip(headings, cells) if cell)]
            )
            for name, *cells in self.rows
        ]

    def turned(self) -> "Grid":
        """A column for each row."""
        first, *others = self.columns
        headings = GridColumn(first.heading, [each.heading for each in others], is_numeric=False)
        rows = (GridColumn(name, cells, True, is_heading_whole=True) for name, *cells in self.rows)
        return Grid([headings, *rows])

    def pieces(self, room: int) -> Iterator["Grid"]:
        """As many columns as fit, each time after the first."""
        first, *others = self.columns
        taken: list[GridColumn] = []
        for column in others:
            if taken and Grid([first, *taken, column]).width(_GAP) > room:
                yield Grid([first, *taken])
                taken = []
            taken.append(column)
        yield Grid([first, *taken])

    def drawn(self, room: int, gap: int) -> Table:
        # The box has one space of the gap.
        padding = 0, 0, 0, gap - 1
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=padding, pad_edge=False)
        spare = room - self.width(gap) if gap == _GAP else 0
        for each in self.columns:
            # A heading folds before its cells have to.
            extra = max(min(min(len(each.heading), _ONE_LINE_HEADING) - each.width, spare), 0)
            spare -= extra
            table.add_column(
                Text(textwrap.fill(each.heading, each.width + extra, break_on_hyphens=False)),
                justify="right" if each.is_numeric else "left",
                no_wrap=each.is_numeric or each.width <= _PROSE,
                overflow="fold",
            )
        for row in self.rows:
            table.add_row(*map(Text, row))
        return table


def print_fitted(grid: Grid, console: Console) -> None:
    """The first that fits: as it is, on its side, set closer, or with each name above its figures.

    Failing those, it is on its side with a few of its rows at a time.
    """
    room, (first, *others) = console.width, grid.columns
    texts = [each for each in others if not each.is_numeric]
    numbers = [each for each in others if each.is_numeric]
    if grid.width(_GAP, folds=True) <= room:
        console.print(grid.drawn(room, _GAP))
    elif grid.turned().width(_GAP) <= room:
        console.print(grid.turned().drawn(room, _GAP))
    elif grid.width(_CLOSE_GAP, folds=True) <= room:
        console.print(grid.drawn(room, _CLOSE_GAP))
    elif Grid(others).width(_CLOSE_GAP) <= room - len(_INDENT):
        _print_under(first.cells, Grid(others), console)
    elif numbers and Grid(numbers).width(_CLOSE_GAP) <= room - len(_INDENT):
        _print_under(Grid([first, *texts]).in_words(), Grid(numbers), console)
    else:
        for number, piece in enumerate(grid.turned().pieces(room)):
            if number:
                console.line()
            console.print(piece.drawn(room, _GAP))


def _print_under(names: Sequence[str], figures: Grid, console: Console) -> None:
    """Rows in turn that have one name share it."""
    room = console.width - len(_INDENT)
    with console.capture() as captured:
        console.print(figures.drawn(room, _GAP if figures.width(_GAP) <= room else _CLOSE_GAP))
    lines = captured.get().splitlines()
    heading_lines = len(lines) - len(names)
    for line in lines[:heading_lines]:
        print(_INDENT + line)
    for name, earlier, line in zip(names, [None, *names], lines[heading_lines:]):
        if name != earlier:
            print(textwrap.fill(name, console.width, break_on_hyphens=False))
        print(_INDENT + line)
