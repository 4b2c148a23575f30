"""SHAKE's derivatives: cSHAKE and KMAC (SP 800-185), and TurboSHAKE (RFC 9861).

The host encodes the key and the strings as part of the message, so SHAKE's cores compute them.
"""

from copy import copy

from crypto_fpga.algorithm import Context, State
from crypto_fpga.algorithms.keccak import permutation as f
from crypto_fpga.algorithms.keccak.keccak import Shake
from crypto_fpga.keying import Envelope, Keying
from crypto_fpga.padding import fill
from protocol.errors import InputError


def left_encode(number: int) -> bytes:
    """The number after a count of its bytes (2.3.1)."""
    digits = number.to_bytes(max((number.bit_length() + 7) // 8, 1))
    return bytes([len(digits)]) + digits


def right_encode(number: int) -> bytes:
    encoded = left_encode(number)
    return encoded[1:] + encoded[:1]


def encode_string(data: bytes, bits: int | None = None) -> bytes:
    return left_encode(8 * len(data) if bits is None else bits) + data


class Derived(Shake):
    hashlib_name: str | None

    def __init__(self, security_bits: int, title: str, standard: str):
        super().__init__(security_bits)
        self.name = f"{title.lower()}{security_bits}"
        self.version = f"{title}{security_bits}, {standard}"
        self.hashlib_name = None

    def padded_with(self, suffix: int) -> Envelope:
        """The bare message, followed by other bits than this function's own."""
        other = copy(self)
        other.suffix = suffix
        return Envelope(pad=other.pad)


class CShake(Derived):
    """The bits 00 follow the message, and a block with the two strings comes before it (3.3)."""

    suffix = 0b100
    takes: tuple[str, ...] = ("customisation", "function_name")

    def __init__(self, security_bits: int, title: str = "cSHAKE"):
        super().__init__(security_bits, title, "SP 800-185")

    def envelope(self, keying: Keying, output_bits: int) -> Envelope:
        strings = keying.function_name or b"", keying.customisation or b""
        if not any(strings):
            return self.padded_with(Shake.suffix)
        return Envelope(self.bytepad(b"".join(map(encode_string, strings))))

    def bytepad(self, data: bytes) -> bytes:
        return fill(left_encode(self.block_bits // 8) + data, self.block_bits)


class Kmac(CShake):
    """cSHAKE of the key's block, the message and the output's length (4.3)."""

    takes = ("key", "customisation", "xof", "key_bits")

    def __init__(self, security_bits: int):
        super().__init__(security_bits, "KMAC")

    def envelope(self, keying: Keying, output_bits: int) -> Envelope:
        strings = super().envelope(keying._replace(function_name=b"KMAC"), output_bits).before
        key = self.bytepad(encode_string(keying.key or b"", keying.key_bits))
        return Envelope(strings + key, right_encode(0 if keying.xof else output_bits))


class TurboShake(Derived):
    """SHAKE with the last 12 rounds. Its domain byte takes the place of the suffix."""

    rounds = 12
    partial_byte = None  # type: ignore[assignment]
    takes = ("domain",)

    def __init__(self, security_bits: int):
        super().__init__(security_bits, "TurboSHAKE", "RFC 9861")

    def envelope(self, keying: Keying, output_bits: int) -> Envelope:
        if keying.domain in (None, self.suffix):
            return Envelope()
        if not 0x01 <= keying.domain <= 0x7F:
            raise InputError(f"The domain byte of {self.name} runs from 01 to 7f.")
        return self.padded_with(keying.domain)

    def round(self, state: State, at: Context) -> State:
        constant = at.index.lookup(f.round_constants()[-self.rounds :], f.LANE_BITS)
        return {"a": f.whole_round(state["a"], constant)}
