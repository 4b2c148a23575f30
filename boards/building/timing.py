"""The clocks of a build, and how the link's half cycle is shared out."""

from dataclasses import dataclass
from math import ceil
from pathlib import Path

from protocol.errors import InputError, ToolError

# At this clock the watchdog already takes four seconds to notice a hung core.
MIN_CLOCK_HZ = 250_000

# In one FPGA, the core's clock is late by its way from a register through a clock buffer.
CLOCK_BUFFER_NS = 8
# Where a PLL makes the control clock, that register is clocked earlier by this share of a cycle.
LEAD_SHARE = 0.25


@dataclass(frozen=True)
class BuildTiming:
    """The control SoC runs at `sys_hz`, and the core at a `divider`-th of that.

    Two FPGAs are built apart, so each gets a fixed share of the half cycle. An answer takes
    `control_out` (the clock), a wire, `crypto_out`, a wire and `control_in`; a request takes
    `control_out`, a wire and `crypto_in`. Each wire is left a twentieth.
    """

    sys_hz: int
    divider: int

    @staticmethod
    def at_most(sys_hz: int, clock_hz: float) -> "BuildTiming":
        """The fastest clock not above `clock_hz`. An even divider gives two equal halves."""
        if not MIN_CLOCK_HZ <= clock_hz <= sys_hz / 2:
            raise InputError(
                f"This board's clock can be from {MIN_CLOCK_HZ / 1e6:g} to {sys_hz / 2e6:g} MHz."
            )
        # The slack lets 4.166 and 4.167 both stand for a sixth of 25.
        return BuildTiming(sys_hz, 2 * ceil(sys_hz / clock_hz / 2 * 0.999))

    @property
    def clock_hz(self) -> int:
        return round(self.sys_hz / self.divider)

    @property
    def sys_period_ns(self) -> float:
        return 1e9 / self.sys_hz

    @property
    def period_ns(self) -> float:
        return self.divider * self.sys_period_ns

    @property
    def half_ns(self) -> float:
        return self.period_ns / 2

    @property
    def crossing_ns(self) -> float:
        """From a register of one half to a register of the other, in one FPGA."""
        return self.half_ns - CLOCK_BUFFER_NS

    @property
    def control_out_ns(self) -> float:
        return 0.2 * self.half_ns

    @property
    def control_in_ns(self) -> float:
        return 0.35 * self.half_ns

    @property
    def crypto_out_ns(self) -> float:
        return 0.35 * self.half_ns

    @property
    def crypto_in_ns(self) -> float:
        return 0.75 * self.half_ns


def require_hold(nextpnr_log: Path) -> None:
    """nextpnr only warns, and no slower clock would mend it."""
    if "Hold/min time violation" in nextpnr_log.read_text(encoding="utf-8"):
        raise ToolError(
            f"The routed design breaks hold times (see {nextpnr_log}). The usual cause is a clock "
            "that the core gates or divides; use enables."
        )


class TooFastError(ToolError):
    """A build missed timing. The core's clock must be slower by `factor` at least."""

    def __init__(self, message: str, factor: float):
        super().__init__(message)
        self.factor = factor
