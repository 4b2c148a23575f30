"""CubeHash16/32: 16 rounds for each block of 32 bytes, and 160 at the start and at the end."""

from collections.abc import Sequence
from functools import cache

from crypto_fpga.algorithm import Algorithm, Context, Phase, State
from crypto_fpga.padding import append_one, fill
from crypto_fpga.word import Word, constants, pack, unpack

ROUNDS = 16
OUTER_ROUNDS = 10 * ROUNDS
BLOCK_BITS = 256

# For each half of a round: the rotation, and the index bits by which it swaps within the first
# and within the second sixteen words.
HALVES = ((7, 8, 2), (11, 4, 1))


def half_round(which: int, x: Sequence[Word]) -> list[Word]:
    """Add, rotate, swap, XOR, swap: five of a round's ten steps."""
    rotation, first_swap, second_swap = HALVES[which]
    sums = [x[i] + x[16 + i] for i in range(16)]
    mixed = [x[i ^ first_swap].rotl(rotation) ^ sums[i] for i in range(16)]
    return mixed + [sums[i ^ second_swap] for i in range(16)]


def full_round(x: Sequence[Word]) -> list[Word]:
    return half_round(1, half_round(0, x))


@cache
def initial_words(digest_bits: int, rounds_short: int = 0) -> tuple[Word, ...]:
    """The initial state, or the one that is some rounds short of it."""
    x = constants([digest_bits // 8, BLOCK_BITS // 8, ROUNDS] + [0] * 29, 32)
    for _ in range(OUTER_ROUNDS - rounds_short):
        x = full_round(x)
    return tuple(x)


class CubeHash(Algorithm):
    """State: the 32 words `x`."""

    family = "CubeHash"
    block_bits = BLOCK_BITS

    def __init__(self, digest_bits: int):
        self.digest_bits = digest_bits
        self.name = f"cubehash{digest_bits}-r2"
        self.version = f"CubeHash16/32-{digest_bits}, SHA-3 round two"

    def pad(self, tail: bytes, length_bits: int) -> bytes:
        return fill(append_one(tail, length_bits), self.block_bits)

    def initial(self) -> State:
        return {"x": list(initial_words(self.digest_bits))}

    def block_phases(self) -> Sequence[Phase]:
        return [Phase(self.round, ROUNDS, before=self.absorb)]

    def final_phases(self) -> Sequence[Phase]:
        return [Phase(self.round, OUTER_ROUNDS, before=self.mark_end)]

    def digest(self, state: State) -> Word:
        return pack(state["x"][: self.digest_bits // 32], "little")

    def absorb(self, state: State, at: Context) -> State:
        x, message = state["x"], unpack(at.block, 32, "little")
        return {"x": [word ^ m for word, m in zip(x, message)] + x[len(message) :]}

    def mark_end(self, state: State, at: Context) -> State:
        return {"x": [*state["x"][:31], state["x"][31] ^ 1]}

    def round(self, state: State, at: Context) -> State:
        return {"x": full_round(state["x"])}


class LateCubeHash(CubeHash):
    """The same function, resting one round early.

    A block then enters at the end of a cycle, and its gating does not delay the adders.
    """

    def initial(self) -> State:
        return {"x": list(initial_words(self.digest_bits, rounds_short=1))}

    def block_phases(self) -> Sequence[Phase]:
        return [Phase(self.round, after=self.absorb), Phase(self.round, ROUNDS - 1)]

    def final_phases(self) -> Sequence[Phase]:
        return [Phase(self.round, after=self.mark_end), Phase(self.round, OUTER_ROUNDS)]
