"""The counts of message bits or bytes that some compression functions take beside the block."""

from dataclasses import dataclass

from crypto_fpga.algorithm import Context, State
from crypto_fpga.word import Word, cat, mux
from protocol.link import LENGTH_BITS


@dataclass(frozen=True)
class BitCounter:
    """HAIFA's counter: the message bits up to this block's end, or zero if the block holds none.

    Put `initial()` in the state, and `advance()` in one step of each block. `value()` is right up
    to and including that step.
    """

    block_bits: int

    def initial(self) -> State:
        # Where this block ends, without the low bits that are always zero, and whether the message
        # ended in an earlier block.
        return {"counter": [Word(self.block_bits, LENGTH_BITS)[self._zeros :], Word(0, 1)]}

    def value(self, state: State, at: Context) -> Word:
        end, drained = state["counter"]
        count = mux(self._goes_on(end, at), cat(end, Word(0, self._zeros)), at.length)
        return count.when(~drained)

    def advance(self, state: State, at: Context) -> State:
        end, _ = state["counter"]
        return {"counter": [end + (self.block_bits >> self._zeros), ~self._goes_on(end, at)]}

    @property
    def _zeros(self) -> int:
        return (self.block_bits & -self.block_bits).bit_length() - 1

    def _goes_on(self, end: Word, at: Context) -> Word:
        return cat(end, Word(0, self._zeros)).below(at.length)


def bytes_in_block(block_bits: int, first: Word, last: Word, length: Word) -> Word:
    """The message bytes in a block, where padding adds no block unless the message is empty.

    A partial byte counts. `block_bits` is a power of two. Only the low bits of `length` are read,
    so hardware need not store the rest.
    """
    size = block_bits.bit_length()
    tail = length[: size - 1]
    empty = first & ~length[size - 1]
    full = ~last | (tail.equals(0) & ~empty)
    return mux(full, Word(block_bits, size), tail.resize(size) + 7)[3:]
