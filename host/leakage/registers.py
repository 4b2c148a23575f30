"""Testing a simulated core's registers one by one, without noise."""

from collections.abc import Sequence
from functools import partial, reduce
from operator import add

import numpy as np

from host.leakage.assessment import RegisterLeak
from host.leakage.evidence import Evidence
from host.leakage.schedule import LARGEST_BATCH, batches
from host.leakage.statistics import Floats, threshold
from host.leakage.worker import TraceSimulator, Workers

MOST_REGISTERS = 64
# Registers times cycles: to locate a leak, to look for one, and in the traces of a batch together.
_MOST_LOCATED, _MOST_SEARCHED, _MOST_HELD = 1 << 13, 1 << 19, 1 << 23
_LEAST_LOCATING_TRACES, MOST_SEARCHING_TRACES = 2048, 10_000


def locate(
    simulator: TraceSimulator, pool: Workers, first: Evidence, leaking: list[int]
) -> list[RegisterLeak]:
    """Those that make the leak of the whole samples, in the cycles that leak most."""
    names, request = simulator.bench.names, simulator.request
    strongest = sorted(leaking, key=lambda cycle: -abs(first.t[cycle]))
    cycles = sorted(strongest[: max(_MOST_LOCATED // len(names), 1)])
    # t grows with the root of the traces. These take the weakest cycle well past the threshold, and
    # further at a higher order, where a register shows less than the sum does.
    wanted_t = 2 * request.order * first.threshold
    enough = request.traces * (wanted_t / np.abs(first.t[cycles]).min()) ** 2
    traces = min(max(int(enough), _LEAST_LOCATING_TRACES), request.traces)
    t, limit = _test(simulator, pool, cycles, request.order, 1, traces)
    return _leaks(names, cycles, np.abs(t), limit)


def search(simulator: TraceSimulator, pool: Workers, first: Evidence) -> list[RegisterLeak]:
    """Those that leak at first order, although the others drown them. A second set confirms it."""
    names = simulator.bench.names
    cycles = first.positions[: max(_MOST_SEARCHED // len(names), 1)].tolist()
    traces = min(simulator.request.traces, MOST_SEARCHING_TRACES)
    t, limit = _test(simulator, pool, cycles, 1, 0, traces)
    if not (np.abs(t) > limit).any():
        return []
    again, _ = _test(simulator, pool, cycles, 1, 1, traces)
    return _leaks(names, cycles, np.abs(t) * (again * np.sign(t) > limit), limit)


def _test(
    simulator: TraceSimulator, pool: Workers, cycles: list[int], order: int, set_: int, traces: int
) -> tuple[Floats, float]:
    """t by cycle and register, and its threshold."""
    shape = len(cycles), len(simulator.bench.names)
    every = batches(set_, traces, min(_MOST_HELD // (shape[0] * shape[1]), LARGEST_BATCH))
    total = reduce(add, pool.run(partial(simulator.by_register, cycles, order), list(every)))
    t = total.t(1).reshape(shape)
    return t, threshold(t.size, total.smaller_class)


def _leaks(names: Sequence[str], cycles: list[int], t: Floats, limit: float) -> list[RegisterLeak]:
    found = [
        RegisterLeak(name, float(own.max()), [at for at, each in zip(cycles, own) if each > limit])
        for name, own in zip(names, t.T)
    ]
    leaks = sorted((each for each in found if each.cycles), key=lambda each: -each.max_t)
    return leaks[:MOST_REGISTERS]
