"""The test on a simulated core, which can also say where it leaks."""

from contextlib import ExitStack
from functools import partial, reduce
from operator import add
from pathlib import Path

import numpy as np

from boards.benches.traces import TraceBench
from boards.cores import find_core
from boards.design_hash import revision
from crypto_fpga.catalog import CoreSpec
from host.checker import require_vectors
from host.leakage.assessment import Assessment, RegisterLeak, spans
from host.leakage.evidence import Evidence, OnProgress
from host.leakage.request import Request
from host.leakage.schedule import Schedule, batches
from host.leakage.statistics import threshold
from host.leakage.trace_files import Write, saving
from host.leakage.worker import Simulator, Workers
from host.parallel import open_executor
from protocol.descriptor import DESIGN_HASH_BYTES
from protocol.errors import InputError
from protocol.link import Link

MOST_REGISTERS = 64
# Registers times cycles that are examined one by one.
_MOST_DETAILS = 1 << 13
_LEAST_DETAILED_TRACES = 2048

NO_PROOF = "Passing is no proof for silicon: this model has no glitches and no coupling."


def assess(
    core: str | Path | CoreSpec,
    request: Request = Request(),  # noqa: B008
    *,
    save: Path | None = None,
    force: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    on_progress: OnProgress = lambda share: None,
) -> Assessment:
    """Test a core on one set of traces and, if that shows a leak, on a second.

    save      : A file for the first set. Only `force` replaces one of the user's own.
    scheduler : The address of a Dask cluster, to use in place of `workers` processes.

    A long test runs in processes, so a script needs an `if __name__ == "__main__"` guard.
    """
    spec = core if isinstance(core, CoreSpec) else find_core(str(core))
    sizes = Schedule(spec.algorithm, request).sizes
    with ExitStack() as stack:
        write = save and stack.enter_context(saving(save, force))
        pool = Workers(workers)
        if scheduler:
            cluster, _ = stack.enter_context(open_executor(scheduler=scheduler))
            pool = Workers(cluster=cluster)
        bench = TraceBench.of(spec, sizes, request.nets)
        if not (request.masks or bench.has_masks):
            raise InputError(f"{spec.name} takes no masks, so there are none to turn off.")
        require_vectors(spec, Link.PORTS)
        simulator = Simulator(bench, _algorithm_name(spec), request)

        def gather(number: int) -> Evidence:
            tallies = pool.run(simulator.tallies, list(batches(number, request.traces)))
            return Evidence(tallies, request.order, lambda n: on_progress(n / request.traces))

        first = gather(0)
        leaking = first.confirmed_by(gather(1).t) if first.suspects else []
        registers = _locate(simulator, pool, first, leaking) if leaking else []
        if write:
            _replay(simulator, first.positions, write, on_progress)
    left_out = sorted(set(range(len(first.t))) - set(first.positions))
    return first.assessment(
        leaking,
        core=spec.name,
        reference=spec.reference,
        source="simulated",
        design_hash=bench.design.content_hash[: 2 * DESIGN_HASH_BYTES],
        revision=revision(spec),
        request=request,
        registers=[each.name for each in registers],
        register_leaks=registers,
        left_out=left_out,
        notes=_notes(bench, request, left_out),
    )


def _algorithm_name(spec: CoreSpec) -> str:
    """Only an algorithm in a user's file makes a worker read the manifest."""
    is_in_file = spec.user and spec.user.manifest.algorithm.lower().endswith(".py")
    return spec.reference if is_in_file else spec.algorithm.name


def _locate(
    simulator: Simulator, pool: Workers, first: Evidence, leaking: list[int]
) -> list[RegisterLeak]:
    """Test each register alone, without noise, in the cycles that leak most."""
    names, request = simulator.bench.names, simulator.request
    strongest = sorted(leaking, key=lambda cycle: -abs(first.t[cycle]))
    cycles = sorted(strongest[: max(_MOST_DETAILS // len(names), 1)])
    # t grows with the root of the traces. These take the weakest cycle well past the threshold, and
    # further at second order, where a register shows less than the sum does.
    wanted_t = 2 * request.order * first.threshold
    enough = request.traces * (wanted_t / np.abs(first.t[cycles]).min()) ** 2
    traces = min(max(int(enough), _LEAST_DETAILED_TRACES), request.traces)
    work = partial(simulator.by_register, cycles)
    total = reduce(add, pool.run(work, list(batches(1, traces))))
    t = np.abs(total.t(1)).reshape(len(cycles), len(names))
    limit = threshold(t.size, total.smaller_class)
    found = [
        RegisterLeak(name, float(own.max()), [at for at, each in zip(cycles, own) if each > limit])
        for name, own in zip(names, t.T)
    ]
    leaks = sorted((each for each in found if each.cycles), key=lambda each: -each.max_t)
    return leaks[:MOST_REGISTERS]


def _replay(simulator: Simulator, cycles: list[int], write: Write, on_progress: OnProgress) -> None:
    """Simulate the first set again, since only its end shows which cycles are samples."""
    every = list(batches(0, simulator.request.traces))
    for batch, (found, is_fixed) in zip(every, simulator.traces(every)):
        lacking = max(cycles[-1] + 1 - found.samples.shape[1], 0)
        write(np.pad(found.samples, [(0, 0), (0, lacking)])[:, cycles], is_fixed)
        on_progress((batch.start + batch.size) / simulator.request.traces)


def _notes(bench: TraceBench, request: Request, left_out: list[int]) -> list[str]:
    counted = f"{len(bench.names)} {'nets' if request.nets else 'registers'}"
    noise = f", plus noise of {request.noise:g}" * (request.noise > 0)
    notes = [f"A sample is the number of bits that change in a cycle, in {counted}{noise}."]
    if left_out:
        notes += [f"Left out, as an unmasked word crosses a port: cycles {spans(left_out)}."]
    return [*notes, NO_PROOF]
