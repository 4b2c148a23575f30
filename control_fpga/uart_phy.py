"""The PHY for boards whose USB chip is only a UART."""

from litex.gen import LiteXModule
from litex.soc.cores.uart import RS232PHY, UARTPads
from litex.soc.interconnect.stream import Buffer

from protocol.ftdi import UartTiming


class UartPhy(LiteXModule):
    """LiteX's UART, with the ports of `FifoPhy`. The host's credit stands in for flow control.

    source : out  Bytes from the host. There is no back-pressure.
    sink   : in   Bytes to the host.
    rx, tx :      The FPGA's pins.
    """

    def __init__(self, clock_hz: float, timing: UartTiming):
        pads = UARTPads()
        self.rx, self.tx = pads.rx, pads.tx

        # # #

        self.uart = RS232PHY(pads, clock_hz, timing.baud)
        self.source = self.uart.source
        # LiteX's transmitter reads a byte at once but confirms it ten bits later. By then a new
        # session may offer another, which would be lost.
        self.latch = latch = Buffer([("data", 8)])
        self.comb += latch.source.connect(self.uart.sink)
        self.sink = latch.sink
