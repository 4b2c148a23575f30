"""A whole round in three levels of four-input LUTs, and what the cores that use it share.

A round is 640 LUTs of column sums, 1,600 of θ and 1,600 of χ. χ's have an input to spare. It
takes an *addend*: ι's constant, and in a handover the next block. `ring.py` has a θ of its own.
"""

from collections.abc import Sequence

from crypto_fpga.algorithms.keccak import permutation as f
from crypto_fpga.algorithms.keccak.keccak import Keccak
from crypto_fpga.algorithms.keccak.permutation import LANE_BITS
from crypto_fpga.core import Core
from crypto_fpga.gateware.parts import select_of_four
from crypto_fpga.sequencers.control import Control, Counter
from crypto_fpga.sequencers.relay import Relay
from crypto_fpga.sequencers.sequencer import Sequencer
from crypto_fpga.word import Word, pack, xor

# So many lanes take two levels of LUTs to choose from.
GROUP = 4


def theta(a: Sequence[Word]) -> list[Word]:
    """θ adds to each bit ten others, from two columns.

    They come as the sums of each column's first four bits, and the sum of the two fifth bits.
    """
    first_fours = [xor(*a[x:20:5]).boundary() for x in range(5)]
    fifths = [each.boundary(lut4_only=True) for each in f.theta_effect(a[20:])]
    b = f.add_to_columns(f.add_to_columns(a, fifths), f.theta_effect(first_fours))
    return [lane.boundary() for lane in b]


def after_theta(b: Sequence[Word], block: Sequence[Word], constant: Word) -> list[Word]:
    """ρ, π, χ and ι, with the lanes of `block` added."""
    a = f.chi(f.pi(f.rho(b)))
    for i, addend in enumerate(f.iota(block, constant)):
        a[i] ^= addend.boundary(lut4_only=True)
    return [lane.boundary() for lane in a]


def round_constant(sequencer: Sequencer) -> Word:
    """The constant of the step that the datapath is at.

    It is zero in the first handover after the sequencer's `init`. So that round leaves the zero
    state as it is, and only adds the block.
    """
    first, *others = f.round_windows()[-sequencer.round.count :]
    following = sequencer.round.value.lookup([*others, first], f.CONSTANT_BITS).boundary()
    window = sequencer.core.register(f.CONSTANT_BITS, "window")
    sequencer.update(window, following, sequencer.moves)
    return f.spread(sequencer.later(window, sequencer.lead, "window"))


def lane_relay(core: Core, algorithm: Keccak) -> Relay:
    return Relay(core, -(-algorithm.offered_bits // LANE_BITS), bool(algorithm.output_block_bits))


def output_lanes(relay: Relay, a: Sequence[Word]) -> list[Word]:
    return [pack([lane], "little") for lane in a[: relay.beat.count]]


def offer_block(relay: Relay, control: Control, a: Sequence[Word], finishes: Word) -> Word:
    """Hand out a block of an output that extends. `a` stands still from the cycle after `finishes`.

    Choosing one of so many lanes would take longer than a round. So all but the first are dealt out
    to groups, and each group fetches its next lane into a register while the others have their
    turns. Returns whether a further block is asked for in this cycle.
    """
    lanes, beat = output_lanes(relay, a), relay.beat
    is_first = beat.during([0])
    turns = [control.flag("turn") for _ in range(max(-(-(len(lanes) - 1) // GROUP), 2))]
    offers = [lanes[0].when(is_first)]
    for group, (turn, before) in enumerate(zip(turns, [is_first | turns[-1], *turns])):
        control.update(turn, before & ~beat.is_last, beat.advances)
        members = list(lanes[1 + group :: len(turns)])
        member = Counter(control, "member", len(members), beat.advances & turn).value.resize(2)
        chosen = select_of_four(member, members + members[-1:] * (GROUP - len(members)))
        offers.append(control.echo(chosen.boundary(), name="upcoming").when(turn))
    pairs = (xor(*offers[i : i + 2]).boundary() for i in range(0, len(offers), 2))
    relay.core.drive(relay.lane.digest, xor(*pairs))
    relay.restart_when_taken(finishes)
    return beat.advances & beat.is_last
