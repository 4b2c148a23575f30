"""CubeHash with a round in each cycle.

The state rests a round short of a turn's end, so the next block is added beside that round's adders
and does not delay them.

    step    handover             0          ...  14          handover
    state   round 15, + block    round 0    ...  round 14    round 15, + block or end mark

Ten blank turns follow the last block. Then the digest leaves from the state.

Each half of a round ends with an XOR, which is left to the LUTs of the next half's adders. So the
state is kept as the *rotated* words and the *sums*, and a path has two adders and no other LUT.
"""

from collections.abc import Sequence

from crypto_fpga.algorithms.cubehash.cubehash import (
    HALVES,
    OUTER_ROUNDS,
    ROUNDS,
    CubeHash,
    initial_words,
)
from crypto_fpga.core import Core
from crypto_fpga.gateware.carry_chain import CarryChainAdder
from crypto_fpga.sequencers.ports import Intake
from crypto_fpga.sequencers.relay import Relay
from crypto_fpga.sequencers.sequencer import Sequencer
from crypto_fpga.word import Word, pack, unpack

BEAT_BITS = 64
(_, _, FIRST_SUM_SWAP), (_, _, SECOND_SUM_SWAP) = HALVES


def unfinished(x: Sequence[Word]) -> list[Word]:
    """The rotated words and the sums of a round that ends in `x`. This is linear."""
    sums = [x[16 + (i ^ SECOND_SUM_SWAP)] for i in range(16)]
    return [word ^ total for word, total in zip(x, sums)] + sums


class FullRoundCore(Core):
    """16 cycles a block."""

    buffers_input = True

    def __init__(self, algorithm: CubeHash):
        super().__init__(BEAT_BITS, BEAT_BITS)

        # # #

        relay, blanks = Relay(self, algorithm.digest_bits // BEAT_BITS), OUTER_ROUNDS // ROUNDS
        sequencer = Sequencer(self, ROUNDS, blanks=blanks, lead=1, init=relay.restarts)
        intake = Intake(relay, algorithm.block_bits // BEAT_BITS, frees=sequencer.starts)
        absorbs = sequencer.echo(sequencer.starts, name="absorbs")
        sequencer.run(intake.full | intake.completes, closes=absorbs & intake.last)
        moves = sequencer.echo(sequencer.moves, name="moves")
        marks_end = sequencer.at(0, sequencer.handover & sequencer.hashes & sequencer.closed)

        initial = unfinished(initial_words(algorithm.digest_bits, rounds_short=1))
        stored = self.registers({"stored": initial})["stored"]
        x = [(stored[i] ^ stored[16 + i]).boundary() for i in range(16)]
        sums = self._sums(stored[:16], stored[16:], SECOND_SUM_SWAP)
        rotated = _rotated(0, x)
        halfway = [word ^ total for word, total in zip(rotated, sums)]
        following = _rotated(1, halfway) + self._sums(rotated, sums, FIRST_SUM_SWAP)

        block = unpack(intake.block().when(absorbs), 32, "little")
        addends = unfinished([*block, *[Word(0, 32)] * (31 - len(block)), marks_end.resize(32)])
        for word, value, addend in zip(stored, following, addends):
            sequencer.update(word, value ^ addend, moves)

        digest = pack(x[: algorithm.digest_bits // 32], "little")
        relay.offer(digest.split(BEAT_BITS))
        relay.restart_when_taken(sequencer.done)
        self.drive(self.busy, intake.takes | sequencer.moves | moves)

    def _sums(self, rotated: Sequence[Word], sums: Sequence[Word], swap: int) -> list[Word]:
        """Those of the next half, with the XOR and the swap that the half before left undone."""
        add = CarryChainAdder(self)
        return [add(rotated[i] ^ sums[i], sums[i ^ swap]) for i in range(16)]


def _rotated(half: int, x: Sequence[Word]) -> list[Word]:
    rotation, swap, _ = HALVES[half]
    return [x[i ^ swap].rotl(rotation) for i in range(16)]
