"""Running outside programs, with a deadline and errors that say what to do."""

import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from pathlib import Path

from protocol.errors import ToolError

# It is given a program's process id a few times a second, and stops the program by raising.
Watch = Callable[[int], None]

_watches: ContextVar[tuple[Watch, ...]] = ContextVar("watches", default=())


class ToolMissingError(ToolError):
    """A program is not installed."""


class ToolTimeoutError(ToolError):
    """A program was stopped at its deadline."""


class ToolFailedError(ToolError):
    """A program ended with an error. `log` is all that it printed."""

    def __init__(self, message: str, log: str = ""):
        super().__init__(message)
        self.log = log


def find_tool(name: str, install_hint: str) -> str:
    """The path of a program, on the PATH or installed beside this Python."""
    path = shutil.which(name) or shutil.which(name, path=Path(sys.executable).parent)
    if path is None:
        raise ToolMissingError(f"{name} is not on the PATH. {install_hint}")
    return path


def run_tool(
    command: Sequence[str | Path],
    folder: Path,
    timeout_s: float,
    watch: Watch | None = None,
) -> str:
    """Run a program in `folder` and return what it printed."""
    deadline = time.monotonic() + timeout_s
    name = Path(command[0]).name
    with _started(command, folder) as process:
        while True:
            with suppress(subprocess.TimeoutExpired):
                log, _ = process.communicate(timeout=0.2)
                break
            if time.monotonic() > deadline:
                raise ToolTimeoutError(f"{name} did not finish within {timeout_s:g} s.")
            for each in filter(None, [watch, *_watches.get()]):
                each(process.pid)
    if process.returncode:
        lines = log.splitlines()
        telling = [line for line in lines if "error" in line.lower()][:10] or lines[-10:]
        raise ToolFailedError(f"{name} failed:\n" + "\n".join(telling), log)
    return log


@contextmanager
def watching(watch: Watch) -> Iterator[None]:
    """For every program that this thread runs meanwhile, however deep the call."""
    token = _watches.set((*_watches.get(), watch))
    try:
        yield
    finally:
        _watches.reset(token)


@contextmanager
def _started(command: Sequence[str | Path], folder: Path) -> Iterator["subprocess.Popen[str]"]:
    """Tools start tools of their own; none may outlive a deadline or Ctrl-C."""
    start = partial(
        subprocess.Popen,
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    if sys.platform == "win32":
        with start() as process:
            try:
                yield process
            finally:
                if process.poll() is None:
                    whole_tree = ["taskkill", "/F", "/T", "/PID", str(process.pid)]
                    subprocess.run(whole_tree, capture_output=True, timeout=60)
        return
    # The group ends when this process does, even killed: that closes its leader's input.
    leading = ["/bin/sh", "-c", "read _; kill -9 0"]
    with (
        subprocess.Popen(leading, stdin=subprocess.PIPE, process_group=0) as leader,
        start(process_group=leader.pid) as process,
    ):
        try:
            yield process
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(leader.pid, signal.SIGKILL)
