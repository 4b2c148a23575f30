"""Keccak's `best` and `fastest` behind hardware padding, against hashlib."""

import hashlib
from random import Random

import pytest

from boards.benches.ports import PortBench
from boards.benches.streams import NO_PAUSES, Pauses
from boards.cores import find_core
from crypto_fpga.message import Message
from crypto_fpga.top.axis import axis_design


def axis_bench(core):
    spec = find_core(core)
    return PortBench(axis_design(spec), spec)


@pytest.fixture(scope="module")
def fastest():
    return axis_bench("shake128:fastest")


@pytest.fixture(scope="module")
def best():
    return axis_bench("shake128:best")


@pytest.mark.parametrize("pauses", [NO_PAUSES, Pauses(0.3, longest=40)])
@pytest.mark.parametrize("architecture", ["best", "fastest"])
def test_a_message_and_its_output_may_end_anywhere_in_a_block(request, architecture, pauses):
    bench = request.getfixturevalue(architecture)
    chance = Random(1)
    cases = [(chance.randbytes(size), size + 1) for size in range(2 * 168 + 10)]
    messages = [Message.of(data).with_output(8 * wanted) for data, wanted in cases]

    digests = [result.digest for result in bench.results([messages], pauses)]

    assert digests == [hashlib.shake_128(data).digest(wanted) for data, wanted in cases]


@pytest.mark.parametrize("size, beats", [(0, 1), (8, 1), (9, 2), (64, 8), (160, 20), (167, 21)])
def test_padding_takes_no_cycles(fastest, size, beats):
    assert fastest.measure(Message.of(bytes(size))).total == beats + 24 + 4


def test_best_spends_no_cycle_between_blocks_of_the_largest_rate(best):
    short, long = (best.measure(Message.of(bytes(168 * blocks))).total for blocks in (2, 12))

    assert long - short == 10 * 24
