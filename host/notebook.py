"""Results in a notebook, and in pandas: `from host import dataframe, show`.

`import host` in a notebook calls `register`, after which a result at a cell's end shows itself.
"""

import base64
from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import msgspec

from boards.tools.run import ToolMissingError
from host.comparing import Answer
from host.history.kinds import KINDS
from host.measurement import Measurement
from host.report import Options, Report, make_report, stored_report
from host.results.chart import Chart
from host.results.entry import Part, Selection
from host.results.store import Json, Store
from host.results.table import Column, Table, text
from host.studies import Findings
from host.studies.rows import TrafficRow
from host.studies.workloads.cost import Cost
from host.verify.verdict import Verdict
from protocol.errors import InputError

if TYPE_CHECKING:
    import pandas

_KINDS = {kind.result: kind for kind in KINDS}
# What the calls return beside the kinds' own results.
_RESULTS = (*_KINDS, Answer, Findings, Cost, Measurement, Verdict, Report, Table, Chart)


class Shown:
    """Tables and figures, as a notebook shows them."""

    def __init__(self, parts: Sequence[Part], others: Sequence[str] = ()):
        self.parts, self.others = parts, others

    def __repr__(self) -> str:
        lines = (getattr(each, "headlines", ()) or [each.title] for each in self.parts)
        return "\n".join(line for some in lines for line in some)

    def _repr_html_(self) -> str:
        blocks = [_table(each) if isinstance(each, Table) else _figure(each) for each in self.parts]
        if self.others:
            names = escape(", ".join(self.others))
            blocks += [f"<p><small><code>show(result, NAME)</code> also has: {names}.</small></p>"]
        return "\n".join(blocks)


def show(results: Any, *names: str, clock: str | float | None = None) -> Shown:
    """The tables and figures with these names, of a result or a list. By default the first ones.

    `clock` turns cycles into time, as `checker report --clock` does.
    """
    report = _report(_listed(results), Options(clock=None if clock is None else str(clock)))
    if names:
        report = report.only(names)
        return Shown([*report.tables, *report.charts])
    parts: list[Part] = [*report.tables[:1], *report.charts[:1]]
    rest: list[Part] = [*report.tables[1:], *report.charts[1:]]
    return Shown(parts, list(dict.fromkeys(each.name for each in rest)))


def dataframe(results: Any, name: str | None = None) -> "pandas.DataFrame":
    """A row for each result, with the fields of its JSON; or else the rows of the table `name`."""
    try:
        import pandas
    except ModuleNotFoundError:
        raise ToolMissingError(
            "pandas is not installed. Run: pip install 'sasebo-checker[labs]'"
        ) from None
    results = _listed(results)
    if name is not None:
        results = list(_report(results, Options()).only([name]).tables)
        if not results:
            raise InputError(f"{name} is a figure, and no table.")
    return pandas.json_normalize([row for each in results for row in _records(each)])


def register(shell: Any) -> None:
    """Most calls return a list, so lists are looked into. Others' lists show as they always do."""
    formatters = shell.display_formatter.formatters
    html, plain = formatters["text/html"], formatters["text/plain"]
    print_list = plain.lookup_by_type(list)

    def are_results(value: Any) -> bool:
        return bool(_listed(value)) and all(map(_is_result, _listed(value)))

    def as_html(value: Any) -> str | None:
        return show(value)._repr_html_() if are_results(value) else None

    def as_text(value: Any, printer: Any, is_cycle: bool) -> None:
        if are_results(value):
            printer.text(repr(show(value)))
        else:
            print_list(value, printer, is_cycle)

    for formatter, function in ((html, as_html), (plain, as_text)):
        for each in (list, *_RESULTS):
            formatter.for_type(each, function)


def _is_result(value: Any) -> bool:
    return isinstance(value, _RESULTS)


def _require_result(value: Any) -> None:
    if not _is_result(value):
        raise InputError(f"A {type(value).__name__} is no result of a measurement.")


def _listed(results: Any) -> list[Any]:
    return list(results) if isinstance(results, list | tuple | Iterator) else [results]


