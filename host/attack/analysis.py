"""The attack itself. It is given traces, messages and tags once, in order, and nothing else."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from crypto_fpga.attacks.contract import Bytes, Floats, Observed
from crypto_fpga.attacks.filters import SIGNIFICANT
from crypto_fpga.attacks.spool import Spool
from host.attack.construction import Construction
from host.attack.correlation import MOST_ROWS, Correlator, Levels
from host.attack.request import MIN_TRACES

# Longer traces have neighbouring samples averaged, down to so many.
MOST_SAMPLES = 1024
# For each state, of the latest traces.
HELD_BYTES = 32 << 20
# Each attempt has so many times the traces of the one before.
GROWTH = 2**0.5
_LEVELS_IN_A_DEVIATION = 512
_CHECKED_TAGS = 16


class Chunk(NamedTuple):
    samples: NDArray[Any]
    messages: Bytes
    tags: Bytes


class Stage:
    """The sums and the latest traces for one state, whose inputs follow from `earlier` states."""

    def __init__(self, construction: Construction, earlier: list[bytes], first: Chunk):
        self.construction, self.earlier = construction, earlier
        inputs = construction.through(earlier, first.messages[:1])
        self.guesser = construction.target.guesser(construction.algorithm, inputs.shape[1])
        self._width = first.samples.shape[1]
        self._bytes = self.guesser.exposed(self._first_blocks(first.messages[:1])).shape[1]
        self.correlator = Correlator(self._bytes, self._width)
        self._held: deque[tuple[Bytes, Levels]] = deque()
        self._older: Spool[tuple[Bytes, Levels]] = Spool()
        self._columns = range(self._width)

    def add(self, chunk: Chunk) -> None:
        blocks = self._first_blocks(chunk.messages)
        self.correlator.add(self.guesser.exposed(blocks), chunk.samples)
        self._held.append((blocks, _cut(chunk.samples, self._columns)))
        if self._is_full() and len(self._columns) == self._width:
            self._narrow(self._near(self.correlator.correlations()))
        if self._is_full() and len(self._held) > 1:
            oldest = [self._held.popleft() for _ in range(len(self._held) // 2)]
            if self.guesser.rereads:
                self._older.append(_joined(oldest))

    def observed(self) -> Observed:
        correlations = self.correlator.correlations()
        near, held = self._near(correlations), self._columns
        columns = near if len(held) == self._width else held
        inside = slice(columns.start - held.start, columns.stop - held.start)

        def cut(blocks: Bytes, levels: Levels) -> tuple[Bytes, Floats]:
            return blocks, levels[:, inside].astype(np.float32)

        return Observed(
            self.correlator.traces,
            correlations[:, columns.start : columns.stop],
            *cut(*_joined(self._held)),
            older=(cut(*each) for each in self._older),
        )

    def follow_the_leak(self) -> None:
        """If it has come out of the noise at other samples than the held ones, hold those."""
        correlations = self.correlator.correlations()
        if _peak(correlations) not in self._columns:
            self._held, self._older = deque(), Spool()
            self._columns = self._near(correlations)

    def snr(self) -> Floats:
        """For each sample, the variance that the exposed bits explain, over the rest."""
        correlations, traces = self.correlator.correlations(), self.correlator.traces
        # Chance alone gives each bit a share of one in `traces`.
        explained = np.square(correlations).sum(axis=0) - np.count_nonzero(correlations, 0) / traces
        explained = np.clip(explained, 0, 0.999)
        return np.asarray(explained / (1 - explained))

    def chance_snr(self) -> float:
        share = min(SIGNIFICANT * math.sqrt(16 * self._bytes) / self.correlator.traces, 0.999)
        return share / (1 - share)

    def _first_blocks(self, messages: Bytes) -> Bytes:
        blocks = self.construction.blocks(self.construction.through(self.earlier, messages))
        return np.ascontiguousarray(blocks[:, : self.construction.algorithm.block_bits // 8])

    def _near(self, correlations: Floats) -> range:
        """A trace has some blocks, so this share of it has some rounds."""
        peak, reach = _peak(correlations), max(self._width // 24, 12)
        return range(max(peak - reach, 0), min(peak + 2 * reach, self._width))

    def _narrow(self, columns: range) -> None:
        self._held = deque((blocks, _cut(levels, columns)) for blocks, levels in self._held)
        self._columns = columns

    def _is_full(self) -> bool:
        return sum(blocks.nbytes + levels.nbytes for blocks, levels in self._held) > HELD_BYTES


def _peak(correlations: Floats) -> int:
    return int(np.square(correlations).sum(axis=0).argmax())


def _joined(parts: Iterable[tuple[Bytes, Levels]]) -> tuple[Bytes, Levels]:
    blocks, levels = zip(*parts)
    return np.vstack(blocks), np.vstack(levels)


def _cut(levels: Levels, columns: range) -> Levels:
    return np.ascontiguousarray(levels[:, columns.start : columns.stop])


class Analysis:
    """states : Those that reproduce the tags, once `traces` have disclosed them.
    pooled : The samples of a trace that are averaged into one.
    """

    def __init__(self, construction: Construction):
        self.construction = construction
        self.traces, self.samples, self.pooled = 0, 0, 1
        self.states: list[bytes] | None = None
        self.stages: list[Stage] = []
        self._recent: deque[Chunk] = deque()
        self._scale: tuple[Floats, Floats] | None = None

    def run(self, chunks: Iterator[Chunk], total: int) -> None:
        """Take `total` traces, or fewer if those are enough."""
        waiting: list[Chunk] = []
        attempt = min(MIN_TRACES, total)
        for chunk in chunks:
            waiting.append(chunk._replace(samples=self._pool(chunk.samples)))
            while sum(len(each.tags) for each in waiting) >= self._next_size(attempt):
                size = self._next_size(attempt)
                arrays = waiting[0] if len(waiting) == 1 else list(map(np.vstack, zip(*waiting)))
                waiting = [Chunk(*(each[size:] for each in arrays))]
                self._add(Chunk(*(each[:size] for each in arrays)))
                if self.traces == attempt:
                    self._attempt()
                    if self.states or self.traces == total:
                        return
                    for stage in self.stages:
                        stage.follow_the_leak()
                    attempt = _next_attempt(attempt, total)

    def _next_size(self, attempt: int) -> int:
        """The traces to add at once, on the way to an attempt with so many."""
        return min(attempt - self.traces, MOST_ROWS)

    def _pool(self, samples: NDArray[Any]) -> NDArray[Any]:
        self.samples = samples.shape[1]
        self.pooled = -(-self.samples // MOST_SAMPLES)
        if self.pooled == 1:
            return samples
        return np.add.reduceat(samples, range(0, samples.shape[1], self.pooled), 1, float)

    def _levels(self, samples: NDArray[Any]) -> Levels:
        """In 16 bits, by the first traces' mean and deviation. Their unit then does not matter."""
        if self._scale is None:
            deviation = samples.std(axis=0, dtype=float)
            deviation = np.maximum(deviation, deviation.max() / 32 or 1)
            kind = np.result_type(samples.dtype, np.float32)
            mean = samples.mean(axis=0, dtype=float)
            self._scale = mean.astype(kind), (_LEVELS_IN_A_DEVIATION / deviation).astype(kind)
        scaled = samples - self._scale[0]
        scaled *= self._scale[1]
        levels: Levels = np.clip(scaled, -32767, 32767, out=scaled).astype(np.int16)
        return levels

    def _add(self, chunk: Chunk) -> None:
        chunk = Chunk(self._levels(chunk.samples), chunk.messages.copy(), chunk.tags.copy())
        self.stages = self.stages or [Stage(self.construction, [], chunk)]
        for stage in self.stages:
            stage.add(chunk)
        self.traces += len(chunk.tags)
        # A later state starts with these, so the traces that gave the earlier one count for it too.
        self._recent.append(chunk)
        while sum(part.nbytes for each in list(self._recent)[1:] for part in each) > HELD_BYTES:
            self._recent.popleft()

    def _attempt(self) -> None:
        states: list[bytes] = []
        for number in range(len(self.construction.names)):
            if number == len(self.stages) or self.stages[number].earlier != states:
                self.stages[number:] = [self._caught_up(list(states))]
            stage = self.stages[number]
            if not (state := stage.guesser.guess(stage.observed())):
                return
            states.append(state)
        _, messages, tags = (each[:_CHECKED_TAGS] for each in self._recent[-1])
        # A few damaged rows do not undo the proof that the others give.
        if (self.construction.through(states, messages) == tags).all(axis=1).mean() > 0.5:
            self.states = states

    def _caught_up(self, earlier: list[bytes]) -> Stage:
        stage = Stage(self.construction, earlier, self._recent[0])
        for chunk in self._recent:
            stage.add(chunk)
        return stage


def _next_attempt(traces: int, total: int) -> int:
    """In two significant digits."""
    return min(int(float(f"{traces * GROWTH:.2g}")), total)
