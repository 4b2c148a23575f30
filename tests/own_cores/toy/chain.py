"""A Merkle-Damgård hash so small that a test's core can be tiny. Its digest is cut short."""

from crypto_fpga.external.algorithm import OwnAlgorithm
from crypto_fpga.padding import append_one, fill


class Chain(OwnAlgorithm):
    name = "chain"
    block_bits = 64
    digest_bits = 96

    def initial_chain(self):
        return bytes(range(16))

    def padding(self, tail, length_bits):
        return fill(append_one(tail, length_bits), self.block_bits)

    def reference(self, message, length_bits):
        padded, chain = self.padding(message, length_bits), int.from_bytes(self.initial_chain())
        for start in range(0, len(padded), 8):
            mixed = chain ^ int.from_bytes(padded[start : start + 8]) << 64
            chain = (chain + 5 * mixed + (mixed >> 37) + 1) % 2**128
        return chain.to_bytes(16)[:12]


ALGORITHMS = [Chain()]
