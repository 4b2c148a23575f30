"""`checker verify`."""

from __future__ import annotations

import gc
import sys
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from typer import Argument, Exit, Option

from boards.cores import find_core, find_cores
from boards.tools.own_files import set_aside, write_files
from crypto_fpga.catalog import CoreSpec, algorithms
from host import Checker, CheckerError, InputError, Link, Simulation, WrongDigestError
from host.cli.board_options import require_equal_counts, with_place
from host.cli.options import (
    CORE_HELP,
    ForceOption,
    JsonOption,
    LinkOption,
    SeedOption,
    StallsOption,
    TraceOption,
    require_apart,
    waveform_file,
)
from host.cli.output import print_json, print_skipped, print_table, progress_bar
from host.on_board import BoardCheck, BoardChecker, Place, Rig, in_turn
from host.verify.known_answers import shipped_vectors, sweep_vectors
from host.verify.known_answers import verify as run_files
from host.verify.vector_file import read_vector_files
from host.verify.vectors import VectorFile
from host.verify.verdict import OnVerdict, Verdict

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_COUNTS = ("passed", "failed", "skipped")

_JUNIT_FILE = "JUnit file"


@with_place
def verify(
    core: Annotated[str | None, Argument(metavar="CORE", help=CORE_HELP)] = None,
    files: Annotated[
        list[Path] | None, Argument(help="Known-answer files; by default the shipped ones.")
    ] = None,
    every: Annotated[bool, Option("--all", help="Run every algorithm's basic core.")] = False,
    sweep: Annotated[
        bool, Option("--sweep", help="Run every length up to two blocks against the model.")
    ] = False,
    long: Annotated[bool, Option("--long", help="Add the shipped 1.1 MB message.")] = False,
    large: Annotated[
        bool, Option("--large", help="Run ACVP's large data tests too, which take hours.")
    ] = False,
    junit: Annotated[
        Path | None, Option(metavar="FILE", help="Write the results as JUnit XML.")
    ] = None,
    trace: TraceOption = None,
    force: ForceOption = False,
    stalls: StallsOption = 0,
    seed: SeedOption = 0,
    place: Place = "sim",
    link: LinkOption = None,
    json: JsonOption = False,
) -> None:
    """Run known-answer files through a core."""
    if every == (core is not None):
        raise InputError("Name one core, or use --all.")
    paths = files or []
    if junit:
        require_apart(junit, paths)
    with set_aside(junit, _JUNIT_FILE, force) if junit else nullcontext():
        with waveform_file(trace, force, paths) as traced:
            simulation = Simulation(traced, stall_chance=stalls, seed=seed)
            job = _VerifyJob(paths, sweep, long, large, link, simulation, junit is not None)
            outcomes = _run(job, core, place)
        if junit:
            from host.verify.junit import junit_xml

            suites = [each.suite for each in outcomes if each.suite is not None]
            write_files({junit: junit_xml(suites)}, kind=_JUNIT_FILE)
    _show(outcomes, json)
    if errors := [each for each in outcomes if each.error]:
        lines = [f"{each.core}: {each.error}" for each in errors]
        error = CheckerError("\n".join(lines) if len(outcomes) > 1 else errors[0].error)
        error.exit_status = errors[0].exit_status
        raise error
    if any(each.exit_status for each in outcomes):
        raise Exit(WrongDigestError.exit_status)
    require_equal_counts((each.core, each.board_check) for each in outcomes if each.board_check)


class _Outcome(NamedTuple):
    """One core's verdict or error, as plain data that can leave a worker process."""

    core: str
    exit_status: int
    suite: Element | None
    verdict: dict[str, Any] | None = None
    explanation: str = ""
    error: str = ""
    board_check: BoardCheck | None = None


