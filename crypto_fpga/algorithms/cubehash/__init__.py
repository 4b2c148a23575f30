"""CubeHash16/32 (SHA-3 round two)."""

from crypto_fpga.algorithms.cubehash.cubehash import CubeHash

ALGORITHMS = (CubeHash(256), CubeHash(512))
