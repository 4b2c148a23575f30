"""The PHY for FTDI's asynchronous FIFO mode."""

from math import ceil

from litex.gen import LiteXModule
from litex.soc.interconnect.stream import Endpoint
from migen import If, Signal
from migen.genlib.cdc import MultiReg

from protocol.ftdi import FifoTiming

# Allowed for the way out through a pad, across the board and back in.
PAD_OUT_NS, BOARD_NS, PAD_IN_NS = 15, 2, 8
PAD_DELAY_NS = PAD_OUT_NS + BOARD_NS + PAD_IN_NS
SYNCHRONISER_STAGES = 2


class FifoPhy(LiteXModule):
    """Move bytes over the chip's shared bus, at any clock frequency.

    source       : out  Bytes from the host. There is no back-pressure.
    sink         : in   Bytes to the host.
    rxf_n, txe_n : in   The chip has a byte; it has room for one.
    rd_n, wr     : out  The strobes. `wr` is WR# or WR, as the chip has it.
    data_i, data_o, data_oe : The data bus, for the board's tristate buffer.

    After a strobe its flag is ignored for a set time. Waiting to see it rise would hang at low
    clock frequencies, where the pulse can fall between two samples.
    """

    def __init__(self, clock_hz: float, timing: FifoTiming):
        self.source = source = Endpoint([("data", 8)])
        self.sink = sink = Endpoint([("data", 8)])
        self.rxf_n = Signal(name="rxf_n")
        self.txe_n = Signal(name="txe_n")
        self.rd_n = Signal(name="rd_n", reset=1)
        self.wr = Signal(name="wr", reset=timing.write_idles_high)
        self.data_i = Signal(8, name="data_i")
        self.data_o = Signal(8, name="data_o")
        self.data_oe = Signal(name="data_oe")

        # # #

        def cycles(ns: int) -> int:
            return max(ceil(ns * clock_hz / 1e9), 1)

        # The steps of a transfer, in cycles from its start.
        read_rise = cycles(max(timing.read_low_ns, timing.read_data_valid_ns + PAD_DELAY_NS))
        read_end = read_rise + cycles(timing.flag_delay_ns) - 1
        write_fall = cycles(max(timing.write_high_ns, timing.write_setup_ns))
        write_end = write_fall + cycles(max(timing.write_low_ns, timing.write_hold_ns))
        blind = cycles(timing.flag_delay_ns + PAD_DELAY_NS) + SYNCHRONISER_STAGES - 1

        reading, writing = Signal(), Signal()
        step = Signal(max=max(read_end, write_end) + 2)
        can_read = self._watch(self.rxf_n, reading & (step == read_rise), blind)
        can_write = self._watch(self.txe_n, writing & (step == write_fall), blind)

        self.comb += sink.ready.eq(~reading & ~writing & ~can_read & can_write)
        self.sync += [
            source.valid.eq(0),
            If(
                reading,
                step.eq(step + 1),
                If(
                    step == read_rise,
                    self.rd_n.eq(1),
                    source.data.eq(self.data_i),
                    source.valid.eq(1),
                ),
                If(step == read_end, reading.eq(0)),
            )
            .Elif(
                writing,
                step.eq(step + 1),
                If(step == write_fall, self.wr.eq(0)),
                If(
                    step == write_end,
                    self.wr.eq(timing.write_idles_high),
                    self.data_oe.eq(0),
                    writing.eq(0),
                ),
            )
            .Elif(can_read, step.eq(1), reading.eq(1), self.rd_n.eq(0))
            .Elif(
                sink.valid & sink.ready,
                step.eq(1),
                writing.eq(1),
                self.wr.eq(1),
                self.data_o.eq(sink.data),
                self.data_oe.eq(1),
            ),
        ]

    def _watch(self, flag_n: Signal, strobed: Signal, blind_cycles: int) -> Signal:
        """Whether the flag is low, and known to be newer than the last strobe."""
        synchronised, usable = Signal(reset=1), Signal()
        wait = Signal(max=blind_cycles + 1)
        self.specials += MultiReg(flag_n, synchronised, n=SYNCHRONISER_STAGES, reset=1)
        self.sync += If(strobed, wait.eq(blind_cycles)).Elif(wait != 0, wait.eq(wait - 1))
        self.comb += usable.eq(~synchronised & (wait == 0))
        return usable
