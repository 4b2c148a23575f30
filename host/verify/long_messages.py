"""A message and an output that overflow the counters which designers make too narrow."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import NamedTuple

from boards.simulation.board import Simulation
from crypto_fpga.catalog import CoreSpec
from crypto_fpga.message import Message
from crypto_fpga.model import model_digest
from host.driver.runners import simulated
from protocol.errors import BoardError
from protocol.link import Link

# Past a count of 20 bits, of 17 bytes and of 9 blocks. An output is past one of 16 bytes.
MESSAGE_BYTES, OUTPUT_BYTES = (1 << 17) + 3, (1 << 16) + 3
# A longer limit in a manifest takes too long to try.
LONGEST_STATED_BYTES = 2 << 20
# Every core's words divide this, for one that takes no part of a word.
_WHOLE_WORDS = 64


class Reach(NamedTuple):
    """What is tested, and the manifest's key for its limit."""

    what: str
    key: str
    usual_bytes: int
    message: Callable[[int], Message]


class LongRun(NamedTuple):
    """The longest length if that is right. Else the first power of two that is wrong, if any."""

    reach: Reach
    size: int
    message: Message
    expected: bytes
    got: bytes

    @property
    def remark(self) -> str:
        if self.got == self.expected:
            return f"{self.reach.what} of {self.size:,} bytes agrees with the model."
        return f"{self.reach.what} of {self.size:,} bytes is wrong. {_advice(self.reach)}"


def long_runs(spec: CoreSpec) -> Iterator[LongRun]:
    """At the core's own ports, where cycles are cheapest."""
    for reach in _reaches(spec):
        if not (size := _longest(spec, reach)):
            continue
        run = _run(spec, reach, size)
        powers = (1 << bits for bits in range(8, size.bit_length()))
        for shorter in powers if run.got != run.expected else ():
            if not spec.refusal(reach.message(shorter)):
                tried = _run(spec, reach, shorter)
                if tried.got != tried.expected:
                    run = tried
                    break
        yield run


def _reaches(spec: CoreSpec) -> Iterator[Reach]:
    yield Reach("A message", "max_message_bytes", MESSAGE_BYTES, _noise)
    if spec.algorithm.output_block_bits:
        short = _noise(_WHOLE_WORDS)
        yield Reach(
            "An output", "max_output_bytes", OUTPUT_BYTES, lambda n: short.with_output(8 * n)
        )


def _longest(spec: CoreSpec, reach: Reach) -> int | None:
    """The manifest's limit, or else the usual length, or as much of it as the ports can carry."""
    stated = spec.user and getattr(spec.user.manifest, reach.key)
    size = stated if stated and stated <= LONGEST_STATED_BYTES else reach.usual_bytes
    whole = size - size % _WHOLE_WORDS
    below = [
        (1 << bits) - spare for bits in range(size.bit_length()) for spare in (1, _WHOLE_WORDS)
    ]
    sizes = sorted((each for each in (size, whole, *below) if each > 0), reverse=True)
    return next((each for each in sizes if not spec.refusal(reach.message(each))), None)


def _run(spec: CoreSpec, reach: Reach, size: int) -> LongRun:
    message = reach.message(size)
    try:
        with closing(simulated(spec, Link.PORTS, Simulation())) as runner:
            [(_, digest, _)] = runner.run([message])
    except BoardError as error:
        raise BoardError(
            f"{error}\n{reach.what} of {size:,} bytes fails. {_advice(reach)}"
        ) from None
    return LongRun(reach, size, message, model_digest(spec.algorithm, message), digest)


def _advice(reach: Reach) -> str:
    return (
        "Shorter ones are right, so look for a counter that is too narrow. If the core is meant "
        f"for no more, give `{reach.key}` in its manifest."
    )


def _noise(size: int) -> Message:
    return Message.of(hashlib.shake_128(b"long").digest(size))
