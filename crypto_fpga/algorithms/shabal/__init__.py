"""Shabal (SHA-3 round two)."""

from crypto_fpga.algorithms.shabal.shabal import Shabal

ALGORITHMS = (Shabal(256), Shabal(512))
