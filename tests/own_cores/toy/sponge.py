"""A sponge so small that a test's core can be tiny. Its digest is longer than its rate."""

from crypto_fpga.external.algorithm import OwnAlgorithm
from crypto_fpga.padding import append_one, fill


def mix(state):
    return (5 * state + (state >> 37) + 1) % 2**128


class Sponge(OwnAlgorithm):
    name = "sponge"
    block_bits = 64
    digest_bits = 160

    def sponge_state(self):
        return bytes(range(16))

    def padding(self, tail, length_bits):
        return fill(append_one(tail, length_bits), self.block_bits)

    def reference(self, message, length_bits, size=20):
        padded, state = self.padding(message, length_bits), self.sponge_state()
        state, output = int.from_bytes(state, "little"), b""
        for start in range(0, len(padded), 8):
            state = mix(state ^ int.from_bytes(padded[start : start + 8], "little"))
        while len(output) < size:
            output, state = output + state.to_bytes(16, "little")[:8], mix(state)
        return output[:size]


ALGORITHMS = [Sponge()]
