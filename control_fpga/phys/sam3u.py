"""The PHY for the CW305's memory bus (`protocol/cw305.py`)."""

from litex.soc.interconnect.stream import ClockDomainCrossing
from migen import ClockDomain, ClockDomainsRenamer, If, Mux, Signal
from migen.genlib.cdc import MultiReg
from migen.genlib.fifo import SyncFIFOBuffered

from control_fpga.phys.phy import Phy
from protocol.cw305 import PACKET_BYTES, Sam3uBus

# The bus can bring bytes just as fast as the SoC takes them, so this only evens out two clocks.
REQUEST_BYTES = 64
REPLY_BYTES = 2048
# Cycles of the SoC without a sign of the bus clock, after which that counts as stopped.
STILL_CYCLES = 15


class Sam3uPhy(Phy):
    """A byte stream on a bus whose master is the USB chip. The address pins are not needed.

    clock            : in  The bus clock. All other pins are sampled on it.
    ce_n, rd_n, wr_n : in  The strobes.

    The next byte of a packet is ready before it is asked for. A write starts a new packet, so a
    read that was cut short does no harm to the next session.
    """

    resource = "usb_bus"

    def __init__(self, bus: Sam3uBus):
        super().__init__()
        self.pin_clock_hz = bus.bus_hz
        self.is_still = Signal()
        clock = self.add_input("clock")
        strobes = [self.add_input(name) for name in ("ce_n", "rd_n", "wr_n")]
        data_i, data_o, data_oe = self.add_bus(chip_drives="wr_n")

        # # #

        self.cd_usb = ClockDomain("usb", reset_less=True)
        self.inward = inward = ClockDomainCrossing([("data", 8)], "usb", "sys", REQUEST_BYTES)
        self.outward = outward = ClockDomainCrossing([("data", 8)], "sys", "usb", 8)
        self.replies = replies = ClockDomainsRenamer("usb")(SyncFIFOBuffered(8, REPLY_BYTES))

        ce_n, rd_n, wr_n = sampled = [Signal(reset=1) for _ in strobes]
        writing, was_writing, was_reading = Signal(), Signal(), Signal()
        reads, has_data = Signal(), Signal()
        position, left = Signal(max=PACKET_BYTES), Signal(max=PACKET_BYTES)
        count = Signal(max=PACKET_BYTES)
        self.comb += [
            self.cd_usb.clk.eq(clock),
            writing.eq(~ce_n & ~wr_n),
            data_oe.eq(~ce_n & ~rd_n),
            reads.eq(data_oe & ~was_reading),
            has_data.eq(left != 0),
            count.eq(Mux(replies.level < PACKET_BYTES, replies.level, PACKET_BYTES - 1)),
            inward.sink.valid.eq(writing & ~was_writing),
            inward.source.ready.eq(~self.source.valid),
            self.sink.connect(outward.sink),
            replies.we.eq(outward.source.valid),
            replies.din.eq(outward.source.data),
            outward.source.ready.eq(replies.writable),
            replies.re.eq(reads & has_data),
        ]
        self.sync.usb += [
            *(register.eq(pin) for register, pin in zip(sampled, strobes)),
            inward.sink.data.eq(data_i),
            was_writing.eq(writing),
            was_reading.eq(data_oe),
            If(~data_oe, data_o.eq(Mux(position == 0, count, replies.dout))),
            If(
                reads,
                position.eq(position + 1),
                If(position == 0, left.eq(data_o)).Elif(has_data, left.eq(left - 1)),
            ),
            If(writing, position.eq(0), left.eq(0)),
        ]
        self.sync += [
            self.source.valid.eq(inward.source.valid & inward.source.ready),
            self.source.data.eq(inward.source.data),
        ]
        self._watch_clock(self.is_still)

    def _watch_clock(self, is_still: Signal) -> None:
        # Slow enough for the SoC to see every change, whatever the phase of the two clocks.
        beats, beat, last_beat = Signal(3), Signal(), Signal()
        unchanged = Signal(max=STILL_CYCLES + 1)
        self.sync.usb += beats.eq(beats + 1)
        self.specials += MultiReg(beats[-1], beat)
        self.comb += is_still.eq(unchanged == STILL_CYCLES)
        self.sync += [
            last_beat.eq(beat),
            If(beat != last_beat, unchanged.eq(0)).Elif(~is_still, unchanged.eq(unchanged + 1)),
        ]
