"""The window's end of a worker process."""

import multiprocessing
import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path

from PySide6.QtCore import QObject, QSocketNotifier, QTimer, Signal

from host.gui.worker import Ended, work

# A cancelled worker has this long to stop its tools.
GRACE_S = 5
_POLL_MS = 10

# Workers are forked from a server that has the tasks imported, and has never seen Qt's threads.
# Windows cannot fork, so there each starts afresh.
if sys.platform == "win32":
    _processes = multiprocessing.get_context("spawn")
else:
    _processes = multiprocessing.get_context("forkserver")


def prepare_workers() -> None:
    if sys.platform != "win32":
        from multiprocessing.forkserver import ensure_running

        _processes.set_forkserver_preload(["host.gui.tasks", "host.gui.study_tasks"])
        ensure_running()


class BackgroundJob(QObject):
    """Runs one task at a time. `news` carries what it sends, and `ended` follows exactly once."""

    news = Signal(object)
    ended = Signal(object)

    def __init__(self, parent: QObject):
        super().__init__(parent)
        self._worker: tuple[BaseProcess, Connection, QSocketNotifier | QTimer] | None = None
        self._outcome: Ended | None = None
        self._is_cancelled, self._log = False, ""
        self._grace = QTimer(self, singleShot=True, interval=1000 * GRACE_S)
        self._grace.timeout.connect(self._finish)

    @property
    def running(self) -> bool:
        return self._worker is not None

    def start(self, task: Callable[..., object], *arguments: object) -> None:
        assert not self.running
        ours, theirs = _processes.Pipe(duplex=False)
        handle, self._log = tempfile.mkstemp(prefix="checker-", suffix=".log")
        os.close(handle)
        process = _processes.Process(target=work, args=(theirs, self._log, task, arguments))
        process.start()
        theirs.close()
        self._is_cancelled = False
        self._worker, self._outcome = (process, ours, self._watch(ours)), None

    def _watch(self, connection: Connection) -> QSocketNotifier | QTimer:
        """Call `_receive` whenever there is news."""
        if sys.platform == "win32":
            # A pipe is no socket there, so Qt cannot wait for it.
            timer = QTimer(self, interval=_POLL_MS)
            timer.timeout.connect(lambda: wait([connection], 0) and self._receive())
            timer.start()
            return timer
        notifier = QSocketNotifier(connection.fileno(), QSocketNotifier.Type.Read, self)
        notifier.activated.connect(self._receive)
        return notifier

    def cancel(self) -> None:
        if self._worker and not self._is_cancelled:
            self._is_cancelled = True
            self._worker[0].terminate()
            self._outcome = self._outcome or Ended(cancelled=True)
            self._grace.start()

    def stop(self) -> None:
        """Cancel, and wait for the end."""
        if self._worker:
            self.cancel()
            self._finish(GRACE_S)

    def _receive(self) -> None:
        assert self._worker
        try:
            news = self._worker[1].recv()
        except (EOFError, OSError):
            self._finish(GRACE_S)
            return
        if isinstance(news, Ended):
            self._outcome = news
        else:
            self.news.emit(news)

    def _finish(self, patience_s: float = 0) -> None:
        assert self._worker
        process, connection, notifier = self._worker
        self._worker = None
        self._grace.stop()
        if isinstance(notifier, QTimer):
            notifier.stop()
        else:
            notifier.setEnabled(False)
        notifier.deleteLater()
        connection.close()
        process.join(patience_s)
        if process.is_alive():
            process.kill()
            process.join(GRACE_S)
        log = Path(self._log)
        with suppress(OSError):
            # Stopped at any line, a worker and its tools may complain of anything.
            if not self._is_cancelled:
                sys.stderr.write(log.read_text(errors="replace"))
            log.unlink()
        crash = f"The worker process died (status {process.exitcode}). Stored results are safe."
        self.ended.emit(self._outcome or Ended(crash))
