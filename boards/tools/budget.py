"""A limit on the processor time and memory of a piece of work, with the programs that it runs."""

import math
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from boards.tools.run import watching

# A look goes through all of the machine's processes.
_LOOK_EVERY_S = 1


class OverBudgetError(Exception):
    """No `CheckerError`, so that nothing on its way takes it for a fault of a tool or a core."""


class Budget:
    """It starts when it is made. Processor time makes a busy machine get as far as an idle one."""

    def __init__(self, seconds: float, memory_bytes: float = math.inf):
        self._end, self._memory_bytes = _processor_seconds() + seconds, memory_bytes
        self._next_look = 0.0

    @property
    def seconds_left(self) -> float:
        return self._end - _processor_seconds()

    def check(self, *_: object) -> None:
        if self.seconds_left < 0:
            raise OverBudgetError

    @contextmanager
    def enforced(self) -> Iterator[None]:
        """A program that this thread runs meanwhile is stopped once it goes over the budget."""
        with watching(self._check_program):
            yield

    def _check_program(self, pid: int) -> None:
        if time.monotonic() < self._next_look:
            return
        self._next_look = time.monotonic() + _LOOK_EVERY_S
        seconds, memory_bytes = usage_of(pid)
        if seconds > self.seconds_left or memory_bytes > self._memory_bytes:
            raise OverBudgetError


def usage_of(pid: int) -> tuple[float, int]:
    """The processor seconds and the bytes of memory of a process and of all that it has started."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        family = [process, *process.children(recursive=True)]
        # User and system time, of each process and of its finished children.
        seconds = sum(sum(each.cpu_times()[:4]) for each in family)
        return seconds, sum(each.memory_info().rss for each in family)
    return 0, 0


def _processor_seconds() -> float:
    return sum(os.times()[:4])
