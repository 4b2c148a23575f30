"""The Results tab: the store beside the published figures."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit

from host.gui import stored_tasks
from host.gui.picker import Picker
from host.gui.report_pane import ReportPane
from host.gui.requests import command
from host.gui.view import View
from host.gui.widgets import button, choices, column, row
from host.gui.worker import Ended
from host.report import Options, Report
from host.results.chart import Chart
from host.results.store import RunInfo
from host.results.table import printable
from protocol.link import Link

_ALL_RUNS = "All runs: the newest result of each kind"
_RUN_CHARACTERS = 160


class ResultsView(View):
    """Reads the store whenever it comes into view, or an option changes."""

    title = "Results"
    reopened = Signal(object)

    def __init__(self, picker: Picker):
        super().__init__(picker)
        self.cores = QLineEdit(placeholderText="All; or names like sha256 shake128:*")
        self.link, self.clock = choices(["any", *Link]), _clock_choice()
        self.published = QCheckBox("Beside the published")
        self.published.setChecked(True)
        self.normalise = QCheckBox("Relative to SHA-256")
        self.fields = {"published": self.published, "clock": self.clock}
        self.runs = choices([_ALL_RUNS])
        self.runs.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.open_button = self.starter(
            "Open in its tab", self._reopen, "Show the chosen run with the settings that made it"
        )
        self.pane = ReportPane(self, "")
        self._runs: list[RunInfo] = []
        self._is_behind = self._has_report = False
        filters = ("Cores", self.cores, " Link", self.link, " Clock", self.clock)
        refresh = button("Refresh", self.refresh)
        top = row(*filters, self.published, self.normalise, refresh, grow=self.cores)
        runs = row("Run", self.runs, self.open_button, grow=self.runs)
        self.fill(column(top, runs, self.pane, grow=self.pane))
        editor = self.clock.lineEdit()
        assert editor
        for changed in (
            self.cores.editingFinished,
            editor.returnPressed,
            self.clock.activated,
            self.link.currentTextChanged,
            self.published.toggled,
            self.normalise.toggled,
            self.runs.currentIndexChanged,
        ):
            changed.connect(self.refresh)
        self.job.ended.connect(self._refresh_if_behind)
        self.cores.textChanged.connect(self.command_changed)
        self.clock.currentTextChanged.connect(self.command_changed)
        self.pane.shown_changed.connect(self.command_changed)

    @property
    def run(self) -> RunInfo | None:
        index = self.runs.currentIndex()
        return self._runs[index - 1] if index > 0 else None

    @property
    def options(self) -> Options:
        return Options(
            cores=self.cores.text().replace(",", " ").split(),
            links=[Link(self.link.currentText())] if self.link.currentIndex() else [],
            runs=[self.run.id] if self.run else [],
            clock=self.clock.currentText().strip() or None,
            normalise=self.normalise.isChecked(),
            published=self.published.isChecked(),
        )

    def subject(self) -> object:
        return self.options

    def command(self) -> str:
        options, part = self.options, self.pane.shown
        return command(
            "report",
            *options.cores,
            only=part and part.name,
            out=f"{part.name}.png" if isinstance(part, Chart) else None,
            link=",".join(options.links),
            run=self.run and self.run.id,
            clock=options.clock,
            published=options.published,
            normalise=options.normalise,
            results=self.picker.results,
        )

    def refresh(self) -> None:
        if self.isVisible():
            task = stored_tasks.browse
            self._is_behind = not self.measure(task, self.picker.results, self.options)

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.refresh()

    def shows_result(self) -> bool:
        return self.pane.shown is not None

    def clear(self) -> None:
        self.pane.show_report(Report([], []))

    def receive(self, news: object) -> None:
        if isinstance(news, Report):
            self.pane.show_report(news, "" if self._has_report else news.tables[0].name)
            self._has_report = len(news.tables) > 1
        elif isinstance(news, stored_tasks.Runs):
            self._list(news.runs[::-1])
        elif isinstance(news, stored_tasks.Reopened):
            self.reopened.emit(news)

    def _refresh_if_behind(self, ended: Ended) -> None:
        if self._is_behind and not ended.cancelled:
            self.refresh()

    def _list(self, runs: list[RunInfo]) -> None:
        if runs == self._runs:
            return
        chosen, self._runs = self.run, runs
        texts = (f"{run.id}   {run.started[:16].replace('T', ' ')}   {run.command}" for run in runs)
        self.runs.blockSignals(True)
        self.runs.clear()
        self.runs.addItems([_ALL_RUNS, *(printable(text[:_RUN_CHARACTERS]) for text in texts)])
        numbers = [run.id for run in runs]
        if chosen and chosen.id in numbers:
            self.runs.setCurrentIndex(numbers.index(chosen.id) + 1)
        self.runs.blockSignals(False)

    def _reopen(self) -> None:
        if self.run:
            self.start(stored_tasks.reopen, self.picker.results, self.run)
        else:
            self.complain("Choose one run in the list first.")


def _clock_choice() -> QComboBox:
    """Its text is a `--clock`; empty for the default."""
    widget = choices(["", "board", "ecp5", "asic180", "100"], editable=True)
    widget.setToolTip("The board's clock, a target's Fmax, or any frequency in MHz")
    editor = widget.lineEdit()
    assert editor
    editor.setPlaceholderText("The design's ecp5 Fmax")
    widget.setMinimumWidth(190)
    return widget
