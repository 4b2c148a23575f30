"""BLAKE's counter t for the hand-written cores, in one register and one incrementer."""

from crypto_fpga.sequencers.control import ZERO, Control
from crypto_fpga.word import Word, any_of, cat

# Of the length: the bits that count within a block.
LOW_BITS = 9


class BlockCounter:
    """t is the message's bits up to a block's end, or zero if the block holds none of them.

    counts    : in  Once for each block: move on to the next.
    is_cut    : in  The message ends within this block, which the comparison may not yet know.
    high, low : t of the block that is counted next, cut at `low_bits`, unless `is_zero`. If
                `pipelined`, they follow `length` by two cycles.
    blocks    : The `high` of the block that was counted last.
    """

    def __init__(
        self,
        control: Control,
        counts: Word,
        pipelined: bool = False,
        low_bits: int = LOW_BITS,
        is_cut: Word = ZERO,
    ):
        core = control.core
        length = core.read(control.lane.length)
        whole_blocks, rest = length[low_bits:], length[:low_bits]
        self.blocks = core.register(whole_blocks.width, "blocks")

        # One level of LUTs compares two bits, and a second joins four such results.
        differences = self.blocks ^ whole_blocks
        pairs = [~differences[low : low + 2].equals(0) for low in range(0, differences.width, 2)]
        pairs = cat(*pairs).boundary().split(1)
        pieces = [any_of(pairs[first : first + 4]) for first in range(0, len(pairs), 4)]
        cycles = int(pipelined)
        pieces = [control.later(piece, cycles, "differs") for piece in pieces]
        is_whole = control.later(any_of(pieces), cycles, "is_whole") & ~is_cut

        ended = control.flag("ended")
        control.update(ended, ~is_whole, counts)
        self.high, self.low = self.blocks + is_whole.resize(self.blocks.width), rest.when(~is_whole)
        self.is_zero = ended | (~is_whole & rest.equals(0))
        if pipelined:
            control.update(self.blocks, self.high, counts)
        else:
            # The comparison comes too late to start a carry chain.
            control.update(self.blocks, self.blocks + 1, counts & is_whole)
