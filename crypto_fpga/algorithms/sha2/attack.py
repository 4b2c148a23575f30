"""Recovering SHA-2's hash value from the register e in the first six rounds of a block.

With the secret (a, b, c, d, e, f, g, h), the new e of round t is, beside Σ1, W(t) and K(t):

    round 0    a constant                                  which is all that it gives
    round 1    Ch(e1, e, f) + g + c                        e - f bit by bit, and f + g + c
    round 2    Ch(e2, e1, e) + f + b                       e, and so f and b
    round 3    Ch(e3, e2, e1) + e + a                      a
    round 4    Ch(e4, e3, e2) + e1 + a1                    a1 - e1, and so d and then h
    round 5    Ch(e5, e4, e3) + e2 + a2                    a2 - e2, and so c and then g

Each round needs those before it, so it works on the traces that are held.
"""

from collections.abc import Iterator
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
from crypto_fpga.attacks.sums import Sum, Terms, offsets, phases
from crypto_fpga.attacks.words import Words, bytes_of, words_of

ATTACKED_ROUNDS = 6
# Other registers also hold W(0) plus a constant, so several samples are tried.
_TRIED_SAMPLES, _TRIED_PAIRS, _MOST_REPAIRS = 4, 3, 8
_RANK_POINTS = 16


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


class _Start(NamedTuple):
    """A guess of e1 - W(0), and what round 1 makes of it. `other` leaked together with it."""

    excess: float
    offset: Any
    other: Any
    leak: Floats
    remembers: bool


