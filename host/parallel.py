"""Work on several cores at once, one simulated board to a processor."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from typing import TypeVar

from protocol.errors import ToolError

Job = TypeVar("Job")
Result = TypeVar("Result")


def in_parallel(work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
    """`map`, in processes. `work`, the jobs and the results must be picklable.

    A script that calls this needs the usual `if __name__ == "__main__"` guard.
    """
    workers = min(len(jobs), os.cpu_count() or 1)
    if workers < 2:
        yield from map(work, jobs)
        return
    # Forking is not safe beside a GUI's threads.
    context = multiprocessing.get_context("spawn")
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(workers, context, initializer=_prepare_worker) as pool:
        try:
            yield from pool.map(partial(_run_stoppably, work), jobs)
        except BrokenProcessPool:
            raise ToolError(
                "A worker process was killed. The machine may be out of memory."
            ) from None
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise


def _prepare_worker() -> None:
    # The parent handles Ctrl-C, and then terminates its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _run_stoppably(work: Callable[[Job], Result], job: Job) -> Result:
    """Unwind when terminated, so that a compiler started by the job ends with it."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return work(job)
    except KeyboardInterrupt:
        os._exit(1)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
