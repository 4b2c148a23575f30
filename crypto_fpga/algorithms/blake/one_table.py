"""BLAKE2b for the link: the wide core, with room for one block only.

Its schedule is the wide core's, but a block loads between two turns. The link queues the beats that
come meanwhile, so it never waits. That queue is read in one place, where a second half of the
message tables would be read by all four units, and leave the design too congested to route.
"""

from crypto_fpga.algorithms.blake.wide import UNITS, BlakeWideCore
from crypto_fpga.gateware.parts import LutRam, blanked
from crypto_fpga.sequencers.ports import Intake
from crypto_fpga.word import Word, unpack


class Blake2bOneTableCore(BlakeWideCore):
    takes_bursts = True

    def _frees(self) -> Word:
        return self.sequencer.round.during([self.steps - 2])

    def _addends(self, intake: Intake) -> list[Word]:
        width, is_ending = self.algorithm.word_bits, self._frees()
        (word,) = unpack(self.read(self.lanes[0].data), width, self.algorithm.byte_order)
        table = LutRam(self, width, 16, "m")
        # A word's place is written again and again, until its beat has come.
        table.write(intake.beat.value, word, ~intake.full)
        numbers = [self._sigma(unit, is_ending)[0] for unit in range(UNITS)]
        return [blanked(self, table.read(number), is_ending, "addend") for number in numbers]
