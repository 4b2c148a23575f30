"""The AES S-box (FIPS 197, 5.1.1), derived as a table and as a small circuit.

A table takes some 300 four-input LUTs, so cores invert through the subfields instead:
1/x = x^16 / N, where the norm N = x^17 lies in GF(16). Over that field x has two coordinates,
a and b. N is their product plus linear terms, and 1/x is linear in a/N and b/N. Each of these three
products takes three in GF(4), by Karatsuba's method, and a bit of one of those is one LUT.

All that lies between the products is XORs, which `_networks` finds by linear algebra on truth
tables. The circuit is bit-sliced: plane i holds bit i of as many bytes as it is wide.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

from crypto_fpga.word import Word, xor

Planes = list[Word]

AFFINE_CONSTANT = 0x63

# The tower's basis, as powers of the generator x + 1: GF(256) is spanned by U and V over GF(16),
# GF(16) by 1 and Z over GF(4), and GF(4) by 1 and W. Any basis gives the same S-box; this one
# mapped to the fewest LUTs of those tried.
U, V, Z, W = 240, 45, 68, 85


@cache
def _powers() -> tuple[int, ...]:
    """The 255 powers of x + 1, modulo x^8 + x^4 + x^3 + x + 1."""
    powers = [1]
    while len(powers) < 255:
        last = powers[-1]
        powers.append(last ^ (last << 1) ^ (0x11B if last & 0x80 else 0))
    return tuple(powers)


def _power_table(exponent: int) -> list[int]:
    """x^exponent for every byte x, and 0 for 0."""
    table = [0] * 256
    for log, x in enumerate(_powers()):
        table[x] = _powers()[log * exponent % 255]
    return table


@cache
def sbox_table() -> bytes:
    spread = [x ^ x << 1 ^ x << 2 ^ x << 3 ^ x << 4 for x in _power_table(-1)]
    return bytes((x & 0xFF) ^ (x >> 8) ^ AFFINE_CONSTANT for x in spread)


def _to_tower(x: Planes) -> Planes:
    """a and b, each as its two halves and their sum: 12 planes."""
    return _networks().to_tower(x)


def _norm(tower: Planes) -> Planes:
    """Append the four bits of N."""
    return tower + _networks().norm(_products(tower[:6], tower[6:]) + tower)


def _invert_norm(planes: Planes) -> Planes:
    """Replace N by the two halves of 1/N and their sum."""
    return planes[:12] + _networks().invert(_monomials(planes[12:]))


def _divide(planes: Planes) -> Planes:
    """The partial products of a/N and b/N."""
    return _products(planes[:12], planes[12:] * 2)


def _from_tower(products: Planes) -> Planes:
    """Back to the standard basis, with the affine map."""
    planes = _networks().from_tower(products)
    return [~plane if AFFINE_CONSTANT >> i & 1 else plane for i, plane in enumerate(planes)]


# Each is one or two LUTs deep, so a pipelined core may put a register after any of them.
SBOX_STAGES: tuple[Callable[[Planes], Planes], ...] = (
    _to_tower,
    _norm,
    _invert_norm,
    _divide,
    _from_tower,
)


def through(stages: Sequence[Callable[[Planes], Planes]], planes: Planes) -> Planes:
    """The stages without registers. Left to merge them, ABC takes minutes and finds more LUTs."""
    for stage in stages:
        planes = [plane.boundary() for plane in stage(planes)]
    return planes


def _products(left: Planes, right: Planes) -> Planes:
    """The products in GF(4) of each two planes."""
    result = []
    for a0, a1, b0, b1 in zip(left[::2], left[1::2], right[::2], right[1::2]):
        low = a0 & b0
        result += [low ^ (a1 & b1), low ^ ((a0 ^ a1) & (b0 ^ b1))]
    return result


def _monomials(planes: Planes) -> Planes:
    """The AND of every subset of the planes, of which any function of them is an XOR."""
    result: Planes = []
    for plane in planes:
        result += [plane, *(plane & other for other in result)]
    return result


class _XorNetwork:
    """The XORs that make `wanted` from `given`, both as truth tables."""

    def __init__(self, given: Planes, wanted: Planes):
        self.rows = [_terms(given, plane) for plane in wanted]
        # Paar's heuristic: compute once the pair that the most rows share, and repeat.
        self.shared: list[tuple[int, int]] = []
        while True:
            pairs = Counter(pair for row in self.rows for pair in combinations(sorted(row), 2))
            pair, uses = max(pairs.items(), key=lambda item: item[1], default=((0, 0), 0))
            if uses < 2:
                break
            new = {len(given) + len(self.shared)}
            self.rows = [row - {*pair} | new if row >= {*pair} else row for row in self.rows]
            self.shared.append(pair)

    def __call__(self, given: Planes) -> Planes:
        planes = list(given)
        for i, j in self.shared:
            planes.append(planes[i] ^ planes[j])
        return [xor(*(planes[i] for i in sorted(row))) for row in self.rows]


def _terms(given: Planes, wanted: Word) -> set[int]:
    """Which of `given` XOR to `wanted`, by Gaussian elimination."""
    basis: list[tuple[int, set[int]]] = []
    for i, plane in enumerate([*given, wanted]):
        rest, terms = int(plane), {i}
        for vector, its_terms in basis:
            if rest ^ vector < rest:
                rest, terms = rest ^ vector, terms ^ its_terms
        basis.append((rest, terms))
    assert rest == 0, "the wanted plane is no XOR of the given ones"
    return terms - {len(given)}


class _Networks(NamedTuple):
    to_tower: _XorNetwork
    norm: _XorNetwork
    invert: _XorNetwork
    from_tower: _XorNetwork


@cache
def _networks() -> _Networks:
    def with_sum(halves: Planes) -> Planes:
        return [*halves, halves[0] ^ halves[2], halves[1] ^ halves[3]]

    subfield = [0, W, Z, Z + W]
    a_and_b = _coordinates(range(256), [log + each for log in (U, V) for each in subfield])
    tower = with_sum(a_and_b[:4]) + with_sum(a_and_b[4:])
    # N has ab times the trace of U V^16, and Karatsuba's first term has the factor 1 + Z. A basis
    # scaled by both makes each bit of N a sum of few products.
    powers = _powers()
    trace = powers[(U + 16 * V) % 255] ^ powers[(16 * U + V) % 255]
    scale = powers.index(trace) + powers.index(1 ^ powers[Z])
    norm = _coordinates(_power_table(17), [scale + each for each in subfield])
    inverse = with_sum(_coordinates(_power_table(-17), subfield))
    return _Networks(
        _XorNetwork(truth_table(range(256)), tower),
        _XorNetwork(_products(tower[:6], tower[6:]) + tower, norm),
        _XorNetwork(_monomials(norm), inverse),
        _XorNetwork(
            _divide(tower + inverse), truth_table([y ^ AFFINE_CONSTANT for y in sbox_table()])
        ),
    )


def _coordinates(values: Sequence[int], basis_logs: Sequence[int]) -> Planes:
    """Field elements in another basis, as planes."""
    span = [0]
    for log in basis_logs:
        span += [element ^ _powers()[log % 255] for element in span]
    return truth_table([span.index(value) for value in values])[: len(basis_logs)]


def truth_table(values: Sequence[int]) -> Planes:
    """Bytes as eight planes."""
    return [
        Word(sum((value >> bit & 1) << i for i, value in enumerate(values)), len(values))
        for bit in range(8)
    ]
