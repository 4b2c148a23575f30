"""A `block` core: it takes a whole block at once, and shows its digest."""

from pkgutil import resolve_name
from typing import Any, cast

from migen import If, Signal

from crypto_fpga.core import Core
from crypto_fpga.external.adapters.commands import Commands
from crypto_fpga.external.adapters.harshness import Harshness
from crypto_fpga.external.adapters.module import UserModule, lengths, reordered
from crypto_fpga.external.adapters.words import MessageProgress, WordPorts
from crypto_fpga.external.framings import UnitFraming
from crypto_fpga.external.user_core import UserCore
from crypto_fpga.gateware.verilog import Design
from protocol.link import WORD_BITS


class BlockCore(Core):
    """A `block` core under the contract of the platform's own cores. The lane's `init` resets it.

    counts   : in   For a core that pads: its roles `block_bytes` and `block_bits`.
    restart  : in   The next message follows without a reset.
    commands : out  The core gets a block, or the `init` that comes before its first.

    Without a `busy` port it counts as busy in a cycle with a command, and from then until it is
    ready again or, after the last block, has its digest.
    """

    def __init__(self, user: UserCore, bare: Design | None = None):
        algorithm = user.algorithm
        super().__init__(algorithm.block_bits, -(-algorithm.offered_bits // WORD_BITS) * WORD_BITS)
        self.counts = {
            role: Signal(max=algorithm.block_bits + 1) for role in ("block_bytes", "block_bits")
        }
        self.restart, self.commands = Signal(name="restart"), Signal(name="commands")

        # # #

        [lane] = self.lanes
        self.submodules.user = core = UserModule(user, bare)
        port = core.port
        ready = port["ready"] if "ready" in port else ~port["busy"]
        opens, starts, started, ended, done, was_done, wants_more = (
            Signal(name=name)
            for name in ("opens", "starts", "started", "ended", "done", "was_done", "wants_more")
        )
        may_start = ready & ~lane.init & ~ended
        has_digest = port.get("digest_valid", ready)
        gives_command: Any = opens | starts
        if user.manifest.program.phases:
            self.submodules.steps = steps = Commands(user.manifest.program.phases, core, lane.init)
            self.comb += [
                steps.offered.eq(lane.valid & ~ended),
                steps.after["block"].eq(starts),
                steps.after["finish"].eq(starts & lane.last),
            ]
            may_start, has_digest = may_start & steps.may_send, has_digest & steps.is_clear
            gives_command |= steps.opens
        # Beside `update`, `init` carries no block.
        init: Any = starts & lane.first
        if user.has("update") and user.has("init"):
            self.comb += opens.eq(lane.valid & may_start & ~started)
            may_start, init = may_start & started, opens
        if user.manifest.options["hold_block"]:
            # The block stays on offer until the core has finished with it.
            holding = Signal(name="holding")
            self.sync += If(starts, holding.eq(1)).Elif(lane.ready | lane.init, holding.eq(0))
            self.comb += [
                starts.eq(lane.valid & may_start & ~holding),
                lane.ready.eq(holding & (ready | done)),
            ]
        else:
            self.comb += [starts.eq(lane.valid & lane.ready), lane.ready.eq(may_start)]
        finishes = lane.last & user.has("finish")
        core.drive(
            lane.init,
            moves=lane.valid & lane.ready,
            block=reordered(lane.data, user.swaps[0]),
            start=starts,
            init=init,
            next=starts & ~lane.first & ~finishes,
            update=starts & ~finishes,
            finish=starts & lane.last,
            first=lane.first,
            last=lane.last,
            more=wants_more & ready,
            **self.counts,
            **lengths(lane.length, 0),
        )
        digest = Signal(user.width("digest"), name="digest")
        shown = min(len(digest), len(lane.digest))
        working = port["busy"] if "busy" in port else started & ~done & (~ready | ended)
        self.comb += [
            core.variant.eq(lane.variant),
            done.eq(was_done | (ended & ~wants_more & has_digest)),
            digest.eq(reordered(port["digest"], user.swaps[1])),
            lane.digest.eq(digest[-shown:] << len(lane.digest) - shown),
            lane.digest_valid.eq(done & ~lane.init),
            self.commands.eq(gives_command),
            self.busy.eq(self.commands | wants_more | working),
        ]
        begins = opens | starts if user.manifest.program.phases else self.commands
        self.sync += [
            was_done.eq(done),
            If(begins, started.eq(1), ended.eq(starts & lane.last)),
        ]
        if algorithm.output_block_bits and user.has("more"):
            self.sync += [
                If(ready, wants_more.eq(0)),
                If(lane.digest_valid & lane.digest_ready, wants_more.eq(1), was_done.eq(0)),
            ]
        flags = (started, ended, was_done, wants_more)
        self.sync += If(lane.init | self.restart, *(flag.eq(0) for flag in flags))


class BlockPorts(WordPorts):
    """Each word is a block, and each word of the reply the digest or an output block."""

    def __init__(self, user: UserCore, bare: Design | None = None, harsh: Harshness | None = None):
        super().__init__(user, user.algorithm.offered_bits, harsh)

        # # #

        self.submodules.core = core = resolve_name(str(user.interface.core_adapter))(user, bare)
        self.user = core.user
        [lane] = core.lanes
        self.submodules.progress = progress = MessageProgress(
            cast(UnitFraming, user.words), self._size, self.rst, lane.valid & lane.ready
        )
        counts = {"block_bytes": progress.bytes, "block_bits": progress.bits}
        is_last = self._count_reply(self.given, len(self.dout) // 8, self._digest_bytes)
        self.comb += [
            lane.init.eq(self.rst),
            lane.length.eq(self._lengths["length"]),
            lane.data.eq(self.din),
            lane.valid.eq(self.din_valid),
            lane.first.eq(progress.first),
            lane.last.eq(progress.last),
            *(count.eq(counts[role]) for role, count in core.counts.items()),
            self.din_ready.eq(lane.ready),
            self.taken.eq(core.commands),
            self.dout.eq(lane.digest[-len(self.dout) :]),
            self.dout_valid.eq(lane.digest_valid),
            self.given.eq(self.dout_valid & self.dout_ready),
            self.writes.eq(self.given),
            self.ends.eq(self.given & is_last),
            lane.digest_ready.eq(self.given),
            core.restart.eq(self.ends),
        ]
        if user.is_bare:
            self._count_busy(self.ends)
        else:
            self.comb += self.busy.eq(core.busy)
