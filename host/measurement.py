"""One measured message, and where the measurement came from."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from protocol.link import Link


class Cycles(NamedTuple):
    """The control FPGA's counters.

    total  : From the first `load` to the end of the last `fetch`: the paper's I.
    core   : Cycles with `busy` high; `None` if the core or the board has no such wire.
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
    """A message whose digest agreed with the model."""

    setup: Setup
    message_bits: int
    padded_bits: int
    digest: bytes
    cycles: Cycles

    def to_json(self) -> dict[str, Any]:
        return vars(self.setup) | {
            "message_bits": self.message_bits,
            "padded_bits": self.padded_bits,
            "digest": self.digest.hex(),
            "cycles": self.cycles._asdict(),
        }
