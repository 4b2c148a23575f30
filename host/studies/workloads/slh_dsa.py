"""The hash calls of SLH-DSA, with the names and algorithm numbers of FIPS 205.

How far each chain is walked depends on the roots below it, so the calls are known only by signing.
This is for counting alone: it takes no care of secrets.
"""

import hmac
import struct
from collections.abc import Callable, Sequence
from typing import NamedTuple

from host.studies.workloads.calls import SIGNED, CallRecorder, Calls, CallShape, seed_bytes

W = 16
# The types of address (4.2).
WOTS_HASH, WOTS_PK, TREE, FORS_TREE, FORS_ROOTS, WOTS_PRF, FORS_PRF = range(7)

# A tree: its layer, and its number in that layer.
Place = tuple[int, int]
# Hashes a node from the height and number of the node, and its two children.
Parent = Callable[[int, int, bytes], bytes]


class SlhDsa(NamedTuple):
    """A parameter set of Table 2."""

    is_sha2: bool
    n: int
    d: int
    height: int
    a: int
    k: int
    m: int

    def calls(self) -> Calls:
        hashes = CallRecorder()
        scheme = _Scheme(self, hashes)
        with hashes.operation("keygen"):  # Algorithm 18.
            root, _ = scheme.xmss_tree((self.d - 1, 0), None)
        with hashes.operation("sign"):  # Algorithm 19, in its deterministic form.
            r = scheme.prf_msg()
            signature = scheme.sign(scheme.h_msg(r, root))
        with hashes.operation("verify"):  # Algorithm 20.
            if scheme.root_from(signature, scheme.h_msg(r, root)) != root:
                raise AssertionError("the signature does not verify")
        return hashes.calls

    def shapes_with_common_block(self) -> frozenset[CallShape]:
        """On SHA-2, the first block of F, PRF, H and T is the padded public seed (11.2)."""
        if not self.is_sha2:
            return frozenset()
        wide = "sha256" if self.n == 16 else "sha512"
        nodes = [("sha256", 1), (wide, 2), (wide, 2 * self.n + 3), (wide, self.k)]
        return frozenset(
            CallShape(
                name, _BLOCK_BYTES[name] + _ADDRESS_BYTES + count * self.n, _BLOCK_BYTES[name] // 2
            )
            for name, count in nodes
        )


PARAMETER_SETS = {
    f"slh-dsa-{family}-{name}": SlhDsa(family == "sha2", *numbers)
    for family in ("sha2", "shake")
    for name, numbers in {
        "128s": (16, 7, 9, 12, 14, 30),
        "128f": (16, 22, 3, 6, 33, 34),
        "192s": (24, 7, 9, 14, 17, 39),
        "192f": (24, 22, 3, 8, 33, 42),
        "256s": (32, 8, 8, 14, 22, 47),
        "256f": (32, 17, 4, 9, 35, 49),
    }.items()
}


class _Opening(NamedTuple):
    """What a signature shows of one tree: secret values, and the path from their leaf."""

    values: list[bytes]
    path: list[bytes]


