"""A reliable, pipelined exchange of commands and replies over any byte stream."""

import logging
import math
import secrets
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from host.transports.transport import Transport
from protocol.errors import BoardError
from protocol.frames import (
    BUFFER_WORDS,
    COUNT_MODULUS,
    FLUSH,
    MAX_PAYLOAD_WORDS,
    Frame,
    FrameError,
    FrameKind,
    take_frames,
)
from protocol.link import WORD_BYTES

# A working board is never silent for this long, so a dead one is reported after their product.
SILENCE_S = 0.5
ATTEMPTS = 6

# Of a transport's `unread_bytes`. The rest is for the frames around the replies, and heartbeats.
_REPLY_SHARE = 2 / 3


class Exchange(NamedTuple):
    """Commands, which `commands` gives afresh at each call, and the size of their reply.

    A number among them is a place to wait: the commands before it bring so many bytes of reply.
    """

    commands: Callable[[], Iterable[bytes | int]]
    reply_bytes: int


class Session:
    """Keeps the board's buffer full, and repeats unanswered exchanges after a fault.

    It asks for no more replies than the transport can hold, so a busy host loses none. `retries`
    counts the faults, and each recovery is logged as a warning.
    """

    def __init__(self, transport: Transport):
        self.transport = transport
        self._reply_limit = (getattr(transport, "unread_bytes", None) or math.inf) * _REPLY_SHARE
        self.retries = 0
        self.window_words = BUFFER_WORDS
        self._has_answered = False
        self._number = secrets.randbelow(COUNT_MODULUS)
        self._in_step = False
        self._runs = 0

    def run(self, exchanges: Iterable[Exchange]) -> Iterator[bytes]:
        """The reply to each exchange, in order. Exchanges are drawn only as the board has room."""
        waiting = iter(exchanges)
        unanswered: deque[Exchange] = deque()
        failures, cause = 0, ""
        self._runs += 1
        this_run = self._runs
        while True:
            try:
                if not self._in_step:
                    self._open()
                # A run that is abandoned, or ends in any error, leaves the board out of step.
                self._in_step = False
                for reply in self._pump(unanswered, waiting):
                    if cause:
                        self._report_retry(cause)
                    failures, cause = 0, ""
                    yield reply
                    if self._runs != this_run:
                        raise BoardError("The board was used for something else in mid-batch.")
                self._in_step = True
                return
            except FrameError as error:
                failures += 1
                # Until the board has answered once, the rate may be the fault, and not the link.
                try_other_rate = getattr(self.transport, "try_other_rate", lambda: False)
                if self._has_answered or not try_other_rate():
                    cause = str(error)
                    self.retries += 1
                if failures == ATTEMPTS:
                    raise BoardError(
                        f"The USB link failed {ATTEMPTS} times in a row: {error}. Check the port, "
                        "the cable, that the control FPGA is loaded, and any --baud that it was "
                        "built with; `checker doctor` helps."
                    ) from None

    def _report_retry(self, cause: str) -> None:
        logging.getLogger(__name__).warning(
            "USB retry %d: %s. The work was sent again, and no result is affected.",
            self.retries,
            cause,
        )

    def _open(self) -> None:
        self._number = (self._number + 1) % COUNT_MODULUS
        greeting = Frame(FrameKind.RESET, self._number).encode()
        self.transport.write(FLUSH + greeting)
        deadline = time.monotonic() + SILENCE_S
        seen = b""
        # Whatever comes before the echo belongs to an earlier session.
        while greeting not in seen:
            if seen and time.monotonic() > deadline:
                raise FrameError("the device sends, but not in this protocol")
            seen = seen[-len(greeting) :] + self._read()
        self._has_answered = True
        self._received = bytearray(seen.partition(greeting)[2])
        self._sent_frames = self._sent_words = self._credit = 0
        self._received_frames = 1

    def _pump(self, unanswered: deque[Exchange], waiting: Iterator[Exchange]) -> Iterator[bytes]:
        received_bytes = 0

        def exchanges() -> Iterator[Exchange]:
            yield from list(unanswered)
            for drawn in waiting:
                unanswered.append(drawn)
                yield drawn

        def wait_for_room(asked_bytes: int) -> Iterator[None]:
            while asked_bytes - received_bytes >= self._reply_limit:
                yield None

        def commands() -> Iterator[bytes | None]:
            """`None` means that replies must come first."""
            asked_bytes = 0
            for exchange in exchanges():
                for piece in exchange.commands():
                    if isinstance(piece, int):
                        yield from wait_for_room(asked_bytes + piece)
                    else:
                        yield piece
                asked_bytes += exchange.reply_bytes
                yield from wait_for_room(asked_bytes)

        source, outgoing, replies = commands(), bytearray(), bytearray()
        while True:
            self._send(source, outgoing)
            if not unanswered:
                return
            arrived = self._receive()
            received_bytes += len(arrived)
            replies += arrived
            while unanswered and len(replies) >= unanswered[0].reply_bytes:
                size = unanswered.popleft().reply_bytes
                yield bytes(replies[:size])
                del replies[:size]

    def _send(self, source: Iterator[bytes | None], outgoing: bytearray) -> None:
        """Send as many full frames as the credit allows, and a short one only at the end."""
        frame_bytes = MAX_PAYLOAD_WORDS * WORD_BYTES
        unconfirmed = (self._sent_words - self._credit) % COUNT_MODULUS
        room = max(self.window_words - unconfirmed, 0) // MAX_PAYLOAD_WORDS * frame_bytes
        while len(outgoing) <= room and (piece := next(source, None)) is not None:
            outgoing += piece
        data = bytes(outgoing[:room])
        del outgoing[:room]
        frames = []
        for start in range(0, len(data), frame_bytes):
            sequence = self._sent_frames % COUNT_MODULUS
            payload = data[start : start + frame_bytes]
            frames.append(Frame(FrameKind.DATA, self._number, sequence, 0, payload).encode())
            self._sent_frames += 1
        self._sent_words += len(data) // WORD_BYTES
        if frames:
            self.transport.write(b"".join(frames))

    def _receive(self) -> bytes:
        self._received += self._read()
        frames = take_frames(self._received)
        for frame in frames:
            if frame.kind == FrameKind.FAULT:
                raise FrameError("the board received a damaged frame")
            expected = (FrameKind.DATA, self._number, self._received_frames % COUNT_MODULUS)
            if (frame.kind, frame.session, frame.sequence) != expected:
                raise FrameError("a reply was lost or repeated")
            self._received_frames += 1
            self._credit = frame.credit
        return b"".join(frame.payload for frame in frames)

    def _read(self) -> bytes:
        data = self.transport.read(SILENCE_S)
        if not data:
            raise FrameError("the board does not answer")
        return data
