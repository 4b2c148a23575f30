"""Sums of several words, arranged so that glitches do not multiply. Nothing here imports Migen.

A carry chain repeats every glitch of its inputs along its length. So all but two terms of a sum are
first taken in by adders without carries, and those two reach the chain through a barrier.
"""

from collections import Counter
from collections.abc import Callable, Sequence

from crypto_fpga.generated.cuts import estimated_delay
from crypto_fpga.word import Word, in_order


def with_calm_sums(values: Sequence[Word], barrier: Callable[[Word], Word]) -> list[Word]:
    """Equal words for `values`. `barrier` gives a word's value only once that has come to rest."""
    words = list(in_order(values))
    # The others are only parts of longer sums.
    needed_whole = {
        *values,
        *(each for word in words if word.op != "add" for each in word.operands),
    }
    new: dict[Word, Word] = {}
    terms: dict[Word, list[Word]] = {}
    # All barriers open at once, so one behind another would hold nothing back.
    behind_barrier: set[Word] = set()
    readers = Counter(each for word in words for each in word.operands)
    arrivals: dict[Word, float] = {}

    for word in words:
        if not behind_barrier.isdisjoint(word.operands):
            behind_barrier.add(word)
        if word.op != "add":
            new[word] = _on(word, [new[each] for each in word.operands])
            continue
        parts = [part for each in word.operands for part in terms.get(each) or [new[each]]]
        if word not in needed_whole:
            # A part of several sums is reduced once, for all of them.
            terms[word] = _two_of(parts, arrivals) if readers[word] > 1 else parts
            continue
        pair = _two_of(parts, arrivals)
        if len(parts) > 2 and word not in behind_barrier:
            pair = [each if each.value is not None else barrier(each) for each in pair]
            behind_barrier.add(word)
        new[word] = _on(word, pair)
    return [new[value] for value in values]


def _on(word: Word, operands: list[Word]) -> Word:
    """The same operation on `operands`; the same word, if they are its own."""
    return word if tuple(operands) == word.operands else word.with_operands(operands)


def _two_of(terms: list[Word], arrivals: dict[Word, float]) -> list[Word]:
    """Two words with the same sum. The terms that settle first pass through the most adders."""
    while len(terms) > 2:
        for word in in_order(terms, arrivals):
            before = max((arrivals[each] for each in word.operands), default=0)
            arrivals[word] = before + estimated_delay(word)
        a, b, c, *later = sorted(terms, key=arrivals.__getitem__)
        differ = a ^ b
        terms = [*later, differ ^ c, ((a & b) | (differ & c)) << 1]
    return terms
