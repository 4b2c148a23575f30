"""Verifying, measuring and synthesising cores."""

import hashlib
from collections.abc import Callable, Sequence
from concurrent.futures import Future, as_completed
from dataclasses import dataclass, replace
from pathlib import Path

from boards.cores import cores_of
from boards.design_hash import revision
from boards.tools.synthesis.job import DEFAULT_CPU_LIMIT_S, Flag, Job, Outcome, Settings
from boards.tools.synthesis.search import best, search
from boards.tools.synthesis.targets import find_target
from crypto_fpga.catalog import CoreSpec
from host.measurement import Scope
from host.parallel import open_executor
from host.results import store
from host.synthesis.designs import design_hash
from host.synthesis.recordings import record_vectors
from host.synthesis.request import Request
from host.synthesis.result import SearchRun, Synthesis
from host.synthesis.runner import Runner, open_runner
from host.synthesis.scopes import driven_design, is_bare, measure_scope, pads, scope_design
from protocol.errors import InputError

LIBRARY_HASH_DIGITS = 16


@dataclass(frozen=True)
class SynthesisProgress:
    """`done` of `total` cores are finished. `result` is the one that has just been."""

    done: int
    total: int
    message: str
    result: Synthesis | None = None


def synthesise(
    cores: Sequence[str | Path | CoreSpec],
    request: Request,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    cpu_limit_s: float = DEFAULT_CPU_LIMIT_S,
    run: store.Run | None = None,
    on_progress: Callable[[SynthesisProgress], object] = lambda progress: None,
    cancel: Flag | None = None,
) -> list[Synthesis]:
    """A result for each core, in order. A core that gives a wrong digest is an error.

    A manifest with several modes or parameter values stands for a core with each.

    jobs        : Tools to run at once on this machine; by default one for each processor.
    scheduler   : The address of a Dask cluster, to run them there instead.
    cpu_limit_s : Processor time for each run of a tool.
    run         : Where in a result store to keep each result, as soon as it is known.
    on_progress : Called in the calling thread.
    cancel      : An event that another thread may set. The tools then stop, and `CancelledError`
                  is raised.
    """
    if not 0 < cpu_limit_s < float("inf") or (jobs is not None and jobs < 1):
        raise InputError("The time limit and the number of jobs must be above zero.")
    specs = cores_of(cores)
    liberty = request.read_liberty()
    futures: list[Future[Synthesis]] = []
    reported: set[Future[Synthesis]] = set()

    def report(future: Future[Synthesis]) -> None:
        if future not in reported:
            reported.add(future)
            result = future.result()
            if run is not None:
                asked = request.to_json(specs[futures.index(future)].reference)
                run.add("synthesis", asked, [result.to_json()])
            message = f"{result.core}: {result.status}"
            on_progress(SynthesisProgress(len(reported), len(specs), message, result))

    # One thread steers each core's search. The runner closes first, which ends them all.
    with (
        open_executor(len(specs)) as (searches, _),
        open_runner(jobs, scheduler, cpu_limit_s, cancel) as runner,
    ):
        for spec in specs:
            runner.caller.check_cancelled()
            on_progress(SynthesisProgress(len(reported), len(specs), f"Verifying {spec.name}"))
            # Migen is not safe in threads, so designs are made here, while earlier ones are routed.
            job, known = prepare(spec, request, liberty)
            futures.append(searches.submit(_search, runner, request, job, known))
            for future in filter(Future.done, futures):
                report(future)
        on_progress(
            SynthesisProgress(len(reported), len(specs), f"Synthesising for {request.target}")
        )
        for future in as_completed(futures):
            report(future)
    return [future.result() for future in futures]


def prepare(spec: CoreSpec, request: Request, liberty: str | None) -> tuple[Job, Synthesis]:
    """Verify and time a core. Gives its job, and its result with all but the tools' figures."""
    target = find_target(request.target)
    link = request.link or spec.default_link
    design = scope_design(spec, request.scope, link)
    cycles = measure_scope(spec, request.scope, link, design)
    job = request.job(spec, design, liberty)
    method = "mapped" if request.map_only else target.method_with(job.settings)
    library = None
    if own := next(iter([*request.liberty, *request.lef]), None):
        digest = hashlib.sha256("".join([liberty or "", *job.lefs]).encode()).hexdigest()
        library = f"{Path(own).name} {digest[:LIBRARY_HASH_DIGITS]}"
    known = Synthesis(
        core=spec.name,
        target=target.name,
        method=method,
        area_unit=target.area_unit,
        scope=request.scope.value,
        link=link.value if request.scope is Scope.LINK else None,
        library=library,
        design_hash=design_hash(spec, request.scope, link),
        revision=revision(spec),
        pads=pads(spec, request.scope),
        block_bits=spec.algorithm.block_bits,
        **vars(cycles),
    )
    recordings = record_vectors(spec, request.scope, link, design)
    job = replace(job, recordings=recordings)
    if is_bare(spec, request.scope):
        driven = driven_design(spec, design)
        own_files = {name: text for name, text in driven.files.items() if name not in design.files}
        job = replace(job, adapter=replace(driven, files=own_files))
    return job, known


def _search(runner: Runner, request: Request, job: Job, known: Synthesis) -> Synthesis:
    target = find_target(request.target)

    def run(choices: Sequence[Settings]) -> list[Outcome]:
        return runner.run(target, [replace(job, settings=settings) for settings in choices])

    outcomes = search(target, job.settings, request.effort, run)
    runs = [SearchRun(each.settings, each.status, each.area, each.fmax_mhz) for each in outcomes]
    chosen = best(outcomes)
    unit = target.area_unit if chosen.slices is None else "slice"
    return replace(known, runs=runs, area_unit=unit, **vars(chosen))
