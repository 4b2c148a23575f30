"""The widgets of a study, built from the fields of its `Form`."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QWidget

from host.gui import fields
from host.gui.fields import Field
from host.gui.requests import Picked, Study
from host.gui.widgets import ask_for_file, button, choices, label, panel, row
from host.results.form import Ask, Form


class FormWidget(QWidget):
    def __init__(self, form: type[Form]):
        super().__init__()
        self.form, self._asks = form, form.asks()
        self.fields: dict[str, Field] = {}
        self._rows = QFormLayout(self)
        self._rows.setContentsMargins(0, 0, 0, 0)
        defaults = form().typed()
        for name, ask in self._asks.items():
            self._add(name, ask, is_tick=isinstance(defaults[name], bool))
        if form.hint:
            self._rows.addRow(label(form.hint, wrap=True))
        fields.fill_in(self.fields, defaults)
        fields.on_change(self.fields, self._enable)
        self._enable()

    def study(self, cores: list[str], choice: Picked) -> Study:
        options: dict[str, Any] = {
            name: value.strip() if isinstance(value, str) else value
            for name, value in fields.read(self.fields).items()
        }
        if "link" in options:
            options["link"] = options["link"] or choice.link or ""
        options |= dict.fromkeys(self._meaningless(), "")
        return Study(self.form, cores, options, choice)

    def _add(self, name: str, ask: Ask, is_tick: bool) -> None:
        self.fields[name] = field = QCheckBox(ask.caption) if is_tick else _box(ask)
        field.setToolTip(ask.tip)
        shown: QWidget = field
        if ask.file:
            opener = button("…", partial(self._choose_file, name), ask.file)
            opener.setFixedWidth(28)
            shown = panel(row(field, opener, grow=field))
        self._rows.addRow("" if is_tick else ask.caption, shown)
        if ask.remarks and isinstance(field, QComboBox):
            remark = label(ask.remarks[field.currentText()], wrap=True)
            field.currentTextChanged.connect(lambda chosen: remark.setText(ask.remarks[chosen]))
            self._rows.addRow(remark)

    def _choose_file(self, name: str) -> None:
        if path := ask_for_file(self, self._asks[name].file, "Tables (*.csv *.txt *.tsv)"):
            fields.fill_in(self.fields, {name: path})

    def _meaningless(self) -> list[str]:
        values = fields.read(self.fields).items()
        return [n for n, ask in self._asks.items() if ask.only_if and ask.only_if not in values]

    def _enable(self) -> None:
        meaningless = self._meaningless()
        for name, field in self.fields.items():
            field.setEnabled(name not in meaningless)


def _box(ask: Ask) -> QLineEdit | QComboBox:
    if not ask.choices:
        return QLineEdit(placeholderText=ask.empty, clearButtonEnabled=bool(ask.file))
    box = choices(["", *ask.choices] if ask.empty else ask.choices, bool(ask.empty or ask.file))
    if editor := box.lineEdit():
        editor.setPlaceholderText(ask.empty)
    return box
