"""CubeHash with a round in each cycle.

The state rests a round short of a turn's end, so the next block is added behind that round's adders
and does not delay them.

    step    handover             0          ...  14          handover
    state   round 15, + block    round 0    ...  round 14    round 15, + block or end mark

Ten blank turns follow the last block. Then the digest leaves from the state.

The XOR between the two halves' adders is done in the second adder's LUTs, and again in the round's
last XOR. So a round takes three LUTs for two bits of the state, and a path has three wires.
"""

from crypto_fpga.algorithms.cubehash.cubehash import (
    OUTER_ROUNDS,
    ROUNDS,
    CubeHash,
    half_round,
    initial_words,
)
from crypto_fpga.core import Core
from crypto_fpga.gateware.carry_chain import CarryChainAdder
from crypto_fpga.sequencers.ports import Intake
from crypto_fpga.sequencers.relay import Relay
from crypto_fpga.sequencers.sequencer import Sequencer
from crypto_fpga.word import pack, unpack

BEAT_BITS = 64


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

        initial = initial_words(algorithm.digest_bits, halves_short=2)
        x = self.registers({"x": initial})["x"]
        following = half_round(1, half_round(0, x), CarryChainAdder(self))
        for i, word in enumerate(unpack(intake.block().when(absorbs), 32, "little")):
            following[i] ^= word.boundary()
        following[31] ^= marks_end.resize(32)
        for word, value in zip(x, following):
            sequencer.update(word, value, moves)

        digest = pack(x[: algorithm.digest_bits // 32], "little")
        relay.offer(digest.split(BEAT_BITS))
        relay.restart_when_taken(sequencer.done)
        self.drive(self.busy, intake.takes | sequencer.moves | moves)
