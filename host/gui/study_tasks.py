"""The work of the tabs that store results: each task is the `checker` command of its name."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from host import synthesis
from host.gui.board_tasks import reporting
from host.gui.requests import ON_A_BOARD, Study, output_bits, whole_number
from host.gui.worker import Progress, Reporter
from host.history.select import NoResultsError, known_results, select
from host.report import Options, Report, make_report
from host.report.content import collector_paused
from host.results.store import Run, Store
from host.studies import Plan, packet_plan, parse_lengths, parse_links, study
from host.studies.clocks import check_clock
from host.studies.sweep import tool_versions
from host.studies.workloads import find_workload, measure_workload
from host.studies.workloads.measure import serves
from host.synthesis.energy_result import EnergyRequest
from protocol.errors import InputError, WrongDigestError


class Unused(NamedTuple):
    """The ticked cores that compute none of a workload's algorithms."""

    workload: str
    cores: list[str]


class Remark(NamedTuple):
    """For the message line, once the study has ended well."""

    text: str


def latency(reporter: Reporter, asked: Study) -> None:
    lengths, output = parse_lengths(asked.options["bits"]), asked.options["output_bits"]
    _sweep(reporter, asked, Plan(lengths, output_bits=output_bits(output)))


def throughput(reporter: Reporter, asked: Study) -> None:
    typed = asked.options
    mixes, output = [Path(typed["mix"])] if typed["mix"] else [], output_bits(typed["output_bits"])
    _sweep(reporter, asked, packet_plan(typed["packets"], mixes, typed["hmac"], output))


def workload(reporter: Reporter, asked: Study) -> None:
    """The ticks are shared with other studies, so those of other algorithms are no mistake."""
    reporter.send(Progress(None, "Counting the calls"))
    calls, clock = find_workload(asked.options["calls"]), asked.options["clock"] or None
    check_clock(clock)
    links = parse_links([asked.options["link"]])
    cores = [core for core in asked.cores if serves(calls, core)]
    if unused := [core for core in asked.cores if core not in cores]:
        reporter.send(Unused(asked.options["calls"], unused))
        reporter.send(Remark(f"Ticked, but of no use to {calls.name}: {', '.join(unused)}."))
    run, place = _start(replace(asked, cores=cores)), reporting(asked.choice.place, reporter)

    def on_progress(share: float | None) -> None:
        reporter.send(Progress(share, "Building and measuring"))

    on_progress(None)
    try:
        measure_workload(calls, cores, links, place, run, on_progress)
    finally:
        reporter.send(run_report(run, clock))


def synth(reporter: Reporter, asked: Study) -> None:
    typed, results = asked.options, []
    link, map_only = typed["link"] or None, typed["map_only"]
    request = synthesis.Request(typed["target"], typed["scope"], link, map_only=map_only)
    run = _start(asked)
    with _showing(reporter, lambda: run_report(run)) as show:

        def on_progress(progress: synthesis.Progress) -> None:
            reporter.send(Progress(progress.done / progress.total or None, progress.message))
            if progress.result:
                results.append(progress.result)
                show()

        synthesis.synthesise(asked.cores, request, run=run, on_progress=on_progress)
    if reasons := [f"{each.core}: {each.status}. {each.reason}" for each in results if each.reason]:
        raise InputError("\n".join(reasons))


def energy(reporter: Reporter, asked: Study) -> None:
    # Imported here, since it brings NumPy.
    from host.synthesis.energy import measure_energy

    typed = asked.options
    mhz = _number(typed["clock"], "a clock in MHz, like 0.1")
    netlist = synthesis.Request(typed["target"], typed["scope"])
    lengths, output = parse_lengths(typed["bits"]), output_bits(typed["output_bits"])
    request, run = EnergyRequest(lengths, mhz, netlist, output), _start(asked)
    reporter.send(Progress(None, "Synthesising"))
    with _showing(reporter, lambda: run_report(run)) as show:

        def on_progress(share: float) -> None:
            reporter.send(Progress(share, "Measuring energy"))
            show()

        measure_energy(asked.cores, request, run=run, on_progress=on_progress)


def leakage(reporter: Reporter, asked: Study) -> None:
    # Imported here, since it brings NumPy.
    from host.leakage import Assessment, Request, assess
    from host.leakage import parts as shown
    from host.leakage.stored import LEAKAGE

    typed = asked.options
    traces = whole_number(typed["traces"], "traces", "the default")
    request = Request(
        Request.traces if traces is None else traces,
        int(typed["order"]),
        typed["hmac"],
        noise=_number(typed["noise"], "a deviation in bits, like 2") or 0,
        nets=typed["nets"],
        masks=not typed["no_masks"],
    )
    run, registers = _start(asked), []
    tests: list[Assessment] = []

    def on_progress(share: float | None) -> None:
        reporter.send(Progress(share, f"Simulating traces of {asked.cores[len(tests)]}"))

    for core in asked.cores:
        on_progress(None)
        tests.append(test := assess(core, request, on_progress=on_progress))
        LEAKAGE.keep(run, test)
        if test.registers:
            table = shown.registers(test)
            name, title = f"{table.name}-{len(tests)}", f"{table.title} in {test.title}"
            registers.append(replace(table, name=name, title=title))
        reporter.send(Report([shown.table(tests), *registers], [shown.chart(tests)]))
    # For several tests, the table has the same.
    if len(tests) == 1:
        reporter.send(Remark(f"{test.verdict} {test.timing.sentence if test.timing else ''}"))


@collector_paused()
def run_report(run: Run, clock: str | None = None) -> Report:
    """What the store has of one run, with the clocks that it would be measured with today."""
    with suppress(NoResultsError):
        selection = select(run.store, runs=[run.id])
        selection.known = known_results(run.store).known
        return make_report(selection, Options(clock=clock))
    return Report([], [])


def _sweep(reporter: Reporter, asked: Study, plan: Plan) -> None:
    clock, links = asked.options["clock"] or None, parse_links([asked.options["link"]])
    check_clock(clock)
    run, place = _start(asked), reporting(asked.choice.place, reporter)

    def report() -> Report:
        return run_report(run, clock)

    reporter.send(Progress(None, "Building and measuring"))
    try:
        with _showing(reporter, report) as show:

            def on_progress(share: float, findings: object) -> None:
                reporter.send(Progress(share, "Measuring"))
                show()

            study(asked.cores, plan, links, place, run, on_progress)
    except WrongDigestError:
        # The store has withdrawn all that this design gave.
        reporter.send(run_report(run, clock))
        raise


def _number(typed: str, wanted: str) -> float | None:
    try:
        return float(typed) if typed else None
    except ValueError:
        raise InputError(f"{typed[:40]!r} is not {wanted}.") from None


def _start(asked: Study) -> Run:
    tools = tool_versions(asked.choice.place) if asked.name in ON_A_BOARD else {}
    return Store(asked.choice.results).start_run(asked.command(), tools)


@contextmanager
def _showing(reporter: Reporter, report: Callable[[], Report]) -> Iterator[Callable[[], None]]:
    """Gives a function to call after each result. The last is shown however the work ends."""
    is_behind, next_report = False, 0.0

    def show() -> None:
        nonlocal is_behind, next_report
        is_behind, started = True, time.monotonic()
        if started >= next_report:
            reporter.send(report())
            # However many results there are, most of the time goes to measuring.
            is_behind, next_report = False, started + 10 * (time.monotonic() - started)

    try:
        yield show
    finally:
        if is_behind:
            reporter.send(report())
