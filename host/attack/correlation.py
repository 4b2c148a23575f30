"""The correlation of many bits with every sample, summed up in one pass."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from boards.tools.synthesis.gates.kernel import bound
from crypto_fpga.attacks.contract import Bytes, Floats

Levels = NDArray[np.int16]

# So many traces of 16 bits cannot overflow a sum of 32.
MOST_ROWS = 1 << 13
# Samples that are summed at a time. Their 256 sums then stay in the processor's nearer caches.
_TILE = 128
# A loop over a multiple of so many needs no slow ending.
_VECTOR = 32


def _cut_tile(levels: Any, sizes: Any, tile: Any, moments: Any) -> int:
    """Copy some samples of each trace, and add them and their squares to `moments`."""
    rows = sizes[0]
    samples = sizes[3]
    start = sizes[4]
    width = sizes[5]
    for row in range(rows):
        for at in range(width):
            level = levels[row * samples + start + at]
            tile[row * _TILE + at] = level
            moments[start + at] += level
            moments[samples + start + at] += level * level
    return 0


def _sum_by_bit(values: Any, tile: Any, sizes: Any, table: Any, sums: Any) -> int:
    """Add each trace to the sum of its byte's value, and then halve that table for each bit.

    That is one addition for eight bits. `values` is by byte and trace, `sums` by bit and sample.
    """
    rows = sizes[0]
    # Not the constant, since LLVM would unroll its loops and then use no vector instructions.
    width = sizes[2]
    for byte in range(sizes[1]):
        for at in range(256 * _TILE):
            table[at] = 0
        for row in range(rows):
            into = values[byte * rows + row] * _TILE
            for at in range(width):
                table[into + at] += tile[row * _TILE + at]
        for step in range(8):
            half = (128 >> step) * _TILE
            for at in range(half):
                table[at] += table[half + at]
            for start in range(half + _TILE, 2 * half, _TILE):
                for at in range(width):
                    table[half + at] += table[start + at]
            for at in range(width):
                sums[(8 * byte + 7 - step) * _TILE + at] += table[half + at]
    return 0


class Correlator:
    """Of each bit of `count` bytes with each of `samples`. All sums are exact."""

    def __init__(self, count: int, samples: int):
        self.traces, self._samples = 0, samples
        # One more sample is always 1, and so counts the set bits.
        self._sums = np.zeros((samples // _TILE + 1, 8 * count, _TILE), np.int64)
        self._moments = np.zeros((2, samples), np.int64)

    def add(self, values: Bytes, levels: Levels) -> None:
        """Both have a row for each of at most `MOST_ROWS` traces."""
        by_byte, levels = np.ascontiguousarray(values.T), np.ascontiguousarray(levels)
        tile, table = np.empty((len(levels), _TILE), np.int16), np.empty(256 * _TILE, np.int32)
        for start, sums in zip(range(0, self._samples + 1, _TILE), self._sums):
            width = min(self._samples - start, _TILE)
            if width < _TILE:
                tile[:] = 1
            summed = min(width // _VECTOR * _VECTOR + _VECTOR, _TILE)
            sizes = np.array([*values.shape, summed, self._samples, start, width])
            bound(_cut_tile, levels, sizes, tile, self._moments)()
            bound(_sum_by_bit, by_byte, tile, sizes, table, sums)()
        self.traces += len(levels)

    def correlations(self) -> Floats:
        """By bit, the lowest of a byte first, and sample. What never varies has 0."""
        sums = self._sums.transpose(1, 0, 2).reshape(self._sums.shape[1], -1)
        share = sums[:, self._samples, None] / self.traces
        mean, square = self._moments / self.traces
        covariance = sums[:, : self._samples] / self.traces - share * mean
        covariance /= np.maximum(np.sqrt(share * (1 - share)), 1e-6)
        covariance /= np.sqrt(np.maximum(square - mean**2, 1e-6))
        return np.asarray(covariance, np.float32)
