"""Explaining a wrong digest."""

from collections.abc import Iterator
from contextlib import closing
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from boards.simulation.board import Simulation
from crypto_fpga.algorithm import Algorithm
from crypto_fpga.catalog import CoreSpec, algorithms
from crypto_fpga.hash_function import HashFunction
from crypto_fpga.keying import NO_KEYING
from crypto_fpga.message import Message, output_bits
from crypto_fpga.model import model_digest
from crypto_fpga.model.interpreted import interpreted_digest
from host.driver.runners import simulated
from host.driver.suspect import suspect_bitstream
from host.verify.difference.finding import FirstDifference, StateFinding, first_difference
from host.verify.remedies import tried_remedies
from host.verify.repeat import SHORT_BITS, Circumstances, advice, command_line, find_repeat
from protocol.errors import BoardError
from protocol.link import Link

# So much of a long output is shown, and compared with the siblings'.
_SHOWN_BYTES = 128
# Fewer bytes may agree by chance.
_TELLING_BYTES = 4
# The interpreter takes too long over more.
_INTERPRETED_BITS = 4096


@dataclass(frozen=True)
class Mismatch:
    """A message whose digest is not the expected one.

    file, line, unit : A vector's place: a line, or in JSON a test case or an entry.
    looks_inside     : Look for the first difference, which takes a build with a waveform.
    seen             : The seed, the stalls and the messages before it.
    """

    spec: CoreSpec
    link: Link
    message: Message
    expected: bytes
    got: bytes
    file: str | None = None
    line: int | None = None
    unit: str = "line"
    seen: Circumstances = field(default_factory=Circumstances)
    on_board: bool = False
    looks_inside: bool = True

    @property
    def message_hex(self) -> str | None:
        return self.message.to_bytes().hex() if self.message.bits <= SHORT_BITS else None

    @property
    def command(self) -> str | None:
        """The command that repeats it."""
        return command_line(self._repeat)

    @property
    def first_difference(self) -> FirstDifference | None:
        """Where the state of a user's core first leaves the model's, if that can be told."""
        return self._finding.difference

    def hints(self) -> list[str]:
        return list(self._hints)

    def comparison(self) -> list[str]:
        """Both digests, or of a long output the part where they first differ."""
        start, lines = 0, []
        if len(self.expected) > _SHOWN_BYTES:
            pairs = enumerate(zip(self.expected, self.got))
            start = next((index for index, (ours, theirs) in pairs if ours != theirs), 0)
            lines = [f"  The output has {len(self.expected)} bytes. From byte {start} on:"]
        expected, got = (each[start : start + _SHOWN_BYTES] for each in (self.expected, self.got))
        return [*lines, f"  expected: {expected.hex()}", f"  got:      {got.hex()}"]

    def explain(self) -> str:
        place = f" ({self.file}, {self.unit} {self.line})" if self.file else ""
        lines = [f"{self.spec.name} gave a wrong digest for {self.message.bits} bits{place}."]
        if self.message_hex:
            lines.append(f"  message:  {self.message_hex}")
        return "\n".join([*lines, *self.comparison(), *self._hints, *advice(self._repeat)])

    def to_json(self) -> dict[str, Any]:
        return {
            "message_bits": self.message.bits,
            "output_bits": output_bits(self.spec.algorithm, self.message),
            "message": self.message_hex,
            "expected": self.expected.hex(),
            "got": self.got.hex(),
            "file": self.file,
            "line": self.line,
            "unit": self.unit,
            "first_difference": self.first_difference and self.first_difference.to_json(),
            "hints": self.hints(),
            "command": self.command,
        }

    @cached_property
    def _repeat(self) -> Circumstances:
        return find_repeat(self.spec, self.link, self.message, self.expected, self.seen)

    @cached_property
    def _agrees_with_model(self) -> bool:
        algorithm, message = self.spec.algorithm, self.message
        return self.got == model_digest(algorithm, message)[: len(self.got)]

    @cached_property
    def _finding(self) -> StateFinding:
        if not self.looks_inside or self._agrees_with_model:
            return StateFinding()
        return first_difference(self.spec, self.link, self.message, self._repeat)

    @cached_property
    def _hints(self) -> list[str]:
        hints = [
            f"The core's digest is the expected one with {change}."
            for change, digest in _reorderings(self.expected[:_SHOWN_BYTES])
            if digest == self.got[:_SHOWN_BYTES] != self.expected[:_SHOWN_BYTES]
        ]
        if self.on_board:
            hints += suspect_bitstream(self.spec, self.link, self.message, self.expected)
        if self.message.bits <= SHORT_BITS:
            hints += self._sibling_hints()
        if self._agrees_with_model:
            source = self.file or "the expected digest"
            return [f"The core agrees with the model, and {source} does not: check that.", *hints]
        if cause := self._repeat.cause(self.spec, self.link):
            hints.append(cause)
        suspicions = _suspicions(self.spec, self.link, self.message, self._repeat)
        return [*self._finding.lines(), *hints, *suspicions]

    def _sibling_hints(self) -> Iterator[str]:
        """A sibling may have another digest length, so only the bytes that both have count."""
        ours = self.spec.algorithm
        right = _leading_bytes(ours, self.message)
        for other in algorithms().values():
            fits = other.partial_byte or self.message.bits % 8 == 0
            fits = fits and not other.keying_refusal(self.message.keying or NO_KEYING)
            if other.family != ours.family or other.name == ours.name or not fits:
                continue
            digest, named = _leading_bytes(other, self.message), f"{other.name} ({other.version})"
            if not _agree(self.got, right) and (
                _agree(self.got, digest) or _agree(self.got, self._with_our_padding(other))
            ):
                yield f"The core's digest is that of {named}: check its version."
            if not _agree(self.expected, right) and _agree(self.expected, digest):
                yield f"The expected digest is that of {named}: check the file's version."

    def _with_our_padding(self, other: HashFunction) -> bytes:
        """What a sibling's core gives when the host pads for the algorithm that it should be."""
        ours, message = self.spec.algorithm, self.message
        takes_our_blocks = other.block_bits == ours.block_bits and not self.spec.pads
        if not (takes_our_blocks and isinstance(other, Algorithm)):
            return b""
        if message.bits > _INTERPRETED_BITS or not self.spec.user:
            return b""
        hybrid: Any = copy(other)
        hybrid.pad = ours.pad
        return interpreted_digest(hybrid, message.with_output(None))