def _report(results: list[Any], options: Options) -> Report:
    """As `checker report` would have them."""
    parts: list[Part] = []
    counted = [each for each in results if isinstance(each, Findings | Cost)]
    if counted:
        stored = _through_a_store(counted, options)
        parts += [*(each for each in stored.tables if each.name != "runs"), *stored.charts]
    entries = []
    for result, kind in _KINDS.items():
        unknown = _unknown(kind.stored_request)
        own = [each for each in results if type(each) is result]
        entries += kind.entries((unknown | {"core": each.core}, each) for each in own)
    report = make_report(Selection(entries), options)
    parts += [*report.tables, *report.charts]
    parts += [_plain([each for each in results if isinstance(each, Measurement | Verdict)])]
    for each in results:
        _require_result(each)
        if isinstance(each, Report):
            parts += [*each.tables, *each.charts]
        elif isinstance(each, Table | Chart):
            parts.append(each)
        elif isinstance(each, Answer):
            parts += each.parts()
    return Report.of(parts)


def _unknown(request: Any) -> Json:
    """A result comes without its request, so each field of that is `None`."""
    return {
        each.name: _unknown(each.type) if hasattr(each.type, "__struct_fields__") else None
        for each in msgspec.structs.fields(request)
    }


def _through_a_store(results: Sequence[Findings | Cost], options: Options) -> Report:
    """Each of these is several rows, which only its `save` knows."""
    with TemporaryDirectory() as folder:
        store = Store(Path(folder, "results.sqlite"))
        run = store.start_run("notebook")
        for number, each in enumerate(results):
            if isinstance(each, Cost):
                each.save(run, number)
            else:
                replace(each, runs=set()).save(run)
        return stored_report(store, options)


def _plain(results: Sequence[Measurement | Verdict]) -> Table:
    """These are never stored, so no kind has a table for them."""
    rows, faults = [], []
    for each in results:
        row: Json = {"core": each.setup.core, "link": each.setup.link, "source": each.setup.source}
        if isinstance(each, Measurement):
            cycles = {f"{name}_cycles": count for name, count in each.cycles._asdict().items()}
            row |= {"message_bits": each.message_bits, **cycles, "digest": each.digest.hex()}
        else:
            row |= {"passed": each.passed, "failed": each.failed, "skipped": each.skipped}
            faults += [each.shortest.explain()] if each.shortest else []
        rows.append(row)
    values = {key: value for row in rows for key, value in row.items()}
    columns = [
        text(key) if isinstance(value, str) else Column(key, text(key).heading)
        for key, value in values.items()
    ]
    return Table("results", "Results", columns, rows, headlines=faults)


def _records(result: Any) -> Iterator[Json]:
    _require_result(result)
    if isinstance(result, Report | Chart):
        raise InputError('Name a table of the report, like dataframe(report, "performance").')
    if isinstance(result, Table):
        yield from result.records()
    elif isinstance(result, Findings):
        traffic = (TrafficRow.of(result.setup, each) for each in result.traffic.values())
        measured = [*result.latencies.values(), *traffic]
        yield from (row for each in measured or [result.row] for row in _records(each))
    else:
        found = result.to_json() if hasattr(result, "to_json") else msgspec.to_builtins(result)
        yield from found if isinstance(found, list) else [found]


def _table(table: Table) -> str:
    printed = table.printed()

    def row(tag: str, cells: Sequence[str]) -> str:
        sides = ("right" if each else "left" for each in printed.is_numeric)
        inner = (f'<{tag} style="text-align:{s}">{escape(c)}</{tag}>' for s, c in zip(sides, cells))
        return f"<tr>{''.join(inner)}</tr>"

    rows = "".join(row("td", each) for each in printed.rows)
    news = (each for each in table.headlines if each.rstrip(".") != table.title)
    headlines = "".join(f'<p style="white-space:pre-wrap">{escape(each)}</p>' for each in news)
    return (
        f"<h4>{escape(printed.title)}</h4>{headlines}"
        f"<table><thead>{row('th', printed.headings)}</thead><tbody>{rows}</tbody></table>"
        f"<p><small>{escape(printed.note)}</small></p>"
    )


def _figure(chart: Chart) -> str:
    from host.report.drawing import picture

    data = base64.b64encode(picture(chart, "png", dpi=110).data).decode()
    return f'<img alt="{escape(chart.title)}" src="data:image/png;base64,{data}">'
