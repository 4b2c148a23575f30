"""Recovering Keccak's state from χ in the first round of a block.

θ, ρ and π are linear, so χ is given k + m: their image of the secret state, and that of the block.
A bit of its result correlates with m(x) + m(x+1), m(x) + m(x+2) and m(x) + m(x+1) + m(x+2). The
signs of these three give k(x+1) and k(x+2), whatever the bit replaces. All rows together give k,
and so the state.
"""

from typing import Any, NamedTuple, cast

import numpy as np

from crypto_fpga.algorithms.keccak import permutation as f
from crypto_fpga.algorithms.keccak.keccak import Keccak
from crypto_fpga.algorithms.keccak.permutation import LANE_BITS, LANES
from crypto_fpga.attacks import filters
from crypto_fpga.attacks.contract import Bytes, Floats, Guesser, Observed, Ranks, Target
from crypto_fpga.attacks.words import SignedBits, bytes_of, words_of
from crypto_fpga.word import Word, constants

_LAYOUT = "<u8"
_TERMS = 3
_PLACES = [(y, x) for y in range(0, LANES, 5) for x in range(5)]
# The map that θ makes of the columns' parities is the identity after so many times.
_THETA_ORDER = 3 * LANE_BITS
# A state with more wrong rows than this to expect is not worth trying.
_MOST_DOUBT = 4
# Cancelling needs a leak so far above chance, and goes on while the noise falls by this factor.
_WORTH_CANCELLING, _PROGRESS, _MOST_PASSES = 20, 0.98, 20
# By guess and x: the bits of a row. Then by guess, x and term: the sign of the correlation.
_ROWS = np.arange(32)[:, None] >> np.arange(5) & 1
_NEXT, _AFTER = (1 - 2 * np.roll(_ROWS, -step, axis=1) for step in (1, 2))
_SIGNS = np.stack([-_NEXT, _AFTER, _NEXT * _AFTER], axis=2)


def _linear(a: list[Any]) -> list[Any]:
    return f.pi(f.rho(f.theta(a)))


def _undo_linear(b: list[Any]) -> list[Any]:
    a = list(b)
    for lane, place in zip(b, f.pi(constants(range(LANES), LANE_BITS))):
        a[int(place)] = lane.rotr(f.rho_offsets()[int(place)])
    parities = f.parities(a)
    for _ in range(_THETA_ORDER - 1):
        parities = [old ^ effect for old, effect in zip(parities, f.theta_effect(parities))]
    return f.add_to_columns(a, f.theta_effect(parities))


def _absorbed(a: list[Any], lanes: list[Any]) -> list[Any]:
    return [*(old ^ new for old, new in zip(a, lanes)), *a[len(lanes) :]]


def _alone(blocks: Bytes) -> list[Any]:
    """As states."""
    lanes = words_of(blocks, _LAYOUT)
    return _absorbed([lanes[0] & 0] * LANES, lanes)


class _Belief(NamedTuple):
    """scores  : Logarithms of the likelihood, by y, z and the guess of that row of k.
    weights : What to expect of each term in the leak. `doubt` is the sum of their variances.
    """

    scores: Floats
    weights: Floats
    doubt: float

    @classmethod
    def of(cls, measured: Floats, noise: float) -> "_Belief":
        """From each term's weight as `measured`, with an error of the variance `noise`."""
        # Every term is equally strong.
        strength = np.sqrt(max(np.square(measured).mean() - noise, noise / 100))
        terms = measured.reshape(5, 5, _TERMS, LANE_BITS) * strength / noise
        fits = np.einsum("yxtz,gxt->yzgx", terms, _SIGNS)
        # The bit that is replaced is unknown, and turns all three signs.
        scores = np.logaddexp(fits, -fits).sum(axis=3)
        scores -= np.logaddexp.reduce(scores, axis=2, keepdims=True)
        signs = np.einsum("yzgx,gxt->yxtz", np.exp(scores)[..., None] * np.tanh(fits), _SIGNS)
        doubt = strength**2 * (1 - np.square(signs)).sum()
        return cls(scores.astype(np.float32), strength * signs.ravel(), doubt)


