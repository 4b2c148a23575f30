"""`checker report`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from host.cli.options import ForceOption, JsonOption
from host.cli.storing import (
    ResultsOption,
    RunsOption,
    StoredCoresArgument,
    warn_of_damage,
)
from host.cli.studies import ClockOption, LinksOption
from protocol.errors import InputError

OutOption = Annotated[
    list[Path] | None,
    Option(
        metavar="PATH",
        help="A .md, .tex, .html, .csv or .json file; .png, .svg or .pdf for the figures; "
        "or a folder for every format.",
    ),
]
FragmentsOption = Annotated[
    bool, Option("--fragments", help="LaTeX as labelled tables and figures, to \\input.")
]
ColumnsOption = Annotated[
    str | None,
    Option(metavar="KEYS", help="Only these columns, like core,cycles or core,cycles=Latency."),
]
CaptionOption = Annotated[
    list[str] | None,
    Option(metavar="[NAME=]TEXT", help="In place of the title of a table or a figure."),
]


class Format(StrEnum):
    MARKDOWN = "markdown"
    LATEX = "latex"
    HTML = "html"
    CSV = "csv"
    JSON = "json"


def report(
    cores: StoredCoresArgument = None,
    out: OutOption = None,
    form: Annotated[
        Format | None,
        Option("--format", case_sensitive=False, help="What to print without --out; markdown."),
    ] = None,
    only: Annotated[
        list[str] | None, Option(metavar="NAME", help="Keep only this table or figure.")
    ] = None,
    fragments: FragmentsOption = False,
    columns: ColumnsOption = None,
    caption: CaptionOption = None,
    published: Annotated[
        bool, Option("--published", help="Show the published figures beside ours.")
    ] = False,
    normalise: Annotated[
        bool, Option("--normalise", help="Draw the figures relative to SHA-256.")
    ] = False,
    links: LinksOption = None,
    runs: RunsOption = None,
    clock: ClockOption = None,
    force: ForceOption = False,
    results: ResultsOption = None,
    json: JsonOption = False,
) -> None:
    """Make tables and figures of the stored results."""
    from host.report import FORMATS, Options, render, save, stored_report
    from host.report.files import require_formats
    from host.results.store import Store
    from host.studies import parse_links

    store, form = Store(results), Format.JSON if json else form
    if fragments and form not in (None, Format.LATEX):
        raise InputError(f"Fragments are LaTeX, and not {form}.")
    for path in out or []:
        if form and path.suffix.lower() != FORMATS[form][0]:
            raise InputError(f"The suffix of --out names the format: use {FORMATS[form][0]}.")
        if path.exists() and store.path.exists() and path.samefile(store.path):
            raise InputError(f"The report would overwrite the results {path}. Name another file.")
    if out:
        require_formats(out, needs_latex=fragments)
    options = Options(
        cores or (), parse_links(links or []), runs or (), clock, normalise, published
    )
    made = stored_report(store, options, only or ()).edited(columns, caption or ())
    if out:
        print(*save(made, *out, replace=force, keep=[store.path], fragments=fragments), sep="\n")
    elif fragments and not made.tables:
        raise InputError("A figure needs a file for its picture. Give --out a .tex file.")
    else:
        form = Format.LATEX if fragments else form or Format.MARKDOWN
        print(render(made, form, fragments=fragments), end="")
    warn_of_damage(store)
