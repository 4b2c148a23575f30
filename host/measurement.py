"""One measured message, and where the measurement came from."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal, NamedTuple

from protocol.link import Link


class Scope(StrEnum):
    """The core alone, behind FIFO ports, behind AXI4-Stream with padding, or on the link."""

    CORE = "core"
    FIFO = "fifo"
    AXIS = "axis"
    LINK = "link"


class Cycles(NamedTuple):
    """The control FPGA's counters, or those of the bench at a core's own ports.

    total  : From the first `load` to the end of the last `fetch`: the paper's I. At the ports,
             from the cycle that takes the first word to the one that gives the last, both included.
    core   : Cycles with `busy` high; `None` if the core or the board has no such wire, or if the
             core's work cannot be told from its transfers.
    input  : Cycles spent moving message and length words.
    output : Cycles spent moving digest words.
    """

    total: int
    core: int | None
    input: int
    output: int

    @property
    def not_moving_words(self) -> int:
        """What is left of `total` without the transfers: a bound on an unknown `core`.

        A core that also computes while words move is busy for longer than this.
        """
        return self.total - self.input - self.output

    @property
    def core_bound(self) -> int | None:
        """Only in place of an unknown `core`."""
        return self.not_moving_words if self.core is None else None


class InARow(NamedTuple):
    """What a message costs among others like it: all cycles, and those with `busy` high."""

    total: float
    core: float | None


@dataclass(frozen=True)
class Setup:
    """What is being measured, as the two FPGAs describe themselves."""

    core: str
    algorithm: str
    link: Link
    design_hash: str
    board: str
    clock_hz: int
    source: Literal["board", "simulated"]


@dataclass(frozen=True)
class Measurement:
    """A message whose digest agreed with the model. `output_bits` is that digest's length."""

    setup: Setup
    message_bits: int
    padded_bits: int
    digest: bytes
    cycles: Cycles
    output_bits: int = 0

    def __post_init__(self) -> None:
        if not self.output_bits:
            object.__setattr__(self, "output_bits", 8 * len(self.digest))

    def to_json(self) -> dict[str, Any]:
        return vars(self.setup) | {
            "message_bits": self.message_bits,
            "padded_bits": self.padded_bits,
            "output_bits": self.output_bits,
            "digest": self.digest.hex(),
            "cycles": self.cycles._asdict(),
        }
