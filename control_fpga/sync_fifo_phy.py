"""The PHY for the FT2232H's synchronous FIFO mode. Only the simulated board uses it."""

from litex.gen import LiteXModule
from litex.soc.interconnect.stream import Endpoint
from migen import Signal


class SyncFifoPhy(LiteXModule):
    """The ports of `FifoPhy`, and `oe_n`, which lets the chip drive the bus.

    The chip shares our clock. A byte moves at each edge at which its strobe and its flag are both
    low. Reads skip every other edge, because the frame receiver needs two cycles for a byte.
    """

    def __init__(self) -> None:
        self.source = source = Endpoint([("data", 8)])
        self.sink = sink = Endpoint([("data", 8)])
        self.rxf_n = Signal(name="rxf_n")
        self.txe_n = Signal(name="txe_n")
        self.oe_n = Signal(name="oe_n", reset=1)
        self.rd_n = Signal(name="rd_n", reset=1)
        self.wr = Signal(name="wr")
        self.data_i = Signal(8, name="data_i")
        self.data_o = Signal(8, name="data_o")
        self.data_oe = Signal(name="data_oe")

        # # #

        # Replies go first: they carry the credit that keeps the requests coming.
        stops_reading = self.rxf_n | (sink.valid & ~self.txe_n)
        self.comb += [
            self.data_oe.eq(sink.valid & self.oe_n),
            self.data_o.eq(sink.data),
            self.wr.eq(~self.data_oe),
            sink.ready.eq(self.data_oe & ~self.txe_n),
        ]
        self.sync += [
            self.oe_n.eq(stops_reading),
            self.rd_n.eq(stops_reading | self.oe_n | ~self.rd_n),
            source.valid.eq(~self.rd_n & ~self.rxf_n),
            source.data.eq(self.data_i),
        ]
