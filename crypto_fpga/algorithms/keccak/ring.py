"""Keccak at one round a cycle, with no cycle between blocks.

    step       the state becomes
    0 to 22    rounds 0 to 22
    handover   round 23, with the next block added

The next block shifts into a buffer meanwhile, a lane a cycle. A message's first block enters
through a handover on the zero state. The datapath is two cycles behind the sequencer, so that the
registers that steer it can stand in its middle, far from the control.
"""

from crypto_fpga.algorithms.keccak.keccak import Keccak
from crypto_fpga.algorithms.keccak.lut_round import after_theta, offer_lanes, round_constant, theta
from crypto_fpga.algorithms.keccak.permutation import LANE_BITS, LANES
from crypto_fpga.core import Core
from crypto_fpga.sequencers.ports import Intake
from crypto_fpga.sequencers.sequencer import Sequencer
from crypto_fpga.word import unpack


class KeccakRing(Core):
    """The state and the buffer share one reset, so their registers fit in the round's slices.

    A LUT for each bit hides the buffer from χ until the handover. A second register, cleared by
    its own reset, would do that too, but could not share an ECP5 tile with the state.
    """

    buffers_input = True

    def __init__(self, algorithm: Keccak):
        super().__init__(LANE_BITS, LANE_BITS)

        # # #

        sequencer = Sequencer(self, algorithm.rounds, lead=2)
        frees = sequencer.echo(sequencer.starts, name="frees")
        intake = Intake(sequencer, algorithm.block_bits // LANE_BITS, frees)
        absorbs = sequencer.echo(frees, name="absorbs")
        block = unpack(intake.block(restarts=True).when(absorbs), LANE_BITS, "little")

        has_moved = sequencer.echo(sequencer.moves, name="has_moved")
        steps = sequencer.echo(has_moved, name="steps")
        a = [self.register(LANE_BITS, f"a{i}") for i in range(LANES)]
        for register, lane in zip(a, after_theta(theta(a), block, round_constant(sequencer))):
            sequencer.update(register, lane, steps)

        finishes = sequencer.echo(sequencer.turns & sequencer.closed, sequencer.lead, "finishes")
        again = sequencer.echo(offer_lanes(sequencer, algorithm, a, finishes), name="again")
        sequencer.run(intake.full, closes=sequencer.starts & intake.last, again=again)
        self.drive(self.busy, intake.takes | again | sequencer.moves | has_moved | steps)
