"""Grøstl: the finalist, and the round-two function that its designers call Grøstl-0."""

from crypto_fpga.algorithms.groestl.groestl import Groestl

ALGORITHMS = tuple(Groestl(bits, tweaked) for bits in (256, 512) for tweaked in (True, False))
