"""Packets of mixed sizes through a core, hashed or authenticated with HMAC."""

import hmac
import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self, cast

from crypto_fpga.hash_function import HashFunction
from crypto_fpga.message import Message
from crypto_fpga.model import model_digest
from host.checker import Checker
from host.measurement import InARow, Measurement
from host.verify.chains import hmac_block_bytes, hmac_pads
from host.verify.known_answers import sample_message
from protocol.errors import InputError, WrongDigestError

MAX_PACKET_BYTES = 1 << 24
MAX_MIX_SIZES = 10_000
MAX_MIX_BYTES = 1 << 27
MAX_COUNT = 1e15


@dataclass(frozen=True)
class Mix:
    """`packets` pairs each size in bytes with how often it occurs: a count or a share.

    `file` is the absolute path of the file that it came from, if any.
    """

    name: str
    packets: tuple[tuple[int, float], ...]
    hmac: bool = False
    file: str | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        sizes, counts = [size for size, _ in self.packets], [count for _, count in self.packets]
        if len(sizes) > MAX_MIX_SIZES or sum(sizes) > MAX_MIX_BYTES:
            raise InputError(
                f"{self.name}: a mix has at most {MAX_MIX_SIZES} sizes, "
                f"which add up to at most {MAX_MIX_BYTES >> 20} MiB."
            )
        if not all(0 <= size <= MAX_PACKET_BYTES for size in sizes):
            raise InputError(f"{self.name}: a packet has from 0 to {MAX_PACKET_BYTES} bytes.")
        if not all(0 <= count <= MAX_COUNT for count in counts) or not any(counts):
            raise InputError(f"{self.name}: counts run from 0 to {MAX_COUNT:g}, not all of them 0.")

    @property
    def title(self) -> str:
        return f"HMAC, {self.name}" if self.hmac else self.name

    @property
    def checksum(self) -> str:
        packets = [(size, float(count)) for size, count in self.packets]
        return f"{zlib.crc32(repr(packets).encode()):08x}"

    def with_hmac(self) -> Self:
        return replace(self, hmac=True)


# The simple Internet mix, in IP packet sizes.
IMIX = Mix("IMIX", ((40, 7), (576, 4), (1500, 1)))


@dataclass(frozen=True)
class Traffic:
    """The mean packet of a mix. With HMAC, padded bits and cycles are those of both hashes."""

    mix: Mix
    payload_bits: float
    padded_bits: float
    total_cycles: float
    core_cycles: float | None


def parse_packets(text: str) -> list[Mix]:
    """A mix for each item of a list like `40,576,imix`."""
    mixes = []
    for item in text.lower().replace(",", " ").split():
        if item == "imix":
            mixes.append(IMIX)
        elif item.isdecimal() and len(item) < 20:
            mixes.append(Mix(f"{int(item)} bytes", ((int(item), 1),)))
        else:
            raise InputError(f"{item[:40]!r} is not a size in bytes, or `imix`. Try 40,576,imix.")
    return mixes


def measure_traffic(checker: Checker, mix: Mix, output_bits: int | None = None) -> Traffic:
    """Measure a packet of each size, and weigh the counters by how often it occurs."""
    packets = [sample_message(8 * size).to_bytes() for size, _ in mix.packets]
    messages = (Message.of(packet).with_output(output_bits) for packet in packets)
    passes = _hmac(checker, packets) if mix.hmac else [list(checker.hash_in_a_row(messages))]
    counts = [count for _, count in mix.packets]

    def mean(values: Sequence[float | None]) -> float:
        return math.fsum(n * (value or 0) for n, value in zip(counts, values)) / math.fsum(counts)

    core = sum(mean([row.core for _, row in hashes]) for hashes in passes)
    is_counted = all(row.core is not None for hashes in passes for _, row in hashes)
    return Traffic(
        mix,
        payload_bits=mean([8 * len(packet) for packet in packets]),
        padded_bits=sum(mean([each.padded_bits for each, _ in hashes]) for hashes in passes),
        total_cycles=sum(mean([row.total for _, row in hashes]) for hashes in passes),
        core_cycles=core if is_counted else None,
    )


def _hmac(checker: Checker, packets: list[bytes]) -> list[list[tuple[Measurement, InARow]]]:
    """The inner and the outer hash of each packet. The link cannot restore a keyed state."""
    algorithm = checker.algorithm
    key = sample_message(algorithm.digest_bits, "key").to_bytes()
    inner_pad, outer_pad = hmac_pads(algorithm, key)
    # The outer hash has to wait for the inner digest.
    inner = list(checker.hash_in_a_row((inner_pad + packet for packet in packets), in_turn=True))
    outer = list(checker.hash_in_a_row(outer_pad + each.digest for each, _ in inner))
    # `hmac` cannot ask `hashlib` for a length of extendable output.
    known = None if algorithm.output_block_bits else algorithm.hashlib_name
    reference = known or cast(Any, partial(_ModelHash, algorithm))
    for packet, (tag, _) in zip(packets, outer):
        if tag.digest != hmac.new(key, packet, reference).digest():
            raise WrongDigestError(
                f"The HMAC of {len(packet)} bytes through {checker.setup.core} is not Python's."
            )
    return [inner, outer]


class _ModelHash:
    """The software model, with as much of a `hashlib` object as the `hmac` module uses."""

    def __init__(self, algorithm: HashFunction, data: bytes = b""):
        self.algorithm, self.data = algorithm, data
        self.digest_size = algorithm.digest_bits // 8
        self.block_size = hmac_block_bytes(algorithm)

    def update(self, data: bytes) -> None:
        self.data += data

    def copy(self) -> "_ModelHash":
        return _ModelHash(self.algorithm, self.data)

    def digest(self) -> bytes:
        return model_digest(self.algorithm, Message.of(self.data))
