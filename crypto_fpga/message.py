"""Messages of any bit length, and their padded form. A long one is never held in memory."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from crypto_fpga.hash_function import HashFunction
from crypto_fpga.keying import Envelope, Keying, typed_hex
from protocol.errors import InputError

MAX_MESSAGE_BYTES = 16 << 30
MAX_OUTPUT_BYTES = 16 << 20
CHUNK_BYTES = 1 << 16
_BARE = Envelope()


@dataclass(frozen=True)
class Message:
    """`bits` bits. `read` gives their bytes, in pieces of any size, each time it is called.

    A partial last byte keeps its bits where the algorithm says (`HashFunction.partial_byte`).
    `output_bits` is the length of digest to ask for; by default the algorithm's `digest_bits`.
    `keying` takes the place of the algorithm's own.
    """

    bits: int
    read: Callable[[], Iterable[bytes]]
    output_bits: int | None = None
    keying: Keying | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.bits <= 8 * MAX_MESSAGE_BYTES:
            raise InputError(
                f"A message has from 0 bits to {MAX_MESSAGE_BYTES >> 30} GiB, not {self.bits} bits."
            )
        if self.output_bits is not None and not 0 < self.output_bits <= 8 * MAX_OUTPUT_BYTES:
            raise InputError(
                f"An output has from 1 bit to {MAX_OUTPUT_BYTES >> 20} MiB, "
                f"not {self.output_bits} bits."
            )

    @staticmethod
    def of(data: bytes, bits: int | None = None) -> Message:
        """`data`, or its first `bits` bits."""
        require_bytes(data, "message")
        bits = _checked_bits(bits, len(data))
        wanted = data[: (bits + 7) // 8]
        return Message(bits, lambda: _pieces(wanted))

    @staticmethod
    def from_hex(digits: str, bits: int | None = None) -> Message:
        try:
            data = typed_hex(digits)
        except ValueError:
            raise InputError(
                f"{digits[:40]!r} is not hex. Give two digits for each byte, like 616263."
            ) from None
        return Message.of(data, bits)

    @staticmethod
    def repeated(text: bytes, times: int) -> Message:
        def read() -> Iterator[bytes]:
            per_chunk = max(CHUNK_BYTES // max(len(text), 1), 1)
            for done in range(0, times if text else 0, per_chunk):
                yield text * min(per_chunk, times - done)

        return Message(8 * len(text) * times, read)

    @staticmethod
    def from_file(path: Path, bits: int | None = None) -> Message:
        """A file's contents, or their first `bits` bits."""
        try:
            with path.open("rb") as stream:
                size = path.stat().st_size
                if not path.is_file() or size == 0:
                    # A pipe can be read only once and a kernel file has no size: hold these whole.
                    return Message.from_stream(stream.read, bits)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
        length = _checked_bits(bits, size)

        def read() -> Iterator[bytes]:
            left = (length + 7) // 8
            with path.open("rb") as stream:
                while left:
                    chunk = stream.read(min(left, CHUNK_BYTES))
                    if not chunk:
                        raise InputError(f"{path} shrank while it was read. Hash a copy of it.")
                    left -= len(chunk)
                    yield chunk

        return Message(length, read)

    @staticmethod
    def from_stream(read: Callable[[int], bytes], bits: int | None = None) -> Message:
        limit = 256 << 20
        data = read(limit + 1)
        if len(data) > limit:
            raise InputError(f"A pipe may carry {limit >> 20} MiB. Save the message as a file.")
        return Message.of(data, bits)

    def with_output(self, output_bits: int | None) -> Message:
        """The same message, asking for so many bits of an extendable output."""
        return replace(self, output_bits=output_bits)

    def with_keying(self, keying: Keying | None) -> Message:
        return replace(self, keying=keying)

    def to_bytes(self) -> bytes:
        return b"".join(self.read())


def require_bytes(data: object, what: str) -> None:
    if isinstance(data, str):
        raise InputError(f'A {what} is bytes, not text. Pass bytes, like b"abc" or text.encode().')


def output_bits(algorithm: HashFunction, message: Message) -> int:
    """The length of the message's digest. Only an extendable output has a choice."""
    wanted = message.output_bits or algorithm.digest_bits
    if wanted != algorithm.digest_bits and algorithm.output_block_bits is None:
        raise InputError(
            f"{algorithm.name} gives {algorithm.digest_bits} bits, not {wanted}: its output does "
            "not extend. Try shake128, shake256 or ascon-xof128."
        )
    return wanted


