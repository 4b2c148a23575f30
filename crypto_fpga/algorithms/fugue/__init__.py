"""Fugue, as submitted to round two."""

from crypto_fpga.algorithms.fugue.fugue import Fugue

ALGORITHMS = (Fugue(256), Fugue(512))
