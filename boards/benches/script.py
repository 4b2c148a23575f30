"""The steps and words for every message of one length, so that a batch needs no loop in Python."""

from dataclasses import dataclass
from random import Random
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from boards.benches.lane import LaneDriver
from boards.benches.shapes import FifoShape, Reply, Shape, Words, shape_of
from boards.benches.streams import StreamPins, Streams
from boards.tools.verilator.model import Model
from crypto_fpga.catalog import CoreSpec
from crypto_fpga.gateware.verilog import Design
from crypto_fpga.message import Message
from protocol.errors import InputError

Bytes = NDArray[np.uint8]

_TRIALS = 8


class LinkShape(FifoShape):
    """A `link` core; see `crypto_fpga.top.leakage.LinkPorts`."""

    listens_early = False

    def words(self, message: Message) -> Words:
        request = b"".join(run for run, _ in self.framing.request(message))
        request += bytes(-len(request) % self.in_bytes)
        yield request[: -self.in_bytes], {"din_last": 0}
        yield request[-self.in_bytes :], {"din_last": 1}

    def reply(self, message: Message) -> Reply:
        return Shape.reply(self, message)


@dataclass(frozen=True)
class Script:
    """One message after a reset. It holds no addresses, so it can go to another machine.

    steps         : The source's and the sink's, with each port as its place in the design, from 1.
    words         : What the source sends, with the message's bytes at `message_places`.
    digest_places : Where the digest's bytes stand among the `reply_bytes` that the sink takes.
    """

    streams: tuple[StreamPins, StreamPins]
    steps: tuple[NDArray[Any], NDArray[Any]]
    words: Bytes
    message_places: NDArray[Any]
    reply_bytes: int
    digest_places: NDArray[Any]

    @classmethod
    def of(cls, design: Design, spec: CoreSpec, model: Model, size: int) -> Self:
        """For messages of `size` bytes."""
        is_link = spec.user and "din_last_0" in design.inputs
        shape = LinkShape(design, spec) if is_link else shape_of(design, spec)
        source, sink = (each._replace(moved=None) for each in shape.streams())
        streams = Streams(model, shape.widths, [(source, sink)], 0)
        message = Message.of(bytes(size))
        LaneDriver(shape, streams, 0, [message], True, None).write_all()
        numbers = {model.address(port): n for n, port in enumerate(shape.widths, 1)}
        steps = [np.array(side.steps, np.uint64).reshape(-1, 4) for side in streams.sides]
        for each in steps:
            each[:, 2] = [numbers.get(int(address), 0) for address in each[:, 2]]

        reply = shape.reply(message)
        reply_bytes = (reply.words + reply.trailing) * shape.out_bytes
        words, places = _message_places(shape, size)
        digest_places = _digest_places(shape, message, reply.words * shape.out_bytes)
        return cls((source, sink), (steps[0], steps[1]), words, places, reply_bytes, digest_places)

    def request(self, messages: Bytes) -> Bytes:
        """The words for each row."""
        words = np.tile(self.words, (len(messages), 1))
        words[:, self.message_places] = messages
        return words


def _message_places(shape: Shape, size: int) -> tuple[Bytes, NDArray[Any]]:
    """Framing only moves a message's bytes about, so random ones show where each goes."""
    random = Random(0)
    messages = [random.randbytes(size) for _ in range(_TRIALS)]
    requests = [b"".join(run for run, _ in shape.words(Message.of(each))) for each in messages]
    columns = list(zip(*requests))
    varying = {column: place for place, column in enumerate(columns) if len(set(column)) > 1}
    if set(varying) != set(zip(*messages)):
        raise InputError(
            f"The padding of {shape.algorithm.name} depends on what a message says, and not just "
            "on its length. Let the core pad, or test captured traces with --from."
        )
    places = [varying[column] for column in zip(*messages)]
    return np.frombuffer(requests[0], np.uint8), np.array(places)


def _digest_places(shape: Shape, message: Message, size: int) -> NDArray[Any]:
    """Replies that count up show where each byte of the digest comes from."""
    header = shape.framing.reply_header
    counts = np.arange(len(header), size)
    low, high = (
        np.frombuffer(shape.digest(message, header + part.astype(np.uint8).tobytes()), np.uint8)
        for part in (counts & 0xFF, counts >> 8)
    )
    return np.array(low + 256 * high.astype(int))
