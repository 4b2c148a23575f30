"""Luffa-256 in three LUTs for each bit of the state, with the injection merged into MixWord.

The state is kept just after SubCrumb, so a cycle does the linear rest of one step and the SubCrumb
of the next. MI only adds words to the chains. These wait in registers that are zero at all other
times, so no multiplexer chooses between a step and the injection.

    step      the state                                 `total` and the addends get
    handover  stands still                              twice the chains' sum, and the block
    0         step 7's MixWord, MI, tweak, SubCrumb     zeros
    1 to 7    MixWord, constants, SubCrumb              zeros

The handover that ends the blank turn leaves twice the digest in `total`. It leaves from a copy.

For a pair of words l and r, each of these lines is one LUT:

    halfway = l <<< 2 ^ l ^ r
    shared  = halfway ^ (l ^ r) <<< 14 ^ for_shared
    left    = shared ^ halfway <<< 10 ^ for_left ^ addend
    right   = shared <<< 1, tweaked in step 0, ^ addend

What `shared` adds reaches both words, so `total` is stored as `for_shared` and `for_left`.
"""

from collections.abc import Sequence

from crypto_fpga.algorithms.luffa.luffa import (
    STEPS,
    Chain,
    Luffa,
    add,
    add_constant,
    double,
    finish_mix,
    split_chains,
    start_mix,
    substitute,
    tweak,
)
from crypto_fpga.algorithms.luffa.wide import PAIRS, LuffaWideCore, level
from crypto_fpga.gateware.parts import clocked, select_of_four
from crypto_fpga.sequencers.control import Counter
from crypto_fpga.word import Word, constants, mux, xor

ZEROS = constants([0] * 8, 32)
# What the last step adds to each chain.
LAST_CONSTANTS = [add_constant(j, ZEROS, Word(STEPS - 1, 3)) for j in range(3)]


def unmix(a: Chain) -> Chain:
    """The inverse of `mix`."""
    lefts, rights = [], []
    for k in PAIRS:
        shared = a[k + 4].rotr(1)
        halfway = (a[k] ^ shared).rotr(10)
        both = (shared ^ halfway).rotr(14)
        lefts.append((halfway ^ both).rotr(2))
        rights.append(both ^ lefts[-1])
    return lefts + rights


def as_stored(total: Chain) -> Chain:
    """The four words `for_left`, then the four words `for_shared`."""
    for_shared = [word.rotr(1) for word in total[4:]]
    return add(total[:4], for_shared) + for_shared


def twice_the_sum(halfways: Sequence[Chain], shareds: Sequence[Chain]) -> Chain:
    """`as_stored(double(...))` of the sum of the mixed chains, without the terms that cancel."""
    h, s = [word.rotl(10) for word in add(*halfways)], add(*shareds)
    h[3], s[3] = level([h[3], s[3]])
    word_7, into_4 = s[3].rotl(1), (s[3] ^ h[3]).rotr(1) ^ s[3]
    # Through a boundary of their own, so that word 0 is one LUT and does not wait for `into_4`.
    into_0 = xor(s[3], *level([s[3].rotr(1), h[3].rotr(1), word_7]))
    return [into_0, h[0] ^ word_7, h[1], h[2] ^ word_7, into_4, *s[:3]]


class MergedCore(LuffaWideCore):
    """9 cycles a block, with ports of 32 bits."""

    def __init__(self, algorithm: Luffa):
        super().__init__(algorithm, beat_bits=32)

        # # #

        sequencer = self.sequencer
        steps = sequencer.echo(~sequencer.handover, name="steps")
        sums = sequencer.echo(sequencer.turns, name="sums")
        injects = sequencer.echo(sums, name="injects")
        self.cleared = (sequencer.at(0, ~sequencer.handover | sequencer.init), ZEROS[0])

        initial = map(add, split_chains(algorithm.initial()["h"]), LAST_CONSTANTS)
        chains = self.registers({f"chain{j}_": unmix(words) for j, words in enumerate(initial)})
        total = self.registers({"total": ZEROS})["total"]
        for_left, for_shared = total[:4], total[4:]
        halfways, shareds, multiple = [], [], self.block
        for j, chain in enumerate(chains.values()):
            halfway = level([start_mix(chain[k], chain[k + 4])[0] for k in PAIRS])
            far = [(chain[k] ^ chain[k + 4]).rotl(14) for k in PAIRS]
            shared = level(add(halfway, far, for_shared))
            left, right = zip(*map(finish_mix, halfway, shared))
            plain = add(list(left), for_left) + list(right)
            tweaked = [mux(injects, *pair) for pair in zip(tweak(j, plain), plain)]
            following = substitute(level(add(tweaked, self._addends(j, multiple))))
            for word, value in zip(chain, following):
                sequencer.update(word, value, steps)
            halfways.append(halfway)
            shareds.append(shared)
            multiple = double(multiple)

        of_constants = as_stored(double(add(*LAST_CONSTANTS)))
        for word, value in zip(total, add(twice_the_sum(halfways, shareds), of_constants)):
            self.update(word, value, sums, self.cleared)
        copy, copies = self.relay.restart_with_copy(total, sequencer.finishes, sequencer.lead)
        self._offer(copy[:4], copy[4:])
        self.drive(self.busy, self.intake.takes | sequencer.moves | sums | steps | copies)

    def _addends(self, j: int, multiple: Chain) -> Chain:
        """Chain j's multiple of the block in step 0, and in words 0 and 4 the step constants."""
        step = self.sequencer.round.value[:3]
        # A step adds the constants of the one before, whose MixWord it does.
        table = [tweak(j, LAST_CONSTANTS[j])]
        table += [add_constant(j, ZEROS, Word(n, 3)) for n in range(STEPS - 1)]
        addends = []
        for k, word in enumerate(tweak(j, multiple)):
            if k in (0, 4):
                constant = step.lookup([int(words[k]) for words in table], 32)
                value = constant ^ word.boundary().when(step.equals(0))
                addends.append(self.sequencer.echo(value, name="addend"))
            else:
                addends.append(clocked(self, word, "addend", restart=self.cleared))
        return addends

    def _offer(self, for_left: Chain, for_shared: Chain) -> None:
        """Halve the total: word k of the digest is its word k + 1, in some cases plus word 0."""
        place = Counter(self.relay, "place", 8, self.relay.beat.advances, start=1)
        left, shared = level([select_of_four(place.value[:2], w) for w in (for_left, for_shared)])
        word = mux(place.value[2], shared.rotl(1), left ^ shared).boundary()
        folded = (for_left[0] ^ for_shared[0]).when(place.during([1, 3, 4]))
        self.drive(self.lanes[0].digest, word ^ folded)