class KeccakGuesser(Guesser):
    def __init__(self, algorithm: Keccak, message_bytes: int):
        super().__init__(algorithm, message_bytes)
        self._lanes = min(-(-8 * message_bytes // LANE_BITS), algorithm.block_bits // LANE_BITS)
        self._history: list[tuple[int, Floats]] = []

    def exposed(self, blocks: Bytes) -> Bytes:
        """The terms of each lane. Then again for those that a core may first add the block to."""
        lanes = _alone(blocks)
        m = _linear(lanes)
        rows = [(m[y + x], m[y + (x + 1) % 5], m[y + (x + 2) % 5]) for y, x in _PLACES]
        terms = [[own ^ next_, own ^ after, own ^ next_ ^ after] for own, next_, after in rows]
        terms += [[each ^ lanes[n] for each in terms[n]] for n in range(self._lanes)]
        return bytes_of([each for lane in terms for each in lane], _LAYOUT)

    def guess(self, observed: Observed) -> bytes | None:
        scores = self._likelihoods(observed)
        self._history.append((observed.traces, scores))
        if (1 - np.exp(scores.max(axis=2))).sum() > _MOST_DOUBT:
            return None
        bits = _ROWS[scores.argmax(axis=2)].transpose(0, 2, 1)
        k = words_of(np.packbits(bits, bitorder="little").tobytes(), _LAYOUT)
        return bytes_of(_undo_linear(k), _LAYOUT).tobytes()

    def _likelihoods(self, observed: Observed) -> Floats:
        """Their logarithms, by y, z and the guess of that row of k."""
        samples = filters.standardised(observed.samples)
        whitening = filters.whitening(samples)
        correlations = observed.correlations @ whitening
        excess = filters.excess(correlations, observed.traces)
        mix = filters.strongest_mix(correlations, int(excess.argmax()))
        by_lane, lanes = (correlations @ mix).reshape(-1, _TERMS * LANE_BITS), np.arange(LANES)
        if np.square(by_lane[LANES:]).sum() > np.square(by_lane[: self._lanes]).sum():
            lanes[: self._lanes] += LANES
        if len(samples) == observed.traces and excess.max() > _WORTH_CANCELLING:
            return self._cancelled(observed.blocks, lanes, samples @ (whitening @ mix))
        return _Belief.of(by_lane[lanes], 1 / observed.traces).scores

    def _cancelled(self, blocks: Bytes, lanes: Any, leak: Floats) -> Floats:
        """A row's noise is mostly the other rows. So take off what is believed of them, and repeat.

        This is approximate message passing.
        """
        traces, count = len(leak), LANES * _TERMS * LANE_BITS
        terms = self.exposed(blocks).reshape(traces, -1, _TERMS * LANE_BITS // 8)[:, lanes]
        # The plain bits of m leak too. Beyond the block's lanes, those of a column are all alike.
        plain = f.theta(_alone(blocks))[: min(self._lanes + 5, LANES)]
        bits = SignedBits(np.hstack([terms.reshape(traces, -1), bytes_of(plain, _LAYOUT)]))
        weights, rest, least = np.zeros(bits.count), leak, np.inf
        for _ in range(_MOST_PASSES):
            noise = rest.var() / traces
            if noise > _PROGRESS * least:
                break
            weights += bits.covariances(rest)
            belief, least = _Belief.of(weights[:count], noise), noise
            weights[:count] = belief.weights
            # A trace's own noise has gone into the weights by this share, and is given back.
            own_share = (belief.doubt / noise + bits.count - count) / traces
            rest = leak - bits.weighted(weights) + own_share * rest
        return belief.scores

    def ranks(self, state: bytes, observed: Observed) -> Ranks:
        k = bytes_of(_linear(words_of(state, _LAYOUT)), _LAYOUT)
        bits = np.unpackbits(k, bitorder="little").reshape(5, 5, LANE_BITS)
        right = np.einsum("yxz,x->yz", bits, 1 << np.arange(5))[..., None]
        return [
            (traces, (scores >= np.take_along_axis(scores, right, 2)).sum(axis=2).ravel())
            for traces, scores in self._history
        ]


class KeccakTarget(Target):
    guesser = KeccakGuesser
    traces = 200_000
    least_bytes = 24
    piece, guesses = "row", 32
    method = "The bits that χ sets in the first round give each row of the state after θ, ρ and π."

    def state_after(self, blocks: bytes) -> bytes:
        rows = np.frombuffer(blocks, np.uint8)[None]
        return self._permuted(self.algorithm.sponge_state(), rows).tobytes()

    def finish(self, state: bytes, blocks: Bytes) -> Bytes:
        return self._permuted(state, blocks)[:, : self.algorithm.offered_bits // 8]

    def _permuted(self, state: bytes, blocks: Bytes) -> Bytes:
        a, lanes = words_of(state, _LAYOUT), words_of(blocks, _LAYOUT)
        rate = self.algorithm.block_bits // LANE_BITS
        for start in range(0, len(lanes), rate):
            a = _absorbed(a, lanes[start : start + rate])
            for constant in f.round_constants()[-self.algorithm.rounds :]:
                a = f.whole_round(a, cast(Word, constant))
        return bytes_of(a, _LAYOUT)


TARGET = KeccakTarget
