"""Padding and both software models, for every algorithm."""

from random import Random

import pytest

from crypto_fpga.catalog import algorithms
from crypto_fpga.message import Message, padded, padded_bits
from crypto_fpga.model.compiled import compiled_digest
from crypto_fpga.model.interpreted import interpreted_digest
from host.verify.known_answers import shipped_vectors

pytestmark = pytest.mark.parametrize("algorithm", algorithms().values(), ids=algorithms())


def joined(algorithm, message):
    runs = list(padded(algorithm, message))
    assert [last for _, last in runs] == [False] * (len(runs) - 1) + [True]
    assert all(run and 8 * len(run) % algorithm.block_bits == 0 for run, _ in runs)
    return b"".join(run for run, _ in runs)


def test_padding_ignores_how_the_message_is_cut(algorithm):
    random = Random(algorithm.name)
    block = algorithm.block_bits // 8
    for size in [0, block, 2 * block, *(random.randrange(4 * block) for _ in range(20))]:
        data = random.randbytes(size)
        cuts = [0, *sorted(random.randint(0, size) for _ in range(4)), size]
        pieces = [data[start:end] for start, end in zip(cuts, cuts[1:])]
        whole = joined(algorithm, Message.of(data))
        assert joined(algorithm, Message(8 * size, pieces.copy)) == whole
        assert (whole.startswith(data) or algorithm.takes) and data in whole
        assert 8 * len(whole) == padded_bits(algorithm, 8 * size)


def test_the_padded_length_is_that_of_the_blocks_that_are_sent(algorithm):
    """cSHAKE without strings adds two more bits than with them, and those may need a block."""
    step = 1 if algorithm.partial_byte else 8
    for bits in range(algorithm.block_bits - 8, algorithm.block_bits + 1, step):
        message = Message.of(bytes(algorithm.block_bits // 8), bits)
        sent_bits = 8 * len(joined(algorithm, message))
        assert padded_bits(algorithm, message) == padded_bits(algorithm, bits) == sent_bits


def test_bits_past_the_length_are_ignored(algorithm):
    for used in range(1, 8) if algorithm.partial_byte else ():
        mask = 0xFF >> 8 - used if algorithm.partial_byte == "low" else 0xFF00 >> used & 0xFF
        dirty, clean = (Message.of(bytes([7, last]), 8 + used) for last in (0xFF, mask))
        assert joined(algorithm, dirty) == joined(algorithm, clean)
    assert joined(algorithm, Message.of(b"abc", 8)) == joined(algorithm, Message.of(b"a"))


def test_both_models_give_the_known_answers(algorithm):
    short, long = shipped_vectors(algorithm, long=True)
    for message, digest, *_ in short.vectors + long.vectors:
        assert compiled_digest(algorithm, message) == digest
    for message, digest, *_ in short.vectors[:3]:
        assert interpreted_digest(algorithm, message) == digest
