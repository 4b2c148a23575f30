"""A word of each of many traces, which a family's own round functions take in place of a `Word`."""

from typing import Any

import numpy as np

from crypto_fpga.attacks.contract import Bytes, Floats


class Words(np.ndarray[Any, Any]):
    @property
    def width(self) -> int:
        return 8 * self.itemsize

    def rotr(self, count: int) -> Any:
        count %= self.width
        return self >> count | self << (self.width - count) if count else self

    def rotl(self, count: int) -> Any:
        return self.rotr(-count)


def words_of(rows: Bytes | bytes, layout: str) -> list[Any]:
    """The first word of all rows, the second, and so on. `layout` is NumPy's, such as `>u4`."""
    if isinstance(rows, bytes):
        rows = np.frombuffer(rows, np.uint8)[None]
    words = np.ascontiguousarray(rows).view(layout)
    return list(words.T.astype(words.dtype.newbyteorder("="), order="C").view(Words))


def bytes_of(words: list[Any], layout: str) -> Bytes:
    return np.stack(np.broadcast_arrays(*words), axis=1).astype(layout).view(np.uint8)


class SignedBits:
    """Each bit of some rows as -1 or 1, the lowest of a byte first. They stay packed in bytes."""

    _SIGNS = 2.0 * (np.arange(256)[:, None] >> np.arange(8) & 1) - 1

    def __init__(self, rows: Bytes):
        self._columns, self.count = np.ascontiguousarray(rows.T), 8 * rows.shape[1]

    def covariances(self, values: Floats) -> Floats:
        """Of each bit with these, one a row."""
        centred = (values - values.mean(dtype=float)) / len(values)
        found: Floats = [np.bincount(each, centred, 256) for each in self._columns] @ self._SIGNS
        return found.ravel()

    def weighted(self, weights: Floats) -> Floats:
        """For each row, the sum of its bits with these weights."""
        total = np.zeros(self._columns.shape[1])
        for column, table in zip(self._columns, weights.reshape(-1, 8) @ self._SIGNS.T):
            total += table.take(column)
        return total
