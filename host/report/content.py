"""A report: the tables and figures that each kind of measurement gives."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from host.history.kinds import KINDS
from host.history.reading import collector_paused
from host.history.select import select, with_copies_joined, with_implied
from host.report.designs import designs
from host.report.literature import literature
from host.results.chart import Chart, normalised
from host.results.entry import Part, Selection
from host.results.kind import Options
from host.results.store import RunInfo, Store
from host.results.table import Table, text
from protocol.errors import InputError


@dataclass(frozen=True)
class Report:
    tables: Sequence[Table]
    charts: Sequence[Chart]

    @classmethod
    def of(cls, parts: Iterable[Part]) -> Self:
        """Without the parts that are empty. The leading tables come first."""
        parts = list(parts)
        tables = [each for each in parts if isinstance(each, Table) and each.rows]
        charts = [each for each in parts if isinstance(each, Chart) and each.panels]
        return cls(sorted(tables, key=lambda each: not each.leads), charts)

    @property
    def parts(self) -> list[Part]:
        """In a document's order: each answer with its figure, the leading tables, and the rest."""
        answers = [each for each in self.tables if each.is_answer]
        first: list[Part] = []
        for answer in answers:
            first += [answer, *(each for each in self.charts if each.name == answer.name)]
        answered = {each.name for each in answers}
        tables = [each for each in self.tables if not each.is_answer]
        return [
            *first,
            *(each for each in tables if each.leads),
            *(each for each in self.charts if each.name not in answered),
            *(each for each in tables if not each.leads),
        ]

    @property
    def names(self) -> list[str]:
        """A table and its figure may share one."""
        tables, charts = [each.name for each in self.tables], [each.name for each in self.charts]
        return list(dict.fromkeys(tables + charts))

    def only(self, names: Sequence[str]) -> "Report":
        """The tables and figures with these names."""
        if unknown := [name for name in names if name not in self.names]:
            raise InputError(f"The report has no {unknown[0]!r}. It has: {', '.join(self.names)}.")
        return Report(
            [each for each in self.tables if each.name in names],
            [each for each in self.charts if each.name in names],
        )

    def edited(self, columns: str | None = None, captions: Sequence[str] = ()) -> "Report":
        """With chosen columns, like `core,time_us=Latency`, and captions in place of the titles.

        A caption is `NAME=TEXT` for a table or a figure, `NAME-figure=TEXT` for the figure alone,
        or the bare text if there is one name.
        """
        tables = self.tables
        if columns is not None:
            if not tables:
                raise InputError("Only a table has columns. Choose one with --only.")
            # A heading may have a comma, if a space follows it.
            wanted = re.split(r",(?! )" if "=" in columns else ",", columns)
            tables = [each.with_columns(wanted) for each in tables]
        titles = dict(map(self._named_caption, captions))
        charts = []
        for each in self.charts:
            title = titles.get(f"{each.name}-figure", titles.get(each.name, each.title))
            charts.append(replace(each, title=title))
        return Report([replace(e, title=titles.get(e.name, e.title)) for e in tables], charts)

    def _named_caption(self, typed: str) -> tuple[str, str]:
        name, _, title = typed.partition("=")
        if name.removesuffix("-figure") in self.names:
            return name, title
        if len(self.names) > 1:
            known = ", ".join(self.names)
            raise InputError(f"Give each caption as NAME=TEXT. The report has: {known}.")
        return self.names[0], typed


@collector_paused()
def stored_report(store: Store, options: Options, only: Sequence[str] = ()) -> Report:
    """The newest verified results in the store: all tables and figures, or those `only` names."""
    if list(only) == ["literature"]:
        return Report([literature()], [])
    selection = select(store, options.cores, options.links, options.runs)
    report = make_report(with_implied(selection), options)
    used = {each.run for each in selection.entries}
    notes = [*selection.left_out, selection.unchecked, store.warning]
    tables = list(report.tables)
    if not only or not set(only) <= set(report.names):
        tables.append(designs(selection.entries, store.source_notes()))
    tables.append(_runs([run for run in store.runs() if run.id in used], notes))
    if "literature" in only:
        tables.append(literature())
    report = Report(tables, report.charts)
    return report.only(only) if only else report


def make_report(selection: Selection, options: Options) -> Report:
    selection = with_copies_joined(selection)
    report = Report.of(part for kind in KINDS for part in kind.parts(selection, options))
    return Report(report.tables, normalised(report.charts)) if options.normalise else report


def _runs(runs: Sequence[RunInfo], notes: Sequence[str]) -> Table:
    columns = [*map(text, ("run", "started", "command", "tools"))]
    rows = [
        run._asdict() | {"run": run.id, "tools": ", ".join(map(" ".join, run.tools.items()))}
        for run in runs
    ]
    return Table(
        "runs", "The runs that gave these results", columns, rows, " ".join(filter(None, notes))
    )
