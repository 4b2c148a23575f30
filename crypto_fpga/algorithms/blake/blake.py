"""BLAKE (SHA-3 proposal, versions 1.3 and 1.4), without salt, and what it shares with BLAKE2."""

from collections.abc import Sequence
from functools import cache

from crypto_fpga.algorithm import Algorithm, Context, Phase, State, scratch
from crypto_fpga.algorithms.sha2.sha2 import prime_roots
from crypto_fpga.counters import BitCounter
from crypto_fpga.padding import append_one, fill
from crypto_fpga.word import ByteOrder, Word, constants, pack, select

# The order in which each round reads the message words, one hexadecimal digit a word.
SIGMA = tuple(
    tuple(int(digit, 16) for digit in row)
    for row in (
        "0123456789abcdef",
        "ea489fd61c02b753",
        "b8c052fdae367194",
        "7931dcbe265a40f8",
        "905724afe1bc683d",
        "2c6a0b834d75fe19",
        "c51fed4a0763928b",
        "db7ec13950f4862a",
        "6fe9b308c2d714a5",
        "a2847615fb9e3cd0",
    )
)
# The rotations of d and of b in each half of G.
Rotations = tuple[tuple[int, int], tuple[int, int]]
ROTATIONS: dict[int, Rotations] = {32: ((16, 12), (8, 7)), 64: ((32, 25), (16, 11))}
NOT_LAST = Word(0, 1)


