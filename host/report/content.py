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
        answers = [each.name for each in self.tables if each.is_answer]

        def place(part: Part) -> int:
            if part.name in answers:
                return answers.index(part.name) - len(answers)
            return 1 if isinstance(part, Chart) else 0 if part.leads else 2

        return sorted([*self.tables, *self.charts], key=place)

    def only(self, names: Sequence[str]) -> "Report":
        """The tables and figures with these names."""
        known = dict.fromkeys([*(t.name for t in self.tables), *(c.name for c in self.charts)])
        if unknown := [name for name in names if name not in known]:
            raise InputError(f"The report has no {unknown[0]!r}. It has: {', '.join(known)}.")
        return Report(
            [each for each in self.tables if each.name in names],
            [each for each in self.charts if each.name in names],
        )

    def edited(self, columns: str | None = None, captions: Sequence[str] = ()) -> "Report":
        """With chosen columns, like `core,time_us=Latency`, and captions in place of the titles.

        A caption is `NAME=TEXT` for a table or a figure, `NAME-figure=TEXT` for the figure alone,
        or the bare text if there is one name.
        """
        tables, charts = list(self.tables), list(self.charts)
        if columns is not None:
            if not tables:
                raise InputError("Only a table has columns. Choose one with --only.")
            # A heading may have a comma, if a space follows it.
            wanted = re.split(r",(?! )" if "=" in columns else ",", columns)
            tables = [each.with_columns(wanted) for each in tables]
        names = dict.fromkeys([*(t.name for t in tables), *(c.name for c in charts)])
        titles = {}
        for typed in captions:
            name, _, title = typed.partition("=")
            if name.removesuffix("-figure") not in names:
                if len(names) > 1:
                    known = ", ".join(names)
                    raise InputError(f"Give each caption as NAME=TEXT. The report has: {known}.")
                name, title = next(iter(names)), typed
            titles[name] = title
        tables = [replace(each, title=titles.get(each.name, each.title)) for each in tables]
        for index, each in enumerate(charts):
            title = titles.get(f"{each.name}-figure", titles.get(each.name, each.title))
            charts[index] = replace(each, title=title)
        return Report(tables, charts)


@collector_paused()
def stored_report(store: Store, options: Options, only: Sequence[str] = ()) -> Report:
    """The newest verified results in the store: all tables and figures, or those `only` names."""
    if list(only) == ["literature"]:
        return Report([literature()], [])
    selection = select(store, options.cores, options.links, options.runs)
    report = make_report(with_implied(selection), options)
    used = {each.run for each in selection.entries}
    notes = [*selection.left_out, store.warning]
    tables = list(report.tables)
    if not only or not {each.name for each in report.parts}.issuperset(only):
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
    return Table("runs", "The runs that gave these results", columns, rows, " ".join(notes).strip())
