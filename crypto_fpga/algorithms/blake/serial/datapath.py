"""The pipelined G function, the delay lines that reorder its rows, and the chain value."""

from collections.abc import Callable, Sequence

from crypto_fpga.algorithms.blake.blake import ROTATIONS, Blake
from crypto_fpga.algorithms.blake.serial.control import BlockCounter, Sequencer
from crypto_fpga.algorithms.blake.serial.timing import COLUMNS
from crypto_fpga.word import Word, mux, xor

Adder = Callable[[Word, Word], Word]

# When the message words are added.
MESSAGE_TIMES = (-1, 1)
# When a chain pass leaves a slot's two words in `Datapath.newest`.
CHAIN_TIME = 3


class Datapath:
    """No path has more than one LUT and one adder. Every register but h runs in every cycle.

    Each row has a short way to the next pass and a long one, where the constants of a new block
    enter through the flip-flops' set and reset.

    addends  : The two message words of a slot, at `MESSAGE_TIMES`.
    folds    : Of a slot: it ends a block.
    restarts : For each lane, with the first slot of a chain pass: h becomes the IV.
    newest   : out  h(i) and h(i + 4) of the slot's column, at `CHAIN_TIME`.
    """

    def __init__(
        self,
        algorithm: Blake,
        sequencer: Sequencer,
        add: Adder,
        addends: Sequence[Word],
        counters: Sequence[BlockCounter],
        folds: Word,
        restarts: Sequence[Word],
    ):
        self.sequencer, self.circuit = sequencer, (circuit := sequencer.circuit)
        self.gap = gap = sequencer.timing.gap
        self.starts = algorithm.lower_rows(Word(0, 64))
        later = circuit.later
        (turn_d1, turn_b1), (turn_d2, turn_b2) = ROTATIONS[32]

        # The ends of the pipeline, which feed its start.
        a2, b1, c2, d1, d2 = (circuit.forward(n, 32) for n in ("a2", "b1", "c2", "d1", "d2"))
        self.newest = [circuit.forward(name, 32) for name in ("h_low", "h_high")]
        h_low, h_high = (later(word, 3 * gap, "h_new") for word in self.newest)

        a = self._row_a(a2, h_low)
        b = self._row_b((b1 ^ c2).rotr(turn_b2), h_high)
        c = self._row_c(c2)
        d = self._row_d(d2, d1.rotr(turn_d2), a2.rotr(turn_d2), [each.high for each in counters])

        a0 = circuit.delay(add(later(a, gap, "a"), addends[0]), "a0")
        # A chain pass holds a at zero, so that d comes through its first XOR unchanged, and clears
        # both operands of the second, so that the counter can enter there.
        in_round, end = ~sequencer.chain, sequencer.timing.last_xor_time
        a1 = circuit.only(1, in_round, add(a0, later(b, gap, "b")), "a1")
        circuit.define(d1, (d ^ a1).rotr(turn_d1))
        c1 = circuit.delay(add(later(c, gap, "c"), later(d1, gap, "d1")), "c1")
        b1_xor = (later(b, 2 * gap + 2, "b") ^ c1).rotr(turn_b1)
        a1_more = later(add(a1, addends[1]), 2 * gap + 1, "a1_more")
        circuit.define(a2, circuit.only(end, in_round, add(a1_more, later(b1_xor, gap)), "a2"))
        d1_end = circuit.only(end, in_round, later(d1, 2 * gap + 1, "d1"), "d1_end")
        circuit.define(d2, xor((d1_end ^ a2).rotr(turn_d2), *(each.low for each in counters)))
        circuit.define(b1, later(b1_xor, 2 * gap + 2, "b1"))
        c1_end = later(c1, 2 * gap + 1, "c1")
        circuit.define(c2, circuit.delay(add(c1_end, later(d2, gap, "d2")), "c2"))

        # All four rows of a slot meet at time 2.
        changes = (
            later(a, gap + 3, "a") ^ later(c, 1, "c"),
            later(b, gap + 2, "b") ^ later(d1, 1, "d1").rotl(turn_d1),
        )
        for newest, change, iv in zip(self.newest, changes, (algorithm.iv[:4], algorithm.iv[4:])):
            self._add_ring(newest, change.when(circuit.at(2, folds)), iv, restarts)

    def _row_a(self, a2: Word, h: Word) -> Word:
        circuit, opening, time = self.circuit, self.sequencer.opening, -1 - self.gap
        short = circuit.later(a2, self.gap, "a2")
        long = circuit.only(time, ~opening, circuit.later(short, 1, "a2"), "a_long")
        start = circuit.only(time, opening, h, "a_start")
        return mux(circuit.at(time, self._within_block(0, 2)), short, long) ^ start

    def _row_b(self, b2: Word, h: Word) -> Word:
        circuit, time = self.circuit, -self.gap
        overtakes = self._within_block(1)
        start = circuit.at(time - 1, self.sequencer.opening)
        entering = mux(start, circuit.later(h, 1, "h_new"), b2)
        held = circuit.delay(entering, "b_held", circuit.at(time, ~overtakes))
        return mux(circuit.at(time, overtakes), b2, held)

    def _row_c(self, c2: Word) -> Word:
        short = self.circuit.later(c2, self.gap, "c2")
        long = self._long_way(short, self.starts[:4], 1, "c_long")[-1]
        return mux(self.circuit.at(1, self._within_block(0, 1)), short, long)

    def _row_d(self, d2: Word, d1_turned: Word, a2_turned: Word, t_high: Sequence[Word]) -> Word:
        circuit, sequencer, opening = self.circuit, self.sequencer, self.sequencer.opening
        line = self._long_way(circuit.later(d2, 2 * self.gap, "d2"), self.starts[4:], -1, "d_line")
        takes_short = mux(opening, sequencer.among(1, 3), sequencer.among(1, 2))
        short = circuit.only(0, takes_short, line[0], "d_short")
        long = circuit.only(0, sequencer.slots[3] | opening, line[-1], "d_long")
        held, overtakes = xor(short, long, *t_high), self._within_block(0)
        if self.gap:
            late = circuit.only(1, overtakes, circuit.later(d2, 1), "d_late")
            return circuit.delay(held, "d_held") ^ late
        # The last slot's d is needed before it is made, so its two operands come one by one.
        held ^= circuit.only(0, overtakes, d1_turned, "d_late")
        return circuit.delay(held, "d_held") ^ a2_turned.when(circuit.at(1, overtakes))

    def _within_block(self, *slots: int) -> Word:
        return self.sequencer.among(*slots) & ~self.sequencer.opening

    def _long_way(self, word: Word, starts: Sequence[Word], time: int, name: str) -> list[Word]:
        """Four registers, whose last gives `starts` at `time` in the first half round."""
        preset = self.circuit.at(time - 1, self.sequencer.opening & self.sequencer.slots[0])
        return self.circuit.line(word, preset, [starts[i] for i in COLUMNS], name)

    def _add_ring(
        self, newest: Word, change: Word, iv: Sequence[Word], restarts: Sequence[Word]
    ) -> None:
        """Half of h for every lane, in a ring that turns once in each pass."""
        circuit = self.circuit
        entering = word = circuit.forward("h_next", 32)
        turns = circuit.at(2, ~self.sequencer.tick)
        registers: list[Word] = []
        for restart in reversed(restarts):
            values = [iv[i] for i in COLUMNS]
            registers += circuit.line(word, circuit.at(1, restart), values, "h", turns)
            word = registers[-1]
        circuit.define(entering, word ^ change)
        circuit.define(newest, registers[0])
