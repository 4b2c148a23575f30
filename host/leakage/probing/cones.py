"""What a probe on each net sees in one moment, if glitches and transitions extend it.

A glitch can show any register or input behind the net, and a transition their old values too.
Only a net that cannot glitch blocks a gate: one that is forced by sources which are the same in all
runs and in both moments.
"""

from collections.abc import Set
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boards.tools.synthesis.gates.circuit import HIGH, LOW, Net
from boards.tools.synthesis.gates.kernel import bound
from boards.tools.synthesis.gates.simulator import ALL, Words
from boards.tools.synthesis.gates.table import NO_GATE, gates_behind, operands_of
from host.leakage.probing.netlist import ProbedNetlist

Numbers = NDArray[Any]

# The state of a net that is neither steadily `LOW` nor steadily `HIGH`.
MOVING = 2
# A set has at most so many bits. The two sizes above stand for a larger set, and for one that has
# a bit of a plain port.
MAX_BITS = 448
TOO_LARGE, PLAIN = MAX_BITS + 1, MAX_BITS + 2


class Sets(NamedTuple):
    """For each: its probe's net, and where its bits are in `pool`. Like values give one key."""

    nets: Numbers
    starts: Numbers
    sizes: Numbers
    keys: Numbers
    pool: Numbers

    def only(self, chosen: Numbers) -> "Sets":
        nets, starts, sizes, keys, pool = self
        return Sets(nets[chosen], starts[chosen], sizes[chosen], keys[chosen], pool)

    def bits(self, number: int) -> Numbers:
        return np.sort(self.pool[self.starts[number] :][: self.sizes[number]])