class _Search:
    """One attempt, on the traces that are held.

    remembers : Power follows the bits that change in e. Otherwise it follows those that are set.
    """

    def __init__(self, algorithm: Sha2, observed: Observed):
        self.algorithm, self.k = algorithm, _constants(algorithm)
        self.w = w = _schedule(words_of(observed.blocks, _layout(algorithm)), 28)
        self.zero = w[0] & 0
        known = [*map(_changes, w, w[1:]), *phases(w[0], 1)]
        samples = filters.standardised(observed.samples)
        samples = filters.without(samples, np.array(known, np.float32).T)
        self.samples = samples @ filters.whitening(samples)
        self.remembers = True

    def state(self) -> list[Any] | None:
        start = max(self._starts(), key=lambda each: each.excess, default=None)
        if start is None or start.excess < filters.SIGNIFICANT:
            return None
        self.remembers = start.remembers
        w, k, offset = self.w, self.k, self._repaired(start)
        e1 = w[0] + offset
        e2, one = self._round(1, e1, self.zero, e1, [(0, 0), (1, 0), (0, 1)])
        e3, two = self._round(2, e2, e2 & e1, ~e2, [(0, 0), (1, 0)])
        e = two.plus
        f = e ^ one.plus ^ one.minus
        b = two.constant - f
        e4, three = self._round(3, e3, ch(e3, e2, e1))
        a = three.constant - e
        e5, four = self._round(4, e4, ch(e4, e3, e2) + e1 + e1)
        a1 = e1 + four.constant
        _, five = self._round(5, e5, ch(e5, e4, e3) + e2 + e2 + big_sigma(0, a1) + maj(a1, a, b))
        c = -five.constant
        g = one.constant - f - c
        a, b, c, e, f, g = (each.view(Words) for each in (a, b, c, e, f, g))
        d = big_sigma(0, a) + maj(a, b, c) - four.constant
        h = offset - d - big_sigma(1, e) - ch(e, f, g) - k[0]
        state = [a, b, c, d, e, f, g, h]
        return state if self._predicts_later_rounds(state) else None

    def _starts(self) -> Iterator[_Start]:
        w0, traces = self.w[0], len(self.samples)
        bits = np.unpackbits(_carries(w0), axis=1).astype(np.float32)
        correlations = (2 * bits - 1).T @ self.samples / traces
        excess = filters.excess(correlations, traces)
        tried: dict[int, Any] = {}
        for sample in np.argsort(-excess)[:_TRIED_SAMPLES]:
            if excess[sample] > filters.SIGNIFICANT:
                leak = self.samples @ filters.strongest_mix(correlations, sample)
                # In most cores a and e change together.
                for row in [offsets(w0, leak, 1)[0], *offsets(w0, leak, 2)[:_TRIED_PAIRS]]:
                    for offset, other in (row[[0, -1], None], row[[-1, 0], None]):
                        tried.setdefault(int(offset[0]), (offset, other))
        for remembers in (True, False):
            self.remembers, best = remembers, 0.0
            for offset, other in tried.values():
                found, leak = self._leak(self._first_sum(offset))
                best = max(best, found)
                yield _Start(found, offset, other, leak, remembers)
            if best > 2 * filters.SIGNIFICANT:
                return

    def _repaired(self, start: _Start) -> Any:
        """Round 0 confuses stretches of a and e. Σ1 spreads them, so round 1 tells them apart."""
        offset, other, leak = start.offset, start.other, start.leak
        bits = [1 << bit for bit in range(self.algorithm.word_bits)]
        best = self._first_sum(offset).strength(leak)
        for _ in range(_MOST_REPAIRS):
            before = best
            for bit in bits:
                low = (offset ^ other) & (bit - 1)
                moves = [(offset + bit, other), (offset - bit, other)]
                if low & (bit >> 1):
                    moves += [(offset ^ low, other ^ low), (other ^ low, offset ^ low)]
                for move in moves:
                    if (strength := self._first_sum(move[0]).strength(leak)) > best:
                        best, (offset, other) = strength, move
            if best == before:
                break
        return offset

    def _first_sum(self, offset: Any) -> Sum:
        e1 = self.w[0] + offset
        return self._sum(big_sigma(1, e1) + self.w[1], e1, e1)

    def _sum(self, known: Any, e: Any, selector: Any) -> Sum:
        return Sum(known, e if self.remembers else self.zero, selector)

    def _leak(self, total: Sum) -> tuple[float, Floats]:
        """The mix of samples that shows this sum best, and how far above chance it is."""
        correlations = total.correlations(self.samples)
        excess = filters.excess(correlations, len(self.samples))
        mix = filters.strongest_mix(correlations, int(excess.argmax()))
        return float(excess.max()), self.samples @ mix

    def _round(
        self, t: int, e: Any, rest: Any, selector: Any = None, choices: Any = ((0, 0),)
    ) -> tuple[Any, Terms]:
        """The next e, and the secret terms that it has beside Σ1, W, K and the known `rest`."""
        known = big_sigma(1, e) + self.w[t] + self.k[t] + rest
        selector = self.zero if selector is None else selector
        total = self._sum(known, e, selector)
        terms = total.solve(self._leak(total)[1], choices)
        # The whole word shows better than its waves which samples count.
        terms = total.solve(self._fit(e, known + terms.added(selector)), choices)
        return known + terms.added(selector), terms

    def _model(self, e: Any, following: Any) -> Floats:
        return filters.standardised(_changes(e if self.remembers else self.zero, following))

    def _fit(self, e: Any, following: Any) -> Floats:
        return self.samples @ (self._model(e, following) @ self.samples / len(self.samples))

    def _predicts_later_rounds(self, state: list[Any]) -> bool:
        """A wrong bit has spoilt all of e two rounds on."""
        rounds = _rounds(self.algorithm, state, self.w[:16])
        *_, e, following = (v[4] for _, v in zip(range(ATTACKED_ROUNDS + 3), rounds))
        correlations = self._model(e, following) @ self.samples / len(self.samples)
        return bool(np.abs(correlations).max() * len(self.samples) ** 0.5 > filters.SIGNIFICANT)

    def ranks(self, state: list[Any], counts: list[int]) -> Ranks:
        """Of each byte of the constant in rounds 1 to 5, all else being right."""
        rounds = _rounds(self.algorithm, state, self.w[:16])
        es = [v[4] for _, v in zip(range(ATTACKED_ROUNDS), rounds)]
        strengths = {}
        for remembers in (True, False):
            self.remembers = remembers
            strengths[remembers] = self._leak(self._sum(es[2], es[1], self.zero))[0]
        self.remembers = max(strengths, key=strengths.__getitem__)
        width, found = self.algorithm.word_bits, []
        errors = np.arange(256, dtype=self.zero.dtype)
        errors = np.concatenate([errors << shift for shift in range(0, width, 8)])
        wrong = Terms(errors, errors & 0, errors & 0)
        for e, following in zip(es, es[1:]):
            total = self._sum(following, e, self.zero)
            # This mix is the same for any constant, and so does not favour the right one.
            _, leak = self._leak(total)
            for gains in (total.gains(leak[:count]) for count in counts):
                scores = sum(total.gain(gains, bit, wrong) for bit in range(width))
                by_byte = np.abs(np.reshape(scores, (-1, 256)))
                found.append((by_byte >= by_byte[:, :1]).sum(axis=1))
        return [(count, np.ravel(found[n :: len(counts)])) for n, count in enumerate(counts)]


def _carries(word: Any) -> Bytes:
    """With its own bits, these span most of what the bits of `word` plus any constant do."""
    # Rotations, since shifts would leave the lowest bits plain, and those leak at the ports.
    one, two = word.rotl(1), word.rotl(2)
    return bytes_of([word ^ one, word ^ two, word ^ one ^ two], f"<u{word.itemsize}")


class Sha2Guesser(Guesser):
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
        counts = np.unique(np.geomspace(16, len(observed.samples), _RANK_POINTS).round())
        words = words_of(state, _layout(self.algorithm))
        return _Search(self.algorithm, observed).ranks(words, counts.astype(int).tolist())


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
