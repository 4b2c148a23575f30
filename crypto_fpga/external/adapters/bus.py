"""A core on a register bus, driven by a master that follows the manifest's steps."""

from functools import reduce
from itertools import pairwise
from operator import and_, or_
from pkgutil import resolve_name
from typing import Any, cast

from litex.soc.interconnect import wishbone
from migen import Case, Cat, If, Mux, Signal

from crypto_fpga.external.adapters.harshness import Harshness
from crypto_fpga.external.adapters.module import UserModule, reordered
from crypto_fpga.external.adapters.words import WordPorts
from crypto_fpga.external.framings import SIDEBAND_BITS, UnitFraming
from crypto_fpga.external.interfaces.bus import Bus, words_moved
from crypto_fpga.external.interfaces.chained import initial_state
from crypto_fpga.external.steps import BLOCK_PHASES, MAX_PAUSE_CYCLES, Step, is_pulse
from crypto_fpga.external.user_core import UserCore
from crypto_fpga.gateware.verilog import Design

_IDLE = 0
# A status that has not fallen so many cycles after a command fell and rose during a pause.
_LONGEST_LAG = 512


class BusPorts(WordPorts):
    """One state for each step. An access starts in the cycle after the one before it has ended."""

    def __init__(self, user: UserCore, bare: Design | None = None, harsh: Harshness | None = None):
        word_bits = user.width(user.channels.message)
        super().__init__(user, word_bits, harsh)

        # # #

        self._core, self._program = user, user.manifest.program
        self.submodules.user = core = UserModule(user, bare)
        self._interface = cast(Bus, user.interface)
        address_bits = max(map(user.width, self._interface.addresses))
        bus: Any = wishbone.Interface(data_width=word_bits, adr_width=address_bits)
        self._bus = bus
        self._bridge = resolve_name(self._interface.bridge)(user, bus, core, self.rst, harsh)
        self.submodules += self._bridge

        # The first state of each phase.
        self._entries, count = {}, _IDLE + 1
        for phase, steps in self._program.phases.items():
            self._entries[phase], count = count, count + len(steps)
        self._state = state = Signal(max=count, name="state")
        # The words that this step has moved, or the cycles that it has paused.
        self._index = Signal(max=MAX_PAUSE_CYCLES + 1, name="index")
        # The bits of the message from the current block on; the reply is complete.
        self._left, self._replied = Signal(SIDEBAND_BITS["size"], name="left"), Signal()
        self._add_reply()
        if any(step.part for step in self._program.steps):
            self._add_state()
        self._add_states()

        # Only the first access counts as a word taken if it carries none, and then only once.
        was_idle, has_accessed = Signal(name="was_idle"), Signal(name="has_accessed")
        pulses = [core.port[role] for role, _ in self._program.ports if is_pulse(role)]
        acts = reduce(or_, pulses, bus.stb)
        self.sync += [
            was_idle.eq((state == _IDLE) | (was_idle & ~acts)),
            has_accessed.eq((state != _IDLE) & (has_accessed | bus.ack)),
            If(self.rst, state.eq(_IDLE), self._index.eq(0)),
        ]
        self.comb += self.taken.eq(acts & (was_idle | (self.din_ready & has_accessed)))

    def _add_reply(self) -> None:
        """A register holds each word, since an access cannot be called off."""
        size, holds_last = len(self.dout) // 8, Signal(name="holds_last")
        self._is_last = is_last = self._count_reply(self.given, size, self._digest_bytes)
        self._count_busy(self.given & is_last)
        self.comb += [
            self.writes.eq(self.dout_valid & self.dout_ready),
            self.ends.eq(self.writes & holds_last),
        ]
        self.sync += [
            self.dout_valid.eq((self.given | (self.dout_valid & ~self.dout_ready)) & ~self.rst),
            If(
                self.given,
                self.dout.eq(reordered(self._bus.dat_r, self._core.swaps[1])),
                holds_last.eq(is_last),
                self._replied.eq(is_last),
            ),
        ]

    def _add_state(self) -> None:
        """The caller's copy of the state: the initial one, until a step has read another."""
        size, first = len(self._bus.dat_w) // 8, initial_state(self._core.algorithm)
        self._saves, has_saved = Signal(name="saves"), Signal(name="has_saved")
        self._kept, word = Signal(8 * size, name="kept"), Signal(8 * size, name="word")
        reads, writes = {}, {}
        for number in range(len(first) // size):
            initial = int.from_bytes(first[number * size : (number + 1) * size])
            saved = Signal(8 * size, name="saved")
            reads[number] = self._kept.eq(Mux(has_saved, saved, initial))
            writes[number] = saved.eq(word)
        self.comb += [
            word.eq(reordered(self._bus.dat_r, self._core.swaps[1])),
            Case(self._index, reads),
        ]
        self.sync += [
            If(self._saves, Case(self._index, writes)),
            has_saved.eq((has_saved | self._saves) & (self._state != _IDLE)),
        ]

    def _add_states(self) -> None:
        state, index, bus = self._state, self._index, self._bus
        opening = self._entries.get("start") or self._block_entry(True, self._size)
        actions: dict[int, Any] = {}
        moves = {_IDLE: If(self.din_valid, self._left.eq(self._size), state.eq(opening))}
        counts, ends = Signal(name="counts"), Signal(name="ends")
        for phase, steps in self._program.phases.items():
            for number, step in enumerate(steps, self._entries[phase]):
                action = self._action(phase, step, counts, ends)
                if not step.is_access and self._bridge.is_pending is not None:
                    # Only the bus keeps its accesses in order.
                    action = [If(~self._bridge.is_pending, *action)]
                near = [step, *self._next(phase, step)]
                if self.harsh and any(each.verb == "await" for each in near):
                    action.append(self._bridge.hurries.eq(1))
                actions[number] = action
                is_final = number == self._entries[phase] + len(steps) - 1
                moves[number] = If(
                    ends, *self._after(phase) if is_final else [state.eq(number + 1)]
                )
        self.comb += [bus.sel.eq(2 ** len(bus.sel) - 1), If(~self.rst, Case(state, actions))]
        self.sync += [Case(state, moves), If(ends, index.eq(0)).Elif(counts, index.eq(index + 1))]

    def _action(self, phase: str, step: Step, counts: Signal, ends: Signal) -> list[Any]:
        """What a step drives. It raises `counts` to advance its index, and `ends` at its end."""
        user, bus, index = self._core, self._bus, self._index
        if step.verb == "pause":
            return [counts.eq(1), ends.eq(index == step.value - 1)]
        ports = [self.user.port[role] for role in step.roles]
        if step.verb == "pulse":
            return [*(port.eq(1) for port in ports), ends.eq(1)]
        if step.verb == "await":
            return [ends.eq(reduce(and_, ports))]
        word_bits = len(bus.dat_w)
        if step.verb == "wait":
            is_met, access = (bus.dat_r & step.mask) == step.value, []
            if self.harsh and self._awaits_lag(phase, step):
                access = [counts.eq(index < _LONGEST_LAG)]
                is_met |= self.harsh.is_on & (index == _LONGEST_LAG)
            return [*access, bus.adr.eq(step.address), bus.stb.eq(1), ends.eq(bus.ack & is_met)]
        if step.verb == "write":
            access = [bus.adr.eq(step.address), bus.stb.eq(1), bus.we.eq(1)]
            return [*access, bus.dat_w.eq(self._value(step)), ends.eq(bus.ack)]
        distance = self._interface.stride(step, word_bits) % (1 << len(bus.adr))
        words = words_moved(user.wired, step)
        address = [bus.adr.eq(step.address + index * distance)]
        if self.harsh:
            address += self._overlaps(step, index != words - 1, distance)
        if step.part:
            moves = self._move_state(phase, step)
            return [*address, *moves, counts.eq(bus.ack), ends.eq(bus.ack & (index == words - 1))]
        if step.verb == "read":
            return [
                *address,
                bus.stb.eq(~self.dout_valid | self.dout_ready),
                self.given.eq(bus.ack),
                counts.eq(bus.ack),
                ends.eq(bus.ack & (self._is_last | (index == words - 1))),
            ]
        return [*address, *self._send(counts, ends)]

    def _overlaps(self, step: Step, goes_on: Any, distance: int) -> list[Any]:
        """What a harsh master may do beside a word of a step, if that `goes_on` after it."""
        bridge = self._bridge
        if step.verb in ("read", "save"):
            return [
                bridge.reads_on.eq(goes_on & ~self._is_last if step.verb == "read" else goes_on),
                bridge.next_address.eq(step.address + (self._index + 1) * distance),
            ]
        # The last word may start the core.
        is_harmless = self._program.harmless_read is not None and step.stride != 0
        return [bridge.may_poll.eq(goes_on & is_harmless)]

    def _next(self, phase: str, step: Step) -> list[Step]:
        """The steps that may follow this one."""
        phases = self._program.phases
        following = [after for each, after in pairwise(phases[phase]) if each is step]
        return following or [each[0] for each in phases.values()]

    def _awaits_lag(self, phase: str, step: Step) -> bool:
        """Whether the next step waits for the same bits, so that this one may miss its moment."""
        return any(
            (each.verb, each.address) == ("wait", step.address)
            and (each.value ^ step.value) & each.mask & step.mask
            for each in self._next(phase, step)
        )

    def _move_state(self, phase: str, step: Step) -> list[Any]:
        """A sponge's state goes out with the block added."""
        user, bus = self._core, self._bus
        if step.verb == "save":
            return [bus.stb.eq(1), self._saves.eq(bus.ack)]
        if not self._program.absorbs(phase):
            group = user.swaps[0 if user.algorithm.sponge_state() else 1]
            return [bus.stb.eq(1), bus.we.eq(1), bus.dat_w.eq(reordered(self._kept, group))]
        in_rate = self._index < user.algorithm.block_bits // len(bus.dat_w)
        word = Signal(len(bus.dat_w), name="absorbed")
        self.comb += word.eq(self._kept ^ Mux(in_rate, self.din, 0))
        return [
            bus.stb.eq(self.din_valid | ~in_rate),
            bus.we.eq(1),
            bus.dat_w.eq(reordered(word, user.swaps[0])),
            self.din_ready.eq(bus.ack & in_rate),
        ]

    def _send(self, counts: Signal, ends: Signal) -> list[Any]:
        user, bus, index = self._core, self._bus, self._index
        word_bits, group = len(bus.dat_w), user.swaps[0]
        is_final: Any = index == user.algorithm.block_bits // word_bits - 1
        has_bytes: Any = 1
        statements = [bus.we.eq(1), bus.dat_w.eq(reordered(self.din, group))]
        if self._program.sends_to_one_register:
            # Only the words that hold some of the message, and the last with a mask.
            keep = Signal(len(bus.sel), name="keep")
            starts = range(0, word_bits, 8)[::-1]
            self.comb += keep.eq(Cat(self._left > index * word_bits + at for at in starts))
            is_final |= self._left <= (index + 1) * word_bits
            has_bytes = keep != 0
            statements.append(bus.sel.eq(reordered(keep, group, unit_bits=1)))
        return [
            *statements,
            bus.stb.eq(self.din_valid & has_bytes),
            self.din_ready.eq(Mux(has_bytes, bus.ack, 1)),
            counts.eq(self.din_valid & self.din_ready),
            ends.eq(counts & is_final),
        ]

    def _value(self, step: Step) -> Any:
        block_bits = self._core.algorithm.block_bits
        variables = self._lengths | {
            "mode": self._core.manifest.mode,
            "bytes": Mux(self._left < block_bits, self._left + 7, block_bits) >> 3,
        }
        terms = []
        for name, shift in step.terms:
            terms.append(Signal(len(self._bus.dat_w), name=name))
            self.comb += terms[-1].eq(variables[name] << max(shift, 0) >> max(-shift, 0))
        return reduce(or_, terms, step.value)

    def _is_last_block(self, left: Any) -> Any:
        full_last = cast(UnitFraming, self._core.words).full_last
        return left < self._core.algorithm.block_bits + full_last

    def _block_entry(self, first: bool, left: Any) -> Any:
        last, other = (self._entries[self._program.block_phase(first, at)] for at in (True, False))
        return Mux(self._is_last_block(left), last, other)

    def _after(self, phase: str) -> list[Any]:
        """The statements that leave a phase."""
        state, entries, left = self._state, self._entries, self._left
        if phase == "start":
            return [state.eq(self._block_entry(True, left))]
        if phase in BLOCK_PHASES:
            rest = left - self._core.algorithm.block_bits
            closes = state.eq(entries.get("finish", entries["digest"]))
            goes_on = [left.eq(rest), state.eq(self._block_entry(False, rest))]
            return [If(self._is_last_block(left), closes).Else(*goes_on)]
        if phase == "digest":
            is_over = Mux(self.given, self._is_last, self._replied)
            more = entries.get("more", entries["digest"])
            return [state.eq(Mux(is_over, entries.get("stop", _IDLE), more))]
        return [state.eq(_IDLE if phase == "stop" else entries["digest"])]
