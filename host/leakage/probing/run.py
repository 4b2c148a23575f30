"""Probing a core from its first word to its digest."""

from collections.abc import Callable
from itertools import islice

import numpy as np

from boards.benches.traces import TraceBench
from boards.tools.synthesis.gates.simulator import RUNS_IN_A_WORD
from host.leakage.assessment import LeakingProbe, Probed, Probing
from host.leakage.probing.counts import CLASSES
from host.leakage.probing.netlist import TARGET, ProbedNetlist, probed_netlist
from host.leakage.probing.prober import Prober
from host.leakage.probing.stimuli import OutOfStepError, SideBySide
from host.leakage.probing.waiting import DigestWatch
from host.leakage.schedule import Batch, Bytes, Hashes, Schedule
from protocol.errors import ToolError

MOST_PROBES, MOST_IN_A_CYCLE = 64, 16
# A small netlist gets more runs, for about so many words of all its nets together.
_WORDS = 1 << 21
_FEWEST_WORDS, _MOST_WORDS = 64, 512


def probe(bench: TraceBench, schedule: Schedule, on_cycle: Callable[[int], object]) -> Probed:
    try:
        netlist = probed_netlist(bench.design, bench.is_users)
    except ToolError as error:
        return Probed(obstacle=f"There is no netlist to probe. {error}")
    words = min(max(_WORDS // netlist.circuit.size, _FEWEST_WORDS), _MOST_WORDS)
    # Rounded down to a power of two.
    runs = RUNS_IN_A_WORD << (words.bit_length() - 1)
    run, digests = _side_by_side(bench, netlist, schedule, runs)
    watch = DigestWatch(run.levels, netlist.probes, digests) if bench.is_asked_for_digest else None
    prober = Prober(netlist, run.levels, netlist.plain_inputs(bench))
    probes: list[LeakingProbe] = []
    cycles, waiting, obstacle = set(), set(), None
    try:
        for cycle, is_public, _, awaits in run.moments(netlist.has_two_phases):
            prober.remember()
            if watch and cycle is not None and awaits is not None and watch.has_shown(awaits):
                waiting.add(cycle)
            if cycle is None or is_public or cycle in waiting:
                continue
            cycles.add(cycle)
            for net, relation in islice(prober.leaks(), MOST_IN_A_CYCLE):
                if (found := LeakingProbe(cycle, net, relation)) not in probes:
                    probes.append(found)
            if len(probes) >= MOST_PROBES:
                break
            on_cycle(cycle)
    except OutOfStepError as error:
        obstacle = f"Probing stopped after {len(cycles)} cycles. {error}"
    if not prober.sets and not obstacle:
        obstacle = "No probe sees anything that varies, but for the plain ports."
    summary = Probing(
        TARGET,
        cells=netlist.cells,
        traces=runs,
        cycles=len(cycles),
        counted_bits=prober.counted_bits,
        large_nets=len(prober.too_large),
    )
    return Probed(summary, prober.sets, probes[:MOST_PROBES], obstacle, sorted(waiting))


def _side_by_side(
    bench: TraceBench, netlist: ProbedNetlist, schedule: Schedule, runs: int
) -> tuple[SideBySide, list[Bytes]]:
    """The runs of all classes, and the digests of those that are checked.

    A user's reference function is slow, so of the random runs only the last word's are.
    """
    batch, request = Batch(0, 0, runs), schedule.request
    secrets = schedule.random(batch, "probed secrets", runs)
    checked = np.arange(runs - RUNS_IN_A_WORD, runs)
    if not request.both_random:
        fixed = np.repeat(schedule.fixed_secrets(), runs // CLASSES, axis=0)
        secrets[: len(fixed)] = fixed
        checked = np.hstack([np.arange(len(fixed)), checked])
    trace = Hashes(schedule.messages(secrets), schedule.hashes(secrets[checked]).digests)
    warm_up = schedule.messages(schedule.random(batch, "probed warm-up", runs))
    masks = schedule.generator(batch, "probed masks") if request.masks else None
    return SideBySide(bench, netlist, warm_up, trace, masks, checked), trace.digests
