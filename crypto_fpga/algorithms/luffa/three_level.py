"""Luffa-256 in three levels of LUTs.

    step     handover            0 to 7
    chains   MI and the tweak    SubCrumb, MixWord and the constants

Choosing between the two kinds of step would take a fourth level. Instead the second level gives
zeros for the kind that is not due, and the third adds both. For a pair of words:

    level   a step of Q(j)                   the injection
    1       l, r = SubCrumb                  the sum of the chains; a chain plus its block
    2       halfway = l <<< 2 ^ l ^ r        the injected chain
            far = (l ^ r) <<< 14
    3       the rest of MixWord, plus the injected chain
"""

from crypto_fpga.algorithms.luffa.luffa import (
    Chain,
    Luffa,
    add,
    double,
    finish_mix,
    split_chains,
    start_mix,
    step_constants,
    substitute,
    tweak,
)
from crypto_fpga.algorithms.luffa.wide import PAIRS, LuffaWideCore, level
from crypto_fpga.word import Word, cat

BEAT_BITS = 64
# The words to which doubling adds word 7, so that they take two words of the sum.
FOLDED_INTO = (1, 3, 4)


def injected(j: int, chain: Chain, total: Chain, multiple: Chain) -> Chain:
    """MI and the tweak for chain j, from the sum of all chains and its multiple of the block."""
    with_block = add(chain, multiple)
    for k in range(8):
        # The second level has room for one word each of the chain, the block and the sum.
        if k in FOLDED_INTO or multiple[k].op == "xor":
            with_block[k] = with_block[k].boundary()
    return tweak(j, add(with_block, double(total)))


class ThreeLevelCore(LuffaWideCore):
    """9 cycles a block, with ports of 64 bits."""

    def __init__(self, algorithm: Luffa):
        super().__init__(algorithm, BEAT_BITS)

        # # #

        sequencer = self.sequencer
        # The handover that ends the blank turn has nothing to inject.
        works = sequencer.moves & ~(sequencer.handover & sequencer.blank)
        moves = sequencer.echo(works, name="moves")

        initial = split_chains(algorithm.initial()["h"])
        chains = self.registers({f"chain{j}_": words for j, words in enumerate(initial)}).values()
        total, multiple = level(add(*chains)), self.block
        for j, chain in enumerate(chains):
            injects = self._own_copy(sequencer.handover, "injects")
            injection = level([word.when(injects) for word in injected(j, chain, total, multiple)])
            for word, value in zip(chain, add(self._step(j, chain), injection)):
                sequencer.update(word, value, moves)
            multiple = double(multiple)

        digest = cat(*total).split(BEAT_BITS)
        copy, copies = self.relay.restart_with_copy(digest, sequencer.finishes)
        self.relay.offer(copy)
        self.drive(self.busy, self.intake.takes | works | moves | copies)

    def _own_copy(self, fact: Word, name: str) -> Word:
        """`fact` at the datapath's time, in a register that synthesis cannot merge with another."""
        return self.sequencer.echo(fact.boundary(), name=name)

    def _step(self, j: int, chain: Chain) -> Chain:
        """A step of Q(j), or zeros in a handover."""
        sequencer = self.sequencer
        steps = self._own_copy(~sequencer.handover, "steps")
        c0, c4 = (sequencer.round.value[:3].lookup(table, 32) for table in step_constants(j))
        # Word 0's constant joins `far`, whose LUT has room for it. So it reaches word 4 too.
        c4 = (c4 ^ c0.rotl(1)).when(~sequencer.handover)
        c0, c4 = (sequencer.echo(each, name="constant") for each in (c0, c4))

        substituted = level(substitute(chain))
        lefts, rights = [], []
        for k in PAIRS:
            left, right = substituted[k], substituted[k + 4]
            halfway, _ = start_mix(left, right)
            far = (left ^ right).rotl(14) ^ (c0 if k == 0 else 0)
            halfway, far = level([halfway.when(steps), far.when(steps)])
            left, right = finish_mix(halfway, halfway ^ far)
            lefts.append(left)
            rights.append(right ^ (c4 if k == 0 else 0))
        return lefts + rights
