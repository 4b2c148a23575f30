"""The one shape to which every interface but `link` is reduced, without adding a cycle."""

from typing import Any

from migen import If, Module, Mux, Signal

from crypto_fpga.external.adapters.harshness import Harshness
from crypto_fpga.external.adapters.module import UserModule, lengths
from crypto_fpga.external.framings import SIDEBAND_BITS, UnitFraming
from crypto_fpga.external.user_core import UserCore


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
