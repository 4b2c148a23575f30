"""The PHY for boards whose USB chip is only a UART."""

from litex.soc.cores.uart import RS232PHY, UARTPads
from litex.soc.interconnect.stream import Buffer

from control_fpga.phys.phy import Phy
from protocol.chips import window_words
from protocol.errors import InputError
from protocol.ftdi import UartTiming

# LiteX's receiver looks up to three cycles after the middle of a bit.
MIN_CYCLES_PER_BIT = 8


class UartPhy(Phy):
    """LiteX's UART, on the FPGA's pins `rx` and `tx`. The host stands in for flow control."""

    resource = "serial"

    def __init__(self, clock_hz: float, timing: UartTiming):
        super().__init__()
        self.window_words = window_words(timing)
        pads = UARTPads()
        pads.rx, pads.tx = self.add_input("rx"), self.add_output("tx", idle=1)

        # # #

        if clock_hz < MIN_CYCLES_PER_BIT * timing.baud:
            raise InputError(
                f"A UART at {timing.baud / 1e6:g} Mbaud needs a control clock of "
                f"{MIN_CYCLES_PER_BIT * timing.baud / 1e6:g} MHz or more, not {clock_hz / 1e6:g}."
            )
        self.uart = uart = RS232PHY(pads, clock_hz, timing.baud)
        # LiteX's transmitter reads a byte at once but confirms it ten bits later. By then a new
        # session may offer another, which would be lost.
        self.latch = latch = Buffer([("data", 8)])
        self.comb += [
            uart.source.connect(self.source),
            self.sink.connect(latch.sink),
            latch.source.connect(uart.sink),
        ]
