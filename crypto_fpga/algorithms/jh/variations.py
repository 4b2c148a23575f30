"""Other descriptions of JH, each of which gives another iterative core."""

from collections.abc import Sequence

from crypto_fpga.algorithm import Context, Phase, State, scratch
from crypto_fpga.algorithms.jh import permutation as e8
from crypto_fpga.algorithms.jh.jh import Jh
from crypto_fpga.algorithms.jh.permutation import CONSTANT_BITS, PLANE_BITS
from crypto_fpga.word import Word, cat, constants, mux


class OnTheFlyJh(Jh):
    """The register `c` holds the round's constant, and 64 more S-boxes compute the next."""

    def initial(self) -> State:
        return super().initial() | {"c": e8.constant_sequence()[0]}

    def round(self, state: State, at: Context) -> State:
        h = self.transform(state["h"], e8.selectors(state["c"]), at.index)
        return {"h": h, "c": e8.next_constant(state["c"])}

    def feed_forward(self, state: State, at: Context) -> State:
        return super().feed_forward(state, at) | {"c": e8.constant_sequence()[0]}


class BlockRamJh(Jh):
    """The table is read a round early into `c`, which becomes the RAM's output register.

    That register can only be reset to zero, so the table holds each constant's difference from C0.
    """

    def initial(self) -> State:
        return super().initial() | {"c": [Word(0, CONSTANT_BITS)]}

    def round(self, state: State, at: Context) -> State:
        first, *later = e8.round_constants()
        following = at.index.lookup([*(each ^ first for each in later), 0], CONSTANT_BITS)
        return {"h": self.transform(state["h"], state["c"][0] ^ first, at.index), "c": [following]}


class FoldedJh(Jh):
    """Half a round a cycle: S and L work on the top half of each plane, and the halves swap.

    Every second cycle adds the permutation.
    """

    def block_phases(self) -> Sequence[Phase]:
        return [Phase(self.round, 2 * self.rounds, before=self.absorb, after=self.feed_forward)]

    def round(self, state: State, at: Context) -> State:
        half = PLANE_BITS // 2
        whole = constants(e8.round_constants(), CONSTANT_BITS)
        selectors = at.index.lookup([p for c in whole for p in e8.in_parts(c, 2)], PLANE_BITS)
        done = e8.mix(e8.substitute([plane[half:] for plane in state["h"]], selectors))
        h = [cat(plane[:half], new) for plane, new in zip(state["h"], done)]
        return {"h": [mux(at.index[0], *pair) for pair in zip(e8.permute(h), h)]}


class LateAbsorbingJh(Jh):
    """The last round of a block adds both that block and the next, with constants on the fly.

    So one layer of XORs follows the round, none precedes it, and the signals that gate it have a
    whole round in which to arrive. The first block follows the last round of the IV's derivation.
    """

    ADDS_NEXT, ADDS_FINISHED = 1, 2

    def initial(self) -> State:
        h = self.derive_iv(self.rounds - 1)
        return {"h": h, "m": scratch(1, self.block_bits), "c": e8.constant_sequence()[-1]}

    def block_phases(self) -> Sequence[Phase]:
        turn = Phase(self.round, mode=self.ADDS_NEXT | self.ADDS_FINISHED)
        return [turn, Phase(self.round, self.rounds - 1)]

    def final_phases(self) -> Sequence[Phase]:
        return [Phase(self.round, mode=self.ADDS_FINISHED)]

    def round(self, state: State, at: Context) -> State:
        c, (m,), adds_next = state["c"], state["m"], at.mode[0]
        adds_finished = at.mode[1] & ~(adds_next & at.first)
        addends = cat(at.block.when(adds_next), m.when(adds_finished)).split(PLANE_BITS)
        h = e8.whole_round(state["h"], e8.selectors(c))
        choices = zip(e8.constant_sequence()[0], e8.next_constant(c))
        return {
            "h": [old ^ new for old, new in zip(h, addends)],
            "m": [mux(adds_next, at.block, m)],
            "c": [mux(adds_next, *pair) for pair in choices],
        }
