"""The link for a fast core: nothing in it is more than two or three LUTs from a register."""

from collections.abc import Sequence
from typing import Any

from migen import Signal

from crypto_fpga.core import Core
from crypto_fpga.gateware.circuit import Circuit
from crypto_fpga.gateware.parts import LutRam, blanked, clocked, delay_line
from crypto_fpga.hash_function import HashFunction
from crypto_fpga.interfaces.link import LinkInterface
from crypto_fpga.interfaces.pieces import LengthRegister, PieceCounter
from crypto_fpga.word import Word, cat, mux, select
from protocol.link import WORD_BITS, Link

QUEUE_BEATS = 16
# Two levels of LUTs choose among so many words.
CHOICES = 4


class BeatLink(LinkInterface):
    """`LinkInterface` for a core of one block size, with the same cycles unless it is `eager`.

    Words gather into a beat, and beats move along a line of registers both while the block comes
    and while the core takes it. So no multiplexer stands before the core.

    If `eager`, each beat goes to the core as soon as it is whole, and words keep coming while the
    core works. They wait only while the core has not taken the beat before them.
    """

    logic: Circuit

    def __init__(
        self,
        core: Core,
        algorithm: HashFunction,
        link: Link,
        variants: Sequence[HashFunction] = (),
        eager: bool = False,
    ):
        self.link, self.is_eager = link, eager and not link.overlaps
        self.submodules.logic = Circuit()
        super().__init__(core, algorithm, link, variants)

    def _add_handshake(self, busy: Signal, link: Link) -> None:
        pins, lane = self.pins, self.lane
        may_load = self.has_room if self.is_eager else ~lane.valid & ~busy
        may_fetch = lane.digest_valid if self.is_eager else lane.digest_valid & may_load
        is_free = ~pins.ack & ~self.clear
        if link is Link.CLASSIC:
            is_free &= ~self.shifts & ~self.gives
        answers = [
            self.shifts.eq(is_free & pins.load & may_load),
            self.gives.eq(is_free & pins.fetch & ~pins.load & may_fetch),
        ]
        if link is Link.CLASSIC:
            self.sync += answers
        else:
            self.comb += answers
        self.sync += pins.ack.eq((self.shifts | self.gives) & ~self.clear)
        self.comb += [self.word.eq(pins.idata), self.eom.eq(pins.eom)]

    def _add_input(self, algorithm: HashFunction, link: Link) -> None:
        lane, logic = self.lane, self.logic
        clear, valid, ready = map(logic.read, (self.clear, lane.valid, lane.ready))
        length = LengthRegister(
            lane.length, algorithm.needs_length, self.clear, self.word, self.shifts
        )
        self.submodules += length
        fills, taken = logic.read(self.shifts) & ~logic.read(length.collecting), valid & ready

        beat_bits = len(lane.data)
        newest = logic.register(beat_bits, "newest")
        logic.update(newest, cat(newest[:-WORD_BITS], logic.read(self.word)), fills)
        last = logic.delay(logic.read(self.eom), "eom", fills)
        opens_beat, ends_beat = self._ends_of(beat_bits // WORD_BITS, fills, "word")
        completes = fills & ends_beat
        beats = algorithm.block_bits // beat_bits
        released = taken & self._ends_of(beats, taken, "beat_out")[1]
        first = logic.register(1, "is_first", 1)
        logic.update(first, first & ~released, restart=(clear, Word(1, 1)))
        logic.drive(lane.first, first)

        if self.is_eager and self.core.takes_bursts:
            self._add_queue(cat(last, newest), blanked(logic, completes, clear, "completes"))
            return
        if self.is_eager:
            data, released = newest, taken
        else:
            data = delay_line(logic, newest, beats - 1, "block", (fills & opens_beat) | taken)[-1]
            completes &= self._ends_of(beats, completes, "beat_in")[1]
            if not link.overlaps:
                # The block goes to the core at the last edge of its last word's handshake.
                completes = blanked(logic, completes, clear, "completes")
        offers = self._flag("offers", completes | (valid & ~released))
        logic.drive(lane.valid, offers)
        logic.drive(lane.data, data)
        logic.drive(lane.last, last)
        logic.drive(self.has_room, ~offers | released if link.overlaps else ~offers)

    def _add_queue(self, entry: Word, writes: Word) -> None:
        """Keep the beats that come while the core takes none. An entry is `last` and a beat."""
        lane, logic = self.lane, self.logic
        valid, ready = logic.read(lane.valid), logic.read(lane.ready)
        # A bit for each entry, from the lowest up, so that full and empty need no comparison.
        held = logic.register(QUEUE_BEATS, "queue_level")
        is_free = ~valid | ready
        reads = held[0] & is_free
        restart = (logic.read(self.clear), Word(0, QUEUE_BEATS))
        logic.update(held, mux(writes, held << 1 | 1, held >> 1), writes ^ reads, restart)

        ram = LutRam(logic, entry.width, QUEUE_BEATS, "queue")
        ram.write(self._count(QUEUE_BEATS, writes), entry, writes)
        oldest = logic.delay(ram.read(self._count(QUEUE_BEATS, reads)), "oldest", is_free)
        logic.drive(lane.valid, self._flag("offers", held[0] | ~is_free))
        logic.drive(lane.data, oldest[:-1])
        logic.drive(lane.last, oldest[-1])
        # One more beat may be on its way.
        logic.drive(self.has_room, ~held[-2])

    def _digest_word(self, words: PieceCounter) -> Any:
        """On `classic`, edge 0 narrows the choice, in a register between the core and `odata`."""
        if self.link is not Link.CLASSIC:
            return super()._digest_word(words)
        logic = self.logic
        pieces, place = logic.read(self.lane.digest).split(WORD_BITS), logic.read(words.value)
        narrowed = [
            logic.delay(select(place.resize(8)[2:], pieces[low::CHOICES]), "outgoing")
            for low in range(min(CHOICES, len(pieces)))
        ]
        return logic.wire(select(place, narrowed))

    def _ends_of(self, count: int, advances: Word, name: str) -> tuple[Word, Word]:
        """Registers that tell whether a count to `count` is at its first, and at its last."""
        if count == 1:
            return Word(1, 1), Word(1, 1)
        logic = self.logic
        clear, nears = logic.read(self.clear), self._count(count, advances).equals(count - 2)
        is_last = clocked(logic, nears, f"last_{name}", advances, (clear, Word(0, 1)))
        return clocked(logic, is_last, f"first_{name}", advances, (clear, Word(1, 1))), is_last

    def _count(self, count: int, advances: Word) -> Word:
        counter = PieceCounter(count, self.clear, self.logic.wire(advances))
        self.submodules += counter
        return self.logic.read(counter.value)

    def _flag(self, name: str, value: Word) -> Word:
        return blanked(self.logic, value, self.logic.read(self.clear), name)
