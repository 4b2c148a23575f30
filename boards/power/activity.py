"""Counting how often each net of a netlist changes, while it repeats runs of its source."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from boards.power.liberty import Floats
from boards.tools.synthesis.asic import cell_models
from boards.tools.synthesis.check import WrongNetlistError
from boards.tools.synthesis.gates.flat import behind_adapter, flatten
from boards.tools.synthesis.gates.replay import DifferenceError, Replay
from boards.tools.synthesis.gates.simulator import Words
from boards.tools.synthesis.job import Limits, Recording
from boards.tools.synthesis.yosys import Netlist
from crypto_fpga.gateware.verilog import Design

Observer = Callable[[Words, Words, Words], object]


class CountedRun(NamedTuple):
    """A recording that counts from `first_cycle` to its end."""

    recording: Recording
    first_cycle: int


@dataclass(frozen=True)
class Activity:
    """The means over some runs. By net: how often it changed, and the share of time it was high."""

    cycles: float
    changes: Floats
    high: Floats


class Counter:
    """is_clock : For each net, whether it follows the clock through gates alone."""

    def __init__(self, netlist: Netlist, liberty: str, adapter: Design | None, limits: Limits):
        self.limits = limits
        design = flatten(netlist.module, cell_models(liberty), limits)
        self.size = design.own_nets
        circuit, clocks = design.circuit, set(design.ports["clk"])
        for net in circuit.ordered(range(self.size)):
            if not clocks.isdisjoint(circuit.gates[net]):
                clocks.add(net)
        self.is_clock = np.isin(np.arange(self.size), list(clocks))
        if adapter:
            design = behind_adapter(design, netlist.module, netlist.top, adapter, limits)
        self.replay = Replay(design, range(self.size))

    def count(self, runs: Sequence[CountedRun], observe: Observer | None = None) -> Activity:
        """Up to 64 runs, side by side. Each must give the digests that its source gave."""
        clocks = self.is_clock.nonzero()[0]
        changes, high = np.zeros((2, self.size), np.int64)
        earlier = np.zeros(self.size, np.uint64)
        spans = [range(first, recording.cycles) for recording, first in runs]

        def add(cycle: int, before: Words, after_edge: Words) -> None:
            now, after = before[:, 0], before[:, 0].copy()
            after[clocks] = after_edge[clocks, 0]
            if counts := np.uint64(sum(1 << n for n, span in enumerate(spans) if cycle in span)):
                changes[:] += np.bitwise_count((now ^ earlier) & counts)
                changes[clocks] += np.bitwise_count((now[clocks] ^ after[clocks]) & counts)
                high[:] += np.bitwise_count(now & counts)
                if observe:
                    observe(earlier, now, after)
            earlier[:] = after

        try:
            self.replay.run([each.recording for each in runs], self.limits, add)
        except DifferenceError as error:
            raise WrongNetlistError(
                f"The source gives the right digest, but its netlist does not: {error} So there is "
                "no figure."
            ) from None
        cycles = sum(map(len, spans))
        shares = np.where(self.is_clock, changes / 4, high) / cycles
        return Activity(cycles / len(runs), changes / len(runs), shares)
