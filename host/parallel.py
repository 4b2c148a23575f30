"""Work side by side: in processes, in threads, or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import (
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
    as_completed,
)
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, TypeVar

from boards.tools.run import ToolMissingError
from protocol.errors import ToolError

Job = TypeVar("Job")
Result = TypeVar("Result")

CONNECT_TIMEOUT_S = 10
# An orphan has this long to stop its tools.
_ORPHAN_GRACE_S = 2
_JOBS_IN_FLIGHT = 512


def worker_count(asked: int | None) -> int:
    """By default one for each processor."""
    return asked or os.cpu_count() or 1


def in_parallel(
    work: Callable[[Job], Result], jobs: Sequence[Job], workers: int | None = None
) -> Generator[Result, None, None]:
    """`map`, in processes: by default one a processor. All that they get and give is pickled.

    A script that calls this needs the usual `if __name__ == "__main__"` guard.
    """
    workers = min(len(jobs), worker_count(workers))
    if workers < 2:
        yield from map(work, jobs)
        return
    with _pool(workers) as pool:
        yield from map_on(pool, partial(_run_stoppably, work), jobs)


def map_on(
    executor: Executor, work: Callable[[Job], Result], jobs: Sequence[Job]
) -> Iterator[Result]:
    """`executor.map` cancels jobs after an error, and a pool that then breaks trips over them."""
    waiting: deque[Future[Result]] = deque()
    for job in jobs:
        waiting.append(executor.submit(work, job))
        if len(waiting) > _JOBS_IN_FLIGHT:
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


def as_finished(
    work: Callable[[Job], Result], jobs: Sequence[Job], workers: int
) -> Generator[tuple[int, Result], None, None]:
    """As `in_parallel`, but each result comes when it is known, after the index of its job."""
    if min(len(jobs), workers) < 2:
        yield from enumerate(map(work, jobs))
        return
    with _pool(min(len(jobs), workers)) as pool:
        indices = {pool.submit(_run_stoppably, work, job): n for n, job in enumerate(jobs)}
        for future in as_completed(indices):
            yield indices[future], future.result()


@contextmanager
def _pool(workers: int) -> Iterator[ProcessPoolExecutor]:
    # Forking is not safe beside a GUI's threads.
    context = multiprocessing.get_context("spawn")
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(workers, context, initializer=_prepare_worker) as pool:
        try:
            yield pool
        except BrokenProcessPool:
            raise ToolError(
                "A worker process was killed. The machine may be out of memory."
            ) from None
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise


@contextmanager
def open_executor(
    threads: int | None = None, scheduler: str | None = None
) -> Iterator[tuple[Executor, Any]]:
    """Threads, or the cluster at the address `scheduler`; and an event that its jobs can watch.

    The event is set when the block is left, for whatever reason.
    """
    with ExitStack() as stack:
        executor: Executor
        if scheduler is None:
            executor = stack.enter_context(ThreadPoolExecutor(worker_count(threads)))
            stop = threading.Event()
        else:
            executor, stop = stack.enter_context(_cluster(scheduler))
        stack.callback(stop.set)
        yield executor, stop


def end_with_parent() -> None:
    """In a worker process: be terminated when the parent is gone, even if that was killed."""
    parent = multiprocessing.parent_process()

    def watch() -> None:
        assert parent
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
        # Python handles a signal only between calls, and a simulation can be a long one.
        time.sleep(_ORPHAN_GRACE_S)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(scheduler: str) -> Iterator[tuple[Executor, Any]]:
    try:
        from distributed import Client, Event
    except ImportError:
        raise ToolMissingError(
            "Dask is not installed. Run: pip install 'sasebo-checker[cluster]'"
        ) from None
    with ExitStack() as stack:
        try:
            client = stack.enter_context(Client(scheduler, timeout=CONNECT_TIMEOUT_S))
            client.wait_for_workers(1, timeout=CONNECT_TIMEOUT_S)
        except (OSError, ValueError) as error:
            raise ToolError(f"No Dask worker can be reached at {scheduler}: {error}") from error
        yield client.get_executor(pure=False), Event(client=client)


def _prepare_worker() -> None:
    end_with_parent()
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
