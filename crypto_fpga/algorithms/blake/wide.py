"""BLAKE and BLAKE2 on four G functions, with no multiplexer but the one that starts a block.

    step       does
    0, 2, ...  the first half of G, on the columns and on the diagonals in turn
    1, 3, ...  the second half
    handover   folds v into h, and starts the next block's v from the result

Each half of G has adders of its own, which take no more LUTs than the multiplexers that would share
them. Row a runs one sum ahead: it is stored with its next message word added. Row b runs one XOR
behind, and the adders do the XORs before them in their own LUTs. So a path has only the sums a + b
and c + d.

Unit j does column j, and then diagonal 3 - j. With the diagonals in this mirrored order, a row
moves between the units in the same way after every half round, which is only wiring.
"""

import operator
from collections.abc import Callable, Mapping, Sequence

from crypto_fpga.algorithms.blake.blake import SIGMA, Blake, BlakeBase, pi_words
from crypto_fpga.algorithms.blake.cores import BEAT_BITS
from crypto_fpga.algorithms.blake.counter import BlockCounter
from crypto_fpga.core import Core
from crypto_fpga.gateware.carry_chain import CarryChainAdder
from crypto_fpga.gateware.parts import LutRam, blanked, clocked
from crypto_fpga.sequencers.ports import Intake
from crypto_fpga.sequencers.relay import Relay
from crypto_fpga.sequencers.sequencer import Sequencer
from crypto_fpga.word import Adder, Word, cat, mux, pack, select, unpack

UNITS = 4


class BlakeUnits(Core):
    """Takes and gives 64-bit beats. The datapath is a cycle behind the sequencer."""

    buffers_input = True
    sequencer: Sequencer
    is_second_half: Word

    def __init__(self, algorithm: BlakeBase, steps: int):
        super().__init__(BEAT_BITS, BEAT_BITS)
        self.algorithm, self.steps, self.add = algorithm, steps, CarryChainAdder(self)

    def _hold(self, unit: int, halfway: Mapping[str, Word]) -> list[Word]:
        """The registers between the halves of G."""
        raise NotImplementedError

    def _g(
        self,
        unit: int,
        column: Sequence[Word],
        addend: Word,
        counted: Word,
        add_word: Adder = operator.add,
    ) -> list[Word]:
        """G without its last XOR, a cycle later, on a column whose a has its first word added.

        d may start as a constant, and get what is `counted` here.
        """
        (turn_d1, turn_b1), (turn_d2, _) = self.algorithm.rotations
        a, b, c, d = column
        a1 = self.add(a, b)
        d1 = ((d ^ counted).boundary() ^ a1).rotr(turn_d1)
        halfway = {"a1": add_word(a1, addend), "b": b, "c1": self.add(c, d1), "d1": d1}
        a1, b, c1, d1 = self._hold(unit, halfway)
        b1 = (b ^ c1).rotr(turn_b1)
        a2 = self.add(a1, b1)
        d2 = (d1 ^ a2).rotr(turn_d2)
        return [a2, b1, self.add(c1, d2), d2]

    def _sigma(
        self,
        unit: int,
        is_ending: Word,
        lookup: Callable[[Word, Sequence[int], int], Word] = Word.lookup,
    ) -> tuple[Word, Word]:
        """Registers with the numbers of the step's message word and of its constant.

        G takes a pair of entries of σ, as word and constant and then the other way round. So the
        constant's number is the word's number of the step after, or of the step before.
        """
        sequencer = self.sequencer
        rows = [SIGMA[number % 10] for number in range(self.algorithm.rounds)]
        numbers = [row[2 * g + half] for row in rows for g in (unit, 7 - unit) for half in (0, 1)]
        # The handover reads the first of these, and step s number s + 1.
        idle = [0] * (self.steps - len(numbers))
        two_ahead = lookup(sequencer.round.value, [*numbers[3:], *idle, *numbers[:3]], 4).boundary()
        own, other, coming = (
            self.register(4, name, numbers[place])
            for name, place in (("word", 0), ("constant", 1), ("next_word", 1))
        )
        opens_pair = is_ending | ~(self.is_second_half | sequencer.handover)
        sequencer.update(coming, two_ahead, sequencer.moves)
        sequencer.update(own, coming, sequencer.moves)
        sequencer.update(other, mux(opens_pair, two_ahead, own), sequencer.moves)
        return own, other


