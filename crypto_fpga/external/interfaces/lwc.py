"""`lwc`: the NIST lightweight hardware API."""

from collections.abc import Collection, Iterator
from typing import Any

from crypto_fpga.external.framings import MAX_SEGMENT_BYTES, LwcFraming, UserFraming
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
from crypto_fpga.message import Message


class Lwc(Interface):
    name = "lwc"
    channels = Channels("pdi_data", "do_data", ("pdi_ready",), ("do_valid",))
    adapter = "crypto_fpga.external.adapters.words:FifoPorts"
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
