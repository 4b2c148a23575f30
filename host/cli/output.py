"""Tables, JSON and progress bars. Results go to standard output, progress to standard error."""

import json
import re
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from shutil import get_terminal_size
from typing import TYPE_CHECKING

import msgspec

if TYPE_CHECKING:
    from host.results.table import Table as ResultTable

PIPE_COLUMNS = 80


def print_json(value: object) -> None:
    """It may hold structs and dataclasses. The text is ASCII, so any terminal can take it."""
    print(json.dumps(value, indent=2, default=msgspec.to_builtins))


def print_text(text: str) -> None:
    print(_filled(text, _room()))


def print_skipped(reasons: Mapping[str, int]) -> None:
    for reason, count in reasons.items():
        print(f"Skipped {count}: {reason}.")


def show(*tables: "ResultTable") -> None:
    """Those that have rows, with an empty line between them."""
    for number, table in enumerate(each for each in tables if each.rows):
        if number:
            print()
        printed = table.printed()
        print_table(printed.headings, printed.rows, printed.title, printed.note)


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[object]], title: str = "", note: str = ""
) -> None:
    """Numbers are set to the right, and `None`, an unknown, is a dash. Text is never markup."""
    from rich.console import Console
    from rich.text import Text

    from host.cli.grid import Grid, print_fitted

    console = Console(width=_room(), highlight=False)
    if title:
        console.print(Text(_filled(title, console.width), "bold"), soft_wrap=True)
    cells = [["-" if cell is None else str(cell) for cell in row] for row in rows]
    print_fitted(Grid.of(headings, cells), console)
    if note:
        console.print(Text(_filled(note, console.width), "dim"), soft_wrap=True)


def _room() -> int:
    return get_terminal_size().columns if sys.stdout.isatty() else PIPE_COLUMNS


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
