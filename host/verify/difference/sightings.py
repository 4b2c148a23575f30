"""Finding the model's words in a core's signals, wherever and in whatever order it keeps them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from crypto_fpga.model.history import StateWord

# A core may split a wide word, so it is looked for in pieces. Narrower ones would match by chance.
PIECE_BITS = 32
_MASK = (1 << PIECE_BITS) - 1
# A piece with fewer bits set or clear than this may be found anywhere, and so proves nothing.
_TELLING_BITS = 6
_BYTES_AT_ONCE = 1 << 20


@dataclass(frozen=True, eq=False)
class CoreSignal:
    """It has each of its `values` from that time in ps on."""

    name: str
    width: int
    values: dict[int, int]
    is_register: bool


class PieceForm(NamedTuple):
    """How a core keeps a piece. Doing it twice undoes it."""

    swaps_bytes: bool
    reverses_bits: bool
    inverts: bool

    def of(self, piece: int) -> int:
        if self.swaps_bytes:
            piece = int.from_bytes(piece.to_bytes(PIECE_BITS // 8), "little")
        if self.reverses_bits:
            piece = int(f"{piece:0{PIECE_BITS}b}"[::-1], 2)
        return piece ^ _MASK if self.inverts else piece


_FORMS = [PieceForm(*reversed(choices)) for choices in product((False, True), repeat=3)]


class SignalSpot(NamedTuple):
    """The bits of a signal from `low` up."""

    signal: CoreSignal
    low: int
    form: PieceForm

    def value_after(self, time: int) -> tuple[int, int] | None:
        """When the signal next changes, and the piece that it then has here."""
        for later, value in self.signal.values.items():
            if later > time:
                return later, self.form.of(value >> self.low & _MASK)
        return None


def pieces(word: StateWord) -> list[int]:
    return [word.value >> low & _MASK for low in range(0, word.width - PIECE_BITS + 1, PIECE_BITS)]


@cache
def is_telling(piece: int) -> bool:
    return _TELLING_BITS <= piece.bit_count() <= PIECE_BITS - _TELLING_BITS


class Sightings:
    """Where each piece of these words is seen, and when for the first time."""

    def __init__(self, words: Iterable[StateWord], signals: Sequence[CoreSignal]):
        self._spots: dict[int, dict[SignalSpot, int]] = defaultdict(dict)
        wanted: dict[int, list[tuple[int, PieceForm]]] = defaultdict(list)
        for piece in {piece for word in words for piece in pieces(word) if is_telling(piece)}:
            for form in _FORMS:
                wanted[form.of(piece)].append((piece, form))
        # Most windows are ruled out by their low bits alone.
        may_match = np.zeros(1 << 24, bool)
        may_match[np.fromiter(wanted, np.uint32) & 0xFFFFFF] = True
        for signal in signals:
            for times, shift, windows in _windows(signal):
                for row, byte in zip(*np.nonzero(may_match[windows & 0xFFFFFF])):
                    for piece, form in wanted.get(int(windows[row, byte]), ()):
                        spot = SignalSpot(signal, 8 * int(byte) + shift, form)
                        self._spots[piece].setdefault(spot, times[row])

    def is_missing(self, word: StateWord) -> bool:
        return any(is_telling(piece) and piece not in self._spots for piece in pieces(word))

    def is_found(self, word: StateWord) -> bool:
        """A word with nothing telling in it is neither found nor missing."""
        return any(map(is_telling, pieces(word))) and not self.is_missing(word)

    def in_registers(self, piece: int) -> dict[SignalSpot, int]:
        spots = self._spots.get(piece, {})
        return {spot: time for spot, time in spots.items() if spot.signal.is_register}


def _windows(signal: CoreSignal) -> Iterator[tuple[list[int], int, NDArray[Any]]]:
    """Times, a shift in bits, and for each time the piece that starts at each byte after it."""
    size, times = (signal.width + 7) // 8, list(signal.values)
    rows_at_once = max(_BYTES_AT_ONCE // size, 1)
    # In a register that is a record, the state may start at any bit.
    shifts = range(min(8, signal.width - PIECE_BITS + 1)) if signal.is_register else [0]
    for start in range(0, len(times), rows_at_once):
        some = times[start : start + rows_at_once]
        for shift in shifts:
            data = b"".join((signal.values[at] >> shift).to_bytes(size, "little") for at in some)
            count = (signal.width - shift - PIECE_BITS) // 8 + 1
            yield some, shift, np.ndarray((len(some), count), "<u4", data, strides=(size, 1))
