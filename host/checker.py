"""`Checker`: a connection to one core, on a board or at its own ports."""

import weakref
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from boards.cores import core_of
from boards.simulation.board import Simulation
from boards.tools.own_files import whole_waveform
from crypto_fpga.catalog import CoreSpec
from crypto_fpga.keying import Keying
from crypto_fpga.message import Message, output_bits, padded_bits, require_bytes
from crypto_fpga.model import model_digest
from host.driver.device import Device
from host.driver.runners import (
    BoardRunner,
    CoreRunner,
    OnSent,
    PortRunner,
    Replies,
    simulate_once,
    simulated,
)
from host.measurement import InARow, Measurement
from host.transports.transport import Transport
from host.verify import require_known_answers
from host.verify.diagnosis import Mismatch, explain_fault
from host.verify.repeat import EARLIER_MESSAGES, Circumstances, simulation_options
from protocol.errors import BoardError, InputError, WrongDigestError
from protocol.link import Link

SIMULATOR = "sim"


class Checker:
    """Hashes messages on a core, and reads the cycle counters.

    core       : `ALGORITHM`, `ALGORITHM:ARCHITECTURE` or the path of a `core.toml`.
    port       : `sim`, a serial device, an `ftdi://` URL, or an open transport, which the
                 checker then owns.
    link       : By default `classic` in simulation, and on a board whichever is loaded. `ports`
                 is the simulated core alone.
    simulation : Choices for the port `sim`.

    Opening fails unless the crypto FPGA runs exactly this core.
    """

    def __init__(
        self,
        core: str | Path | CoreSpec,
        port: str | Transport = SIMULATOR,
        link: str | None = None,
        simulation: Simulation | None = None,
    ):
        self.spec = core_of(core)
        self.algorithm = self.spec.algorithm
        self.simulation = simulation or Simulation()
        if link is not None and link not in list(Link):
            raise InputError(f"Unknown link {link!r}. Choose from: {', '.join(Link)}.")
        with ExitStack() as stack:
            self._runner = self._connect(port, Link(link) if link else None, stack)
            stack.callback(self._runner.close)
            self._open = stack.pop_all()
        if self.simulation.trace:
            # A script that never closes its checker still gets its waveform.
            weakref.finalize(self, self._open.close)
        self._is_simulator = port == SIMULATOR
        self._is_trusted = not self.spec.is_converted
        self.setup = self._runner.setup
        self.options = ["--link", self.setup.link, *simulation_options(self.simulation)]
        if isinstance(port, str) and port != SIMULATOR:
            self.options += ["--port", port]

    @property
    def transport(self) -> Transport | None:
        """The byte stream to the board. The link `ports` has none."""
        return self._runner.transport if isinstance(self._runner, BoardRunner) else None

    @property
    def device(self) -> Device:
        """The control FPGA."""
        if not isinstance(self._runner, BoardRunner):
            raise InputError("The link `ports` has no control FPGA. Choose another link.")
        return self._runner.device

    def hash(
        self,
        message: bytes | Message,
        bits: int | None = None,
        on_sent: OnSent | None = None,
        *,
        output_bits: int | None = None,
        key: bytes | None = None,
        customisation: bytes | None = None,
        after: Sequence[Message] = (),
        expected: bytes | None = None,
    ) -> Measurement:
        """Measure one message, or the first `bits` bits of some bytes.

        output_bits : The length to ask of an extendable output.
        key, customisation : For a function that takes them, such as KMAC.
        after       : Messages to hash first, with no more between them than the interface needs.
        expected    : The digest to check against, in place of the model's.
        """
        if not isinstance(message, Message):
            message = Message.of(message, bits)
        elif bits is not None:
            raise InputError("A Message has its own length; give `bits` when you make it.")
        if output_bits is not None:
            message = message.with_output(output_bits)
        if key is not None or customisation is not None:
            require_bytes(key, "key")
            require_bytes(customisation, "customisation string")
            keying = Keying(key, customisation).over(message.keying or self.algorithm.keying)
            message = message.with_keying(keying)
        given = {} if expected is None else {len(after): expected}
        *_, measurement = self._measure([*after, message], on_sent, bool(after), given)
        return measurement

    def hash_many(
        self, messages: Iterable[bytes | Message], on_sent: OnSent | None = None
    ) -> Iterator[Measurement]:
        """Measure messages in one batch. A digest that is not the model's is an error.

        `on_sent` is told the size in bytes of each piece of padded message that goes out.
        """
        return self._measure(map(_as_message, messages), on_sent, back_to_back=False, given={})

    def hash_in_a_row(
        self, messages: Iterable[bytes | Message], in_turn: bool = False
    ) -> Iterator[tuple[Measurement, InARow]]:
        """`hash_many`, with what each message costs when it is sent again and again.

        At the ports, that includes the cycles between messages. They follow as closely as the core
        takes them or, `in_turn`, each waits for the digest before it. On a link it is `cycles`.
        """
        wrapped = list(map(_as_message, messages))
        if not isinstance(self._runner, PortRunner):
            yield from (
                (each, InARow(each.cycles.total, each.cycles.core))
                for each in self.hash_many(wrapped)
            )
            return
        for message, alone in zip(wrapped, list(self.hash_many(wrapped))):
            total, core, digests = self._runner.period(message, in_turn)
            if wrong := digests - {alone.digest}:
                digest = min(wrong)
                seen = Circumstances(self.simulation, (message,))
                mismatch = Mismatch(self.spec, Link.PORTS, message, alone.digest, digest, seen=seen)
                raise WrongDigestError(mismatch.explain())
            yield alone, InARow(total, core)

    def run_unchecked(
        self, messages: Iterable[Message], on_sent: OnSent | None = None, back_to_back: bool = False
    ) -> Replies:
        """Each message with the core's digest and the counters, for a caller that checks them.

        At the ports, each has a reset unless they go `back_to_back`, and stalls count as cycles.
        """
        in_flight: deque[Message] = deque()

        def noted() -> Iterator[Message]:
            for message in messages:
                in_flight.append(message)
                yield message

        try:
            for reply in self._runner.run(noted(), on_sent, back_to_back):
                in_flight.popleft()
                yield reply
        except BoardError as error:
            if not (self.spec.user and in_flight and self._is_simulator):
                raise
            explanation = explain_fault(self.spec, self.setup.link, in_flight[0], error)
            raise BoardError(explanation) from None

    def close(self) -> None:
        self._open.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> None:
        self._open.__exit__(*error)
        self.close()

    def _measure(
        self,
        messages: Iterable[Message],
        on_sent: OnSent | None,
        back_to_back: bool,
        given: dict[int, bytes],
    ) -> Iterator[Measurement]:
        """`given` has the expected digests, by position, that do not come from the model."""
        spec, algorithm, link = self.spec, self.algorithm, self.setup.link
        earlier: deque[Message] = deque(maxlen=EARLIER_MESSAGES)
        replies = self.run_unchecked(messages, on_sent, back_to_back)
        for position, (message, digest, cycles) in enumerate(replies):
            expected = given[position] if position in given else model_digest(algorithm, message)
            if digest != expected:
                seen = Circumstances(self.simulation, tuple(earlier))
                on_board = self.setup.source == "board"
                mismatch = Mismatch(
                    spec, link, message, expected, digest, seen=seen, on_board=on_board
                )
                raise WrongDigestError(mismatch.explain())
            earlier.append(message)
            if not self._is_trusted:
                require_vectors(spec, link)
                self._is_trusted = True
            if link is Link.PORTS and (back_to_back or self.simulation.stall_chance):
                # A link stops the core's clock while it waits. At the ports the waiting counts.
                _, cycles = simulate_once(spec, link, message)
            sizes = (message.bits, padded_bits(algorithm, message))
            yield Measurement(self.setup, *sizes, digest, cycles, output_bits(algorithm, message))

    def _connect(self, port: str | Transport, link: Link | None, stack: ExitStack) -> CoreRunner:
        if port == SIMULATOR:
            simulation = self.simulation
            if simulation.trace:
                partial = stack.enter_context(whole_waveform(simulation.trace, replace=True))
                simulation = replace(simulation, trace=partial)
            return simulated(self.spec, link or self.spec.default_link, simulation)
        if self.simulation != Simulation():
            raise InputError("Waveforms, stalls and seeds need the simulated board: `--port sim`.")
        if link is Link.PORTS:
            raise InputError("A board reaches the core only through a link. Drop `--link ports`.")
        if isinstance(port, str):
            from host.transports import open_transport

            port = open_transport(port)
        return BoardRunner(self.spec, port, link, is_ours=False)


def _as_message(given: bytes | Message) -> Message:
    return given if isinstance(given, Message) else Message.of(given)


def require_vectors(spec: CoreSpec, link: Link) -> None:
    """`require_known_answers`, on a simulated connection of its own."""
    with Checker(spec, link=link) as checker:
        require_known_answers(checker)
