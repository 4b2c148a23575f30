"""JH at one round a cycle, in two levels of LUTs.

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
from crypto_fpga.gateware.parts import blanked
from crypto_fpga.gateware.wide_lut import apart, wide_mux, wide_select
from crypto_fpga.sequencers.ports import Intake
from crypto_fpga.sequencers.relay import Relay
from crypto_fpga.sequencers.sequencer import Sequencer
from crypto_fpga.word import Word, constants

BEAT_BITS = 64


class JhRing(Core):
    """A round is 3,072 LUTs (`lut_round.py`), and its constant 512 more.

    L's LUTs have an input to spare, by which both blocks enter.
    """

    buffers_input = True

    def __init__(self, algorithm: Jh):
        super().__init__(BEAT_BITS, BEAT_BITS)

        # # #

        relay = Relay(self, algorithm.digest_bits // BEAT_BITS)
        sequencer = Sequencer(self, algorithm.rounds, lead=1, init=relay.restarts)
        intake = Intake(relay, algorithm.block_bits // BEAT_BITS, frees=sequencer.starts)
        sequencer.run(intake.full, closes=sequencer.starts & intake.last)
        # The datapath is a cycle behind, so that its wide enables and resets come from registers.
        moves, clears = sequencer.echo(sequencer.moves), sequencer.later(sequencer.init)

        is_fresh = sequencer.first & ~sequencer.works
        c = self._constant(moves, restarts=sequencer.at(0, sequencer.turns | is_fresh))
        before_iv = _before_iv(algorithm)
        h = self.registers({"h": before_iv})["h"]
        addends = self._addends(sequencer, intake.block())
        for plane, new, addend, start in zip(h, self._round(h, c), addends, before_iv):
            self.update(plane, new ^ addend, moves, (clears, start))

        digest = algorithm.digest({"h": h}).split(BEAT_BITS)
        copy, copies = relay.restart_with_copy(digest, sequencer.finishes, sequencer.lead)
        self.drive(relay.lane.digest, wide_select(self, relay.beat.value, copy))
        self.drive(self.busy, intake.takes | sequencer.moves | moves | copies)

    def _round(self, h: Sequence[Word], c: Sequence[Word]) -> list[Word]:
        """Each sum is a slice: its two LUTs are S0 and S1, and the constant chooses."""
        even, odd = e8.selectors(c).split(PLANE_BITS)
        by_s1, by_s0 = (lut_round.substitute(h, selector) for selector in (1, 0))
        sums = [wide_mux(self, *each) for each in zip([even] * 4 + [odd] * 4, by_s1, by_s0)]
        return e8.permute(lut_round.mix(sums))

    def _addends(self, sequencer: Sequencer, block: Word) -> list[Word]:
        """The planes of the next and of the finished block in a handover, else zero.

        Each has the cheapest gate that it can. Where L adds only two sums, its LUT has room for the
        next block's. The other plane takes a LUT, which shares its cell with the copy in `m`. The
        finished block's planes take the reset of a register.
        """
        in_rounds = sequencer.flag("in_rounds", 1)
        ends_turn = sequencer.works & sequencer.round.during([-2])
        sequencer.update(in_rounds, ~ends_turn, sequencer.moves)
        nexts, finished = [], []
        for plane, terms in zip(block.split(PLANE_BITS), lut_round.plane_terms()):
            # A register for each plane, since one would take too long to reach them all.
            gated = plane.when(sequencer.echo(apart(sequencer.starts), name="absorbs"))
            if len(terms) > 2:
                plane = gated = gated.boundary(lut4_only=True)
            nexts.append(gated)
            m = self.delay(plane, "m", sequencer.at(0, sequencer.starts))
            finished.append(blanked(self, m, in_rounds, "finished"))
        return nexts + finished

    def _constant(self, moves: Word, restarts: Word) -> list[Word]:
        """The planes of the round's constant."""
        first = e8.constant_sequence()[0]
        planes = self.registers({"c": first})["c"]
        following = e8.permute(lut_round.mix(lut_round.substitute(planes, 0)))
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
