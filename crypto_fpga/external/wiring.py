"""Which bits of a user's ports have which role. `port_finding.py` works it out."""

from dataclasses import dataclass
from typing import Literal, NamedTuple


class Piece(NamedTuple):
    port: str
    low: int
    width: int


@dataclass(frozen=True)
class RoleWire:
    """Bits of the core's ports, the top ones first. Without any, it is always 1.

    value : The role is one bit, which stands for the ports having this value.
    """

    text: str
    pieces: tuple[Piece, ...]
    is_inverted: bool = False
    value: int | Literal["mode"] | None = None

    @property
    def port_bits(self) -> int:
        return sum(piece.width for piece in self.pieces)

    @property
    def width(self) -> int:
        return self.port_bits if self.value is None and self.pieces else 1


@dataclass(frozen=True)
class Wiring:
    """The wires of each role that the core has, and the values of the inputs that none drives."""

    inputs: dict[str, tuple[RoleWire, ...]]
    outputs: dict[str, RoleWire]
    constants: dict[str, int]

    @property
    def wires(self) -> dict[str, RoleWire]:
        return {role: wires[0] for role, wires in self.inputs.items()} | self.outputs

    def has(self, *roles: str) -> bool:
        return any(role in self.inputs or role in self.outputs for role in roles)

    @property
    def clock(self) -> str:
        return self.inputs["clk"][0].pieces[0].port

    @property
    def mode_bits(self) -> int:
        """The width of the narrowest ports that get the mode, or 0."""
        strobes = (wire for wires in self.inputs.values() for wire in wires if wire.value == "mode")
        return min((wire.port_bits for wire in [*self.inputs.get("mode", ()), *strobes]), default=0)
