"""Simulating batches of traces, in this process, in others, or on a cluster."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from boards.benches.traces import TraceBench, Traces
from boards.cores import find_core
from host.leakage.benches import require_right_digests
from host.leakage.evidence import Tally
from host.leakage.request import Request
from host.leakage.schedule import Batch, Schedule
from host.leakage.statistics import Contrast
from host.parallel import in_parallel, map_on, worker_count

Result = TypeVar("Result")
Classes = NDArray[np.bool_]

# Starting processes takes about as long.
_WORTH_PROCESSES_S = 2
_MOST_BATCHES_IN_A_JOB = 32


@dataclass(frozen=True)
class TraceSimulator:
    """All that a worker needs. `algorithm` is a name for `find_core`.

    Each method takes some batches, and gives a result for each. A batch starts from power-up, so
    its traces do not depend on which others the worker has run. The cycles `left_out` are no
    samples, beside those that the bench leaves out.
    """

    bench: TraceBench
    algorithm: str
    request: Request
    left_out: Sequence[int] = ()

    def traces(
        self, batches: Sequence[Batch], detailed: Sequence[int] = ()
    ) -> Iterator[tuple[Traces, Classes]]:
        request, library = self.request, self.bench.library()
        schedule = Schedule(find_core(self.algorithm).algorithm, request)
        for batch in batches:
            work = schedule.work(batch, warms_up=True)
            masks = schedule.generator(batch, "masks")
            seed = int(masks.integers(2**63)) if request.masks else None
            found = self.bench.run(library, work.messages, seed, request.all_cycles, detailed)
            require_right_digests(self.bench.core, work.messages, work.digests, found.digests)
            # Without the trace that warmed up.
            found = found._replace(
                samples=found.samples[1:], cycles=found.cycles[1:], details=found.details[1:]
            )
            yield found if detailed else self._measured(found, schedule, batch), work.is_fixed

    def _measured(self, found: Traces, schedule: Schedule, batch: Batch) -> Traces:
        """Without the cycles left out, and with noise."""
        if self.left_out:
            is_kept = ~np.isin(range(len(found.counted)), self.left_out)
            found = found._replace(samples=found.samples * is_kept, counted=found.counted & is_kept)
        if not self.request.noise:
            return found
        noise = schedule.generator(batch, "noise").standard_normal(found.samples.shape)
        samples = found.samples + self.request.noise * noise * found.counted
        return found._replace(samples=samples.astype(np.float32))

    def tallies(self, batches: Sequence[Batch]) -> list[Tally]:
        return [
            Tally.of(found.samples, is_fixed, found.cycles, self.request.order, found.counted)
            for found, is_fixed in self.traces(batches)
        ]

    def by_register(
        self, cycles: Sequence[int], order: int, batches: Sequence[Batch]
    ) -> list[Contrast]:
        """Each register's part in what `order` compares, in these cycles. Test it at order 1.

        The mean of a trace is the sum of the registers' means. Its variance is the sum of their
        covariances with it, and shows two shares that are each harmless alone. So for its skew.
        """
        contrasts = []
        for found, is_fixed in self.traces(batches, cycles):
            parts: NDArray[Any] = found.details
            if order > 1:
                parts = parts.astype(np.float64)
                for rows in (is_fixed, ~is_fixed):
                    if count := rows.sum():
                        centred = parts[rows] - parts[rows].mean(axis=0)
                        whole = centred.sum(axis=2, keepdims=True)
                        # A batch's own mean has taken this much of the moment.
                        kept = math.prod(1 - each / count for each in range(1, order)) or 1
                        parts[rows] = centred * whole ** (order - 1) / kept
            contrasts.append(Contrast.of(parts.reshape(len(parts), -1), is_fixed, order=1))
        return contrasts


@dataclass(frozen=True)
class Workers:
    """`count` processes, by default one a processor if the work is long; or else a `cluster`."""

    count: int | None = None
    cluster: Executor | None = None

    def run(
        self, work: Callable[[Sequence[Batch]], list[Result]], batches: Sequence[Batch]
    ) -> Iterator[Result]:
        """The result of each batch, in order."""
        count = worker_count(self.count)
        size = min(len(batches) // (8 * count) + 1, _MOST_BATCHES_IN_A_JOB)
        jobs = deque(batches[start : start + size] for start in range(0, len(batches), size))
        while jobs and not (self.cluster or self.count):
            started = time.process_time()
            results = work(jobs.popleft())
            is_long = (time.process_time() - started) * len(jobs) > _WORTH_PROCESSES_S
            yield from results
            if is_long:
                break
        rest = list(jobs)
        found = map_on(self.cluster, work, rest) if self.cluster else in_parallel(work, rest, count)
        for results in found:
            yield from results
