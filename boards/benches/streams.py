"""Valid/ready word streams, clocked from C++. Python writes the steps, and reads what came back."""

import ctypes
import struct
import weakref
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from boards.tools.cache import cached
from boards.tools.verilator.build import LIBRARY, compile_library, toolchain_key
from boards.tools.verilator.model import Model

SOURCE = Path(__file__).with_name("streams.cpp")

# Cycles in one call: few enough that Ctrl-C is seen soon.
_SLICE_CYCLES = 1 << 15

_SET, _EXPECT, _IDLE, _MOVE, _MARK, _POST, _AWAIT = range(7)


@dataclass(frozen=True)
class Pauses:
    """A side pauses with `chance` before a word, for up to `longest` cycles and mostly for one."""

    chance: float = 0
    longest: int = 1


NO_PAUSES = Pauses()


class StreamPins(NamedTuple):
    """The ports of a source or a sink.

    ours, theirs : The handshake: `ours` is the valid of a source, or the ready of a sink.
    moved        : If given, this output marks the cycles to count, in place of the handshake.
    """

    data: str
    ours: str
    theirs: str
    moved: str | None = None
    first_byte_on_top: bool = True
    pauses: Pauses = NO_PAUSES


class Mark(NamedTuple):
    """The words between two marks.

    Before the first of them and after the last, the run had so many cycles: in all, with `busy`
    high, and in which the lane took a word.
    """

    words: int
    cycles_before: int
    busy_before: int
    taken_before: int
    cycles_after: int
    busy_after: int
    taken_after: int


class StopReason(IntEnum):
    DONE = 0
    RUNNING = 1
    # The lane's source has run out of steps.
    HUNGRY = 2
    # No word of the lane has moved for the watchdog's time.
    HANGS = 3
    # A word came with another value on `port` than was expected.
    UNEXPECTED = 4
    STOPPED = 5


class StreamsStop(NamedTuple):
    """`taken` and `given` count the lane's words since the last marks."""

    reason: StopReason
    lane: int
    cycles: int
    taken: int
    given: int
    port: str | None
    expected: int
    found: int


class Port(NamedTuple):
    address: int
    size: int


class Side:
    """The steps of a source or a sink. Only `idle`, `send`, `receive` and `wait` take time."""

    def __init__(self, stream: StreamPins, ports: Mapping[str, Port]):
        self.word_bytes = ports[stream.data].size
        self.steps = array("Q")
        self.words = bytearray()
        self._ports = ports

    def set(self, port: str, value: int) -> None:
        self.steps.extend((_SET, value, *self._ports[port]))

    def expect(self, port: str, value: int) -> None:
        """The words that are received from here on must come with this value."""
        self.steps.extend((_EXPECT, value, *self._ports[port]))

    def idle(self, cycles: int) -> None:
        self.steps.extend((_IDLE, cycles, 0, 0))

    def send(self, words: bytes) -> None:
        assert len(words) % self.word_bytes == 0
        self.words += words
        self.steps.extend((_MOVE, len(words) // self.word_bytes, 0, 0))

    def receive(self, words: int) -> None:
        self.steps.extend((_MOVE, words, 0, 0))

    def mark(self) -> None:
        """Report the words since the last mark."""
        self.steps.extend((_MARK, 0, 0, 0))

    def post(self) -> None:
        self.steps.extend((_POST, 0, 0, 0))

    def wait(self, lead: int) -> None:
        """Go on when the lane's other side has posted `lead` times more than this one."""
        self.steps.extend((_AWAIT, lead, 0, 0))


class Streams:
    """One run of a model. Each lane is a source and a sink; `sides` holds them in turn.

    evaluator : A handle and a C function, to call in place of the model's own `model_eval`.
    """

    def __init__(
        self,
        model: Model,
        widths: Mapping[str, int],
        lanes: Sequence[tuple[StreamPins, StreamPins]],
        watchdog_cycles: int,
        seed: int = 0,
        evaluator: tuple[ctypes.c_void_p, Any] | None = None,
    ):
        self._model = model
        self._ports = ports = {
            name: Port(model.address(name) or 0, (width + 7) // 8) for name, width in widths.items()
        }
        streams = [stream for lane in lanes for stream in lane]
        self.sides = [Side(stream, ports) for stream in streams]

        def address(name: str | None) -> int:
            return ports[name].address if name in ports else 0

        handle, function = evaluator or (model.handle, model.library.model_eval)
        evaluate = ctypes.cast(function, ctypes.c_void_p).value
        wiring = (handle.value, evaluate, address("clk"), address("busy"), watchdog_cycles)
        pins = b"".join(
            struct.pack(
                "8Q",
                *ports[each.data],
                *map(address, (each.ours, each.theirs, each.moved)),
                each.first_byte_on_top,
                round(each.pauses.chance * 65536),
                each.pauses.longest,
            )
            for each in streams
        )
        self._api = _library()
        self._handle = ctypes.c_void_p(
            self._api.streams_create(struct.pack("5Q", *wiring), pins, len(lanes), seed % 2**64)
        )
        weakref.finalize(self, self._api.streams_destroy, self._handle)

    def feed(self, lane: int, is_last: bool) -> None:
        """Hand over the steps that have been written for a lane."""
        for number in (2 * lane, 2 * lane + 1):
            side = self.sides[number]
            steps, words = side.steps.tobytes(), bytes(side.words)
            self._api.streams_feed(
                self._handle, number, steps, len(side.steps) // 4, words, len(words)
            )
            del side.steps[:], side.words[:]
        if is_last:
            self._api.streams_close(self._handle, lane)

    def run(self) -> StreamsStop:
        reply = (ctypes.c_uint64 * 8)()
        self._api.streams_run(self._handle, _SLICE_CYCLES, reply)
        reason, lane, cycles, taken, given, address, expected, found = reply
        names = (name for name, port in self._ports.items() if port.address == address)
        port = next(names) if address else None
        return StreamsStop(StopReason(reason), lane, cycles, taken, given, port, expected, found)

    def marks(self, side: int) -> list[Mark]:
        return list(map(Mark._make, struct.iter_unpack("7Q", self._take("marks", side))))

    def received(self, lane: int) -> bytes:
        return self._take("words", 2 * lane + 1)

    def record(self) -> None:
        """Note every port just before each rising edge, for `recording`."""
        ports = b"".join(struct.pack("2Q", *port) for port in self._ports.values())
        self._api.streams_record(self._handle, ports, len(self._ports))

    def recording(self) -> bytes:
        """A row for each cycle since the last call: the ports in order, least byte first."""
        return self._take("recording", 0)

    def _take(self, what: str, side: int) -> bytes:
        span = (ctypes.c_uint64 * 2)()
        getattr(self._api, f"streams_{what}")(self._handle, side, span)
        return ctypes.string_at(*span)


@cache
def _library() -> ctypes.CDLL:
    key = (SOURCE.read_text(), toolchain_key())
    folder = cached("streams", key, lambda to: compile_library([SOURCE], to))
    api = ctypes.CDLL(str(folder / LIBRARY))
    pointer, number = ctypes.c_void_p, ctypes.c_uint64
    api.streams_create.restype = pointer
    api.streams_create.argtypes = [pointer, pointer, number, number]
    api.streams_feed.argtypes = [pointer, number, pointer, number, pointer, number]
    api.streams_close.argtypes = [pointer, number]
    api.streams_record.argtypes = [pointer, pointer, number]
    for name in ("run", "marks", "words", "recording"):
        getattr(api, f"streams_{name}").argtypes = [pointer, number, pointer]
    return api
