"""Exact relations: sums of a set's bits, and of their products, that a fixed secret makes constant.

The runs are in `CLASSES` equal parts: one for each fixed secret, and last the random one. Gaussian
elimination on a few words of each finds the suspects, and fresh runs then confirm them.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from boards.tools.synthesis.gates.kernel import bound
from boards.tools.synthesis.gates.simulator import RUNS_IN_A_WORD, Words
from host.leakage.probing.cones import MAX_BITS, Numbers, Sets
from host.leakage.probing.counts import CLASSES, differ

# The bits that are multiplied in each term of a sum.
Terms = list[tuple[int, ...]]

MOST_WITH_PRODUCTS = 20
# With so many more runs than terms, a sum is hardly ever constant by chance.
SPARE_RUNS = 24
RANDOM_WORDS = 2
# A sum that is nearly constant in the random class too could not be confirmed.
LEAST_ONES = 6
_MOST_FIXED_WORDS = (MAX_BITS + SPARE_RUNS) // RUNS_IN_A_WORD + 1


def exact_relations(values: Words, sets: Sets, with_products: bool) -> Iterator[tuple[int, Terms]]:
    """The number of each set that has one, with the shortest that was found."""
    numbers = _suspects(values, sets, with_products, least_words=1)
    # Bits that are seldom set make many a sum constant in a few runs.
    numbers = numbers[_suspects(values, sets.only(numbers), with_products, _MOST_FIXED_WORDS)]
    for number in sorted(numbers.tolist(), key=sets.nets.__getitem__):
        if relation := exact_relation(values, sets.bits(number).tolist(), with_products):
            yield number, relation


def _suspects(values: Words, sets: Sets, with_products: bool, least_words: int) -> Numbers:
    """The numbers of the sets with a sum that is constant in so many words of a fixed class."""
    suspects, chosen = np.zeros(len(sets.nets), np.uint8), np.zeros(MAX_BITS, np.uint64)
    shape = np.array([values.shape[1], with_products, least_words])
    terms = np.zeros((_MOST_FIXED_WORDS + RANDOM_WORDS, MAX_BITS), np.uint64)
    bound(_suspect, values, shape, sets.pool, sets.starts, sets.sizes, terms, chosen, suspects)()
    return np.flatnonzero(suspects)


def exact_relation(values: Words, bits: Sequence[int], with_products: bool) -> Terms | None:
    """Sought in one half of a fixed class, and tested on the other."""
    terms: Terms = [(bit,) for bit in bits]
    if with_products:
        terms += combinations(bits, 2)
    rows = values[[term[0] for term in terms]] & values[[term[-1] for term in terms]]
    halves = np.split(rows, 2 * CLASSES, axis=1)
    sums = [(chosen, n) for n in range(CLASSES - 1) for chosen in _constant_sums(halves[2 * n])]
    for chosen, fixed in sorted(sums, key=lambda each: (each[0][-1] >= len(bits), len(each[0]))):
        total = np.bitwise_xor.reduce(rows[chosen])
        if not (total.any() and (~total).any()):
            # As between a register and its copy.
            continue
        if differ(np.split(total, 2 * CLASSES)[2 * fixed + 1], np.split(total, CLASSES)[-1]):
            return [terms[each] for each in chosen]
    return None


def _constant_sums(rows: Words) -> Iterator[list[int]]:
    """A basis of the choices of rows whose XOR is the same in every run."""
    runs = rows.shape[1] * RUNS_IN_A_WORD
    # By its highest bit: a sum, and a bit for each row in it.
    basis = {runs: (2**runs - 1, 0)}
    for number, row in enumerate(rows):
        total, chosen = int.from_bytes(row.tobytes()), 1 << number
        while total.bit_length() in basis:
            other, its_rows = basis[total.bit_length()]
            total, chosen = total ^ other, chosen ^ its_rows
        if total:
            basis[total.bit_length()] = total, chosen
        else:
            yield [each for each in range(number + 1) if chosen >> each & 1]


def _suspect(
    values: Words,
    shape: Numbers,
    pool: Numbers,
    starts: Numbers,
    sizes: Numbers,
    terms: Words,
    chosen: Words,
    suspects: Numbers,
) -> int:
    """`terms` has a row for each word, first of a fixed class and then of the random one, and a
    column for each term. So the processor's vectors work on several terms at once."""
    width = shape[0]
    class_words = width >> 2
    for number in range(len(starts)):
        size = sizes[number]
        count = size
        if shape[1]:
            count += size * (size - 1) >> 1
        words = (count + SPARE_RUNS >> 6) + 1
        if words < shape[2]:
            words = shape[2]
        for fixed in range(CLASSES - 1):
            for word in range(words + RANDOM_WORDS):
                row = word * MAX_BITS
                source = fixed * class_words + word
                if word >= words:
                    source = width - 1 - (word - words)
                for bit in range(size):
                    # Against its first run, a constant sum is zero.
                    at = pool[starts[number] + bit] * width
                    terms[row + bit] = values[at + source] ^ 0 - (
                        values[at + fixed * class_words] & 1
                    )
                if shape[1]:
                    column = row + size
                    for bit in range(size):
                        factor = terms[row + bit]
                        for other in range(bit):
                            terms[column + other] = factor & terms[row + other]
                        column += bit
            for term in range(count):
                lead = 0
                while lead < words:
                    if terms[lead * MAX_BITS + term]:
                        break
                    lead += 1
                if lead == words:
                    ones = 0
                    for word in range(words, words + RANDOM_WORDS):
                        ones += terms[word * MAX_BITS + term].bit_count()
                    if ones >= LEAST_ONES:
                        suspects[number] = 1
                        break
                    continue
                row = lead * MAX_BITS
                pivot = terms[row + term] & 0 - terms[row + term]
                for later in range(term + 1, count):
                    chosen[later] = 0
                    if terms[row + later] & pivot:
                        chosen[later] = 0 - 1
                for word in range(lead, words + RANDOM_WORDS):
                    row = word * MAX_BITS
                    added = terms[row + term]
                    for later in range(term + 1, count):
                        terms[row + later] ^= chosen[later] & added
    return 0
