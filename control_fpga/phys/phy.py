"""What every PHY has. Boards, simulators and tests all find its pins here."""

from typing import Any

from litex.gen import LiteXModule
from litex.soc.interconnect.stream import Endpoint
from migen import Signal
from migen.fhdl.specials import Tristate

from protocol.frames import BUFFER_WORDS

BUS = ("data_i", "data_o", "data_oe")


class Phy(LiteXModule):
    """Bytes between the SoC and the pins of a USB chip.

    source          : out  Bytes from the host, at most one in two cycles. No back-pressure.
    sink            : in   Bytes to the host.
    inputs, outputs :      The pins, by their names in the board's `resource` and in the model.
    chip_drives     :      With a shared data bus: the strobe that is low while the chip drives it.
    pad_limits_ns   :      If the pins must be timed: from a register, and to a register.
    pin_clock_hz    :      If the chip gives a clock, on the pin `clock`.
    window_words    :      What the host may have in flight.
    is_still        : out  If the host can stop the chip's pins: they stand still. The link waits
                           for that.
    """

    resource: str
    chip_drives: str | None = None
    pad_limits_ns: tuple[float, float] | None = None
    pin_clock_hz: int | None = None
    window_words = BUFFER_WORDS
    is_still: Signal | None = None

    def __init__(self) -> None:
        self.source: Any = Endpoint([("data", 8)])
        self.sink: Any = Endpoint([("data", 8)])
        self.inputs: dict[str, Signal] = {}
        self.outputs: dict[str, Signal] = {}

    def add_input(self, name: str, width: int = 1) -> Signal:
        return self.inputs.setdefault(name, Signal(width, name=name))

    def add_output(self, name: str, width: int = 1, idle: int = 0) -> Signal:
        return self.outputs.setdefault(name, Signal(width, name=name, reset=idle))

    def add_bus(self, chip_drives: str) -> tuple[Signal, Signal, Signal]:
        """The three signals of `BUS`, which on a board share the pins `data`."""
        self.chip_drives = chip_drives
        taken, given, drives = BUS
        return self.add_input(taken, 8), self.add_output(given, 8), self.add_output(drives)

    def connect(self, pads: Any) -> None:
        """Join the pins to a board's `resource`."""
        for name, pin in (self.inputs | self.outputs).items():
            if name not in BUS:
                pad = getattr(pads, name)
                self.comb += pin.eq(pad) if name in self.inputs else pad.eq(pin)
        if self.chip_drives:
            taken, given, drives = ((self.inputs | self.outputs)[name] for name in BUS)
            self.specials += Tristate(pads.data, given, drives, taken)
