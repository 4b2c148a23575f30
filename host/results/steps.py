"""Latency between the measured lengths: it rises only where padding adds a block."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple, Self

from crypto_fpga.hash_function import HashFunction
from crypto_fpga.message import padded_bits

# Further steps of a line would be smaller than a pixel.
_MOST_STEPS = 2000


class Steps(NamedTuple):
    """A block's length, and the least that padding adds."""

    block_bits: int
    padding_bits: int

    @classmethod
    def of(cls, block_bits: int, padded: Mapping[int, int], rule: HashFunction | None) -> Self:
        """From the padded length of each message, and the algorithm's rule if it is known."""
        added = [after - before for before, after in padded.items()]
        if rule:
            # In bytes, which every algorithm takes.
            whole = padded_bits(rule, block_bits)
            sizes = range(0, whole + 1, 8)
            fitting = bisect_right(sizes, whole, key=lambda bits: padded_bits(rule, bits))
            added.append(whole - sizes[fitting - 1])
        return cls(block_bits, min(added, default=0))

    def blocks(self, bits: float) -> int:
        return max(int(-(-(bits + self.padding_bits) // self.block_bits)), 1)

    def path(self, x: Sequence[float], y: Sequence[float]) -> list[tuple[float, float]]:
        """A line through every point. The blocks between two points share their rise equally."""
        corners, most = [(x[0], y[0])], max(_MOST_STEPS // len(x), 1)
        for (x0, y0), (x1, y1) in pairwise(zip(x, y)):
            if y0 != y1:
                first = self.blocks(x0)
                count = self.blocks(x1) - first
                for step in range(min(count, most)):
                    edge = (first + step) * self.block_bits - self.padding_bits
                    corners += [(edge, y0 + (y1 - y0) * n / count) for n in (step, step + 1)]
            corners.append((x1, y1))
        return corners
