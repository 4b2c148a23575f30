"""Recovering SHA-2's hash value from the register e in the first six rounds of a block.

With the secret (a, b, c, d, e, f, g, h), the new e of round t is, beside Σ1, W(t) and K(t):

    round 0    a constant                                  which is all that it gives
    round 1    Ch(e1, e, f) + g + c                        e - f bit by bit, and f + g + c
    round 2    Ch(e2, e1, e) + f + b                       e, and so f and b
    round 3    Ch(e3, e2, e1) + e + a                      a
    round 4    Ch(e4, e3, e2) + e1 + a1                    a1 - e1, and so d and then h
    round 5    Ch(e5, e4, e3) + e2 + a2                    a2 - e2, and so c and then g

Each round needs those before it, so it rereads the samples near the leak, a page at a time.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from crypto_fpga.algorithms.sha2.sha2 import (
    Sha2,
    big_sigma,
    ch,
    maj,
    next_schedule_word,
    prime_roots,
)
from crypto_fpga.attacks import filters
from crypto_fpga.attacks.contract import Bytes, Floats, Guesser, Observed, Ranks, Target
from crypto_fpga.attacks.spool import Spool
from crypto_fpga.attacks.sums import (
    Gains,
    SecretTerms,
    Sum,
    carry_totals,
    offsets,
    phases,
    strength,
)
from crypto_fpga.attacks.words import Words, bytes_of, words_of

ATTACKED_ROUNDS = 6
# Other registers also hold W(0) plus a constant, so several samples are tried.
_TRIED_SAMPLES, _TRIED_PAIRS, _MOST_REPAIRS = 4, 3, 8
_RANK_POINTS = 16
_TRACES_IN_A_PAGE = 1 << 15
# For rounds 1 to 5: what a bit of the terms `plus` and `minus` can be together.
_CHOICES = [[(0, 0), (1, 0), (0, 1)], [(0, 0), (1, 0)], [(0, 0)], [(0, 0)], [(0, 0)]]


def _layout(algorithm: Sha2) -> str:
    return f">u{algorithm.word_bits // 8}"


def _constants(algorithm: Sha2) -> tuple[int, ...]:
    return prime_roots(3, algorithm.rounds, algorithm.word_bits)


def _schedule(block: list[Any], count: int) -> list[Any]:
    w = list(block)
    while len(w) < count:
        w.append(next_schedule_word(w[-16:]))
    return w


def _rounds(algorithm: Sha2, v: list[Any], block: list[Any]) -> Iterator[list[Any]]:
    """The working variables after each round."""
    for k, w in zip(_constants(algorithm), _schedule(block, algorithm.rounds)):
        a, b, c, d, e, f, g, h = v
        t1 = h + big_sigma(1, e) + ch(e, f, g) + k + w
        v = [t1 + big_sigma(0, a) + maj(a, b, c), a, b, c, d + t1, e, f, g]
        yield v


def _changes(before: Any, after: Any) -> Floats:
    return np.asarray(np.bitwise_count(before ^ after), np.float32)


class _Page(NamedTuple):
    """Some traces: the words of their blocks, and whitened samples less what the schedule leaks."""

    w: list[Any]
    samples: Floats

    @classmethod
    def of(cls, algorithm: Sha2, blocks: Bytes, samples: Floats) -> "_Page":
        w = _schedule(words_of(blocks, _layout(algorithm)), 28)
        known = [*map(_changes, w, w[1:]), *phases(w[0], 1)]
        samples = filters.without(filters.standardised(samples), np.array(known, np.float32).T)
        return cls(w[:16], samples @ filters.whitening(samples))


def _pages(algorithm: Sha2, observed: Observed) -> Iterator[_Page]:
    for part in chain(observed.older, [(observed.blocks, observed.samples)]):
        count = -(-len(part[0]) // _TRACES_IN_A_PAGE)
        for blocks, samples in zip(*(np.array_split(each, count) for each in part)):
            yield _Page.of(algorithm, blocks, samples)


class _Step(NamedTuple):
    """In a round, `e` becomes `known` and some secret `SecretTerms` of the `selector`."""

    e: Any
    known: Any
    selector: Any


# A round's step, for the words of any page.
_Stepper = Callable[[list[Any]], _Step]


class _Start(NamedTuple):
    """A guess of e1 - W(0), and what round 1 makes of it. `other` leaked together with it."""

    excess: float
    offset: Any
    other: Any
    mix: Floats
    remembers: bool


class _Search:
    """One attempt. A `mix` has a weight for each sample.

    remembers : Power follows the bits that change in e. Otherwise it follows those that are set.
    """

    def __init__(self, algorithm: Sha2, observed: Observed):
        self.algorithm, self.k = algorithm, _constants(algorithm)
        self.pages = Spool(_pages(algorithm, observed))
        self.traces = sum(len(page.samples) for page in self.pages)
        self.remembers = True

    def state(self) -> list[Any] | None:
        start = max(self._starts(), key=lambda each: each.excess, default=None)
        if start is None or start.excess < filters.SIGNIFICANT:
            return None
        self.remembers = start.remembers
        offset = self._repaired(start)
        terms: list[SecretTerms] = []
        for choices in _CHOICES:
            terms.append(self._solved(partial(self._step, offset, terms), choices))
        one, _, _, four, five = terms
        a, b, e, f = _first_words(terms)
        c = -five.constant
        g = one.constant - f - c
        a, b, c, e, f, g = (each.view(Words) for each in (a, b, c, e, f, g))
        d = big_sigma(0, a) + maj(a, b, c) - four.constant
        h = offset - d - big_sigma(1, e) - ch(e, f, g) - self.k[0]
        state = [a, b, c, d, e, f, g, h]
        return state if self._predicts_later_rounds(state) else None

    def _step(self, offset: Any, terms: list[SecretTerms], w: list[Any]) -> _Step:
        """That of the first round whose terms are not yet found."""
        es, zero = [w[0] + offset], w[0] & 0
        while True:
            t, selector = len(es), zero
            match es:
                case [e1]:
                    rest, selector = zero, e1
                case [e1, e2]:
                    rest, selector = e2 & e1, ~e2
                case [e1, e2, e3]:
                    rest = ch(e3, e2, e1)
                case [e1, e2, e3, e4]:
                    rest = ch(e4, e3, e2) + e1 + e1
                case [e1, e2, e3, e4, e5]:
                    a, b, *_ = _first_words(terms)
                    a1 = e1 + terms[3].constant
                    rest = ch(e5, e4, e3) + e2 + e2 + big_sigma(0, a1) + maj(a1, a, b)
            known = big_sigma(1, es[-1]) + w[t] + self.k[t] + rest
            if t > len(terms):
                return _Step(es[-1], known, selector)
            es.append(known + terms[t - 1].added(selector))

    def _starts(self) -> Iterator[_Start]:
        def products(w: list[Any], samples: Floats) -> Any:
            return (2 * np.unpackbits(_carries(w[0]), axis=1).astype(np.float32) - 1).T @ samples

        correlations = self._total(products) / self.traces
        excess = filters.excess(correlations, self.traces)
        tried: dict[int, Any] = {}
        for sample in np.argsort(-excess)[:_TRIED_SAMPLES]:
            if excess[sample] > filters.SIGNIFICANT:
                mix = filters.strongest_mix(correlations, sample)
                carries: Any = sum(carry_totals(w[0], samples @ mix) for w, samples in self.pages)
                # In most cores a and e change together.
                for row in [offsets(carries, 1)[0], *offsets(carries, 2)[:_TRIED_PAIRS]]:
                    for offset, other in (row[[0, -1], None], row[[-1, 0], None]):
                        tried.setdefault(int(offset[0]), (offset, other))
        for remembers in (True, False):
            self.remembers, best = remembers, 0.0
            for offset, other in tried.values():
                found, mix = self._best_mix(partial(_first_step, offset))
                best = max(best, found)
                yield _Start(found, offset, other, mix, remembers)
            if best > 2 * filters.SIGNIFICANT:
                return

    def _repaired(self, start: _Start) -> Any:
        """Round 0 confuses stretches of a and e. Σ1 spreads them, so round 1 tells them apart."""

        def score(offset: Any) -> float:
            return strength(self._totals(partial(_first_step, offset), start.mix))

        offset, other = start.offset, start.other
        bits = [1 << bit for bit in range(self.algorithm.word_bits)]
        best = score(offset)
        for _ in range(_MOST_REPAIRS):
            before = best
            for bit in bits:
                low = (offset ^ other) & (bit - 1)
                moves = [(offset + bit, other), (offset - bit, other)]
                if low & (bit >> 1):
                    moves += [(offset ^ low, other ^ low), (other ^ low, offset ^ low)]
                for move in moves:
                    if (found := score(move[0])) > best:
                        best, (offset, other) = found, move
            if best == before:
                break
        return offset

    def _solved(self, step: _Stepper, choices: list[tuple[int, int]]) -> SecretTerms:
        terms = Gains(self._totals(step, self._best_mix(step)[1])).likeliest(choices)
        # The whole word shows better than its waves which samples count.
        return Gains(self._totals(step, self._fit(step, terms))).likeliest(choices)

    def _total(self, of_page: Callable[[list[Any], Floats], Any]) -> Any:
        return sum(of_page(*page) for page in self.pages)

    def _before(self, step: _Step) -> Any:
        return step.e if self.remembers else step.e & 0

    def _sum(self, step: _Step) -> Sum:
        return Sum(step.known, self._before(step), step.selector)

    def _totals(self, step: _Stepper, mix: Floats) -> Any:
        return self._total(lambda w, samples: self._sum(step(w)).totals(samples @ mix))

    def _best_mix(self, step: _Stepper) -> tuple[float, Floats]:
        """How far above chance this step shows, and the mix that shows it best."""
        products = self._total(lambda w, samples: self._sum(step(w)).products(samples))
        correlations = products / self.traces
        excess = filters.excess(correlations, self.traces)
        return float(excess.max()), filters.strongest_mix(correlations, int(excess.argmax()))

    def _fit(self, step: _Stepper, terms: SecretTerms | None = None) -> Any:
        """Each sample's correlation with the number of bits that change in e."""

        def products(w: list[Any], samples: Floats) -> Any:
            made = step(w)
            following = made.known + terms.added(made.selector) if terms else made.known
            return filters.standardised(_changes(self._before(made), following)) @ samples

        return self._total(products) / self.traces

    def _step_from(self, state: list[Any], t: int, w: list[Any]) -> _Step:
        """That of round `t`, in which this state leaves nothing secret."""
        e, following = (v[4] for v in islice(_rounds(self.algorithm, state, w), t - 1, t + 1))
        return _Step(e, following, e & 0)

    def _predicts_later_rounds(self, state: list[Any]) -> bool:
        """A wrong bit has spoilt all of e two rounds on."""
        correlations = self._fit(partial(self._step_from, state, ATTACKED_ROUNDS + 2))
        return bool(np.abs(correlations).max() * self.traces**0.5 > filters.SIGNIFICANT)

    def ranks(self, state: list[Any]) -> Ranks:
        """Of each byte of the constant in rounds 1 to 5, all else being right."""
        counts = np.unique(np.geomspace(16, self.traces, _RANK_POINTS).round()).astype(int).tolist()
        steps = [partial(self._step_from, state, t) for t in range(1, ATTACKED_ROUNDS)]
        strengths = {}
        for remembers in (True, False):
            self.remembers = remembers
            strengths[remembers] = self._best_mix(steps[1])[0]
        self.remembers = max(strengths, key=strengths.__getitem__)
        width, found = self.algorithm.word_bits, []
        errors = np.arange(256, dtype=f"u{width // 8}")
        errors = np.concatenate([errors << shift for shift in range(0, width, 8)])
        wrong = SecretTerms(errors, errors & 0, errors & 0)
        for step in steps:
            for gains in map(Gains, self._totals_after(counts, step)):
                scores = sum(gains.at(bit, wrong) for bit in range(width))
                by_byte = np.abs(np.reshape(scores, (-1, 256)))
                found.append((by_byte >= by_byte[:, :1]).sum(axis=1))
        return [(count, np.ravel(found[n :: len(counts)])) for n, count in enumerate(counts)]

    def _totals_after(self, counts: list[int], step: _Stepper) -> Any:
        # This mix is the same for any constant, and so does not favour the right one.
        _, mix = self._best_mix(step)
        totals: Any = 0
        done = 0
        for w, samples in self.pages:
            total, leak = self._sum(step(w)), samples @ mix
            totals += np.array(
                [total.totals(leak[: max(count - done, 0)]) for count in counts], float
            )
            done += len(leak)
        return totals


