"""The frame engine: from USB bytes to checked words, and back (`protocol/frames.py`)."""

from typing import Any

from litex.gen import LiteXModule
from litex.soc.interconnect.stream import Endpoint
from migen import Case, Cat, If, Memory, Mux, Record, Signal
from migen.fhdl.specials import READ_FIRST
from migen.genlib.fifo import SyncFIFOBuffered

from control_fpga.crc import CRC_START, crc_after
from protocol.frames import (
    BUFFER_WORDS,
    CRC_BYTES,
    CRC_RESIDUE,
    HEADER_BYTES,
    HEADER_FIELDS,
    HEARTBEAT_CYCLES,
    MAX_PAYLOAD_WORDS,
    SYNC,
    FrameKind,
)
from protocol.link import WORD_BITS

# A Migen record starts at its least significant bit, so the last field comes first.
HEADER_LAYOUT = [(name, 8 * size) for name, size in reversed(HEADER_FIELDS.items())]

REPLY_WORDS = 2 * MAX_PAYLOAD_WORDS

# The parts of a frame.
IDLE, HEADER, PAYLOAD, CRC, CHECK = range(5)


class FrameReceiver(LiteXModule):
    """Check frames, and buffer their payload. No word leaves before its frame's CRC has passed.

    sink      : in   Bytes, always taken, at most one in two cycles.
    source    : out  The stream of command words.
    restart   : out  One cycle: a new session begins.
    session   : out  Its number.
    faulty    : out  A frame was damaged, out of order or beyond the credit. Held until `restart`.
    credit    : out  Words taken out of the buffer in this session.
    receiving : out  In the middle of a frame.
    """

    def __init__(self) -> None:
        self.sink = sink = Endpoint([("data", 8)])
        self.source = source = Endpoint([("data", WORD_BITS)])
        self.restart = Signal()
        self.session = Signal(16)
        self.faulty = Signal()
        self.credit = Signal(16)
        self.receiving = Signal()

        # # #

        buffer = Memory(WORD_BITS, BUFFER_WORDS, name="message_buffer")
        writer = buffer.get_port(write_capable=True, mode=READ_FIRST)
        reader = buffer.get_port(has_re=True, mode=READ_FIRST)
        self.specials += buffer, writer, reader

        # Words up to `written` are in the buffer; those up to `checked` may be read.
        written, checked, filled = Signal(16), Signal(16), Signal(16)
        part, count = Signal(max=CHECK + 1), Signal(max=2 * MAX_PAYLOAD_WORDS + 1)
        raw_header = Signal(8 * HEADER_BYTES)
        header: Any = Record(HEADER_LAYOUT)
        crc, high_byte, sequence = Signal(32, reset=CRC_START), Signal(8), Signal(16)
        open_for_data, overrun = Signal(), Signal()
        words = Cat(sink.data, raw_header[:8])

        self.comb += [
            sink.ready.eq(1),
            header.raw_bits().eq(raw_header),
            self.receiving.eq(part != IDLE),
            filled.eq(written - self.credit),
            writer.adr.eq(written),
            writer.dat_w.eq(Cat(sink.data, high_byte)),
            writer.we.eq(sink.valid & (part == PAYLOAD) & count[0] & (filled < BUFFER_WORDS)),
            reader.adr.eq(self.credit),
            reader.re.eq((self.credit != checked) & (~source.valid | source.ready)),
            source.data.eq(reader.dat_r),
        ]
        self.sync += If(reader.re, self.credit.eq(self.credit + 1), source.valid.eq(1)).Elif(
            source.ready, source.valid.eq(0)
        )

        refuse = [self.faulty.eq(1), open_for_data.eq(0), written.eq(checked)]
        leave = [part.eq(IDLE), crc.eq(CRC_START), overrun.eq(0)]
        take_byte = {
            IDLE: [part.eq(HEADER), count.eq(1)],
            HEADER: [
                raw_header.eq(Cat(sink.data, raw_header)),
                If(
                    count == HEADER_BYTES - 1,
                    count.eq(0),
                    part.eq(Mux(words == 0, CRC, PAYLOAD)),
                    If(words > MAX_PAYLOAD_WORDS, *refuse, *leave),
                ),
            ],
            PAYLOAD: [
                high_byte.eq(sink.data),
                If(writer.we, written.eq(written + 1)).Elif(count[0], overrun.eq(1)),
                If(count + 1 == Cat(0, header.words), count.eq(0), part.eq(CRC)),
            ],
            CRC: If(count == CRC_BYTES - 1, part.eq(CHECK)),
        }
        intact = (crc == CRC_RESIDUE) & ~overrun
        expected = (header.session == self.session) & (header.sequence == sequence)
        self.sync += [
            self.restart.eq(0),
            If(
                sink.valid & (self.receiving | (sink.data == SYNC)),
                crc.eq(crc_after(crc, sink.data)),
                count.eq(count + 1),
                Case(part, take_byte),
            ),
            If(
                part == CHECK,
                *leave,
                If(
                    intact & (header.kind == FrameKind.RESET),
                    self.restart.eq(1),
                    self.session.eq(header.session),
                    self.faulty.eq(0),
                    open_for_data.eq(1),
                    source.valid.eq(0),
                    *(counter.eq(0) for counter in (sequence, written, checked, self.credit)),
                )
                .Elif(
                    intact & (header.kind == FrameKind.DATA) & expected & open_for_data,
                    checked.eq(written),
                    sequence.eq(sequence + 1),
                )
                .Else(*refuse),
            ),
        ]


