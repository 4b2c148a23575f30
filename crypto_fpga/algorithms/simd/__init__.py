"""SIMD 1.1, the round-two version."""

from crypto_fpga.algorithms.simd.simd import Simd

ALGORITHMS = (Simd(256), Simd(512))
