"""JH's S-box and linear layers in 23 four-input LUTs for each pair of elements, three deep.

An S-box does not give its four output bits, but four sums of them. These are chosen so that each
bit after L is the sum of only three, which leaves its LUT an input for the message. Each sum is one
LUT of the S-box's inputs and a few shared helper LUTs. The helpers' tables are no part of
JH: they came from a search with a SAT solver, and any others for which the sums exist would serve.
The sums' tables follow from the S-box. `test_jh.py` checks the network for every input.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations

from crypto_fpga.algorithms.jh import permutation as e8
from crypto_fpga.word import Word, cat, constants, xor

Signals = dict[str, Word]
INPUTS = ("c", "x0", "x1", "x2", "x3")


@dataclass(frozen=True)
class Network:
    """One S-box.

    helpers : For each, its inputs and its truth table. The first input is an index's top bit.
    sums    : For each, the output bits that it adds up, and its inputs.
    """

    helpers: Mapping[str, tuple[str, int]]
    sums: Mapping[tuple[int, ...], str]

    def first_level(self, x: Sequence[Word], c: Word) -> Signals:
        given = dict(zip(INPUTS, [c, *x]))
        return given | {
            name: lut(table, [given[each] for each in inputs.split()])
            for name, (inputs, table) in self.helpers.items()
        }

    def second_level(self, signals: Signals) -> list[Word]:
        return [
            lut(self._table(bits), [signals[each] for each in inputs.split()])
            for bits, inputs in self.sums.items()
        ]

    def _table(self, bits: tuple[int, ...]) -> int:
        # Words whose 32 bits are the 32 cases.
        c, *x = constants([0xFFFF0000, 0xFF00FF00, 0xF0F0F0F0, 0xCCCCCCCC, 0xAAAAAAAA], 32)
        signals, outputs = self.first_level(x, c), e8.sbox(x, c)
        inputs = [signals[each] for each in self.sums[bits].split()]
        wanted = xor(*(outputs[bit] for bit in bits))
        ones = {int(cat(*(w[case] for w in inputs))) for case in range(32) if int(wanted[case])}
        table = sum(1 << index for index in ones)
        assert int(lut(table, inputs)) == int(wanted), f"{self.sums[bits]} do not give {bits}"
        return table


EVEN = Network(
    helpers={
        "p": ("c x0 x1 x2", 0xF768),
        "q": ("c x0 x1 x2", 0x87D2),
        "r": ("c x0 x2 x3", 0x2D32),
        "s": ("c x0 x1 x3", 0x9692),
    },
    sums={(0,): "x1 x2 x3 q", (0, 1): "x1 x2 p s", (2,): "c x2 q s", (1, 3): "x1 x3 p r"},
)
ODD = Network(
    helpers={
        "p": ("x0 x1 x2 x3", 0xD3AC),
        "q": ("x0 x1 x2 x3", 0xF18A),
        "r": ("x0 x1 x2 x3", 0x4936),
    },
    sums={(0,): "c x2 x3 q", (1,): "c x1 q r", (2,): "c x2 p r", (0, 3): "c x0 x2 p"},
)


def lut(table: int, inputs: Sequence[Word]) -> Word:
    """The function with that truth table, of each column of the inputs' bits."""
    first, *others = inputs
    half = 1 << len(others)
    low, change = table % (1 << half), (table ^ table >> half) % (1 << half)
    if not others:
        return Word(-low, first.width) ^ (first & -change)
    return lut(low, others) ^ (first & lut(change, others))


def first_level(planes: Sequence[Word], constant: Word) -> list[Signals]:
    """The inputs and helpers of the even and of the odd S-boxes."""
    even, odd = constant.split(planes[0].width)
    return [EVEN.first_level(planes[0::2], even), ODD.first_level(planes[1::2], odd)]


def second_level(signals: Sequence[Signals]) -> list[Word]:
    """The eight sums."""
    return [*EVEN.second_level(signals[0]), *ODD.second_level(signals[1])]


def mix(sums: Sequence[Word]) -> list[Word]:
    """The planes after L."""
    return [xor(*(sums[i] for i in terms)) for terms in _terms()]


@cache
def _terms() -> list[tuple[int, ...]]:
    """Which sums make each plane. L is linear, so follow one marker bit for each of its inputs."""
    markers = constants((1 << plane for plane in range(8)), 8)
    sums = [
        xor(*(markers[2 * bit + odd] for bit in bits))
        for odd, network in enumerate((EVEN, ODD))
        for bits in network.sums
    ]
    choices = (terms for count in (2, 3) for terms in combinations(range(8), count))
    by_value = {int(xor(*(sums[i] for i in terms))): terms for terms in choices}
    return [by_value[int(plane)] for plane in e8.mix(markers)]