class Cones:
    """Call `extend` in each moment. Bit 2n is the new value of source n, and 2n + 1 its old one.

    values : A row for each bit, with a run in each bit of a word.
    sizes  : Of each net's set.
    """

    def __init__(self, netlist: ProbedNetlist, levels: Words, plain: Set[Net]):
        self._netlist, self._levels = netlist, levels
        circuit, nets = netlist.circuit, len(levels)
        self._latches = [each for each in circuit.registers if each.enable != LOW]
        self._tables: dict[bytes, Numbers] = {}
        stored = {each.output for each in circuit.registers}
        self.sources = np.array(sorted(stored | netlist.inputs), np.intp)
        self._is_plain = np.isin(self.sources, list(plain))
        self._is_clock = np.isin(self.sources, netlist.ports["clk"])
        self._is_probe = np.zeros(nets, np.uint8)
        self._is_probe[[*netlist.probes, *netlist.inputs]] = 1
        self.values: Words = np.zeros((2 * len(self.sources), levels.shape[1]), np.uint64)
        self._weights = np.random.default_rng(0).integers(
            ALL, size=levels.shape[1], dtype=np.uint64
        )
        self._weights |= np.uint64(1)
        # A net that nothing drives hides nothing, and shows nothing.
        self._states = np.full(nets, MOVING, np.uint8)
        self._states[[LOW, HIGH]] = LOW, HIGH
        self._starts, self._keys = np.zeros(nets, np.int64), np.zeros(nets, np.uint64)
        self.sizes, self._covers = np.zeros(nets, np.int32), np.zeros(nets, np.int32)
        # The system gives it memory only as it is used.
        self._pool = np.empty(len(self.values) + (nets + 3) * MAX_BITS, np.int32)

    def remember(self) -> None:
        """Take the sources' levels, and keep their last ones."""
        self.values[1::2] = self.values[::2]
        self.values[::2] = self._levels[self.sources]

    def extend(self) -> None:
        """Find every net's set."""
        new, old = self.values[::2], self.values[1::2]
        first: Words = (self.values[:, :1] & np.uint64(1)) * ALL
        varies = (self.values != first).any(axis=1)
        changes = (new != old).any(axis=1)
        has_new, has_old = varies[::2], varies[1::2] & changes
        is_steady = ~has_new & ~changes & ~self._is_clock
        sizes = has_new.astype(np.int32) + has_old
        keys = _hashes(self.values ^ first, self._weights)

        sources, numbers = self.sources, np.arange(len(self.values))
        self._pool[: len(numbers)] = numbers
        self._states[sources] = np.where(is_steady, new[:, 0] & 1, MOVING)
        self._starts[sources] = numbers[::2] + ~has_new
        self.sizes[sources] = np.where(self._is_plain & (sizes > 0), PLAIN, sizes)
        self._keys[sources] = keys[::2] * has_new + keys[1::2] * has_old
        gates, marks = self._gates(), np.full(len(numbers), -1, np.int64)
        nets = self._states, self._starts, self.sizes, self._keys
        bound(_unite, gates, *nets, self._pool, keys, marks)()
        self._covers[:] = PLAIN
        bound(_cover, gates, self._states, self.sizes, self._is_probe, self._covers)()

    def largest(self, least: int, most: int) -> Sets:
        """The sets of so many bits that are in no other of at most `most`, each once."""
        sizes = self.sizes
        is_wanted = (sizes >= least) & (sizes <= most) & (self._covers > most)
        nets = np.flatnonzero(is_wanted & self._is_probe)
        keys, firsts = np.unique(self._keys[nets], return_index=True)
        nets = nets[firsts]
        return Sets(nets, self._starts[nets], sizes[nets], keys, self._pool)

    def bit_name(self, bit: int) -> str:
        name = self._netlist.name(int(self.sources[bit // 2]))
        return f"old({name})" if bit % 2 else name

    def _gates(self) -> Numbers:
        """The core's, in order. A latch that is open in any run lets glitches through."""
        is_open = np.array([self._levels[each.enable].any() for each in self._latches])
        if (pattern := is_open.tobytes()) not in self._tables:
            operands = operands_of(self._netlist.circuit)
            for latch, passes in zip(self._latches, is_open):
                if passes:
                    operands[latch.output] = latch.enable, latch.output, latch.data
            operands[list(self._netlist.inputs)] = NO_GATE
            self._tables[pattern] = gates_behind(operands, self._netlist.probes)
        return self._tables[pattern]


def _hashes(rows: Words, weights: Words) -> Words:
    mixed = rows * weights
    mixed ^= mixed >> 29
    hashes: Words = (mixed * weights).sum(axis=1, dtype=np.uint64)
    return hashes


def _unite(
    gates: Numbers,
    states: Numbers,
    starts: Numbers,
    sizes: Numbers,
    keys: Numbers,
    pool: Numbers,
    bit_keys: Numbers,
    marks: Numbers,
) -> int:
    """Give each gate the union of the sets that it lets through. `marks` prevent repeats."""
    end = len(marks)
    for gate in range(0, len(gates), 4):
        net = gates[gate]
        select = gates[gate + 1]
        low = gates[gate + 2]
        high = gates[gate + 3]
        # The operand whose state and set are the gate's too, if there is one.
        same = 0 - 1
        if states[select] != MOVING:
            same = gates[gate + 2 + states[select]]
        elif (states[low] ^ states[high]) | (states[low] & MOVING) == 0:
            # Both sides are steady, and equal.
            same = low
        if same < 0:
            same = select
            if sizes[low] > sizes[same]:
                same = low
            if sizes[high] > sizes[same]:
                same = high
            others = sizes[select] + sizes[low] + sizes[high] - sizes[same]
            if sizes[same] > MAX_BITS:
                others = 0
            if others:
                size = 0
                key = 0
                for column in range(gate + 1, gate + 4):
                    start = starts[gates[column]]
                    stop = start + sizes[gates[column]]
                    for place in range(start, stop):
                        bit = pool[place]
                        if marks[bit] != gate:
                            marks[bit] = gate
                            pool[end + size] = bit
                            size += 1
                            key += bit_keys[bit]
                states[net] = MOVING
                starts[net] = end
                keys[net] = key
                sizes[net] = TOO_LARGE
                if size <= MAX_BITS:
                    sizes[net] = size
                    end += size
                continue
        states[net] = states[same]
        starts[net] = starts[same]
        sizes[net] = sizes[same]
        keys[net] = keys[same]
    return end


def _cover(
    gates: Numbers, states: Numbers, sizes: Numbers, is_probe: Numbers, covers: Numbers
) -> int:
    """For each net, the size of the smallest set that has its own, among the probes after it."""
    for back in range(4, len(gates) + 4, 4):
        gate = len(gates) - back
        net = gates[gate]
        if states[net] != MOVING:
            continue
        cover = covers[net]
        if is_probe[net]:
            cover = sizes[net]
        first = gate + 1
        stop = gate + 4
        if states[gates[gate + 1]] != MOVING:
            first = gate + 2 + states[gates[gate + 1]]
            stop = first + 1
        for column in range(first, stop):
            # An open latch reads itself.
            if gates[column] == net:
                continue
            if cover < covers[gates[column]]:
                covers[gates[column]] = cover
    return 0
