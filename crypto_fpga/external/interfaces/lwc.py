"""`lwc`: the NIST lightweight hardware API."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from crypto_fpga.external.framings import UserFraming, WordFraming, in_runs
from crypto_fpga.external.interfaces.interface import (
    Cycles,
    Interface,
    Limit,
    Problems,
    Wired,
    held,
    word_keys,
)
from crypto_fpga.external.roles import OUTPUT_LENGTH_ROLES, OUTPUT_LENGTHS, Channels, Role
from crypto_fpga.external.steps import Program
from crypto_fpga.hash_function import HashFunction
from crypto_fpga.interfaces.framing import swapped
from crypto_fpga.message import Message
from protocol.errors import BoardError

# The top four bits of the lightweight API's instruction and of its segment headers.
HASH_INSTRUCTION, HASH_MESSAGE, HASH_VALUE = 0x8, 0x7, 0x9
# End of input, end of type, last.
FINAL_SEGMENT = 0b111
SEGMENT_HEADER_BYTES = 4
MAX_SEGMENT_BYTES = 0xFFFF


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
            header = HASH_MESSAGE << 28 | (FINAL_SEGMENT if last else 0) << 24 | len(data)
            yield header.to_bytes(SEGMENT_HEADER_BYTES)
            yield swapped(data + bytes(-len(data) % self.port_bytes), self.message_swap)

    def _segments(self, message: Message) -> Iterator[tuple[bytes, bool]]:
        """Every segment but the last holds whole blocks."""
        size = MAX_SEGMENT_BYTES - MAX_SEGMENT_BYTES % (self.algorithm.block_bits // 8)
        return in_runs(self._bare(message).read(), size)


class Lwc(Interface):
    name = "lwc"
    channels = Channels("pdi_data", "do_data", ("pdi_ready",), ("do_valid",))
    adapter = "crypto_fpga.external.adapters.headed:LwcPorts"
    # The key channel, which a hash does not use.
    tied_low = ("sdi_data", "sdi_valid")

    def pads_by_default(
        self, ports: Collection[str], options: dict[str, Any], program: Program
    ) -> bool:
        return True

    def own_roles(self, algorithm: HashFunction) -> list[Role]:
        return [
            Role("pdi_data", True, (8, 16, 32)),
            Role("pdi_valid", True),
            Role("pdi_ready", False),
            Role("do_data", False, (8, 16, 32)),
            Role("do_valid", False),
            Role("do_ready", True),
            *OUTPUT_LENGTHS,
        ]

    def framing(self, core: Wired) -> UserFraming:
        # A header keeps its byte order, so the host turns the rest round, and not wires.
        return LwcFraming(core.algorithm, False, *core.swaps, **word_keys(core))

    def limits(self, core: Wired) -> Iterator[Limit]:
        yield from super().limits(core)
        if core.algorithm.output_block_bits and core.has(*OUTPUT_LENGTH_ROLES):
            yield "output_bytes", MAX_SEGMENT_BYTES, "the reply is one segment"
        elif core.algorithm.output_block_bits:
            yield "output_bits", core.algorithm.digest_bits, "the core has no input `output_bytes`"

    def needs_reset(self, core: Wired) -> bool:
        # Headers are not shared, and only a reset shows the gateware where one begins.
        return super().needs_reset(core) or bool(core.manifest.masking.input_shares)

    def broken_rules(self, core: Wired, message: Message, cycles: Cycles) -> Problems:
        return held(cycles, "do_valid", "do_ready", "do_data")
