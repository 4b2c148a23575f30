"""The crypto FPGA's end of the link (`protocol/link.py`)."""

from collections.abc import Sequence
from typing import Any

from migen import Cat, If, Module, Mux, Record, Signal

from crypto_fpga.core import Core
from crypto_fpga.hash_function import HashFunction
from crypto_fpga.interfaces.blocks import shifted_in
from crypto_fpga.interfaces.pieces import LengthRegister, PieceCounter
from protocol.link import LAYOUT, WORD_BITS, Link


class LinkInterface(Module):
    """Collect link words into blocks for a core's first lane, and hand out its digest.

    pins : The link. `rst_n` is synchronous.

    `classic`   Edge 0 sees the request, edge 1 moves the word and raises `ack`, edge 2 drops it.
    `two-cycle` The same without edge 0.
                In both, the core starts after a block's last edge and the next word waits for it,
                so a message takes exactly the sum of its input, core and output cycles.
    `stream`    Every edge moves a word and raises `ack`. The next block loads while the core works.

    The core computes a further output block only if `eom` is high while the block before it is
    fetched: on `stream` from that block's first word, and on the others after its last edge.
    """

    def __init__(
        self, core: Core, algorithm: HashFunction, link: Link, variants: Sequence[HashFunction] = ()
    ):
        pins: Any = Record(LAYOUT, name="link")
        self.pins = pins

        # # #

        self.submodules.core = core
        self.lane = lane = core.lanes[0]
        self.variants = variants or [algorithm]
        extends = any(each.output_block_bits for each in self.variants)
        self.clear = Signal()
        # The word on its way into the block, if `shifts`; the digest word going out, if `gives`.
        self.word, self.eom = Signal(WORD_BITS), Signal()
        self.shifts, self.gives = Signal(), Signal()
        # The block register is free, or is in this cycle.
        self.has_room = Signal()
        # The next digest word is there.
        self.has_output = (
            Signal(name="has_output") if extends and link.overlaps else lane.digest_valid
        )

        self.comb += self.clear.eq(~pins.rst_n | pins.init)
        self.sync += [
            pins.busy.eq(core.busy),
            If(pins.init, lane.variant.eq(pins.idata)),
            *(each.init.eq(pins.init) for each in core.lanes),
        ]
        if link.overlaps:
            self._add_stream_handshake()
        else:
            self._add_handshake(core.busy, link)
        self._add_input(algorithm, link)
        if extends:
            self._add_extendable_output(link)
        else:
            self._add_output()

    def _add_handshake(self, busy: Signal, link: Link) -> None:
        """A request is answered only while the core is idle and no block waits for it."""
        pins, lane = self.pins, self.lane
        wanted = pins.load | (pins.fetch & lane.digest_valid)
        may_start = wanted & ~pins.ack & ~lane.valid & ~busy & ~self.clear
        moves = Signal()
        if link is Link.CLASSIC:
            self.sync += moves.eq(may_start & ~moves)
        else:
            self.comb += moves.eq(may_start)
        self.sync += pins.ack.eq(moves & ~self.clear)
        self.comb += [
            self.word.eq(pins.idata),
            self.eom.eq(pins.eom),
            self.shifts.eq(moves & pins.load),
            self.gives.eq(moves & ~pins.load),
        ]

    def _add_stream_handshake(self) -> None:
        """Words go from the pins into a register, or into a spare one while the first must wait.

        So the answer to `load` depends on one flip-flop, and never on the core.
        """
        pins = self.pins
        at_pins, held = Cat(pins.idata, pins.eom), Cat(self.word, self.eom)
        spare, has_word, has_spare, takes = Signal(len(held)), Signal(), Signal(), Signal()
        self.comb += [
            takes.eq(pins.load & ~has_spare),
            self.shifts.eq(has_word & self.has_room),
            self.gives.eq(pins.fetch & ~pins.load & self.has_output),
        ]
        self.sync += [
            pins.ack.eq(takes | self.gives),
            If(~has_spare, spare.eq(at_pins)),
            If(
                ~has_word | self.has_room,
                held.eq(Mux(has_spare, spare, at_pins)),
                has_word.eq(has_spare | takes),
                has_spare.eq(0),
            ).Elif(takes, has_spare.eq(1)),
            If(self.clear, has_word.eq(0), has_spare.eq(0), pins.ack.eq(0)),
        ]

    def _add_input(self, algorithm: HashFunction, link: Link) -> None:
        lane, clear = self.lane, self.clear
        sizes = [each.block_bits for each in self.variants]
        block = Signal(max(sizes))
        fills, completes, released = Signal(), Signal(), Signal()
        words = PieceCounter([bits // WORD_BITS for bits in sizes], clear, fills, lane.variant)
        beats = PieceCounter(_beats(sizes, lane.data), clear, lane.valid & lane.ready, lane.variant)
        self.submodules += words, beats
        length = LengthRegister(lane.length, algorithm.needs_length, clear, self.word, self.shifts)
        self.submodules += length

        self.comb += [
            fills.eq(self.shifts & ~length.collecting),
            released.eq(lane.valid & lane.ready & beats.finishes),
            self.has_room.eq(~lane.valid | released),
            lane.data.eq(beats.piece_of(block)),
        ]
        if link.overlaps:
            self.comb += completes.eq(fills & words.finishes)
        else:
            # The block goes to the core at the last edge of its last word's handshake.
            self.sync += completes.eq(fills & words.finishes & ~clear)
        self.sync += [
            If(
                fills,
                block.eq(shifted_in(block, self.word, sizes, lane.variant)),
                lane.last.eq(self.eom),
            ),
            If(released, lane.valid.eq(0), lane.first.eq(0)),
            If(completes, lane.valid.eq(1)),
            If(clear, lane.valid.eq(0), lane.first.eq(1)),
        ]

    def _add_output(self) -> None:
        words = PieceCounter(len(self.lane.digest) // WORD_BITS, self.clear, self.gives)
        self.submodules += words
        self.comb += self.lane.digest_ready.eq(self.gives & words.finishes)
        self.sync += If(self.gives, self.pins.odata.eq(self._digest_word(words)))

    def _add_extendable_output(self, link: Link) -> None:
        pins, lane = self.pins, self.lane
        sizes = [each.offered_bits for each in self.variants]
        counts = [-(-min(bits, len(lane.digest)) // WORD_BITS) for bits in sizes]
        words = PieceCounter(counts, self.clear, self.gives, lane.variant)
        ends_beat = self.gives & words.finishes
        beats = PieceCounter(_beats(sizes, lane.digest), self.clear, ends_beat, lane.variant)
        self.submodules += words, beats
        # Taking the last beat of a block would start a permutation.
        may_take = pins.eom | ~beats.finishes
        if link.overlaps:
            # The beat is taken with its first word, and the others leave from a copy.
            copy, outgoing = (Signal(len(lane.digest), name=name) for name in ("copy", "outgoing"))
            opens = words.value == 0
            self.comb += [
                self.has_output.eq(~opens | lane.digest_valid),
                outgoing.eq(Mux(opens, lane.digest, copy)),
                lane.digest_ready.eq(self.gives & opens & may_take),
            ]
            self.sync += If(
                self.gives, pins.odata.eq(outgoing[-WORD_BITS:]), copy.eq(outgoing << WORD_BITS)
            )
        else:
            # The beat is taken at the last edge of its last word's handshake.
            self.sync += [
                lane.digest_ready.eq(ends_beat & may_take & ~self.clear),
                If(self.gives, pins.odata.eq(self._digest_word(words))),
            ]

    def _digest_word(self, words: PieceCounter) -> Any:
        return words.piece_of(self.lane.digest)


def _beats(sizes: Sequence[int], port: Signal) -> list[int]:
    return [-(-bits // len(port)) for bits in sizes]
