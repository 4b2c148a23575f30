"""The correlation of many bits with every sample, summed up in one pass."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from boards.tools.synthesis.gates.kernel import bound
from crypto_fpga.attacks.contract import Bytes, Floats

Levels = NDArray[np.int16]

# So many traces of 16 bits cannot overflow a sum of 32.
MOST_ROWS = 1 << 13
# Samples that are summed at a time. Their 256 sums then stay in the processor's nearest cache.
_TILE = 32


def _sum_by_bit(values: Any, levels: Any, sizes: Any, table: Any, sums: Any) -> int:
    """Add each trace to the sum of its byte's value, and halve the table once for each bit.

    That is one addition for eight bits. `values` is by byte and trace, `levels` by tile, trace and
    sample, and `sums` by tile, bit and sample.
    """
    rows = sizes[0]
    count = sizes[1]
    for tile in range(sizes[2]):
        for byte in range(count):
            for at in range(256 * _TILE):
                table[at] = 0
            for row in range(rows):
                into = values[byte * rows + row] * _TILE
                source = (tile * rows + row) * _TILE
                for at in range(_TILE):
                    table[into + at] += levels[source + at]
            for step in range(8):
                half = (128 >> step) * _TILE
                for at in range(half):
                    table[at] += table[half + at]
                for start in range(half + _TILE, 2 * half, _TILE):
                    for at in range(_TILE):
                        table[half + at] += table[start + at]
                into = ((tile * count + byte) * 8 + 7 - step) * _TILE
                for at in range(_TILE):
                    sums[into + at] += table[half + at]
    return 0


class Correlator:
    """Of each bit of `count` bytes with each of `samples`. All sums are exact."""

    def __init__(self, count: int, samples: int):
        self.traces, self._samples = 0, samples
        # One more sample is always 1, and so counts the set bits.
        self._tiles = samples // _TILE + 1
        self._sums = np.zeros((self._tiles, 8 * count, _TILE), np.int64)
        self._moments = np.zeros((2, samples))

    def add(self, values: Bytes, levels: Levels) -> None:
        """Both have a row for each of at most `MOST_ROWS` traces."""
        rows = len(levels)
        wide = np.ones((rows, self._tiles * _TILE), np.int16)
        wide[:, : self._samples] = levels
        tiled = np.ascontiguousarray(wide.reshape(rows, -1, _TILE).transpose(1, 0, 2))
        sizes, table = np.array([*values.shape, self._tiles]), np.empty(256 * _TILE, np.int32)
        bound(_sum_by_bit, np.ascontiguousarray(values.T), tiled, sizes, table, self._sums)()
        self._moments += levels.sum(axis=0), np.einsum("ts,ts->s", levels, levels, dtype=float)
        self.traces += rows

    def correlations(self) -> Floats:
        """By bit, the lowest of a byte first, and sample. What never varies has 0."""
        sums = self._sums.transpose(1, 0, 2).reshape(self._sums.shape[1], -1)
        share = sums[:, self._samples, None] / self.traces
        mean, square = self._moments / self.traces
        covariance = sums[:, : self._samples] / self.traces - share * mean
        covariance /= np.maximum(np.sqrt(share * (1 - share)), 1e-6)
        covariance /= np.sqrt(np.maximum(square - mean**2, 1e-6))
        return np.asarray(covariance, np.float32)
