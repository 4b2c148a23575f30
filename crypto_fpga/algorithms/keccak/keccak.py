"""The sponge on Keccak-f[1600]. Its versions differ in their padding and their rate."""

from collections.abc import Sequence
from copy import copy

from crypto_fpga.algorithm import Algorithm, Context, Phase, State
from crypto_fpga.algorithms.keccak import permutation as f
from crypto_fpga.algorithms.keccak.permutation import LANE_BITS, LANES, ROUNDS
from crypto_fpga.padding import fill
from crypto_fpga.word import Word, constants, pack, unpack


def add_block(a: Sequence[Word], block: Word) -> list[Word]:
    lanes = unpack(block, LANE_BITS, "little")
    return [*(old ^ new for old, new in zip(a, lanes)), *a[len(lanes) :]]


class Keccak(Algorithm):
    """The finalist. State: the 25 lanes `a`."""

    family = "Keccak"
    # The bits that follow the message, the first one lowest. The last opens the padding.
    suffix = 0b1
    rounds = ROUNDS

    def __init__(self, digest_bits: int):
        self.digest_bits = digest_bits
        self.block_bits = LANES * LANE_BITS - 2 * digest_bits
        self.name = f"keccak{digest_bits}"
        self.version = f"Keccak-{digest_bits}, final round"

    def pad(self, tail: bytes, length_bits: int) -> bytes:
        bits, count = self.append_suffix(tail, length_bits)
        size = (count // self.block_bits + 1) * self.block_bits
        return (bits | 1 << (size - 1)).to_bytes(size // 8, "little")

    def append_suffix(self, tail: bytes, length_bits: int) -> tuple[int, int]:
        """The bits of `tail` and `suffix` as a little-endian number, and how many they are."""
        unused = -length_bits % 8
        if unused and self.partial_byte == "high":
            tail = tail[:-1] + bytes([tail[-1] >> unused])
        count = 8 * len(tail) - unused
        bits = int.from_bytes(tail, "little") | self.suffix << count
        return bits, bits.bit_length()

    def sponge_state(self) -> bytes:
        return bytes(LANES * LANE_BITS // 8)

    def with_rate(self, block_bits: int) -> "Keccak | None":
        """In whole lanes, with room for a fixed digest and a capacity."""
        least = LANE_BITS if self.output_block_bits else self.digest_bits
        if block_bits % LANE_BITS or not least <= block_bits < LANES * LANE_BITS:
            return None
        other = copy(self)
        other.block_bits, other.hashlib_name, other.has_trusted_model = block_bits, None, True
        other.output_block_bits = self.output_block_bits and block_bits
        other.name = f"{self.name}-rate{block_bits}"
        other.version = f"{self.version}, but at the rate {block_bits}"
        return other

    def initial(self) -> State:
        return {"a": constants([0] * LANES, LANE_BITS)}

    def block_phases(self) -> Sequence[Phase]:
        return [Phase(self.round, self.rounds, before=self.absorb)]

    def digest(self, state: State) -> Word:
        return pack(state["a"], "little")[-self.offered_bits :]

    def absorb(self, state: State, at: Context) -> State:
        return {"a": add_block(state["a"], at.block)}

    def round(self, state: State, at: Context) -> State:
        return {"a": f.whole_round(state["a"], f.round_constant(at.index))}


class Sha3(Keccak):
    """FIPS 202 appends the bits 01 to the message (6.1)."""

    suffix = 0b110
    partial_byte = partial_output_byte = "low"

    def __init__(self, digest_bits: int):
        super().__init__(digest_bits)
        self.name = f"sha3-{digest_bits}"
        self.hashlib_name = f"sha3_{digest_bits}"
        self.version = f"SHA3-{digest_bits}, FIPS 202"


class Shake(Sha3):
    """FIPS 202 appends the bits 1111 (6.2). Each permutation gives a block of output."""

    suffix = 0b11111

    def __init__(self, security_bits: int):
        # The rate is that of a digest of so many bits. The default output is twice as long, which
        # is the least that resists collisions at this strength.
        super().__init__(security_bits)
        self.digest_bits = 2 * security_bits
        self.output_block_bits = self.block_bits
        self.name = f"shake{security_bits}"
        self.hashlib_name = f"shake_{security_bits}"
        self.version = f"SHAKE{security_bits}, FIPS 202"

    def squeeze_phases(self) -> Sequence[Phase]:
        return [Phase(self.round, self.rounds)]


class KeccakRoundTwo(Keccak):
    """Round two pads to a byte, then adds the digest's and the block's size in bytes, and a 1."""

    def __init__(self, digest_bits: int):
        super().__init__(digest_bits)
        self.name = f"keccak{digest_bits}-r2"
        self.version = f"Keccak-{digest_bits}, round two"

    def pad(self, tail: bytes, length_bits: int) -> bytes:
        bits, count = self.append_suffix(tail, length_bits)
        sizes = bytes([self.digest_bits // 8, self.block_bits // 8, 1])
        return fill(bits.to_bytes((count + 7) // 8, "little") + sizes, self.block_bits)
