"""Sums of two or three bits that are more often 1 in one class, in sets too large for a G-test."""

from collections.abc import Iterator

import numpy as np

from boards.tools.synthesis.gates.kernel import bound
from boards.tools.synthesis.gates.simulator import RUNS_IN_A_WORD, Words
from host.leakage.probing.cones import Numbers, Sets
from host.leakage.probing.counts import CLASSES, limit

# For the sets of one call. A small netlist gets sums of three, and a large one none.
_MOST_WORDS = 1 << 25


def biased_sums(values: Words, sets: Sets) -> Iterator[tuple[int, list[int]]]:
    """The number of each set that has one, with the bits of the most biased."""
    width, sizes = values.shape[1], sets.sizes.astype(int)
    pairs = sizes * (sizes - 1) // 2
    if width * pairs.sum() > _MOST_WORDS:
        return
    shape = np.array([width, width * (pairs * (sizes + 1) // 3).sum() <= _MOST_WORDS])
    results, pair = np.zeros((len(sizes), 4), np.int64), np.zeros(width, np.uint64)
    bound(_most_biased, values, shape, sets.pool, sets.starts, sets.sizes, pair, results)()
    # Pearson's χ², or less: no bit has a variance above a quarter.
    chi_squared = results[:, 0] / (width * RUNS_IN_A_WORD / 4)
    for number in np.flatnonzero(chi_squared > limit(CLASSES - 1)).tolist():
        yield number, sorted({*results[number, 1:].tolist()})


def _most_biased(
    values: Words,
    shape: Numbers,
    pool: Numbers,
    starts: Numbers,
    sizes: Numbers,
    pair: Words,
    results: Numbers,
) -> int:
    """For each set: `CLASSES` times the squared spread of the classes' ones, and the sum's bits."""
    width = shape[0]
    class_words = width >> 2
    for number in range(len(starts)):
        start = starts[number]
        stop = start + sizes[number]
        for first in range(start, stop):
            for second in range(start, first):
                one = pool[first] * width
                other = pool[second] * width
                for word in range(width):
                    pair[word] = values[one + word] ^ values[other + word]
                # The third is none if it is the second again.
                for third in range(second - (second - start) * shape[1], second + 1):
                    row = pool[third] * width
                    kept = 0
                    if third < second:
                        kept = 0 - 1
                    total = 0
                    squares = 0
                    for each in range(0, width, class_words):
                        ones = 0
                        for word in range(each, each + class_words):
                            ones += (pair[word] ^ values[row + word] & kept).bit_count()
                        total += ones
                        squares += ones * ones
                    if CLASSES * squares - total * total > results[4 * number]:
                        results[4 * number] = CLASSES * squares - total * total
                        results[4 * number + 1] = pool[first]
                        results[4 * number + 2] = pool[second]
                        results[4 * number + 3] = pool[third]
    return 0
