"""The tuned core's control, its message schedule in LUT RAM, and its constants.

It has no input buffer. The port gives W(t) for step t, of which step 0 is the sequencer's handover,
and the core stands still while a word is late.
"""

from collections.abc import Iterable, Sequence
from functools import partial

from crypto_fpga.algorithms.sha2.cores import FEED_FORWARD_STEPS, LAG
from crypto_fpga.algorithms.sha2.sha2 import Sha2, small_sigma
from crypto_fpga.core import Core
from crypto_fpga.gateware.carry_chain import CarryChainAdder
from crypto_fpga.gateware.parts import LutRam, clocked, forward
from crypto_fpga.gateware.wide_lut import lut, wide_mux
from crypto_fpga.sequencers.relay import Relay
from crypto_fpga.sequencers.sequencer import Sequencer
from crypto_fpga.word import Word, cat, mux, xor

LUT_ENTRIES = 16


class ScheduledCore(Core):
    """All but the rounds and the hash value.

    moves  : The datapath does a step.
    step   : Which one. The sequencer's count starts a step after ours, but is a cycle ahead.
    pauses : For the subclass to define: take no word. It includes the relay's `restarts`.
    """

    buffers_input = takes_bursts = True

    def __init__(self, algorithm: Sha2):
        super().__init__(algorithm.word_bits, algorithm.word_bits)

        # # #

        self.algorithm, self.zero = algorithm, Word(0, algorithm.word_bits)
        self.add = CarryChainAdder(self)
        self.relay = Relay(self, -(-algorithm.digest_bits // algorithm.word_bits))
        self.pauses = forward(self, 1, "pauses")
        steps, tail = algorithm.rounds + FEED_FORWARD_STEPS, FEED_FORWARD_STEPS + LAG
        self.sequencer = Sequencer(self, steps, tail=tail, lead=1, init=self.relay.restarts)
        self.sequencer.run_on_beats(16, pauses=self.pauses)
        self.moves = self.sequencer.echo(self.sequencer.moves, name="moves")
        self.step = self.sequencer.round.value

    def stage(self, value: Word, name: str, start: Word | None = None) -> Word:
        """`value`, a step later."""
        start = self.zero if start is None else start
        return clocked(self, value, name, self.moves, (self.sequencer.init, start))

    def comes(self, steps: Iterable[int]) -> Word:
        """One of these steps is next. Negative ones count from the turn's end."""
        return self.sequencer.round.during(step - 1 for step in steps)

    def schedule(self) -> Word:
        """W(t) in step t. The four terms of a later word are summed as they pass, oldest first."""
        data, is_loaded = self.read(self.lanes[0].data), self.comes(range(16))
        w = self.register(data.width, "w")
        w_before = self.stage(w, "w_before")
        # For W(t), these three sums are made in steps t - 15, t - 7 and t - 1.
        oldest = self._delayed(small_sigma(0, w) + w_before, 15 - 7, "oldest")
        older = self._delayed(oldest + w, 7 - 1, "older")
        newest = small_sigma(1, w_before).when(~is_loaded).boundary()
        self.sequencer.update(w, self.add(newest, mux(is_loaded, data, older)))
        return w

    def constant(self) -> Word:
        """K(t) in step t, from tables of a slice's size, all but one of which are blanked.

        In step 0 all are, the first to that step's constant. The others hold differences from it.
        """
        rounds, size = self.algorithm.rounds, 2 * LUT_ENTRIES
        base, *later = (self.algorithm.round_constant(Word(t, 7)) for t in range(rounds + 1))
        tables = []
        for first in range(0, rounds, size):
            blank, difference = (self.zero, base) if first else (base, self.zero)
            entries = [k ^ difference for k in later[first:][:size]]
            hidden = ~self.step[len(entries).bit_length() - 1 :].equals(first // len(entries))
            tables.append(clocked(self, self._entry(entries), "k", restart=(hidden, blank)))
        return xor(*tables)

    def _entry(self, entries: Sequence[Word]) -> Word:
        """The one that the low bits of the step choose."""
        # Each bit gets an index of its own, since two bits of a table may be the same function.
        index = [cat(*[self.step[bit]] * self.zero.width) for bit in range(4)]
        low, *high = (
            lut(partial(_bitwise_select, entries[first:][:LUT_ENTRIES]), *index)
            for first in range(0, len(entries), LUT_ENTRIES)
        )
        return wide_mux(self, self.step[4], high[0], low) if high else low

    def _delayed(self, word: Word, steps: int, name: str) -> Word:
        """`word`, so many steps later: through a register, a RAM and a register."""
        address = self.step[: (steps - 2).bit_length()]
        ram = LutRam(self, word.width, 1 << address.width, name)
        ram.write(address, self.stage(word, f"{name}_in"), self.moves)
        return self.stage(ram.read(address - (steps - 2)), f"{name}_out")


def _bitwise_select(options: Sequence[Word], *index: Word) -> Word:
    for bit in index:
        options = [(bit & odd) | (~bit & even) for even, odd in zip(options[::2], options[1::2])]
    return options[0]
