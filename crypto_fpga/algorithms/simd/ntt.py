"""SIMD's number-theoretic transform modulo 257, in sixteen passes over the message.

The transform has 16 L outputs, y[i] = sum of x[j] α^(i j), and α^16 is a power of 2. Deal the
message bytes to L lanes, j = lane + L row. Pass k then gives the L outputs

    y[k + 16 q] = sum over the lanes of (α^16)^(q lane) α^(k lane) T[lane],
    T[lane]     = sum over the 8 rows of x[lane + L row] (α^L)^(k row), where α^L = 2.

So a pass is L sums, L multiplications and one FFT of L points whose factors are mere shifts.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from crypto_fpga.word import Word, cat, mux, select

PRIME = 257
PASSES = 16
ROWS = 8
PRODUCT_BITS = 10

# α, a root of unity of order 16 L, by the number of lanes L.
ALPHA = {8: 139, 16: 41}


@dataclass(frozen=True)
class Residue:
    """`word` + `offset` modulo 257. Constants gather in `offset`, where they cost no adder."""

    word: Word
    offset: int = 0

    def __add__(self, other: Residue) -> Residue:
        width = max(self.word.width, other.word.width) + 1
        word = self.word.resize(width) + other.word.resize(width)
        return Residue(word, self.offset + other.offset)

    def __neg__(self) -> Residue:
        return Residue(~self.word, -self.offset - (2**self.word.width - 1))

    def shifted(self, places: int) -> Residue:
        """Times 2^places, below 2^8. Since 256 = -1, what passes the low byte is subtracted."""
        low = Residue(cat(self.word[: 8 - places], Word(0, places)), self.offset << places)
        return low + -Residue(self.word[8 - places :])

    def reduced(self) -> Word:
        """The value from 0 to 256, for a word of at most 15 bits."""
        total = self.word.resize(self.word.width + 1) + self.offset % PRIME
        difference = total[:8].resize(9) - total[8:].resize(9)
        return mux(difference[8], difference + PRIME, difference)


def next_pass(x: Sequence[Word]) -> list[Word]:
    """Multiply each row of the message by 2^row, where a byte stands for its value plus 1.

    In that form doubling is free: 2 (v + 1) - 1 is v rotated, with the bit that wraps inverted.
    """
    lanes = len(x) // ROWS
    return [cat(byte[: 8 - j // lanes], ~byte[8 - j // lanes :]) for j, byte in enumerate(x)]


def lane_products(x: Sequence[Word], k: Word, last: Word) -> list[Residue]:
    """α^(k lane) T[lane], given the message after `k` calls of `next_pass`."""
    lanes = len(x) // ROWS
    products = []
    for lane in range(lanes):
        total = _sum([Residue(byte) for byte in x[lane::lanes]]).shifted(0)
        factors = [pow(ALPHA[lanes], each * lane, PRIME) for each in range(PASSES)]
        # The polynomial also has the term X^(16 L - 1), and X^(16 L - 3) in the last block.
        corrections = [
            k.lookup(_corrections(factors, total.offset, lane in tweaked), 9)
            for tweaked in ([lanes - 1], [lanes - 1, lanes - 3])
        ]
        correction = select(last, corrections) if lane == lanes - 3 else corrections[0]
        product = total.word.resize(17) * k.lookup(factors, 8).resize(17) + correction.resize(17)
        products.append(Residue(product).shifted(0))
    return products


def fft(values: Sequence[Residue]) -> list[Residue]:
    """The transform of up to 16 points, with a power of 2 as its root of unity."""
    if len(values) == 1:
        return list(values)
    even, odd = fft(values[::2]), fft(values[1::2])
    odd = [value.shifted(16 // len(values) * i) if i else value for i, value in enumerate(odd)]
    return [a + b for a, b in zip(even, odd)] + [a + -b for a, b in zip(even, odd)]


def _corrections(factors: Sequence[int], offset: int, tweaked: bool) -> list[int]:
    """For each pass, what a lane's product lacks."""
    corrections = []
    for k, factor in enumerate(factors):
        # A byte that began as x now holds (x + 1) 2^(k row) - 1.
        lacking = offset + sum(1 - 2 ** (k * row) for row in range(ROWS))
        corrections.append((lacking + tweaked * 2 ** (15 * k)) * factor % PRIME)
    return corrections


def _sum(values: Sequence[Residue]) -> Residue:
    half = len(values) // 2
    return _sum(values[:half]) + _sum(values[half:]) if half else values[0]
