"""SHAvite-3 with its round-two tweak: as specified, and as its reference code of 2009 has it."""

from crypto_fpga.algorithms.shavite.shavite import Shavite

ALGORITHMS = tuple(Shavite(bits, nov2009) for bits in (256, 512) for nov2009 in (False, True))
