"""A core behind FIFO ports, loading the next block while it hashes."""

from collections.abc import Sequence
from math import gcd

from migen import Cat, If, Module, Mux, Signal

from crypto_fpga.core import Lane
from crypto_fpga.hash_function import HashFunction
from crypto_fpga.interfaces.blocks import shifted_in
from crypto_fpga.interfaces.pieces import LengthRegister, PieceCounter
from protocol.link import VARIANT_BITS

MAX_PORT_BITS = 64


class FifoInterface(Module):
    """FIFO ports and an input buffer for one lane. A word moves when valid and ready are high.

    din, din_valid, din_ready    : The length if the algorithm needs it, then the padded message.
    din_last                     : in  This word belongs to the message's last block.
    dout, dout_valid, dout_ready : The digest, filled up with zeros to a whole word; of several
                                   variants, the longest. Unless the interface `overlaps`
                                   messages, the next is taken only after its last word.
    dout_last                    : in  This word is the last that is wanted. There only if the
                                   output of a variant extends, and then it ends every digest.
    variant                      : in  Steady from the reset or the last digest to the next.

    With `slack`, the buffer refills from the cycle after the core empties it. That keeps the
    core's `ready` off the enable of a wide register, and suits a core that is slower than the port.
    A `direct` interface has no buffer: each word goes to the core in the cycle that takes it.
    Without `sends_length`, the lane's `length` is left for another part to drive.
    If it `overlaps` messages, the core gets `init` only from `rst`, and the input opens again two
    cycles after a message's last word, or after one with which the core `skips` the rest.

    clear       : out  The input starts afresh.
    ends_digest : out  `dout` is the last word, of the longest digest.
    """

    def __init__(
        self,
        lane: Lane,
        variants: Sequence[HashFunction],
        rst: Signal,
        slack: bool,
        direct: bool = False,
        sends_length: bool = True,
        overlaps: bool = False,
        skips: Signal | None = None,
    ):
        self.din = Signal(gcd(MAX_PORT_BITS, len(lane.data)))
        self.dout = Signal(gcd(MAX_PORT_BITS, len(lane.digest)))
        self.din_valid, self.din_ready, self.din_last = Signal(), Signal(), Signal()
        self.dout_valid, self.dout_ready = Signal(), Signal()
        if any(each.output_block_bits for each in variants):
            self.dout_last = Signal()
        self.variant = Signal(VARIANT_BITS)

        # # #

        self.lane, self.variants, self.overlaps, self.skips = lane, variants, overlaps, skips
        self.clear = Signal(name="reopens") if overlaps else lane.init
        self.comb += lane.variant.eq(self.variant)
        self._add_input(rst, slack, direct, sends_length)
        self._add_output(rst)

    def _add_input(self, rst: Signal, slack: bool, direct: bool, sends_length: bool) -> None:
        lane, clear = self.lane, self.clear
        # From the message's last word until `clear`.
        closed = Signal(name="closed")
        takes, fills, released = Signal(name="takes"), Signal(name="fills"), Signal(name="released")
        # A block that is shorter than a beat stands in the beat's top bits.
        blocks = [each.block_bits for each in self.variants]
        beat_bits = [min(bits, len(lane.data)) for bits in blocks]
        words_in_beat = [bits // len(self.din) for bits in beat_bits]
        beats_in_block = [max(bits // len(lane.data), 1) for bits in blocks]
        words = self._counter(words_in_beat, fills, clear)
        beats_in = self._counter(beats_in_block, fills & words.finishes, clear)
        beats_out = beats_in if direct else self._counter(beats_in_block, released, clear)
        needs_length = sends_length and self.variants[0].needs_length
        length = LengthRegister(lane.length, needs_length, clear, self.din, takes)
        self.submodules += length

        has_room = ~lane.valid if slack else ~lane.valid | lane.ready
        shifted = shifted_in(lane.data, self.din, beat_bits, self.variant)
        buffered = [lane.data.eq(shifted), lane.last.eq(self.din_last)]
        empties, becomes_valid = [lane.valid.eq(0)], [lane.valid.eq(1)]
        if direct:
            has_room, buffered, empties, becomes_valid = lane.ready, [], [], []
            self.comb += [
                lane.data.eq(self.din),
                lane.last.eq(self.din_last),
                lane.valid.eq(self.din_valid & ~closed & ~length.collecting),
            ]
        self.comb += [
            self.din_ready.eq(has_room & ~closed),
            takes.eq(self.din_valid & self.din_ready),
            fills.eq(takes & ~length.collecting),
            released.eq(lane.valid & lane.ready),
        ]
        self.sync += [
            If(fills, *buffered),
            If(released, *empties, If(beats_out.finishes, lane.first.eq(0))),
            If(
                fills & words.finishes,
                *becomes_valid,
                closed.eq(self.din_last & beats_in.finishes),
            ),
            If(clear, *empties, lane.first.eq(1), closed.eq(0)),
            If(rst, closed.eq(1)),
        ]
        if self.overlaps and self.skips is not None:
            self.sync += If(fills & self.skips & ~beats_in.finishes & ~clear, closed.eq(1))
        if self.overlaps:
            # The core reads the length as it takes on the last block.
            is_over = closed & lane.ready if self.variants[0].needs_length else closed
            self.sync += clear.eq(rst | (is_over & ~clear))

    def _add_output(self, rst: Signal) -> None:
        lane, word_bits, beat_bits = self.lane, len(self.dout), len(self.lane.digest)
        gives = Signal(name="gives")
        # An output block that is shorter than a beat stands in the beat's top bits.
        used_bits = [min(each.output_block_bits or beat_bits, beat_bits) for each in self.variants]
        words = self._counter([bits // word_bits for bits in used_bits], gives, lane.init)
        word = words.piece_of(lane.digest)
        if hasattr(self, "dout_last"):
            ends = self.dout_last
        else:
            digest_bits = max(each.digest_bits for each in self.variants)
            count = -(-digest_bits // word_bits)
            ends = (
                words if count == words.count else self._counter([count], gives, lane.init)
            ).finishes
            if spare_bits := -digest_bits % word_bits:
                word = Cat(Mux(ends, 0, word[:spare_bits]), word[spare_bits:])
        self.comb += [
            self.dout.eq(word),
            self.dout_valid.eq(lane.digest_valid & ~lane.init),
            gives.eq(self.dout_valid & self.dout_ready),
            lane.digest_ready.eq(gives & words.finishes),
        ]
        self.ends_digest = ends
        self.sync += lane.init.eq(rst if self.overlaps else rst | (gives & ends))
        if self.overlaps and lane.digest_last is not None:
            self.comb += lane.digest_last.eq(ends)

    def _counter(self, counts: Sequence[int], advance: Signal, clear: Signal) -> PieceCounter:
        counter = PieceCounter(counts, clear, advance, self.variant)
        self.submodules += counter
        return counter

    def inputs(self) -> dict[str, Signal]:
        names = ("din", "din_valid", "din_last", "dout_ready", "dout_last", "variant")
        return {name: getattr(self, name) for name in names if hasattr(self, name)}

    def outputs(self) -> dict[str, Signal]:
        return {name: getattr(self, name) for name in ("din_ready", "dout", "dout_valid")}
