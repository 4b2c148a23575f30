"""A link master in Python that records every cycle, for finding bugs. It gives no figures.

It drives the wires as the control FPGA does, but it can also pause between words with the clock
running, which a core never sees on the board.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from boards.tools.verilator.model import Model
from crypto_fpga.catalog import CoreSpec
from crypto_fpga.external.roles import CHANCE_BITS
from crypto_fpga.interfaces.framing import Runs
from crypto_fpga.message import Message
from protocol.errors import BoardError, InputError
from protocol.link import WIRES, WORD_BYTES, Link

MAX_MESSAGE_BYTES = 1 << 16
MAX_CYCLES = 1 << 20
DEFAULT_PATIENCE_CYCLES = 20_000
MAX_PAUSE_CYCLES = 8

# `rst_n` and `init` in the cycles before the first load.
_OPENING = ((0, 0), (1, 0), (1, 1), (1, 0), (1, 0), (1, 0))
FIRST_CYCLE = -len(_OPENING)
_AT_REST = {"rst_n": 1, "init": 0, "load": 0, "fetch": 0, "eom": 0}


@dataclass
class LinkRecording:
    """One message. Cycle 0 has the first load, so the lists start at `FIRST_CYCLE`.

    link       : For each rising edge, the wires that the core saw, and its answer after the edge.
    ports      : The ports of a user's core just before each edge, by role.
    user_ports : The same by the core's own names, with every port but the clock.
    fault      : Why the run ended early.
    """

    message: Message
    link: list[dict[str, int]] = field(default_factory=list)
    ports: list[dict[str, int]] = field(default_factory=list)
    user_ports: list[dict[str, int]] = field(default_factory=list)
    reply: bytes = b""
    fault: str | None = None


class LinkBench:
    """`seed` is for the pauses. Other than 0, it also randomises uninitialised registers.

    With `stalls_core`, the pauses also reach a core behind a burst queue, as no real link's do,
    and its master is as harsh as at its own ports.
    """

    def __init__(
        self,
        spec: CoreSpec,
        link: Link,
        seed: int = 0,
        waveform: Path | None = None,
        stalls_core: bool = False,
    ):
        from crypto_fpga.top.link import link_design

        design = link_design(spec, link, probed=True)
        self.spec, self.link = spec, link
        self.model = Model.of(design, seed, waveform)
        self._probes = {
            name.removeprefix("probe_"): name
            for name in design.outputs
            if name.startswith("probe_")
        }
        pins = spec.user.pins if spec.user else ()
        self._pins = {port: f"pin_probe_{number}" for number, port in enumerate(pins)}
        self._stalls = [name for name in design.inputs if stalls_core and "stall_" in name]
        for name in design.inputs:
            self.model[name] = 0
        self._random = Random(seed)
        self._stall_chance = 0.0
        self._recording = LinkRecording(Message.of(b""))

    def run(
        self,
        message: Message,
        stall_chance: float = 0,
        patience_cycles: int = DEFAULT_PATIENCE_CYCLES,
    ) -> LinkRecording:
        """Hash a message, pausing before `stall_chance` of the words."""
        if message.bits > 8 * MAX_MESSAGE_BYTES:
            raise InputError(f"The monitor takes messages of up to {MAX_MESSAGE_BYTES >> 10} KiB.")
        framing = self.spec.framing.for_message(message)
        words = list(_link_words(framing.request(message)))

        self._recording = recording = LinkRecording(message)
        self._stall_chance = stall_chance
        if self._stalls:
            most = (1 << CHANCE_BITS) - 1
            self.model["harsh_chance"] = min(int(stall_chance * (1 << CHANCE_BITS)), most)
            self.model["harsh_seed"] = self._random.getrandbits(32)
        try:
            for rst_n, init in _OPENING:
                self._cycle(rst_n=rst_n, init=init, idata=self.spec.variant)
            for number, (word, eom) in enumerate(words, 1):
                if number > 1:
                    self._pause()
                wires = {"load": 1, "idata": word, "eom": int(eom)}
                self._move(f"input word {number}", patience_cycles, wires)
            for number in range(1, -(-framing.reply_bytes // WORD_BYTES) + 1):
                self._pause()
                wires = {"fetch": 1, "eom": int(number <= framing.further_bytes // WORD_BYTES)}
                self._move(f"digest word {number}", patience_cycles, wires)
                recording.reply += self.model["odata"].to_bytes(WORD_BYTES)
            self._cycle()
        except BoardError as error:
            recording.fault = str(error)
        return recording

    def _pause(self) -> None:
        if self._random.random() < self._stall_chance:
            for _ in range(self._random.randint(1, MAX_PAUSE_CYCLES)):
                self._cycle()

    def _move(self, what: str, patience_cycles: int, wires: dict[str, int]) -> None:
        waited = 0
        while waited < patience_cycles:
            self._cycle(**wires)
            if self.model["ack"]:
                return
            # The link waits while a core works through a whole burst.
            ports = self._recording.ports[-1]
            waited = 0 if ports.get("taken") or ports.get("given") else waited + 1
        cause, user = "", self.spec.user
        if user and not user.manifest.has_own_link:
            wants_word = ports.get("din_valid", wires.get("load"))
            cause = f"no answer on {user.waited_for(takes=bool(wants_word))}, so "
        raise BoardError(f"The core hangs: {cause}no ack for {what} in {patience_cycles} cycles.")

    def _cycle(self, **wires: int) -> None:
        """One cycle. A wire that is not given is at rest, but `idata` keeps its value."""
        model, recording = self.model, self._recording
        if len(recording.link) == MAX_CYCLES:
            raise InputError(f"The monitor records {MAX_CYCLES} cycles. Use a shorter message.")
        for name, value in (_AT_REST | wires).items():
            model[name] = value
        for name in self._stalls:
            # Half as often, so that words get through even if every one on the link pauses.
            model[name] = self._random.random() < self._stall_chance / 2
        model["clk"] = 0
        model.eval()
        ports = {role: model[name] for role, name in self._probes.items()}
        recording.user_ports.append({port: model[name] for port, name in self._pins.items()})
        model["clk"] = 1
        model.eval()
        recording.ports.append(ports)
        recording.link.append({wire.name: model[wire.name] for wire in WIRES})


def _link_words(runs: Runs) -> Iterator[tuple[int, bool]]:
    """Each word, and whether it is the message's last."""
    for run, is_last_run in runs:
        for start in range(0, len(run), WORD_BYTES):
            word = run[start : start + WORD_BYTES].ljust(WORD_BYTES, b"\0")
            yield int.from_bytes(word), is_last_run and start + WORD_BYTES >= len(run)
