"""Recovering Keccak's state from χ in the first round of a block.

θ, ρ and π are linear, so χ is given k + m: their image of the secret state, and that of the block.
A bit of its result correlates with m(x) + m(x+1), m(x) + m(x+2) and m(x) + m(x+1) + m(x+2). The
signs of these three give k(x+1) and k(x+2), whatever the bit replaces. All rows together give k,
and so the state.
"""

from typing import Any

import numpy as np

from crypto_fpga.algorithms.keccak import permutation as f
from crypto_fpga.algorithms.keccak.keccak import Keccak
from crypto_fpga.algorithms.keccak.permutation import LANE_BITS, LANES
from crypto_fpga.attacks import filters
from crypto_fpga.attacks.contract import Bytes, Floats, Guesser, Observed, Ranks, Target
from crypto_fpga.attacks.words import bytes_of, words_of

_LAYOUT = "<u8"
_TERMS = 3
_PLACES = [(y, x) for y in range(0, LANES, 5) for x in range(5)]
# The map that θ makes of the columns' parities is the identity after so many times.
_THETA_ORDER = 3 * LANE_BITS
# A state with more wrong rows than this to expect is not worth trying.
_MOST_DOUBT = 4
# By guess and x: the bits of a row. Then by guess, x and term: the sign of the correlation.
_ROWS = np.arange(32)[:, None] >> np.arange(5) & 1
_NEXT, _AFTER = (1 - 2 * np.roll(_ROWS, -step, axis=1) for step in (1, 2))
_SIGNS = np.stack([-_NEXT, _AFTER, _NEXT * _AFTER], axis=2)


def _linear(a: list[Any]) -> list[Any]:
    return f.pi(f.rho(f.theta(a)))


def _undo_linear(b: list[Any]) -> list[Any]:
    a = list(b)
    for lane, place in zip(b, f.pi(list(range(LANES)))):  # type: ignore[arg-type]
        a[int(place)] = lane.rotr(f.rho_offsets()[int(place)])
    parities = f.parities(a)
    for _ in range(_THETA_ORDER - 1):
        parities = [old ^ effect for old, effect in zip(parities, f.theta_effect(parities))]
    return f.add_to_columns(a, f.theta_effect(parities))


def _absorbed(a: list[Any], lanes: list[Any]) -> list[Any]:
    return [*(old ^ new for old, new in zip(a, lanes)), *a[len(lanes) :]]


class KeccakGuesser(Guesser):
    def __init__(self, algorithm: Keccak, message_bytes: int):
        super().__init__(algorithm, message_bytes)
        self._lanes = min(-(-8 * message_bytes // LANE_BITS), algorithm.block_bits // LANE_BITS)
        self._history: list[tuple[int, Floats]] = []

    def exposed(self, blocks: Bytes) -> Bytes:
        """The terms of each lane. Then again for those that a core may first add the block to."""
        lanes = words_of(blocks, _LAYOUT)
        m = _linear(_absorbed([lanes[0] & 0] * LANES, lanes))
        rows = [(m[y + x], m[y + (x + 1) % 5], m[y + (x + 2) % 5]) for y, x in _PLACES]
        terms = [[own ^ next_, own ^ after, own ^ next_ ^ after] for own, next_, after in rows]
        terms += [[each ^ lanes[n] for each in terms[n]] for n in range(self._lanes)]
        return bytes_of([each for lane in terms for each in lane], _LAYOUT)

    def guess(self, observed: Observed) -> bytes | None:
        scores = self._likelihoods(observed)
        self._history.append((observed.traces, scores))
        odds = np.exp(scores - scores.max(axis=2, keepdims=True)).sum(axis=2)
        if (1 - 1 / odds).sum() > _MOST_DOUBT:
            return None
        bits = _ROWS[scores.argmax(axis=2)].transpose(0, 2, 1)
        k = words_of(np.packbits(bits, bitorder="little").tobytes(), _LAYOUT)
        return bytes_of(_undo_linear(k), _LAYOUT).tobytes()

    def _likelihoods(self, observed: Observed) -> Floats:
        """Their logarithms, by y, z and the guess of that row of k."""
        correlations = observed.correlations @ filters.whitening(
            filters.standardised(observed.samples)
        )
        start = int(filters.excess(correlations, observed.traces).argmax())
        z = correlations @ filters.strongest_mix(correlations, start) * observed.traces**0.5
        z = z.reshape(-1, _TERMS, LANE_BITS)
        z, added_first = z[:LANES], z[LANES:]
        if np.square(added_first).sum() > np.square(z[: self._lanes]).sum():
            z[: self._lanes] = added_first
        # Every term is equally strong, and has noise of deviation 1.
        strength = np.sqrt(max(np.square(z).mean() - 1, 0.01))
        fits = strength * np.einsum("yxtz,gxt->yzgx", z.reshape(5, 5, _TERMS, -1), _SIGNS)
        # The bit that is replaced is unknown, and turns all three signs.
        return np.logaddexp(fits, -fits).sum(axis=3).astype(np.float32)  # type: ignore[no-any-return]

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
    traces = 500_000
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
                a = f.whole_round(a, constant)  # type: ignore[arg-type]
        return bytes_of(a, _LAYOUT)


TARGET = KeccakTarget
