"""Keccak in two Boolean shares: the control for `checker leakage`.

    step       `share` becomes                                    `cross` becomes
    handover   the state moved down a lane, with the block's      0
               first lane and a fresh mask added
    0 to 23    the same. The capacity's lanes get only the mask   0
    24, 26...  0                                                  θ, ρ and π of the state
    25, 27...  χ and ι of that share alone                        the products that it lacks

Only χ needs both shares. As in domain-oriented masking, each product of two different shares is
masked and stands in a register of its own, `cross`, before it is added to anything. χ's operands
wait in `cross` too, so that only masked values overwrite them.

No register's logic reads both shares of a bit, in one cycle or in two running. So synthesis may
restructure the logic as it likes, as long as it moves no register.
"""

from collections.abc import Sequence

from crypto_fpga.algorithms.keccak import permutation as f
from crypto_fpga.algorithms.keccak.keccak import Keccak
from crypto_fpga.algorithms.keccak.permutation import LANE_BITS, LANES, ROUNDS
from crypto_fpga.core import Core
from crypto_fpga.gateware.masks import Masks
from crypto_fpga.gateware.parts import define, forward
from crypto_fpga.sequencers.control import ZERO
from crypto_fpga.sequencers.ports import count_digest
from crypto_fpga.sequencers.sequencer import Sequencer
from crypto_fpga.word import Word, cat, mux, select

STEPS = LANES + 2 * ROUNDS
# A slice's guard comes from so far away, and χ's operands wait so far from their own slice. With
# nearly any other pair, θ reads a share beside its partner or its guard in some lane. An odd
# distance links all 64 guards into one chain.
GUARD_DISTANCE, OPERAND_DISTANCE = 3, 8


class MaskedKeccak(Core):
    """The message is masked as it enters, and the digest's shares are added once it is done.

    It takes 64 random bits for each lane that it loads, and 25 for each round.
    """

    buffers_input = True

    def __init__(self, algorithm: Keccak):
        super().__init__(LANE_BITS, LANE_BITS)

        # # #

        self.submodules.masks = Masks(LANE_BITS)
        self.sequencer = sequencer = Sequencer(self, STEPS)
        # A further output block is a turn without a block, whose handover is the cycle that asks.
        self.again = forward(self, 1, "again") if algorithm.output_block_bits else ZERO
        takes = sequencer.run_on_beats(algorithm.block_bits // LANE_BITS, self.again)
        computes = sequencer.round.during(range(LANES - 1, STEPS - 1))
        changes = sequencer.starts | (sequencer.moves & ~sequencer.handover) | self.again
        is_chi = computes & sequencer.round.value[0]
        is_first_block = sequencer.first & ~(sequencer.handover & sequencer.works)

        window = self.register(f.FIRST_WINDOW.width, "window", int(f.FIRST_WINDOW))
        self.update(window, f.next_window(window), is_chi, (~computes, f.FIRST_WINDOW))

        shares, crosses = (
            [[self.register(LANE_BITS, f"{name}{n}_{i}") for i in range(LANES)] for n in range(2)]
            for name in ("share", "cross")
        )
        self.shares = shares
        wholes = [[a ^ b for a, b in zip(*pair)] for pair in zip(shares, crosses)]
        mask = self.masks.fresh
        entering = self.read(sequencer.lane.data).swap_bytes().when(takes) ^ mask, mask
        operands = [[lane.rotr(OPERAND_DISTANCE) for lane in cross] for cross in crosses]
        # Without randomness the second share stays zero, and then so do the guards.
        guards = self.guards(operands[1])
        for n, (share, cross, whole) in enumerate(zip(shares, crosses, wholes)):
            moved = [*whole[1:], whole[0].when(~is_first_block) ^ entering[n]]
            linear = [lane.rotl(OPERAND_DISTANCE) for lane in f.pi(f.rho(f.theta(whole)))]
            inner = f.chi(operands[n]) if n else f.iota(f.chi(operands[n]), f.spread(window))
            for i, product in enumerate(products(operands[n], operands[1 - n])):
                self.update(share[i], mux(computes, inner[i].when(is_chi), moved[i]), changes)
                computed = mux(is_chi, product ^ guards[i], linear[i])
                self.update(cross[i], computed.when(computes), changes)
        self.show([algorithm.digest({"a": whole}).split(LANE_BITS) for whole in wholes])

    def show(self, digests: Sequence[Sequence[Word]]) -> None:
        """Add the digest's shares behind registers that are zero until it is done.

        A gate in their place would cost no cycle, but synthesis moves it behind the sum.
        """
        sequencer, lane = self.sequencer, self.sequencer.lane
        is_shown = sequencer.flag("is_shown")
        sequencer.update(is_shown, sequencer.done & ~self.again)
        self.drive(self.busy, sequencer.running() | (sequencer.done & ~is_shown))
        counter = count_digest(sequencer, len(digests[0]), is_shown)
        if self.again is not ZERO:
            define(self, self.again, counter.advances & counter.is_last)
        beat = counter.value
        next_beat = beat + (is_shown & self.read(lane.digest_ready)).resize(beat.width)
        first, second = (
            self.delay(select(next_beat, beats).when(sequencer.done), f"shown{n}")
            for n, beats in enumerate(digests)
        )
        self.drive(lane.digest, first ^ second)

    def guards(self, share: Sequence[Word]) -> list[Word]:
        """Masks for the products, after Daemen's changing of the guards.

        A slice is masked by a share of another, and the first of that chain by fresh bits. The
        chain can be undone from its end, so the state stays uniformly shared.
        """
        fresh = self.masks.fresh
        return [cat(lane.rotl(GUARD_DISTANCE)[1:], fresh[i]) for i, lane in enumerate(share)]


def products(own: Sequence[Word], other: Sequence[Word]) -> list[Word]:
    """What χ of each share alone lacks."""
    rows = range(0, LANES, 5)
    return [own[y + (x + 1) % 5] & other[y + (x + 2) % 5] for y in rows for x in range(5)]
