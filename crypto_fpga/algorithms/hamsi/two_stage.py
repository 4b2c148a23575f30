"""Hamsi-256 with a round in two short cycles, so that a block takes as long as its two link words.

    step             does
    0                truncation of the turn before, concatenation, constants, S-boxes
    2, 4             constants, S-boxes
    1, 3, handover   L

The message is expanded in the two cycles before the datapath's step 0. A blank turn does the second
half of Pf, and one more truncation leaves the digest in `h`.
"""

from crypto_fpga.algorithms.hamsi.expansion import expand
from crypto_fpga.algorithms.hamsi.hamsi import LAYOUTS, Hamsi, alpha, diffuse, substitute
from crypto_fpga.core import Core
from crypto_fpga.sequencers.ports import offer_digest
from crypto_fpga.sequencers.sequencer import Sequencer
from crypto_fpga.word import Word, cat, constants, mux

BEAT_BITS = 64
COLUMNS = 4


class TwoStageCore(Core):
    """6 cycles a block."""

    buffers_input = True

    def __init__(self, algorithm: Hamsi):
        super().__init__(algorithm.block_bits, BEAT_BITS)

        # # #

        sequencer = Sequencer(self, 2 * algorithm.rounds, blanks=1, lead=1)
        sequencer.run_on_beats(1)
        step = sequencer.round.value
        loads = sequencer.echo(sequencer.starts, 2, "loads")
        is_final = sequencer.echo(sequencer.closed, name="is_final")
        numbers = [(n % 8 // 2 + algorithm.rounds * (n // 8)) for n in range(16)]
        counter = sequencer.echo(cat(sequencer.blank, step).lookup(numbers, 3), name="counter")

        # With zeros here, the first truncation leaves the initial value as it is.
        state = self.registers({"h": algorithm.initial()["h"], "s": constants([0] * 16, 32)})
        mixed = list(state["s"])
        for column in range(COLUMNS):
            diagonal = [(column + row) % COLUMNS + row * COLUMNS for row in range(4)]
            for i, word in zip(diagonal, diffuse(*(state["s"][i] for i in diagonal))):
                mixed[i] = self.delay(word, "mixed")

        h = [old ^ new for old, new in zip(state["h"], mixed[:4] + mixed[8:12])]
        ends = sequencer.echo(sequencer.turns & sequencer.blank, name="ends")
        folds = sequencer.echo(sequencer.echo(sequencer.starts) | ends, name="folds")
        for register, word in zip(state["h"], h):
            sequencer.update(register, word, folds)

        sources = {"m": iter(self._expanded()), "c": iter(h)}
        fresh = [next(sources[each]) for each in LAYOUTS[256].replace(" ", "")]
        s = [mux(loads, *pair).boundary() for pair in zip(fresh, mixed)]
        s = [word ^ alpha(*divmod(i, COLUMNS), is_final) for i, word in enumerate(s)]
        s[1] ^= counter.resize(32)
        for column in range(COLUMNS):
            s[column::COLUMNS] = substitute(*s[column::COLUMNS])
        substitutes = sequencer.echo(~step[0], name="substitutes")
        for register, word in zip(state["s"], s):
            sequencer.update(register, word, substitutes)

        valid = sequencer.echo(sequencer.done, 2)
        offer_digest(sequencer, cat(*state["h"]).split(BEAT_BITS), valid)
        self.drive(self.busy, sequencer.running() | folds)

    def _expanded(self) -> list[Word]:
        """The expanded message, two cycles after its beat. Each half takes two levels of LUTs."""
        data = self.read(self.lanes[0].data)
        halves = [
            [self.delay(word, "expanded_half") for word in expand(data & mask)]
            for mask in (0xFFFF0000, 0xFFFF)
        ]
        return [self.delay(high ^ low, "expanded") for high, low in zip(*halves)]
