"""SHA-2 that starts its rounds early and feeds forward in one step. See `datapath.py` first.

    step t - 1    K(t) + h
    t             + W(t) + d
    t + 1         round t of e to h
    t + 3         round t of a to d

A turn has one step more than rounds. A half keeps its four words of the hash value in a ring, which
turns through one adder and takes in the last four results as they come. So three sums are ready
when the rounds end, and the step after them loads those and makes the fourth. With 64 rounds:

    half      the ring turns in steps   the variables load in step
    e to h    62, 63, 64, 0             0
    a to d    64, 0, 1, 2               2

After the last block, steps 0 to 2 run once more, and the rings hold the digest. It leaves from a
copy, while the next message starts.

The first block starts in step 0 too. `init` leaves the rings part of the way round, and the
variables such that the results still to come complete the initial value.
"""

from collections.abc import Sequence

from crypto_fpga.algorithms.sha2.cores import LAG
from crypto_fpga.algorithms.sha2.datapath import Half, Sha2Core
from crypto_fpga.algorithms.sha2.sha2 import Sha2, maj
from crypto_fpga.gateware.parts import clocked, define
from crypto_fpga.word import Word, cat, mux, xor

BEAT_BITS = 64


def sum_of_three(x: Word, y: Word, z: Word) -> Word:
    """A carry-save stage, then one adder."""
    carries = cat(maj(x, y, z)[:-1].boundary(), Word(0, 1))
    return xor(x, y, z).boundary() + carries


class EarlyCore(Sha2Core):
    """65 cycles a block."""

    def __init__(self, algorithm: Sha2):
        super().__init__(algorithm, BEAT_BITS, extra_steps=1, tail=LAG)

        # # #

        sequencer, zero, h = self.sequencer, self.zero, algorithm.initial()["h"]
        # With a and b zero and c equal to e, the two rounds that a to d have left give zero.
        high, low = Half(self, "abc", [zero, zero, h[4]]), Half(self, "efg", [h[4], zero, zero])
        (a, _, c), (e, _, _) = high.words, low.words
        rings = {"hash_a": [h[3], h[0], h[1], h[2]], "hash_e": [h[5], h[6], h[7], zero]}
        ring_a, ring_e = self.registers(rings).values()

        self._older_variables(high, ring_a)
        next_g = self._older_variables(low, ring_e)
        first_kh = algorithm.round_constant(Word(0, 7)) + h[7]
        kh = self.stage(self.constant(early=1).boundary() + next_g.boundary(), "kh", first_kh)
        # The first four rounds take d from the ring, which has it before the variables do.
        d = mux(sequencer.at(0, self.comes(range(4))), ring_a[0], a).boundary()
        self._newest_variable(low, ring_e, sum_of_three(self.schedule(), kh, d))
        self._newest_variable(high, ring_a, e - c)

        beats = cat(*ring_a, *ring_e).split(BEAT_BITS)[: self.relay.beat.count]
        copy, copies = self.relay.restart_with_copy(beats, sequencer.done)
        self.relay.offer(copy)
        define(self, self.pauses, self.relay.restarts)
        self.drive(self.busy, sequencer.moves | self.moves | copies)

    def _older_variables(self, half: Half, ring: Sequence[Word]) -> Word:
        """Turn the ring, and shift or load b and c, or f and g. Gives the next c or g."""
        sequencer, (x, y, z), loads = self.sequencer, half.words, half.lag
        turns = sequencer.echo(sequencer.moves & self.comes(range(loads - 3, loads + 1)))
        for word, value in zip(ring, (ring[3] + x, *ring)):
            sequencer.update(word, value, turns)
        # The oldest sum passes through z a step early, for the next block's first round.
        next_z = mux(sequencer.at(0, self.comes([loads - 1, loads])), ring[1], y)
        sequencer.update(y, mux(sequencer.at(0, self.comes([loads])), ring[0], x), self.moves)
        sequencer.update(z, next_z, self.moves)
        return next_z

    def _newest_variable(self, half: Half, ring: Sequence[Word], ahead: Word) -> None:
        """Clock a round into a or e; or in the loading step, its sum with its hash word.

        ahead : All that the next step's round adds to Σ and Ch or Maj.
        """
        x, before_loading = half.words[0], self.comes([half.lag - 1])
        fed = self.stage(ring[2].when(self.sequencer.at(0, before_loading)), "fed")
        hides = self.sequencer.at(0, (self.sequencer.moves & before_loading) | self.sequencer.init)
        ahead = clocked(self, ahead, "ahead", self.moves, (hides, self.zero))
        loads = self.sequencer.at(0, self.comes([half.lag]))
        sigma, choice = half.terms(half.words)
        sigma, choice = sigma.when(~loads).boundary(), mux(loads, x, choice).boundary()
        self.sequencer.update(x, sum_of_three(sigma ^ fed, choice, ahead), self.moves)
