"""The randomness that a masked core consumes, and the generator that makes it on the chip."""

import hashlib
from typing import Any

from migen import If, Signal

from crypto_fpga.gateware.circuit import Circuit
from crypto_fpga.word import Word, cat
from protocol.link import SEEDING_VARIANT, VARIANT_BITS, WORD_BITS

STEP_BITS = 64
# Python refuses to print the constants of more.
_MOST_IN_A_BANK = 128

# Trivium's three shift registers. Each has a length, a tap that goes to the output with its last
# bit, and a tap that is added to its own input. Taps count from 1 at the newest bit.
_TRIVIUM = ((93, 66, 69), (84, 69, 78), (111, 66, 87))


class Masks(Circuit):
    """Random bits for a core.

    fresh   : out  New in every cycle.
    of_word : out  Masks for the word on offer. New after each cycle with `moves` or `idles`.
    moves   : in   The core is done with that word.
    idles   : in   No word is on offer. The next must not come under the masks of the last.
    source  : All the bits for a cycle, in whole words of `STEP_BITS`.
    seed    : in   Stirred into the generators in each cycle with `seeds`.

    A Trivium makes each word of `source`, unless a bench `supplies` it. The generators start from
    constants at power-up, and no reset restarts them. So every message has other masks, but they
    are no secret until a seed has been given.
    """

    def __init__(self, fresh_bits: int, word_bits: int = 0):
        super().__init__()
        words = -(-(fresh_bits + word_bits) // STEP_BITS)
        self.source = Signal(words * STEP_BITS, name_override="random")
        self.moves = Signal(name_override="word_moves")
        self.idles = Signal(name_override="word_idles")
        self.seed = Signal(WORD_BITS, name_override="seed")
        self.seeds = Signal(name_override="seed_valid")
        self._is_supplied = self._is_on_link = False

        # # #

        bits = self.read(self.source)
        self.fresh = bits[:fresh_bits]
        self.of_word = bits[fresh_bits : fresh_bits + word_bits]
        if word_bits:
            renews = self.read(self.moves) | self.read(self.idles)
            self.of_word = self.delay(self.of_word, "word_masks", renews)

    def supplies(self) -> Signal:
        """Leave the generators out, and return the input that takes their place."""
        self._is_supplied = True
        return self.source

    def seed_from(self, pins: Any) -> None:
        """Take the words of a link's message as the seed, if it has the variant for that."""
        self._is_on_link = True
        is_seed = Signal(name_override="is_seed")
        self.sync += If(pins.init, is_seed.eq(pins.idata[:VARIANT_BITS] == SEEDING_VARIANT))
        self.comb += [self.seed.eq(pins.idata), self.seeds.eq(is_seed & pins.load)]

    def inputs(self) -> dict[str, Signal]:
        """The ports that a top module needs for the generators."""
        has_ports = not (self._is_supplied or self._is_on_link)
        return {"seed": self.seed, "seed_valid": self.seeds} if has_ports else {}

    def do_finalize(self) -> None:
        if not self._is_supplied:
            count = len(self.source) // STEP_BITS
            sizes = [
                min(count - done, _MOST_IN_A_BANK) for done in range(0, count, _MOST_IN_A_BANK)
            ]
            self.drive(self.source, cat(*(self.triviums(*each) for each in enumerate(sizes))))

    def triviums(self, bank: int, count: int) -> Word:
        """64 steps of `count` stream ciphers in each cycle, the earliest in the lowest bits.

        Their bits are interleaved, so that all share a few wide operations and compile quickly.
        """
        registers = []
        for name, (length, _, _) in zip("abc", _TRIVIUM):
            name, width = f"trivium{bank}_{name}", length * count
            start = int.from_bytes(hashlib.shake_128(name.encode()).digest(width)) % 2**width
            registers.append(self.register(width, name, start))

        def tap(which: int, place: int) -> Word:
            return registers[which][registers[which].width - place * count :][: STEP_BITS * count]

        seed = self.read(self.seed).when(self.read(self.seeds))
        stirred = cat(*(Word(-1, count).when(bit) for bit in seed.split(1)))
        outputs = [tap(n, out) ^ tap(n, length) for n, (length, out, _) in enumerate(_TRIVIUM)]
        for n, (_, _, own) in enumerate(_TRIVIUM):
            length = _TRIVIUM[n - 1][0]
            product = tap(n - 1, length - 2) & tap(n - 1, length - 1)
            entering = outputs[n - 1] ^ product ^ tap(n, own)
            if n == 0:
                entering ^= stirred.resize(entering.width)
            self.update(registers[n], cat(entering, registers[n][STEP_BITS * count :]))
        return outputs[0] ^ outputs[1] ^ outputs[2]


def find_masks(*modules: Any) -> Masks | None:
    """The one among these Migen modules and all their parts, if there is any."""
    for module in modules:
        if isinstance(module, Masks):
            return module
        if found := find_masks(*(part for _, part in module._submodules)):
            return found
    return None