class _Scheme:
    def __init__(self, parameters: SlhDsa, hashes: CallRecorder):
        self.p, self.hashes, n = parameters, hashes, parameters.n
        seeds = seed_bytes(0, 3 * n)
        self.sk_seed, self.sk_prf, self.pk_seed = seeds[:n], seeds[n : 2 * n], seeds[2 * n :]
        # SHA-512 serves for all but F and PRF in categories 3 and 5 (11.2.2).
        self.wide = "sha256" if n == 16 else "sha512"

    def hash(self, place: Place, kind: int, words: Sequence[int], data: bytes) -> bytes:
        """F, H, T or PRF: they differ only in what they are given (11.1, 11.2)."""
        n = self.p.n
        if not self.p.is_sha2:
            address = struct.pack(">I4xQ4I", *place, kind, *words)
            return self.hashes.shake("shake256", self.pk_seed + address + data, n)
        algorithm = "sha256" if len(data) == n else self.wide
        address = struct.pack(">BQB3I", *place, kind, *words)
        block = self.pk_seed.ljust(_BLOCK_BYTES[algorithm], b"\0")
        return self.hashes.digest(algorithm, block + address + data)[:n]

    def prf_msg(self) -> bytes:
        data = self.pk_seed + SIGNED
        if not self.p.is_sha2:
            return self.hashes.shake("shake256", self.sk_prf + data, self.p.n)
        # HMAC is two calls, each after a block of key.
        block = bytes(_BLOCK_BYTES[self.wide])
        self.hashes.digest(self.wide, block + self.hashes.digest(self.wide, block + data))
        return hmac.digest(self.sk_prf, data, self.wide)[: self.p.n]

    def h_msg(self, r: bytes, root: bytes) -> bytes:
        data = r + self.pk_seed + root + SIGNED
        if not self.p.is_sha2:
            return self.hashes.shake("shake256", data, self.p.m)
        seed, mask = r + self.pk_seed + self.hashes.digest(self.wide, data), b""
        for counter in range(-(-self.p.m // (_BLOCK_BYTES[self.wide] // 2))):
            mask += self.hashes.digest(self.wide, seed + counter.to_bytes(4))
        return mask[: self.p.m]

    def sign(self, digest: bytes) -> list[_Opening]:
        """Algorithms 16 and 12: an opening for each FORS tree, then one for each layer."""
        indices, route = self._split(digest)
        signature = [self._fors_opening(*route[0], i, index) for i, index in enumerate(indices)]
        message = self._fors_key(*route[0], indices, signature)
        for place, leaf in route:
            values = [
                self._chain(place, leaf, i, self._wots_secret(place, leaf, i), 0, digit)
                for i, digit in enumerate(self._digits(message))
            ]
            signature.append(_Opening(values, self.xmss_tree(place, leaf)[1]))
            if place[0] < self.p.d - 1:
                message = self._xmss_root(place, leaf, signature[-1], message)
        return signature

    def root_from(self, signature: list[_Opening], digest: bytes) -> bytes:
        """Algorithms 17 and 13."""
        indices, route = self._split(digest)
        node = self._fors_key(*route[0], indices, signature)
        for (place, leaf), opening in zip(route, signature[self.p.k :]):
            node = self._xmss_root(place, leaf, opening, node)
        return node

    def xmss_tree(self, place: Place, signer: int | None) -> tuple[bytes, list[bytes]]:
        """The root, or given a `signer` its path (Algorithms 6, 9 and 10)."""

        def leaf(number: int) -> bytes:
            secrets = [self._wots_secret(place, number, i) for i in range(2 * self.p.n + 3)]
            return self._wots_key(place, number, secrets, [0] * len(secrets))

        parent = self._xmss_parent(place)
        if signer is None:
            return _node(leaf, parent, self.p.height, 0), []
        return b"", _path(leaf, parent, self.p.height, signer)

    def _split(self, digest: bytes) -> tuple[list[int], list[tuple[Place, int]]]:
        """The leaf of each FORS tree, and the tree and leaf in each layer (Algorithm 19)."""
        p = self.p
        md_bytes, tree_bits = -(-p.k * p.a // 8), (p.d - 1) * p.height
        md = int.from_bytes(digest[:md_bytes]) >> -(p.k * p.a) % 8
        indices = [md >> p.a * i & (1 << p.a) - 1 for i in reversed(range(p.k))]
        leaf_at = md_bytes + -(-tree_bits // 8)
        tree = int.from_bytes(digest[md_bytes:leaf_at]) % (1 << tree_bits)
        leaf, route = int.from_bytes(digest[leaf_at:]) % (1 << p.height), []
        for layer in range(p.d):
            route.append(((layer, tree), leaf))
            tree, leaf = divmod(tree, 1 << p.height)
        return indices, route

    def _digits(self, message: bytes) -> list[int]:
        """A message in base 16, and its checksum (Algorithm 7)."""
        digits = [int(digit, W) for digit in message.hex()]
        return digits + [int(digit, W) for digit in f"{sum(W - 1 - d for d in digits):03x}"]

    def _wots_secret(self, place: Place, leaf: int, chain: int) -> bytes:
        return self.hash(place, WOTS_PRF, (leaf, chain, 0), self.sk_seed)

    def _chain(self, place: Place, leaf: int, chain: int, x: bytes, start: int, end: int) -> bytes:
        for step in range(start, end):
            x = self.hash(place, WOTS_HASH, (leaf, chain, step), x)
        return x

    def _wots_key(self, place: Place, leaf: int, values: list[bytes], starts: list[int]) -> bytes:
        pairs = enumerate(zip(values, starts))
        ends = [self._chain(place, leaf, i, value, start, W - 1) for i, (value, start) in pairs]
        return self.hash(place, WOTS_PK, (leaf, 0, 0), b"".join(ends))

    def _xmss_parent(self, place: Place) -> Parent:
        return lambda height, number, children: self.hash(
            place, TREE, (0, height, number), children
        )

    def _xmss_root(self, place: Place, leaf: int, opening: _Opening, message: bytes) -> bytes:
        """Algorithm 11."""
        key = self._wots_key(place, leaf, opening.values, self._digits(message))
        return _climb(self._xmss_parent(place), key, leaf, opening.path)

    def _fors_parent(self, place: Place, pair: int) -> Parent:
        """It hashes a leaf too, at height 0."""
        return lambda height, number, data: self.hash(
            place, FORS_TREE, (pair, height, number), data
        )

    def _fors_opening(self, place: Place, pair: int, tree: int, index: int) -> _Opening:
        def secret(number: int) -> bytes:
            return self.hash(place, FORS_PRF, (pair, 0, number), self.sk_seed)

        parent, number = self._fors_parent(place, pair), (tree << self.p.a) + index
        path = _path(lambda n: parent(0, n, secret(n)), parent, self.p.a, number)
        return _Opening([secret(number)], path)

    def _fors_key(
        self, place: Place, pair: int, indices: list[int], openings: list[_Opening]
    ) -> bytes:
        parent, roots = self._fors_parent(place, pair), b""
        for tree, (index, (values, path)) in enumerate(zip(indices, openings)):
            number = (tree << self.p.a) + index
            roots += _climb(parent, parent(0, number, values[0]), number, path)
        return self.hash(place, FORS_ROOTS, (pair, 0, 0), roots)


_BLOCK_BYTES = {"sha256": 64, "sha512": 128}
_ADDRESS_BYTES = 22


def _node(leaf: Callable[[int], bytes], parent: Parent, height: int, number: int) -> bytes:
    if not height:
        return leaf(number)
    left, right = (_node(leaf, parent, height - 1, 2 * number + side) for side in (0, 1))
    return parent(height, number, left + right)


def _path(leaf: Callable[[int], bytes], parent: Parent, height: int, number: int) -> list[bytes]:
    return [_node(leaf, parent, level, number >> level ^ 1) for level in range(height)]


def _climb(parent: Parent, node: bytes, number: int, path: list[bytes]) -> bytes:
    for level, sibling in enumerate(path):
        children = sibling + node if number >> level & 1 else node + sibling
        node = parent(level + 1, number >> level + 1, children)
    return node
