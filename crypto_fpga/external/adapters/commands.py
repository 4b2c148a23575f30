"""Playing a manifest's `[steps]` on plain ports, between the words of a message."""

from functools import reduce
from operator import and_, or_
from typing import Any

from migen import Case, Constant, If, Module, Signal

from crypto_fpga.external.adapters.module import UserModule
from crypto_fpga.external.steps import MAX_PAUSE_CYCLES, Step


class Commands(Module):
    """The phases of `[steps]`, each after its event and after the phases before it.

    offered   : in   A message waits, and the core may begin one.
    has_room  : in   For the reply, without which `more` is not asked for.
    after     : in   By phase, the event that it follows: `block`, `finish`, `more`, `stop`.
    may_send  : out  `start` is done, and no other phase is under way.
    is_clear  : out  No phase but `start` is under way, so the core's output counts.
    opens     : out  `start` gives a pulse.
    pulses    : out  Any phase does.

    A wait takes no cycle: the pulse, pause or word after it comes in the cycle in which it is met.
    """

    def __init__(self, phases: dict[str, tuple[Step, ...]], core: UserModule, rst: Signal):
        self.offered, self.has_room = Signal(name="offered"), Signal(name="has_room")
        self.after = {name: Signal(name=name) for name in ("block", "finish", "more", "stop")}
        self.may_send, self.is_clear = Signal(name="may_send"), Signal(name="is_clear")
        self.opens, self.pulses = Signal(name="opens"), Signal(name="pulses")
        self.phases = phases
        self._port, self._rst = core.port, rst
        self._pulses: dict[str, list[Any]] = {}

        # # #

        is_clear: Any = Constant(1)
        for phase in filter(phases.__contains__, self.after):
            due = Signal(name=f"{phase}_is_due")
            may_begin = is_clear & self.has_room if phase == "more" else is_clear
            is_done = self._play(phases[phase], due & may_begin)
            self.sync += due.eq((due & ~is_done | self.after[phase]) & ~rst)
            is_clear = is_clear & (~due | is_done)

        in_message = Signal(name="in_message")
        has_opened = self._play(phases.get("start", ()), self.offered & self.is_clear & ~in_message)
        self.sync += in_message.eq((in_message | has_opened) & ~self.after["finish"] & ~rst)
        every = [pulse for pulses in self._pulses.values() for pulse in pulses]
        self.comb += [
            self.is_clear.eq(is_clear),
            self.may_send.eq(self.is_clear & (in_message | has_opened)),
            self.pulses.eq(reduce(or_, every, 0)),
            self.opens.eq(self.pulses & ~in_message & self.is_clear),
            *(core.port[role].eq(reduce(or_, each)) for role, each in self._pulses.items()),
        ]

    def _play(self, steps: tuple[Step, ...], may_begin: Any) -> Signal:
        """Returns a signal that is high once: in the first cycle in which no step is left."""
        stage = Signal(max=len(steps) + 2, name="stage")
        waited = Signal(max=MAX_PAUSE_CYCLES + 1, name="waited")
        moves: dict[int, Any] = {}
        conditions: list[Any] = []

        def turn() -> Signal:
            """It is the turn of the next stage, and the waits before it are met."""
            has_turn = Signal(name="has_turn")
            is_here = (stage == len(moves)) & (1 if moves else may_begin)
            self.comb += has_turn.eq(reduce(and_, conditions, is_here & ~self._rst))
            return has_turn

        for number, step in enumerate(steps):
            if step.verb == "await":
                conditions = [self._port[role] for role in step.roles]
                following = steps[number + 1 : number + 2]
                if not following or following[0].verb != "await":
                    continue
                # What it saw need not last, so a wait before another has a cycle of its own.
            if step.verb == "pause" and conditions:
                conditions = [reduce(and_, conditions) | (waited != 0)]
            goes = turn()
            if step.verb == "pause":
                is_over = waited == step.value - 1
                self.sync += If(goes, waited.eq(waited + 1), If(is_over, waited.eq(0)))
                goes = goes & is_over
            if step.verb == "pulse":
                for role in step.roles:
                    self._pulses.setdefault(role, []).append(goes)
            moves[len(moves)] = If(goes, stage.eq(len(moves) + 1))
            conditions = []
        is_done = turn()
        self.sync += [Case(stage, moves), If(is_done | self._rst, stage.eq(0), waited.eq(0))]
        return is_done