class BlakeWideCore(BlakeUnits):
    """One block at a time."""

    def __init__(self, algorithm: BlakeBase):
        super().__init__(algorithm, steps=4 * algorithm.rounds + 1)

        # # #

        self.relay = relay = Relay(self, algorithm.digest_bits // BEAT_BITS)
        self.sequencer = sequencer = Sequencer(self, self.steps, lead=1, init=relay.restarts)
        intake = Intake(relay, algorithm.block_bits // BEAT_BITS, self._frees())
        # A turn starts as the last beat arrives, so `last` is known only a cycle later.
        counts = sequencer.echo(sequencer.starts)
        closes = counts & intake.last
        sequencer.run(intake.full | intake.completes, closes)
        self.drive(self.busy, intake.takes | sequencer.running())
        self.is_second_half = sequencer.round.value[0]
        turns, handover = sequencer.at(0, sequencer.turns), sequencer.at(0, sequencer.handover)
        advances = sequencer.at(0, self.is_second_half | sequencer.turns)

        starts = [Word(0, algorithm.word_bits)] * 8 + algorithm.lower_rows(Word(0, 64))
        stored = self.registers({"v": starts})["v"]
        # Each word of row b lacks its last XOR, with the word of row c that the same unit gave.
        turn_b, partners = algorithm.rotations[1][1], [8 + (j + 1) % UNITS for j in range(UNITS)]
        row_b = [(stored[4 + j] ^ stored[k]).rotr(turn_b) for j, k in enumerate(partners)]
        v = [*stored[:4], *row_b, *stored[8:]]
        h, addends = self._chain_value(v), self._addends(intake)
        counted = [a ^ b for a, b in zip(self._lower_rows(counts, closes)[4:], starts[12:])]
        results = [self._g(j, v[j::UNITS], addends[j], counted[j]) for j in range(UNITS)]
        for j, partner in enumerate(partners):
            a, b, c, d = (results[(3 - j + row) % UNITS][row] for row in range(4))
            first_b = h[4 + j].rotl(turn_b) ^ starts[partner]
            self.update(stored[j], self.add(addends[j], mux(handover, h[j], a)), advances)
            self.update(stored[4 + j], mux(handover, first_b, b), advances)
            self.update(stored[8 + j], c, advances, restart=(turns, starts[8 + j]))
            self.update(stored[12 + j], d, advances, restart=(turns, starts[12 + j]))

    def _frees(self) -> Word:
        """The next block may load: at once, into the other half of the message tables."""
        return self.sequencer.starts

    def _hold(self, unit: int, halfway: Mapping[str, Word]) -> list[Word]:
        # These need no reset. With that of rows c and d, they can share tiles with them.
        zero = (self.sequencer.at(0, self.sequencer.turns), Word(0, self.algorithm.word_bits))
        return [clocked(self, word, name, None, zero) for name, word in halfway.items()]

    def _chain_value(self, v: Sequence[Word]) -> list[Word]:
        """In a handover, the new h. Also drives the digest.

        h is a ring of beats, which moves by one as it is folded and the rest of the way round in
        the next steps. Moving it on hands out the digest, so no LUT is spent on choosing a beat.
        """
        sequencer, relay, iv = self.sequencer, self.relay, self.algorithm.initial()["h"]
        beat = BEAT_BITS // self.algorithm.word_bits
        ring = self.registers({"h": iv[-beat:] + iv[:-beat]})["h"]
        folds = sequencer.at(0, sequencer.handover & sequencer.works)
        h = [(ring[(i + beat) % 8] ^ (v[i] ^ v[8 + i]).when(folds)).boundary() for i in range(8)]

        moves = sequencer.echo(sequencer.turns | sequencer.round.among(range(8 // beat - 1)))
        for register, word in zip(ring, h):
            sequencer.update(register, word, moves | relay.beat.advances)
        self.drive(self.lanes[0].digest, pack(ring[:beat], self.algorithm.byte_order))
        relay.restart_when_taken(sequencer.done)
        return h

    def _lower_rows(self, counts: Word, closes: Word) -> list[Word]:
        """Rows c and d of a block in its first step, and in the others those of a count of zero."""
        low_bits = self.algorithm.block_bits.bit_length() - 1
        counter = BlockCounter(self.sequencer, counts, low_bits=low_bits)
        t = cat(counter.blocks, self.delay(counter.low, "t_low"))
        is_shown = self.delay(counts & ~counter.is_zero, "t_shown")
        return self.algorithm.lower_rows(t.when(is_shown), self.delay(closes, "last_shown"))

    def _addends(self, intake: Intake) -> list[Word]:
        """For each unit, a register with the m, XOR c in BLAKE, that it adds to a in this step.

        That is zero in a turn's last step, which leaves row a as the handover must fold it.
        """
        sequencer, relay, width = self.sequencer, self.relay, self.algorithm.word_bits
        is_ending = sequencer.round.during([self.steps - 2])
        # The halves of the tables. A turn reads its first words in the handover before it.
        filling, reading = relay.flag("filling"), relay.flag("reading")
        relay.update(filling, ~filling, sequencer.starts)
        relay.update(reading, ~reading, is_ending & ~relay.restarts)

        beat = intake.beat.value
        place = self.delay(cat(filling, beat[-3:]), "place")
        words = unpack(self.read(self.lanes[0].data), width, self.algorithm.byte_order)
        arrived = [self.delay(word, "arrived") for word in words]
        tables = [LutRam(self, width, 16, name) for name in ("m_even", "m_odd")]
        for number, table in enumerate(tables):
            # A beat has a word for each table, or one for each in turn.
            writes = intake.takes if len(words) == 2 else intake.takes & beat[0].equals(number)
            table.write(place, arrived[number % len(words)], self.delay(writes, "writes"))

        addends = []
        for unit in range(UNITS):
            own, other = self._sigma(unit, is_ending)
            m = select(own[0], [table.read(cat(reading, own[1:])) for table in tables])
            if isinstance(self.algorithm, Blake):
                m ^= other.lookup(pi_words(width), width).boundary()
            addends.append(blanked(self, m, is_ending, "addend"))
        return addends
