"""Ascon's hash and its extendable output, as in NIST SP 800-232 and as in version 1.2.

The two versions have one permutation, and differ in byte order and initial value.
"""

from collections.abc import Sequence
from functools import cache
from typing import Literal

from crypto_fpga.algorithm import Algorithm, Context, Phase, State, scratch
from crypto_fpga.keying import Envelope, Keying
from crypto_fpga.padding import fill
from crypto_fpga.word import ByteOrder, Word, cat, constants, pack, unpack, xor

WORD_BITS = 64
ROUNDS = 12
MAX_CUSTOMISATION_BYTES = 256
ROTATIONS = ((19, 28), (61, 39), (1, 6), (10, 17), (7, 41))


def substitute(s: Sequence[Word]) -> list[Word]:
    """The S-box on all 64 columns: Keccak's χ between two affine maps."""
    a = [s[0] ^ s[4], s[1], s[2] ^ s[1], s[3], s[4] ^ s[3]]
    b = [a[i] ^ (~a[(i + 1) % 5] & a[(i + 2) % 5]) for i in range(5)]
    return [b[0] ^ b[4], b[1] ^ b[0], ~b[2], b[3] ^ b[2], b[4]]


def permutation_round(s: Sequence[Word], index: Word) -> list[Word]:
    count = index.resize(4)
    constant = cat(~count, count).resize(WORD_BITS)
    substituted = substitute([s[0], s[1], s[2] ^ constant, s[3], s[4]])
    return [xor(x, x.rotr(a), x.rotr(b)) for x, (a, b) in zip(substituted, ROTATIONS)]


@cache
def initial_words(iv: int) -> tuple[Word, ...]:
    s = constants([iv, 0, 0, 0, 0], WORD_BITS)
    for index in range(ROUNDS):
        s = permutation_round(s, Word(index, 4))
    return tuple(s)


class Ascon(Algorithm):
    """The sponge. State: the five words `s`, of which the first is the rate."""

    family = "Ascon"
    block_bits = WORD_BITS
    digest_bits = 4 * WORD_BITS
    partial_byte = None
    byte_order: ByteOrder = "little"
    # Encodes the variant, its rounds, its digest size and its rate.
    iv: int

    def pad(self, tail: bytes, length_bits: int) -> bytes:
        one = b"\x01" if self.byte_order == "little" else b"\x80"
        return fill(tail + one, self.block_bits)

    def sponge_state(self) -> bytes:
        words = self.initial()["s"]
        return b"".join(int(word).to_bytes(WORD_BITS // 8, self.byte_order) for word in words)

    def initial(self) -> State:
        return {"s": list(initial_words(self.iv))}

    def block_phases(self) -> Sequence[Phase]:
        return [Phase(self.round, ROUNDS, before=self.absorb)]

    def absorb(self, state: State, at: Context) -> State:
        rate, *capacity = state["s"]
        [word] = unpack(at.block, WORD_BITS, self.byte_order)
        return {"s": [rate ^ word, *capacity]}

    def round(self, state: State, at: Context) -> State:
        return {"s": permutation_round(state["s"], at.index)}


class AsconHash(Ascon):
    """Keeps the digest words that were `squeezed` before the last permutation."""

    name = "ascon-hash256"
    version = "Ascon-Hash256, SP 800-232"
    iv = 0x0000080100CC0002

    def initial(self) -> State:
        return super().initial() | {"squeezed": scratch(3, WORD_BITS)}

    def final_phases(self) -> Sequence[Phase]:
        return [Phase(self.round, ROUNDS, before=self.squeeze)] * 3

    def digest(self, state: State) -> Word:
        return pack([*state["squeezed"], state["s"][0]], self.byte_order)

    def squeeze(self, state: State, at: Context) -> State:
        return {"squeezed": [*state["squeezed"][1:], state["s"][0]]}


class AsconXof(Ascon):
    """Each permutation gives one word of output."""

    name = "ascon-xof128"
    version = "Ascon-XOF128, SP 800-232"
    iv = 0x0000080000CC0003
    output_block_bits = WORD_BITS
    partial_output_byte: Literal["high", "low"] = "low"

    def squeeze_phases(self) -> Sequence[Phase]:
        return [Phase(self.round, ROUNDS)]

    def digest(self, state: State) -> Word:
        return pack(state["s"][:1], self.byte_order)


class AsconCxof(AsconXof):
    """The customisation string, after its length and with its own padding, precedes the message."""

    name = "ascon-cxof128"
    version = "Ascon-CXOF128, SP 800-232"
    iv = 0x0000080000CC0004
    takes = ("customisation",)

    def keying_refusal(self, keying: Keying) -> str | None:
        if len(keying.customisation or b"") > MAX_CUSTOMISATION_BYTES:
            return f"the customisation string has at most {MAX_CUSTOMISATION_BYTES} bytes"
        return super().keying_refusal(keying)

    def envelope(self, keying: Keying, output_bits: int) -> Envelope:
        string = keying.customisation or b""
        bits = 8 * len(string)
        return Envelope(bits.to_bytes(WORD_BITS // 8, "little") + self.pad(string, bits))


class AsconHashV12(AsconHash):
    name = "ascon-hash-v12"
    version = "Ascon-Hash, version 1.2"
    iv = 0x00400C0000000100
    byte_order = "big"


class AsconXofV12(AsconXof):
    name = "ascon-xof-v12"
    version = "Ascon-Xof, version 1.2"
    iv = 0x00400C0000000000
    byte_order = "big"
    partial_output_byte = "high"
