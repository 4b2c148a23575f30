"""JH at one round a cycle, in three levels of four-input LUTs.

    step       the state becomes
    0 to 40    rounds 0 to 40
    handover   round 41, with the finished block added to its second half and the next to its first

The next block shifts into a buffer meanwhile, in eight beats. A message starts from the state that
its first handover turns into the IV, so the round's input needs no multiplexer. The digest
leaves from a copy, while the next message starts.
"""

from collections.abc import Sequence

from crypto_fpga.algorithms.jh import lut_round
from crypto_fpga.algorithms.jh import permutation as e8
from crypto_fpga.algorithms.jh.jh import Jh
from crypto_fpga.algorithms.jh.permutation import CONSTANT_BITS, PLANE_BITS
from crypto_fpga.core import Core
from crypto_fpga.gateware.parts import blanked, clocked
from crypto_fpga.sequencers.ports import Intake
from crypto_fpga.sequencers.relay import Relay
from crypto_fpga.sequencers.sequencer import Sequencer
from crypto_fpga.word import Word, constants

BEAT_BITS = 64
# These planes of L add only two of the sums of `lut_round.py`, where the others add three.
SHORT_PLANES = (3, 6)


class JhRing(Core):
    """A round is 2,944 LUTs (`lut_round.py`), and its constant 512 more.

    L's LUTs have an input to spare, by which both blocks enter.
    """

    buffers_input = True

    def __init__(self, algorithm: Jh):
        super().__init__(BEAT_BITS, BEAT_BITS)

        # # #

        relay = Relay(self, algorithm.digest_bits // BEAT_BITS)
        sequencer = Sequencer(self, algorithm.rounds, lead=1, init=relay.restarts)
        intake = Intake(relay, algorithm.block_bits // BEAT_BITS, frees=sequencer.starts)
        # A turn starts as the last beat arrives, so `last` is known only a cycle later.
        closes = sequencer.echo(sequencer.starts) & intake.last
        sequencer.run(intake.full | intake.completes, closes)
        # The datapath is a cycle behind, so that its wide enables and resets come from registers.
        moves, clears = sequencer.echo(sequencer.moves), sequencer.later(sequencer.init)

        is_fresh = sequencer.first & ~sequencer.works
        c = self._constant(moves, restarts=sequencer.at(0, sequencer.turns | is_fresh))
        before_iv = _before_iv(algorithm)
        h = self.registers({"h": before_iv})["h"]
        levels = lut_round.first_level(h, e8.selectors(c))
        levels = [
            {name: word.boundary(lut4_only=True) for name, word in each.items()} for each in levels
        ]
        sums = [each.boundary() for each in lut_round.second_level(levels)]
        mixed = e8.permute(lut_round.mix(sums))
        addends = self._addends(sequencer, intake.block(), clears)
        for plane, new, addend, start in zip(h, mixed, addends, before_iv):
            self.update(plane, new ^ addend, moves, (clears, start))

        digest = algorithm.digest({"h": h}).split(BEAT_BITS)
        copy, copies = relay.restart_with_copy(digest, sequencer.finishes, sequencer.lead)
        relay.offer(copy)
        self.drive(self.busy, intake.takes | sequencer.moves | moves | copies)

    def _addends(self, sequencer: Sequencer, block: Word, clears: Word) -> list[Word]:
        """The planes of the next and of the finished block in a handover, else zero.

        Each has the cheapest gate that it can. The LUTs of L's `SHORT_PLANES` have room for it. The
        next block's others take a LUT, which shares its cell with the copy in `m`. The finished
        block's take the reset of a register.
        """
        starts = sequencer.echo(sequencer.starts)
        # Also set in a message's first handover, while `m` is still being cleared.
        in_rounds = sequencer.flag("in_rounds", 1)
        sequencer.update(in_rounds, ~sequencer.round.during([-2]), sequencer.moves)
        nexts, finished = [], []
        for i, plane in enumerate(block.split(PLANE_BITS)):
            gated = plane.when(starts)
            if i not in SHORT_PLANES:
                plane = gated = gated.boundary(lut4_only=True)
            nexts.append(gated)
            m = clocked(self, plane, "m", starts, (clears, Word(0, PLANE_BITS)))
            if 4 + i in SHORT_PLANES:
                finished.append(m.when(~sequencer.at(0, in_rounds)))
            else:
                finished.append(blanked(self, m, sequencer.at(-1, in_rounds), "finished"))
        return nexts + finished

    def _constant(self, moves: Word, restarts: Word) -> list[Word]:
        """The planes of the round's constant."""
        first = e8.constant_sequence()[0]
        planes = self.registers({"c": first})["c"]
        # With a zero constant the helpers are not worth a LUT, so synthesis may merge them.
        zero = Word(0, 2 * planes[0].width)
        sums = lut_round.second_level(lut_round.first_level(planes, zero))
        following = e8.permute(lut_round.mix([each.boundary() for each in sums]))
        for plane, word, start in zip(planes, following, first):
            self.update(plane, word, moves, (restarts, start))
        return planes


def _before_iv(algorithm: Jh) -> Sequence[Word]:
    """The state that a round with C0, the constant at rest, turns into the IV."""
    first, *_, last = constants(e8.round_constants(), CONSTANT_BITS)
    wanted = e8.substitute(algorithm.derive_iv(algorithm.rounds - 1), last)
    # The S-box layer permutes each element's values, so repeating it leads back to `wanted`.
    state = wanted
    while [*map(int, following := e8.substitute(state, first))] != [*map(int, wanted)]:
        state = following
    return state
