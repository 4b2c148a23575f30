"""A function of the bare message that a tiny core can compute, in shares too: the XOR of its
32-bit words, each moved on by a rotation."""

from crypto_fpga.external.algorithm import OwnAlgorithm


class Folded(OwnAlgorithm):
    name = "folded"
    block_bits = 32
    digest_bits = 32

    def padding(self, tail, length_bits):
        return tail + bytes(-len(tail) % 4) if length_bits else bytes(4)

    def reference(self, message, length_bits):
        state, message = 0, message + bytes(-len(message) % 4)
        for start in range(0, len(message), 4):
            state = (state << 1 | state >> 31) % 2**32 ^ int.from_bytes(message[start : start + 4])
        return state.to_bytes(4)


ALGORITHMS = [Folded()]
