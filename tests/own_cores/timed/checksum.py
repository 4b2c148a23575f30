"""A checksum that takes the place of a hash, so that a test's core can be tiny."""

from crypto_fpga.external.algorithm import OwnAlgorithm
from crypto_fpga.padding import append_one, fill


class Checksum(OwnAlgorithm):
    name = "checksum"
    block_bits = 64
    digest_bits = 32

    def padding(self, tail, length_bits):
        return fill(append_one(tail, length_bits), self.block_bits)

    def reference(self, message, length_bits):
        data, total = self.padding(message, length_bits), 1
        for start in range(0, len(data), 2):
            total = (33 * total + int.from_bytes(data[start : start + 2])) % 2**32
        return total.to_bytes(4)


ALGORITHMS = [Checksum()]
