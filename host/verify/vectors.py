"""Known answers, whatever file they came from."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from crypto_fpga.hash_function import HashFunction
from crypto_fpga.message import Message

# Yields each message, and is sent its digest.
Steps = Generator[Message, bytes, None]

MEANT_TO_BE_WRONG = "a tag that is wrong on purpose, which tests a verifier and not a core"


class VectorTerms(NamedTuple):
    """What a file says about where a test applies.

    algorithm   : The file's name for it.
    is_tag      : The answer is an HMAC tag, which may be only the first bytes of a digest.
    digest_bits : The length of that digest.
    obstacle    : Why no core can run the test.
    is_large    : It takes minutes or hours, and runs only when asked for.
    vector_set  : Which of a file's several sets it is in, from 1.
    """

    algorithm: str | None = None
    is_tag: bool = False
    digest_bits: int | None = None
    obstacle: str | None = None
    is_large: bool = False
    vector_set: int | None = None


class Vector(NamedTuple):
    """`line` is its place in the file, counted in the file's `unit`."""

    message: Message
    digest: bytes
    line: int
    terms: VectorTerms = VectorTerms()


class StatedDigest(NamedTuple):
    digest: bytes
    line: int


class Chain(NamedTuple):
    """A test in which each message is made from earlier digests: Monte Carlo, or HMAC.

    start   : Gives its steps for an algorithm, and how many hashes lead to each answer.
    answers : The digests that are listed.
    """

    start: Callable[[HashFunction], tuple[Steps, int]]
    answers: Sequence[StatedDigest]
    terms: VectorTerms = VectorTerms()


@dataclass
class VectorFile:
    path: Path | None
    vectors: list[Vector] = field(default_factory=list)
    chains: list[Chain] = field(default_factory=list)
    unit: str = "line"

    def unit_of(self, terms: VectorTerms) -> str:
        """What a test's number counts. Each vector set has its own test cases."""
        return f"vector set {terms.vector_set}, {self.unit}" if terms.vector_set else self.unit


def skipped(line: int, terms: VectorTerms, obstacle: str) -> Vector:
    """Stands for a test that no core can run."""
    return Vector(Message.of(b""), b"", line, terms._replace(obstacle=obstacle))


class Malformed(Exception):
    """A fault of a file, at a `place` such as "line 8"."""

    def __init__(self, place: str, problem: str):
        self.place, self.problem = place, problem
