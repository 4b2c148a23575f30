"""A link for a core that takes words: it collects a burst, so that the core runs at full speed."""

from math import lcm
from typing import Any

from litex.soc.interconnect.stream import Converter
from migen import Cat, If, ResetInserter, Signal
from migen.genlib.fifo import SyncFIFOBuffered

from crypto_fpga.core import Core
from crypto_fpga.external.adapters.words import WordPorts
from crypto_fpga.external.user_core import UserCore
from crypto_fpga.hash_function import HashFunction
from crypto_fpga.interfaces.link import LinkInterface
from crypto_fpga.interfaces.pieces import LengthRegister
from protocol.link import WORD_BITS, Link

# For words that are under way when a queue says that it is full.
_SPARE_WORDS = 3


class BurstLink(LinkInterface):
    """`WordPorts` on a link, with a queue on each side.

    stall_input, stall_output : in  Hold a word back. Only the monitor drives these.

    `eom` ends a burst, and the core starts. For a message of one burst, `busy` is then the core's
    time at its own ports. On `classic` and `two-cycle` the link waits while a burst is taken; on
    `stream` it keeps the queue filled.
    """

    def __init__(self, user: UserCore, ports: WordPorts, link: Link):
        self.stall_input, self.stall_output = Signal(), Signal()
        self._user, self._ports = user, ports
        self._released, self._has_ended = Signal(name="released"), Signal(name="has_ended")
        # The reply is only words to the link, even of an output that extends.
        super().__init__(Core(WORD_BITS, lcm(WORD_BITS, len(ports.dout))), HashFunction(), link)

        # # #

        self.submodules += ports
        self.comb += [ports.rst.eq(self.lane.init), ports.user.variant.eq(self.lane.variant)]
        self._add_reply()

    def _add_input(self, algorithm: HashFunction, link: Link) -> None:
        user, ports, clear = self._user, self._ports, self.clear
        sidebands: Any = Cat(*reversed(ports.sidebands.values()))
        ahead = LengthRegister(sidebands, bool(ports.sidebands), clear, self.word, self.shifts)
        self.submodules += ahead

        # An entry of the queue is whole words of both the link and the core.
        entry_bits = lcm(WORD_BITS, len(ports.din))
        size = user.words.header_bytes + user.words.burst_bytes
        entries = max(-(-8 * size // entry_bits), _SPARE_WORDS)
        gather = self._cleared(Converter(WORD_BITS, entry_bits, reverse=True))
        queue = self._cleared(SyncFIFOBuffered(entry_bits, entries + _SPARE_WORDS))
        split = self._cleared(Converter(entry_bits, len(ports.din), reverse=True))
        closed, offering, released = Signal(name="closed"), Signal(name="offering"), self._released
        # An entry may hold a word beyond the message, which must not open another.
        self.comb += ports.one_at_a_time.eq(1)
        feeds = released & (offering | ~self.stall_input) & ~self.lane.init & ~self._has_ended
        self.comb += [
            gather.sink.data.eq(self.word),
            gather.sink.valid.eq(self.shifts & ~ahead.collecting),
            gather.sink.last.eq(self.eom),
            gather.source.ready.eq(1),
            queue.din.eq(gather.source.data),
            queue.we.eq(gather.source.valid),
            split.sink.data.eq(queue.dout),
            split.sink.valid.eq(queue.readable),
            queue.re.eq(split.sink.ready),
            ports.din.eq(split.source.data),
            ports.din_valid.eq(split.source.valid & feeds),
            split.source.ready.eq(ports.din_ready & feeds),
            self.has_room.eq(queue.level <= entries),
        ]
        self.sync += [
            offering.eq(ports.din_valid & ~ports.din_ready),
            If(gather.sink.valid & self.eom, closed.eq(1)),
            # A cycle later, the burst's last word is in the queue.
            If(closed, released.eq(1)),
        ]
        if user.words.burst_bytes and not link.overlaps:
            # The link waits until the core has taken the burst, and then fills the next.
            self.comb += self.lane.valid.eq(closed & self.pins.load)
            is_taken = released & (queue.level == 0) & self.pins.load
            self.sync += If(is_taken, closed.eq(0), released.eq(0))
        else:
            self.comb += self.lane.valid.eq(~self.has_room & self.pins.load)
        self.sync += If(
            clear, released.eq(not user.words.burst_bytes), closed.eq(0), offering.eq(0)
        )

    def _add_reply(self) -> None:
        user, ports, lane = self._user, self._ports, self.lane
        size = user.words.reply_bytes
        if user.algorithm.output_block_bits:
            size += max(user.words.burst_bytes, user.algorithm.output_block_bits // 8)
        entries = -(-8 * size // len(lane.digest))
        gather = self._cleared(Converter(len(ports.dout), len(lane.digest), reverse=True))
        queue = self._cleared(SyncFIFOBuffered(len(lane.digest), entries + _SPARE_WORDS))
        has_room, has_ended = Signal(name="has_room"), self._has_ended
        can_wait = user.promises.output_stalls or user.interface.has_full_flag
        self.sync += has_ended.eq((has_ended | ports.ends) & ~self.clear & ~lane.init)
        self.comb += [
            has_room.eq(queue.level <= entries),
            ports.dout_ready.eq(has_room & ~(self.stall_output & can_wait)),
            gather.sink.data.eq(ports.dout),
            gather.sink.valid.eq(ports.writes & ~has_ended & ~lane.init),
            gather.sink.last.eq(ports.ends),
            gather.source.ready.eq(1),
            queue.din.eq(gather.source.data),
            queue.we.eq(gather.source.valid),
            queue.re.eq(lane.digest_ready),
            lane.digest.eq(queue.dout),
            lane.digest_valid.eq(queue.readable),
        ]
        if user.words.burst_bytes:
            # Not while the core waits for the link, which in turn waits for `busy` to fall.
            self.comb += self.core.busy.eq(ports.busy & self._released & has_room & ~has_ended)

    def _cleared(self, part: Any) -> Any:
        part = ResetInserter()(part)
        self.submodules += part
        self.comb += part.reset.eq(self.clear)
        return part
