"""Grøstl P/Q: one round unit, cut in two by a register, that P and Q go through by turns.

Q enters the unit in even cycles and P in odd ones, and each comes out a cycle later. Ten rounds
therefore take 21 cycles, with Q's result in the last but one and P's in the last.
"""

from collections.abc import Sequence
from functools import cache

from crypto_fpga.algorithm import Context, Phase, State, scratch
from crypto_fpga.algorithms.aes import dot, transpose_bits
from crypto_fpga.algorithms.aes_sbox import SBOX_STAGES, sbox_table, through
from crypto_fpga.algorithms.groestl.groestl import Groestl, unless_output
from crypto_fpga.algorithms.groestl.permutation import MIX, Rows, add, mix_bytes, to_rows
from crypto_fpga.word import Word, cat, mux, xor

# The different factors of MixBytes: a T-box gives an S-box's output times each.
FACTORS = sorted(set(MIX))


class SharedGroestl(Groestl):
    """State: `h`, the matrix `next` that enters the unit, and the register in its `middle`.

    The cut runs through the S-boxes, between the norm and its inversion.
    """

    def initial(self) -> State:
        h = super().initial()["h"]
        middle = [scratch(1, word.width)[0] for word in self.first_half(h)]
        return {"h": h, "next": scratch(8, 8 * self.columns), "middle": middle}

    def compression(self, mode: int) -> Sequence[Phase]:
        return [Phase(self.round, 2 * self.rounds + 1, before=self.load, mode=mode)]

    def load(self, state: State, at: Context) -> State:
        return {"next": unless_output(to_rows(at.block), at)}

    def round(self, state: State, at: Context) -> State:
        h, entering = state["h"], state["next"]
        p, q = (each.start_round(entering, at.index[1:].resize(4)) for each in (self.p, self.q))
        leaving = self.second_half(state["middle"])
        q_is_done = at.index.equals(2 * self.rounds - 1) & ~at.mode[0]
        absorbs = q_is_done | at.index.equals(2 * self.rounds)
        return {
            "h": add(h, [row.when(absorbs) for row in leaving]),
            "next": [mux(at.index.equals(0), *pair) for pair in zip(add(h, entering), leaving)],
            "middle": self.first_half([mux(at.index[0], *pair) for pair in zip(p, q)]),
        }

    def first_half(self, rows: Rows) -> list[Word]:
        return through(SBOX_STAGES[:2], transpose_bits(rows))

    def second_half(self, middle: list[Word]) -> Rows:
        return mix_bytes(transpose_bits(through(SBOX_STAGES[2:], middle)))


@cache
def t_box() -> tuple[int, ...]:
    """256 entries of 40 bits."""
    outputs = Word(int.from_bytes(sbox_table()), 8 * 256)
    multiples = [dot([factor], [outputs]).split(8) for factor in FACTORS]
    return tuple(int(cat(*entry)) for entry in zip(*multiples))


class TBoxGroestl(SharedGroestl):
    """The cut is the output register of a table for each byte, as a block RAM has one."""

    def first_half(self, rows: Rows) -> list[Word]:
        return [cell.lookup(t_box(), 8 * len(FACTORS)) for cell in cat(*rows).split(8)]

    def second_half(self, middle: list[Word]) -> Rows:
        # For each factor, the rows times that factor.
        by_factor = zip(*(entry.split(8) for entry in middle))
        times = {f: cat(*cells).split(8 * self.columns) for f, cells in zip(FACTORS, by_factor)}
        return [xor(*(times[f][(i + k) % 8] for k, f in enumerate(MIX))) for i in range(8)]