@cache
def pi_words(bits: int) -> tuple[int, ...]:
    """The constants c: the first sixteen words of the fraction of π, by Machin's formula."""
    guard = 32
    one = 1 << (16 * bits + guard)

    def arccot(x: int) -> int:
        return sum((-1) ** (n // 2) * (one // x**n // n) for n in range(1, 8 * bits, 2))

    fraction = Word((16 * arccot(5) - 4 * arccot(239)) >> guard, 16 * bits)
    return tuple(int(word) for word in fraction.split(bits))


def half_g(
    column: Sequence[Word], addend: Word, second: Word, rotations: Rotations | None = None
) -> list[Word]:
    """The first or the `second` half of G, which differ only in their `rotations`.

    Those are BLAKE's for the word size, unless given.
    """
    a, b, c, d = column
    turns_d, turns_b = zip(*rotations or ROTATIONS[a.width])
    a = (a + addend) + b
    d = select(second, list(map((d ^ a).rotr, turns_d)))
    c = c + d
    return [a, select(second, list(map((b ^ c).rotr, turns_b))), c, d]


def g(
    column: Sequence[Word], addends: Sequence[Word], rotations: Rotations | None = None
) -> list[Word]:
    halfway = half_g(column, addends[0], Word(0, 1), rotations)
    return half_g(halfway, addends[1], Word(1, 1), rotations)


def turn_rows(v: Sequence[Word], by: int) -> list[Word]:
    """Turn row r left by `r * by` words: 1 makes the diagonals columns, and -1 undoes that."""
    return [v[4 * row + (i + row * by) % 4] for row in range(4) for i in range(4)]


def join_columns(columns: Sequence[Sequence[Word]]) -> list[Word]:
    return [word for row in zip(*columns) for word in row]


def chain(h: Sequence[Word], v: Sequence[Word]) -> list[Word]:
    return [h[i] ^ v[i] ^ v[i + 8] for i in range(8)]


class BlakeBase(Algorithm):
    """State: the chain value `h`, the working matrix `v` by rows, and the message words `m`.

    A step is half a round: four G functions, on the columns or on the diagonals.
    """

    family = "BLAKE"
    needs_length = True
    byte_order: ByteOrder

    def __init__(self, name: str, version: str, word_bits: int, rounds: int):
        self.name, self.version = name, version
        self.word_bits, self.rounds = word_bits, rounds
        self.block_bits = 16 * word_bits
        self.digest_bits = 8 * word_bits
        self.rotations = ROTATIONS[word_bits]

    @property
    def iv(self) -> list[Word]:
        return constants(prime_roots(2, 8, self.word_bits), self.word_bits)

    def initial(self) -> State:
        return {"h": self.iv, "v": scratch(16, self.word_bits), "m": scratch(16, self.word_bits)}

    def block_phases(self) -> Sequence[Phase]:
        return [Phase(self.load), Phase(self.half_round, 2 * self.rounds, after=self.finalise)]

    def digest(self, state: State) -> Word:
        return pack(state["h"], self.byte_order)

    def schedule(self) -> list[tuple[int, int]]:
        """For each half of each G of a block: the message word that it adds, and the constant."""
        raise NotImplementedError

    def lower_rows(self, count: Word, last: Word = NOT_LAST) -> list[Word]:
        """The rows c and d at the start of a block, after which `count` message bits are in."""
        raise NotImplementedError

    def load(self, state: State, at: Context) -> State:
        raise NotImplementedError

    def addends(self, m: Sequence[Word], step: Word, count: int) -> list[Word]:
        """Entries of the schedule, for a core that uses `count` of them in each step."""
        schedule = self.schedule()
        return [self.addend(m, step, schedule[i::count]) for i in range(count)]

    def addend(self, m: Sequence[Word], step: Word, entries: Sequence[tuple[int, int]]) -> Word:
        numbers, masks = zip(*entries)
        # No position of a round reads all sixteen words, so the multiplexer can be smaller.
        used = sorted(set(numbers))
        choice = step.lookup([used.index(number) for number in numbers], 4)
        return select(choice, [m[number] for number in used]) ^ step.lookup(masks, self.word_bits)

    def half_round(self, state: State, at: Context) -> State:
        addends = self.addends(state["m"], at.index, 8)
        v = join_columns(
            [g(state["v"][i::4], addends[2 * i : 2 * i + 2], self.rotations) for i in range(4)]
        )
        return {"v": self.realign(v, at.index[0])}

    def realign(self, v: Sequence[Word], was_diagonal: Word) -> list[Word]:
        return [select(was_diagonal, pair) for pair in zip(turn_rows(v, 1), turn_rows(v, -1))]

    def finalise(self, state: State, at: Context) -> State:
        return {"h": chain(state["h"], state["v"])}


class Blake(BlakeBase):
    """The SHA-3 candidate. The final round's tweak added rounds and changed the names."""

    byte_order = "big"

    @property
    def counter(self) -> BitCounter:
        return BitCounter(self.block_bits)

    def pad(self, tail: bytes, length_bits: int) -> bytes:
        length = length_bits.to_bytes(self.word_bits // 4)
        data = append_one(tail, length_bits)
        # A second 1 bit precedes the length, in the byte of the first unless that is full.
        if length_bits % 8 == 7:
            data += b"\0"
        data = fill(data, self.block_bits, length)[: -len(length)]
        return data[:-1] + bytes([data[-1] | 1]) + length

    def initial(self) -> State:
        return super().initial() | self.counter.initial()

    def schedule(self) -> list[tuple[int, int]]:
        c = pi_words(self.word_bits)
        rows = [SIGMA[number % 10] for number in range(self.rounds)]
        return [(row[i], c[row[i ^ 1]]) for row in rows for i in range(16)]

    def lower_rows(self, count: Word, last: Word = NOT_LAST) -> list[Word]:
        c = constants(pi_words(self.word_bits), self.word_bits)
        high, low = count.resize(2 * self.word_bits).split(self.word_bits)
        return [*c[:4], c[4] ^ low, c[5] ^ low, c[6] ^ high, c[7] ^ high]

    def load(self, state: State, at: Context) -> State:
        v = [*state["h"], *self.lower_rows(self.counter.value(state, at))]
        return {"v": v, "m": at.block.split(self.word_bits)} | self.counter.advance(state, at)
