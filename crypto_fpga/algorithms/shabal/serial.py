"""Shabal with a step in each cycle, and the sums between two permutations made a word at a time.

A turn starts in the middle of a permutation, so that its first steps take the next block's words:

    step   32 to 47                                       swap           0 to 31
    M      gives way to the next block
    B      the next one is made: C - old M + new M        becomes that
    A      from 36, each new word gets its sum of C       gets W
    C                                                     becomes B

Three blank turns follow the last block, and keep M. A last swap leaves the digest in C.

A step's loop is the two multiplications, by 5 and by 3. Each is one adder, whose LUTs also do the
XOR before it. So A's newest word is kept as two terms, and enters A and B a step late.
"""

from collections.abc import Iterable, Sequence

from crypto_fpga.algorithms.shabal.shabal import (
    A_WORDS,
    C_OFFSETS,
    FINAL_ROUNDS,
    STEPS,
    WORDS,
    Shabal,
    initial_state,
)
from crypto_fpga.core import Core
from crypto_fpga.gateware.carry_chain import CarryChainAdder, xor_sum
from crypto_fpga.gateware.parts import delay_line
from crypto_fpga.sequencers.control import Counter
from crypto_fpga.sequencers.ports import offer_digest
from crypto_fpga.sequencers.sequencer import Sequencer
from crypto_fpga.word import Word, mux, select

# The swap counts as one more step. By `FIRST_STEP`, C has turned fully, whichever way it goes.
FIRST_STEP, SWAP = STEPS - WORDS, STEPS


class SerialCore(Core):
    """49 cycles a block. The control runs a cycle ahead of the datapath."""

    buffers_input = takes_bursts = True

    def __init__(self, algorithm: Shabal):
        super().__init__(32, 32)

        # # #

        self.sequencer = sequencer = Sequencer(
            self, STEPS + 1, blanks=FINAL_ROUNDS, tail=WORDS, lead=1
        )
        # `init` clears only the enables. Without them, the other facts do no harm.
        takes = sequencer.at(0, sequencer.run_on_beats(WORDS))
        self.moves = sequencer.echo(sequencer.moves, name="moves")
        self.swaps = sequencer.at(0, self._during([SWAP]))
        self.steps = sequencer.echo(sequencer.moves & ~self._during([SWAP]), name="steps")

        start = initial_state(algorithm.digest_bits, FIRST_STEP)
        *older, newest = start["a"]
        unfinished = [*start["b"][:-1], start["b"][-1] ^ ~newest]
        state = self.registers({**start, "a": older, "b": unfinished})
        a, b, c, m, (w,) = (state[group] for group in "abcmw")

        # The two terms of A's newest word. A swap leaves it whole in the second.
        product, rest = self.register(32, "product"), self.register(32, "rest", int(newest))
        new_a = product ^ rest
        # No step reads a word again once it has its sum of C: the loop takes the two terms.
        summed = CarryChainAdder(self)(self._sum_of_c(c), new_a)
        following = self._product((product, rest), a[0] ^ self._word_of_c(c, b, start["c"][8]))
        self.update(product, following, self.moves, (sequencer.init | self.swaps, Word(0, 32)))
        self._update([rest], [(b[13] ^ (b[9] & ~b[6]) ^ m[0]).boundary()], [summed])

        # The last word of B lacks its XOR with that word, also after a swap.
        *next_b, last_b = self._next_b(c, m)
        finished = [*b[:-1], b[-1] ^ ~new_a]
        self._update(a, [*a[1:], summed], [a[0] ^ w[:32], a[1] ^ w[32:], *a[2:]])
        self._update(b, [*finished[1:], b[0].rotl(1)], [*next_b, last_b ^ ~summed])
        self._update(c, [*c[1:], c[0]], finished)
        data = self.delay(self.read(sequencer.lane.data).swap_bytes(), "data")
        for word, value in zip(m, [*m[1:], mux(takes, data, m[0])]):
            sequencer.update(word, value, self.steps)
        sequencer.update(w, w + 1, sequencer.echo(sequencer.starts, name="counts"))

        digest = [word.swap_bytes() for word in c[-algorithm.digest_bits // 32 :]]
        offer_digest(sequencer, digest, sequencer.echo(sequencer.done, name="has_digest"))
        self.drive(self.busy, sequencer.moves | self.moves)

    def _during(self, steps: Iterable[int]) -> Word:
        """The control is at one of these steps. `FIRST_STEP` is its handover, or round -1."""
        return self.sequencer.round.during(step - FIRST_STEP - 1 for step in steps)

    def _update(
        self, words: Sequence[Word], in_step: Sequence[Word], in_swap: Sequence[Word]
    ) -> None:
        for word, stepped, swapped in zip(words, in_step, in_swap, strict=True):
            self.sequencer.update(word, mux(self.swaps, swapped, stepped), self.moves)

    def _product(self, terms: tuple[Word, Word], a_and_c: Word) -> Word:
        """3 * (5 * (A's newest word <<< 15) ^ `a_and_c`)."""

        def plus_shifted(shift: int, x: Word, y: Word) -> Word:
            return xor_sum(self, (x, y), (x << shift, y << shift))

        times_five = plus_shifted(2, *(term.rotl(15) for term in terms))
        return plus_shifted(1, times_five, a_and_c.boundary())

    def _word_of_c(self, c: Sequence[Word], b: Sequence[Word], start: Word) -> Word:
        """C[8 - i] in step i. C turns the other way, as the sums need it, so this tap moves."""
        step = Counter(self.sequencer, "step", WORDS // 2, self.steps).value
        following = select(step, [c[(7 - 2 * i) % WORDS] for i in range(WORDS // 2)])
        word = self.register(32, "word_of_c", int(start))
        self._update([word], [following], [b[8]])
        return word

    def _sum_of_c(self, c: Sequence[Word]) -> Word:
        """What the newest word of A gets from C if it is one of the last twelve, or else zero."""
        # In step i, `c[k]` is C[i + k]. A[j] is made in step `first + j`, and summed in the next.
        first = STEPS - A_WORDS
        early, other, late = C_OFFSETS
        pair = c[(early - first + 1) % WORDS] + c[(other - first + 1) % WORDS]
        total = self.delay(pair, "pair_of_c", self.moves) + c[(late - first) % WORDS]
        is_due = self.sequencer.at(0, self._during(range(first, STEPS)))
        word = self.register(32, "sum_of_c")
        self.sequencer.update(word, total.when(is_due), self.moves)
        return word

    def _next_b(self, c: Sequence[Word], m: Sequence[Word]) -> list[Word]:
        """In the swap: C, less the old block and plus the new one, rotated."""
        word = self.delay(c[0] - m[0], "difference", self.moves) + m[-1]
        return delay_line(self, word.rotl(17), WORDS - 1, "next_b", self.moves)[::-1]
