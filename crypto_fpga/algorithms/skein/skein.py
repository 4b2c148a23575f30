"""Skein's plain hash: UBI over the configuration, the message and the output (section 3.5)."""

from collections.abc import Sequence
from functools import cached_property

from crypto_fpga.algorithm import Algorithm, Context, Phase, State, scratch
from crypto_fpga.algorithms.skein.threefish import rounds, subkey, turn
from crypto_fpga.counters import bytes_in_block
from crypto_fpga.padding import append_one, fill
from crypto_fpga.word import Word, cat, constants, mux, pack, unpack

# The constant of the key schedule, the only change from version 1.2 to 1.3.
PARITY = {"1.2": 0x5555555555555555, "1.3": 0x1BD11BDAA9FC1A22}

# Types of block (table 6).
CONFIGURATION, MESSAGE, OUTPUT = 4, 48, 63
OUTPUT_BYTES = 8

# Bits of a phase's mode.
OPENING, OUTPUTTING = 1, 2

FLAG_BITS = 9
ONE, ZERO = Word(1, 1), Word(0, 1)


def flags(kind: int, first: Word = ONE, final: Word = ONE, bit_pad: Word = ZERO) -> Word:
    """The top bits of the tweak. With a position below 2^64, the rest of t1 is zero."""
    return cat(final, first, Word(kind, 6), bit_pad)


def message_flags(first: Word, last: Word, length: Word) -> Word:
    return flags(MESSAGE, first, last, last & ~length[:3].equals(0))


def tweak_word(position: Word, flag_bits: Word, has_t0: Word, has_t1: Word) -> Word:
    """t0, t1, or their XOR t2."""
    return position.when(has_t0) ^ cat(flag_bits.when(has_t1), Word(0, 64 - FLAG_BITS))


def tweak_pair(position: Word, flag_bits: Word, s: Word) -> list[Word]:
    """t(s mod 3) and t(s + 1 mod 3). Gating a fixed tweak takes less logic than turning it."""
    lacks = [s.lookup([n % 3 != left for n in range(1 << s.width)], 1) for left in range(3)]
    return [
        tweak_word(position, flag_bits, lacks[1], lacks[0]),
        tweak_word(position, flag_bits, lacks[0], lacks[2]),
    ]


class Skein(Algorithm):
    """State: Threefish's words `v`, its key `k`, `tweak` and subkey number `s`, and the block `m`.

    A step is four rounds and a subkey. In a block's first step the block replaces the rounds, and
    the key is v XOR m of the block before. That keeps the feed-forward off the longest path.
    """

    family = "Skein"
    needs_length = True
    rounds_per_step = 4

    def __init__(self, state_bits: int, digest_bits: int, release: str):
        self.block_bits, self.digest_bits = state_bits, digest_bits
        self.words = state_bits // 64
        self.rounds = 80 if state_bits == 1024 else 72
        self.parity = PARITY[release]
        is_finalist = release == "1.3"
        self.name = f"skein{state_bits}-{digest_bits}{'' if is_finalist else '-r2'}"
        stage = "finalist" if is_finalist else "round two"
        self.version = f"Skein-{state_bits}-{digest_bits}, {stage}: version {release}"

    def pad(self, tail: bytes, length_bits: int) -> bytes:
        if length_bits % 8:
            tail = append_one(tail, length_bits)
        return fill(tail if length_bits else b"\0", self.block_bits)

    @cached_property
    def iv(self) -> list[Word]:
        """The chain value after the configuration block (3.5.2)."""
        schema = int.from_bytes(b"SHA3\1", "little")
        block = constants([schema, self.digest_bits] + [0] * (self.words - 2), 64)
        key, v = constants([0] * self.words, 64), block
        for s in constants(range(self.rounds // 4 + 1), 5):
            tweak = tweak_pair(Word(32, 64), flags(CONFIGURATION), s)
            x = rounds(v, 4, ~s[0]) if int(s) else v
            v = [a + b for a, b in zip(x, subkey(key, tweak, s))]
            key = turn(key, self.parity)
        return [a ^ b for a, b in zip(v, block)]

    def initial(self) -> State:
        return {
            "v": self.iv,
            "m": constants([0] * self.words, 64),
            "k": scratch(self.words, 64),
            "tweak": [Word(0, 64), *scratch(1, FLAG_BITS)],
            "s": scratch(1, 5),
        }

    def block_phases(self) -> Sequence[Phase]:
        return self._ubi(0)

    def final_phases(self) -> Sequence[Phase]:
        return self._ubi(OUTPUTTING)

    def digest(self, state: State) -> Word:
        # The output block is zero, so it has no feed-forward.
        return pack(state["v"][: self.digest_bits // 64], "little")

    def _ubi(self, mode: int) -> Sequence[Phase]:
        return [
            Phase(self.step, after=self.keep_block, mode=mode | OPENING),
            Phase(self.step, self.rounds // self.rounds_per_step, mode=mode),
        ]

    def plaintext(self, at: Context) -> list[Word]:
        return [word.when(~at.mode[1]) for word in unpack(at.block, 64, "little")]

    def next_tweak(self, position: Word, at: Context) -> list[Word]:
        added = bytes_in_block(self.block_bits, at.first, at.last, at.length)
        return [
            mux(at.mode[1], Word(OUTPUT_BYTES, 64), position + added.resize(64)),
            mux(at.mode[1], flags(OUTPUT), message_flags(at.first, at.last, at.length)),
        ]

    def step(self, state: State, at: Context) -> State:
        # Of the unrolled copies of this step, only the first can open a block.
        opening = at.mode[0] & ~at.index[0]

        def opened(new: Sequence[Word], old: Sequence[Word]) -> list[Word]:
            return [mux(opening, *pair) for pair in zip(new, old)]

        key = opened([a ^ b for a, b in zip(state["v"], state["m"])], state["k"])
        position, flag_bits = opened(self.next_tweak(state["tweak"][0], at), state["tweak"])
        s = state["s"][0].when(~opening)
        x = opened(self.plaintext(at), rounds(state["v"], self.rounds_per_step, at.index))
        # Where a step is fewer than four rounds, only some steps end with a subkey.
        steps = 4 // self.rounds_per_step
        injects = opening | at.index[: steps.bit_length() - 1].equals(steps - 1)
        added = subkey(key, tweak_pair(position, flag_bits, s), s)
        return {
            "v": [a + b.when(injects) for a, b in zip(x, added)],
            "k": [mux(injects, *pair) for pair in zip(turn(key, self.parity), state["k"])],
            "tweak": [position, flag_bits],
            "s": [s + injects.resize(s.width)],
        }

    def keep_block(self, state: State, at: Context) -> State:
        return {"m": self.plaintext(at)}
