"""SHA-2 with the hash value in LUT RAM, fed forward a word at a time. See `schedule.py` first.

The loop from `e` to the next `e` holds only the sum of Σ1, Ch and one more word. All else that
a round adds is summed ahead into that word. The variables a to d run `LAG` steps behind e to h, and
get T1 back as `e - d`, so both halves of the round have the same shape. A half keeps three
variables: h and d are needed only in those early sums, when they are still in another register.

    step t        W(t) + K(t)
    t + 1         + h
    t + 2         + d
    t + 3         round t of e to h
    t + 5         round t of a to d

A turn has four steps more than rounds. In those, a half adds its last four results to its four
words of the hash value, and shifts the sums into its variables. With 64 rounds, by step:

    half      reads the hash value   adds           shifts in      writes the hash value
    e to h    65, 66, 67, 0          66, 67, 0, 1   67, 0, 1, 2    0, 1, 2, 3
    a to d    67, 0, 1, 2            0, 1, 2, 3     1, 2, 3, 4     2, 3, 4, 5

After the last block, steps 0 to 5 run once more, and the digest is read from the RAM. Meanwhile
the next message starts, in the other half of the RAM.

The first block starts in step 0 too. It reads zeros for the hash value, and finds the initial value
in the variables, as if a turn had left it there. That takes no multiplexer.

A round is two adders in a row, whose carries run side by side. The LUTs of the first also do Ch or
Maj, and those of the second choose between the round and a word that is fed forward.
"""

from collections.abc import Sequence

from crypto_fpga.algorithms.sha2.cores import LAG
from crypto_fpga.algorithms.sha2.schedule import ScheduledCore
from crypto_fpga.algorithms.sha2.sha2 import Sha2, big_sigma, ch, maj
from crypto_fpga.core import Core
from crypto_fpga.gateware.carry_chain import lut_sum
from crypto_fpga.gateware.parts import LutRam, clocked, define
from crypto_fpga.word import Word, cat, mux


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


class LutRamCore(ScheduledCore):
    """68 cycles a block, or 84 with words of 64 bits."""

    def __init__(self, algorithm: Sha2):
        super().__init__(algorithm)

        # # #

        sequencer = self.sequencer
        # The RAM holds no hash value until some steps into the first turn.
        self.fresh = sequencer.flag("fresh", 1)
        sequencer.update(self.fresh, self.fresh & ~(sequencer.works & self.step[4]))

        h = algorithm.initial()["h"]
        high, low = Half(self, "abc", [h[1], h[2], h[3]]), Half(self, "efg", [h[7], h[4], h[5]])
        (a, _, c), (e, f, _) = high.words, low.words
        kw = self.stage(self.add(self.schedule(), self.constant()), "kw")
        hkw = self.stage(kw + f, "hkw")

        relay = self.relay
        self.bank = relay.flag("bank")
        relay.update(self.bank, ~self.bank, relay.restart_at_once(sequencer.finishes))
        # The digest has the RAM's read port, so a message that has come so far waits for it.
        waits = relay.has_digest & sequencer.works & self.step[3]
        define(self, self.pauses, self.delay(relay.init | waits, "paused"))

        # A word is written at its step's low bits, and read three steps before.
        beat, in_turn = relay.beat.value, cat(self.bank, self.step[:2] - 1)
        reads = [
            mux(relay.has_digest, cat(~self.bank, Word(n, 2) - beat[:2]), in_turn) for n in (1, 3)
        ]
        stored_high = self._half(high, e - c, h[0], reads[0])
        stored_low = self._half(low, hkw + a, h[6], reads[1])
        self.drive(self.lanes[0].digest, mux(beat.resize(3)[2], stored_low, stored_high))
        self.drive(self.busy, sequencer.moves | (self.moves & ~sequencer.done))

    def _half(self, half: Half, ahead: Word, fourth: Word, address: Word) -> Word:
        """Clock a round or a fed-forward word into the half. Gives the hash word at `address`.

        ahead  : All that the next step's round adds to Σ and Ch or Maj.
        fourth : The word of the initial value that no variable has room for.
        """
        sequencer, (x, y, z) = self.sequencer, half.words
        shifts_in, writes = (self.comes(range(n, n + 4)) for n in (half.lag - 1, half.lag))

        ram = LutRam(self, x.width, 8, "hash")
        ram.write(cat(self.bank, self.step[:2]), x, sequencer.echo(sequencer.moves & writes))
        stored = ram.read(address)
        old = clocked(self, stored, "old_hash", self.moves, (self.fresh, self.zero))
        fed = self.stage(old + z, "fed")

        # The very first step is done as a round, and the start of `ahead` makes it give `fourth`.
        start_sigma, start_choice = half.terms(half.starts)
        ahead = self.stage(ahead, "ahead", fourth - start_sigma - start_choice)
        is_round = sequencer.at(0, ~shifts_in | (sequencer.first & ~sequencer.works))
        sigma = half.terms(half.words)[0].when(is_round).boundary()
        partial = lut_sum(self, ahead, half.function, x, y, z)
        result = self.add(sigma, mux(is_round, partial, fed))
        for word, value in zip(half.words, (result, x, y)):
            sequencer.update(word, value, self.moves)
        return stored
