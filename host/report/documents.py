"""A report as Markdown, CSV or JSON, and the order of any document. A user's text stays text."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable
from urllib.parse import quote

from host.report.content import Report
from host.results.chart import Chart
from host.results.table import Table, printable

# Gives the name of a figure's file; `None` for a document that cannot have any.
FigureName = Callable[[Chart], str] | None

TITLE = "Hash hardware measurements"
SOURCES = (
    "On a link, cycles are counted by the control FPGA, real or simulated. At a core's own ports "
    "they are counted by a simulated test bench. Each table names its source; a dash is an unknown "
    "value."
)


def markdown(report: Report, figure_name: FigureName = None) -> str:
    def plain(text: str) -> str:
        # An underscore inside a word is no emphasis, and `I_core` should read well unrendered.
        return re.sub(r"([\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", text)

    def table(each: Table) -> str:
        printed = each.printed()
        rule = ["--:" if numeric else ":--" for numeric in printed.is_numeric]
        head, *rows = ([*map(plain, row)] for row in (printed.headings, *printed.rows))
        lines = "\n".join(f"| {' | '.join(row)} |" for row in (head, rule, *rows))
        return f"## {plain(printed.title)}\n\n{lines}\n\n{plain(printed.note)}".rstrip()

    def figure(chart: Chart) -> str:
        return f"![{plain(chart.title)}]({quote(figure_name(chart))})" if figure_name else ""

    answers = "\n".join(f"- {plain(text)}" for _, text in headlines(report))
    opening = filter(None, [f"# {TITLE}", answers, SOURCES])
    return "\n\n".join([*opening, *body(report, table, figure)]) + "\n"


def comma_separated(report: Report) -> str:
    """Every table in one sheet: the first column names the table, and the rest are their keys."""
    keys = list(dict.fromkeys(c.key for table in report.tables for c in table.columns))
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(["table", *keys, "derived"])
    for table in report.tables:
        texts = [column.key for column in table.columns if column.kind == "text"]
        for record in table.records():
            for key in texts:
                # A spreadsheet would run such a cell as a formula.
                if str(record[key]).lstrip().startswith(("=", "+", "-", "@")):
                    record[key] = f"'{record[key]}"
            writer.writerow([table.name, *map(record.get, keys), record["derived"]])
    return file.getvalue()


def json_text(report: Report) -> str:
    """Each table's rows, under its name."""
    return json.dumps({table.name: list(table.records()) for table in report.tables}) + "\n"


def headlines(report: Report) -> list[tuple[Table, str]]:
    """What a document opens with."""
    return [(table, printable(text)) for table in report.tables for text in table.headlines]


def body(
    report: Report, table: Callable[[Table], str], figure: Callable[[Chart], str]
) -> Iterable[str]:
    return filter(None, (table(e) if isinstance(e, Table) else figure(e) for e in report.parts))
