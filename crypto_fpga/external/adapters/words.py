"""The one shape to which every interface but `link` is reduced, without adding a cycle."""

from typing import Any

from migen import If, Module, Mux, Signal

from crypto_fpga.external.adapters.harshness import Harshness
from crypto_fpga.external.adapters.module import UserModule, lengths
from crypto_fpga.external.framings import SEGMENT_HEADER_BYTES, SIDEBAND_BITS, UnitFraming
from crypto_fpga.external.user_core import UserCore
from crypto_fpga.gateware.verilog import Design

# Less than any segment that another follows.
_SHARED_BYTES = 60_000


class WordPorts(Module):
    """A core between two streams of words, each with its first byte on top.

    rst                          : in   Synchronous.
    din, din_valid, din_ready    : `WordFraming.words`. A word stays on offer until it is taken.
    sidebands                    : in   `WordFraming.sidebands`, steady until the reply's end.
                                        `size` may change after the last word of `din`.
    dout, dout_valid, dout_ready : The reply.
    taken, given : out  The core itself takes a word or its first command; gives a digest word.
    busy         : out  From the first `taken` to the last `given`, both included.
    writes, ends : out  A word of the reply, up to the digest's end, leaves `dout`; the last does.
    one_at_a_time : in  Offer no message while a digest is due.
    checked      : Outputs of the core that a bench compares with what the protocol demands.
    watched      : What an interface's rules see beside the roles. If not all that the core offers
                   counts as its reply, `is_due` says when it does.

    An adapter has the core as its submodule `user`, calls `user.drive`, and drives the outputs.
    `MessageProgress` follows the message, and `_count_reply` the reply. `_count_busy` drives
    `busy`.

    Only a bench has `harsh`, with which the gateware does all that the core's interface allows.
    """

    user: UserModule

    def __init__(self, user: UserCore, out_bits: int, harsh: Harshness | None):
        self.harsh = harsh
        self.rst = Signal(name="rst")
        self.din, self.dout = Signal(8 * user.words.port_bytes), Signal(out_bits)
        self.din_valid, self.din_ready = Signal(), Signal()
        self.dout_valid, self.dout_ready = Signal(), Signal()
        self.sidebands = {
            name: Signal(SIDEBAND_BITS[name], name=name) for name in user.words.sideband_names
        }
        self.taken, self.given, self.busy = Signal(), Signal(), Signal()
        self.writes, self.ends = Signal(), Signal()
        self.one_at_a_time = Signal(name="one_at_a_time")
        self.checked: dict[str, Signal] = {}
        self.watched = {
            name: getattr(self, name) for name in ("din_valid", "taken", "given", "ends")
        }

        # # #

        # The message's bits, the reply's bytes, and the roles that tell a core of them.
        self._size = self.sidebands.get("size", self.sidebands.get("length"))
        self._digest_bytes = self.sidebands.get("output_bytes", user.words.digest_bytes)
        self._lengths = lengths(self.sidebands.get("length", 0), self._digest_bytes)

    def inputs(self) -> dict[str, Signal]:
        names = ("din", "din_valid", "dout_ready")
        return {name: getattr(self, name) for name in names} | self.sidebands

    def outputs(self) -> dict[str, Signal]:
        names = ("din_ready", "dout", "dout_valid", "taken", "given")
        return {name: getattr(self, name) for name in names} | self.checked

    def _count_reply(self, moves: Any, step_bytes: Any, total_bytes: Any) -> Signal:
        """A signal that is high while the next move completes `total_bytes`."""
        moved, completes = Signal(32, name="moved"), Signal(name="completes")
        self.comb += completes.eq(moved + step_bytes >= total_bytes)
        self.sync += If(self.rst | (moves & completes), moved.eq(0)).Elif(
            moves, moved.eq(moved + step_bytes)
        )
        return completes

    def _after_valid(self, listens: Any, valid: Any) -> Any:
        """`listens`, but in the harshest runs only once the core has offered a word."""
        if not self.harsh:
            return listens
        was_offered = Signal(name="was_offered")
        self.sync += was_offered.eq(valid & listens)
        return listens & (was_offered | ~self.harsh.chance[-1])

    def _count_busy(self, gives_last: Any) -> None:
        running = Signal(name="running")
        self.sync += running.eq(self.busy & ~gives_last & ~self.rst)
        self.comb += self.busy.eq(running | self.taken)


