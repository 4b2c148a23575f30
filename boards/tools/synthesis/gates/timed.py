"""One clock cycle of a netlist with its cells' delays, which shows the glitches.

The levels at the cycle's ends come from the simulator without delays, so each cycle stands alone.
Cells are visited in order of depth, and each net keeps the list of times at which it changes.
Delays are inertial, as in Verilog: a change that is undone before it comes out never does.
"""

from collections.abc import Mapping, Sequence
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boards.tools.synthesis.gates.circuit import HIGH, LOW, Net, in_order
from boards.tools.synthesis.gates.clocking import forced_levels
from boards.tools.synthesis.gates.flat import FlatDesign
from boards.tools.synthesis.gates.kernel import bound
from boards.tools.synthesis.gates.models import CellModel
from boards.tools.synthesis.gates.simulator import RUNS_IN_A_WORD, Words

Integers = NDArray[np.int32]
Bits = NDArray[np.uint8]
# For a cell's input net and output net: the ticks until the output falls, and until it rises.
Delays = Mapping[tuple[Net, Net], tuple[int, int]]

TICK_S = 1e-13
# For a path through a cell that has no delay of its own.
USUAL_DELAY = (1000, 1000)

# Each net's list of times ends with NEVER. The first two lists are shared.
NEVER = 2**31 - 1
_SHARED_LISTS = (NEVER, 0, NEVER)
_NO_CHANGE, _CHANGE_AT_ONCE, _FIRST_FREE = 0, 1, 3
_OUT_OF_ROOM = -1
_MAX_PINS = 16
_COPY = bytes([0, 0, 1, 1])


class _Gate(NamedTuple):
    """One output of a cell.

    table  : Its next level. Bit 0 of the index is its own level, and the other bits are `inputs`.
    delays : For each input, as in `Delays`.
    """

    table: bytes
    inputs: Sequence[Net]
    delays: Sequence[tuple[int, int]]


class TimedCells:
    """After `run`, `changes` has how often each of the netlist's own nets changed.

    A cycle starts with the rising edge, at which the input ports change too. Each half lasts until
    all is at rest. A latch passes glitches while it is open.
    """

    def __init__(self, design: FlatDesign, delays: Delays):
        size, (clock,) = design.own_nets, design.ports["clk"]
        gates: dict[Net, _Gate] = {}
        flip_flops: dict[Net, _Gate] = {}
        tables: dict[tuple[int, str], bytes] = {}
        for _, pins, model in design.cells:
            inputs = [(pins.get(pin) or [LOW])[0] for pin in model.inputs]
            # Where the netlist leaves a level open, it is steady.
            inputs = [net if net < size else LOW for net in inputs]
            is_flip_flop = any(each.clock != LOW for each in model.circuit.registers)
            for pin in model.outputs:
                for output in pins.get(pin, ()):
                    if (id(model), pin) not in tables:
                        tables[id(model), pin] = _truth_table(model, pin)
                    ticks = [delays.get((net, output), USUAL_DELAY) for net in inputs]
                    gate = _Gate(tables[id(model), pin], inputs, ticks)
                    (flip_flops if is_flip_flop else gates)[output] = gate

        launches = _launches(clock, gates, flip_flops, size)
        self._is_port = np.ones(size, bool)
        self._is_port[[clock, *gates, *flip_flops]] = False
        self.changes = np.zeros(size, np.int32)
        # A net that is only copied has a further one, `size` above it, to copy from.
        self._levels = np.zeros(2 * size, np.uint8)
        self._halves = []
        for level in (HIGH, LOW):
            closed = _closed_latches(design, {clock: level})
            working = {net: gate for net, gate in gates.items() if net not in closed}
            self._halves.append(_Half(working, launches, self._levels, self.changes))

    def run(self, before: Words, after_edge: Words, following: Words, run: int) -> None:
        """The rows are from before a rising edge, after it, and before the next."""
        word, bit = divmod(run, RUNS_IN_A_WORD)
        size = len(self.changes)
        start, middle, end = (
            (rows[:size, word] >> np.uint64(bit)).astype(np.uint8) & 1
            for rows in (before, after_edge, following)
        )
        self._levels[:size] = start
        self.changes[:] = 0
        high, low = self._halves
        high.run(np.where(self._is_port, end, middle))
        low.run(end)

    def times(self) -> list[Integers]:
        """For each half of the latest cycle: the tick of every change, counted from its edge."""
        return [half.times() for half in self._halves]


