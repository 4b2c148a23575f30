"""Whether a board counts as the simulator does, and how well its USB link worked meanwhile."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import msgspec

from crypto_fpga.catalog import CoreSpec
from crypto_fpga.message import Message
from host.checker import Checker
from host.driver.runners import BoardRunner, CoreRunner, OnSent, Replies
from host.measurement import Cycles
from host.transports.transport import Transport
from protocol.errors import BoardError, ToolError
from protocol.link import Link

if TYPE_CHECKING:
    from host.on_board.resuming import ResumingRunner

# The most that is simulated for one core, so that a fast board does not wait on the simulator.
MAX_SIMULATED_BITS = 1 << 28


@dataclass(frozen=True)
class BoardCheck:
    """Of all the messages that a board hashed for one core, its known answers included.

    compared      : Those whose counters were set beside the simulator's.
    differing     : Those in which a counter differs.
    resumed       : Those that an interrupted run had measured.
    reconnections : How often the board was lost, and loaded again.
    remark        : The first difference, or why some messages were not compared.
    """

    messages: int = 0
    compared: int = 0
    differing: int = 0
    usb_retries: int = 0
    reconnections: int = 0
    resumed: int = 0
    remark: str = ""

    @property
    def equals_simulator(self) -> bool | None:
        return not self.differing if self.compared else None

    def to_json(self) -> dict[str, Any]:
        return {"equals_simulator": self.equals_simulator} | asdict(self)

    @classmethod
    def from_json(cls, entry: dict[str, Any]) -> Self:
        return msgspec.convert(entry, cls)

    def __str__(self) -> str:
        counts = {
            True: f"The counts equal the simulator's in {self.compared} messages",
            False: f"The counts DIFFER from the simulator's in {self.differing} messages",
            None: "The counts were not compared with the simulator's",
        }[self.equals_simulator]
        return f"{counts}; USB retries: {self.usb_retries}. {self.remark}".strip()


class BoardChecker(Checker):
    """A `Checker` on a real port, which keeps what `check` needs."""

    _runner: BoardRunner | ResumingRunner

    def __init__(
        self,
        spec: CoreSpec,
        port: str | Transport,
        link: Link | None,
        runner: ResumingRunner | None = None,
    ):
        self._given = runner
        self._check, self._simulated_bits = BoardCheck(), 0
        # Messages of one length that got the same counts are simulated once.
        self._examples: dict[object, tuple[Message, Cycles]] = {}
        self._unchecked: Counter[object] = Counter()
        self._simulated: dict[object, Cycles] = {}
        super().__init__(spec, port, link)

    def run_unchecked(
        self, messages: Iterable[Message], on_sent: OnSent | None = None, back_to_back: bool = False
    ) -> Replies:
        for message, digest, cycles in super().run_unchecked(messages, on_sent, back_to_back):
            kind = message.bits, message.output_bits, message.keying, cycles
            size = message.bits + 8 * len(digest)
            if kind not in self._examples and self._simulated_bits + size <= MAX_SIMULATED_BITS:
                self._examples[kind] = message, cycles
                self._simulated_bits += size
            self._unchecked[kind] += 1
            yield message, digest, cycles

    def check(self, simulate: bool = True) -> BoardCheck:
        """Of all messages so far. Without `simulate` it is quick, and compares nothing new."""
        unchecked, self._unchecked = self._unchecked, Counter()
        reason = self._simulate(unchecked) if simulate else "The run was stopped."
        check = self._check
        compared, differing, remark = check.compared, check.differing, check.remark
        for kind, count in unchecked.items():
            if kind not in self._simulated:
                remark = remark or f"Not all were compared. {reason}"
                continue
            compared += count
            if difference := _difference(*self._examples[kind], self._simulated[kind]):
                remark = remark if differing else difference
                differing += count
        messages = check.messages + unchecked.total()
        check = BoardCheck(messages, compared, differing, self._runner.retries, remark=remark)
        if runner := self._given:
            check = replace(check, reconnections=runner.reconnections, resumed=runner.resumed)
        self._check = check
        return check

    def _simulate(self, kinds: Iterable[object]) -> str:
        """Returns why any of them is left out."""
        new = [each for each in kinds if each in self._examples and each not in self._simulated]
        try:
            if new:
                with Checker(self.spec, link=self.setup.link) as simulator:
                    replies = simulator.run_unchecked(self._examples[each][0] for each in new)
                    self._simulated |= {kind: reply[2] for kind, reply in zip(new, replies)}
        except (ToolError, BoardError) as error:
            return f"The simulator did not run: {str(error).splitlines()[0]}"
        return f"At most {MAX_SIMULATED_BITS >> 23} MiB are simulated."

    def _connect(self, port: Any, link: Link | None, stack: ExitStack) -> CoreRunner:
        return self._given or super()._connect(port, link, stack)


def _difference(message: Message, board: Cycles, simulator: Cycles) -> str:
    """A board without a busy wire has no count of core cycles, which is no difference."""
    differing = [
        f"{name} {theirs} on the board and {ours} simulated"
        for name, theirs, ours in zip(Cycles._fields, board, simulator)
        if theirs is not None and theirs != ours
    ]
    return f"For {message.bits} bits: {'; '.join(differing)}." if differing else ""
