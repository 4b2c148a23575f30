"""The words that each interface is sent. The host adds all headers, to keep the core bare."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import lcm

from crypto_fpga.external.header import Header
from crypto_fpga.interfaces.framing import Framing, Runs, swapped
from crypto_fpga.message import (
    CHUNK_BYTES,
    Message,
    absorbed,
    first_bits,
    output_bits,
    padded,
    padded_bits,
    padding_refusal,
)
from protocol.errors import BoardError, InputError
from protocol.link import LENGTH_BITS, WORD_BYTES

# What the gateware around a core may be told about a message, and in how many bits. `size` is the
# length in bits of what the core is sent: the message, or the padded message.
SIDEBAND_BITS = {"size": 48, "length": LENGTH_BITS, "output_bytes": 32}

# The top four bits of the lightweight API's instruction and of its segment headers.
HASH_INSTRUCTION, HASH_MESSAGE, HASH_VALUE = 0x8, 0x7, 0x9
# End of input, end of type, last.
FINAL_SEGMENT = 0b111
SEGMENT_HEADER_BYTES = 4
MAX_SEGMENT_BYTES = 0xFFFF


def quantities(length_bits: int, output_bytes: int) -> dict[str, int]:
    """The lengths that a port, a header or a register may be given, by name."""
    return {
        "length": length_bits,
        "length_bytes": (length_bits + 7) // 8,
        "output_bits": 8 * output_bytes,
        "output_bytes": output_bytes,
    }


def _cut(pieces: Iterable[bytes], size: int, extra: int = 0) -> Runs:
    """The same bytes in runs of `size`, the first with `extra` more, and the last with the rest."""
    held = bytearray()
    for piece in pieces:
        held += piece
        while len(held) > size + extra:
            yield bytes(held[: size + extra]), False
            del held[: size + extra]
            extra = 0
    yield bytes(held), True


@dataclass(frozen=True, kw_only=True)
class UserFraming(Framing):
    """`limits`: for some `quantities`, the highest value that the core can be given, and why."""

    pads: bool = False
    whole_bytes: bool = False
    limits: tuple[tuple[str, int, str], ...] = ()

    def refusal(self, message: Message) -> str | None:
        """Why the core cannot be given this message."""
        if self.whole_bytes and message.bits % 8:
            return f"The core takes whole bytes, not {message.bits} bits."
        if self.pads and (refusal := padding_refusal(self.algorithm, message)):
            return refusal
        values = self._quantities(message)
        for name, most, reason in self.limits:
            if values[name] > most:
                what = "output" if name.startswith("output") else "message"
                unit = "bytes" if name.endswith("bytes") else "bits"
                return f"The {what} has {values[name]} {unit}, and the limit is {most}: {reason}."
        return None

    def request(self, message: Message) -> Runs:
        if refusal := self.refusal(message):
            raise InputError(refusal)
        return super().request(message)

    def _quantities(self, message: Message) -> dict[str, int]:
        output_bytes = (output_bits(self.algorithm, message) + 7) // 8
        return quantities(self._bare(message).bits, output_bytes)

    def _bare(self, message: Message) -> Message:
        return absorbed(self.algorithm, message)


@dataclass(frozen=True, kw_only=True)
class WordFraming(UserFraming):
    """Words for the core's own port, and side-band values for the gateware around it.

    On a link the side-band values go first, and the words follow.

    burst_bytes : The most that a link collects for the core, apart from a header.
    """

    port_bytes: int
    sideband_names: tuple[str, ...] = ()
    burst_bytes: int = 0
    filler: bytes = b"\0"

    @property
    def entry_bytes(self) -> int:
        """The least that is whole words of both the core and a link."""
        return lcm(WORD_BYTES, self.port_bytes)

    @property
    def header_bytes(self) -> int:
        """What the core is sent before the message."""
        return 0

    def sidebands(self, message: Message) -> dict[str, int]:
        values = self._quantities(message) | {"size": self.size(message)}
        return {name: values[name] for name in self.sideband_names}

    def size(self, message: Message) -> int:
        return self._bare(message).bits if self.pads else padded_bits(self.algorithm, message)

    def word_count(self, message: Message) -> int:
        return self.header_bytes // self.port_bytes + -(
            -self.size(message) // (8 * self.port_bytes)
        )

    def words(self, message: Message) -> Runs:
        """Each run is whole words, and an even number of bytes unless it is the last."""
        if refusal := self.refusal(message):
            raise InputError(refusal)
        return _cut(
            self._pieces(message), self.entry_bytes * max(CHUNK_BYTES // self.entry_bytes, 1)
        )

    def request(self, message: Message) -> Runs:
        """For a link, on which each burst ends like a message, with `eom`."""
        if refusal := self.refusal(message):
            raise InputError(refusal)
        values = self.sidebands(message).items()
        ahead = b"".join(value.to_bytes(SIDEBAND_BITS[name] // 8) for name, value in values)
        for run, closes in self._bursts(message) if self.burst_bytes else self.words(message):
            yield ahead + run, closes
            ahead = b""

    def _bursts(self, message: Message) -> Runs:
        header_bytes = self.header_bytes + -self.header_bytes % self.entry_bytes
        runs = _cut(self._pieces(message), self.burst_bytes, header_bytes)
        return ((run, True) for run, _ in runs)

    def _pieces(self, message: Message) -> Iterator[bytes]:
        return self._body(message, self.word_count(message) * self.port_bytes - self.header_bytes)

    def _body(self, message: Message, size: int) -> Iterator[bytes]:
        """The message, padded unless the core pads, and the `filler` up to `size` bytes."""
        runs = (run for run, _ in padded(self.algorithm, message))
        chunks = self._bare(message).read() if self.pads else runs
        held, sent = b"", 0
        for chunk in chunks:
            whole = max(len(held) - 1, 0) // self.port_bytes * self.port_bytes
            yield swapped(held[:whole], self.message_swap)
            held, sent = held[whole:] + chunk, sent + whole
        held = first_bits(held, self.size(message) - 8 * sent, self.algorithm.partial_byte)
        yield swapped(held.ljust(size - sent, self.filler), self.message_swap)


@dataclass(frozen=True, kw_only=True)
class UnitFraming(WordFraming):
    """The message in units, which are words or blocks, with no header.

    full_last   : The last unit may be full. If not, an empty one follows a full one.
    granularity : The core can be told the message's end only at a multiple of so many bits.
    """

    unit_bytes: int
    full_last: bool = True
    granularity: int = 1
    takes_empty: bool = True

    def refusal(self, message: Message) -> str | None:
        if refusal := super().refusal(message):
            return refusal
        if self.size(message) % self.granularity:
            return (
                f"The core has no input for the size of a last word, so it takes whole "
                f"{self.granularity}-bit words, not {self.size(message)} bits."
            )
        if not (self.takes_empty or self.size(message)):
            return "The core's ports cannot express the empty message."
        return None

    def word_count(self, message: Message) -> int:
        """The gateware waits for a word, so even the empty message has one."""
        units = max(self.size(message) - self.full_last, 0) // (8 * self.unit_bytes) + 1
        return units * self.unit_bytes // self.port_bytes


@dataclass(frozen=True, kw_only=True)
class LaneFraming(UnitFraming):
    """For a `block` core that does not pad, which a link feeds as it does a built-in core."""

    def request(self, message: Message) -> Runs:
        return UserFraming.request(self, message)


@dataclass(frozen=True, kw_only=True)
class GmuFraming(WordFraming):
    """One segment: a header, and the message.

    Without `fields` the header is the second round's: the padded length with bit 0 set for "last",
    and then the length.
    """

    fields: Header | None = None
    mode: int = 0

    @property
    def header_bytes(self) -> int:
        return self.port_bytes * (1 if self.fields else 2)

    def refusal(self, message: Message) -> str | None:
        if not self.fields and self.size(message) >> 8 * self.port_bytes:
            return f"A {8 * self.port_bytes}-bit header cannot announce {self.size(message)} bits."
        return super().refusal(message)

    def _pieces(self, message: Message) -> Iterator[bytes]:
        words = [self.size(message) | 1, self._bare(message).bits]
        if self.fields:
            values = self._quantities(message) | {"last": 1, "mode": self.mode}
            word_bits = 8 * self.port_bytes
            words = [sum(values[each.name] << each.place(word_bits).start for each in self.fields)]
        yield b"".join(word.to_bytes(self.port_bytes) for word in words)
        yield from super()._pieces(message)


@dataclass(frozen=True, kw_only=True)
class LwcFraming(WordFraming):
    """An instruction, then the unpadded message in segments. A header and a status word frame the
    digest."""

    pads: bool = True
    whole_bytes: bool = True

    @property
    def header_bytes(self) -> int:
        return self.port_bytes + SEGMENT_HEADER_BYTES

    @property
    def reply_bytes(self) -> int:
        return SEGMENT_HEADER_BYTES + super().reply_bytes

    @property
    def status_bytes(self) -> int:
        return self.port_bytes

    @property
    def reply_header(self) -> bytes:
        return (HASH_VALUE << 28 | 3 << 24 | self.digest_bytes).to_bytes(SEGMENT_HEADER_BYTES)

    def digest(self, reply: bytes) -> bytes:
        header, size = reply[:SEGMENT_HEADER_BYTES], self.digest_bytes
        announced = int.from_bytes(header[2:])
        fits = announced >= size if self.algorithm.output_block_bits else announced == size
        if header[0] >> 4 != HASH_VALUE or not fits:
            raise BoardError(
                f"The core's reply starts with {header.hex()}, "
                f"where the header of a hash value is {self.reply_header.hex()}."
            )
        return super().digest(reply[SEGMENT_HEADER_BYTES : self.reply_bytes])

    def _pieces(self, message: Message) -> Iterator[bytes]:
        yield (HASH_INSTRUCTION << 8 * self.port_bytes - 4).to_bytes(self.port_bytes)
        for data, last in self._segments(message):
            header = HASH_MESSAGE << 28 | FINAL_SEGMENT * last << 24 | len(data)
            yield header.to_bytes(SEGMENT_HEADER_BYTES)
            yield swapped(data + bytes(-len(data) % self.port_bytes), self.message_swap)

    def _segments(self, message: Message) -> Iterator[tuple[bytes, bool]]:
        """Every segment but the last holds whole blocks."""
        size = MAX_SEGMENT_BYTES - MAX_SEGMENT_BYTES % (self.algorithm.block_bits // 8)
        return _cut(self._bare(message).read(), size)
