"""`fifo` and `lwc` cores. The headers in their stream tell them where a message ends."""

from typing import Any

from migen import If, Signal

from crypto_fpga.external.adapters.harshness import Harshness
from crypto_fpga.external.adapters.module import UserModule
from crypto_fpga.external.adapters.words import WordPorts
from crypto_fpga.external.user_core import UserCore
from crypto_fpga.gateware.verilog import Design

# Less than any segment that another follows.
_SHARED_BYTES = 60_000


class HeadedPorts(WordPorts):
    """The words pass through unchanged. A subclass says how they move."""

    def __init__(self, user: UserCore, bare: Design | None = None, harsh: Harshness | None = None):
        super().__init__(user, user.width(user.channels.digest), harsh)

        # # #

        self.submodules.user = core = UserModule(user, bare)
        port, framing = core.port, user.words
        moves, in_status = Signal(name="moves"), Signal(name="in_status")
        reply_bytes = self._digest_bytes + len(framing.reply_header)
        is_last = self._count_reply(self.given, framing.port_bytes, reply_bytes)
        self._count_busy(self.ends)
        valid, ready = self._reply_handshake(port[user.channels.gives[0]])
        self.comb += [
            self.din_ready.eq(port[user.channels.takes[0]]),
            self.dout.eq(port[user.channels.digest]),
            self.dout_valid.eq(valid),
            self.taken.eq(self.din_valid & self.din_ready),
            self.given.eq(moves & ~in_status),
            self.writes.eq(self.given),
            self.ends.eq(self.given & is_last),
        ]
        roles = self._connect(ready, moves, in_status)
        is_shared = self._follows_header(user) if user.manifest.masking.input_shares else 0
        core.drive(self.rst, self.taken, is_shared, output_last=is_last, **roles, **self._lengths)

    def _reply_handshake(self, valid: Any) -> tuple[Any, Any]:
        """The core's `valid` as `dout` shows it, and `dout_ready` as the core is to see it."""
        return valid, self.dout_ready

    def _connect(self, ready: Any, moves: Signal, in_status: Signal) -> dict[str, Any]:
        """Returns the roles to drive. It drives `moves`, high when a word leaves the core, and
        `in_status`, high while that is a word after the digest."""
        raise NotImplementedError

    def _follows_header(self, user: UserCore) -> Any:
        """The word on offer is message: after the header, and before any second one."""
        framing, count = user.words, Signal(16, name="words_taken")
        first, end = (size // framing.port_bytes for size in (framing.header_bytes, _SHARED_BYTES))
        self.sync += If(self.rst, count.eq(0)).Elif(self.taken & (count < end), count.eq(count + 1))
        return (count >= first) & (count < end)


class GmuPorts(HeadedPorts):
    """GMU's two "ready" inputs are the empty flag and the full flag of a FIFO."""

    def _connect(self, ready: Any, moves: Signal, in_status: Signal) -> dict[str, Any]:
        # Published cores write a cycle after they have seen room, so the strobe alone moves a word.
        self.comb += moves.eq(self.dout_valid)
        return {"din": self.din, "src_ready": ~self.din_valid, "dst_ready": ~ready}


class LwcPorts(HeadedPorts):
    """A status word follows the digest."""

    def _reply_handshake(self, valid: Any) -> tuple[Any, Any]:
        if not self.harsh:
            return valid, self.dout_ready
        listens = self._after_valid(1, valid)
        return valid & listens, self.dout_ready & listens

    def _connect(self, ready: Any, moves: Signal, in_status: Signal) -> dict[str, Any]:
        self.comb += moves.eq(self.dout_valid & self.dout_ready)
        self.sync += If(self.rst, in_status.eq(0)).Elif(moves, in_status.eq(self.ends))
        return {"pdi_data": self.din, "pdi_valid": self.din_valid, "do_ready": ready}
