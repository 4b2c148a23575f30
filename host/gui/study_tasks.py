"""The work of the tabs that store results: it is that of the `checker` command of each form."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import NamedTuple

from host.gui.board_tasks import name_the_board, reporting
from host.gui.requests import Study
from host.gui.worker import Reporter
from host.history.reading import collector_paused
from host.history.select import NoResultsError, known_results, select
from host.report import Options, Report, make_report
from host.results.context import RunContext
from host.results.form import Form
from host.results.store import Run, Store
from host.studies.counting import tool_versions


class Unused(NamedTuple):
    """The ticked cores that are of no use to a form's argument."""

    argument: str
    cores: list[str]


class Remark(NamedTuple):
    """For the message line, once the study has ended well."""

    text: str


def measure(reporter: Reporter, asked: Study) -> None:
    request = asked.form.read(asked.options)
    cores = list(request.usable(asked.cores))
    if unused := [core for core in asked.cores if core not in cores]:
        reporter.send(Unused(asked.argument, unused))
        reporter.send(Remark(f"Ticked, but of no use to {asked.argument}: {', '.join(unused)}."))
    if request.on_a_board and not asked.choice.rig:
        name_the_board(reporter, asked.choice.port)
    tools = tool_versions(asked.choice.place) if request.on_a_board else {}
    run = Store(asked.choice.results).start_run(replace(asked, cores=cores).command(), tools)
    with _showing(reporter, run, request) as show:

        def progress(share: float | None, doing: str) -> None:
            reporter.progress(share, doing)
            show()

        place = reporting(asked.choice.place, reporter)
        context = RunContext(run, progress, place, known=known_results(run.store))
        if remark := request.measure(cores, context):
            reporter.send(Remark(remark))
    if request.on_a_board and asked.choice.rig:
        name_the_board(reporter, asked.choice.port)


@collector_paused()
def run_report(run: Run, request: Form) -> Report:
    """What the store has of one run, with the clocks that it would be measured with today."""
    with suppress(NoResultsError):
        selection = select(run.store, runs=[run.id])
        selection.known = known_results(run.store).known
        report = make_report(selection, Options(clock=request.report_clock))
        return Report.of([*report.tables, *report.charts, *request.details(selection)])
    return Report([], [])


@contextmanager
def _showing(reporter: Reporter, run: Run, request: Form) -> Iterator[Callable[[], None]]:
    """Gives a function that shows any new results. The last are shown however the work ends."""
    shown, next_report = 0, 0.0

    def show(is_last: bool = False) -> None:
        nonlocal shown, next_report
        started = time.monotonic()
        if (is_last or started >= next_report) and (size := run.size()) != shown:
            reporter.send(run_report(run, request))
            # However many results there are, most of the time goes to measuring.
            shown, next_report = size, started + 10 * (time.monotonic() - started)

    try:
        yield show
    finally:
        show(is_last=True)
