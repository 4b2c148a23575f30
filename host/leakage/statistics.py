"""Welch's t at orders 1 to 3, from moments that are gathered in one pass."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# The chance that any sample of a set crosses the threshold although nothing leaks.
FALSE_ALARM = 1e-5
LEAST_THRESHOLD = 4.5
# For two classes that are each constant and differ. JSON has no infinity.
LARGEST_T = 1e9
# About that of a sample which has one value in all but one of so many traces.
MOST_KURTOSIS = 40
# As floats, so many stay in the processor's cache.
_SAMPLES_AT_ONCE = 1 << 15


@dataclass(frozen=True)
class Moments:
    """Of each column: the mean, and the sums of the powers from 2 up of the distances from it.

    Adding two gives those of all their rows, by Pébay's formula. No large sums are subtracted, so
    an offset in the samples costs no precision. A column that one of them lacks counts as zeros.
    """

    count: int
    values: Floats

    @classmethod
    def of(cls, rows: NDArray[Any], order: int) -> "Moments":
        """Enough for the tests up to `order`."""
        count, width = rows.shape
        values = np.zeros((2 * order, width))
        step = max(_SAMPLES_AT_ONCE // max(count, 1), 1)
        for at in range(0, width if count else 0, step):
            part, sums = rows[:, at : at + step], values[:, at : at + step]
            # Taken from the first row, a constant column is exactly zero.
            origin = part[0].astype(np.float64)
            distances = part - origin
            shift = distances.mean(axis=0)
            distances -= shift
            sums[0] = origin + shift
            powers = [distances]
            while len(powers) < order:
                powers.append(powers[-1] * distances)
            for power in range(2, 2 * order + 1):
                factors = powers[power // 2 - 1], powers[(power - 1) // 2]
                sums[power - 1] = np.einsum("ij,ij->j", *factors)
        return cls(count, values)

    def widened(self, width: int) -> Floats:
        lacking = width - self.values.shape[1]
        return np.pad(self.values, [(0, 0), (0, lacking)]) if lacking else self.values

    def __add__(self, other: "Moments") -> "Moments":
        width = max(self.values.shape[1], other.values.shape[1])
        ours, theirs = self.widened(width), other.widened(width)
        count, values = self.count + other.count, ours + theirs
        for at in range(0, width, _SAMPLES_AT_ONCE // 8):
            a, b, sums = (
                each[:, at : at + _SAMPLES_AT_ONCE // 8] for each in (ours, theirs, values)
            )
            sums[0] = a[0] + (b[0] - a[0]) * (other.count / max(count, 1))
            for part, rows, others in ((a, self.count, b), (b, other.count, a)):
                _recentre(sums, part, rows, (part[0] - others[0]) * (1 - rows / max(count, 1)))
        return Moments(count, values)

    def estimate(self, order: int) -> tuple[Floats, Floats]:
        """The mean that is compared, and its variance, after Schneider and Moradi.

        At order 2 it is of the centred squares, and at order 3 of the standardised cubes.
        """
        mean, variance = self.values[0], self.values[1] / self.count
        spread = variance
        if order > 1:
            mean = self.values[order - 1] / self.count
            spread = np.maximum(self.values[2 * order - 1] / self.count - mean * mean, 0)
        if order > 2:
            scale = np.where(variance > 0, variance, 1) ** (order / 2)
            mean, spread = mean / scale, spread / scale / scale
        return mean, spread / (self.count - 1)

    @property
    def varies(self) -> NDArray[np.bool_]:
        """Not so a column that is constant but for a few rows, as when a scope clips."""
        squares, fourths = self.values[1], self.values[3]
        varies: NDArray[np.bool_] = fourths * self.count < MOST_KURTOSIS * squares * squares
        return varies


def _recentre(sums: Floats, part: Floats, rows: int, offset: Floats) -> None:
    """Add to `sums` what those of `part` gain about a point that is `offset` below their mean."""
    offsets = [offset]
    for power in range(2, len(sums) + 1):
        offsets.append(offsets[-1] * offset)
        sums[power - 1] += rows * offsets[-1]
        for lower in range(2, power):
            sums[power - 1] += (
                math.comb(power, lower) * part[lower - 1] * offsets[power - lower - 1]
            )


@dataclass(frozen=True)
class Contrast:
    """The moments of the two classes."""

    fixed: Moments
    random: Moments

    @classmethod
    def of(cls, rows: NDArray[Any], is_fixed: NDArray[np.bool_], order: int = 2) -> Self:
        return cls(Moments.of(rows[is_fixed], order), Moments.of(rows[~is_fixed], order))

    def __add__(self, other: "Contrast") -> "Contrast":
        return Contrast(self.fixed + other.fixed, self.random + other.random)

    @property
    def traces(self) -> int:
        return self.fixed.count + self.random.count

    @property
    def smaller_class(self) -> int:
        return min(self.fixed.count, self.random.count)

    def t(self, order: int) -> Floats:
        """Positive where the fixed class is higher. Each class needs two traces."""
        (a, a_variance), (b, b_variance) = self.fixed.estimate(order), self.random.estimate(order)
        error = np.maximum(np.sqrt(a_variance + b_variance), np.abs(a - b) / LARGEST_T)
        t: Floats = np.divide(a - b, error, out=np.zeros_like(a), where=error > 0)
        return t


def threshold(samples: int, smaller_class: int) -> float:
    """The |t| that shares `FALSE_ALARM` among the samples, and never less than TVLA's usual one."""
    z = -NormalDist().inv_cdf(FALSE_ALARM / max(samples, 1) / 2)
    # Wallace's approximation of Student's quantile, with the fewest degrees that Welch's test has.
    degrees = smaller_class - 1
    return max(math.sqrt(degrees * math.expm1(z * z / (degrees - 0.5))), LEAST_THRESHOLD)
