"""The control FPGA's end of the link, with the cycle counters."""

from typing import Any

from litex.gen import LiteXModule
from litex.soc.interconnect.stream import Endpoint
from migen import Array, Case, Cat, If, Mux, Record, Signal
from migen.genlib.fifo import SyncFIFO

from protocol.commands import (
    ARGUMENT_BITS,
    COUNTER_BITS,
    COUNTERS,
    HELD_STEPS,
    START_FIELDS,
    JobStatus,
    Opcode,
)
from protocol.link import LAYOUT, WIRES, WORD_BITS

# `START`, `FETCH_MORE` or `FETCH` with its argument, or `LOAD` or `LOAD_LAST` with one word.
STEP_LAYOUT = [("opcode", 3), ("data", WORD_BITS)]
QUEUE_STEPS = 16

IDLE, PREPARE, TRANSFER, CLOSE, DISCARD, PAD, REPORT = range(7)

# The ticks of PREPARE. The pause at the end lets a core that registers `init` settle.
RELEASE_RESET, RAISE_INIT, DROP_INIT, BEGIN = 0, 1, 2, 5


class LinkMaster(LiteXModule):
    """Run jobs on the link, and count their cycles.

    steps           : in   From the decoder.
    reply           : out  Fetched words, then the report. Always taken while `has_room`.
    pins            :      The link.
    tick            : out  A cycle of the link ends with this one: at most one in `divider`.
    clock           : out  For an even `divider`, the crypto FPGA's clock. It is high for the
                           second half of each cycle of the link. With a `divider` of 1, the
                           board must make an edge in the middle of each tick.
    next_clock      : out  What `clock` will be in the next cycle.
    steady_clock    : out  `clock`, but it never stops.
    period          : out  One cycle in `divider`, whether the link runs or not.
    running         : out  The link has work, and room for its replies.
    trigger         : out  The core is busy.
    idle            : out  No job is queued or under way.
    watchdog_cycles : in   How long to wait for an `ack`.
    drive, drives   : in   With `drives`, while idle: put `drive` on the wires towards the core.
    sensed          : out  The wires from the core.

    Everything that the core can see or that is counted changes only at a tick. The clock stops
    before the steps run out or the replies overflow, so no count depends on the pace of USB.
    """

    def __init__(self, divider: int = 1, counter_bits: int = COUNTER_BITS):
        self.steps = Endpoint(STEP_LAYOUT)
        self.reply = Endpoint([("data", WORD_BITS)])
        self.pins: Any = Record(LAYOUT, name="link")
        self.tick = Signal()
        self.clock = Signal()
        self.next_clock = Signal()
        self.steady_clock = Signal(reset_less=True)
        self.period = Signal()
        self.running = Signal()
        self.trigger = Signal()
        self.idle = Signal()
        self.has_room = Signal()
        self.watchdog_cycles = Signal(32)
        self.drive = Signal(32)
        self.drives = Signal()
        self.sensed = Signal(32)

        # # #

        self._state = Signal(max=REPORT + 1)
        self._head: Any = Record(STEP_LAYOUT)
        self._pop = Signal()
        self._supplied = Signal()
        # The job's last step has left the queue.
        self._finishing = Signal()
        self._add_queue()
        self._add_clock(divider)
        self._add_jobs(counter_bits)
        self._add_wire_test()

    def _add_queue(self) -> None:
        self.queue = queue = SyncFIFO(len(self._head), QUEUE_STEPS)
        whole_jobs = Signal(max=QUEUE_STEPS + 1)
        enters = queue.we & queue.writable & (self.steps.opcode == Opcode.FETCH)
        leaves = queue.re & (self._head.opcode == Opcode.FETCH)
        self.sync += If(enters & ~leaves, whole_jobs.eq(whole_jobs + 1)).Elif(
            leaves & ~enters, whole_jobs.eq(whole_jobs - 1)
        )
        self.comb += [
            queue.din.eq(self.steps.payload.raw_bits()),
            queue.we.eq(self.steps.valid),
            self.steps.ready.eq(queue.writable),
            self._head.raw_bits().eq(queue.dout),
            queue.re.eq(self.tick & self._pop),
            # A tick that is already promised may take a step.
            self._supplied.eq((queue.level > HELD_STEPS - 1) | (whole_jobs != 0)),
            self.running.eq((self._supplied | self._finishing) & self.has_room),
            self.idle.eq((self._state == IDLE) & ~queue.readable),
        ]

    def _add_clock(self, divider: int) -> None:
        """The clock is a plain register, so it cannot glitch and needs no vendor's primitive."""
        if divider == 1:
            self.comb += self.period.eq(1)
            self.sync += self.tick.eq(self.running)
            return
        phase = Signal(max=divider, reset_less=True)
        self.comb += [
            self.period.eq(phase == 0),
            self.tick.eq(self.clock & (phase == divider // 2)),
            self.next_clock.eq((self.period & self.running) | (self.clock & ~self.tick)),
        ]
        self.sync += [
            If(phase == divider - 1, phase.eq(0)).Else(phase.eq(phase + 1)),
            self.clock.eq(self.next_clock),
            self.steady_clock.eq(phase < divider // 2),
        ]

    def _add_wire_test(self) -> None:
        outputs, inputs = (
            Cat(getattr(self.pins, wire.name) for wire in WIRES if wire.to_core == to_core)
            for to_core in (True, False)
        )
        self.sync += If(self.drives, outputs.eq(self.drive))
        self.comb += self.sensed.eq(inputs)

    def _add_jobs(self, counter_bits: int) -> None:
        pins, state, head, reply = self.pins, self._state, self._head, self.reply
        job: Any = Record(START_FIELDS)
        started: Any = Record(START_FIELDS)
        status = Signal(max=max(JobStatus) + 1)
        # One bit more than is reported, to see an overflow.
        counters = {name: Signal(counter_bits + 1, name=f"count_{name}") for name in COUNTERS}
        waited, position, left = Signal(32), Signal(4), Signal(ARGUMENT_BITS)
        has_acked = Signal()

        report: list[Any] = [status]
        for counter in counters.values():
            reported = Signal(COUNTER_BITS)
            self.comb += reported.eq(counter[:counter_bits])
            lows = reversed(range(0, COUNTER_BITS, WORD_BITS))
            report += [reported[low : low + WORD_BITS] for low in lows]

        too_soon = has_acked & (waited + 1 < job.cycles_per_word)
        timeout = Mux(pins.load, JobStatus.LOAD_TIMEOUT, JobStatus.FETCH_TIMEOUT)
        in_transfer = Mux(
            pins.ack,
            Mux(too_soon, JobStatus.EARLY_ACK, JobStatus.OK),
            Mux(waited == self.watchdog_cycles, timeout, JobStatus.OK),
        )
        fault = Signal.like(status)
        begins = (state == PREPARE) & (position == BEGIN)
        moves = Signal()
        ends_step = pins.load | (left == 1)
        self.comb += [
            started.raw_bits().eq(head.data),
            fault.eq(
                Mux(
                    state == TRANSFER,
                    Mux(counters["total"][-1], JobStatus.COUNTER_OVERFLOW, in_transfer),
                    Mux(pins.ack & (begins | (state == CLOSE)), JobStatus.STRAY_ACK, JobStatus.OK),
                )
            ),
            moves.eq((state == TRANSFER) & pins.ack & (fault == JobStatus.OK)),
            self._pop.eq(
                ((state == IDLE) & self._supplied)
                | (begins & (fault == JobStatus.OK))
                | (moves & ends_step & ~self._finishing)
                | (state == DISCARD)
            ),
            reply.valid.eq(self.tick & ((moves & pins.fetch) | (state >= PAD))),
            reply.data.eq(
                Mux(state == REPORT, Array(report)[position], Mux(state == PAD, 0, pins.odata))
            ),
        ]

        def count(name: str, amount: Any) -> Any:
            return counters[name].eq(counters[name] + amount)

        is_last, is_more = head.opcode == Opcode.FETCH, head.opcode == Opcode.FETCH_MORE
        is_fetch = is_last | is_more
        note_fetch = If(is_fetch, self._finishing.eq(is_last), left.eq(head.data))
        next_transfer = [
            pins.load.eq(~is_fetch),
            pins.fetch.eq(is_fetch),
            pins.eom.eq((head.opcode == Opcode.LOAD_LAST) | is_more),
            pins.init.eq(job.query),
            If(~is_fetch, pins.idata.eq(head.data)),
            note_fetch,
        ]
        release = [wire.eq(0) for wire in (pins.load, pins.fetch, pins.eom, pins.init)]
        end_job = [*release, state.eq(Mux(job.cycles_per_word > 1, CLOSE, REPORT))]
        states = {
            IDLE: If(
                self._supplied & (head.opcode == Opcode.START),
                job.raw_bits().eq(started.raw_bits()),
                *release,
                pins.rst_n.eq(0),
                pins.idata.eq(started.variant),
                *(each.eq(0) for each in (status, position, waited, has_acked, *counters.values())),
                state.eq(PREPARE),
            ),
            PREPARE: [
                position.eq(position + 1),
                If(position == RELEASE_RESET, pins.rst_n.eq(1)),
                If(position == RAISE_INIT, pins.init.eq(~job.query)),
                If(position == DROP_INIT, pins.init.eq(0)),
                If(position == BEGIN, *next_transfer, state.eq(TRANSFER)),
            ],
            TRANSFER: [
                count("total", 1),
                count("core", pins.busy),
                position.eq(0),
                waited.eq(Mux(pins.ack, 0, waited + 1)),
                If(pins.ack, has_acked.eq(1)),
                If(pins.ack & pins.load, count("input", job.cycles_per_word)),
                If(pins.ack & pins.fetch, count("output", job.cycles_per_word), left.eq(left - 1)),
                If(pins.ack & ends_step, If(self._finishing, *end_job).Else(*next_transfer)),
            ],
            # The last word's handshake ends one cycle after its `ack`.
            CLOSE: [count("total", 1), state.eq(REPORT)],
            DISCARD: [note_fetch, If(is_fetch, state.eq(PAD))],
            PAD: [
                left.eq(left - 1),
                If(left == 1, state.eq(Mux(self._finishing, REPORT, DISCARD))),
            ],
            REPORT: [
                position.eq(position + 1),
                If(position == len(report) - 1, self._finishing.eq(0), state.eq(IDLE)),
            ],
        }
        # A failed job still gives a reply of the size that the host expects.
        in_fetch = (state == TRANSFER) & pins.fetch
        give_up = [
            *release,
            status.eq(fault),
            position.eq(0),
            state.eq(Mux(state == CLOSE, REPORT, Mux(in_fetch, PAD, DISCARD))),
        ]
        self.sync += If(
            self.tick,
            self.trigger.eq(pins.busy & (state == TRANSFER)),
            If(fault != JobStatus.OK, *give_up).Else(Case(state, states)),
        )
