"""The child process that does one task for the window.

A process, unlike a thread, can be stopped in the middle of a build, leaves the window its share of
Python, and cannot take the window with it when a user's core crashes the simulator.
"""

import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

from host.parallel import end_with_parent
from protocol.errors import BoardError, CheckerError, WrongDigestError

_UPDATE_S = 0.1


class ProgressNews(NamedTuple):
    """`share` is `None` while the end is not in sight."""

    share: float | None
    doing: str


class Ended(NamedTuple):
    """The last thing that a worker sends. `blames_core`: it was wrong, or did not answer."""

    error: str | None = None
    cancelled: bool = False
    blames_core: bool = False


class Reporter:
    """A task's line to its view."""

    def __init__(self, connection: Connection):
        self._connection = connection
        self._next_update = 0.0
        self._sending = self._cancel_waits = self.is_cancelled = False

    def send(self, news: object) -> None:
        # Half a message would garble all that follows it, so cancelling waits for its end.
        self._sending = True
        try:
            self._connection.send(news)
        finally:
            self._sending = False
        if self._cancel_waits:
            self.cancel()

    def progress(self, share: float | None, doing: str) -> None:
        self.send(ProgressNews(share, doing))

    def is_due(self) -> bool:
        """True a few times a second, for news that comes faster than anyone reads."""
        if time.monotonic() < self._next_update:
            return False
        self._next_update = time.monotonic() + _UPDATE_S
        return True

    def cancel(self, *_: object) -> None:
        """As Ctrl-C does on the command line, for which every task already cleans up."""
        self.is_cancelled, self._cancel_waits = True, self._sending
        if not self._sending:
            raise KeyboardInterrupt


def work(
    connection: Connection, log: str, task: Callable[..., object], arguments: tuple[Any, ...]
) -> None:
    """The file `log` gets the standard error of this process and of all that it starts."""
    reporter, ended = Reporter(connection), Ended()
    with Path(log).open("ab") as file:
        os.dup2(file.fileno(), 2)
    sys.unraisablehook = _cancel_again
    try:
        signal.signal(signal.SIGTERM, reporter.cancel)
        end_with_parent()
        task(reporter, *arguments)
    except (KeyboardInterrupt, BrokenPipeError):
        ended = Ended(cancelled=True)
    except CheckerError as error:
        ended = Ended(str(error), blames_core=isinstance(error, WrongDigestError | BoardError))
    except OSError as error:
        ended = Ended(f"{error.filename or 'Error'}: {error.strerror or error}.")
    except Exception as error:
        traceback.print_exc()
        ended = Ended(f"A fault in this program: {error!r}. The terminal shows where.")
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    # Code that is interrupted may raise an error of its own in place of the interruption.
    if reporter.is_cancelled:
        ended = Ended(cancelled=True)
    with suppress(BrokenPipeError):
        connection.send(ended)


def _cancel_again(swallowed: Any) -> None:
    """Python drops an exception in a finaliser or a callback from C, and the task would go on."""
    if issubclass(swallowed.exc_type, KeyboardInterrupt):
        threading.Timer(_UPDATE_S, os.kill, (os.getpid(), signal.SIGTERM)).start()
    else:
        sys.__unraisablehook__(swallowed)