class _Half:
    """Half a cycle. A net that `gates` does not drive goes to a given level, after its launch."""

    def __init__(
        self,
        gates: Mapping[Net, _Gate],
        launches: Sequence[tuple[int, int]],
        levels: Bits,
        changes: Integers,
    ):
        size, loops = len(changes), set[Net]()
        order = in_order({net: gate.inputs for net, gate in gates.items()}, gates, loops)
        given = [net for net in range(HIGH + 1, size) if net not in gates or net in loops]
        chosen = {net: _Gate(_COPY, [size + net], [launches[net]]) for net in given}
        chosen |= {net: gates[net] for net in order if net not in loops}

        tables = b"".join(dict.fromkeys(gate.table for gate in chosen.values()))
        rows, pins = [], list[int]()
        for net, gate in chosen.items():
            assert len(gate.inputs) <= _MAX_PINS
            rows += [net, tables.index(gate.table), len(gate.inputs)]
            for source, ticks in zip(gate.inputs, gate.delays):
                pins += [source, *ticks]
        self._given, self._levels, self._changes = np.array(given, np.intp), levels, changes
        self._lists = np.zeros(2 * size, np.int32)
        self._counts = np.zeros_like(changes)
        cursors = np.zeros(_MAX_PINS, np.int32)
        wiring = np.array(rows, np.int32), np.array(pins, np.int32), np.frombuffer(tables, np.uint8)
        # The arguments of `_propagate`, but for the last.
        self._arrays = (*wiring, levels, self._lists, cursors, self._counts)
        self._used = _FIRST_FREE
        self._make_room(8 * size)

    def run(self, goals: NDArray[np.integer]) -> None:
        size, levels, given = len(goals), self._levels, self._given
        levels[size + given] = levels[given]
        self._lists[size + given] = (levels[given] ^ goals[given]) * _CHANGE_AT_ONCE
        while (used := self._propagate()) == _OUT_OF_ROOM:
            self._make_room(4 * len(self._times))
        self._used = used
        self._changes += self._counts
        levels[:size] ^= self._counts.astype(np.uint8) & 1

    def times(self) -> Integers:
        times = self._times[_FIRST_FREE : self._used]
        kept: Integers = times[times != NEVER]
        return kept

    def _make_room(self, entries: int) -> None:
        self._times = np.zeros(_FIRST_FREE + entries, np.int32)
        self._times[:_FIRST_FREE] = _SHARED_LISTS
        self._propagate = bound(_propagate, *self._arrays, self._times)


def _propagate(
    gates: Integers,
    pins: Integers,
    tables: Bits,
    levels: Bits,
    lists: Integers,
    cursors: Integers,
    counts: Integers,
    times: Integers,
) -> int:
    """Write each gate's list of changes into `times`, and give the entries used.

    gates  : Three numbers each: its net, its place in `tables`, and how many of `pins` it has.
    pins   : Three numbers each: its net, and the delays to a fall and to a rise.
    levels, lists, counts : By net: its first level, where its list starts, and that list's length.
    """
    used = _FIRST_FREE
    next_pin = 0
    for gate in range(0, len(gates), 3):
        output = gates[gate]
        first_pin = next_pin
        pin_count = gates[gate + 2]
        next_pin += 3 * pin_count
        is_stirred = 0
        for pin in range(first_pin, next_pin, 3):
            is_stirred |= lists[pins[pin]]
        lists[output] = _NO_CHANGE
        counts[output] = 0
        if is_stirred == _NO_CHANGE:
            continue

        # The index into the gate's table. Bit 0 is the level that the output is heading for.
        state = levels[output]
        for pin in range(pin_count):
            state |= levels[pins[first_pin + 3 * pin]] << (pin + 1)
            cursors[pin] = lists[pins[first_pin + 3 * pin]]
        first = used
        while True:
            now = NEVER
            cause = 0
            for pin in range(pin_count):
                if times[cursors[pin]] < now:
                    now = times[cursors[pin]]
                    cause = pin
            if now == NEVER:
                break
            if used + 2 > len(times):
                return _OUT_OF_ROOM
            cursors[cause] += 1
            state ^= 2 << cause
            if tables[gates[gate + 1] + state] == state & 1:
                continue
            state ^= 1
            if used > first and times[used - 1] >= now:
                # The change before has not come out yet, and this one takes it back.
                used -= 1
                continue
            times[used] = now + pins[first_pin + 3 * cause + 1 + (state & 1)]
            used += 1
        if used > first:
            lists[output] = first
            counts[output] = used - first
            times[used] = NEVER
            used += 1
    return used


