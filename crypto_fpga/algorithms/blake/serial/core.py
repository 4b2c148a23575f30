"""The serial cores: their handshakes, counter and message table."""

import operator

from crypto_fpga.algorithms.blake.blake import SIGMA, Blake, pi_words
from crypto_fpga.algorithms.blake.counter import BlockCounter
from crypto_fpga.algorithms.blake.serial import timing
from crypto_fpga.algorithms.blake.serial.datapath import Datapath
from crypto_fpga.algorithms.blake.serial.timing import (
    CHAIN_TIME,
    COLLECTING_CYCLES,
    COLUMNS,
    DIAGONALS,
    MESSAGE_TIMES,
    PASSES,
    SLOTS,
)
from crypto_fpga.core import Core
from crypto_fpga.gateware.dsp import DspAdder
from crypto_fpga.gateware.parts import LutRam, blanked, delay_line
from crypto_fpga.sequencers.control import Counter
from crypto_fpga.sequencers.ports import Intake
from crypto_fpga.sequencers.sequencer import Sequencer
from crypto_fpga.word import Word, cat, select, xor

# Sixteen words arrive within so many passes.
LOADING_PASSES = 4


class BlakeSerialCore(Core):
    """Takes and gives 32-bit words. The package's docstring has the schedule.

    A turn starts with its block's first word, and the others load during its first passes. If one
    is late, the turn is dropped before h has changed, and starts again once the block is whole.

    sigma_in_ram   : σ is one table behind a register, which suits a block RAM.
    clocked_tables : The message table is deep enough for a block RAM, and a register follows it.
    """

    def __init__(
        self,
        algorithm: Blake,
        clocked_tables: bool = False,
        sigma_in_ram: bool = False,
        dsp: bool = False,
    ):
        super().__init__(input_bits=32, output_bits=32)

        # # #

        lead = timing.lead(clocked_tables)
        self.sequencer = sequencer = Sequencer(self, PASSES, SLOTS, tail=1, drains=True, lead=lead)
        ends_turn = sequencer.hashes & sequencer.round.is_last
        intake = Intake(sequencer, 16, frees=ends_turn & sequencer.slot.during([SLOTS - 2]))
        # Behind hardware padding a block may turn out, as it loads, to end the message. It has then
        # started with the wrong counter.
        is_open = self.read(self.lanes[0].length)[-1]
        miscounted = self.delay(sequencer.later(is_open) & ~is_open, "miscounted")
        is_loading = sequencer.hashes & sequencer.round.during(range(LOADING_PASSES))
        sequencer.run(
            waiting=intake.full | (intake.takes & intake.beat.during([0])),
            closes=sequencer.hashes & intake.full & intake.last,
            drops=is_loading & (miscounted | ~(intake.full | intake.takes)),
        )

        # A block is counted once it can't be dropped any more.
        is_safe = sequencer.hashes & sequencer.round.during([LOADING_PASSES])
        counts = sequencer.echo(is_safe & sequencer.slot.is_last)
        counter = BlockCounter(sequencer, counts, pipelined=True)
        addends = self._addends(intake, self._sigma(sigma_in_ram), clocked_tables)
        add = DspAdder(self) if dsp else operator.add
        # Once h is final, its rings turn past the digest's queue.
        collected = sequencer.flag("collected")
        collects = sequencer.echo(sequencer.done, lead + 1) & ~collected
        datapath = Datapath(algorithm, sequencer, add, addends, counter, collects)
        self._queue_digest(datapath.newest, collects, collected)
        finishes = collects | sequencer.echo(collects)
        self.drive(self.busy, sequencer.running(CHAIN_TIME) | finishes)

    def _sigma(self, in_ram: bool) -> list[Word]:
        """The two entries of σ for a slot, two cycles after the sequencer names it."""
        sequencer = self.sequencer
        pairs = [
            row[2 * g] << 4 | row[2 * g + 1]
            for row in SIGMA
            for g in (*COLUMNS, *(4 + i for i in DIAGONALS))
        ]
        # The chain pass comes first, and reads nothing.
        pairs = pairs[-4:] + pairs[:-4]
        step = cat(sequencer.round.value, sequencer.slot.value[:2])
        if in_ram:
            table = [pairs[i % len(pairs)] for i in range(1 << step.width)]
            return sequencer.later(step.lookup(table, 8), 2, "sigma").split(4)
        # Four passes fill a four-input LUT. The pages that are not in use are held at zero.
        pages = []
        for page in range(5):
            elsewhere = step[4:].lookup([number % 5 != page for number in range(8)], 1)
            entry = step[:4].lookup(pairs[16 * page : 16 * page + 16], 8)
            pages.append(blanked(self, entry, elsewhere, "sigma_page"))
        return self.delay(xor(*pages), "sigma").split(4)

    def _addends(self, intake: Intake, numbers: list[Word], is_clocked: bool) -> list[Word]:
        """m(σ(2i)) XOR c(σ(2i + 1)), and the reverse, at `MESSAGE_TIMES`."""
        later = self.sequencer.later
        table = LutRam(self, 32, 32 if is_clocked else 16, "message")
        arrival = (intake.beat.value, self.read(self.lanes[0].data), intake.takes)
        table.write(*(self.delay(each, "write") for each in arrival))
        addends = []
        for time, pair in zip(MESSAGE_TIMES, (numbers, numbers[::-1])):
            own, other = (later(number, time - MESSAGE_TIMES[0], "sigma") for number in pair)
            word = later(table.read(own), is_clocked, "m")
            constant = later(other.lookup(pi_words(32), 32), is_clocked, "pi")
            addends.append(self.delay(word ^ constant, "addend"))
        return addends

    def _queue_digest(self, newest: list[Word], collects: Word, collected: Word) -> None:
        """Pick h0 to h7 as they come by `newest`, and hand them out."""
        sequencer, lane = self.sequencer, self.lanes[0]
        turned = Counter(sequencer, "turned", COLLECTING_CYCLES, collects)
        sequencer.update(collected, collected | turned.is_last)
        # The rings hold the columns 2 1 3 0, and rest at 0. Each half of h takes them round twice.
        picks = collects & turned.value[:3].lookup([at in (0, 2, 5, 7) for at in range(8)], 1)

        # The port rests for a cycle after each word, which keeps `digest_ready` off the enable.
        offers = sequencer.flag("offers")
        gives = offers & self.read(lane.digest_ready)
        sequencer.update(offers, collected & ~gives)
        word = select(self.delay(turned.value[3], "upper_half"), newest)
        shifts = self.delay(picks | gives, "digest_shifts")
        self.drive(lane.digest, delay_line(self, word, 8, "digest_queue", shifts)[-1])
        self.drive(lane.digest_valid, offers)
