"""Luffa-256 with a step of all three chains a cycle, in three levels of LUTs.

    cycle of a turn   handover            0 to 7
    chains            MI and the tweak    SubCrumb, MixWord and the constants

A blank turn follows the last block. One more cycle copies the digest and restarts the chains, so
the next message loads during the blank turn, and runs while the digest leaves.

Choosing between a step and the injection would take a fourth level. Instead the injection enters
by the inputs that MixWord's LUTs have to spare. For a pair of words:

    level            in a step                              in the handover
    1      l, r      SubCrumb
           total                                            the sum of the chains
    2      halfway   l <<< 2 ^ l ^ r                        zeros
           far       (l ^ r) <<< 14                         the left word
           addend    zeros                                  what MI adds to it
           injected                                         the right word after MI and the tweak
    3      left      halfway ^ far ^ halfway <<< 10 ^ addend
           right     (halfway ^ far) <<< 1                  injected
"""

from crypto_fpga.algorithms.luffa.luffa import (
    STEPS,
    Chain,
    Luffa,
    double,
    split_chains,
    step_constants,
    substitute,
)
from crypto_fpga.core import Core
from crypto_fpga.gateware.parts import clocked, define, forward
from crypto_fpga.gateware.wide_lut import lut, wide_select
from crypto_fpga.sequencers.control import Counter
from crypto_fpga.sequencers.ports import Intake
from crypto_fpga.sequencers.relay import Relay
from crypto_fpga.word import Word, cat, mux, xor

BEAT_BITS = 64
BEATS = 256 // BEAT_BITS
# The words to which doubling adds word 7.
FOLDED_INTO = (1, 3, 4)
ZEROS = Word(0, 32)


def injection_terms(chains: list[Chain], total: Chain, block: Chain) -> list[list[list[Word]]]:
    """What MI adds to each word of each chain, in as few terms as its LUT can read.

    Chain j gets twice the `total`, and the block times 2^j.
    """
    sevens = [chain[7] for chain in chains]
    rest = [[total[k - 1], block[k]] + [total[7]] * (k in FOLDED_INTO) for k in range(1, 8)]
    terms = [[[lut(xor, *sevens, block[0])], *rest]]
    # For the other chains that is twice (`total` + `half`), whose word 7 gets a LUT. So does the
    # doubled block's word 3, since word 4 has no input to spare.
    doubled = double(block)
    doubled[3] = doubled[3].boundary()
    for half in block, doubled:
        top = lut(xor, *sevens, half[7])
        rest = [[total[k - 1], half[k - 1]] + [top] * (k in FOLDED_INTO) for k in range(1, 8)]
        terms.append([[top], *rest])
    return terms


def sum_or(adds: Word, terms: Chain, otherwise: Word = ZEROS) -> Word:
    """One LUT: the XOR of the `terms` if it `adds`."""
    return mux(adds, xor(*terms), otherwise).boundary()


def following(j: int, chain: Chain, terms: list[Chain], steps: Word, constants: Chain) -> Chain:
    """A step of Q(j) if it `steps`, or else MI and the tweak."""
    substituted = [word.boundary() for word in substitute(chain)]
    lefts, rights = [], []
    for k in range(4):
        left, right = substituted[k], substituted[k + 4]
        halfway = sum_or(steps, [left.rotl(2), left, right])
        both = [left.rotl(14), right.rotl(14)]
        if k == 0:
            # MI adds only one term to word 0, so the word can leave `far` to a constant.
            far = sum_or(steps, [*both, constants[0]])
            addend = sum_or(~steps, [chain[k], *terms[k]], constants[1])
        else:
            far, addend = sum_or(steps, both, chain[k]), sum_or(~steps, terms[k])
        injected = xor(chain[k + 4], *terms[k + 4]).boundary().rotl(j)
        lefts.append(lut(xor, halfway, far, halfway.rotl(10), addend))
        rights.append(sum_or(steps, [halfway.rotl(1), far.rotl(1)], injected))
    return lefts + rights