def _truth_table(model: CellModel, pin: str) -> bytes:
    """As in `_Gate`. A latch that lets nothing through keeps its level."""
    circuit, (output,) = model.circuit, model.outputs[pin]
    inputs = [nets[0] for nets in model.inputs.values()]
    rows = np.arange(2 << len(inputs))
    zeros, ones = np.zeros_like(rows), np.ones_like(rows)

    def evaluate(held: Mapping[Net, NDArray[Any]]) -> dict[Net, NDArray[Any]]:
        known = dict.fromkeys(range(circuit.size), zeros) | {HIGH: ones, **held}
        known |= {net: rows >> number & 1 for number, net in enumerate(inputs, 1)}
        for net in circuit.ordered(circuit.gates):
            select, low, high = (known[each] for each in circuit.gates[net])
            known[net] = np.where(select, high, low)
        return known

    def from_state(level: int) -> NDArray[Any]:
        old = evaluate({each.output: np.full_like(rows, level) for each in circuit.registers})
        new = {
            each.output: (np.where(old[each.enable], old[each.data], level) | old[each.preset])
            & ~old[each.clear]
            for each in circuit.registers
        }
        return evaluate(new)[output]

    from_low, from_high = from_state(0), from_state(1)
    return bytes(np.where(from_low == from_high, from_low, rows & 1).tolist())


def _closed_latches(design: FlatDesign, clock: Mapping[Net, int]) -> set[Net]:
    """The outputs of the latches that this level of the clock shuts."""
    closed: set[Net] = set()
    latches = [each for each in design.circuit.registers if each.enable != LOW]
    levels = forced_levels(design.circuit, [each.enable for each in latches], clock)
    shut = {each.output for each in latches if levels.get(each.enable) == LOW}
    if not shut:
        return closed
    for _, pins, model in design.cells:
        if model.circuit.registers:
            outputs = [net for pin in model.outputs for net in pins.get(pin, ())]
            behind = design.circuit.ordered(outputs)
            reached = {*outputs, *(net for gate in behind for net in design.circuit.gates[gate])}
            if not shut.isdisjoint(reached):
                closed.update(outputs)
    return closed


def _launches(
    clock: Net, gates: Mapping[Net, _Gate], flip_flops: Mapping[Net, _Gate], size: int
) -> list[tuple[int, int]]:
    """By net: how long after the clock's port a flip-flop's output falls and rises.

    Any other net keeps time with the middle of the clock tree's latency, as ports do in a layout.
    """
    arrivals = {clock: 0}
    clock_pins = [net for gate in flip_flops.values() for net in gate.inputs]
    for net in in_order({net: gate.inputs for net, gate in gates.items()}, clock_pins):
        table, inputs, delays = gates[net]
        # A clock gate's latch is no part of the clock's way.
        is_latch = table[0::2] != table[1::2]
        ways = [
            arrivals[each] + max(ticks) for each, ticks in zip(inputs, delays) if each in arrivals
        ]
        if ways and not is_latch:
            arrivals[net] = max(ways)
    latencies = [arrivals[net] for net in clock_pins if net in arrivals]
    middle = int(median(latencies or [0]))
    launches = [(middle, middle)] * size
    launches[clock] = (0, 0)
    for net, gate in flip_flops.items():
        for source, (fall, rise) in zip(gate.inputs, gate.delays):
            if source in arrivals:
                launches[net] = (arrivals[source] + fall, arrivals[source] + rise)
    return launches
