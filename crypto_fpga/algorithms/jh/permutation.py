"""The round function R(d) of JH, bit-sliced, and the constants derived with it.

The specification has 2^d elements of four bits. Here they are eight planes: plane 2k holds bit k
(0 is the most significant) of the even elements, plane 2k + 1 that of the odd ones, the first
element in the top bit. For d = 8 the planes are the hash value cut into eight, so the grouping
before E8 and the de-grouping after it need no step.
"""

from collections.abc import Sequence
from functools import cache
from math import isqrt

from crypto_fpga.word import Word, cat

PLANE_BITS = 128
CONSTANT_BITS = 256
MOST_ROUNDS = 42
# C0 is the fraction of the square root of 2.
FIRST_CONSTANT = isqrt(2 << 2 * CONSTANT_BITS) % (1 << CONSTANT_BITS)


def sbox(x: Sequence[Word], c: Word) -> list[Word]:
    """S0 of the elements whose bit in `c` is clear, S1 of the others."""
    x0, x1, x2, x3 = x
    x3 = ~x3
    x0 ^= c & ~x2
    t = c ^ (x0 & x1)
    x0 ^= x2 & x3
    x3 ^= ~x1 & x2
    x1 ^= x0 & x2
    x2 ^= x0 & ~x3
    x0 ^= x1 | x3
    x3 ^= x1 & x2
    return [x0, x1 ^ (t & x0), x2 ^ t, x3]


def add_double(a: Sequence[Word], b: Sequence[Word]) -> list[Word]:
    """a + 2b in GF(16), modulo x^4 + x + 1."""
    return [a[0] ^ b[1], a[1] ^ b[2], a[2] ^ b[3] ^ b[0], a[3] ^ b[0]]


def planes_of(even: Sequence[Word], odd: Sequence[Word]) -> list[Word]:
    return [plane for pair in zip(even, odd) for plane in pair]


def substitute(planes: Sequence[Word], constant: Word) -> list[Word]:
    """The S-box layer. `constant` has the bits for the even elements in its top half."""
    even, odd = constant.split(planes[0].width)
    return planes_of(sbox(planes[0::2], even), sbox(planes[1::2], odd))


def mix(planes: Sequence[Word]) -> list[Word]:
    """The linear transformation L, on each even element and the odd one after it."""
    odd = add_double(planes[1::2], planes[0::2])
    return planes_of(add_double(planes[0::2], odd), odd)


def permute(planes: Sequence[Word]) -> list[Word]:
    """P(d). Its three parts together keep even elements even, and unshuffle each plane."""
    half = planes[0].width // 2
    return [unshuffle(plane).rotl(half * (i % 2)) for i, plane in enumerate(planes)]


def unshuffle(word: Word) -> Word:
    """Every other bit, from the top one, and then the rest.

    This is only wiring. Masks and shifts on machine words simulate faster than single bits do.
    """
    if word.width > 64:
        high, low = (unshuffle(half).split(word.width // 4) for half in word.split(word.width // 2))
        return cat(high[0], low[0], high[1], low[1])
    for distance, mask in _exchanges(word.width):
        kept = word & ~(mask | mask << distance)
        word = kept | (word & mask) << distance | (word >> distance) & mask
    return word


@cache
def _exchanges(width: int) -> list[tuple[int, int]]:
    """The masks of the bits that change places with those `distance` higher, in their order."""
    distances = [1 << power for power in range(width.bit_length() - 2)]
    return [(d, sum(1 << bit for bit in range(width) if bit // d % 4 == 1)) for d in distances]


def whole_round(planes: Sequence[Word], constant: Word) -> list[Word]:
    return permute(mix(substitute(planes, constant)))


def constant_planes(constant: int) -> list[Word]:
    """A constant, as the specification writes it, as the planes of its 64 elements."""
    bits = Word(constant, CONSTANT_BITS).split(1)
    return [cat(*bits[4 * odd + k :: 8]) for k in range(4) for odd in range(2)]


def next_constant(planes: Sequence[Word]) -> list[Word]:
    """R6 with S0 throughout."""
    return whole_round(planes, Word(0, 2 * planes[0].width))


def selectors(planes: Sequence[Word]) -> Word:
    """The planes of a constant, in the order in which `substitute` takes its bits."""
    columns = zip(*(plane.split(1) for plane in planes))
    bits = [bit for column in columns for bit in (*column[0::2], *column[1::2])]
    return cat(*bits[0::2], *bits[1::2])


@cache
def constant_sequence() -> tuple[list[Word], ...]:
    """The planes of C0 to C41."""
    sequence = [constant_planes(FIRST_CONSTANT)]
    while len(sequence) < MOST_ROUNDS:
        sequence.append(next_constant(sequence[-1]))
    return tuple(sequence)


@cache
def round_constants() -> tuple[int, ...]:
    """C0 to C41, for `substitute`."""
    return tuple(int(selectors(planes)) for planes in constant_sequence())


def in_parts(constant: Word, parts: int) -> list[int]:
    """A constant for `substitute`, for a core that works on one part of each plane at a time."""
    even, odd = (half.split(PLANE_BITS // parts) for half in constant.split(PLANE_BITS))
    return [int(cat(*pair)) for pair in zip(even, odd)]
