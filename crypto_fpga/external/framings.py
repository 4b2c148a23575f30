"""The words that a user's core is sent. The host adds all headers, to keep the core bare."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import lcm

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
from protocol.errors import InputError
from protocol.link import LENGTH_BITS, WORD_BYTES

# What the gateware around a core may be told about a message, and in how many bits. `size` is the
# length in bits of what the core is sent: the message, or the padded message.
SIDEBAND_BITS = {"size": 48, "length": LENGTH_BITS, "output_bytes": 32}


def quantities(length_bits: int, output_bytes: int) -> dict[str, int]:
    """The lengths that a port, a header or a register may be given, by name."""
    return {
        "length": length_bits,
        "length_bytes": (length_bits + 7) // 8,
        "output_bits": 8 * output_bytes,
        "output_bytes": output_bytes,
    }


def in_runs(pieces: Iterable[bytes], size: int, extra: int = 0) -> Runs:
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
        self._require_fit(message)
        return super().request(message)

    def _require_fit(self, message: Message) -> None:
        if refusal := self.refusal(message):
            raise InputError(refusal)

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
        body_words = -(-self.size(message) // (8 * self.port_bytes))
        return self.header_bytes // self.port_bytes + body_words

    def words(self, message: Message) -> Runs:
        """Each run is whole words, and an even number of bytes unless it is the last."""
        self._require_fit(message)
        run_bytes = self.entry_bytes * max(CHUNK_BYTES // self.entry_bytes, 1)
        return in_runs(self._pieces(message), run_bytes)

    def request(self, message: Message) -> Runs:
        """For a link, on which each burst ends like a message, with `eom`."""
        self._require_fit(message)
        values = self.sidebands(message).items()
        ahead = b"".join(value.to_bytes(SIDEBAND_BITS[name] // 8) for name, value in values)
        for run, closes in self._bursts(message) if self.burst_bytes else self.words(message):
            yield ahead + run, closes
            ahead = b""

    def _bursts(self, message: Message) -> Runs:
        header_bytes = self.header_bytes + -self.header_bytes % self.entry_bytes
        runs = in_runs(self._pieces(message), self.burst_bytes, header_bytes)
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
