"""What the two tuned cores share: their control, the schedule in LUT RAM, and the constants.

Neither has an input buffer. The port gives W(t) for step t, of which step 0 is the sequencer's
handover, and the core stands still while a word is late.

The loop from `e` to the next `e` holds only the sum of Σ1, Ch and one more word. All else that
a round adds is summed ahead into that word. The variables a to d run `LAG` steps behind e to h, and
get T1 back as `e - d`, so both halves of the round have the same shape. A half keeps three
variables: h and d are needed only in those early sums, when they are still in another register.
"""

from collections.abc import Iterable, Sequence

from crypto_fpga.algorithms.sha2.cores import LAG
from crypto_fpga.algorithms.sha2.sha2 import Sha2, big_sigma, ch, maj, small_sigma
from crypto_fpga.core import Core
from crypto_fpga.gateware.parts import LutRam, clocked, define, forward
from crypto_fpga.sequencers.relay import Relay
from crypto_fpga.sequencers.sequencer import Sequencer
from crypto_fpga.word import Word, mux, xor

TABLE_ENTRIES = 16


class Half:
    """The registers a, b, c or e, f, g, which `init` sets to `starts`."""

    def __init__(self, core: Core, names: str, starts: Sequence[Word]):
        self.is_first, self.starts = names == "abc", starts
        self.lag = LAG if self.is_first else 0
        self.words = [core.register(w.width, name, int(w)) for name, w in zip(names, starts)]
        self.function = maj if self.is_first else ch

    def terms(self, words: Sequence[Word]) -> tuple[Word, Word]:
        """Σ0 and Maj, or Σ1 and Ch."""
        return big_sigma(0 if self.is_first else 1, words[0]), self.function(*words)


class Sha2Core(Core):
    """A turn has `extra_steps` more than rounds. `tail` steps follow the last handover.

    moves : The datapath does a step.
    step  : Which one. The sequencer's count starts a step after ours, but is a cycle ahead.
    pauses : For the subclass to define: take no word. It includes the relay's `restarts`.
    """

    buffers_input = takes_bursts = True

    def __init__(self, algorithm: Sha2, output_bits: int, extra_steps: int, tail: int):
        super().__init__(algorithm.word_bits, output_bits)

        # # #

        self.algorithm, self.zero = algorithm, Word(0, algorithm.word_bits)
        self.relay = Relay(self, -(-algorithm.digest_bits // output_bits))
        steps, self.pauses = algorithm.rounds + extra_steps, forward(self, 1, "pauses")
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
        ready, data = self.read(self.lanes[0].ready), self.read(self.lanes[0].data)
        expanded = forward(self, data.width, "expanded")
        w = self.sequencer.echo(mux(ready, data, expanded), name="w")
        # For W(t), these three sums are made in steps t - 15, t - 7 and t - 2.
        oldest = self._delayed(small_sigma(0, w) + self.stage(w, "w_before"), 15 - 7, "oldest")
        older = self._delayed(oldest + w, 7 - 2, "older")
        define(self, expanded, self.stage(older + small_sigma(1, w), "w_next"))
        return w

    def constant(self, early: int = 0) -> Word:
        """K(t + `early`) in step t, from tables of a LUT's size, all but one of which are blanked.

        In step 0 all are. So they hold differences from that step's constant.
        """
        rounds, count = self.algorithm.rounds, self.sequencer.round
        base, *later = (
            self.algorithm.round_constant(Word((t + early) % count.count, 7))
            for t in range(rounds + 1)
        )
        tables = []
        for number in range(rounds // TABLE_ENTRIES):
            entries = [int(k ^ base) for k in later[number * TABLE_ENTRIES :][:TABLE_ENTRIES]]
            hidden = ~count.value[4:].equals(number)
            entry = count.value[:4].lookup(entries, base.width)
            tables.append(clocked(self, entry, "k", restart=(hidden, self.zero)))
        return xor(*tables) ^ base

    def _delayed(self, word: Word, steps: int, name: str) -> Word:
        """`word`, so many steps later: through a register, a RAM and a register."""
        address = self.step[: (steps - 2).bit_length()]
        ram = LutRam(self, word.width, 1 << address.width, name)
        ram.write(address, self.stage(word, f"{name}_in"), self.moves)
        return self.stage(ram.read(address - (steps - 2)), f"{name}_out")