@dataclass(frozen=True)
class _VerifyJob:
    paths: list[Path]
    sweep: bool
    long: bool
    large: bool
    link: Link | None
    simulation: Simulation
    junit: bool

    def simulate(self, core: str, on_progress: OnVerdict | None = None) -> _Outcome:
        try:
            spec = find_core(core)
            files = self.files(spec)
            with Checker(spec, "sim", self.link, self.simulation) as checker:
                return self.run(checker, files, on_progress)
        except CheckerError as error:
            return _stopped(core, error)

    def files(self, spec: CoreSpec) -> list[VectorFile]:
        # A file is many small objects that all stay, which the collector would scan over and over.
        gc.set_threshold(100_000)
        files = read_vector_files(self.paths)
        if self.long or not (files or self.sweep):
            files += shipped_vectors(spec.algorithm, self.long)
        if self.sweep:
            files.append(sweep_vectors(spec.algorithm))
        return files

    def run(
        self, checker: Checker, files: list[VectorFile], on_progress: OnVerdict | None
    ) -> _Outcome:
        verdict = run_files(checker, files, on_progress, large=self.large)
        failure, found = verdict.shortest, verdict.to_json()
        suite = check = None
        if isinstance(checker, BoardChecker):
            check = checker.check()
            found["board_check"] = check.to_json()
        if self.junit:
            from host.verify.junit import verdict_suite

            suite = verdict_suite(verdict)
        status = WrongDigestError.exit_status if failure else 0
        explanation = failure.explain() if failure else ""
        return _Outcome(
            checker.spec.reference, status, suite, found, explanation, board_check=check
        )


def _run(job: _VerifyJob, core: str | None, place: Place) -> list[_Outcome]:
    try:
        cores = (
            list(algorithms()) if core is None else [each.reference for each in find_cores(core)]
        )
    except CheckerError as error:
        return [_stopped(str(core), error)]
    if place != "sim" and job.simulation != Simulation():
        raise InputError("Waveforms, stalls and seeds need the simulated board: `--port sim`.")
    if len(cores) > 1 and job.simulation.trace:
        raise InputError("Several cores each get a simulated board: drop --trace.")
    if len(cores) > 1 and place != "sim" and not isinstance(place, Rig):
        raise InputError("A board runs one core: drop --port, or add --board to load each in turn.")
    with progress_bar(core or "Every algorithm") as show:
        if place != "sim":
            return _run_on_board(job, cores, place, show)
        if len(cores) == 1:
            # Progress takes time, and only a terminal shows it.
            is_shown = sys.stderr.isatty()
            return [job.simulate(cores[0], (lambda e: show(e.progress)) if is_shown else None)]
        from host.parallel import in_parallel

        outcomes = []
        for outcome in in_parallel(job.simulate, cores):
            outcomes.append(outcome)
            show(len(outcomes) / len(cores))
        return outcomes


def _run_on_board(
    job: _VerifyJob, cores: list[str], place: Place, show: Callable[[float], None]
) -> list[_Outcome]:
    """After an error, the verdicts so far still stand."""
    outcomes: list[_Outcome] = []

    def work(index: int, checker: BoardChecker) -> None:
        def on_progress(verdict: Verdict) -> None:
            show((index + verdict.progress) / len(cores))

        outcomes.append(job.run(checker, files[index], on_progress))

    try:
        specs = [find_core(each) for each in cores]
        # A bad file must not cost a build.
        files = [job.files(spec) for spec in specs]
        task = [path.resolve() for path in job.paths], job.sweep, job.long, job.large
        in_turn(place, [(spec, job.link) for spec in specs], work, repr(task))
    except CheckerError as error:
        outcomes.append(_stopped(cores[0] if len(cores) == 1 else "The board", error))
    return outcomes


def _stopped(core: str, error: CheckerError) -> _Outcome:
    from host.verify.junit import error_suite

    return _Outcome(core, error.exit_status, error_suite(core, error), error=str(error))


def _show(outcomes: list[_Outcome], json: bool) -> None:
    verdicts = [each.verdict for each in outcomes if each.verdict]
    if not verdicts:
        return
    if json:
        totals = {key: sum(each[key] for each in verdicts) for key in _COUNTS}
        errors = {each.core: each.error for each in outcomes if each.error}
        whole = totals | {"cores": verdicts, "errors": errors}
        print_json(whole if len(outcomes) > 1 else verdicts[0])
        return
    columns = ["core", "link", "source", *_COUNTS, "stress_runs"]
    if not any(each["stress_runs"] for each in verdicts):
        columns.pop()
    headings = [key.capitalize().replace("_", " ") for key in columns]
    print_table(headings, [[each[key] for key in columns] for each in verdicts])
    for outcome in outcomes:
        if outcome.verdict and outcome.board_check:
            print(f"{outcome.verdict['core']}: {outcome.board_check}")
    for outcome in outcomes:
        if outcome.verdict:
            print_skipped(outcome.verdict["skip_reasons"])
            for remark in outcome.verdict["remarks"]:
                print(remark)
        if outcome.explanation:
            print(f"\nThe shortest failure: {outcome.explanation}")
