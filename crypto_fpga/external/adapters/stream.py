"""An `axis` core: AXI4-Stream, or any other pair of valid/ready ports."""

from typing import Any, cast

from migen import Cat, If, Mux, Replicate, Signal

from crypto_fpga.external.adapters.commands import Commands
from crypto_fpga.external.adapters.harshness import Harshness
from crypto_fpga.external.adapters.module import UserModule, reordered
from crypto_fpga.external.adapters.words import MessageProgress, WordPorts
from crypto_fpga.external.framings import UnitFraming
from crypto_fpga.external.interfaces.axis import has_empty_word, is_axi
from crypto_fpga.external.steps import Step
from crypto_fpga.external.user_core import UserCore
from crypto_fpga.gateware.verilog import Design
from crypto_fpga.interfaces.pieces import PieceCounter

_COMMANDS = ("start", "finish", "more", "stop")
_DUE_BITS = 8


class StreamPorts(WordPorts):
    """A message is `start`, its words, `finish`, the digest with each `more`, and then `stop`.

    Each command takes one cycle, if the core has its input. A core without any is offered the next
    message while its digest is still due.
    """

    def __init__(self, user: UserCore, bare: Design | None = None, harsh: Harshness | None = None):
        algorithm, out_bits = user.algorithm, user.width("m_axis_tdata")
        if not algorithm.output_block_bits:
            out_bits = min(out_bits, algorithm.digest_bits)
        elif user.wired.takes_command("more"):
            out_bits = min(out_bits, algorithm.output_block_bits)
        super().__init__(user, out_bits, harsh)

        # # #

        self.submodules.user = core = UserModule(user, bare)
        self._core = user
        # Messages that the core has whole, and whose digests are still due.
        self._due = due = Signal(_DUE_BITS if harsh else 2, name="due")
        self._steps = self._add_steps()
        handed_over, closes = Signal(name="handed_over"), Signal(name="closes")
        roles = self._add_input(handed_over) | self._add_output(closes)
        if self._steps:
            roles = {role: value for role, value in roles.items() if role not in _COMMANDS}
        self.sync += If(self.rst, due.eq(0)).Else(due.eq(due + handed_over - closes))
        core.drive(self.rst, self.din_valid & self.din_ready, **roles, **self._lengths)

    def _add_steps(self) -> Commands | None:
        """With any `[steps]`, the pulses of the roles are steps too, unless steps replace them."""
        user, phases = self._core, self._core.manifest.program.phases
        if not phases:
            return None
        pulses = {role: (Step(role, "pulse", roles=(role,)),) for role in _COMMANDS}
        own = {role: steps for role, steps in pulses.items() if user.has(role)}
        self.submodules.steps = steps = Commands(own | phases, self.user, self.rst)
        self.user.comb += [self.user.port[role].eq(0) for role in own if role in phases]
        return steps

    def _pulses(self, *roles: str) -> bool:
        """Whether the core has any of these commands, and no steps give them."""
        return not self._steps and self._core.has(*roles)

    def _add_input(self, handed_over: Signal) -> dict[str, Any]:
        user, port = self._core, self.user.port
        opened, starts, finishes, offers, moves, valid, skips = (
            Signal(name=name)
            for name in ("opened", "starts", "finishes", "offers", "moves", "valid", "skips")
        )
        self.submodules.progress = progress = MessageProgress(
            cast(UnitFraming, user.words), self._size, self.rst, moves
        )
        is_plain = user.has("m_axis_tready") and not user.has("start", "finish", "stop", "more")
        is_plain &= not self._steps
        # A bench fills even a deep pipeline.
        has_place = self._due != (1 << _DUE_BITS) - 1 if self.harsh else self._due == 1
        has_room = (self._due == 0) | (has_place & ~self.one_at_a_time & is_plain)
        may_open = Signal(name="may_open")
        self.comb += may_open.eq(has_room & port.get("idle", 1) & ~finishes & ~self.rst)
        is_open = opened if user.has("start") else opened | may_open
        wakes: Any = starts
        if steps := self._steps:
            is_open, wakes = steps.may_send, steps.opens
            is_last = self._block_ends(moves, progress.last) if "block" in steps.phases else 0
            self.comb += [
                steps.offered.eq(self.din_valid & may_open),
                steps.after["block"].eq(moves & is_last),
                steps.after["finish"].eq(moves & progress.last),
            ]
        elif user.has("start"):
            self.comb += starts.eq(self.din_valid & may_open & ~opened)
        if not has_empty_word(user.wired):
            # The one word that the host sends for the empty message stays here.
            self.comb += skips.eq(progress.first & (progress.bits == 0))
        ready, ends = port["s_axis_tready"], moves & progress.last
        self.comb += [
            offers.eq(self.din_valid & is_open & ~skips),
            valid.eq(offers & ready if user.manifest.options["valid_waits"] else offers),
            self.din_ready.eq(is_open & (ready | skips)),
            moves.eq(self.din_valid & self.din_ready),
            self.taken.eq(wakes | (moves & ~(skips & self._pulses("start")))),
            handed_over.eq(finishes if self._pulses("finish") else ends),
        ]
        self.sync += [
            If(starts | offers, opened.eq(1)),
            If(ends | self.rst, opened.eq(0)),
            finishes.eq(ends & self._pulses("finish") & ~self.rst),
        ]
        size, group = len(self.din) // 8, user.swaps[0]
        keep = Signal(size, name="keep")
        # Without `tvalid` the other wires mean nothing, and a core that acts on them must fail.
        misleads = is_axi(user.wired) & opened & ~self.din_valid
        self.comb += keep.eq(
            Cat(misleads | (valid & (progress.bytes > byte)) for byte in range(size)[::-1])
        )
        word = self.din
        if steps:
            # The last word stays on the port during the steps that follow it.
            word, latest = Signal(len(word), name="word"), Signal(len(word), name="latest")
            self.sync += If(moves, latest.eq(self.din))
            self.comb += word.eq(Mux(steps.is_clear, self.din, latest))
        return {
            "s_axis_tdata": reordered(word, group),
            "s_axis_tvalid": valid,
            "s_axis_first": valid & progress.first,
            "s_axis_tlast": (valid & progress.last) | (wakes & skips) | misleads,
            "s_axis_tkeep": reordered(keep, group, unit_bits=1),
            "s_axis_bytes": progress.bytes,
            "s_axis_bits": progress.bits,
            "s_axis_empty": size - progress.bytes,
            "start": starts,
            "finish": finishes,
        }

    def _block_ends(self, moves: Signal, is_last: Signal) -> Any:
        """The word on offer ends a block, or the message."""
        count = self._core.algorithm.block_bits // len(self.din)
        words = PieceCounter(count, self.rst | (moves & is_last), moves)
        self.submodules += words
        return words.finishes | is_last

    def _add_output(self, closes: Signal) -> dict[str, Any]:
        user, port = self._core, self.user.port
        listens, offered, wants_more, stops, exhausted = (
            Signal(name=name) for name in ("listens", "offered", "wants_more", "stops", "exhausted")
        )
        data = Signal(user.width("m_axis_tdata"), name="data")
        size = len(self.dout) // 8
        valid = port["m_axis_tvalid"]
        if delay := user.manifest.options["digest_delay"]:
            earlier = Signal(delay, name="earlier")
            self.sync += earlier.eq(Mux(listens & ~self.ends & ~self.rst, Cat(valid, earlier), 0))
            valid = earlier[-1]
        is_last = self._count_reply(self.writes, size, self._digest_bytes)
        is_due = (self._due != 0) & ~wants_more & ~stops & ~exhausted
        if steps := self._steps:
            is_due &= steps.is_clear
            self.comb += [steps.after["stop"].eq(self.ends), steps.has_room.eq(self.dout_ready)]
        self.watched["is_due"] = listens
        takes = self._after_valid(listens, valid) if user.has("m_axis_tready") else listens
        self.comb += [
            data.eq(reordered(port["m_axis_tdata"], user.swaps[1])),
            listens.eq(is_due),
            offered.eq(valid & takes),
            self.given.eq(offered & self.dout_ready),
            self.writes.eq(self.dout_valid & self.dout_ready),
            self.ends.eq(self.writes & is_last),
            closes.eq(stops if self._pulses("stop") else self.ends),
        ]
        extends = bool(user.algorithm.output_block_bits)
        if extends and user.has("m_axis_tkeep") and not user.wired.takes_command("more"):
            is_last = self._add_packer(data, offered, exhausted)
        else:
            self.comb += [self.dout.eq(data[-len(self.dout) :]), self.dout_valid.eq(offered)]
        self.checked = {role: port[role] for role in user.checked_roles}
        self._count_busy(self.given & is_last)
        self.sync += stops.eq(self.ends & self._pulses("stop") & ~self.rst)
        # Only with room for the answer, since a core without `m_axis_tready` does not wait.
        asks = wants_more & self.dout_ready
        if extends and user.wired.takes_command("more"):
            words = PieceCounter(
                user.algorithm.offered_bits // len(self.dout), self.rst | self.ends, self.given
            )
            self.submodules += words
            wanted = words.finishes & ~is_last
            if steps:
                self.comb += steps.after["more"].eq(self.given & wanted)
            else:
                self.sync += If(asks | self.rst, wants_more.eq(0)).Elif(
                    self.given, wants_more.eq(wanted)
                )
        return {
            "m_axis_tready": takes & self.dout_ready,
            "output_last": listens & is_last,
            "more": asks,
            "stop": stops,
        }

    def _add_packer(self, data: Signal, offered: Signal, exhausted: Signal) -> Signal:
        """Join words that an output block leaves partly empty. Returns "the core's last word"."""
        keep, size = self.user.port["m_axis_tkeep"], len(data) // 8
        count, fill = (Signal(max=2 * size, name=name) for name in ("count", "fill"))
        held, kept = Signal(len(data), name="held"), Signal(len(data), name="kept")
        joined, fills = Signal(2 * len(data), name="joined"), Signal(name="fills")
        is_last = self._count_reply(self.given, count, self._digest_bytes)
        # The first byte is in the low bits here, so that the bytes that wait stay where they are.
        low_first = Signal(len(data), name="low_first")
        self.comb += [
            count.eq(sum(keep[bit] for bit in range(size))),
            low_first.eq(reordered(data, size)),
            kept.eq(low_first & Cat(Replicate(count > byte, 8) for byte in range(size))),
            joined.eq(held | Mux(exhausted, 0, kept) << Cat(0, 0, 0, fill)),
            fills.eq(fill + count >= size),
            self.dout.eq(reordered(joined[: len(data)], size)),
            self.dout_valid.eq(exhausted | (offered & fills)),
        ]
        self.sync += [
            If(
                self.given,
                held.eq(Mux(fills, joined[len(data) :], joined[: len(data)])),
                fill.eq(fill + count - Mux(fills, size, 0)),
                exhausted.eq(is_last),
            ),
            If(self.rst | self.ends, held.eq(0), fill.eq(0), exhausted.eq(0)),
        ]
        return is_last