class MessageProgress(Module):
    """Where a message of `size` bits stands, in the units of its framing.

    first, last : out  The current unit is the message's first, its last.
    bits, bytes : out  How much of it is message.
    """

    def __init__(self, framing: UnitFraming, size: Any, clear: Any, advance: Any):
        unit_bits = 8 * framing.unit_bytes
        self.first, self.last = Signal(name="first"), Signal(name="last")
        self.bits = Signal(max=unit_bits + 1, name="bits")
        self.bytes = Signal(max=framing.unit_bytes + 1, name="bytes")

        # # #

        left, rest = (Signal(SIDEBAND_BITS["size"], name=name) for name in ("left", "rest"))
        self.comb += [
            left.eq(Mux(self.first, size, rest)),
            self.last.eq(left < unit_bits + framing.full_last),
            self.bits.eq(Mux(self.last, left, unit_bits)),
            self.bytes.eq((self.bits + 7) >> 3),
        ]
        self.sync += [
            If(advance, rest.eq(left - unit_bits), self.first.eq(self.last)),
            If(clear, self.first.eq(1)),
        ]


class FifoPorts(WordPorts):
    """A `fifo` or `lwc` core. The headers in its stream tell it where a message ends."""

    def __init__(self, user: UserCore, bare: Design | None = None, harsh: Harshness | None = None):
        super().__init__(user, user.width(user.channels.digest), harsh)

        # # #

        self.submodules.user = core = UserModule(user, bare)
        port, framing = core.port, user.words
        moves, in_status = Signal(name="moves"), Signal(name="in_status")
        is_gmu = user.manifest.interface == "fifo"
        header_bytes = 0 if is_gmu else SEGMENT_HEADER_BYTES
        is_last = self._count_reply(
            self.given, framing.port_bytes, self._digest_bytes + header_bytes
        )
        self._count_busy(self.ends)
        valid, ready = port[user.channels.gives[0]], self.dout_ready
        if harsh and not is_gmu:
            listens = self._after_valid(1, valid)
            valid, ready = valid & listens, ready & listens
        self.comb += [
            self.din_ready.eq(port[user.channels.takes[0]]),
            self.dout.eq(port[user.channels.digest]),
            self.dout_valid.eq(valid),
            self.taken.eq(self.din_valid & self.din_ready),
            self.given.eq(moves & ~in_status),
            self.writes.eq(self.given),
            self.ends.eq(self.given & is_last),
        ]
        if is_gmu:
            # GMU's two "ready" inputs are the empty flag and the full flag of a FIFO. Published
            # cores write a cycle after they have seen room, so the strobe alone moves a word.
            roles = {"din": self.din, "src_ready": ~self.din_valid, "dst_ready": ~self.dout_ready}
            self.comb += moves.eq(self.dout_valid)
        else:
            roles = {"pdi_data": self.din, "pdi_valid": self.din_valid, "do_ready": ready}
            self.comb += moves.eq(self.dout_valid & self.dout_ready)
            self.sync += If(self.rst, in_status.eq(0)).Elif(moves, in_status.eq(self.ends))
        is_shared = self._follows_header(user) if user.manifest.masking.input_shares else 0
        core.drive(self.rst, self.taken, is_shared, output_last=is_last, **roles, **self._lengths)

    def _follows_header(self, user: UserCore) -> Any:
        """The word on offer is message: after the header, and before any second one."""
        framing, count = user.words, Signal(16, name="words_taken")
        first, end = (size // framing.port_bytes for size in (framing.header_bytes, _SHARED_BYTES))
        self.sync += If(self.rst, count.eq(0)).Elif(self.taken & (count < end), count.eq(count + 1))
        return (count >= first) & (count < end)
