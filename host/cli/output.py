"""Tables, JSON and progress bars. Results go to standard output, progress to standard error."""

import json
import re
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from shutil import get_terminal_size

PIPE_COLUMNS = 80
_GAP = 2
_ONE_LINE_HEADING = 10
# Text that is wider than this may fold.
_PROSE = 32


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def print_text(text: str) -> None:
    print(_filled(text, get_terminal_size().columns if sys.stdout.isatty() else PIPE_COLUMNS))


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[object]], title: str = "", note: str = ""
) -> None:
    """Numbers are set to the right, and `None`, an unknown, is a dash. Text is never markup.

    A table that is too wide is turned on its side, or set closer. If neither helps, it goes on
    below itself, with the columns that name its rows.
    """
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    cells = [["-" if cell is None else str(cell) for cell in row] for row in rows]
    console = Console(width=None if sys.stdout.isatty() else PIPE_COLUMNS, highlight=False)
    widths = _widths(headings, cells)
    is_numeric = [all(row[n][:1] in "0123456789-" for row in cells) for n in range(len(headings))]
    gap = _GAP
    if len(_parts(cells, widths, is_numeric, console.width, gap)) > 1:
        names, *figures = [list(each) for each in zip(headings, *cells)]
        # A name stays on one line, so that it can be copied.
        turned = _widths(names, [names, *figures])
        if sum(each + _GAP for each in turned) - _GAP <= console.width:
            headings, cells, widths = names, figures, turned
            is_numeric = [False, *(True for _ in names[1:])]
        elif len(_parts(cells, widths, is_numeric, console.width, 1)) == 1:
            gap = 1
    if title:
        console.print(Text(_filled(title, console.width), "bold"), soft_wrap=True)
    for number, part in enumerate(_parts(cells, widths, is_numeric, console.width, gap)):
        # The box has one space of the gap.
        padding = 0, 0, 0, gap - 1
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=padding, pad_edge=False)
        spare = console.width - sum(widths[column] + gap for column in part) + gap
        for column in part:
            # A heading folds before its cells have to.
            wanted = min(len(headings[column]), _ONE_LINE_HEADING) - widths[column]
            extra = max(min(wanted, spare), 0) if gap == _GAP else 0
            spare -= extra
            heading = textwrap.fill(
                headings[column], widths[column] + extra, break_on_hyphens=False
            )
            table.add_column(
                Text(heading),
                justify="right" if is_numeric[column] else "left",
                no_wrap=is_numeric[column] or widths[column] <= _PROSE,
                overflow="fold",
            )
        for row in cells:
            table.add_row(*(Text(row[column]) for column in part))
        if number:
            console.line()
        console.print(table)
    if note:
        console.print(Text(_filled(note, console.width), "dim"), soft_wrap=True)


def _widths(headings: Sequence[str], cells: Sequence[Sequence[str]]) -> list[int]:
    return [
        max(map(len, [*(row[column] for row in cells), *heading.split(), "-"]))
        for column, heading in enumerate(headings)
    ]


def _parts(
    cells: Sequence[Sequence[str]],
    widths: Sequence[int],
    is_numeric: Sequence[bool],
    room: int,
    gap: int,
) -> list[list[int]]:
    """The columns of each piece of the table. Long text folds instead of taking a piece."""
    needs = [width if numeric else min(width, _PROSE) for width, numeric in zip(widths, is_numeric)]
    tell_apart = (n for n in (1, 2) if len({tuple(row[:n]) for row in cells}) == len(cells))
    keys = list(range(min(next(tell_apart, 3), len(widths))))
    parts = [list(keys)]
    for column in range(len(keys), len(widths)):
        is_full = sum(needs[each] + gap for each in parts[-1]) + needs[column] > room
        if is_full and parts[-1] != keys:
            parts.append(list(keys))
        parts[-1].append(column)
    return parts


def _filled(text: str, width: int) -> str:
    """A command in backquotes stays on one line, so that it can be copied."""
    joined = re.sub(r"`[^`]*`", lambda quoted: quoted[0].replace(" ", "\0"), text)
    lines = (
        textwrap.fill(line, width, break_long_words=False, break_on_hyphens=False)
        for line in joined.split("\n")
    )
    return "\n".join(lines).replace("\0", " ")


@contextmanager
def progress_bar(description: str, total: float | None = 1) -> Iterator[Callable[..., None]]:
    """Gives an `OnProgress` for the amount done so far. Shown only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, doing="": None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        task = progress.add_task(escape(description), total=total)
        yield lambda done, doing="": progress.update(task, completed=done)


@contextmanager
def progress_with_words() -> Iterator[Callable[[float | None, str], None]]:
    """For long work, with a share if one is known. Without a terminal, each share is a line."""
    if not sys.stderr.isatty():

        def tell(share: float | None, doing: str) -> None:
            if share is not None:
                print(f"{doing}.", file=sys.stderr)

        yield tell
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as progress:
        task = progress.add_task("", total=1)
        yield lambda share, doing: progress.update(task, completed=share, description=doing)
