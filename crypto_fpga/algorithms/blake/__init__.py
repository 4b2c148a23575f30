"""BLAKE in its round-two and final versions, and BLAKE2s."""

from crypto_fpga.algorithms.blake.blake import Blake, Blake2s
from crypto_fpga.algorithms.blake.cores import Blake32, Blake256

ALGORITHMS = (
    Blake32(),
    Blake("blake64", "BLAKE-64, round two: 14 rounds", word_bits=64, rounds=14),
    Blake256(),
    Blake("blake512", "BLAKE-512, finalist: 16 rounds", word_bits=64, rounds=16),
    Blake2s(),
)