class LuffaWideCore(Core):
    """9 cycles a block, with ports of 64 bits. The control runs a cycle ahead of the datapath."""

    buffers_input = True

    def __init__(self, algorithm: Luffa):
        super().__init__(BEAT_BITS, BEAT_BITS)

        # # #

        self.relay = relay = Relay(self, BEATS)
        self._add_control()
        initial = split_chains(algorithm.initial()["h"])
        registers = self.registers({f"chain{j}_": words for j, words in enumerate(initial)})
        self._columns: dict[tuple[int, ...], Word] = {}
        chains = list(registers.values())
        total = [lut(xor, *words) for words in zip(*chains)]
        terms = injection_terms(chains, total, self._buffer())
        for j, chain in enumerate(chains):
            # The boundary keeps synthesis from merging the chains' copies.
            steps = self.delay((~self.handover).boundary(), "steps")
            values = following(j, chain, terms[j], steps, self._constants(j))
            for k, (word, value) in enumerate(zip(chain, values)):
                self.update(word, value, self.moves, (relay.restarts, initial[j][k]))

        beats = [self.delay(beat, "copy", self.copies) for beat in cat(*total).split(BEAT_BITS)]
        self.drive(relay.lane.digest, wide_select(self, relay.beat.value, beats))

    def _add_control(self) -> None:
        """Rest in a handover until a block is whole, or until the last digest has left.

        has_last : The buffer is kept for the last block, and then for the blank turn's zeros.
        closed   : This turn has the last block.
        blank    : This turn is the blank one.
        """
        relay = self.relay
        self.handover = handover = relay.flag("handover", 1)
        has_last, closed, blank = map(relay.flag, ("has_last", "closed", "blank"))
        starts = forward(self, 1, "starts")
        self.intake = intake = Intake(relay, BEATS, frees=starts, pauses=has_last)
        define(self, starts, handover & ~closed & ~blank & (intake.full | intake.completes))
        starts_blank = handover & closed
        ends = handover & blank & ~relay.has_digest
        works = ~handover | starts | starts_blank

        self.step = Counter(relay, "step", STEPS, ~handover)
        relay.update(handover, mux(handover, ~works, self.step.is_last))
        takes_last = intake.completes & self.read(relay.lane.last)
        relay.update(has_last, takes_last | (has_last & ~starts_blank))
        relay.update(closed, (relay.echo(starts, name="started") & has_last) | (closed & ~handover))
        relay.update(blank, starts_blank | (blank & ~ends))

        self.moves, self.copies = relay.echo(works, name="moves"), relay.echo(ends, name="copies")
        self.empties = relay.echo(closed & ~handover, name="empties")
        self.update(relay.restarts, relay.init | ends)
        relay.update(relay.has_digest, self.copies | (relay.has_digest & ~relay.leaves))
        self.drive(self.busy, intake.takes | works | self.moves | self.copies)

    def _buffer(self) -> Chain:
        """As `Intake.block`, with zeros for the blank turn."""
        intake, zeros = self.intake, (self.empties, Word(0, BEAT_BITS))
        shifts = self.delay(intake.takes & ~intake.beat.is_last, "shifts")
        beats = [clocked(self, self.read(self.relay.lane.data), "block", ~intake.full, zeros)]
        while len(beats) < BEATS:
            beats.insert(0, clocked(self, beats[0], "block", shifts, zeros))
        return cat(*beats).split(32)

    def _constants(self, j: int) -> Chain:
        """For `far`, word 4's constant. It reaches word 0 too, so `addend` takes it out again."""
        c0, c4 = step_constants(j)
        for_far = [int(Word(each, 32).rotr(1)) for each in c4]
        tables = for_far, [a ^ b for a, b in zip(c0, for_far)]
        return [cat(*(self._bit(table, 31 - n) for n in range(32))) for table in tables]

    def _bit(self, table: list[int], place: int) -> Word:
        """One bit of the step's entry. Bits that are always equal or opposite share a register."""
        first = table[0] >> place & 1
        column = tuple(entry >> place & 1 ^ first for entry in table)
        if column not in self._columns:
            bit = lut(lambda step: step.lookup(column, 1), self.step.value)
            self._columns[column] = self.delay(bit, "constant")
        return self._columns[column] ^ first
