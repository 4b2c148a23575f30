"""The wires between the two FPGAs, and their timing.

The crypto FPGA runs on the inverted clock, so an answer to a request that the control FPGA makes
on one edge is back by its next edge. Every mode follows one rule: the control FPGA holds `load`
(with `idata`) or `fetch` until it sees `ack`, and then moves on to the next word.
"""

from enum import StrEnum
from typing import NamedTuple

WORD_BITS = 16
WORD_BYTES = WORD_BITS // 8

# A core that needs the message length gets it once, before the first block, high word first.
LENGTH_BITS = 64

# During `init`, these low bits of `idata` choose among the variants of a core.
VARIANT_BITS = 3
# A masked core stirs the words of a message with this variant into its generator.
SEEDING_VARIANT, SEED_BYTES = 7, 32


class Wire(NamedTuple):
    name: str
    width: int
    to_core: bool


# The clock travels beside these. `busy` is optional.
WIRES = (
    Wire("rst_n", 1, to_core=True),
    Wire("init", 1, to_core=True),
    Wire("load", 1, to_core=True),
    Wire("fetch", 1, to_core=True),
    Wire("eom", 1, to_core=True),
    Wire("idata", WORD_BITS, to_core=True),
    Wire("ack", 1, to_core=False),
    Wire("busy", 1, to_core=False),
    Wire("odata", WORD_BITS, to_core=False),
)

# The wires as a Migen `Record` layout.
LAYOUT = [(wire.name, wire.width) for wire in WIRES]


class Conductor(NamedTuple):
    """One bit of a `Wire`: what takes a pin at each end."""

    wire: Wire
    bit: int

    def __str__(self) -> str:
        return self.wire.name if self.wire.width == 1 else f"{self.wire.name}[{self.bit}]"


CONDUCTORS = {
    str(each): each
    for each in (Conductor(wire, bit) for wire in WIRES for bit in range(wire.width))
}

# While `rst_n` is low, each output of the crypto FPGA is the XOR of these two inputs, with or
# without a clock. So a stuck input differs from a stuck output, and a bad wire can be named.
_STROBES = ("init", "load", "fetch", "eom")
MIRROR = {"ack": ("init", "load"), "busy": ("fetch", "eom")} | {
    f"odata[{bit}]": (f"idata[{bit}]", _STROBES[(bit + bit // 4) % 4]) for bit in range(WORD_BITS)
}


class Link(StrEnum):
    """How fast the crypto FPGA acknowledges words. `ports` is the core alone, with no link."""

    CLASSIC = "classic"
    TWO_CYCLE = "two-cycle"
    STREAM = "stream"
    PORTS = "ports"

    @property
    def cycles_per_word(self) -> int:
        return {Link.CLASSIC: 3, Link.TWO_CYCLE: 2, Link.STREAM: 1}[self]

    @property
    def overlaps(self) -> bool:
        """Whether the next block loads while the core works."""
        return self is Link.STREAM


# Those that run between two FPGAs, in the order of their numbers in the descriptor.
WIRED_LINKS = (Link.CLASSIC, Link.TWO_CYCLE, Link.STREAM)
