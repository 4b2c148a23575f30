"""The bytes that a core is sent for a message, and where the digest stands in its reply."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Self

from crypto_fpga.hash_function import HashFunction
from crypto_fpga.message import Message, cut_output, output_bits, output_blocks, padded
from protocol.link import LENGTH_BITS

# Runs of bytes, each with whether it is the last. Only the last may have an odd length.
Runs = Iterator[tuple[bytes, bool]]


@dataclass(frozen=True)
class Framing:
    """The length if the core wants it, then the padded message. The reply is the digest.

    message_swap, digest_swap : The core has each group of this many bytes in reverse order.
    output_bits               : The length of an extendable output; see `for_message`.
    """

    algorithm: HashFunction = field(repr=False)
    sends_length: bool
    message_swap: int = 1
    digest_swap: int = 1
    output_bits: int | None = field(default=None, repr=False, kw_only=True)

    def for_message(self, message: Message) -> Self:
        """The same framing, with the reply that `message` asks for."""
        bits = output_bits(self.algorithm, message)
        return self if bits == self.digest_bits else replace(self, output_bits=bits)

    @property
    def digest_bits(self) -> int:
        return self.output_bits or self.algorithm.digest_bits

    @property
    def digest_bytes(self) -> int:
        return (self.digest_bits + 7) // 8

    @property
    def reply_header(self) -> bytes:
        """What comes before the digest."""
        return b""

    @property
    def reply_bytes(self) -> int:
        """The reply up to the end of its digest."""
        return -(-self.digest_bytes // self.digest_swap) * self.digest_swap

    @property
    def further_bytes(self) -> int:
        """The output before its last block. While it is fetched, a further block is wanted."""
        blocks = output_blocks(self.algorithm, self.digest_bits)
        return (blocks - 1) * self.algorithm.offered_bits // 8

    @property
    def status_bytes(self) -> int:
        """What follows, and must be taken before the next message unless the core is reset."""
        return 0

    def header(self, message: Message) -> bytes:
        return message.bits.to_bytes(LENGTH_BITS // 8) if self.sends_length else b""

    def blocks(self, message: Message) -> Runs:
        for run, last in padded(self.algorithm, message):
            yield swapped(run, self.message_swap), last

    def request(self, message: Message) -> Runs:
        header = self.header(message)
        for run, last in self.blocks(message):
            yield header + run, last
            header = b""

    def digest(self, reply: bytes) -> bytes:
        in_order = swapped(reply[: self.reply_bytes], self.digest_swap)
        return cut_output(self.algorithm, in_order, self.digest_bits)


def swapped(data: bytes, group: int) -> bytes:
    """`data` with each `group` of bytes in reverse order."""
    if group == 1:
        return data
    return b"".join(data[start : start + group][::-1] for start in range(0, len(data), group))