def explain_fault(spec: CoreSpec, link: Link, message: Message, fault: BoardError) -> str:
    """For a user's core that hung or broke its protocol in simulation, on this message."""
    text = str(fault)
    if link is not Link.PORTS and message.bits <= SHORT_BITS:
        # The link knows only its own wires. If the core fails alone too, that names its ports.
        try:
            with closing(simulated(spec, Link.PORTS, Simulation())) as runner:
                if runner.setup.link is Link.PORTS:
                    list(runner.run([message]))
        except BoardError as at_ports:
            text = f"{at_ports}\nOn the link: {text}"
    return "\n".join([text, *_suspicions(spec, link, message, Circumstances())])


def _suspicions(spec: CoreSpec, link: Link, message: Message, seen: Circumstances) -> Iterator[str]:
    """What may lie behind any failure of a user's core."""
    if spec.user:
        yield from spec.user.hdl.notes
    yield from tried_remedies(spec, link, message, seen)
    if spec.is_converted:
        from host.verify.conversion import whose_fault

        yield whose_fault(spec, spec.default_link if link is Link.PORTS else link, message)


def _leading_bytes(algorithm: HashFunction, message: Message) -> bytes:
    return model_digest(algorithm, message.with_output(None))


def _agree(one: bytes, other: bytes) -> bool:
    # The last byte of an output may be partial.
    size = min(len(one) - 1, len(other))
    return size >= _TELLING_BYTES and one[:size] == other[:size]


def _reorderings(digest: bytes) -> Iterator[tuple[str, bytes]]:
    yield "its bytes in reverse order", digest[::-1]
    for size in (2, 4, 8):
        words = [digest[start : start + size] for start in range(0, len(digest), size)]
        yield f"the bytes of each {8 * size}-bit word reversed", b"".join(w[::-1] for w in words)
        yield f"its {8 * size}-bit words in reverse order", b"".join(reversed(words))
