"""Keccak at one round a cycle, with no cycle between blocks.

    step       the state becomes
    0 to 22    rounds 0 to 22
    handover   round 23, with the next block added

The next block shifts into a buffer meanwhile, a lane a cycle. A message's first block enters
through a handover on the zero state. The datapath is two cycles behind the sequencer, so that the
registers that steer it can stand in its middle, far from the control. A digest leaves from a
copy, while the next message starts.
"""

from crypto_fpga.algorithms.keccak.keccak import Keccak
from crypto_fpga.algorithms.keccak.lut_round import (
    after_theta,
    lane_relay,
    offer_block,
    output_lanes,
    round_constant,
    theta,
)
from crypto_fpga.algorithms.keccak.permutation import LANE_BITS, LANES
from crypto_fpga.core import Core
from crypto_fpga.sequencers.ports import Intake
from crypto_fpga.sequencers.sequencer import Sequencer
from crypto_fpga.word import Word, unpack


class KeccakRing(Core):
    """A LUT for each bit hides the buffer from χ until the handover.

    A second register, cleared by its own reset, would do that too, but could not share an ECP5 tile
    with the state or the buffer.
    """

    buffers_input = True

    def __init__(self, algorithm: Keccak):
        super().__init__(LANE_BITS, LANE_BITS)

        # # #

        relay = lane_relay(self, algorithm)
        sequencer = Sequencer(self, algorithm.rounds, lead=2, init=relay.restarts)
        frees = relay.echo(sequencer.starts, name="frees")
        intake = Intake(relay, algorithm.block_bits // LANE_BITS, frees)
        absorbs = relay.echo(frees, name="absorbs")
        block = unpack(intake.block().when(absorbs), LANE_BITS, "little")

        has_moved = relay.echo(sequencer.moves & ~relay.restarts, name="has_moved")
        steps = relay.echo(has_moved, name="steps")
        cleared = (sequencer.at(0, relay.restarts), Word(0, LANE_BITS))
        a = [self.register(LANE_BITS, f"a{i}") for i in range(LANES)]
        for register, lane in zip(a, after_theta(theta(a), block, round_constant(sequencer))):
            self.update(register, lane, steps, cleared)

        busy, closes = intake.takes | has_moved | steps, sequencer.starts & intake.last
        if algorithm.output_block_bits:
            ends = sequencer.echo(sequencer.turns & sequencer.closed, sequencer.lead, "ends")
            again = sequencer.echo(offer_block(relay, sequencer, a, ends), name="again")
            sequencer.run(intake.full, closes, again=again)
            busy |= again
        else:
            sequencer.run(intake.full, closes)
            lanes = output_lanes(relay, a)
            copy, copies = relay.restart_with_copy(lanes, sequencer.finishes, sequencer.lead)
            relay.offer(copy)
            busy |= copies
        self.drive(self.busy, busy | sequencer.moves)
