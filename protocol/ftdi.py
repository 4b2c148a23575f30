"""The timing of FTDI's chips, for the PHYs and for the models that check them."""

from dataclasses import dataclass
from typing import NamedTuple


class FifoTiming(NamedTuple):
    """Datasheet limits in nanoseconds. Both chips take a byte as the write strobe falls."""

    read_low_ns: int
    read_data_valid_ns: int
    # From the end of a read, or the write strobe's fall, until RXF# or TXE# is sure to be high.
    flag_delay_ns: int
    # How long the flag then stays high at least.
    flag_high_ns: int
    write_idles_high: bool
    write_high_ns: int
    write_low_ns: int
    write_setup_ns: int
    write_hold_ns: int


class UartTiming(NamedTuple):
    """Eight data bits, no parity, one stop bit, no flow control."""

    baud: int


@dataclass(frozen=True)
class SyncFifo:
    """A FIFO whose pins are all sampled on one clock, so that it has no times to keep."""


Chip = FifoTiming | UartTiming | SyncFifo

# Every FTDI chip makes this rate exactly. The host sets it on all ports; a FIFO ignores it.
UART = UartTiming(1_000_000)

FT2232H = FifoTiming(30, 14, 14, 49, True, 0, 30, 5, 20)
FT2232H_SYNC = SyncFifo()

# The FT245B's figures. FTDI describes this FIFO as of that style; its own table was not at hand.
FT2232D = FifoTiming(50, 50, 25, 80, False, 50, 50, 20, 0)
