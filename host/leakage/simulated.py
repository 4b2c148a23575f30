"""The test on a simulated core, which can also say where it leaks."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

from boards.benches.traces import TraceBench
from boards.cores import core_of
from boards.design_hash import revision
from crypto_fpga.catalog import CoreSpec
from host.leakage import registers
from host.leakage.assessment import Assessment, Probed, spans
from host.leakage.benches import algorithm_name, checked_bench, design_hash
from host.leakage.evidence import Evidence
from host.leakage.request import Request
from host.leakage.schedule import Schedule, batches
from host.leakage.trace_files import Write, saving
from host.leakage.trace_files.names import TRACES
from host.leakage.worker import TraceSimulator, Workers
from host.parallel import open_executor
from host.results.context import OnProgress, silent

# Without noise, so many show any leak of a core without masks.
_CONTROL_TRACES = 2000
NO_PROOF = "Passing is no proof for silicon: each test looks at one cycle, and sees no coupling."


def assess(
    core: str | Path | CoreSpec,
    request: Request = Request(),  # noqa: B008
    *,
    save: Path | None = None,
    force: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    on_progress: OnProgress = silent,
) -> Assessment:
    """Test a core on one set of traces and, if that shows a leak, on a second.

    A masked core's registers are also tested one by one, and its mapped netlist is probed.

    save      : A file for the first set. Only `force` replaces one of the user's own.
    scheduler : The address of a Dask cluster, to use in place of `workers` processes.

    A long test runs in processes, so a script needs an `if __name__ == "__main__"` guard.
    """
    spec = core_of(core)
    schedule = Schedule(spec.algorithm, request)
    with ExitStack() as stack:
        write = stack.enter_context(saving(Path(save), force)) if save else None
        pool = Workers(workers)
        if scheduler:
            cluster, _ = stack.enter_context(open_executor(scheduler=scheduler))
            pool = Workers(cluster=cluster)
        bench = checked_bench(spec, schedule.sizes, request.masks, request.nets)
        simulator = _simulator(spec, bench, request)
        first = _gather(simulator, pool, 0, on_progress)
        probed = _probe(bench, schedule, len(first.t), on_progress) if bench.has_masks else Probed()
        if not request.all_cycles and np.isin(probed.waiting, first.positions).any():
            simulator = replace(simulator, left_out=probed.waiting)
            first = _gather(simulator, pool, 0, on_progress)
        leaking = []
        if first.suspects.size:
            leaking = first.confirmed_by(_gather(simulator, pool, 1, on_progress).t)
        leaking_registers = []
        if leaking and not request.timed:
            leaking_registers = registers.locate(simulator, pool, first, leaking)
        elif bench.has_masks and first.positions.size and not request.timed:
            leaking_registers = registers.search(simulator, pool, first)
        if bench.has_masks:
            untested = probed.obstacle or first.emptiness
        else:
            untested = None if leaking else _why_none_shows(simulator, pool, first)
        if write and first.positions.size:
            _replay(simulator, schedule, first.positions.tolist(), write, on_progress)
    left_out = np.setdiff1d(range(len(first.t)), first.positions).tolist()
    return first.assessment(
        leaking,
        untested,
        has_other_leak=bool(leaking_registers or probed.probes),
        probing=probed.summary,
        probing_sets=probed.sets,
        probes=list(probed.probes),
        core=spec.name,
        reference=spec.reference,
        source="simulated",
        design_hash=design_hash(bench),
        revision=revision(spec),
        request=request,
        registers=[each.name for each in leaking_registers],
        register_leaks=leaking_registers,
        left_out=left_out,
        notes=_notes(bench, request, left_out, probed),
    )


def _simulator(spec: CoreSpec, bench: TraceBench, request: Request) -> TraceSimulator:
    if request.timed:
        from host.leakage.probing.timed import TimedSimulator

        return TimedSimulator(bench, algorithm_name(spec), request)
    return TraceSimulator(bench, algorithm_name(spec), request)


def _gather(
    simulator: TraceSimulator, pool: Workers, set_: int, on_progress: OnProgress
) -> Evidence:
    request = simulator.request
    tallies = pool.run(simulator.tallies, list(batches(set_, request.traces)))
    doing = f"Simulating traces of {simulator.bench.core}"
    return Evidence.of(tallies, request.order, lambda n: on_progress(n / request.traces, doing))


def _probe(bench: TraceBench, schedule: Schedule, cycles: int, on_progress: OnProgress) -> Probed:
    if not schedule.request.probing:
        return Probed(obstacle="A masked core passes only if its netlist is probed.")
    from host.leakage.probing.run import probe

    return probe(bench, schedule, lambda cycle: on_progress(min(cycle / cycles, 1), "Probing"))


def _why_none_shows(simulator: TraceSimulator, pool: Workers, first: Evidence) -> str | None:
    """A core without masks does leak. It may pass only if noise or too few traces hide that."""
    request = simulator.request
    if request.both_random or not first.positions.size:
        return first.emptiness
    plainest = replace(request, traces=_CONTROL_TRACES, order=1, noise=0)
    if _gather(replace(simulator, request=plainest), pool, 1, silent).suspects.size:
        return None
    if len(first.positions) < len(first.t):
        return "The core has no masks, and no tested cycle shows its secret. Try --all-cycles."
    return "The core has no masks, and its samples do not show this secret. Try --nets or --fixed."


def _replay(
    simulator: TraceSimulator,
    schedule: Schedule,
    cycles: list[int],
    write: Write,
    on_progress: OnProgress,
) -> None:
    """Simulate the first set again, since only its end shows which cycles are samples."""
    every = list(batches(0, simulator.request.traces))
    for batch, (found, _) in zip(every, simulator.traces(every)):
        lacking = max(cycles[-1] + 1 - found.samples.shape[1], 0)
        samples = np.pad(found.samples, [(0, 0), (0, lacking)])[:, cycles]
        write({TRACES: samples, **schedule.columns(schedule.work(batch))})
        on_progress((batch.start + batch.size) / simulator.request.traces, "Saving traces")


def _notes(bench: TraceBench, request: Request, left_out: list[int], probed: Probed) -> list[str]:
    counted = f"{len(bench.names)} {'nets' if request.nets else 'registers'}"
    if request.timed:
        counted = "all nets of the mapped netlist, glitches included"
    noise = f", plus noise of {request.noise:g}" if request.noise else ""
    notes = [f"A sample is the number of bits that change in a cycle, in {counted}{noise}."]
    if left_out:
        notes += [f"Left out, as an unmasked word crosses a port: cycles {spans(left_out)}."]
    if probed.summary:
        notes += probed.summary.sentences
    return [*notes, NO_PROOF]
