"""ECHO-256 one cell a cycle, through a pipeline that is never more than two LUTs deep.

The matrix lives in LUT RAM, so BIG.ShiftRows is only a choice of read addresses. A round reads its
sixteen cells in slots 0 to 15, and has 16 more slots in which the pipeline writes them back:

    cycles after its slot   a cell is
    2                       read
    8, 14                   through the first AES round, through the second
    19                      mixed with the three others of its column
    20                      written

A ring of four cells sums each row of the matrix, as round 0 reads it and as the last round gives
it. That is the next chaining value, which the last round writes to column 0. Then the next block
loads into the other columns.
"""

from collections.abc import Sequence
from dataclasses import replace

from crypto_fpga.algorithm import Context
from crypto_fpga.algorithms.aes import aes_round, mix, transpose_bits
from crypto_fpga.algorithms.aes_sbox import SBOX_STAGES
from crypto_fpga.algorithms.echo.echo import CELL, KEY_BITS, Echo
from crypto_fpga.core import Core
from crypto_fpga.gateware.parts import LutRam, clocked, define, delay_line, forward
from crypto_fpga.generated.cuts import settle
from crypto_fpga.sequencers.control import ZERO, Counter
from crypto_fpga.sequencers.ports import Intake, offer_digest
from crypto_fpga.sequencers.sequencer import Sequencer
from crypto_fpga.word import Word, cat, mux

CELL_BITS, CELLS, ROWS = 128, 16, 4
READ = 2
KEYED = READ + len(SBOX_STAGES) + 1
ENCIPHERED = KEYED + len(SBOX_STAGES) + 1
MIXED = ENCIPHERED + ROWS + 1
# For each slot, the cell that BIG.ShiftRows brings to its place.
SOURCES = [(slot + ROWS * (slot % ROWS)) % CELLS for slot in range(CELLS)]


class CellCore(Core):
    """Takes and gives a cell a beat."""

    def __init__(self, algorithm: Echo):
        super().__init__(CELL_BITS, CELL_BITS)
        self.algorithm = algorithm

        # # #

        self.sequencer = sequencer = Sequencer(self, algorithm.rounds, 2 * CELLS)
        at, slot = sequencer.at, sequencer.slot.value
        reads, is_first_round = ~slot[4], sequencer.round.during([0])
        folds = sequencer.echo(reads & sequencer.round.is_last, MIXED - 1, "folds")
        ends = sequencer.echo(folds, name="ends") & ~folds
        intake = Intake(sequencer, CELLS - ROWS, frees=sequencer.echo(ends))
        waiting = sequencer.flag("waiting")
        sequencer.update(waiting, intake.completes | (waiting & ~sequencer.starts))
        sequencer.run(waiting, closes=sequencer.starts & intake.last)

        ram = LutRam(self, CELL_BITS, CELLS, "matrix")
        source = slot[:4].lookup(SOURCES, 4)
        from_iv = at(READ - 1, sequencer.first & is_first_round & source[2:].equals(0))
        iv = cat(*algorithm.initial()["v"][:CELL])
        cell = clocked(self, ram.read(at(READ - 1, source)), "cell", restart=(from_iv, iv))
        keyed = self._aes_round(cell, self._key(source, ends))
        result = self._mix_column(self._aes_round(keyed, Word(0, CELL_BITS)))

        sums_input = sequencer.echo(reads & is_first_round, READ - 1, "sums_input")
        ring = [forward(self, CELL_BITS, "row_sum")]
        cleared = (at(1, sequencer.starts), [Word(0, CELL_BITS)] * ROWS)
        ring = delay_line(self, ring[0], ROWS, "row", at(1, sums_input | folds), cleared)
        define(self, ring[0], ring[-1] ^ mux(at(1, folds), result, cell))

        gives = sequencer.echo(reads, MIXED, "gives")
        place = Counter(sequencer, "place", CELLS, gives).value
        address = mux(
            gives, mux(at(1, folds), place[:2].resize(4), place), intake.beat.value + ROWS
        )
        written = mux(gives, result ^ ring[-1].when(at(1, folds)), self.read(self.lanes[0].data))
        ram.write(
            *(self.delay(each, "written") for each in (address, written, gives | intake.takes))
        )

        valid = sequencer.echo(sequencer.done, MIXED - CELLS)
        offer_digest(sequencer, ring[:2:-1], valid)
        self.drive(self.busy, intake.takes | intake.full & ~valid)

    def _aes_round(self, cell: Word, key: Word) -> Word:
        def sub_bytes(columns: Sequence[Word]) -> list[Word]:
            planes = transpose_bits(cat(*columns).split(CELL_BITS // 8))
            for stage in SBOX_STAGES:
                planes = [self.delay(plane, "sbox") for plane in stage(planes)]
            return cat(*transpose_bits(planes)).split(32)

        return self.delay(cat(*aes_round(cell.split(32), sub_bytes)) ^ key, "enciphered")

    def _key(self, source: Word, ends: Word) -> Word:
        """The counter for the cell that is in the first AES round's last stage."""
        sequencer, counter = self.sequencer, self.algorithm.counter
        state = self.registers(counter.initial())
        unused = Context(*[ZERO] * 6)
        at = replace(unused, length=self.read(self.lanes[0].length))
        # These change only between turns, long before they are read.
        words = [counter.value(state, at), *counter.advance(state, at)["counter"]]
        base, *following = settle(words, 3, lambda word: self.delay(word, "count"))
        for register, word in zip(state["counter"], following):
            sequencer.update(register, word, ends)
        offset = sequencer.at(KEYED - 2, cat(sequencer.round.value, source))
        key = self.delay(base, "base").resize(KEY_BITS) + offset.resize(KEY_BITS)
        return self.delay(key, "key").resize(CELL_BITS).swap_bytes()

    def _mix_column(self, cell: Word) -> Word:
        """BIG.MixColumns: each four cells gather, and then turn past one row of the matrix."""
        sequencer = self.sequencer
        gathered = delay_line(self, cell, ROWS - 1, "gathered")[::-1]
        loads = sequencer.at(ENCIPHERED, sequencer.slot.value[:2].equals(ROWS - 1))
        column = [self.register(CELL_BITS, "column") for _ in range(ROWS)]
        for register, new, turned in zip(column, gathered, [*column[1:], column[0]]):
            self.update(register, mux(loads, new, turned))
        return self.delay(mix(*column), "result")
