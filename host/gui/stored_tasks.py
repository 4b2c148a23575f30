"""The work of the Results tab: reading the store, and turning a run back into its settings."""

import shlex
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from host.gui.settings import Values
from host.gui.study_tasks import run_report
from host.gui.worker import Reporter
from host.history.kinds import kind_of
from host.history.reading import collector_paused
from host.history.select import NoResultsError, select
from host.report import Options, Report, stored_report
from host.report.literature import literature
from host.results.store import Run, RunInfo, Store
from protocol.errors import InputError


class Runs(NamedTuple):
    runs: list[RunInfo]


class Reopened(NamedTuple):
    """A stored run. `study` names its command, and `options` fill in that command's form."""

    run: RunInfo
    study: str
    cores: list[str]
    options: Values
    report: Report


def browse(reporter: Reporter, results: Path | None, options: Options) -> None:
    reporter.progress(None, "Reading")
    store = Store(results)
    reporter.send(Runs(store.runs()))
    try:
        report = stored_report(store, options)
    except NoResultsError:
        reporter.send(Report([literature()], []))
        raise
    reporter.send(Report([*report.tables, literature()], report.charts))
    if store.warning:
        raise InputError(store.warning)


@collector_paused()
def reopen(reporter: Reporter, results: Path | None, run: RunInfo) -> None:
    """From the rows, since a command's paths hold only in the folder where it ran."""
    reporter.progress(None, "Reading")
    store = Store(results)
    try:
        entries = select(store, runs=[run.id]).entries
    except NoResultsError:
        raise InputError(f"The results of run {run.id} are withdrawn or damaged.") from None
    kind = next((kind for kind in map(kind_of, entries) if kind.form), None)
    if kind is None or kind.form is None:
        raise InputError(f"Run {run.id} has no result for which a tab has a form.")
    entries = [each for each in entries if kind_of(each) is kind]
    options = kind.form.of(entries).typed() | _typed_clock(run.command)
    report = run_report(Run(store, run.id), kind.form.read(options))
    cores = list(dict.fromkeys(each.request["core"] for each in entries))
    reporter.send(Reopened(run, kind.form.command, cores, options, report))


def _typed_clock(command: str) -> Values:
    """A clock that only turns cycles into times is in no row."""
    with suppress(ValueError, KeyError):
        return {"clock": dict(pairwise(shlex.split(command)))["--clock"]}
    return {}
