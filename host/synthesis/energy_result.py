"""What to measure the energy of, and one message length's figures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self, TypedDict

import msgspec

from boards.tools.synthesis.target import MAX_CLOCK_MHZ
from boards.tools.synthesis.targets import find_target
from crypto_fpga.catalog import CoreSpec
from crypto_fpga.message import Message
from host.measurement import Scope
from host.results.rows import Count, Positive, as_json
from host.synthesis.request import Request
from protocol.errors import InputError

RFID_MHZ = 0.1
MIN_CLOCK_MHZ = 0.001
MAX_LENGTHS = 1000
# The netlist runs some thousands of cycles a second.
MAX_TOTAL_BITS = 1 << 26
MAX_CROSS_CHECKED_BITS = 1 << 13

# The bits of a call's input and of its output; `None` for the usual output.
CallBits = tuple[int, int | None]

BEFORE_LAYOUT = Request("asic180")


@dataclass(frozen=True)
class EnergyRequest:
    """A request that cannot be met is refused here.

    netlist     : The synthesis that makes the netlist, for `asic180` or `asic180-layout`.
    clock_mhz   : The clock that the core runs at; by default its Fmax. It changes no netlist.
    output_bits : Asked of an extendable output; by default its usual length.
    cross_check : Also give one message's waveform to OpenSTA, which needs OpenROAD.
    glitches    : Off only to repeat a result that was stored without them.
    """

    lengths: Sequence[int] = (512,)
    clock_mhz: float | None = None
    netlist: Request = BEFORE_LAYOUT
    output_bits: int | None = None
    cross_check: bool = False
    glitches: bool = True

    def __post_init__(self) -> None:
        netlist = self.netlist
        if find_target(netlist.target).area_unit != "GE" or netlist.map_only or netlist.effort > 1:
            raise InputError("Energy needs one whole run of asic180 or asic180-layout.")
        if self.clock_mhz is not None and not MIN_CLOCK_MHZ <= self.clock_mhz <= MAX_CLOCK_MHZ:
            raise InputError(f"The clock must be from {MIN_CLOCK_MHZ} to {MAX_CLOCK_MHZ} MHz.")
        if not 0 < len(self.lengths) <= MAX_LENGTHS or min(self.lengths) < 0:
            raise InputError(f"Give from 1 to {MAX_LENGTHS} lengths, none below zero.")
        Message.of(b"").with_output(self.output_bits)
        limit = MAX_CROSS_CHECKED_BITS if self.cross_check else MAX_TOTAL_BITS
        if sum(self.lengths) + len(self.lengths) * (self.output_bits or 0) > limit:
            raise InputError(
                f"The messages and outputs add up to more than {limit} bits. Energy grows in a "
                "straight line with the blocks, so two shorter messages give it."
            )

    def of(self, spec: CoreSpec) -> Self:
        """Only an output that extends has a choice of length, and a built-in link must stay."""
        has_link = spec.user and spec.user.manifest.has_own_link
        netlist = replace(self.netlist, scope=Scope.LINK) if has_link else self.netlist
        output_bits = self.output_bits if spec.algorithm.output_block_bits else None
        return replace(self, netlist=netlist, output_bits=output_bits)

    def to_json(self, core: str) -> dict[str, Any]:
        """Without the lengths, which each result has."""
        own = {name: getattr(self, name) for name in ("output_bits", "cross_check", "glitches")}
        return self.netlist.to_json(core) | own | {"clock_mhz": self.clock_mhz}

    @classmethod
    def from_json(cls, entry: Mapping[str, Any], lengths: Sequence[int]) -> Self:
        return cls(
            lengths,
            clock_mhz=entry.get("clock_mhz"),
            netlist=Request.from_json(entry),
            output_bits=entry["output_bits"],
            cross_check=bool(entry.get("cross_check")),
            glitches=bool(entry.get("glitches")),
        )


class NamedClock(TypedDict):
    mhz: Positive
    name: str


@dataclass(frozen=True, kw_only=True)
class Energy:
    """The mean of `messages` random messages of one length, each from its reset to its digest.

    method      : `pre-layout`, or `post-layout` with its kind of routing.
    clock       : Its `mhz` and its `name`.
    clock_nj    : The clock's nets, gates and buffers, and the registers' clock pins.
    glitch_nj   : The part of `registers_nj` and `logic_nj` that glitches cause; `None` in a result
                  that was stored without them.
    leakage_mw  : The cells' static power: the only part whose energy depends on the clock.
    against_opensta : If it was asked for: our energy over OpenSTA's, for one message.

    The rest are as in `Synthesis`.
    """

    core: str
    target: str
    method: str
    scope: Literal["core", "fifo", "axis", "link"]
    link: str | None
    library: str | None = None
    design_hash: str
    revision: str | None = None
    pads: bool | None = None
    area_ge: Positive
    fmax_mhz: float | None
    message_bits: Count
    output_bits: int
    messages: int
    cycles: Positive
    clock: NamedClock
    clock_nj: float
    registers_nj: float
    logic_nj: float
    glitch_nj: float | None = None
    leakage_mw: float
    against_opensta: float | None = None
    tools: dict[str, str] = field(default_factory=dict)

    @property
    def technology(self) -> str:
        return self.library or self.target

    @property
    def view(self) -> str:
        return f"{self.scope} ({self.link})" if self.link else self.scope

    @property
    def source(self) -> str:
        """Only figures of one source can be compared."""
        return f"{self.method}, without glitches" if self.glitch_nj is None else self.method

    @property
    def leakage_nj(self) -> float:
        return self.leakage_mw * self.cycles / float(self.clock["mhz"])

    @property
    def dynamic_nj(self) -> float:
        return self.clock_nj + self.registers_nj + self.logic_nj

    @property
    def energy_nj(self) -> float:
        return self.dynamic_nj + self.leakage_nj

    @property
    def power_mw(self) -> float:
        return self.power_mw_at(self.clock["mhz"])

    @property
    def pj_per_bit(self) -> float | None:
        return 1000 * self.energy_nj / self.message_bits if self.message_bits else None

    def power_mw_at(self, mhz: float) -> float:
        """The mean while the core hashes one such message after another."""
        return self.dynamic_nj * mhz / self.cycles + self.leakage_mw

    def to_json(self) -> dict[str, Any]:
        return as_json(self, "leakage_nj", "energy_nj", "power_mw", "pj_per_bit")

    @classmethod
    def from_json(cls, entry: Mapping[str, Any]) -> Self:
        return msgspec.convert(entry, cls)
