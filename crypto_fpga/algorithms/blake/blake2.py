"""BLAKE2s and BLAKE2b (RFC 7693), without key, salt or personalisation."""

from crypto_fpga.algorithm import Context, State
from crypto_fpga.algorithms.blake.blake import NOT_LAST, SIGMA, BlakeBase
from crypto_fpga.counters import bytes_in_block
from crypto_fpga.padding import fill
from crypto_fpga.word import Word, cat, unpack

# Enough for any message whose length in bits fits the link's length field.
COUNTER_BITS = 64


class Blake2(BlakeBase):
    """Counts bytes in `t`, flags the last block, and adds no constants to the message."""

    byte_order = "little"
    partial_byte = None

    def pad(self, tail: bytes, length_bits: int) -> bytes:
        return fill(tail if length_bits else b"\0", self.block_bits)

    def initial(self) -> State:
        # The parameter block: depth 1, fan-out 1, no key, and the digest's bytes.
        first, *others = self.iv
        h = [first ^ (0x01010000 | self.digest_bits // 8), *others]
        return super().initial() | {"h": h, "t": [Word(0, COUNTER_BITS)]}

    def schedule(self) -> list[tuple[int, int]]:
        rows = [SIGMA[number % len(SIGMA)] for number in range(self.rounds)]
        return [(number, 0) for row in rows for number in row]

    def lower_rows(self, count: Word, last: Word = NOT_LAST) -> list[Word]:
        high, low = count[3:].resize(2 * self.word_bits).split(self.word_bits)
        iv, flag = self.iv, Word(-1, self.word_bits).when(last)
        return [*iv[:4], iv[4] ^ low, iv[5] ^ high, iv[6] ^ flag, iv[7]]

    def load(self, state: State, at: Context) -> State:
        added = bytes_in_block(self.block_bits, at.first, at.last, at.length)
        t = state["t"][0] + added.resize(COUNTER_BITS)
        v = [*state["h"], *self.lower_rows(cat(t, Word(0, 3)), at.last)]
        return {"v": v, "m": unpack(at.block, self.word_bits, "little"), "t": [t]}


class Blake2s(Blake2):
    hashlib_name = "blake2s"

    def __init__(self) -> None:
        super().__init__("blake2s256", "BLAKE2s-256, RFC 7693", word_bits=32, rounds=10)


class Blake2b(Blake2):
    hashlib_name = "blake2b"

    def __init__(self) -> None:
        super().__init__("blake2b512", "BLAKE2b-512, RFC 7693", word_bits=64, rounds=12)
        self.rotations = ((32, 24), (16, 63))
