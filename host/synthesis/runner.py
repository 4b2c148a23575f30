"""Running jobs side by side, on this machine or on a Dask cluster."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, wait
from contextlib import contextmanager
from dataclasses import dataclass

from boards.tools.synthesis.job import DEFAULT_CPU_LIMIT_S, Flag, Job, Limits, Outcome
from boards.tools.synthesis.target import SynthesisTarget
from host.parallel import open_executor

POLL_S = 0.2


@dataclass(frozen=True)
class Runner:
    """Hands jobs to an executor. Any number of threads may call `run` at once.

    limits : What the workers see.
    caller : Holds the caller's own flag, which a cluster cannot see.
    """

    executor: Executor
    limits: Limits
    caller: Limits

    def run(self, target: SynthesisTarget, jobs: Sequence[Job]) -> list[Outcome]:
        futures = [self.executor.submit(target.run, job, self.limits) for job in jobs]
        while wait(futures, POLL_S).not_done:
            self.caller.check_cancelled()
        return [future.result() for future in futures]


@contextmanager
def open_runner(
    workers: int | None = None,
    scheduler: str | None = None,
    cpu_limit_s: float = DEFAULT_CPU_LIMIT_S,
    cancel: Flag | None = None,
) -> Iterator[Runner]:
    """A runner on `workers` local processes, or on the cluster at the address `scheduler`.

    Leaving the block, for whatever reason, stops every tool that still runs.
    """
    # Each tool is a process of its own, so a thread is enough to look after it.
    with open_executor(workers, scheduler) as (executor, stop):
        yield Runner(executor, Limits(cpu_limit_s, stop), Limits(cancel=cancel))
