"""Hamsi (SHA-3 round two)."""

from crypto_fpga.algorithms.hamsi.hamsi import Hamsi

ALGORITHMS = (Hamsi(256), Hamsi(512))
