"""What a family says so that `checker attack` can recover its keyed state.

The key fills whole blocks, so the state after them is a secret constant. The message's first block
meets that state, and the attack looks at the rounds that follow.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Floats = NDArray[np.floating[Any]]


class Observed(NamedTuple):
    """What is kept of the `traces` so far, for the samples near the strongest leak.

    correlations    : Of each `exposed` bit, the lowest of a byte first, with each sample.
    blocks, samples : A row for each of the latest traces: as many as a fixed memory holds.
    older           : The same for the traces before those, in parts, if the guesser `rereads`.
    """

    traces: int
    correlations: Floats
    blocks: Bytes
    samples: Floats
    older: Iterator[tuple[Bytes, Floats]]


# After so many traces, the rank of each piece of the right state among its guesses. The best is 1.
Ranks = list[tuple[int, NDArray[Any]]]


class Guesser(ABC):
    """The search for one state, by messages of `message_bytes`.

    rereads : Sums do not do for it, so the traces that leave the memory go to a temporary file.
    """

    rereads = False

    def __init__(self, algorithm: Any, message_bytes: int):
        self.algorithm, self.message_bytes = algorithm, message_bytes

    @abstractmethod
    def exposed(self, blocks: Bytes) -> Bytes:
        """For each first block, bits with which the first round correlates under any key."""

    @abstractmethod
    def guess(self, observed: Observed) -> bytes | None:
        """The state, if the traces point to one. It is asked again as they grow in number."""

    @abstractmethod
    def ranks(self, state: bytes, observed: Observed) -> Ranks:
        """How the right `state` has fared. This is asked only once the attack is over."""


class Target(ABC):
    """A family's `attack.py` has a subclass of this as `TARGET`.

    traces        : How many to take, unless the user says.
    least_bytes   : Of a message.
    piece         : What is ranked, among so many `guesses`.
    method        : In a sentence.
    """

    guesser: type[Guesser]
    traces: int
    least_bytes: int
    piece: str
    guesses: int
    method: str

    def __init__(self, algorithm: Any):
        self.algorithm = algorithm

    @abstractmethod
    def state_after(self, blocks: bytes) -> bytes:
        """The state that these first blocks leave."""

    @abstractmethod
    def finish(self, state: bytes, blocks: Bytes) -> Bytes:
        """For each row of padded blocks, the output that follows from `state`."""
