"""Shabal-256 and Shabal-512, with the names of the specification.

A block takes 49 cycles. All the word-parallel work between two runs of the permutation's 48 steps
shares one of them, so the state rests *before* the additions that end a message round, and B and C
are not yet swapped.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from crypto_fpga.algorithm import MODE_BITS, Algorithm, Context, Phase, State
from crypto_fpga.model.interpreted import run_phases
from crypto_fpga.padding import append_one, fill
from crypto_fpga.word import Word, constants, mux, pack, unpack

# Of A, and of each of B, C and M.
A_WORDS, WORDS = 12, 16
STEPS = 48
FINAL_ROUNDS = 3
# After a permutation, A[j] gets the words of C that are so far from j.
C_OFFSETS = (3, 15, 27)

# The mode of a round that takes the last block and its number again.
AGAIN = 1


def next_round(state: State, at: Context) -> State:
    """End one message round, and start the next up to the permutation's first step."""
    a, b, c, old_m, (old_w,) = (state[group] for group in "abcmw")
    again = at.mode[0]
    m = [mux(again, old, new) for old, new in zip(old_m, unpack(at.block, 32, "little"))]
    w = old_w + (~again).resize(64)
    addends = ([c[(j + offset) % WORDS] for offset in C_OFFSETS] for j in range(A_WORDS))
    a = [(word + first) + (second + third) for word, (first, second, third) in zip(a, addends)]
    return {
        "a": [a[0] ^ w[:32], a[1] ^ w[32:], *a[2:]],
        "b": [(word - old + new).rotl(17) for word, old, new in zip(c, old_m, m)],
        "c": b,
        "m": m,
        "w": [w],
    }


def step(state: State, at: Context) -> State:
    """One step of the permutation. Each array turns by a word, so the taps stay in place."""
    a, b, c, m = (state[group] for group in "abcm")
    rotated = a[-1].rotl(15)
    mixed = a[0] ^ c[8] ^ (rotated + (rotated << 2))
    new_a = (mixed + (mixed << 1)) ^ (b[13] ^ (b[9] & ~b[6]) ^ m[0])
    return {
        "a": [*a[1:], new_a],
        "b": [*b[1:], b[0].rotl(1) ^ ~new_a],
        "c": [c[-1], *c[:-1]],
        "m": [*m[1:], m[0]],
    }


MESSAGE_ROUND = (Phase(next_round), Phase(step, STEPS))


@cache
def initial_state(digest_bits: int, steps: int = STEPS) -> State:
    """The zero state after the two prefix blocks, numbered -1 and 0, with `steps` of the second."""
    state = {group: constants([0] * WORDS, 32) for group in "bcm"}
    state |= {"a": constants([0] * A_WORDS, 32), "w": [Word(-2, 64)]}
    unused = Word(0, MODE_BITS)
    at = Context(unused, unused, unused, unused, unused, unused)
    for start, count in ((digest_bits, STEPS), (digest_bits + WORDS, steps)):
        prefix = pack(constants(range(start, start + WORDS), 32), "little")
        state = run_phases(
            (Phase(next_round), Phase(step, count)), state, replace(at, block=prefix)
        )
    return state


class Shabal(Algorithm):
    """State: the arrays `a`, `b` and `c`, the latest block `m` and its number `w`."""

    family = "Shabal"
    block_bits = 512

    def __init__(self, digest_bits: int):
        self.digest_bits = digest_bits
        self.name = f"shabal{digest_bits}"
        self.version = f"Shabal-{digest_bits}, SHA-3 round two"

    def pad(self, tail: bytes, length_bits: int) -> bytes:
        return fill(append_one(tail, length_bits), self.block_bits)

    def initial(self) -> State:
        return dict(initial_state(self.digest_bits))

    def block_phases(self) -> Sequence[Phase]:
        return MESSAGE_ROUND

    def final_phases(self) -> Sequence[Phase]:
        return [Phase(next_round, mode=AGAIN), Phase(step, STEPS)] * FINAL_ROUNDS

    def digest(self, state: State) -> Word:
        return pack(state["b"][-self.digest_bits // 32 :], "little")
