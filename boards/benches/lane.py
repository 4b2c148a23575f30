"""One lane of the port bench: its messages as steps for `streams`, and their results."""

from array import array
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from boards.benches.shapes import Levels, Reply, Shape
from boards.benches.streams import Mark, Side, Streams, StreamsStop
from crypto_fpga.message import Message
from protocol.errors import BoardError

# A lane is fed until it holds this much, so that memory does not grow with the messages.
_FEED_BYTES, _FEED_MESSAGES = 1 << 16, 128
_KEPT_REPLIES = 1024


class Result(NamedTuple):
    """One message.

    total         : From the cycle that takes the first word to the one that gives the digest's
                    last word, both included.
    core          : Those of them with `busy` high. `None` if that is unknown, or with other lanes.
    input, output : Those of them in which a word is taken, and in which a digest word is given.
    end           : The run's cycles up to the digest's last word. `busy_by_end` had `busy` high.
    """

    lane: int
    message: Message
    digest: bytes
    total: int
    core: int | None
    input: int
    output: int
    end: int
    busy_by_end: int

    @property
    def start(self) -> int:
        """The run's cycles before the first word."""
        return self.end - self.total


class LaneDriver:
    """Writes one lane's steps as they are needed, and pairs what comes back with its messages.

    The source posts when the sink may listen to a message, and the sink when it has all of it.
    With `resets` each message has a reset, and `in_turn` each waits for the digest before it.
    """

    def __init__(
        self,
        shape: Shape,
        streams: Streams,
        lane: int,
        messages: Iterable[Message],
        resets: bool,
        on_sent: Callable[[int], object] | None,
        in_turn: bool = False,
    ):
        self.shape, self.streams, self.lane = shape, streams, lane
        self.source, self.sink = streams.sides[2 * lane : 2 * lane + 2]
        self._on_sent = on_sent
        roles = (name.removesuffix(f"_{lane}") for name in shape.widths)
        self._ports = {role: shape.port(role, lane) for role in roles}
        self._steps = self._write(messages, resets, in_turn)
        self._jobs: deque[tuple[Message, Reply]] = deque()
        # The sink's steps depend only on the output's length, so they are written once for each.
        self._replies: dict[int | None, tuple[Reply, array[int]]] = {}
        self._taken: deque[Mark] = deque()
        self._given: deque[Mark] = deque()
        self._received = bytearray()

    def feed(self) -> None:
        for _ in self._steps:
            if len(self.source.words) >= _FEED_BYTES or len(self._jobs) >= _FEED_MESSAGES:
                self.streams.feed(self.lane, is_last=False)
                return
        self.streams.feed(self.lane, is_last=True)

    def write_all(self) -> None:
        """Leave every step in the two sides, and hand over nothing."""
        deque(self._steps, maxlen=0)

    def finished(self, knows_core: bool) -> Iterator[Result]:
        self._taken += self.streams.marks(2 * self.lane)
        self._given += self.streams.marks(2 * self.lane + 1)
        self._received += self.streams.received(self.lane)
        # The sink marks the digest's end, and then that of the trailing words.
        while self._taken and len(self._given) >= 2:
            message, reply = self._jobs.popleft()
            taken, given, _ = self._taken.popleft(), self._given.popleft(), self._given.popleft()
            words = bytes(self._received[: reply.words * self.sink.word_bytes])
            del self._received[: len(words) + reply.trailing * self.sink.word_bytes]
            yield Result(
                self.lane,
                message,
                self.shape.digest(message, words),
                total=given.cycles_after - taken.cycles_before,
                core=given.busy_after - taken.busy_before if knows_core else None,
                input=given.taken_after - taken.taken_before,
                output=given.words,
                end=given.cycles_after,
                busy_by_end=given.busy_after,
            )

    def fault(self, status: StreamsStop, watchdog_cycles: int) -> BoardError:
        shape, (message, reply) = self.shape, self._jobs[0]
        about = f"a {message.bits}-bit message"
        if status.port:
            return BoardError(
                f"{shape.spec.name} breaks its protocol: {shape.named(status.port)} is "
                f"{status.found:#x} with digest word {status.given} of {reply.words} of "
                f"{about}, where it must be {status.expected:#x}."
            )
        if not self._taken:
            role, wanted = shape.source.theirs, f"input word {status.taken + 1}"
        elif self._given:
            role, wanted = shape.sink.theirs, "the words that follow the digest"
        else:
            role, wanted = shape.sink.theirs, f"digest word {status.given + 1}"
        return BoardError(
            f"{shape.spec.name} hangs at {wanted} of {about}: "
            f"no answer on {shape.named(role, self.lane)} for {watchdog_cycles} cycles."
        )

    def _write(self, messages: Iterable[Message], resets: bool, in_turn: bool) -> Iterator[None]:
        """Yields wherever the steps so far may be handed over."""
        shape, source = self.shape, self.source
        before: Levels | None = None
        for message in messages:
            steady = shape.steady(message)
            if resets or in_turn or steady != before:
                source.wait(lead=0)
                self._set(source, steady)
            if resets or before is None:
                self._reset()
            before = steady
            self._jobs.append((message, self._expect_reply(message)))
            if shape.listens_early:
                source.post()
            for words, levels in shape.words(message):
                yield
                self._set(source, levels)
                source.send(words)
                if self._on_sent:
                    self._on_sent(len(words))
            source.mark()
            if not shape.listens_early:
                source.post()
        if before is None:
            self._reset()

    def _expect_reply(self, message: Message) -> Reply:
        if known := self._replies.get(message.output_bits):
            self.sink.steps += known[1]
            return known[0]
        reply, start = self.shape.reply(message), len(self.sink.steps)
        self._receive(reply)
        if len(self._replies) < _KEPT_REPLIES:
            self._replies[message.output_bits] = reply, self.sink.steps[start:]
        return reply

    def _receive(self, reply: Reply) -> None:
        sink = self.sink
        sink.wait(lead=1)
        for is_last, words in ((False, reply.words - 1), (True, 1)):
            self._set(sink, reply.last if is_last else dict.fromkeys(reply.last, 0))
            for role, (usual, with_last) in reply.expected.items():
                sink.expect(self.shape.port(role, self.lane), with_last if is_last else usual)
            sink.receive(words)
        sink.mark()
        sink.receive(reply.trailing)
        sink.mark()
        sink.post()

    def _reset(self) -> None:
        self._set(self.source, {self.shape.reset: 1})
        self.source.idle(self.shape.reset_cycles)
        self._set(self.source, {self.shape.reset: 0})

    def _set(self, side: Side, levels: Levels) -> None:
        for role, value in levels.items():
            if port := self._ports.get(role):
                side.set(port, value)
