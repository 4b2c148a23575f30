"""Keccak at one round a cycle, with no cycle between blocks.

    step       the state becomes
    0 to 22    rounds 0 to 22
    handover   round 23, with the next block added

The next block shifts into a buffer meanwhile, a lane a cycle. A message's first block enters
through a handover of its own, in which θ gives zeros and the digest before it is copied. The
datapath is two cycles behind the sequencer, so that the registers that steer it can stand in its
middle, far from the control.

No register of the datapath has a reset. So any of them can share an ECP5 tile.
"""

from collections.abc import Sequence

from crypto_fpga.algorithms.keccak import permutation as f
from crypto_fpga.algorithms.keccak.keccak import Keccak
from crypto_fpga.algorithms.keccak.lut_round import (
    after_theta,
    lane_relay,
    offer_block,
    output_lanes,
    round_constant,
)
from crypto_fpga.algorithms.keccak.permutation import LANE_BITS, LANES
from crypto_fpga.core import Core
from crypto_fpga.gateware.parts import define, forward
from crypto_fpga.gateware.wide_lut import apart, lut, wide_mux
from crypto_fpga.sequencers.control import ZERO, Control
from crypto_fpga.sequencers.ports import Intake
from crypto_fpga.sequencers.sequencer import Sequencer
from crypto_fpga.word import Word, cat, unpack, xor

# θ draws the same bits of all lanes together, so neighbouring bits share their gate's register.
GATED_TOGETHER = 4


class KeccakRing(Core):
    """A LUT for each bit hides the buffer from χ until the handover.

    The sequencer runs on from one message to the next, since a restart would cost a cycle.

    is_open  : A block may start: the message goes on, or the last one's output is safe.
    was_last : The block before was its message's last.
    closed   : This turn's handover takes no block, but ends in an output.
    """

    buffers_input = True

    def __init__(self, algorithm: Keccak):
        super().__init__(LANE_BITS, LANE_BITS)

        # # #

        relay, sequencer = lane_relay(self, algorithm), Sequencer(self, algorithm.rounds, lead=2)
        starts, handover = forward(self, 1, "block_starts"), sequencer.handover
        frees = relay.echo(starts, name="frees")
        intake = Intake(relay, algorithm.block_bits // LANE_BITS, frees)
        absorbs = relay.echo(frees, name="absorbs")
        block = unpack(intake.block().when(absorbs), LANE_BITS, "little")

        is_open, was_last, closed = (
            relay.flag("is_open"),
            relay.flag("was_last", 1),
            relay.flag("closed"),
        )
        define(self, starts, handover & intake.full & (is_open | relay.restarts))
        closes, ends = starts & intake.last, handover & closed
        relay.update(is_open, (is_open | relay.restarts) & ~closes)
        relay.update(was_last, intake.last, starts)

        works = ~handover | starts | ends
        has_moved = relay.echo(works, name="has_moved")
        steps = relay.echo(has_moved, name="steps")
        keeps = self._for_each_bit(sequencer.at(-1, ~(starts & was_last)))
        a = [self.register(LANE_BITS, f"a{i}") for i in range(LANES)]
        following = after_theta(self._theta(a, keeps), block, round_constant(sequencer) & keeps)
        for register, lane in zip(a, following):
            self.update(register, lane, steps)

        again = copies = ZERO
        if algorithm.output_block_bits:
            output = Control(self, init=relay.restarts)
            asks = offer_block(relay, output, a, relay.echo(ends, sequencer.lead, "ends"))
            again = relay.echo(asks & ~relay.leaves, name="again")
        else:
            lanes = output_lanes(relay, a)
            copy, copies = relay.restart_with_copy(lanes, handover & ~is_open, sequencer.lead)
            relay.offer(copy)
        relay.update(closed, closes | again | (closed & ~handover))
        sequencer.run(waiting=starts | again, closes=ZERO)
        self.drive(self.busy, intake.takes | works | has_moved | steps | again | copies)

    def _for_each_bit(self, fact: Word) -> Word:
        """`fact` a cycle later, as wide as a lane."""
        copies = [self.delay(apart(fact), "keeps") for _ in range(LANE_BITS // GATED_TOGETHER)]
        return cat(*(each for each in copies for _ in range(GATED_TOGETHER)))

    def _theta(self, a: Sequence[Word], keeps: Word) -> list[Word]:
        """With a slice for each column's sum, θ's own LUTs have an input to spare."""
        columns = []
        for x in range(5):
            *first_four, fifth = a[x::5]
            inverse = lut(lambda *lanes: ~xor(*lanes), *first_four)
            columns.append(wide_mux(self, fifth, inverse, lut(xor, *first_four)))
        return [(lane & keeps).boundary() for lane in f.add_to_columns(a, f.theta_effect(columns))]
