"""The parts of AES (FIPS 197) from which Grøstl, ECHO, SHAvite-3 and Fugue are built.

Every function works on all the bytes of its words at once. Masks and shifts by constants cost a
simulator a few instructions a word, and are only wiring in hardware.
"""

from collections.abc import Callable, Sequence

from crypto_fpga.algorithms.aes_sbox import SBOX_STAGES, sbox_table, through
from crypto_fpga.word import Word, cat, xor


def each_byte(byte: int, width: int) -> Word:
    return Word(int.from_bytes(bytes([byte]) * (width // 8)), width)


def double(word: Word) -> Word:
    """Each byte times x in GF(2^8): the `xtime` of section 4.2."""
    carries = (word >> 7) & each_byte(0x01, word.width)
    pairs = carries | (carries << 1)
    return ((word << 1) & each_byte(0xFE, word.width)) ^ (pairs | (pairs << 3))


def dot(coefficients: Sequence[int], words: Sequence[Word]) -> Word:
    """The sum of the words' bytes times constants in GF(2^8), by Horner's rule."""
    terms = [word for word, factor in zip(words, coefficients) if factor & 1]
    if max(coefficients) > 1:
        terms.append(double(dot([factor >> 1 for factor in coefficients], words)))
    return xor(*terms)


def transpose_bits(words: Sequence[Word]) -> list[Word]:
    """Eight words as bit planes, and back: bit i of a byte of word j becomes bit j of word i."""
    words = list(words)
    for distance, byte in ((1, 0x55), (2, 0x33), (4, 0x0F)):
        mask = each_byte(byte, words[0].width)
        for i in (i for i in range(8) if not i & distance):
            low, high = words[i], words[i + distance]
            words[i] = (low & mask) | ((high & mask) << distance)
            words[i + distance] = ((low >> distance) & mask) | (high & ~mask)
    return words


def sub_bytes(words: Sequence[Word]) -> list[Word]:
    """The S-box on every byte of words of one width: 8, 16, ... 64 bytes, or a multiple of 64."""
    data = cat(*words)
    if data.value is not None:
        substituted = data.value.to_bytes(data.width // 8).translate(sbox_table())
        return Word(int.from_bytes(substituted), data.width).split(words[0].width)
    results = []
    for piece in data.split(min(data.width, 512)):
        planes = transpose_bits(piece.split(piece.width // 8))
        results += transpose_bits(through(SBOX_STAGES, planes))
    return cat(*results).split(words[0].width)


def mix(a: Word, b: Word, c: Word, d: Word) -> Word:
    """2a + 3b + c + d: one row of MixColumns (5.1.3)."""
    return double(a ^ b) ^ (b ^ (c ^ d))


def aes_round(
    columns: Sequence[Word], substitute: Callable[[Sequence[Word]], list[Word]] = sub_bytes
) -> list[Word]:
    """SubBytes, ShiftRows and MixColumns on each four 32-bit columns, row 0 in the top bits."""
    cells = [column.split(8) for column in substitute(columns)]
    shifted = [
        cat(*(cells[first + (column + row) % 4][row] for row in range(4)))
        for first in range(0, len(columns), 4)
        for column in range(4)
    ]
    return [mix(x, x.rotl(8), x.rotl(16), x.rotl(24)) for x in shifted]
