"""What Luffa-256's two tuned cores share: a step of all three chains a cycle, and the buffer."""

from crypto_fpga.algorithms.luffa.luffa import STEPS, Chain, Luffa
from crypto_fpga.core import Core
from crypto_fpga.gateware.parts import delay_line
from crypto_fpga.sequencers.ports import Intake
from crypto_fpga.sequencers.relay import Relay
from crypto_fpga.sequencers.sequencer import Sequencer
from crypto_fpga.word import cat

# MixWord works on words k and k + 4 of a chain, the left and the right one.
PAIRS = range(4)


def level(words: Chain) -> Chain:
    """Each of the words ends a level of LUTs."""
    return [word.boundary() for word in words]


class LuffaWideCore(Core):
    """A turn has the eight steps and the handover. One blank turn follows the last block.

    block : There when the datapath does a handover. After the last block, it fills with zeros
            for the blank turn, and then with the next message.
    """

    buffers_input = True

    def __init__(self, algorithm: Luffa, beat_bits: int):
        super().__init__(beat_bits, beat_bits)

        # # #

        self.relay = relay = Relay(self, algorithm.digest_bits // beat_bits)
        self.sequencer = sequencer = Sequencer(
            self, STEPS + 1, blanks=1, lead=1, init=relay.restarts
        )
        count, has_last = algorithm.block_bits // beat_bits, relay.flag("has_last")
        self.intake = intake = Intake(relay, count, frees=sequencer.starts, pauses=has_last)
        closes = sequencer.echo(sequencer.starts) & intake.last
        sequencer.run(intake.full | intake.completes, closes)

        zeros, last = relay.flag("takes_zeros"), self.read(self.lanes[0].last)
        relay.update(zeros, (closes & ~relay.restarts) | (zeros & ~sequencer.handover))
        is_emptied = zeros & sequencer.handover
        relay.update(has_last, (intake.completes & last) | (has_last & ~is_emptied))
        beat = self.read(self.lanes[0].data).when(~zeros).boundary()
        beats = delay_line(self, beat, count, "block", intake.takes | zeros)
        self.block = cat(*beats[:0:-1]).split(32)
