"""Keccak at one round a cycle, in the fewest cycles for a short message.

The register stands after θ, so the cycle that takes a block in does the first θ, and the cycle that
copies the digest does the last χ.

    step       the register becomes
    handover   θ of the state: the end of round 23, with the next block added
    0 to 22    θ of the end of rounds 0 to 22

The output is read in a handover that waits. For 64 bytes, behind hardware padding:

    cycle      0 to 7   8          9 to 31    32     33 to 36
               beats    handover   steps      copy   digest, and the next message's beats

A block is written straight into χ's addend, which must be zero in the other steps. So its beats
come between the turns, and a long message takes 16 more cycles for each block of 17 lanes.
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
from crypto_fpga.core import Core, Shortcut
from crypto_fpga.sequencers.control import ZERO, Control
from crypto_fpga.sequencers.relay import Relay
from crypto_fpga.sequencers.sequencer import Sequencer
from crypto_fpga.word import Word, mux


class PromptKeccak(Core):
    buffers_input = takes_bursts = True

    def __init__(self, algorithm: Keccak):
        super().__init__(LANE_BITS, LANE_BITS)
        self.shortcut = Shortcut(LANE_BITS)

        # # #

        relay = lane_relay(self, algorithm)
        sequencer = Sequencer(self, algorithm.rounds, init=relay.restarts)
        # What is written in step 22 is first seen in the handover.
        opens, ends = (sequencer.round.during([algorithm.rounds - early]) for early in (3, 2))
        block = _Block(relay, sequencer, self.shortcut, algorithm.block_bits // LANE_BITS, opens)

        # The sequencer's `moves`, but known a cycle ahead, as it has 1,600 loads.
        steps = sequencer.flag("steps")
        b = [self.register(LANE_BITS, f"b{i}") for i in range(LANES)]
        a = after_theta(b, block.lanes, round_constant(sequencer))
        for register, lane in zip(b, theta(a)):
            sequencer.update(register, lane, steps)

        if algorithm.output_block_bits:
            squeezes, copies = offer_block(relay, sequencer, a, ends & block.is_last), ZERO
        else:
            is_over = block.is_last & (ends | ~steps)
            squeezes, (copy, copies) = (
                ZERO,
                relay.restart_with_copy(output_lanes(relay, a), is_over),
            )
            relay.offer(copy)
        sequencer.update(steps, block.completes | squeezes | (steps & ~ends))
        # Each further output block is one more turn, on a block of zeros.
        sequencer.run(waiting=steps, closes=ZERO)
        self.drive(self.busy, block.takes | steps | copies)


class _Block:
    """Writes each beat to its own lane of a cleared block, so that padding takes no cycles.

    opens     : in  The next block may come from the next cycle on.
    takes     : A beat arrives.
    completes : No other will come for this block.
    lanes     : The block, in the cycle after `completes`. Then zero, until its first beat is due.
    is_last   : From that cycle on: the block is the message's last.

    Even and odd lanes have a bus each, so that the shortcut's `following` goes to the next lane
    while a beat goes to its own. Both are written again until the beat is valid, which keeps
    `valid` off the wide enables. The buses also bring the zeros: with a reset of its own, the block
    could not share an ECP5 tile with the state.
    """

    def __init__(self, relay: Relay, control: Control, shortcut: Shortcut, count: int, opens: Word):
        core, lane = control.core, control.lane
        valid, last, skips = map(core.read, (lane.valid, lane.last, shortcut.skips))
        data, following, trailer = (
            core.read(each).swap_bytes()
            for each in (lane.data, shortcut.following, shortcut.trailer)
        )
        ready, self.is_last = relay.flag("ready"), control.flag("is_last")
        # Two neighbours are set, that of the beat and the next. After `completes`, all are.
        writes = [control.flag(f"writes{i}", i < 2) for i in range(count + 1)]
        even, odd = control.flag("even_beat", 1), control.flag("odd_beat")
        is_last_lane = writes[count]
        ends = is_last_lane | skips
        self.takes = valid & ready
        self.completes = self.takes & ends
        core.drive(lane.ready, ready)

        advances, reopens = valid | ~ready, opens & ~self.is_last
        for i, (flag, before) in enumerate(zip(writes, [ZERO, *writes])):
            follows = before | ends
            control.update(flag, follows | ~ready if i < 2 else follows & ready, advances)
        relay.update(ready, (ready & ~ends) | reopens | relay.restarts, advances)
        control.update(even, (odd & ~ends) | reopens, advances)
        control.update(odd, even & ~ends, advances)
        control.update(self.is_last, mux(is_last_lane, last, skips), self.takes)

        buses = [
            (data.when(own) | following.when(other)).boundary()
            for own, other in ((even, odd), (odd, even))
        ]
        self.lanes = [core.register(LANE_BITS, f"block{i}") for i in range(count)]
        for i, register in enumerate(self.lanes):
            control.update(register, buses[i % 2], writes[i])
        skipped = control.echo(self.takes & skips & ~is_last_lane, name="skipped")
        self.lanes[-1] |= trailer.when(skipped)
