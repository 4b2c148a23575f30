"""An algorithm's padding of whole bytes, in the form that hardware needs, found from its `pad`.

So the padding is written once, and a core pads exactly as the host does.
"""

from dataclasses import dataclass
from typing import Literal

from crypto_fpga.hash_function import HashFunction
from protocol.errors import InputError

COUNT_BYTES = 8
# A number of blocks whose bytes show where a count stands, and in which order.
_TELLING_BLOCKS = 0x0102_0305_07


@dataclass(frozen=True)
class PaddingRule:
    """The message, `marker`, zeros, and over the last bytes of the last block a trailer.

    least   : Bytes that are always added. The empty message gets a block in any case.
    trailer : Its constant bits. It may share a byte with the marker.
    counts  : What else the trailer holds: the message's bits, or the padded message's blocks.
    places  : Where each byte of that count stands, the lowest first, in bytes from the end.
    """

    block_bytes: int
    least: int
    marker: bytes
    trailer: int
    counts: Literal["bits", "blocks"] | None = None
    places: tuple[int, ...] = ()

    @property
    def bytes_before_count(self) -> int:
        """The fewest that stand between the message and the count."""
        return self.least - 1 - max(self.places, default=-1)

    def padded_bytes(self, size: int) -> int:
        return max(-(-(size + self.least) // self.block_bytes), 1) * self.block_bytes

    def count(self, size: int) -> int:
        return 8 * size if self.counts == "bits" else self.padded_bytes(size) // self.block_bytes

    def padding(self, size: int) -> bytes:
        """What follows a message of `size` bytes."""
        added = self.padded_bytes(size) - size
        count = self.count(size).to_bytes(COUNT_BYTES, "little")
        end = self.trailer | sum(byte << 8 * place for byte, place in zip(count, self.places))
        return (int.from_bytes(self.marker.ljust(added, b"\0")) | end).to_bytes(added)


def padding_rule(algorithm: HashFunction) -> PaddingRule:
    """The rule that agrees with `pad` on every length of last block, in short and long messages."""
    block = algorithm.block_bits // 8

    def padding(size: int) -> bytes:
        return algorithm.pad(bytes(size % block), 8 * size)[size % block :]

    least = min(len(padding(size)) for size in range(block, 2 * block))
    # Nothing is counted in the padding of the empty message but its one block.
    empty, long = padding(0), _TELLING_BLOCKS * block
    marker = empty.split(b"\0")[0][:least]
    sizes = [start + tail for start in (0, long, 0xF7 * long) for tail in range(block)]
    for counts, places in _possible_counts(len(empty)):
        bare = PaddingRule(block, least, marker, 0, counts, places)
        if counts and bytes(padding(long)[-1 - at] for at in places) != _count_bytes(bare, long):
            continue
        trailer = int.from_bytes(empty) ^ int.from_bytes(bare.padding(0))
        rule = PaddingRule(block, least, marker, trailer, counts, places)
        if trailer >> 8 * least == 0 and all(rule.padding(n) == padding(n) for n in sizes):
            return rule
    raise InputError(
        f"{algorithm.name} cannot be padded in hardware: that takes a marker, zeros, and a trailer "
        "of constants and one count. Use the scope `fifo`, in which the host pads."
    )


def _possible_counts(room: int) -> list[tuple[Literal["bits", "blocks"] | None, tuple[int, ...]]]:
    fields = [tuple(range(low, low + COUNT_BYTES)) for low in range(room - COUNT_BYTES + 1)]
    orders = [places for field in fields for places in (field, field[::-1])]
    return [(None, ()), *(("bits", at) for at in orders), *(("blocks", at) for at in orders)]


def _count_bytes(rule: PaddingRule, size: int) -> bytes:
    return rule.count(size).to_bytes(COUNT_BYTES, "little")
