"""Running many traces through a netlist side by side, as the bench runs one through the source."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boards.benches.traces import Event, TraceBench
from boards.tools.synthesis.gates.simulator import ALL, RUNS_IN_A_WORD, GateSimulator, Words
from host.leakage.probing.netlist import ProbedNetlist
from host.leakage.schedule import Bytes, Hashes
from protocol.errors import ToolError

_SEE_SYNTH = "`checker synth --target asic180` looks for the cause."
# A register at the port keeps a digest for a cycle, and its change shows it in the next.
_CLEARING_CYCLES = 2


class OutOfStepError(ToolError):
    """The netlist cannot be driven as its source was, or does not do the same."""


class Moment(NamedTuple):
    """The netlist has come to rest after an edge of the clock.

    cycle     : Of the trace. `None` before the trace, and between its messages.
    is_public : The core is unmasking its digest, shows it, or takes it back.
    crosses   : A plain word crosses a port.
    awaits    : The number of the trace's message, once the core has taken all of it.
    """

    cycle: int | None
    is_public: bool = False
    crosses: bool = False
    awaits: int | None = None


class SideBySide:
    """Each run hashes a message to warm up, and then its trace, a run in each bit of `levels`.

    `trace` has digests for the `checked` runs. Without `masks` to draw from, all the core's random
    bits are zeros.
    """

    def __init__(
        self,
        bench: TraceBench,
        netlist: ProbedNetlist,
        warm_up: Sequence[Bytes],
        trace: Hashes,
        masks: np.random.Generator | None,
        checked: NDArray[np.intp] | slice = slice(None),
    ):
        self._bench, self._masks, self._trace, self._checked = bench, masks, trace, checked
        self._ports = {name: np.array(nets, np.intp) for name, nets in netlist.ports.items()}
        self._words = len(trace.messages[0]) // RUNS_IN_A_WORD
        outputs = [net for name in bench.design.outputs for net in netlist.ports[name]]
        self._simulator = GateSimulator(netlist.circuit, [*netlist.probes, *outputs], self._words)
        self._update_outputs = self._simulator.updater(outputs)
        self.levels = self._simulator.levels
        self._recorded = bench.recorded([np.vstack([each[:1]] * 2) for each in warm_up])
        scripts, messages = [*bench.scripts] * 2, [*warm_up, *trace.messages]
        self._sent = np.hstack([each.request(rows) for each, rows in zip(scripts, messages)])

    def moments(self, in_halves: bool) -> Iterator[Moment]:
        """From the cycle before the trace. At its end, the digests are checked.

        A cycle has a moment at its end and, `in_halves`, one before the clock falls.
        """
        simulator, (source, sink) = self._simulator, self._bench.scripts[0].streams
        moments = self._timetable()
        first = next(row for row, each in enumerate(moments) if each.cycle is not None)
        offered, taken = self._recorded[source.ours][:, 0], self._moves(source.ours, source.theirs)
        words = iter(np.split(self._sent, taken.sum(), axis=1))
        given, replies = self._moves(sink.ours, sink.theirs), []
        self.levels[self._ports[source.data]] = 0
        for row, moment in enumerate(moments):
            if offered[row] and (row == 0 or taken[row - 1] or not offered[row - 1]):
                self._put(source.data, next(words), source.first_byte_on_top)
            elif not (offered[row] or self._bench.takes_shares):
                # A plain word that stayed would excuse every probe that sees the port.
                self.levels[self._ports[source.data]] = 0
            self._drive(row, but=source.data)
            is_watched = row >= first - 1
            if is_watched and in_halves:
                simulator.update_watched()
                yield moment
            self._clock(0)
            if is_watched:
                simulator.update_watched()
                yield moment
            else:
                self._update_outputs()
            for ours, theirs in ((source.ours, source.theirs), (sink.ours, sink.theirs)):
                if self._recorded[ours][row, 0]:
                    self._require_in_step(theirs, row)
            if given[row]:
                replies.append(self._get(sink.data, sink.first_byte_on_top))
            self._clock(ALL)
        self._require_right_digests(np.hstack(replies))

    def _timetable(self) -> list[Moment]:
        """A moment for each recorded cycle. A message lasts from its first word to its last."""
        events = self._recorded["events"]
        resets, begins, gives = (
            np.flatnonzero(events[:, each]) for each in (Event.RESETS, Event.BEGINS, Event.GIVES)
        )
        stretches = [
            (begins[(begins > start) & (begins < end)], gives[(gives > start) & (gives < end)])
            for start, end in zip(resets, [*resets[1:], len(events)])
        ]
        messages = [(taken, given) for taken, given in stretches if len(taken)]
        moments, cycle = [Moment(None)] * len(events), 0
        for number, (taken, given) in enumerate(messages[len(self._bench.scripts) :]):
            given = given[given >= taken[0]]
            last_taken = taken[taken <= given[0]][-1]
            for row in range(taken[0], given[-1] + 1):
                # An HMAC's inner digest leaves the port as the outer message begins. The same
                # cycles of the inner message are probed.
                has_digest = row >= given[0] - 1 or (
                    number > 0 and row < taken[0] + _CLEARING_CYCLES
                )
                is_public = has_digest and not self._bench.gives_shares
                awaits = number if row > last_taken else None
                moments[row] = Moment(cycle, is_public, events[row, Event.CROSSES], awaits)
                cycle += 1
        return moments

    def _moves(self, ours: str, theirs: str) -> NDArray[np.bool_]:
        moves: NDArray[np.bool_] = self._recorded[ours][:, 0] & self._recorded[theirs][:, 0]
        return moves

    def _drive(self, row: int, but: str) -> None:
        for name in self._bench.design.inputs.keys() - {"clk", but}:
            nets = self._ports[name]
            if name == "random" and self._masks:
                self.levels[nets] = self._masks.bit_generator.random_raw((len(nets), self._words))
            else:
                self.levels[nets] = self._recorded[name][row, :, None] * ALL

    def _clock(self, level: int | np.uint64) -> None:
        self.levels[self._ports["clk"]] = level
        self._simulator.settle()

    def _put(self, port: str, word: Bytes, first_byte_on_top: bool) -> None:
        """`word` has a row of bytes for each run."""
        nets = self._ports[port]
        bits = np.unpackbits(
            word[:, ::-1].T if first_byte_on_top else word.T, 0, len(nets), "little"
        )
        self.levels[nets] = np.ascontiguousarray(np.packbits(bits, 1, "little")).view(np.uint64)

    def _get(self, port: str, first_byte_on_top: bool) -> Bytes:
        word = np.packbits(bits_of(self.levels[self._ports[port]]), 0, "little").T
        return word[:, ::-1] if first_byte_on_top else word

    def _require_in_step(self, port: str, row: int) -> None:
        (levels,) = self.levels[self._ports[port]]
        if (levels != self._recorded[port][row, 0] * ALL).any():
            if levels.any() and (~levels).any():
                raise OutOfStepError("The core's timing varies with its secret or its masks.")
            raise OutOfStepError(f"The netlist's timing is not that of its source. {_SEE_SYNTH}")

    def _require_right_digests(self, replies: Bytes) -> None:
        found = self._bench.digests(replies[self._checked, replies.shape[1] // 2 :])
        if not all(map(np.array_equal, found, self._trace.digests)):
            raise OutOfStepError(f"The netlist gives wrong digests. {_SEE_SYNTH}")


def bits_of(rows: Words) -> Bytes:
    """A column for each run."""
    return np.unpackbits(np.ascontiguousarray(rows).view(np.uint8), axis=-1, bitorder="little")
