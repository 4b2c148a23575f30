"""Keccak: SHA-3 (FIPS 202), the finalist and the round-two candidate."""

from crypto_fpga.algorithms.keccak.keccak import Keccak, KeccakRoundTwo, Sha3

ALGORITHMS = tuple(kind(bits) for kind in (Sha3, Keccak, KeccakRoundTwo) for bits in (256, 512))
