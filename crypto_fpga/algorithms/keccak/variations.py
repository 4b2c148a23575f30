"""Another description of Keccak, which gives another iterative core."""

from collections.abc import Sequence

from crypto_fpga.algorithm import Context, Phase, State
from crypto_fpga.algorithms.keccak import permutation as f
from crypto_fpga.algorithms.keccak.keccak import Keccak, add_block
from crypto_fpga.word import Word, mux

ABSORBING = 1


class LateAbsorbingKeccak(Keccak):
    """A block is added after the last round of the block before it, not before its own first.

    So the signal that gates it has a whole round in which to reach its 1,088 loads. The first block
    follows a round on the zero state with a zero constant, which changes nothing.
    """

    def initial(self) -> State:
        return super().initial() | {"window": [Word(0, f.FIRST_WINDOW.width)]}

    def block_phases(self) -> Sequence[Phase]:
        return [Phase(self.round, mode=ABSORBING), Phase(self.round, f.ROUNDS - 1)]

    def final_phases(self) -> Sequence[Phase]:
        return [Phase(self.round)]

    def round(self, state: State, at: Context) -> State:
        (window,), absorbs = state["window"], at.mode[0]
        a = f.whole_round(state["a"], f.spread(window))
        return {
            "a": add_block(a, at.block.when(absorbs)),
            "window": [mux(absorbs, f.FIRST_WINDOW, f.next_window(window))],
        }
