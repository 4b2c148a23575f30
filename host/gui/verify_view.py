"""The Verify tab: known-answer files or random messages, and the diagnosis of each failure."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QListWidget, QPlainTextEdit, QRadioButton

from host.gui import tasks
from host.gui.picker import Picker
from host.gui.requests import command
from host.gui.view import View
from host.gui.widgets import VerdictLabel, button, column, fixed_font, label, panel, row
from host.gui.worker import Ended
from host.measurement import Setup


class VerifyView(View):
    title = "Verify"
    # A failing `MessageInput`, to be hashed again with its signals recorded.
    wants_signals = Signal(object)

    def __init__(self, picker: Picker):
        super().__init__(picker)
        self.files: list[str] = []
        self._failures: list[tasks.FailedVector] = []
        self.shipped = QRadioButton("The shipped vectors")
        self.shipped.setChecked(True)
        self.random = QRadioButton("Random messages, until cancelled")
        self.own = QRadioButton("Vector files")
        self.files_button = button("Choose files…", self._ask_for_files)
        self.file_names = label()
        self.run_button = self.starter("Verify", self.run)
        self.passed, self.failed, self.skipped = VerdictLabel(), VerdictLabel(), VerdictLabel()
        for count in (self.passed, self.failed, self.skipped):
            font = count.font()
            font.setPointSizeF(1.7 * font.pointSizeF())
            count.setFont(font)
            count.setMinimumWidth(200)
        self.checked, self.skip_reasons = label(), label(wrap=True)
        self.failures = QListWidget()
        self.diagnosis = QPlainTextEdit(readOnly=True)
        self.diagnosis.setFont(fixed_font())
        self.diagnosis.setPlaceholderText("A wrong digest is explained here.")
        self.signals_button = button("Show its signals", self._show_signals)

        sources = (self.shipped, self.random, self.own, self.files_button, self.file_names)
        listed = panel(
            column(label("Failures", bold=True), self.failures, self.signals_button), 300
        )
        lower = row(listed, column(label("Diagnosis", bold=True), self.diagnosis))
        counts = row(self.passed, self.failed, self.skipped, None, self.checked)
        top = row(*sources, None, self.run_button)
        shown = panel(column(counts, self.skip_reasons, lower, grow=lower))
        self.fill(column(top, shown, grow=shown))
        self.verdicts = [shown]

        for source in (self.shipped, self.random, self.own):
            source.toggled.connect(self.command_changed)
        self.failures.currentRowChanged.connect(self._open_failure)
        self.clear()

    @property
    def _chosen_files(self) -> list[str]:
        return self.files if self.own.isChecked() else []

    def command(self) -> str:
        choice = self.picker.choice
        options = {"link": choice.link, "port": choice.port_option}
        if self.random.isChecked():
            return command("soak", choice.core, "--count", 0, **options)
        return command("verify", choice.core, *self._chosen_files, **options)

    def input_files(self) -> list[Path]:
        return [Path(each) for each in self._chosen_files]

    def use_files(self, files: list[str]) -> None:
        self.files = files
        self.file_names.setText(Path(files[0]).name if len(files) == 1 else f"{len(files)} files")
        self.own.setChecked(True)
        self.command_changed.emit()

    def run(self) -> None:
        if self.own.isChecked() and not self.files:
            self.refuse("Choose the vector files first.")
            return
        files = None if self.random.isChecked() else self._chosen_files
        self.picker.note_use([self.picker.choice.core])
        self.measure(tasks.run_vectors, self.picker.choice, files, board=True)

    def shows_result(self) -> bool:
        return bool(self.checked.text())

    def receive(self, news: object) -> None:
        if isinstance(news, Setup):
            self.checked.setText(f"{news.core}, {news.link} link")
        elif isinstance(news, tasks.VectorCounts):
            self._show_counts(news)
        elif isinstance(news, tasks.FailedVector):
            self.note_failure()
            self._failures.append(news)
            self.failures.addItem(news.place)
            if self.failures.currentRow() < 0:
                self.failures.setCurrentRow(0)

    def finished(self, ended: Ended) -> None:
        if ended.error or (ended.cancelled and not self.random.isChecked()):
            # What passed before the run was cut short is no verdict.
            self.passed.say(self.passed.text())
        if not ended.error and self._counts.failed > len(self._failures):
            self.message.say(
                f"The first {tasks.LISTED_FAILURES} failures and the shortest are listed."
            )
        elif ended == Ended() and not self._counts.failed:
            self.message.say("Every digest is right.", good=True)

    def clear(self) -> None:
        self.checked.clear()
        self.failures.clear()
        self._failures.clear()
        self._open_failure(-1)
        self._show_counts(tasks.VectorCounts(0, 0, {}))

    def _show_counts(self, counts: tasks.VectorCounts) -> None:
        self._counts = counts
        self.passed.say(
            f"{counts.passed} passed", True if counts.passed and not counts.failed else None
        )
        self.failed.say(f"{counts.failed} failed", False if counts.failed else None)
        self.skipped.say(f"{sum(counts.skip_reasons.values())} skipped")
        reasons = (f"Skipped {count}: {why}." for why, count in counts.skip_reasons.items())
        self.skip_reasons.setText(" ".join(reasons))

    def _open_failure(self, index: int) -> None:
        failure = self._failures[index] if index >= 0 else None
        self.diagnosis.setPlainText(failure.diagnosis if failure else "")
        self.signals_button.setEnabled(bool(failure and failure.message))

    def _show_signals(self) -> None:
        self.wants_signals.emit(self._failures[self.failures.currentRow()].message)

    def _ask_for_files(self) -> None:
        if files := QFileDialog.getOpenFileNames(self, "Choose known-answer files")[0]:
            self.use_files(files)
