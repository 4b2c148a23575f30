"""Luffa, version 2 (SHA-3 round two)."""

from crypto_fpga.algorithms.luffa.luffa import Luffa

ALGORITHMS = (Luffa(256), Luffa(512))