def _first_step(offset: Any, w: list[Any]) -> _Step:
    """Round 1, less its constant."""
    e1 = w[0] + offset
    return _Step(e1, big_sigma(1, e1) + w[1], e1)


def _first_words(terms: list[SecretTerms]) -> tuple[Any, Any, Any, Any]:
    """The a, b, e and f that the terms of rounds 1 to 3 give."""
    one, two, three = terms[:3]
    e = two.plus
    f = e ^ one.plus ^ one.minus
    return three.constant - e, two.constant - f, e, f


def _carries(word: Any) -> Bytes:
    """With its own bits, these span most of what the bits of `word` plus any constant do."""
    # Rotations, since shifts would leave the lowest bits plain, and those leak at the ports.
    one, two = word.rotl(1), word.rotl(2)
    return bytes_of([word ^ one, word ^ two, word ^ one ^ two], f"<u{word.itemsize}")


class Sha2Guesser(Guesser):
    rereads = True
    _found: bytes | None = None

    def exposed(self, blocks: Bytes) -> Bytes:
        (w0,) = words_of(blocks[:, : self.algorithm.word_bits // 8], _layout(self.algorithm))
        return _carries(w0)

    def guess(self, observed: Observed) -> bytes | None:
        shows = filters.excess(observed.correlations, observed.traces).max() > filters.SIGNIFICANT
        if shows and not self._found and (state := _Search(self.algorithm, observed).state()):
            self._found = bytes_of(state, _layout(self.algorithm)).tobytes()
        return self._found

    def ranks(self, state: bytes, observed: Observed) -> Ranks:
        return _Search(self.algorithm, observed).ranks(words_of(state, _layout(self.algorithm)))


class Sha2Target(Target):
    guesser = Sha2Guesser
    traces = 30_000
    least_bytes = 16
    piece, guesses = "byte", 256
    method = "The bits that change in the register e, in six rounds, give the hash value."

    def state_after(self, blocks: bytes) -> bytes:
        rows = np.frombuffer(blocks, np.uint8)[None]
        return self._compressed(self.algorithm.initial_chain(), rows).tobytes()

    def finish(self, state: bytes, blocks: Bytes) -> Bytes:
        return self._compressed(state, blocks)[:, : self.algorithm.digest_bits // 8]

    def _compressed(self, state: bytes, blocks: Bytes) -> Bytes:
        layout = _layout(self.algorithm)
        h, words = words_of(state, layout), words_of(blocks, layout)
        for start in range(0, len(words), 16):
            *_, v = _rounds(self.algorithm, h, words[start : start + 16])
            h = [old + new for old, new in zip(h, v)]
        return bytes_of(h, layout)


TARGET = Sha2Target
