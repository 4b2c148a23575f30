"""The hash calls of ML-DSA, with the names and algorithm numbers of FIPS 204.

Signing starts again until its result is small enough, so its calls are known only by signing.
This is for counting alone: it takes no care of secrets.
"""

from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

from host.studies.workloads.calls import SIGNED, CallRecorder, Calls, seed_bytes

Q, N, D = 8380417, 256, 13
ZETAS = [pow(1753, int(f"{i:08b}"[::-1], 2), Q) for i in range(N)]

Polynomial = list[int]
Vector = list[Polynomial]


class MlDsa(NamedTuple):
    """A parameter set of Table 1, and the `seed` of its key.

    That is the first seed whose signature takes the table's expected number of attempts, rounded.
    """

    k: int
    l: int  # noqa: E741
    eta: int
    tau: int
    strength: int
    gamma1: int
    gamma2: int
    omega: int
    seed: int

    def calls(self) -> Calls:
        hashes = CallRecorder()

        def h(data: bytes, size: int) -> bytes:
            return hashes.shake("shake256", data, size)

        with hashes.operation("keygen"):  # Algorithm 6.
            seeds = h(seed_bytes(self.seed, 32) + bytes([self.k, self.l]), 128)
            rho, rho_prime, key = seeds[:32], seeds[32:96], seeds[96:]
            a = self._expand_a(hashes, rho)
            s = [self._bounded(hashes, rho_prime, r) for r in range(self.l + self.k)]
            s1, s2 = s[: self.l], s[self.l :]
            t = _add(_transformed(a, s1), s2)
            t0 = [[_centred(x, 1 << D) for x in p] for p in t]
            t1 = [[(x - low) >> D for x, low in zip(*pair)] for pair in zip(t, t0)]
            public_key = rho + _packed(t1, 10)
            tr = h(public_key, 64)

        with hashes.operation("sign"):  # Algorithm 7, in its deterministic form.
            self._expand_a(hashes, rho)
            mu = h(tr + SIGNED, 64)
            mask_seed = h(key + bytes(32) + mu, 64)
            bits = self.gamma1.bit_length()
            for kappa in count(0, self.l):
                masks = [
                    h(mask_seed + (kappa + r).to_bytes(2, "little"), 32 * bits)
                    for r in range(self.l)
                ]
                y = [[self.gamma1 - x for x in _unpacked(mask, bits)] for mask in masks]
                w = _transformed(a, y)
                w1_bits = ((Q - 1) // (2 * self.gamma2) - 1).bit_length()
                commitment = mu + _packed(self._decomposed(w)[0], w1_bits)
                c_tilde = h(commitment, self.strength // 4)
                if self._is_accepted(self._sample_in_ball(hashes, c_tilde), y, w, s1, s2, t0):
                    break

        with hashes.operation("verify"):  # Algorithm 8. A valid signature repeats the commitment.
            self._expand_a(hashes, rho)
            h(h(public_key, 64) + SIGNED, 64)
            self._sample_in_ball(hashes, c_tilde)
            h(commitment, self.strength // 4)
        return hashes.calls

    def _is_accepted(
        self, c: Polynomial, y: Vector, w: Vector, s1: Vector, s2: Vector, t0: Vector
    ) -> bool:
        """Lines 18 to 29 of Algorithm 7."""
        beta, c_hat = self.tau * self.eta, _ntt(c)

        def times_c(vector: Vector, sign: int = 1) -> Vector:
            return [[sign * x for x in _transformed([[c_hat]], [p])[0]] for p in vector]

        r, ct0 = _add(w, times_c(s2, -1)), times_c(t0)
        high, low = self._decomposed(r)
        moved = self._decomposed(_add(r, ct0))[0]
        hints = sum(x != z for pair in zip(high, moved) for x, z in zip(*pair))
        return (
            _norm(_add(y, times_c(s1))) < self.gamma1 - beta
            and _norm(low) < self.gamma2 - beta
            and _norm(ct0) < self.gamma2
            and hints <= self.omega
        )

    def _expand_a(self, hashes: CallRecorder, rho: bytes) -> list[Vector]:
        """Algorithms 30 and 32."""

        def entry(r: int, s: int) -> Polynomial:
            found: Polynomial = []
            with hashes.squeezing("shake128", rho + bytes([s, r])) as stream:
                while len(found) < N:
                    if (z := stream.number(3) & 0x7FFFFF) < Q:
                        found.append(z)
            return found

        return [[entry(r, s) for s in range(self.l)] for r in range(self.k)]

    def _bounded(self, hashes: CallRecorder, seed: bytes, r: int) -> Polynomial:
        """Algorithms 15 and 31."""
        found: Polynomial = []
        limit, modulus = (15, 5) if self.eta == 2 else (9, 9)
        with hashes.squeezing("shake256", seed + r.to_bytes(2, "little")) as stream:
            while len(found) < N:
                high, low = divmod(stream.number(1), 16)
                found += [self.eta - b % modulus for b in (low, high) if b < limit]
        return found[:N]

    def _sample_in_ball(self, hashes: CallRecorder, seed: bytes) -> Polynomial:
        """Algorithm 29."""
        c = [0] * N
        with hashes.squeezing("shake256", seed) as stream:
            signs = stream.number(8)
            for i in range(N - self.tau, N):
                while (j := stream.number(1)) > i:
                    pass
                c[i] = c[j]
                c[j] = (-1) ** (signs >> (i + self.tau - N) & 1)
        return c

    def _decomposed(self, vector: Vector) -> tuple[Vector, Vector]:
        """The high parts and the low parts (Algorithm 36)."""

        def parts(r: int) -> tuple[int, int]:
            low = _centred(r, 2 * self.gamma2)
            return (0, low - 1) if r - low == Q - 1 else ((r - low) // (2 * self.gamma2), low)

        pairs = [[parts(r) for r in p] for p in vector]
        return [[high for high, _ in p] for p in pairs], [[low for _, low in p] for p in pairs]


PARAMETER_SETS = {
    "ml-dsa-44": MlDsa(4, 4, 2, 39, 128, 1 << 17, (Q - 1) // 88, omega=80, seed=27),
    "ml-dsa-65": MlDsa(6, 5, 4, 49, 192, 1 << 19, (Q - 1) // 32, omega=55, seed=3),
    "ml-dsa-87": MlDsa(8, 7, 2, 60, 256, 1 << 19, (Q - 1) // 32, omega=75, seed=31),
}


def _transformed(matrix: list[Vector], vector: Vector) -> Vector:
    """The product of a vector and a matrix that is already in the NTT's domain."""
    columns = [_ntt(p) for p in vector]
    return [
        _inverse_ntt([sum(a[i] * b[i] for a, b in zip(row, columns)) for i in range(N)])
        for row in matrix
    ]


def _ntt(polynomial: Polynomial) -> Polynomial:
    """Algorithm 41."""
    w, zetas = list(polynomial), iter(ZETAS[1:])
    for length in (128, 64, 32, 16, 8, 4, 2, 1):
        for start, zeta in zip(range(0, N, 2 * length), zetas):
            for j in range(start, start + length):
                t = zeta * w[j + length] % Q
                w[j], w[j + length] = w[j] + t, w[j] - t
    return w


def _inverse_ntt(polynomial: Polynomial) -> Polynomial:
    """Algorithm 42."""
    w, zetas = list(polynomial), reversed(ZETAS)
    for length in (1, 2, 4, 8, 16, 32, 64, 128):
        for start, zeta in zip(range(0, N, 2 * length), zetas):
            for j in range(start, start + length):
                w[j], w[j + length] = w[j] + w[j + length], zeta * (w[j + length] - w[j]) % Q
    scale = pow(N, -1, Q)
    return [x * scale % Q for x in w]


def _add(a: Vector, b: Vector) -> Vector:
    return [[(x + y) % Q for x, y in zip(*pair)] for pair in zip(a, b)]


def _centred(x: int, modulus: int) -> int:
    x %= modulus
    return x - modulus if x > modulus // 2 else x


def _norm(vector: Vector) -> int:
    return max(abs(_centred(x, Q)) for p in vector for x in p)


def _packed(vector: Vector, bits: int) -> bytes:
    numbers = (sum(x << bits * i for i, x in enumerate(p)) for p in vector)
    return b"".join(number.to_bytes(32 * bits, "little") for number in numbers)


def _unpacked(data: bytes, bits: int) -> Iterable[int]:
    number = int.from_bytes(data, "little")
    return (number >> bits * i & (1 << bits) - 1 for i in range(N))
