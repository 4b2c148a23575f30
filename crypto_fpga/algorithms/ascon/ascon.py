"""Ascon-Hash256 (NIST SP 800-232)."""

from collections.abc import Sequence
from functools import cache

from crypto_fpga.algorithm import Algorithm, Context, Phase, State, scratch
from crypto_fpga.padding import fill
from crypto_fpga.word import Word, cat, constants, pack, xor

WORD_BITS = 64
ROUNDS = 12
# Encodes the variant, its rounds, its digest size and its rate.
IV = 0x0000080100CC0002
ROTATIONS = ((19, 28), (61, 39), (1, 6), (10, 17), (7, 41))


def substitute(s: Sequence[Word]) -> list[Word]:
    """The S-box on all 64 columns: Keccak's χ between two affine maps."""
    a = [s[0] ^ s[4], s[1], s[2] ^ s[1], s[3], s[4] ^ s[3]]
    b = [a[i] ^ (~a[(i + 1) % 5] & a[(i + 2) % 5]) for i in range(5)]
    return [b[0] ^ b[4], b[1] ^ b[0], ~b[2], b[3] ^ b[2], b[4]]


def permutation_round(s: Sequence[Word], index: Word) -> list[Word]:
    count = index.resize(4)
    constant = cat(~count, count).resize(WORD_BITS)
    substituted = substitute([s[0], s[1], s[2] ^ constant, s[3], s[4]])
    return [xor(x, x.rotr(a), x.rotr(b)) for x, (a, b) in zip(substituted, ROTATIONS)]


@cache
def initial_words() -> tuple[Word, ...]:
    s = constants([IV, 0, 0, 0, 0], WORD_BITS)
    for index in range(ROUNDS):
        s = permutation_round(s, Word(index, 4))
    return tuple(s)


class AsconHash(Algorithm):
    """State: the five words `s`, and the digest words `squeezed` before the last permutation."""

    name = "ascon-hash256"
    version = "Ascon-Hash256, SP 800-232"
    family = "Ascon"
    block_bits = WORD_BITS
    digest_bits = 4 * WORD_BITS
    partial_byte = None

    def pad(self, tail: bytes, length_bits: int) -> bytes:
        return fill(tail + b"\x01", self.block_bits)

    def initial(self) -> State:
        return {"s": list(initial_words()), "squeezed": scratch(3, WORD_BITS)}

    def block_phases(self) -> Sequence[Phase]:
        return [Phase(self.round, ROUNDS, before=self.absorb)]

    def final_phases(self) -> Sequence[Phase]:
        return [Phase(self.round, ROUNDS, before=self.squeeze)] * 3

    def digest(self, state: State) -> Word:
        return pack([*state["squeezed"], state["s"][0]], "little")

    def absorb(self, state: State, at: Context) -> State:
        rate, *capacity = state["s"]
        return {"s": [rate ^ at.block.swap_bytes(), *capacity]}

    def squeeze(self, state: State, at: Context) -> State:
        return {"squeezed": [*state["squeezed"][1:], state["s"][0]]}

    def round(self, state: State, at: Context) -> State:
        return {"s": permutation_round(state["s"], at.index)}
