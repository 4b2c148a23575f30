"""The six SHA-2 functions, with the names and section numbers of FIPS 180-4."""

import struct
from collections.abc import Sequence
from functools import cache

from crypto_fpga.algorithm import Algorithm, Context, Phase, State, scratch
from crypto_fpga.message import Message
from crypto_fpga.model.interpreted import interpreted_digest
from crypto_fpga.padding import append_one, fill
from crypto_fpga.word import Word, cat, constants, xor

# The three rotations of each of the functions Σ0, Σ1, σ0 and σ1, by word size (4.1.2, 4.1.3).
# The last amount of σ0 and σ1 is a shift.
BIG_SIGMA = {32: ((2, 13, 22), (6, 11, 25)), 64: ((28, 34, 39), (14, 18, 41))}
SMALL_SIGMA = {32: ((7, 18, 3), (17, 19, 10)), 64: ((1, 8, 7), (19, 61, 6))}


@cache
def prime_roots(degree: int, count: int, bits: int) -> tuple[int, ...]:
    """The first `bits` fractional bits of a root of each of the first primes (4.2.2, 5.3.3)."""
    primes = [n for n in range(2, 410) if all(n % d for d in range(2, n))][:count]
    roots = []
    for prime in primes:
        # In fixed point, found a bit at a time from the top. Five bits hold the whole part.
        root = 0
        for bit in reversed(range(bits + 5)):
            if (root | 1 << bit) ** degree <= prime << (degree * bits):
                root |= 1 << bit
        roots.append(root % (1 << bits))
    return tuple(roots)


def big_sigma(which: int, x: Word) -> Word:
    return xor(*(x.rotr(count) for count in BIG_SIGMA[x.width][which]))


def small_sigma(which: int, x: Word) -> Word:
    first, second, shift = SMALL_SIGMA[x.width][which]
    return x.rotr(first) ^ x.rotr(second) ^ (x >> shift)


def ch(x: Word, y: Word, z: Word) -> Word:
    return (x & y) ^ (~x & z)


def maj(x: Word, y: Word, z: Word) -> Word:
    return (x & y) ^ (x & z) ^ (y & z)


def next_schedule_word(w: Sequence[Word]) -> Word:
    """W(t), from the sixteen words before it (6.2.2, step 1)."""
    return (small_sigma(1, w[14]) + w[9]) + (small_sigma(0, w[1]) + w[0])


class Sha2(Algorithm):
    """State: the hash value `h`, the working variables `v` and a window `w` on the schedule.

    In round t the window holds W(t) to W(t + 15). A shorter digest has an initial value of its own,
    and is the start of `h`.
    """

    family = "SHA-2"

    def __init__(self, word_bits: int, digest_bits: int | None = None):
        self.word_bits = word_bits
        self.block_bits = 16 * word_bits
        self.digest_bits = digest_bits or 8 * word_bits
        self.rounds = 64 if word_bits == 32 else 80
        is_sha512_t = word_bits == 64 and self.digest_bits < 384
        size = f"512/{self.digest_bits}" if is_sha512_t else str(self.digest_bits)
        self.name = f"sha{size}".replace("/", "-")
        self.hashlib_name = f"sha{size}".replace("/", "_")
        self.version = f"SHA-{size}, FIPS 180-4"

    def pad(self, tail: bytes, length_bits: int) -> bytes:
        length = length_bits.to_bytes(self.word_bits // 4)
        return fill(append_one(tail, length_bits), self.block_bits, length)

    def initial_chain(self) -> bytes:
        return int(cat(*self.initial()["h"])).to_bytes(self.word_bits)

    def initial(self) -> State:
        h = constants(initial_hash(self.word_bits, self.digest_bits), self.word_bits)
        return {"h": h, "v": h, "w": scratch(16, self.word_bits)}

    def block_phases(self) -> Sequence[Phase]:
        return [Phase(self.round, self.rounds, before=self.load), Phase(self.feed_forward)]

    def digest(self, state: State) -> Word:
        return cat(*state["h"])[-self.digest_bits :]

    def round_constant(self, index: Word) -> Word:
        return index.lookup(prime_roots(3, self.rounds, self.word_bits), self.word_bits)

    def load(self, state: State, at: Context) -> State:
        return {"w": at.block.split(self.word_bits)}

    def round(self, state: State, at: Context) -> State:
        a, b, c, d, e, f, g, h = state["v"]
        w = state["w"]
        t1 = (h + self.round_constant(at.index) + w[0]) + (big_sigma(1, e) + ch(e, f, g))
        t2 = big_sigma(0, a) + maj(a, b, c)
        return {"v": [t1 + t2, a, b, c, d + t1, e, f, g], "w": [*w[1:], next_schedule_word(w)]}

    def feed_forward(self, state: State, at: Context) -> State:
        # The standard copies `h` into `v` at the start of each block (6.2.2, step 2). Writing the
        # sum to both here does that without a cycle of its own.
        h = [old + new for old, new in zip(state["h"], state["v"])]
        return {"h": h, "v": h}


class _InitialHashGenerator(Sha2):
    """The function that makes the initial value of SHA-512/t (5.3.6)."""

    def initial(self) -> State:
        state = super().initial()
        h = [word ^ 0xA5A5A5A5A5A5A5A5 for word in state["h"]]
        return state | {"h": h, "v": h}


@cache
def initial_hash(word_bits: int, digest_bits: int) -> tuple[int, ...]:
    """H(0), section 5.3."""
    if digest_bits == 8 * word_bits:
        return prime_roots(2, 8, word_bits)
    if (word_bits, digest_bits) in ((32, 224), (64, 384)):
        # The ninth to sixteenth primes. SHA-224 has the low halves of SHA-384's words.
        return tuple(root % (1 << word_bits) for root in prime_roots(2, 16, 64)[8:])
    name = Message.of(f"SHA-512/{digest_bits}".encode())
    return struct.unpack(">8Q", interpreted_digest(_InitialHashGenerator(64), name))
