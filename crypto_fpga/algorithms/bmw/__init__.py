"""Blue Midnight Wish, round two."""

from crypto_fpga.algorithms.bmw.bmw import Bmw

ALGORITHMS = (Bmw(word_bits=32), Bmw(word_bits=64))
