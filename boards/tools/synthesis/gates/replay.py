"""Giving a netlist the inputs that its source had, and comparing the outputs."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from boards.tools.port_rows import byte_places
from boards.tools.synthesis.gates.circuit import Net
from boards.tools.synthesis.gates.flat import FlatDesign
from boards.tools.synthesis.gates.simulator import ALL, RUNS_IN_A_WORD, GateSimulator, Words
from boards.tools.synthesis.job import Limits, Recording
from protocol.errors import ToolError

# Recordings are turned into machine words for this many cycles at a time, to bound the memory.
WINDOW_CYCLES = 256

# Is given a cycle's number and the watched nets' rows, just before its rising edge and just after.
Observer = Callable[[int, Words, Words], object]


class DifferenceError(ToolError):
    """A netlist departs from a recording."""


class Replay:
    """Repeats up to `64 * words` recordings of the same ports side by side, each from power-up.

    A netlist that gives all that the bench looked at has the source's digests and cycle counts.
    """

    def __init__(self, design: FlatDesign, watched: Sequence[Net] = (), words: int = 1):
        self._ports, self._watched = design.ports, len(watched)
        outside = [net for nets in design.ports.values() for net in nets]
        self._simulator = GateSimulator(design.circuit, [*watched, *outside], words)
        self._power_up = self._simulator.levels.copy()

    def run(
        self, recordings: Sequence[Recording], limits: Limits, observe: Observer | None = None
    ) -> None:
        """A recording that has ended gives its run inputs of 0."""
        simulator, levels, first = self._simulator, self._simulator.levels, recordings[0]
        assert len(recordings) <= RUNS_IN_A_WORD * levels.shape[1]
        levels[:] = self._power_up
        inputs = np.array([net for name in first.inputs for net in self._ports[name]], np.intp)
        names = [each.output for each in first.heeded for _ in self._ports[each.output]]
        outputs = np.array([n for each in first.heeded for n in self._ports[each.output]], np.intp)
        clock = self._ports["clk"][0]
        cycles = _cycles(recordings, levels.shape[1], limits)
        for cycle, (given, expected, heeded) in enumerate(cycles):
            levels[inputs] = given
            seen = []
            for is_after_edge in (False, True):
                levels[clock] = ALL if is_after_edge else 0
                simulator.settle()
                is_compared = is_after_edge == first.after_edge
                if observe or is_compared:
                    seen.append(simulator.read()[: self._watched])
                if is_compared and (wrong := (levels[outputs] ^ expected) & heeded).any():
                    bit, word = np.argwhere(wrong)[0]
                    run_in_word = int(wrong[bit, word]).bit_length() - 1
                    run = recordings[RUNS_IN_A_WORD * word + run_in_word]
                    raise DifferenceError(f"{names[bit]} is wrong in cycle {cycle} of {run.name}.")
            if observe:
                observe(cycle, *seen)


def _cycles(
    recordings: Sequence[Recording], words: int, limits: Limits
) -> Iterator[tuple[Words, Words, Words]]:
    """For each cycle, a row for each bit: the inputs, the outputs, and which of those matter."""
    first = recordings[0]
    columns = {
        name: range(8 * place.start, 8 * place.start + first.widths[name])
        for name, place in byte_places(first.widths).items()
    }
    last = max(each.cycles for each in recordings)
    for start in range(0, last, WINDOW_CYCLES):
        limits.check_cancelled()
        bits = _side_by_side(recordings, range(start, min(start + WINDOW_CYCLES, last)), words)
        outputs = [column for each in first.heeded for column in columns[each.output]]
        heeded = np.full((len(bits), len(outputs), words), ALL)
        place = 0
        for output, while_high, keep in first.heeded:
            matters = heeded[:, place : place + len(columns[output])]
            place += len(columns[output])
            for port in while_high:
                matters &= bits[:, columns[port]]
            if keep:
                matters &= bits[:, columns[keep]].repeat(8, axis=1)
        inputs = [column for name in first.inputs for column in columns[name]]
        yield from zip(bits[:, inputs], bits[:, outputs], heeded)


def _side_by_side(recordings: Sequence[Recording], cycles: range, words: int) -> Words:
    """By cycle, bit of a row, and word."""
    size = recordings[0].row_bytes
    packed = np.zeros((8 * words, len(cycles), 8 * size), np.uint8)
    for number, recording in enumerate(recordings):
        rows = np.frombuffer(recording.rows[cycles.start * size : cycles.stop * size], np.uint8)
        bits = np.unpackbits(rows.reshape(-1, size), axis=1, bitorder="little")
        packed[number // 8, : len(bits)] |= bits << number % 8
    return np.ascontiguousarray(packed.transpose(1, 2, 0)).view("<u8")
