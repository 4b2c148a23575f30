"""The control SoC. One bitstream serves every core and every link mode."""

import logging
from typing import Any

from litex.gen import LiteXModule
from litex.soc.integration.soc_core import SoCMini
from litex.soc.interconnect.csr import CSRStatus, CSRStorage
from migen import If, Mux, ResetInserter, Signal

from control_fpga.decoder import CommandDecoder
from control_fpga.frames import FrameReceiver, FrameTransmitter
from control_fpga.link_master import QUEUE_STEPS, LinkMaster
from control_fpga.phys.phy import Phy
from protocol.commands import (
    BOARD_NAME_BYTES,
    COUNTER_BITS,
    DEFAULT_WATCHDOG_CYCLES,
    VERSION,
    Feature,
)
from protocol.frames import HEARTBEAT_CYCLES


class Registers(LiteXModule):
    """The CSRs, in the order of `protocol.commands.SocRegister`."""

    def __init__(self, board: str, clock_hz: int, features: Feature, window_words: int):
        name = int.from_bytes(board.encode().ljust(BOARD_NAME_BYTES, b"\0"))
        self.version = CSRStatus(32, VERSION, name="version")
        self.clock_hz = CSRStatus(32, clock_hz, name="clock_hz")
        self.features = CSRStatus(32, int(features), name="features")
        self.board = CSRStatus(8 * BOARD_NAME_BYTES, name, name="board")
        self.watchdog_cycles = CSRStorage(32, DEFAULT_WATCHDOG_CYCLES, name="watchdog_cycles")
        self.uptime = CSRStatus(32, name="uptime")
        self.drive = CSRStorage(32, name="drive")
        self.sense = CSRStatus(32, name="sense")
        self.window_words = CSRStatus(32, window_words, name="window_words")


class ControlSoC(SoCMini):
    """USB PHY, frame engine, decoder and link master, in the clock domain `sys`.

    The board adds that domain and connects `master.pins`, `master.clock` and `master.trigger`.
    `clock_hz` is the frequency of `sys`, and the link is slower by `divider`.
    """

    csr_map = {"registers": 0}

    def __init__(
        self,
        platform: Any,
        clock_hz: int,
        phy: Phy,
        board: str,
        features: Feature = Feature.BUSY_WIRE,
        divider: int = 1,
        counter_bits: int = COUNTER_BITS,
    ):
        # LiteX sends all logging to the terminal, unless it finds a handler in place.
        placeholder = logging.NullHandler()
        logging.root.addHandler(placeholder)
        super().__init__(platform, clock_hz, with_ctrl=False, bus_timeout=None)
        logging.root.removeHandler(placeholder)
        self.phy = phy
        features |= Feature.EXTENDABLE_OUTPUT
        link_hz = round(clock_hz / divider)
        self.registers = registers = Registers(board, link_hz, features, phy.window_words)
        self.receiver = receiver = FrameReceiver()
        self.decoder = decoder = ResetInserter()(CommandDecoder(self.mem_map["csr"]))
        self.master = master = ResetInserter()(LinkMaster(divider, counter_bits))
        # Between two stills of the bus, one frame is heartbeat enough, and needs no counter.
        heartbeat_cycles = HEARTBEAT_CYCLES if phy.is_still is None else 1
        transmitter = ResetInserter()(FrameTransmitter(QUEUE_STEPS, heartbeat_cycles))
        self.transmitter = transmitter
        self.bus.add_master("commands", decoder.bus)

        # # #

        uptime = registers.uptime.status
        may_run: Signal | int = 1
        ages: Any = master.period
        if phy.is_still is not None:
            # For power traces: beside a working core, only the cycle counters move.
            may_run, ages = phy.is_still, master.period & ~master.trigger
            self.comb += transmitter.paused.eq(phy.is_still)
        self.sync += [
            transmitter.greet.eq(receiver.restart),
            If(ages, uptime.eq(uptime + 1)),
        ]
        self.comb += [
            *(part.reset.eq(receiver.restart) for part in (decoder, master, transmitter)),
            phy.source.connect(receiver.sink),
            receiver.source.connect(decoder.sink),
            decoder.steps.connect(master.steps),
            transmitter.source.connect(phy.sink),
            decoder.link_idle.eq(master.idle),
            master.watchdog_cycles.eq(registers.watchdog_cycles.storage),
            master.drive.eq(registers.drive.storage),
            master.drives.eq(registers.drive.re),
            registers.sense.status.eq(master.sensed),
            # The decoder replies only while the master is idle.
            transmitter.sink.valid.eq(master.reply.valid | decoder.reply.valid),
            transmitter.sink.data.eq(
                Mux(decoder.reply.valid, decoder.reply.data, master.reply.data)
            ),
            master.has_room.eq(transmitter.has_room & may_run),
            decoder.has_room.eq(transmitter.has_room),
            transmitter.session.eq(receiver.session),
            transmitter.faulty.eq(receiver.faulty),
            transmitter.credit.eq(receiver.credit),
            # On a shared bus a fuller frame saves time. On a wire of its own it only comes later.
            transmitter.receiving.eq(receiver.receiving if phy.chip_drives else 0),
            transmitter.working.eq(
                ((receiver.source.valid | decoder.working) & may_run) | master.running | master.tick
            ),
        ]
