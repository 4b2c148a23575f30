"""How a file in `boards/hardware` describes a board."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from litex.build.generic_platform import IOStandard, Misc, Pins, Subsignal
from migen import Signal

from boards.building.manifest import FpgaRole, Part
from boards.building.timing import BuildTiming
from crypto_fpga.architecture import Architecture
from crypto_fpga.gateware.verilog import Design
from protocol.chips import Chip
from protocol.errors import InputError
from protocol.ftdi import UartTiming
from protocol.link import CONDUCTORS

CLOCK = "clk"
LINK_WIRES = (CLOCK, *CONDUCTORS)


@dataclass(frozen=True)
class FpgaProject:
    """All that one FPGA is built from.

    files : Constraints and scripts, beside the design's Verilog.
    pins  : The port, or bit of a port, on each pin of the package.
    seed  : For the placer.
    """

    role: FpgaRole
    device: str
    timing: BuildTiming
    design: Design
    files: dict[str, str]
    pins: dict[str, str]
    seed: int = 1


class Flow(ABC):
    """A family's tools. `pull_down` holds an input low while nothing drives it."""

    pull_down: Misc
    reads_systemverilog = False
    takes_seed = False

    def multiply_clock(self, top: Any, oscillator: Signal, from_hz: int, to_hz: int) -> None:
        """Drive `top.cd_sys` from a PLL, and `top.cd_early` with the same clock, but earlier."""
        raise NotImplementedError(f"{type(self).__name__} has no PLL")

    def buffer_clock(self, top: Any, clock: Signal, name: str) -> Signal:
        """Put a clock that a register makes onto a clock network, if the tools do not."""
        return clock

    @abstractmethod
    def require_tools(self) -> str:
        """A text that changes with the tools, or `ToolMissingError` if they are not here."""

    @abstractmethod
    def constrain(self, platform: Any, top: Any, role: FpgaRole, timing: BuildTiming) -> None:
        """Tell the tools what `timing` allows."""

    @abstractmethod
    def run(self, project: FpgaProject, part: Part, core: Architecture, folder: Path) -> Part:
        """Leave the bitstream in `folder`, which holds the project, and add what is known."""


@dataclass(frozen=True)
class Fpga:
    """`platform` makes a LiteX platform.

    held   : Its one-pin resources that must stay at a level.
    pulled : Those that only their pull resistors hold.
    loader : openFPGALoader's name for the board, if the board has a programmer of its own, or
             `protocol.cw305.LOADER`.
    """

    flow: Flow
    platform: Callable[[], Any]
    held: Mapping[str, int] = field(default_factory=dict)
    loader: str | None = None
    pulled: Sequence[str] = ()


class LinkWire(NamedTuple):
    """The package pin at each end. `label` is what the board or its schematic calls the wire."""

    control: str
    crypto: str
    io_standard: str
    label: str = ""


@dataclass(frozen=True)
class Board:
    """Without `crypto` and `link`, both halves go into the `control` FPGA.

    The control platform has the resources `oscillator`, `lights` 0 and 1, and the one that the
    PHY of `chip` names. If it has a `trigger`, that is high while the core works. A
    `capture_clock` has the core's clock, without its stops.

    oscillator_hz : It clocks the control SoC: divided by `oscillator_divider`, a power of two, or
                    multiplied by `oscillator_multiplier` in a PLL.
    lights        : Lit by a low level if the name ends in `_n`.
    clock_hz      : The core's clock, unless the user or a missed timing asks for another.
    link          : Each of `LINK_WIRES`; `busy` may be missing.
    device_named  : The `--device` that a USB product string names, if any.
    """

    name: str
    control: Fpga
    oscillator: str
    oscillator_hz: int
    chip: Chip
    clock_hz: int
    oscillator_divider: int = 1
    usb_channel: int = 1
    crypto: Fpga | None = None
    link: Mapping[str, LinkWire] = field(default_factory=dict)
    oscillator_multiplier: int = 1
    lights: str = "user_led"
    seed: int = 1
    device_named: Callable[[str], str | None] | None = None

    @property
    def baud(self) -> int | None:
        return self.chip.baud if isinstance(self.chip, UartTiming) else None

    @property
    def sys_hz(self) -> int:
        return self.oscillator_hz * self.oscillator_multiplier // self.oscillator_divider

    @property
    def fpgas(self) -> dict[FpgaRole, Fpga]:
        """The crypto FPGA first: it is the one that may need a slower clock."""
        if self.crypto is None:
            return {FpgaRole.BOTH: self.control}
        return {FpgaRole.CRYPTO: self.crypto, FpgaRole.CONTROL: self.control}


def pin(name: str, location: str, io_standard: str, number: int = 0) -> tuple[Any, ...]:
    """A LiteX resource of one pin."""
    return (name, number, Pins(location), IOStandard(io_standard))


def pin_group(name: str, io_standard: str, **pins: str) -> tuple[Any, ...]:
    """A LiteX resource of several signals. A bus has bit 0 first."""
    signals = [Subsignal(signal, Pins(locations)) for signal, locations in pins.items()]
    return (name, 0, *signals, IOStandard(io_standard))


def usb_fifo(io_standard: str, **pins: str) -> tuple[Any, ...]:
    """The resource `usb_fifo`, of `data`, `rxf_n`, `txe_n`, `rd_n` and `wr`."""
    return pin_group("usb_fifo", io_standard, **pins)


def straight_cable(pins: Mapping[str, str], io_standard: str) -> dict[str, LinkWire]:
    """The link between two equal boards, given the package pin for each label, the clock first."""
    return {
        name: LinkWire(location, location, io_standard, label)
        for name, (label, location) in zip(LINK_WIRES, pins.items(), strict=True)
    }


def choose_device(wanted: str, devices: Sequence[str]) -> str:
    """The part that is, or ends in, `wanted`."""
    fitting = [each for each in devices if each.lower().endswith(wanted.strip().lower())]
    if len(fitting) != 1:
        raise InputError(f"This board has no FPGA {wanted!r}. Choose from: {', '.join(devices)}.")
    return fitting[0]
