"""Finding the secret terms of a sum of words from the power that the sum takes.

Bit i of a sum depends on little more than the few bits up to i of each term. Those bits, read as a
fraction, are the term's phase at i, and phases add. So the traces are summed by phase once, and a
search that climbs from the lowest bit to the highest then needs only those sums.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from crypto_fpga.attacks.contract import Floats

Integers = NDArray[Any]

_PHASE_BITS, _CARRY_BITS, _SELECTOR_BITS = 6, 9, 3
_PHASES, _GROUPS = 1 << _PHASE_BITS, 1 << _SELECTOR_BITS
_BEAM = 128
_ANGLES = 2 * np.pi * np.arange(_PHASES) / _PHASES
# By the phases of two terms: 1 if the sum's bit is clear, and else -1.
_SQUARE_WAVE = np.where(np.add.outer(*[np.arange(_PHASES)] * 2) % _PHASES < _PHASES // 2, 1.0, -1.0)
# By the selector's bit and the phase. The four columns span a wave of any offset for each bit.
_WAVES = np.block(
    [[np.cos(_ANGLES), sign * np.cos(_ANGLES)] for sign in (1, -1)]
    + [[np.sin(_ANGLES), sign * np.sin(_ANGLES)] for sign in (1, -1)]
).astype(np.float32) * np.float32(np.sqrt(2))


def phases(words: Integers, bits: int) -> Integers:
    """A row for each i, with the `bits` bits of each word that end at bit i."""
    width = 8 * words.itemsize
    shifts = np.arange(width - 1, -1, -1, dtype=words.dtype)[:, None]
    return np.asarray(np.asarray(words) << shifts >> (width - bits))


class SecretTerms(NamedTuple):
    """The secret part of a sum: `constant + (selector & plus) - (selector & minus)`."""

    constant: Any
    plus: Any
    minus: Any

    def added(self, selector: Any) -> Any:
        return self.constant + (selector & self.plus) - (selector & self.minus)


class Sum:
    """A register that goes from `before` to `known` and some `SecretTerms`.

    Each has a word a trace. What it gives can be added to that of other traces.
    """

    def __init__(self, known: Integers, before: Integers, selector: Integers):
        # A bit that was set before changes if the sum's is clear, which is half a turn.
        turned = phases(known, _PHASE_BITS) ^ phases(before, 1) << (_PHASE_BITS - 1)
        self._bins = (phases(selector, _SELECTOR_BITS) << _PHASE_BITS | turned).astype(np.uint16)

    def products(self, samples: Floats) -> Floats:
        """Of the samples with waves that the changing bits follow, whatever the terms."""
        coarse = self._bins >> (_PHASE_BITS + _SELECTOR_BITS - 1) << _PHASE_BITS
        coarse |= self._bins & (_PHASES - 1)
        found: Floats = np.vstack([wave.take(coarse) @ samples for wave in _WAVES])
        return found

    def totals(self, leak: Floats) -> Floats:
        """Of the leak of the first traces, by bit, selector and phase."""
        weights = leak.astype(float)
        totals = [np.bincount(row[: len(leak)], weights, _GROUPS * _PHASES) for row in self._bins]
        return np.reshape(totals, (-1, _GROUPS, _PHASES))


def strength(totals: Floats) -> float:
    """How well the known part of a sum explains the leak, whatever the terms."""
    by_phase = totals.reshape(len(totals), 4, -1, _PHASES).sum(axis=2)
    return float(np.square(np.abs(by_phase @ np.exp(1j * _ANGLES))).sum())


class Gains:
    """The leak's covariance with a bit that stays, from the `totals` of a sum."""

    def __init__(self, totals: Floats):
        self.width, self.dtype = len(totals), np.dtype(f"u{len(totals) // 8}")
        self._by_phase = totals @ _SQUARE_WAVE

    def likeliest(self, choices: Sequence[tuple[int, int]]) -> SecretTerms:
        """`choices` are what a bit of `plus` and `minus` can be together."""
        options = np.array([(bit, *each) for bit in (0, 1) for each in choices], self.dtype)
        found = []
        for sign in (1, -1):
            beam, scores = np.zeros((1, 3), self.dtype), np.zeros(1)
            for bit in range(self.width):
                beam = (beam[:, None] | options << bit).reshape(-1, 3)
                scores = scores.repeat(len(options)) + sign * self.at(bit, SecretTerms(*beam.T))
                kept = np.argsort(-scores, kind="stable")[:_BEAM]
                beam, scores = beam[kept], scores[kept]
            found.append((scores[0], SecretTerms(*beam[0, :, None])))
        return max(found, key=lambda each: each[0])[1]

    def at(self, bit: int, terms: SecretTerms) -> Floats:
        """What one bit adds to the score of each of many terms."""
        up = self.width - 1 - bit
        constant, plus, minus = (each[:, None] << up for each in terms)
        groups = np.arange(_GROUPS, dtype=self.dtype)
        rest = (1 << (self.width - _SELECTOR_BITS)) - 1
        total = SecretTerms(constant, plus, minus).added(groups << (self.width - _SELECTOR_BITS))
        # The selector's lower bits are set half of the time.
        total += ((plus & rest) >> 1) - ((minus & rest) >> 1)
        rounded = (total + (1 << (self.width - _PHASE_BITS - 1))) >> (self.width - _PHASE_BITS)
        score: Floats = self._by_phase[bit, groups, rounded].sum(axis=1)
        return score


def carry_totals(known: Integers, leak: Floats) -> Floats:
    """For each bit but the lowest: the leak and the count of traces, by the phase below it."""
    size = 1 << _CARRY_BITS
    return np.array(
        [
            [
                np.bincount(row % size, each, size)
                for each in (np.where(row < size, leak, -leak), None)
            ]
            for row in phases(known, _CARRY_BITS + 1).astype(np.intp)[1:]
        ]
    )


def offsets(carries: Floats, count: int) -> Integers:
    """Rows of one or two constants, the best first, if each `known + constant` replaces a secret.

    `carries` are the `carry_totals` of `known`.

    That secret hides each bit's sign. But the sign turns where the phase of `known` makes the
    constant carry, so the best places to cut the phases give the constants, less their top bits.
    """
    width, size = len(carries) + 1, 1 << _CARRY_BITS
    dtype = np.dtype(f"u{width // 8}")
    options = np.indices([2] * count, dtype).reshape(count, -1).T
    beam, scores = np.zeros((1, count), dtype), np.zeros(1)
    for bit, by_phase in enumerate(carries):
        totals, counts = (np.append(0, each[::-1].cumsum()) for each in by_phase)
        beam = (beam[:, None] | options << bit).reshape(-1, count)
        cuts = np.sort(beam << (width - 1 - bit) >> (width - _CARRY_BITS)).astype(np.intp)
        cuts = np.pad(cuts, [(0, 0), (1, 1)], constant_values=(0, size))
        gains = np.square(np.diff(totals[cuts])) / np.maximum(np.diff(counts[cuts]), 1)
        scores = scores.repeat(len(options)) + gains.sum(axis=1)
        # The same constants in another order are no new guess.
        differing = beam[:, 0] ^ beam[:, -1]
        is_sorted = beam[:, 0] & differing & -differing == 0
        kept = np.argsort(np.where(is_sorted, -scores, np.inf), kind="stable")
        kept = kept[: min(4 * _BEAM, is_sorted.sum())]
        beam, scores = beam[kept], scores[kept]
    return beam
