"""The hash calls of an operation, counted by shape."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple


class CallShape(NamedTuple):
    """Calls of one shape take the same cycles, whatever their data.

    `output_bytes` is 0 for the algorithm's default.
    """

    algorithm: str
    input_bytes: int
    output_bytes: int

    @property
    def lengths(self) -> tuple[int, int | None]:
        """In bits."""
        return 8 * self.input_bytes, 8 * self.output_bytes or None


# By operation, how often each shape is called.
Calls = dict[str, Counter[CallShape]]


def shape_rows(counts: Mapping[CallShape, int]) -> list[tuple[str, int, int, int]]:
    """For JSON: each shape's fields, and its count."""
    return [(*shape, count) for shape, count in sorted(counts.items())]


class CallRecorder:
    """Hashes for a standard's algorithm, and notes each call under the operation that is open."""

    def __init__(self) -> None:
        self.calls: Calls = {}
        self.tally: Counter[tuple[str, int, int]] = Counter()

    @contextmanager
    def operation(self, name: str) -> Iterator[None]:
        self.tally.clear()
        yield
        self.calls[name] = Counter({CallShape(*shape): n for shape, n in self.tally.items()})

    def digest(self, algorithm: str, data: bytes) -> bytes:
        digest = hashlib.new(algorithm.replace("-", "_"), data).digest()
        self.tally[algorithm, len(data), len(digest)] += 1
        return digest

    def shake(self, algorithm: str, data: bytes, size: int) -> bytes:
        self.tally[algorithm, len(data), size] += 1
        return _SHAKES[algorithm](data).digest(size)

    @contextmanager
    def squeezing(self, algorithm: str, data: bytes) -> Iterator["SqueezedBytes"]:
        """For rejection sampling: one call, of as many bytes as are read."""
        stream = SqueezedBytes(_SHAKES[algorithm](data).digest(SqueezedBytes.MOST_BYTES))
        yield stream
        self.tally[algorithm, len(data), stream.used] += 1


class SqueezedBytes:
    # Over twice what any sampler of these standards reads on average.
    MOST_BYTES = 2048

    def __init__(self, output: bytes):
        self._output, self.used = output, 0

    def number(self, size: int) -> int:
        """The next `size` bytes, the first one lowest."""
        self.used += size
        return int.from_bytes(self._output[self.used - size : self.used], "little")


def seed_bytes(seed: int, size: int) -> bytes:
    """The random bytes that a key is made from."""
    return hashlib.shake_256(bytes([seed])).digest(size)


_SHAKES = {"shake128": hashlib.shake_128, "shake256": hashlib.shake_256}

# What is signed: an empty context, and 32 bytes, the size of a digest (FIPS 204, 5.2; 205, 10.2.1).
SIGNED = bytes(2) + bytes(range(32))
