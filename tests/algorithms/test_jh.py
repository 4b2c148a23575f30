"""What is special to JH. The figures are from Athanasiou et al. and the specification."""

import pytest

from boards.cores import find_core
from crypto_fpga.algorithms.jh import lut_round
from crypto_fpga.algorithms.jh import permutation as e8
from crypto_fpga.catalog import find_algorithm
from crypto_fpga.top.core import core_design
from crypto_fpga.word import Word, cat
from host import Checker
from host.verify import verify

S0 = [9, 0, 4, 11, 13, 12, 3, 15, 1, 10, 2, 6, 7, 5, 8, 14]
S1 = [3, 12, 6, 13, 5, 7, 1, 9, 15, 2, 0, 4, 11, 10, 14, 8]
SIZES = ["jh224", "jh256", "jh384", "jh512"]


@pytest.mark.parametrize("selector, table", [(0, S0), (1, S1)])
def test_bit_sliced_sbox_is_the_published_table(selector, table):
    assert [int(cat(*e8.sbox(Word(x, 4).split(1), Word(selector, 1)))) for x in range(16)] == table


@pytest.mark.parametrize("selector", [0, 1])
def test_the_two_levels_of_luts_are_the_s_boxes_and_l_for_every_input(selector):
    """Two elements make 256 cases, each in one bit of the planes."""
    planes = [Word(sum((case >> n & 1) << case for case in range(256)), 256) for n in range(8)]
    constant = Word(-selector, 512)

    found = lut_round.mix(lut_round.substitute(planes, selector))

    assert list(map(int, found)) == list(map(int, e8.mix(e8.substitute(planes, constant))))


@pytest.mark.parametrize("width", [8, 32, 128])
def test_unshuffle_takes_every_other_bit(width):
    for bit in range(width):
        bits = Word(1 << bit, width).split(1)
        assert int(e8.unshuffle(cat(*bits))) == int(cat(*bits[0::2], *bits[1::2]))


@pytest.mark.parametrize("bits, blocks", [(0, 1), (1, 2), (383, 2), (511, 2)])
def test_padding_adds_at_least_a_block(bits, blocks):
    assert len(find_algorithm("jh256").pad(bytes(-(-bits // 8)), bits)) == 64 * blocks


@pytest.mark.parametrize("name", ["any-size", pytest.param("athanasiou", marks=pytest.mark.full)])
def test_one_design_computes_all_four_digest_sizes(name):
    cores = [f"{size}:{name}" for size in SIZES]
    assert core_design(find_core(cores[0])) == core_design(find_core(cores[-1]))
    for core in cores:
        with Checker(core) as checker:
            verdict = verify(checker)
        assert verdict.passed >= 30 and verdict.failed == 0
