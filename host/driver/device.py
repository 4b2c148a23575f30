"""The control FPGA's commands as calls: its registers, the descriptor, and hashing jobs."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial

from crypto_fpga.interfaces.framing import Framing
from crypto_fpga.message import Message
from host.driver.session import Exchange, Session
from host.transports.transport import Transport
from protocol import commands
from protocol.commands import (
    BOARD_NAME_BYTES,
    HELD_STEPS,
    REGISTER_BYTES,
    REPORT_BYTES,
    VERSION,
    Feature,
    JobReport,
    JobStatus,
    Opcode,
    SocRegister,
)
from protocol.descriptor import DESCRIPTOR_BYTES, Descriptor
from protocol.errors import BoardError
from protocol.link import WORD_BYTES, Link

_FAULTS = {
    JobStatus.LOAD_TIMEOUT: "The core hangs: it did not acknowledge input word {input_word}",
    JobStatus.FETCH_TIMEOUT: "The core hangs: it did not acknowledge digest word {output_word}",
    JobStatus.EARLY_ACK: "The core acknowledged twice for one word, or sooner than the link allows",
    JobStatus.STRAY_ACK: "The core acknowledged with neither load nor fetch high",
    JobStatus.COUNTER_OVERFLOW: "A cycle counter overflowed",
}

# A long output is asked for in steps of so many words, so that the session can pace it.
_STEP_WORDS = 64


class NoAnswerError(BoardError):
    """The control FPGA works, but the crypto FPGA does not take part in the handshake."""


@dataclass(frozen=True)
class BoardInfo:
    """What the control FPGA says of itself. `clock_hz` is the clock that it gives the core."""

    name: str
    clock_hz: int
    features: Feature

    @property
    def simulated(self) -> bool:
        return Feature.SIMULATED in self.features


class Device:
    """A board behind a transport."""

    def __init__(self, transport: Transport):
        self.session = Session(transport)

    def read(self, *registers: int) -> list[int]:
        request = [commands.command(Opcode.READ, register) for register in registers]
        return self._ask_registers(request)

    def write(self, register: int, value: int) -> None:
        # A write has no reply, so a read confirms that it arrived.
        self._ask_registers([_write_then_read(register, value, register)])

    def probe(self, patterns: Iterable[int]) -> list[int]:
        """Put each pattern on the wires towards the core, and read those that come back."""
        request = [
            _write_then_read(SocRegister.DRIVE, each, SocRegister.SENSE) for each in patterns
        ]
        return self._ask_registers(request)

    def info(self) -> BoardInfo:
        names = range(SocRegister.BOARD, SocRegister.BOARD + BOARD_NAME_BYTES // REGISTER_BYTES)
        version, clock_hz, features, window_words, *name = self.read(
            SocRegister.VERSION,
            SocRegister.CLOCK_HZ,
            SocRegister.FEATURES,
            SocRegister.WINDOW_WORDS,
            *names,
        )
        if version != VERSION or not features & Feature.EXTENDABLE_OUTPUT:
            raise BoardError(
                f"The control FPGA is of another release (protocol {version}). "
                "Build and load it again with this one."
            )
        self.session.window_words = window_words or self.session.window_words
        text = b"".join(part.to_bytes(REGISTER_BYTES) for part in name)
        return BoardInfo(text.rstrip(b"\0").decode(errors="replace"), clock_hz, Feature(features))

    def descriptor(self) -> Descriptor:
        fetch = commands.command(Opcode.FETCH, DESCRIPTOR_BYTES // WORD_BYTES)
        start = commands.start(query=1, cycles_per_word=1)
        reply = self._ask([start, fetch], DESCRIPTOR_BYTES + REPORT_BYTES)
        status = JobReport.decode(reply[DESCRIPTOR_BYTES:]).status
        if status != JobStatus.OK:
            cause = "holds ack high" if status == JobStatus.STRAY_ACK else "does not answer"
            raise NoAnswerError(
                f"The crypto FPGA {cause}: it is unpowered, not loaded, or has no clock. "
                "Run `checker load`, then `checker doctor`."
            )
        return Descriptor.decode(reply[:DESCRIPTOR_BYTES])

    def hash(
        self,
        framing: Framing,
        variant: int,
        link: Link,
        messages: Iterable[Message],
        on_sent: Callable[[int], object] | None = None,
    ) -> Iterator[tuple[bytes, JobReport]]:
        """Each message's digest and counters. `on_sent` hears of each run of padded bytes."""
        start = commands.start(variant=variant, cycles_per_word=link.cycles_per_word)
        unanswered: deque[Framing] = deque()

        def job(message: Message, fetch: list[bytes | int]) -> Iterator[bytes | int]:
            yield start
            for run, last in framing.request(message):
                yield from commands.load(run + bytes(len(run) % WORD_BYTES), last)
                if on_sent:
                    on_sent(len(run))
            yield from fetch

        # Most messages of a batch ask for the same output as the one before.
        @lru_cache(maxsize=1)
        def reply_to(output_bits: int | None) -> tuple[Framing, list[bytes | int], int]:
            sized = framing.for_message(Message.of(b"").with_output(output_bits))
            words = -(-sized.reply_bytes // WORD_BYTES)
            fetch = list(_fetch(words, sized.further_bytes // WORD_BYTES))
            return sized, fetch, words * WORD_BYTES + REPORT_BYTES

        def exchange(message: Message) -> Exchange:
            sized, fetch, reply_bytes = reply_to(message.output_bits)
            unanswered.append(sized)
            return Exchange(partial(job, message, fetch), reply_bytes)

        for reply in self.session.run(map(exchange, messages)):
            report = JobReport.decode(reply[-REPORT_BYTES:])
            if report.status != JobStatus.OK:
                fault = _FAULTS[JobStatus(report.status)].format(
                    input_word=report.input // link.cycles_per_word + 1,
                    output_word=report.output // link.cycles_per_word + 1,
                )
                raise BoardError(
                    f"{fault} (cycle {report.total} after the first load). "
                    "`checker monitor CORE --log` lists the words, and `--trace` shows the signals."
                )
            yield unanswered.popleft().digest(reply), report

    def _ask_registers(self, request: list[bytes]) -> list[int]:
        """Each part of the request ends with one read."""
        # An exchange for each, so that the session can pace a long request.
        exchanges = [Exchange(partial(list, [part]), REGISTER_BYTES) for part in request]
        return [int.from_bytes(reply) for reply in self.session.run(exchanges)]

    def _ask(self, request: list[bytes], reply_bytes: int) -> bytes:
        [reply] = self.session.run([Exchange(lambda: request, reply_bytes)])
        return reply


def _fetch(words: int, further_words: int) -> Iterator[bytes | int]:
    """As in `Exchange`. The first `further_words` precede the output's last block."""
    for done in range(0, further_words, _STEP_WORDS):
        yield max(done - HELD_STEPS * _STEP_WORDS, 0) * WORD_BYTES
        yield commands.command(Opcode.FETCH_MORE, min(_STEP_WORDS, further_words - done))
    yield commands.command(Opcode.FETCH, words - further_words)


def _write_then_read(written: int, value: int, read: int) -> bytes:
    write = commands.command(Opcode.WRITE, written) + value.to_bytes(REGISTER_BYTES)
    return write + commands.command(Opcode.READ, read)
