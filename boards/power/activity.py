"""Counting how often each net of a netlist changes, while it repeats runs of its source."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from boards.power.cells import Cells
from boards.power.liberty import Floats, Library
from boards.tools.synthesis.asic import cell_models
from boards.tools.synthesis.check import WrongNetlistError
from boards.tools.synthesis.gates.flat import behind_adapter, flatten
from boards.tools.synthesis.gates.replay import DifferenceError, Replay
from boards.tools.synthesis.gates.simulator import Words
from boards.tools.synthesis.gates.timed import TimedCells
from boards.tools.synthesis.job import Limits, Recording
from boards.tools.synthesis.yosys import Netlist
from crypto_fpga.gateware.verilog import Design

# Of more cycles than this, so many are run with delays, and stand for the rest.
TIMED_CYCLES = 1024

# Is given each net's level without delays: after the cycle before, before the edge, and after it.
Watcher = Callable[[Words, Words, Words], object]


class CountedRun(NamedTuple):
    """A recording that counts from `first_cycle` to its end."""

    recording: Recording
    first_cycle: int


@dataclass(frozen=True)
class Activity:
    """The means over some runs, by net.

    changes  : How often it changes without delays: at most once a cycle, and a clock twice.
    glitches : How often it changes besides.
    high     : The share of time that it is high.
    """

    cycles: float
    changes: Floats
    glitches: Floats
    high: Floats


class ActivityCounter:
    """`wires` is a layout's SPEF file. `cells` says what the changes cost."""

    def __init__(
        self,
        netlist: Netlist,
        liberty: str,
        limits: Limits,
        adapter: Design | None = None,
        wires: Path | None = None,
    ):
        self.limits = limits
        design = flatten(netlist.module, cell_models(liberty), limits)
        # Those that follow the clock through gates alone.
        circuit, clocks = design.circuit, set(design.ports["clk"])
        for net in circuit.ordered(range(design.own_nets)):
            if not clocks.isdisjoint(circuit.gates[net]):
                clocks.add(net)
        self.is_clock = np.isin(np.arange(design.own_nets), list(clocks))
        self.cells = Cells(netlist.module, Library(liberty), self.is_clock, wires)
        self.timed = TimedCells(design, self.cells.delays())
        if adapter:
            design = behind_adapter(design, netlist.module, netlist.top, adapter, limits)
        self.replay = Replay(design, range(design.own_nets))

    def count(self, runs: Sequence[CountedRun], watch: Watcher | None = None) -> Activity:
        """Up to 64 runs, side by side. Each must give the digests that its source gave."""
        spans = [range(first, recording.cycles) for recording, first in runs]
        tally = _Tally(self.timed, self.is_clock, spans, watch)
        try:
            self.replay.run([each.recording for each in runs], self.limits, tally.add)
        except DifferenceError as error:
            raise WrongNetlistError(
                f"The source gives the right digest, but its netlist does not: {error} So there is "
                "no figure."
            ) from None
        return tally.activity()


class _Tally:
    """The sums over the cycles of `spans`, one span for each run."""

    def __init__(
        self,
        timed: TimedCells,
        is_clock: np.typing.NDArray[np.bool_],
        spans: Sequence[range],
        watch: Watcher | None,
    ):
        self.timed, self.is_clock, self.spans, self.watch = timed, is_clock, spans, watch
        self.clocks = is_clock.nonzero()[0]
        self.changes, self.high = np.zeros((2, len(is_clock)), np.int64)
        self.glitches = np.zeros(len(is_clock))
        self.earlier: tuple[Words, Words] | None = None
        self.cycles = sum(map(len, spans))
        # One cycle of each stretch is timed, so that every part of a message has its share.
        self.stretch = -(-self.cycles // TIMED_CYCLES)
        self.counted, self.chosen, self.random = 0, 0, Random(0)

    def add(self, cycle: int, before: Words, after_edge: Words) -> None:
        earlier, self.earlier = self.earlier or (before, before), (before, after_edge)
        runs = [number for number, span in enumerate(self.spans) if cycle in span]
        if not runs:
            return
        counts, clocks = np.uint64(sum(1 << run for run in runs)), self.clocks
        now, last = before[:, 0], earlier[0][:, 0].copy()
        last[clocks] = earlier[1][clocks, 0]
        self.changes += np.bitwise_count((now ^ last) & counts)
        self.changes[clocks] += np.bitwise_count((now[clocks] ^ after_edge[clocks, 0]) & counts)
        self.high += np.bitwise_count(now & counts)
        if self.watch:
            self.watch(last, now, np.where(self.is_clock, after_edge[:, 0], now))
        for run in runs:
            if weight := self._weight_of_next():
                self.timed.run(*earlier, before, run)
                # An odd change is the one that the net makes without delays too.
                self.glitches += (self.timed.changes & ~1) * weight

    def activity(self) -> Activity:
        runs = len(self.spans)
        high = np.where(self.is_clock, self.changes / 4, self.high) / self.cycles
        glitches = np.where(self.is_clock, 0, self.glitches)
        return Activity(self.cycles / runs, self.changes / runs, glitches / runs, high)

    def _weight_of_next(self) -> int:
        """How many cycles the next one stands for; 0 if it is not to be timed."""
        place = self.counted % self.stretch
        length = min(self.stretch, self.cycles - (self.counted - place))
        if place == 0:
            self.chosen = self.random.randrange(length)
        self.counted += 1
        return length if place == self.chosen else 0