def output_blocks(algorithm: HashFunction, bits: int) -> int:
    """The output blocks that `bits` bits of output come from. A fixed digest is one."""
    return -(-bits // algorithm.offered_bits)


def cut_output(algorithm: HashFunction, output: bytes, bits: int) -> bytes:
    """The first `bits` bits of `output`, in whole bytes."""
    return first_bits(output, bits, algorithm.partial_output_byte or algorithm.partial_byte)


def first_bits(data: bytes, bits: int, partial_byte: str | None) -> bytes:
    """`data` cut to `bits` bits, with the unused bits of a partial last byte cleared."""
    whole, used = divmod(bits, 8)
    if not used:
        return data[:whole]
    mask = 0xFF >> 8 - used if partial_byte == "low" else 0xFF << 8 - used
    return data[:whole] + bytes([data[whole] & mask])


def envelope(algorithm: HashFunction, message: Message) -> Envelope:
    """What the function adds to this message before it pads."""
    if message.keying is None and not algorithm.takes:
        return _BARE
    keying = algorithm.keying if message.keying is None else message.keying
    if refusal := algorithm.keying_refusal(keying):
        raise InputError(f"Cannot hash that: {refusal}.")
    return algorithm.envelope(keying, output_bits(algorithm, message))


def absorbed(algorithm: HashFunction, message: Message) -> Message:
    """The message in its `envelope`: what is padded, and what a core that pads is sent."""
    before, after, _ = envelope(algorithm, message)
    if not (before or after):
        return message
    used = message.bits % 8

    def read() -> Iterator[bytes]:
        yield before
        last = b""
        for chunk in filter(None, message.read()):
            yield last + chunk[:-1]
            last = chunk[-1:]
        if used and after:
            # It goes on from the message's last bit. Such functions fill a byte from the bottom.
            joined = last[0] % (1 << used) | int.from_bytes(after, "little") << used
            yield joined.to_bytes(1 + len(after), "little")
        else:
            yield last + after

    return Message(message.bits + 8 * len(before + after), read, message.output_bits)


def padding_refusal(algorithm: HashFunction, message: Message) -> str | None:
    """Why hardware that pads as `algorithm.pad` does cannot hash this message."""
    if envelope(algorithm, message).pad is None:
        return None
    names = " or ".join(algorithm.takes).replace("_", " ")
    return f"With this {names}, {algorithm.name} pads otherwise than its hardware does."


def padded(algorithm: HashFunction, message: Message) -> Iterator[tuple[bytes, bool]]:
    """The padded message as runs of whole blocks, each with whether it is the last run."""
    pad = envelope(algorithm, message).pad or algorithm.pad
    spare_bits = -message.bits % 8
    if spare_bits and algorithm.partial_byte is None:
        raise InputError(f"{algorithm.name} takes whole bytes, not {message.bits} bits.")
    message, block_bytes = absorbed(algorithm, message), algorithm.block_bits // 8
    held = b""
    for chunk in message.read():
        # The newest chunk stays back: only the end shows which run is the last.
        whole = len(held) - len(held) % block_bytes if chunk else 0
        if whole:
            yield held[:whole], False
        held = held[whole:] + chunk
    held = first_bits(held, 8 * len(held) - spare_bits, algorithm.partial_byte)
    whole = len(held) - (message.bits % algorithm.block_bits + 7) // 8
    yield held[:whole] + pad(held[whole:], message.bits), True


def padded_bits(algorithm: HashFunction, message: Message | int) -> int:
    """The length after padding of a message, or of any of so many bits."""
    if isinstance(message, int):
        bits, added = message, envelope(algorithm, Message.of(b""))
    else:
        bits, added = message.bits, envelope(algorithm, message)
    bits += 8 * (len(added.before) + len(added.after))
    pad, tail_bits = added.pad or algorithm.pad, bits % algorithm.block_bits
    return bits - tail_bits + 8 * len(pad(bytes((tail_bits + 7) // 8), bits))


def _pieces(data: bytes) -> list[bytes]:
    return [data[start : start + CHUNK_BYTES] for start in range(0, len(data), CHUNK_BYTES)]


def _checked_bits(bits: int | None, size: int) -> int:
    if bits is not None and not 0 <= bits <= 8 * size:
        raise InputError(f"Cannot take {bits} bits from a message of {8 * size} bits.")
    return 8 * size if bits is None else bits