class FrameTransmitter(LiteXModule):
    """Queue reply words, and frame them with the credit. Reset it at each new session.

    sink     : in   Reply words, always taken: the writer stops while `has_room` is low.
    has_room : out  At least `spare_words` more fit.
    source   : out  Bytes.
    session, faulty, credit : in  From the receiver.
    greet    : in   One cycle: answer a `RESET` frame.
    working  : in   More replies are being computed, so fill the frame and send heartbeats.
    receiving: in   More commands are arriving, so fill the frame.
    paused   : in   Start no frame for now.
    """

    def __init__(self, spare_words: int, heartbeat_cycles: int = HEARTBEAT_CYCLES):
        self.sink = sink = Endpoint([("data", WORD_BITS)])
        self.source = source = Endpoint([("data", 8)])
        self.has_room = Signal()
        self.session = Signal(16)
        self.faulty = Signal()
        self.credit = Signal(16)
        self.greet = Signal()
        self.working = Signal()
        self.receiving = Signal()
        self.paused = Signal()

        # # #

        self.queue = queue = SyncFIFOBuffered(WORD_BITS, REPLY_WORDS)
        part, left = Signal(max=CHECK + 1), Signal(max=2 * MAX_PAYLOAD_WORDS + 1)
        header: Any = Record(HEADER_LAYOUT)
        raw_header = Signal(8 * HEADER_BYTES)
        crc, words = Signal(32), Signal(max=MAX_PAYLOAD_WORDS + 1)
        told_credit, new_credit, told_fault = Signal(16), Signal(16), Signal()
        silence = Signal(max=heartbeat_cycles + 1)
        is_full, is_due = Signal(), Signal()

        self.comb += [
            sink.ready.eq(1),
            queue.we.eq(sink.valid),
            queue.din.eq(sink.data),
            is_full.eq(queue.level >= MAX_PAYLOAD_WORDS),
            new_credit.eq(self.credit - told_credit),
            is_due.eq(
                self.greet
                | is_full
                | (self.faulty & ~told_fault)
                | (new_credit >= MAX_PAYLOAD_WORDS)
                | (silence == heartbeat_cycles)
                | (queue.readable & ~self.working & ~self.receiving)
            ),
            header.sync.eq(SYNC),
            header.kind.eq(
                Mux(self.greet, FrameKind.RESET, Mux(self.faulty, FrameKind.FAULT, FrameKind.DATA))
            ),
            header.session.eq(self.session),
            header.credit.eq(self.credit),
            header.words.eq(Mux(is_full, MAX_PAYLOAD_WORDS, queue.level)),
            source.valid.eq(part != IDLE),
            source.data.eq(
                Mux(
                    part == PAYLOAD,
                    Mux(left[0], queue.dout[:8], queue.dout[8:]),
                    Mux(part == HEADER, raw_header[-8:], crc[:8] ^ 0xFF),
                )
            ),
            queue.re.eq((part == PAYLOAD) & source.ready & left[0]),
        ]
        to_crc = [part.eq(CRC), left.eq(CRC_BYTES)]
        next_part = {
            HEADER: If(words == 0, *to_crc).Else(part.eq(PAYLOAD), left.eq(Cat(0, words))),
            PAYLOAD: to_crc,
            CRC: part.eq(IDLE),
        }
        self.sync += [
            self.has_room.eq(queue.level < REPLY_WORDS - spare_words),
            If(self.working & (silence != heartbeat_cycles), silence.eq(silence + 1)),
            If(
                source.valid,
                If(
                    source.ready,
                    crc.eq(Mux(part == CRC, crc[8:], crc_after(crc, source.data))),
                    raw_header.eq(raw_header << 8),
                    left.eq(left - 1),
                    If(left == 1, Case(part, next_part)),
                ),
            ).Elif(
                is_due & (self.greet | ~self.paused),
                part.eq(HEADER),
                left.eq(HEADER_BYTES),
                raw_header.eq(header.raw_bits()),
                words.eq(header.words),
                crc.eq(CRC_START),
                header.sequence.eq(header.sequence + 1),
                told_credit.eq(self.credit),
                told_fault.eq(self.faulty),
                silence.eq(0),
            ),
        ]
