"""JH's S-box and linear layers in two levels of LUTs.

An S-box does not give its four output bits, but four sums of them. These are chosen so that each
bit after L is the sum of only three, which leaves its LUT an input for the message. Of all such
choices, this one has the most bits that are the sum of only two.
"""

from collections.abc import Sequence
from functools import cache, partial
from itertools import combinations

from crypto_fpga.algorithms.jh import permutation as e8
from crypto_fpga.gateware.wide_lut import apart, lut
from crypto_fpga.word import Word, constants, xor

# For the even and for the odd S-boxes, the output bits that each sum adds up.
SUMS = (((0,), (1,), (0, 2), (0, 1, 3)), ((0,), (1,), (2,), (0, 3)))


def substitute(planes: Sequence[Word], selector: int) -> list[Word]:
    """The four even and the four odd sums, each one LUT. All elements take S0, or all take S1."""

    def sum_of(bits: Sequence[int], *x: Word) -> Word:
        outputs = e8.sbox(x, Word(-selector, x[0].width))
        return xor(*(outputs[bit] for bit in bits))

    return [
        lut(partial(sum_of, bits), *planes[odd::2])
        for odd, sums in enumerate(SUMS)
        for bits in sums
    ]


def mix(sums: Sequence[Word]) -> list[Word]:
    """The planes after L."""
    return [xor(*(apart(sums[i]) for i in terms)) for terms in plane_terms()]


@cache
def plane_terms() -> list[tuple[int, ...]]:
    """Which sums make each plane. L is linear, so follow one marker bit for each of its inputs."""
    markers = constants((1 << plane for plane in range(8)), 8)
    sums = [
        xor(*(markers[2 * bit + odd] for bit in bits))
        for odd, own_sums in enumerate(SUMS)
        for bits in own_sums
    ]
    choices = (terms for count in (2, 3) for terms in combinations(range(8), count))
    by_value = {int(xor(*(sums[i] for i in terms))): terms for terms in choices}
    return [by_value[int(plane)] for plane in e8.mix(markers)]
