"""The CW305's USB chip, a SAM3U microcontroller, as NewAE's firmware and host software use it.

It is the master of a byte-wide bus with no ready flags. Every byte that it writes, at any address,
is for the frame receiver. What it reads comes in packets: a count, that many bytes, and filler.
The link runs only while the host has stopped the bus clock, which keeps USB out of power traces.
"""

import struct
from enum import IntEnum
from typing import NamedTuple

VENDOR, PRODUCT = 0x2B3E, 0xC305
# What stands for this board's own way of loading, where others have openFPGALoader's name.
LOADER = "cw305"

ENDPOINT_OUT, ENDPOINT_IN = 0x02, 0x81
# A memory request carries a length and an address.
MEMORY_HEADER = struct.Struct("<II")
# Writes go in the request itself. Once firmware 0.53 has loaded the FPGA, it leaves the bulk
# endpoint with the configuration port, and bulk writes never reach the bus.
MAX_WRITE_BYTES = 47

PACKET_BYTES = 128


class UsbRequest(IntEnum):
    READ_BULK = 0x10
    WRITE_CONTROL = 0x13
    FPGA_STATUS = 0x15
    FPGA_PROGRAM = 0x16
    SYSTEM = 0x22
    PLL = 0x30


# The values of `FPGA_PROGRAM`, in their order, and two of `SYSTEM`.
ERASE, START_BITSTREAM, END_BITSTREAM = 0xA0, 0xA1, 0xA2
BUS_CLOCK_OFF, BUS_CLOCK_ON = 0x04, 0x05

# A `PLL` request is an action, a register of the CDCE906 and a value. Its answer is a status and
# a value.
PLL_READ, PLL_WRITE, PLL_OK = 0, 1, 2
PLL_REFERENCE_HZ = 12_000_000
# What the host sets on the pin N13, and so what the control SoC is built for.
PLL_HZ = 48_000_000


class Sam3uBus(NamedTuple):
    """An access takes four cycles of the bus clock, and the next may follow at once.

    Write : WR# is low in cycles 0 to 2, and CE# in cycle 1.
    Read  : RD# and CE# are low in cycles 1 to 3, and the byte is taken at their end.
    """

    bus_hz: int


SAM3U = Sam3uBus(96_000_000)


def unpack(packets: bytes) -> bytes:
    """The bytes in whole packets."""
    starts = range(0, len(packets), PACKET_BYTES)
    return b"".join(packets[at + 1 : at + PACKET_BYTES][: packets[at]] for at in starts)
