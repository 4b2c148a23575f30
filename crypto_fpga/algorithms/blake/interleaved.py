"""BLAKE-256 on the wide core's four units, with two blocks in their two stages.

A turn has two places, and either may stay empty. One is for a *later* block of a message, and the
other, a step behind it, for a *first* block. So a message's last block runs beside the first of the
next message, and a row of two-block messages takes one turn each.

    step      later block                    first block
    handover  starts from h                  (of the turn before) is folded into h
    0         first half of G                starts from the IV
    1         second half                    first half of G
    ...
    55        the last half
    56        is folded into h               the last half

One h is enough: a first block needs none until it is folded, and a digest moves to a copy as it is
folded, which leaves the IV in h. A turn waits for no input, only in step 56 for an earlier digest
to leave. One reading of σ and of the constants serves both places, the second a step late.

The registers between the halves of G are idle in steps 56 and handover. They then take the values
from which the second half makes a first block's v, so that starting needs no LUT.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from crypto_fpga.algorithms.blake.blake import Blake, pi_words
from crypto_fpga.algorithms.blake.cores import BEAT_BITS
from crypto_fpga.algorithms.blake.counter import LOW_BITS, BlockCounter
from crypto_fpga.algorithms.blake.wide import UNITS, BlakeUnits
from crypto_fpga.gateware.parts import LutRam, blanked, clocked, define, forward, select_of_four
from crypto_fpga.sequencers.control import ZERO, Control
from crypto_fpga.sequencers.ports import Intake
from crypto_fpga.sequencers.relay import Relay
from crypto_fpga.sequencers.sequencer import Sequencer
from crypto_fpga.word import Word, any_of, cat, mux, pack, select, unpack


class Place(NamedTuple):
    """One of a turn's two places.

    loads   : The intake's block is for this place.
    counts  : That block was completed in the cycle before.
    starts  : A turn starts with a block here.
    is_used : This turn has one.
    is_last : From step 1: it is its message's last.
    """

    loads: Word
    counts: Word
    starts: Word
    is_used: Word
    is_last: Word


class BlakeInterleavedCore(BlakeUnits):
    """Two blocks at a time, of consecutive messages."""

    def __init__(self, algorithm: Blake):
        super().__init__(algorithm, steps=4 * algorithm.rounds + 2)

        # # #

        self.relay = Relay(self, algorithm.digest_bits // BEAT_BITS)
        self.sequencer = sequencer = Sequencer(self, self.steps, lead=1)
        self.is_second_half = sequencer.round.value[0]
        self.stalls = sequencer.flag("stalls")
        self.ends_turn = sequencer.round.during([self.steps - 2]) & ~self.stalls
        self.advances, handover = sequencer.at(0, ~self.stalls), sequencer.at(0, sequencer.handover)
        self.is_idle = sequencer.at(0, self.ends_turn | sequencer.handover)
        self._add_intake()

        # As in the wide core, each word of row b lacks its last XOR.
        turn_b, partners = algorithm.rotations[1][1], [8 + (j + 1) % UNITS for j in range(UNITS)]
        lower = algorithm.lower_rows(Word(0, 64))

        def without_xor(h: Sequence[Word]) -> list[Word]:
            return [h[4 + j].rotl(turn_b) ^ lower[k - 8] for j, k in enumerate(partners)]

        self.opening = [*algorithm.iv[:4], *without_xor(algorithm.iv), *lower]
        stored = [self.register(algorithm.word_bits, f"v{number}") for number in range(16)]
        row_b = [(stored[4 + j] ^ stored[k]).rotr(turn_b) for j, k in enumerate(partners)]
        v = [*stored[:4], *row_b, *stored[8:]]
        h = self._chain_value(v)

        # The two blocks change stages in every step, and their addends with them.
        is_odd, addends = sequencer.at(0, self.is_second_half), self._addends()
        uncounted = Word(0, algorithm.word_bits)
        results = [
            self._g(j, v[j::UNITS], mux(is_odd, first, later), uncounted, self.add)
            for j, (later, first) in enumerate(addends)
        ]
        counted = [a ^ b for a, b in zip(algorithm.lower_rows(self._count()), lower)][4:]
        for j, (later, first) in enumerate(addends):
            a, b, c, d = (results[(3 - j + row) % UNITS][row] for row in range(4))
            addend = mux(is_odd, later, first).boundary()
            column = [
                self.add(addend, mux(handover, h[j], a)),
                mux(handover, without_xor(h)[j], b),
                c,
                d ^ counted[j],
            ]
            for register, word in zip(stored[j::UNITS], column):
                self.update(register, word, self.advances)

    def _hold(self, unit: int, halfway: Mapping[str, Word]) -> list[Word]:
        """While idle, they hold the second half of G run backwards from a first block's v."""
        (_, turn_b), (turn_d, _) = self.algorithm.rotations
        a, b, c, d = (self.opening[4 * row + (3 - unit + row) % UNITS] for row in range(4))
        undone = [a - b, b.rotl(turn_b) ^ (c - d), c - d, d.rotl(turn_d) ^ a]
        return [
            clocked(self, word, name, self.advances, (self.is_idle, start))
            for (name, word), start in zip(halfway.items(), undone)
        ]

    def _add_intake(self) -> None:
        """Each place has room for one waiting block, and a turn starts with all that wait.

        Input goes on past a waiting block only if that is a later one and the last. So of two
        that wait, the first block is always of the next message.
        """
        sequencer, frees = self.sequencer, forward(self, 1, "frees")
        self.intake = intake = Intake(sequencer, self.algorithm.block_bits // BEAT_BITS, frees)
        opens, later_waits = sequencer.flag("opens", 1), sequencer.flag("later_waits")
        first_waits = opens & (intake.full | intake.completes)
        sequencer.run(later_waits | first_waits, closes=ZERO, stalls=self.stalls)
        started = sequencer.echo(sequencer.starts, name="started")
        define(self, frees, intake.full & (started | (~opens & intake.last)))
        sequencer.update(opens, intake.last, frees)
        sequencer.update(
            later_waits, (later_waits & ~sequencer.handover) | (intake.completes & ~opens)
        )

        def place(loads: Word, waits: Word, is_last: Word) -> Place:
            return Place(
                loads,
                sequencer.echo(intake.completes & loads, name="counts"),
                sequencer.handover & waits,
                self.delay(waits, "is_used", sequencer.handover),
                self.delay(is_last, "closes", started),
            )

        # Once a later block has started, the intake `opens` a message if that block was the last.
        self.later = place(~opens, later_waits, is_last=opens)
        self.first = place(opens, first_waits, is_last=intake.last)

    def _chain_value(self, v: Sequence[Word]) -> list[Word]:
        """h, with v folded in if that is due. Also drives the digest, `stalls` and `busy`."""
        sequencer, relay, later, first = self.sequencer, self.relay, self.later, self.first
        later_ends = self.ends_turn & later.is_used
        first_ends = sequencer.echo(self.ends_turn & first.is_used, name="first_ends")
        folds = sequencer.echo(later_ends | first_ends, name="folds")
        stored = self.registers({"h": self.algorithm.iv})["h"]
        h = [(stored[i] ^ (v[i] ^ v[8 + i]).when(folds)).boundary() for i in range(8)]
        for register, word, start in zip(stored, h, self.algorithm.iv):
            self.update(register, word, restart=(relay.restarts, start))

        # The digest of a message of one block may have to wait in h for the one before it.
        was_finished = sequencer.flag("was_finished")
        finishes = (later_ends & later.is_last) | (first_ends & first.is_last)
        finishes |= was_finished & ~relay.restarts
        sequencer.update(was_finished, finishes)
        digest, copies = relay.restart_with_copy([pack(h, self.algorithm.byte_order)], finishes)
        relay.offer(digest[0].split(BEAT_BITS))

        nears_end = sequencer.round.during([self.steps - 3]) | self.stalls
        sequencer.update(self.stalls, nears_end & (relay.has_digest | copies | was_finished))
        self.drive(self.busy, self.intake.takes | sequencer.running() | folds)
        return h

    def _count(self) -> Word:
        """t of a block in the step that starts it, and zero in the others.

        Each block is counted as soon as it is in, before `length` moves on to the next message.
        """
        sequencer, later, first = self.sequencer, self.later, self.first
        length = self.read(self.lanes[0].length)
        # No input is taken while a first block waits, so its length still stands as it starts.
        restarts = sequencer.at(0, first.starts)
        is_whole = any_of(_in_fours(_in_fours(length[LOW_BITS:])).split(1))
        whole, part = (blanked(self, fact, ~restarts, "t_shown") for fact in (is_whole, ~is_whole))
        first_t = cat(whole, self.delay(length[:LOW_BITS], "t_low").when(part))

        # Once the later block has started, the counter restarts and catches up with the first.
        counts = later.counts | sequencer.echo(restarts, 3, "catches_up")
        # Its comparison is two cycles old. Behind hardware padding the message may have ended
        # since, in the block's last two beats. Then the length is in a block's upper half.
        is_cut = sequencer.later(length[-1], 2, "was_open") & ~length[-1] & length[LOW_BITS - 1]
        counter = BlockCounter(Control(self, init=restarts), counts, pipelined=True, is_cut=is_cut)
        later_t = cat(counter.blocks, self.delay(counter.low, "t_low", counts))
        has_bits = self.register(1, "has_bits")
        shows = mux(counts, ~counter.is_zero, has_bits)
        self.update(has_bits, shows)
        later_shown = self.delay(shows & sequencer.handover, "t_shown")
        return later_t.when(later_shown) | first_t.resize(later_t.width)

    def _addends(self) -> list[tuple[Word, Word]]:
        """For each unit, registers with the m XOR c that it adds to the later and the first block.

        They are zero in a block's last step, which leaves row a as it must be folded.
        """
        sequencer, width = self.sequencer, self.algorithm.word_bits
        words = unpack(self.read(self.lanes[0].data), width, self.algorithm.byte_order)
        arrived = [self.delay(word, "arrived") for word in words]
        beat = self.delay(self.intake.beat.value, "place")
        endings = [sequencer.round.during([self.steps - left]) for left in (3, 2)]
        readers = [self._tables(place, beat, arrived) for place in (self.later, self.first)]

        addends = []
        for unit in range(UNITS):
            own, other = self._sigma(unit, endings[1], _by_rounds)
            constant = other.lookup(pi_words(width), width).boundary()
            later = readers[0](own) ^ constant
            first = readers[1](self.delay(own, "word")) ^ self.delay(constant, "constant")
            addends.append(
                (
                    blanked(self, later, endings[0], "addend"),
                    blanked(self, first, endings[1], "addend"),
                )
            )
        return addends

    def _tables(self, place: Place, beat: Word, words: Sequence[Word]) -> Callable[[Word], Word]:
        """A place's message tables, whose halves take blocks in turn. Returns their reader."""
        sequencer = self.sequencer
        filling, reading = sequencer.flag("filling"), sequencer.flag("reading")
        sequencer.update(filling, ~filling, place.counts)
        sequencer.update(reading, ~reading, self.ends_turn & place.is_used)
        writes = self.delay(self.intake.takes & place.loads, "writes")
        tables = [LutRam(self, word.width, 16, "m") for word in words]
        for table, word in zip(tables, words):
            table.write(cat(filling, beat), word, writes)
        return lambda number: select(number[0], [t.read(cat(reading, number[1:])) for t in tables])


def _in_fours(word: Word) -> Word:
    """One level of LUTs: for each four bits, whether any is set."""
    return cat(*(~word[low : low + 4].equals(0) for low in range(0, word.width, 4))).boundary()


def _by_rounds(step: Word, table: Sequence[int], width: int) -> Word:
    """`step.lookup` in three levels of LUTs, where synthesis would take up to five."""
    return select_of_four(
        step[:2], [step[2:].lookup(table[k::4], width).boundary() for k in range(4)]
    )
