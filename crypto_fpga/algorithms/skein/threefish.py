"""The block cipher Threefish, with the names of the Skein specification (section 3.3)."""

from collections.abc import Sequence

from crypto_fpga.word import Word, select, xor

# By the number of words: the rotation of each MIX in each of eight rounds (table 4).
ROTATIONS = {
    4: ((14, 16), (52, 57), (23, 40), (5, 37), (25, 33), (46, 12), (58, 22), (32, 32)),
    8: (
        (46, 36, 19, 37),
        (33, 27, 14, 42),
        (17, 49, 36, 39),
        (44, 9, 54, 56),
        (39, 30, 34, 24),
        (13, 50, 10, 17),
        (25, 29, 39, 43),
        (8, 35, 56, 22),
    ),
    16: (
        (24, 13, 8, 47, 8, 17, 22, 37),
        (38, 19, 10, 55, 49, 18, 23, 52),
        (33, 4, 51, 13, 34, 41, 59, 17),
        (5, 20, 48, 41, 47, 28, 16, 25),
        (41, 9, 37, 31, 12, 47, 44, 30),
        (16, 34, 56, 51, 4, 53, 42, 41),
        (31, 44, 47, 46, 19, 42, 44, 25),
        (9, 48, 35, 52, 23, 31, 37, 20),
    ),
}
# The word permutation π (table 3).
PERMUTATION = {
    4: (0, 3, 2, 1),
    8: (2, 1, 4, 7, 6, 5, 0, 3),
    16: (0, 9, 2, 13, 6, 11, 4, 15, 10, 7, 12, 3, 14, 5, 8, 1),
}


def rounds(v: Sequence[Word], count: int, step: Word) -> list[Word]:
    """The `count` rounds from round `count * step` on. `count` divides eight."""
    for number in range(count):
        mixed = []
        for x0, x1, *turns in zip(v[::2], v[1::2], *ROTATIONS[len(v)][number::count]):
            y0 = x0 + x1
            mixed += [y0, select(step, [x1.rotl(turn) for turn in turns]) ^ y0]
        v = [mixed[i] for i in PERMUTATION[len(v)]]
    return list(v)


def subkey(key: Sequence[Word], tweak: Sequence[Word], s: Word) -> list[Word]:
    """Subkey `s`, from the key and the two tweak words as they stand after `s` turns."""
    extras = [*tweak, s.resize(64)]
    return [*key[:-3], *(word + extra for word, extra in zip(key[-3:], extras))]


def turn(words: Sequence[Word], parity: int = 0) -> list[Word]:
    """The key or the tweak for the next subkey.

    All words with the extra one XOR to `parity`, so the one that is not in use needs no register.
    """
    return [*words[1:], xor(*words) ^ parity]
