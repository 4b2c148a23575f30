"""SM3 with a round in each cycle, and no input buffer. Step 0 is the sequencer's handover.

    step t       the port or the schedule gives W(t)
    j + 4        D + W'(j) and H + W(j)
    j + 5        round j, so that round 63 is the next turn's step 0
    1 to 4       feed-forward of the turn before

In the feed-forward, each half of the state shifts out through an XOR with its words of the chain
value, and the results shift both back in and into a ring that holds them. The first block finds
zeros in the variables, which loads the initial value.

A and E are each the XOR of two registers, a round's result and a fed word, of which one is zero.
So no multiplexer follows the round's three adders.
"""

from collections.abc import Sequence

from crypto_fpga.algorithms.sm3 import sm3
from crypto_fpga.algorithms.sm3.cores import FEED_FORWARD_STEPS
from crypto_fpga.algorithms.sm3.sm3 import LINEAR_ROUNDS, ROTATED_T, ROUNDS, WORD_BITS
from crypto_fpga.core import Core
from crypto_fpga.gateware.carry_chain import CarryChainAdder
from crypto_fpga.gateware.parts import clocked, define, forward
from crypto_fpga.sequencers.ports import offer_digest
from crypto_fpga.sequencers.sequencer import Sequencer
from crypto_fpga.word import Word, cat, mux

BEAT_BITS = 64
ZERO_WORD = Word(0, WORD_BITS)
FIRST_ROUND_STEP = 1 + FEED_FORWARD_STEPS


class WordCore(Core):
    """68 cycles a block."""

    buffers_input = takes_bursts = True

    def __init__(self) -> None:
        super().__init__(WORD_BITS, BEAT_BITS)

        # # #

        self.sequencer = sequencer = Sequencer(
            self, ROUNDS + FEED_FORWARD_STEPS, tail=FEED_FORWARD_STEPS, lead=1
        )
        sequencer.run_on_beats(16)
        self.moves = sequencer.echo(sequencer.moves, name="moves")
        self.feeds = self._comes(range(1, FIRST_ROUND_STEP))

        iv = sm3.IV.split(WORD_BITS)
        tt1, tt2 = (forward(self, WORD_BITS, name) for name in ("tt1", "tt2"))
        result_a, result_e = self._results(tt1, tt2)
        (a, b, c, _), high = self._half(result_a, iv[:4], sm3.B_ROTATION)
        (e, f, g, _), low = self._half(sm3.p0(result_e), iv[4:], sm3.F_ROTATION)

        add, w = CarryChainAdder(self), self._schedule()
        dw, hw = self._stage(add(c, w[4] ^ w[0]), "dw"), self._stage(g + w[4], "hw")
        linear_steps = range(FIRST_ROUND_STEP, FIRST_ROUND_STEP + LINEAR_ROUNDS)
        ff, gg = sm3.boolean_functions(
            [a.boundary(), b, c], [e.boundary(), f, g], sequencer.at(0, self._comes(linear_steps))
        )
        ss1 = (add(self._constant(), a.rotl(12)) + e.boundary()).rotl(7)
        define(self, tt1, add((ff + dw).boundary(), ss1 ^ a.boundary().rotl(12)))
        define(self, tt2, (gg + hw).boundary() + ss1)

        offer_digest(sequencer, cat(*high, *low).split(BEAT_BITS), sequencer.echo(sequencer.done))
        self.drive(self.busy, sequencer.moves | self.moves)

    def _comes(self, steps: Sequence[int]) -> Word:
        """The sequencer is at one of these steps. Its count starts a step after ours."""
        return self.sequencer.round.during(step - 1 for step in steps)

    def _stage(self, value: Word, name: str) -> Word:
        return clocked(self, value, name, self.moves, (self.sequencer.init, ZERO_WORD))

    def _results(self, *sums: Word) -> list[Word]:
        """The sums a step later, or zero unless that step was a round."""
        sequencer = self.sequencer
        is_no_round = self.feeds | (sequencer.first & ~sequencer.works)
        hides = sequencer.at(0, (sequencer.moves & is_no_round) | sequencer.init)
        return [clocked(self, each, "result", self.moves, (hides, ZERO_WORD)) for each in sums]

    def _half(self, result: Word, iv: Sequence[Word], turn: int) -> tuple[list[Word], list[Word]]:
        """The variables A to D or E to H, and their words of the chain value.

        A word turns left by `turn` on its way to the third variable. So all that leave are turned
        back, and the ring holds its third and fourth word turned back too.
        """
        sequencer = self.sequencer
        ring = self.registers({"v": [*iv[:2], *(word.rotr(turn) for word in iv[2:])]})["v"]
        fed = self.register(WORD_BITS, "fed")
        newest = result ^ fed
        second = self._stage(newest, "second")
        third = self._stage(second.rotl(turn), "third")
        fourth = self._stage(third, "fourth")

        total = ring[3] ^ fourth.rotr(turn)
        hides = sequencer.at(0, (sequencer.moves & ~self.feeds) | sequencer.init)
        self.update(fed, total, self.moves, (hides, ZERO_WORD))
        turns = sequencer.echo(sequencer.moves & self.feeds, name="turns")
        for word, value in zip(ring, (total, *ring)):
            sequencer.update(word, value, turns)
        return [newest, second, third, fourth], [*ring[:2], *(w.rotl(turn) for w in ring[2:])]

    def _schedule(self) -> list[Word]:
        """W(t), W(t - 1), ... W(t - 15) in step t."""
        ready, data = self.read(self.lanes[0].ready), self.read(self.lanes[0].data)
        expanded = forward(self, WORD_BITS, "expanded")
        w = [self.sequencer.echo(mux(ready, data, expanded), name="w")]
        while len(w) < 16:
            w.append(self._stage(w[-1], "w"))
        define(self, expanded, sm3.next_schedule_word(w[::-1]))
        return w

    def _constant(self) -> Word:
        """T of the round, turned by its number."""
        t = self.register(WORD_BITS, "t")
        following = t.rotl(1)
        for j in (0, LINEAR_ROUNDS):
            loads = self.sequencer.at(0, self._comes([FIRST_ROUND_STEP + j - 1]))
            following = mux(loads, Word(ROTATED_T[j], WORD_BITS), following)
        self.sequencer.update(t, following, self.moves)
        return t
