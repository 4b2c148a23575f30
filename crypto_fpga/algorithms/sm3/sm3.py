"""SM3, with the names of GB/T 32905-2016."""

from collections.abc import Sequence

from crypto_fpga.algorithm import Algorithm, Context, Phase, State, scratch
from crypto_fpga.algorithms.sha2.sha2 import ch, maj
from crypto_fpga.padding import append_one, fill
from crypto_fpga.word import Word, cat, mux, xor

WORD_BITS = 32
ROUNDS = 64
# The first rounds have linear Boolean functions, and another constant.
LINEAR_ROUNDS = 16
B_ROTATION, F_ROTATION = 9, 19
IV = Word(0x7380166F_4914B2B9_172442D7_DA8A0600_A96F30BC_163138AA_E38DEE4D_B0FB0E4E, 256)
# T of round j, already rotated by j.
ROTATED_T = tuple(
    int(Word(0x79CC4519 if j < LINEAR_ROUNDS else 0x7A879D8A, WORD_BITS).rotl(j))
    for j in range(ROUNDS)
)


def p0(x: Word) -> Word:
    return xor(x, x.rotl(9), x.rotl(17))


def p1(x: Word) -> Word:
    return xor(x, x.rotl(15), x.rotl(23))


def boolean_functions(abc: Sequence[Word], efg: Sequence[Word], is_linear: Word) -> list[Word]:
    """FF and GG."""
    return [mux(is_linear, xor(*abc), maj(*abc)), mux(is_linear, xor(*efg), ch(*efg))]


def next_schedule_word(w: Sequence[Word]) -> Word:
    """W(j), from the sixteen words before it."""
    return xor(p1(xor(w[0], w[7], w[13].rotl(15))), w[3].rotl(7), w[10])


class Sm3(Algorithm):
    """State: the chain value `v`, the registers A to H in `r`, and W(j) to W(j + 15) in `w`."""

    name = hashlib_name = "sm3"
    version = "SM3, GB/T 32905-2016"
    family = "SM3"
    block_bits = 16 * WORD_BITS
    digest_bits = 8 * WORD_BITS

    def pad(self, tail: bytes, length_bits: int) -> bytes:
        return fill(append_one(tail, length_bits), self.block_bits, length_bits.to_bytes(8))

    def initial_chain(self) -> bytes:
        return int(IV).to_bytes(self.digest_bits // 8)

    def initial(self) -> State:
        return {"v": IV.split(WORD_BITS), "r": IV.split(WORD_BITS), "w": scratch(16, WORD_BITS)}

    def block_phases(self) -> Sequence[Phase]:
        return [Phase(self.round, ROUNDS, before=self.load, after=self.feed_forward)]

    def digest(self, state: State) -> Word:
        return cat(*state["v"])

    def load(self, state: State, at: Context) -> State:
        return {"w": at.block.split(WORD_BITS)}

    def round(self, state: State, at: Context) -> State:
        a, b, c, d, e, f, g, h = state["r"]
        w = state["w"]
        is_linear = at.index.resize(6).below(LINEAR_ROUNDS)
        ff, gg = boolean_functions([a, b, c], [e, f, g], is_linear)
        ss1 = (a.rotl(12) + e + at.index.lookup(ROTATED_T, WORD_BITS)).rotl(7)
        ss2 = ss1 ^ a.rotl(12)
        tt1 = (ff + d + (w[0] ^ w[4])) + ss2
        tt2 = (gg + h + w[0]) + ss1
        r = [tt1, a, b.rotl(B_ROTATION), c, p0(tt2), e, f.rotl(F_ROTATION), g]
        return {"r": r, "w": [*w[1:], next_schedule_word(w)]}

    def feed_forward(self, state: State, at: Context) -> State:
        # The next block starts with the registers equal to the chain value.
        v = [old ^ new for old, new in zip(state["v"], state["r"])]
        return {"v": v, "r": v}
