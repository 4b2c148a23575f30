"""Traces of the mapped netlist: all changes of the core's nets in a cycle, with its glitches."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from boards.benches.traces import TraceBench, Traces
from boards.cores import find_core
from boards.power.activity import ActivityCounter
from boards.tools.synthesis.asic import cell_models
from boards.tools.synthesis.gates.flat import flatten
from boards.tools.synthesis.gates.simulator import RUNS_IN_A_WORD
from boards.tools.synthesis.gates.timed import TimedCells
from boards.tools.synthesis.job import Limits
from host.leakage.probing.cones import Numbers
from host.leakage.probing.netlist import core_cells, mapped, probed_netlist
from host.leakage.probing.stimuli import Moment, SideBySide
from host.leakage.schedule import Batch, Hashes, Schedule
from host.leakage.worker import Classes, TraceSimulator

# That of the last design in this process, by its hash.
_timed: dict[str, TimedCells] = {}


class TimedSimulator(TraceSimulator):
    """A sample is of the edge that ends its cycle, and of all that follows from it.

    The last cycle, which only gives the digest's last word, has none.
    """

    def traces(
        self, batches: Sequence[Batch], detailed: Sequence[int] = ()
    ) -> Iterator[tuple[Traces, Classes]]:
        schedule = Schedule(find_core(self.algorithm).algorithm, self.request)
        for batch in batches:
            runs = -(-batch.size // RUNS_IN_A_WORD) * RUNS_IN_A_WORD
            work = schedule.work(batch)
            # The runs that fill the last word repeat the first ones.
            rows = np.arange(runs) % batch.size
            trace = Hashes([each[rows] for each in work.messages], [d[rows] for d in work.digests])
            samples, counted = self._samples(schedule, batch, trace)
            cycles = np.full(batch.size, len(counted) + 1)
            found = Traces(samples, cycles, counted, work.digests, samples[:, :0])
            yield self._measured(found, schedule, batch), work.is_fixed

    def _samples(self, schedule: Schedule, batch: Batch, trace: Hashes) -> tuple[Numbers, Numbers]:
        netlist = probed_netlist(self.bench.design, self.bench.is_users, for_timing=True)
        timed = _cells(self.bench)
        warm_up = schedule.messages(schedule.random(batch, "warm-up", len(trace.messages[0])))
        masks = schedule.generator(batch, "masks") if self.request.masks else None
        run = SideBySide(self.bench, netlist, warm_up, trace, masks)
        nets, data = np.array(netlist.probes), self.bench.scripts[0].streams[0].data
        plain = [] if self.bench.takes_shares else list(netlist.ports[data])
        levels = run.levels[: len(timed.changes)]
        columns: dict[int, list[int]] = {}
        before, last, cycles = levels.copy(), Moment(None), 0
        moments = run.moments(in_halves=True)
        for _ in moments:
            after_edge = levels.copy()
            moment = next(moments)
            is_plain = last.crosses or moment.is_public or (before[plain] != levels[plain]).any()
            if last.cycle is not None and (self.request.all_cycles or not is_plain):
                columns[last.cycle] = []
                for number in range(batch.size):
                    timed.run(before, after_edge, levels, number)
                    columns[last.cycle].append(timed.changes[nets].sum())
            before, last, cycles = levels.copy(), moment, max(cycles, moment.cycle or 0)
        samples = np.zeros((batch.size, cycles), np.int32)
        for cycle, column in columns.items():
            samples[:, cycle] = column
        return samples, np.isin(range(cycles), list(columns))


def _cells(bench: TraceBench) -> TimedCells:
    """Without those of the bench, whose glitches would show the core the plain message."""
    if (key := bench.design.content_hash) not in _timed:
        netlist, liberty = mapped(bench.design, for_timing=True)
        flat = flatten(netlist.module, cell_models(liberty), Limits())
        cells = list(core_cells(netlist.module, flat, bench.is_users).values())
        delays = ActivityCounter(netlist, liberty, Limits()).cells.delays()
        _timed.clear()
        _timed[key] = TimedCells(replace(flat, cells=cells), delays)
    return _timed[key]
