"""A message and an output that overflow the counters which designers make too narrow."""

import hashlib
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from crypto_fpga.catalog import CoreSpec
from crypto_fpga.external.algorithm import OwnAlgorithm
from crypto_fpga.message import Message
from crypto_fpga.model import model_digest
from host.driver.runners import OnSent, simulate_once
from protocol.errors import BoardError
from protocol.link import Link

# Past a counter of 20 bits, and of 24 bits, that counts bits. An output is past one of 16 bits
# that counts bytes.
MESSAGE_BYTES, OUTPUT_BYTES = ((1 << 17) + 3, (1 << 21) + 3), ((1 << 16) + 3,)
# What a length but the first may cost: at the core's ports, and in a user's reference function.
MAX_CYCLES, MAX_REFERENCE_S = 1 << 22, 5
# A longer limit in a manifest takes too long to try.
LONGEST_STATED_BYTES = 2 << 20
# Every core's words divide this, for one that takes no part of a word.
_WHOLE_WORDS = 64


class LongInput(NamedTuple):
    """What is tested, and the manifest's key for its limit."""

    what: str
    key: str
    usual_bytes: tuple[int, ...]
    message: Callable[[int], Message]


class LongRun(NamedTuple):
    """The longest length if that is right. Else the first power of two that is wrong, if any."""

    kind: LongInput
    size: int
    message: Message
    expected: bytes
    got: bytes
    # Its share of what a run may cost.
    cost: float

    @property
    def remark(self) -> str:
        if self.got == self.expected:
            return f"{self.kind.what} of {self.size:,} bytes agrees with the model."
        return f"{self.kind.what} of {self.size:,} bytes is wrong. {_advice(self.kind)}"


def long_runs(spec: CoreSpec, on_sent: OnSent) -> Iterator[LongRun]:
    """At the core's own ports, where cycles are cheapest. `on_sent` may raise to cancel."""
    for kind in _long_inputs(spec):
        passed = None
        for size in _sizes(spec, kind):
            if passed and passed.cost * size > passed.size:
                break
            run = _run(spec, kind, size, on_sent)
            if run.got != run.expected:
                yield _shortest_wrong(spec, run, passed.size if passed else _WHOLE_WORDS)
                return
            passed = run
        if passed:
            yield passed


def _shortest_wrong(spec: CoreSpec, wrong: LongRun, right_bytes: int) -> LongRun:
    for bits in range(right_bytes.bit_length(), wrong.size.bit_length()):
        if not spec.refusal(wrong.kind.message(1 << bits)):
            run = _run(spec, wrong.kind, 1 << bits)
            if run.got != run.expected:
                return run
    return wrong


def _long_inputs(spec: CoreSpec) -> Iterator[LongInput]:
    yield LongInput("A message", "max_message_bytes", MESSAGE_BYTES, _noise)
    if spec.algorithm.output_block_bits:
        short = _noise(_WHOLE_WORDS)
        yield LongInput(
            "An output", "max_output_bytes", OUTPUT_BYTES, lambda n: short.with_output(8 * n)
        )


def _sizes(spec: CoreSpec, kind: LongInput) -> list[int]:
    """The manifest's limit, or else the usual lengths."""
    stated = spec.user and getattr(spec.user.manifest, kind.key)
    sizes = [stated] if stated and stated <= LONGEST_STATED_BYTES else kind.usual_bytes
    return sorted({carried for size in sizes if (carried := _carried(spec, kind, size))})


def _carried(spec: CoreSpec, kind: LongInput, size: int) -> int | None:
    """As much of a length as the ports can carry."""
    whole = size - size % _WHOLE_WORDS
    below = [
        (1 << bits) - spare for bits in range(size.bit_length()) for spare in (1, _WHOLE_WORDS)
    ]
    sizes = sorted((each for each in (size, whole, *below) if each > 0), reverse=True)
    return next((each for each in sizes if not spec.refusal(kind.message(each))), None)


def _run(spec: CoreSpec, kind: LongInput, size: int, on_sent: OnSent | None = None) -> LongRun:
    message = kind.message(size)
    try:
        digest, cycles = simulate_once(spec, Link.PORTS, message, on_sent)
    except BoardError as error:
        raise BoardError(f"{error}\n{kind.what} of {size:,} bytes fails. {_advice(kind)}") from None
    started = time.thread_time()
    expected = model_digest(spec.algorithm, message)
    reference_s = time.thread_time() - started if isinstance(spec.algorithm, OwnAlgorithm) else 0
    cost = max(cycles.total / MAX_CYCLES, reference_s / MAX_REFERENCE_S)
    return LongRun(kind, size, message, expected, digest, cost)


def _advice(kind: LongInput) -> str:
    return (
        "Shorter ones are right, so look for a counter that is too narrow. If the core is meant "
        f"for no more, give `{kind.key}` in its manifest."
    )


def _noise(size: int) -> Message:
    return Message.of(hashlib.shake_128(b"long").digest(size))
