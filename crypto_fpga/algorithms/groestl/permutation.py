"""Grøstl's permutations P and Q, on a matrix of bytes that is held as its eight rows.

Column 0 is in each row's top bits. Only `shift_bytes` needs every column at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from crypto_fpga.algorithms.aes import double, each_byte
from crypto_fpga.word import Word, cat

Rows = list[Word]

# The first row of the circulant matrix of MixBytes.
MIX = (2, 2, 3, 4, 5, 3, 5, 7)


def to_rows(data: Word) -> Rows:
    """A byte string fills the matrix column by column."""
    cells = data.split(8)
    return [cat(*cells[row::8]) for row in range(8)]


def from_rows(rows: Rows) -> Word:
    return cat(*(cat(*column) for column in zip(*(row.split(8) for row in rows))))


def add(a: Rows, b: Rows) -> Rows:
    return [x ^ y for x, y in zip(a, b)]


def mix_bytes(a: Rows) -> Rows:
    """Each column times the matrix of `MIX`, in 48 XORs and 16 doublings."""
    return mix_finish(mix_start(a))


def mix_start(a: Rows) -> Rows:
    """The two sets of sums from which `mix_finish` goes on. Each bit is one four-input LUT."""
    t = [a[i] ^ a[(i + 1) % 8] for i in range(8)]
    x = [t[i] ^ t[(i + 3) % 8] for i in range(8)]
    return x + [x[(i + 2) % 8] ^ (t[i] ^ a[(i + 5) % 8]) for i in range(8)]


def mix_finish(sums: Rows) -> Rows:
    x, y = sums[:8], sums[8:]
    return [double(double(x[(i + 3) % 8]) ^ y[(i + 7) % 8]) ^ y[(i + 4) % 8] for i in range(8)]


@dataclass(frozen=True)
class Permutation:
    """What tells P from Q, and the finalist's from round two's.

    shifts : How many places ShiftBytes moves each row to the left.
    """

    is_q: bool
    tweaked: bool
    shifts: Sequence[int]

    def constant(self, round_number: Word, columns: Sequence[Word]) -> Rows:
        """What AddRoundConstant adds to the columns with the given numbers. All have four bits."""
        width = 8 * len(columns)
        ones = each_byte(0xFF if self.is_q else 0, width)
        if self.tweaked:
            rows = [ones] * 8
            varying = cat(*(cat(column, round_number) for column in columns)) ^ ones
        else:
            rows = [Word(0, width)] * 8
            corner = round_number.resize(8) ^ ones[:8]
            varying = cat(*(corner.when(column.equals(0)) for column in columns))
        rows[7 if self.is_q else 0] = varying
        return rows

    def shift_bytes(self, rows: Rows) -> Rows:
        return [row.rotl(8 * places) for row, places in zip(rows, self.shifts)]

    def start_round(self, rows: Rows, round_number: Word) -> Rows:
        """AddRoundConstant and ShiftBytes, which commutes with SubBytes and so may precede it."""
        columns = [Word(column, 4) for column in range(rows[0].width // 8)]
        return self.shift_bytes(add(rows, self.constant(round_number, columns)))


def permutations(columns: int, tweaked: bool) -> tuple[Permutation, Permutation]:
    longest = 7 if columns == 8 else 11
    p_shifts = (0, 1, 2, 3, 4, 5, 6, longest)
    q_shifts = (1, 3, 5, longest, 0, 2, 4, 6) if tweaked else p_shifts
    return Permutation(False, tweaked, p_shifts), Permutation(True, tweaked, q_shifts)
