"""A word of each of many traces, which a family's own round functions take in place of a `Word`."""

from typing import Any

import numpy as np

from crypto_fpga.attacks.contract import Bytes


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
