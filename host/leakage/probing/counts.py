"""G-tests: whether the values of a few bits are as frequent in one class as in another."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boards.tools.synthesis.gates.kernel import bound
from boards.tools.synthesis.gates.simulator import RUNS_IN_A_WORD, Words
from host.leakage.probing.cones import Numbers, Sets
from host.leakage.probing.stimuli import bits_of

# Three fixed secrets, and last a random one. The kernels divide by it with a shift.
CLASSES = 4
# In standard deviations: a chance of 6e-16 a test, so a billion tests give no false alarm.
SURPRISE = 8
# Values that are rarer than this count as one. G is then at most 5% above its χ².
LEAST_IN_A_CELL = 20
_EXCESS = 1.05
# Kernels know only integers, so n ln n is in this unit.
_UNIT = 2.0**-20


def most_counted_bits(runs: int) -> int:
    """Each value of a uniform set must be met often enough."""
    return min((runs // 32).bit_length() - 1, 10)


def uneven_sets(values: Words, sets: Sets) -> Iterator[int]:
    """The numbers of those whose values depend on the class."""
    width = values.shape[1]
    runs = width * RUNS_IN_A_WORD
    results = np.zeros((len(sets.nets), 2), np.int64)
    paths, counts = np.zeros((most_counted_bits(runs) + 1, width), np.uint64), np.zeros(8, np.int64)
    shape, logs = np.array([width]), _n_log_n(runs)
    bound(_g, values, shape, sets.pool, sets.starts, sets.sizes, logs, paths, counts, results)()
    information, cells = results.T
    g = 2 * (information * _UNIT + runs * np.log(CLASSES))
    is_uneven = g > limit((CLASSES - 1) * np.maximum(cells - 1, 1))
    yield from sorted(np.flatnonzero(is_uneven).tolist(), key=sets.nets.__getitem__)


def uneven_rows(ones: Numbers, runs: int) -> NDArray[np.bool_]:
    """Which rows of counts, each of the ones among so many `runs` of a class, depend on it."""
    total, logs = ones.sum(axis=1), _n_log_n(CLASSES * runs)
    information = (logs[ones] + logs[runs - ones]).sum(axis=1)
    information -= logs[total] + logs[CLASSES * runs - total]
    g = 2 * (information * _UNIT + CLASSES * runs * np.log(CLASSES))
    is_uneven: NDArray[np.bool_] = g > limit(CLASSES - 1)
    return is_uneven


def ones_by_class(rows: Words) -> Numbers:
    counts: Numbers = np.bitwise_count(rows).reshape(len(rows), CLASSES, -1).sum(axis=2, dtype=int)
    return counts


def count_levels(levels: Words, nets: Numbers, old: Words) -> tuple[Numbers, Numbers]:
    """By net and class: the runs in which it is high, and has changed. It updates `old`."""
    ones, changes = np.zeros((2, len(nets), CLASSES), np.int32)
    bound(_count_levels, levels, np.array([levels.shape[1]]), nets, old, ones, changes)()
    return ones, changes


def differ(first: Words, second: Words) -> bool:
    """Whether a bit is set more often in one of two groups of runs."""
    table = np.array([np.bincount(bits_of(each), minlength=2) for each in (first, second)])
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    met = table > 0
    return bool(2 * table[met] @ np.log(table[met] / expected[met]) > limit(1))


def most_biased_sum(rows: Words) -> list[int]:
    """The rows whose XOR differs most between the classes. Some XOR does, if their values do."""
    sums = np.zeros((1, rows.shape[1]), np.uint64)
    for row in rows:
        sums = np.vstack([sums, sums ^ row])
    chosen = int(ones_by_class(sums).var(axis=1).argmax())
    return [number for number in range(len(rows)) if chosen >> number & 1]


def limit(degrees: Any) -> Any:
    """Wilson and Hilferty's quantile of χ²."""
    variance = 2 / (9 * degrees)
    return _EXCESS * degrees * (1 - variance + SURPRISE * np.sqrt(variance)) ** 3


@cache
def _n_log_n(most: int) -> Numbers:
    n = np.arange(most + 1)
    return np.array(np.rint(n * np.log(np.maximum(n, 1)) / _UNIT), np.int64)


def _g(
    values: Words,
    shape: Numbers,
    pool: Numbers,
    starts: Numbers,
    sizes: Numbers,
    n_log_n: Numbers,
    paths: Words,
    counts: Numbers,
    results: Numbers,
) -> int:
    """For each set: the sum of n ln n over its table less that over the values' totals, and the
    number of values. Row n of `paths` marks the runs whose first n bits are those of `value`."""
    width = shape[0]
    class_words = width >> 2
    for word in range(width):
        paths[word] = 0 - 1
    for number in range(len(starts)):
        size = sizes[number]
        information = 0
        cells = 0
        # After the counts of the value at hand come those of all rare ones.
        for each in range(CLASSES):
            counts[CLASSES + each] = 0
        for value in range(1 << size):
            # Counting up changes the last bits only.
            first = 0
            if value:
                first = size - (value ^ value - 1).bit_count()
            for depth in range(first, size):
                row = pool[starts[number] + depth] * width
                flip = (value >> size - 1 - depth & 1) - 1
                path = depth * width
                for word in range(width):
                    paths[path + width + word] = paths[path + word] & (values[row + word] ^ flip)
            total = 0
            for each in range(CLASSES):
                path = size * width + each * class_words
                count = 0
                for word in range(class_words):
                    count += paths[path + word].bit_count()
                counts[each] = count
                total += count
            if total < LEAST_IN_A_CELL:
                for each in range(CLASSES):
                    counts[CLASSES + each] += counts[each]
            else:
                cells += 1
                information -= n_log_n[total]
                for each in range(CLASSES):
                    information += n_log_n[counts[each]]
        total = 0
        for each in range(CLASSES, 2 * CLASSES):
            total += counts[each]
            information += n_log_n[counts[each]]
        if total:
            cells += 1
        results[2 * number] = information - n_log_n[total]
        results[2 * number + 1] = cells
    return 0


def _count_levels(
    levels: Words, shape: Numbers, nets: Numbers, old: Words, ones: Numbers, changes: Numbers
) -> int:
    class_words = shape[0] >> 2
    for part in range(len(ones)):
        new = nets[part >> 2] * shape[0] + (part & 3) * class_words
        kept = part * class_words
        high = 0
        changed = 0
        for word in range(class_words):
            high += levels[new + word].bit_count()
            changed += (levels[new + word] ^ old[kept + word]).bit_count()
            old[kept + word] = levels[new + word]
        ones[part] = high
        changes[part] = changed
    return 0
