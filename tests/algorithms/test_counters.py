"""The counters of message bits and bytes, against their definitions."""

import pytest

from crypto_fpga.algorithm import Context
from crypto_fpga.counters import BitCounter, bytes_in_block
from crypto_fpga.word import Word


@pytest.mark.parametrize("block_bits", [512, 1024, 1536])
def test_bit_counter_is_zero_in_a_block_of_padding_alone(block_bits):
    counter = BitCounter(block_bits)
    for length in (n * block_bits + rest for n in range(3) for rest in (0, 1, block_bits - 1)):
        at = Context(*[Word(0, 1)] * 5, length=Word(length, 64))
        state = counter.initial()
        for start in range(0, length + 2 * block_bits, block_bits):
            expected = min(length, start + block_bits) if start < length else 0
            assert int(counter.value(state, at)) == expected, (length, start)
            state = counter.advance(state, at)


def test_the_bytes_of_all_blocks_add_up_to_the_message():
    for length in range(3 * 256 + 1):
        blocks = max(1, -(-length // 256))
        counts = [
            int(bytes_in_block(256, Word(n == 0, 1), Word(n == blocks - 1, 1), Word(length, 64)))
            for n in range(blocks)
        ]
        assert counts[:-1] == [32] * (blocks - 1)
        assert sum(counts) == -(-length // 8)
