"""Ascon (NIST SP 800-232)."""

from crypto_fpga.algorithms.ascon.ascon import AsconHash

ALGORITHMS = (AsconHash(),)
