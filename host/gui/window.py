"""The main window."""

from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QApplication, QCheckBox, QLineEdit, QTabWidget, QWidget

from host.checker import SIMULATOR
from host.gui import fields
from host.gui.board_view import BoardView
from host.gui.hash_view import HashView
from host.gui.job import prepare_workers
from host.gui.new_core_view import NewCoreView
from host.gui.picker import Picker
from host.gui.requests import MessageInput
from host.gui.results_view import ResultsView
from host.gui.settings import WindowSettings
from host.gui.signals_view import SignalsView
from host.gui.stored_tasks import Reopened
from host.gui.study_views import CompareView, MeasureView, SynthesisView
from host.gui.verify_view import VerifyView
from host.gui.view import View
from host.gui.widgets import VerdictLabel, button, column, fixed_font, is_dark, row, set_theme
from host.measurement import Setup
from protocol.link import Link

# By then the server that workers are forked from has started, so asking it does not block.
_FIRST_SEARCH_MS = 1000
_WORKING = "● Working on"
_MOST_PIXELS = 8000
_SHOWN_COMMAND_CHARACTERS = 4000


class Window(QWidget):
    """It remembers its settings only if it is given a file for them."""

    def __init__(
        self, port: str = SIMULATOR, results: Path | None = None, settings: Path | None = None
    ):
        super().__init__(windowTitle="SASEBO Checker")
        prepare_workers()
        self.picker = picker = Picker(port, results)
        self.hash, self.signals = HashView(picker), SignalsView(picker)
        self.verify, self.measure = VerifyView(picker), MeasureView(picker)
        self.synthesis, self.results = SynthesisView(picker), ResultsView(picker)
        self.board, self.new_core = BoardView(picker), NewCoreView(picker)
        self.compare = CompareView(picker)
        self.views: list[View] = [
            self.hash,
            self.signals,
            self.verify,
            self.measure,
            self.synthesis,
            self.compare,
            self.results,
            self.board,
            self.new_core,
        ]
        self.tabs, self.connection = QTabWidget(), VerdictLabel()
        self.connection.setContentsMargins(0, 0, 2, 4)
        self.tabs.setCornerWidget(self.connection)
        for view in self.views:
            self.tabs.addTab(view, view.title)
            view.command_changed.connect(self._update)
            view.connected.connect(self._show_connection)
            view.connecting.connect(self._show_work)
            view.job.ended.connect(self._end_work)
        self.dark = QCheckBox("Dark")
        self.dark.setChecked(is_dark())
        self.command = QLineEdit(readOnly=True)
        self.command.setFont(fixed_font())
        self.copy_button = button("Copy", self._copy, "Copy the command that does the same")
        bottom = row("Command", self.command, self.copy_button)
        self.setLayout(column(row(picker, None, self.dark), self.tabs, bottom))
        self._settings_file, self._settings = settings, WindowSettings.read(settings)

        self.tabs.currentChanged.connect(self._update)
        picker.changed.connect(self._forget_simulation)
        picker.refused.connect(lambda text: self.current.complain(text))
        picker.board.currentTextChanged.connect(self._forget_connection)
        self.hash.started.connect(self.signals.begin)
        self.hash.recorded.connect(self.signals.show_signals)
        self.hash.job.ended.connect(self.signals.hash_ended)
        self.results.reopened.connect(self._reopen)
        self.verify.wants_signals.connect(self._show_signals_of)
        self.dark.toggled.connect(self._change_theme)
        self._search = QTimer(self, singleShot=True, interval=_FIRST_SEARCH_MS)
        self._search.timeout.connect(self.board.find_boards)
        self._simulated = picker.choice
        self._forget_connection()
        self._restore()
        self._update()

    @property
    def current(self) -> View:
        return self.views[self.tabs.currentIndex()]

    def look_for_boards_soon(self) -> None:
        self._search.start()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._search.stop()
        self._remember()
        for view in self.views:
            view.job.cancel()
        for view in self.views:
            view.job.stop()

    def _restore(self) -> None:
        settings = self._settings
        self.resize(*(min(max(pixels, 0), _MOST_PIXELS) for pixels in settings.size))
        self.picker.restore(settings)
        for view in self.views:
            fields.fill_in(view.fields, settings.fields.get(view.title, {}))
            if view.title == settings.tab:
                self.tabs.setCurrentWidget(view)

    def _remember(self) -> None:
        if not self._settings_file:
            return
        picker = self.picker
        WindowSettings(
            core=picker.choice.core,
            link=picker.link.currentText(),
            compared=picker.compared_cores(),
            recent=picker.recent,
            tab=self.current.title,
            dark=self._settings.dark,
            size=(self.width(), self.height()),
            fields={view.title: fields.read(view.fields) for view in self.views if view.fields},
        ).write(self._settings_file)

    def _reopen(self, stored: Reopened) -> None:
        studies = self.measure, self.synthesis, self.compare
        view = next(each for each in studies if stored.study in each.forms)
        if view.job.running:
            self.results.job.ended.connect(
                lambda _: self.results.complain(
                    f"The {view.title} tab is busy. Cancel that first."
                ),
                Qt.ConnectionType.SingleShotConnection,
            )
        else:
            view.reopen(stored)
            self.tabs.setCurrentWidget(view)

    def _update(self) -> None:
        self.command.setText(self.current.command()[:_SHOWN_COMMAND_CHARACTERS])
        self.command.setCursorPosition(0)
        for index, view in enumerate(self.views):
            self.tabs.setTabText(index, f"{view.title} ●" if view.job.running else view.title)

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.current.command())
        if not self.current.job.running:
            self.current.message.say("The command is on the clipboard.")

    def _forget_connection(self) -> None:
        self.connection.say("○ Not connected")

    def _show_work(self, port: str) -> None:
        """Until the board names its core. A sweep may load many."""
        self.connection.say(f"{_WORKING} {'the simulated board' if port == SIMULATOR else port}")

    def _end_work(self) -> None:
        is_busy = any(view.job.running for view in self.views)
        if self.connection.text().startswith(_WORKING) and not is_busy:
            self._forget_connection()

    def _forget_simulation(self) -> None:
        """A simulated board is built around the chosen core, so another core is another board."""
        choice = self.picker.choice
        if choice.port == SIMULATOR and choice != self._simulated:
            self._forget_connection()
        self._simulated = choice

    def _show_connection(self, setup: Setup | None) -> None:
        if setup is None:
            self.connection.say(
                "✗ The board does not answer; try the self-test in the Board tab", False
            )
            return
        board = "Simulated board" if setup.source == "simulated" else setup.board
        design = f"design {setup.design_hash[:8]}"
        if setup.link is Link.PORTS:
            self.connection.say(f"● No board: {setup.core} at its own ports, {design}", True)
            return
        loaded = f"{setup.core}, {setup.link} link, {design}"
        self.connection.say(f"● {board} at {setup.clock_hz / 1e6:g} MHz: {loaded}", True)

    def _show_signals_of(self, given: MessageInput) -> None:
        self.hash.enter(given)
        self.hash.run()
        self.tabs.setCurrentWidget(self.signals)

    def _change_theme(self, dark: bool) -> None:
        set_theme(dark)
        self._settings.dark = dark
        self.board.colour_findings()
        for each in self.findChildren(VerdictLabel):
            each.say(each.text(), each.good)
