"""SIMD's transform defers its reductions, so it is checked where the sums are largest."""

from random import Random

import pytest

from crypto_fpga.algorithms.simd import ntt
from crypto_fpga.word import Word, constants


def by_definition(message, last):
    size = 2 * len(message)
    alpha = {128: 139, 256: 41}[size]
    terms = [*enumerate(message), (size - 1, 1), (size - 3, last)]
    return [sum(x * pow(alpha, i * j, 257) for j, x in terms) % 257 for i in range(size)]


@pytest.mark.parametrize("size", [64, 128])
@pytest.mark.parametrize("last", [0, 1])
@pytest.mark.parametrize("alphabet", [[0], [255], [0, 255], range(256)])
def test_the_passes_give_the_transform(size, last, alphabet):
    message = Random(1).choices(alphabet, k=size)
    x, y = constants(message, 8), [None] * 2 * size
    for k in range(ntt.PASSES):
        outputs = ntt.fft(ntt.lane_products(x, Word(k, 4), Word(last, 1)))
        y[k :: ntt.PASSES] = [int(output.reduced()) for output in outputs]
        x = ntt.next_pass(x)
    assert y == by_definition(message, last)


@pytest.mark.parametrize("offset", [0, 256, -1000])
def test_the_widest_residues_reduce(offset):
    for value in [*range(600), *range(2**15 - 600, 2**15)]:
        assert int(ntt.Residue(Word(value, 15), offset).reduced()) == (value + offset) % 257
