"""What every tab has: one job at a time, with its progress, its message and a way to cancel."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QProgressBar, QPushButton, QSizePolicy, QWidget

from host.checker import SIMULATOR
from host.gui.board_tasks import Lost, watching
from host.gui.fields import Field
from host.gui.job import BackgroundJob
from host.gui.picker import Picker
from host.gui.tasks import SavedFiles
from host.gui.watched_files import WatchedFiles
from host.gui.widgets import VerdictLabel, button, column, label, panel, row
from host.gui.worker import Ended, ProgressNews
from host.measurement import Setup

_MESSAGE_LINES = 8
_WATCH_MS = 500
_MESSAGE_LINE_CHARACTERS = 300


class View(QWidget):
    """A subclass gives its `command`, lays itself out with `fill`, and handles `receive`.

    A result belongs to one run: `measure` first calls `clear`. Once the settings are no longer that
    run's, its files are edited or another tab finds its core at fault, a notice says so and the
    `verdicts` turn grey.
    """

    command_changed = Signal()
    # The core that a board has just shown, or `None` if it does not answer.
    connected = Signal(object)
    # A task opens the board at this port, so what was known of it no longer holds.
    connecting = Signal(str)
    title = ""

    def __init__(self, picker: Picker):
        super().__init__()
        self.picker = picker
        self.job = BackgroundJob(self)
        self.job.news.connect(self._dispatch)
        self.job.ended.connect(self._end)
        self.message = VerdictLabel(wrap=True)
        # A long digest or path in a message must not widen the window.
        self.message.setMinimumWidth(1)
        self.progress = QProgressBar(textVisible=False)
        self.progress.setFixedWidth(260)
        self.cancel_button = button("Cancel", self.job.cancel)
        self._starters: list[QPushButton] = []
        self._port_in_use: str | None = None
        self.notice = label(bold=True)
        self.notice.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.notice.hide()
        self.verdicts: list[QWidget] = []
        # The widgets whose values are remembered.
        self.fields: dict[str, Field] = {}
        self._is_measuring = False
        self._measured: object = None
        self._origin = self._stored_as = ""
        # Where the result came from, and why it no longer holds.
        self._tested: set[tuple[str, str]] = set()
        self._files, self._doubt, self._has_failed = WatchedFiles(), "", False
        self._watch = QTimer(self, interval=_WATCH_MS)
        self._watch.timeout.connect(self._mark_result)
        self.command_changed.connect(self._mark_result)
        picker.changed.connect(self.command_changed)

    def command(self) -> str:
        """The command that does what this view shows."""
        raise NotImplementedError

    def subject(self) -> object:
        """All the settings on which the result depends."""
        return self.command()

    def tested_cores(self) -> list[str]:
        return [self.picker.choice.core]

    def input_files(self) -> list[Path]:
        """Those on which the result depends, besides the cores' sources."""
        return []

    def clear(self) -> None:
        """Remove the result from view."""

    def shows_result(self) -> bool:
        return False

    def receive(self, news: object) -> None:
        """Take in what the task has sent."""

    def finished(self, ended: Ended) -> None:
        """The task of `measure` is over, and the message says how."""

    def fill(self, content: QLayout) -> None:
        self._working = panel(row(self.progress, self.cancel_button))
        policy = self._working.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self._working.setSizePolicy(policy)
        self._working.hide()
        status = row(self.message, self._working, grow=self.message)
        self.setLayout(column(content, self.notice, status, grow=content))

    def starter(self, text: str, action: Callable[[], object], tip: str = "") -> QPushButton:
        """A button that starts a job, and so is off while one runs."""
        self._starters.append(button(text, action, tip))
        return self._starters[-1]

    def measure(self, task: Callable[..., object], *arguments: object, board: bool = False) -> bool:
        """Start a task whose result takes the place of the last, even if it fails."""
        if self.job.running:
            return False
        self.begin_result()
        self._is_measuring = self.start(task, *arguments, board=board)
        return self._is_measuring

    def refuse(self, reason: str) -> None:
        """In place of a run that cannot start."""
        self.begin_result()
        self.complain(reason)

    def begin_result(self, stored_as: str = "") -> None:
        """Clear the view for a result of the present settings, or for the stored run so named."""
        self.clear()
        self._measured, self._origin = self.subject(), self.command()
        self._stored_as = stored_as
        cores, port = self.tested_cores(), self.picker.choice.port
        self._tested = {(port, core.removesuffix(":basic")) for core in cores}
        self._files = WatchedFiles(cores, self.input_files())
        self._doubt, self._has_failed = "", False
        self._watch.start()
        self.message.say("")
        self._mark_result()

    def note_failure(self) -> None:
        """This run has found a core at fault, so what other tabs say of it is in doubt."""
        self._has_failed = True
        for other in self.window().findChildren(View):
            if other._tested & self._tested and not other._has_failed:
                other._doubt = f"A later run in the {self.title} tab has failed."
                other._mark_result()

    def showEvent(self, event: QShowEvent) -> None:
        self._mark_result()

    def _mark_result(self) -> None:
        if not self._doubt and (edited := self._files.edited()):
            self._doubt = f"The file {edited.name} has been edited."
        doubt = "Settings have changed." if self._measured != self.subject() else self._doubt
        is_stale = self.shows_result() and bool(doubt)
        origin = self._stored_as or self._origin
        text = f"{doubt} This came from {origin}" if is_stale else self._stored_as
        self.notice.setText(text[:1].upper() + text[1:_MESSAGE_LINE_CHARACTERS])
        self.notice.setVisible(bool(text))
        for each in self.verdicts:
            each.setEnabled(not is_stale)
        if is_stale and self.message.good and self.verdicts:
            self.message.say("")

    def start(self, task: Callable[..., object], *arguments: object, board: bool = False) -> bool:
        """`board` says that the task opens the chosen port. False if it cannot start now."""
        if self.job.running:
            return False
        port = self.picker.choice.port if board else None
        for other in self.window().findChildren(View):
            if port not in (None, SIMULATOR) and other._port_in_use == port:
                self.complain(f"The board is busy in the {other.title} tab. Cancel that first.")
                return False
        self._port_in_use = port
        if port:
            task, arguments = watching, (port, task, *arguments)
            self.connecting.emit(port)
        self.job.start(task, *arguments)
        self._show_running(True)
        self._dispatch(ProgressNews(None, "Starting"))
        return True

    def complain(self, text: str) -> None:
        lines = [line[:_MESSAGE_LINE_CHARACTERS] for line in text.splitlines()]
        more = ["…"] if len(lines) > _MESSAGE_LINES else []
        self.message.say("\n".join(lines[:_MESSAGE_LINES] + more), good=False)

    def _dispatch(self, news: object) -> None:
        if isinstance(news, ProgressNews):
            self.message.say(f"{news.doing}…")
            self.progress.setRange(0, 0 if news.share is None else 1000)
            self.progress.setValue(round(1000 * (news.share or 0)))
        elif isinstance(news, Lost):
            self.connected.emit(None)
        elif isinstance(news, SavedFiles):
            others = f", and {len(news.files) - 1} more beside it" if len(news.files) > 1 else ""
            self.message.say(f"Saved {news.files[0]}{others}.", good=True)
        else:
            if isinstance(news, Setup) and self._port_in_use == self.picker.choice.port:
                self.connected.emit(news)
            self.receive(news)
            self._mark_result()

    def _end(self, ended: Ended) -> None:
        self._port_in_use = None
        self._show_running(False)
        if ended.error:
            self.complain(ended.error)
        elif not self.message.good:
            self.message.say("Cancelled." if ended.cancelled else "")
        was_measuring, self._is_measuring = self._is_measuring, False
        if was_measuring:
            self.finished(ended)
            if ended.blames_core:
                self.note_failure()
        self._mark_result()

    def _show_running(self, running: bool) -> None:
        self._working.setVisible(running)
        for each in self._starters:
            each.setEnabled(not running)
        self.command_changed.emit()
