"""What a port is for, and the roles that several interfaces share."""

from collections.abc import Sequence
from typing import NamedTuple

from crypto_fpga.external.masking import RANDOM, Masking
from crypto_fpga.external.steps import Program, is_pulse

MAX_PORT_BITS = 1 << 14
# Of the input with which a bench makes the masters harsh.
CHANCE_BITS = 8

ANY_WIDTH = range(1, MAX_PORT_BITS + 1)
WHOLE_BYTES = range(8, MAX_PORT_BITS + 1, 8)

# What the host tells a core about a whole message.
LENGTH_ROLES = ("length", "length_bytes")
OUTPUT_LENGTH_ROLES = ("output_bits", "output_bytes")


class Role(NamedTuple):
    """What a port is for. `name` is also the port's name unless [ports] gives another.

    aliases : If there are any, a port that ends in one of them or in `name` is found too.
    marks   : The role for each of whose bytes this one has a bit.
    counts  : This role counts the message in a word or block, in units of so many bits.
    """

    name: str
    is_input: bool
    widths: Sequence[int] = (1,)
    is_optional: bool = False
    aliases: tuple[str, ...] = ()
    marks: str | None = None
    counts: int | None = None


class Channels(NamedTuple):
    """The roles that carry the message and the digest, and those that let each of them move."""

    message: str
    digest: str
    takes: tuple[str, ...]
    gives: tuple[str, ...]

    @property
    def data(self) -> tuple[str, str]:
        return self.message, self.digest


def optional(is_input: bool, *names: str, widths: Sequence[int] = (1,)) -> list[Role]:
    return [Role(name, is_input, widths, is_optional=True) for name in names]


def count_role(name: str, unit_bits: int) -> Role:
    return Role(name, True, ANY_WIDTH, is_optional=True, counts=unit_bits)


def byte_mask(name: str, is_input: bool, data: str) -> Role:
    return Role(name, is_input, ANY_WIDTH, is_optional=True, marks=data)


def step_roles(program: Program) -> list[Role]:
    return [Role(name, is_pulse(name)) for name, _ in program.ports]


def mask_roles(masking: Masking) -> list[Role]:
    return [
        *(Role(name, True, ANY_WIDTH) for name in masking.input_roles),
        *(Role(name, False, ANY_WIDTH) for name in masking.output_roles),
        *([Role(RANDOM, True, ANY_WIDTH)] if masking.random else []),
    ]


_LOW_RESETS = ("reset_n", "resetn", "aresetn", "presetn", "rstn", "nrst", "n_rst", "n_reset")
CLOCK_AND_RESETS = (
    Role("clk", True, aliases=("clock", "aclk", "pclk", "hclk")),
    Role("rst_n", True, is_optional=True, aliases=(*_LOW_RESETS, "nreset", "rst_ni", "hresetn")),
    Role("rst", True, is_optional=True, aliases=("reset", "areset")),
)
MODE = Role("mode", True, ANY_WIDTH, is_optional=True)
OUTPUT_LENGTHS = optional(True, *OUTPUT_LENGTH_ROLES, widths=ANY_WIDTH)
