"""Running a circuit many times at once, with one run in each bit of a machine word.

Compiling a netlist of 50,000 cells would take longer than routing it. So one small loop, compiled
once, walks through a table of the gates.
"""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from boards.tools.synthesis.gates.circuit import HIGH, LOW, MuxCircuit, Net, Register
from boards.tools.synthesis.gates.kernel import bound
from boards.tools.synthesis.gates.table import gates_behind, operands_of
from protocol.errors import ToolError

# Each pass lets a change through one more latch or derived clock.
MAX_PASSES = 1000
RUNS_IN_A_WORD = 64

Words = NDArray[np.uint64]
ALL = ~np.uint64(0)


class UnsteadyError(ToolError):
    """A loop of logic never comes to rest."""


class GateSimulator:
    """Set inputs in `levels`, call `settle`, and look at the `watched` nets with `read`.

    levels : A row of `words` words for each net. Run n is bit n % 64 of word n // 64.

    Gates have no delay, and all registers that are due change at once. A register without a
    power-up value, and a net without a driver, start at random in each run. It adds the registers'
    own logic to `circuit`.
    """

    def __init__(self, circuit: MuxCircuit, watched: Sequence[Net], words: int = 1):
        registers = circuit.registers
        # For each clock, a net with the level that it had in the pass before.
        earlier = {clock: circuit.new_net() for clock in {each.clock for each in registers}}
        rises = {clock: circuit.mux(was, clock, LOW) for clock, was in earlier.items()}
        nexts = [_next_level(circuit, each, rises[each.clock]) for each in registers]
        # While all of these nets are low, no register can change.
        causes = set(rises.values())
        for register in registers:
            causes.update((register.enable, register.preset, register.clear))

        self.levels: Words = np.random.default_rng(0).integers(
            ALL, size=(circuit.size, words), dtype=np.uint64, endpoint=True
        )
        # With every clock high before the start, nothing sees an edge in the first moment.
        first = {LOW: 0, HIGH: 1, **circuit.power_up, **dict.fromkeys(earlier.values(), 1)}
        self.levels[list(first)] = 0
        self.levels[[net for net, level in first.items() if level]] = ALL

        self._outputs = _indices(each.output for each in registers)
        self._nexts = _indices(nexts)
        self._causes = _indices(causes)
        self._clocks = _indices(earlier)
        self._earlier = _indices(earlier.values())
        self._watched = _indices(watched)
        self._operands = operands_of(circuit)
        self._update_causes = self.updater([*causes, *earlier])
        self._update_nexts = self.updater(nexts)
        self.update_watched = self.updater(watched)

    def settle(self) -> None:
        levels = self.levels
        for _ in range(MAX_PASSES):
            self._update_causes()
            # Most of the logic matters only at an edge, so it is evaluated once a cycle.
            is_due = levels.take(self._causes, axis=0).any()
            if is_due:
                self._update_nexts()
            levels[self._earlier] = levels.take(self._clocks, axis=0)
            if not is_due:
                return
            new = levels.take(self._nexts, axis=0)
            if np.array_equal(new, levels.take(self._outputs, axis=0)):
                return
            levels[self._outputs] = new
        raise UnsteadyError("A loop of logic never comes to rest.")

    def read(self) -> Words:
        """A copy of the watched nets' rows. It also brings them up to date in `levels`."""
        self.update_watched()
        return self.levels.take(self._watched, axis=0)

    def updater(self, wanted: Sequence[Net]) -> Callable[[], int]:
        """A function that evaluates the gates behind `wanted`."""
        words = self.levels.shape[1]
        rows = gates_behind(self._operands, wanted)
        if words == 1:
            return bound(_evaluate_word, self.levels, rows)
        return bound(_evaluate_words, self.levels, rows, np.array([words]))


def _next_level(circuit: MuxCircuit, register: Register, clock_rises: Net) -> Net:
    """Adds the gates that give a register's level after this pass."""
    takes_data = circuit.either(register.enable, clock_rises)
    level = circuit.mux(takes_data, register.output, register.data)
    level = circuit.mux(register.preset, level, HIGH)
    return circuit.mux(register.clear, level, LOW)


def _indices(nets: Iterable[Net]) -> NDArray[np.intp]:
    return np.fromiter(nets, np.intp)


def _evaluate_word(levels: Words, gates: NDArray[np.int32]) -> int:
    """A gate is four nets: its output, its select, and its values with that low and high."""
    for gate in range(0, len(gates), 4):
        low = levels[gates[gate + 2]]
        differs = low ^ levels[gates[gate + 3]]
        levels[gates[gate]] = low ^ (differs & levels[gates[gate + 1]])
    return 0


def _evaluate_words(levels: Words, gates: NDArray[np.int32], size: NDArray[np.int64]) -> int:
    """The same for rows of `size` words. For one word, the inner loop would double the time."""
    words = size[0]
    for gate in range(0, len(gates), 4):
        output = gates[gate] * words
        select = gates[gate + 1] * words
        low = gates[gate + 2] * words
        high = gates[gate + 3] * words
        for word in range(words):
            differs = levels[low + word] ^ levels[high + word]
            levels[output + word] = levels[low + word] ^ (differs & levels[select + word])
    return 0
