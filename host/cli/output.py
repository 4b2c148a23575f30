"""Tables, JSON and progress bars. Results go to standard output, progress to standard error."""

import json
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[object]], title: str = "", note: str = ""
) -> None:
    """Numbers are set to the right, and `None`, an unknown, is a dash. Text is never markup."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    cells = [["-" if cell is None else str(cell) for cell in row] for row in rows]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column, heading in enumerate(headings):
        numeric = all(row[column][:1] in "0123456789-" for row in cells)
        if sys.stdout.isatty():
            # A heading folds before its cells have to.
            widest = max(map(len, [*(row[column] for row in cells), *heading.split(), "-"]))
            heading = textwrap.fill(heading, widest, break_on_hyphens=False)
        table.add_column(Text(heading), justify="right" if numeric else "left", overflow="fold")
    for row in cells:
        table.add_row(*map(Text, row))
    # A pipe has no width, and a row that is not folded can be searched.
    console = Console(width=None if sys.stdout.isatty() else 1000)
    if title:
        console.print(Text(title, "bold"), soft_wrap=True)
    console.print(table)
    if note:
        console.print(Text(note, "dim"), soft_wrap=True)


@contextmanager
def progress_bar(description: str, total: float | None = 1) -> Iterator[Callable[[float], None]]:
    """Gives a function to call with the amount done so far. Shown only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        task = progress.add_task(escape(description), total=total)
        yield lambda done: progress.update(task, completed=done)
