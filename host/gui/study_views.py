"""The tabs that run studies: Compare, Measure and Synthesis."""

from dataclasses import replace

from PySide6.QtWidgets import QComboBox

from host.gui import fields, study_tasks
from host.gui.core_list import CoreList
from host.gui.picker import Picker
from host.gui.report_pane import ReportPane
from host.gui.requests import Study
from host.gui.stored_tasks import Reopened
from host.gui.study_forms import FormWidget
from host.gui.view import View
from host.gui.widgets import column, label, panel, row
from host.gui.worker import Ended
from host.history.kinds import KINDS
from host.report import Report

_SIDE_PIXELS = 300


class StudyView(View):
    """The cores to compare, a form for each kind of study, and the report of the last run."""

    def __init__(self, picker: Picker, verb: str, placeholder: str):
        super().__init__(picker)
        forms = [FormWidget(k.form) for k in KINDS if k.form and k.form.tab == self.title]
        self.forms = {each.form.command: each for each in forms}
        self.kind = QComboBox()
        for command, each in self.forms.items():
            self.kind.addItem(each.form.title, command)
            self.fields |= {f"{command}.{name}": field for name, field in each.fields.items()}
        self.fields["kind"] = self.kind
        self.run_button = self.starter(verb, self.run)
        self.pane, self.cores = ReportPane(self, placeholder), CoreList(picker)
        self._first_part = self._remark = ""
        self._unused = study_tasks.Unused("", [])

        which = panel(row(label("Study", bold=True), self.kind, grow=self.kind))
        which.setHidden(len(forms) == 1)
        side = column(self.cores, which, *forms, self.run_button, grow=self.cores)
        self.fill(row(panel(side, _SIDE_PIXELS), self.pane, grow=self.pane))
        self.kind.currentIndexChanged.connect(self._show_form)
        fields.on_change(self.fields, self.command_changed.emit)
        self._show_form()

    @property
    def form(self) -> FormWidget:
        return self.forms[self.kind.currentData()]

    @property
    def asked(self) -> Study:
        return self.form.study(self.picker.compared_cores(), self.picker.choice)

    def subject(self) -> object:
        return self.asked.command()

    def tested_cores(self) -> list[str]:
        return self.asked.cores

    def command(self) -> str:
        asked = self.asked
        if asked.argument == self._unused.argument:
            asked = replace(asked, cores=[c for c in asked.cores if c not in self._unused.cores])
        return asked.command()

    def run(self) -> None:
        asked = self.asked
        if not asked.cores and not asked.form.argument:
            self.refuse("Tick at least one core in the list.")
        elif self.measure(study_tasks.measure, asked, board=asked.form.on_a_board):
            self._first_part, self._unused = asked.form.first_part, study_tasks.Unused("", [])
            self.pane.placeholder.setText("Results appear here as they come.")
            self.picker.note_use(asked.cores)

    def reopen(self, stored: Reopened) -> None:
        self.kind.setCurrentIndex(self.kind.findData(stored.study))
        fields.fill_in(self.form.fields, stored.options)
        self.picker.compare(stored.cores)
        run = stored.run
        self.begin_result(f"stored run {run.id} of {run.started[:10]}: {run.command}")
        self.pane.show_report(stored.report, self.form.form.first_part)

    def shows_result(self) -> bool:
        return self.pane.shown is not None

    def clear(self) -> None:
        self._remark = ""
        self.pane.show_report(Report([], []))

    def receive(self, news: object) -> None:
        if isinstance(news, Report):
            self.pane.show_report(news, "" if self.shows_result() else self._first_part)
        elif isinstance(news, study_tasks.Remark):
            self._remark = news.text
        elif isinstance(news, study_tasks.Unused):
            self._unused = news
            self.command_changed.emit()

    def finished(self, ended: Ended) -> None:
        self.pane.placeholder.setText("The last run gave no result.")
        if ended.cancelled and self.shows_result():
            self.message.say("Cancelled. What was measured is shown here, and is stored.")
        elif ended.error and self.shows_result():
            self.complain(f"Only a part of the run is shown. {ended.error}")
        elif ended == Ended():
            self.message.say(self._remark)

    def _show_form(self) -> None:
        for form in self.forms.values():
            form.setVisible(form is self.form)


class CompareView(StudyView):
    title = "Compare"

    def __init__(self, picker: Picker):
        hint = (
            "Tick some cores, or find them by a pattern like shake128:*, and press Compare.\n"
            "A core that is new takes a minute or so."
        )
        super().__init__(picker, "Compare", hint)


class MeasureView(StudyView):
    title = "Measure"

    def __init__(self, picker: Picker):
        super().__init__(picker, "Measure", "Tick some cores and press Measure.")


class SynthesisView(StudyView):
    """A tab of its own, so that other studies can run during its long work."""

    title = "Synthesis"

    def __init__(self, picker: Picker):
        hint = "Tick some cores and press Synthesise.\nRouting takes minutes for a large core."
        super().__init__(picker, "Synthesise", hint)
