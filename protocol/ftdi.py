"""The timing and buffers of FTDI's chips, for the PHYs and for the models that check them."""

from dataclasses import dataclass
from typing import NamedTuple

FTDI_VENDOR = 0x0403

# Allowed for the way out through an FPGA's pad, across the board and back in.
PAD_OUT_NS, BOARD_NS, PAD_IN_NS = 15, 2, 8

# The latency timer: a packet that is not full waits so long. Our transports ask for the shortest.
USUAL_LATENCY_MS, SHORTEST_LATENCY_MS = 16, 1

# Each packet to the host starts with the modem's and the line's status.
STATUS_BYTES = 2


class Buffers(NamedTuple):
    """The bytes that a channel holds in each direction, and the size of a USB packet."""

    to_board: int
    to_host: int
    packet: int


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
    # From the strobe's return to its idle level.
    write_hold_ns: int
    buffers: Buffers
    # How far the data and the strobe can part on their ways out of the FPGA.
    skew_ns: int = PAD_OUT_NS


class UartTiming(NamedTuple):
    """Eight data bits, no parity, one stop bit. With no flow control, a full buffer loses bytes.

    holds_host_back : Whether the host is made to wait while the buffer to the board is full.
    """

    baud: int
    buffers: Buffers
    holds_host_back: bool = True


@dataclass(frozen=True)
class SyncFifo:
    """A FIFO whose pins are all sampled on one clock, so that it has no times to keep."""

    buffers: Buffers


FtdiChip = FifoTiming | UartTiming | SyncFifo

_FT2232H_BUFFERS = Buffers(4096, 4096, 512)

# The FT231X. Every FTDI chip makes this rate exactly.
UART = UartTiming(3_000_000, Buffers(512, 512, 64))
FT2232H_UART = UART._replace(buffers=_FT2232H_BUFFERS)
# Sipeed's bridge, which acts as an FT2232. Owners report that this rate works, and that bursts over
# 8 KiB lose bytes. Its buffer to the host is not documented, so the smallest stands in.
BL616 = UartTiming(2_000_000, Buffers(8192, 512, 64), holds_host_back=False)
# Its serial number is the version of its firmware. openFPGALoader cannot load through this one.
BROKEN_BL616 = "2024122312"

# The rates that the host tries if it is told none. A FIFO ignores the rate.
USUAL_BAUDS = (UART.baud, BL616.baud)
# Any slower, and a full window would not be written within the host's deadline.
MIN_BAUD, MAX_BAUD = 115_200, 12_000_000

# Sources differ on the hold time, 5 or 20 ns, and on the edge that starts it. This meets them all.
FT2232H = FifoTiming(30, 14, 14, 49, True, 0, 30, 5, 20, _FT2232H_BUFFERS)
FT2232H_SYNC = SyncFifo(_FT2232H_BUFFERS)

# The FT245B's times. FTDI describes this FIFO as of that style; its own table was not at hand.
FT2232D = FifoTiming(50, 50, 25, 80, False, 50, 50, 20, 0, Buffers(128, 384, 64))
