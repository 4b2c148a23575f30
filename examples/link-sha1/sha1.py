"""SHA-1 (FIPS 180-4): all that the platform must know about a new algorithm."""

import hashlib

from crypto_fpga.external.algorithm import OwnAlgorithm
from crypto_fpga.padding import append_one, fill


class Sha1(OwnAlgorithm):
    name = "sha1"
    block_bits = 512
    digest_bits = 160

    def padding(self, tail: bytes, length_bits: int) -> bytes:
        return fill(append_one(tail, length_bits), self.block_bits, length_bits.to_bytes(8))

    def reference(self, message: bytes, length_bits: int) -> bytes:
        return hashlib.sha1(message).digest()


ALGORITHMS = [Sha1()]
