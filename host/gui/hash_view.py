"""The Hash tab: one message, its padded blocks, its digest and its cycles."""

from dataclasses import replace
from html import escape
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QTextEdit

from boards.tools.own_files import write_files
from host.gui import tasks
from host.gui.cycle_bar import CycleBar
from host.gui.picker import Picker
from host.gui.requests import MessageInput
from host.gui.view import View
from host.gui.widgets import (
    VerdictLabel,
    ask_for_file,
    ask_where_to_save,
    button,
    choices,
    column,
    fixed_font,
    label,
    panel,
    row,
)
from protocol.errors import InputError

_BYTES_A_LINE = 32
_SHOWN_DIGEST_BYTES = 96
_HINTS = {
    "text": "Any text",
    "hex": "Two digits for each byte, like 616263",
    "file": "A file's path",
}
_MAX_TYPED_CHARACTERS = 1 << 24


class HashView(View):
    title = "Hash"
    # The `Picked` and `MessageInput` of a run that starts, and then its `Signals`.
    started = Signal(object, object)
    recorded = Signal(object)

    def __init__(self, picker: Picker):
        super().__init__(picker)
        self.form = choices([name.title() for name in _HINTS])
        self.content = QLineEdit("abc", maxLength=_MAX_TYPED_CHARACTERS)
        self.bits = QLineEdit(placeholderText="all")
        self.bits.setMaximumWidth(80)
        self.bits.setToolTip("Hash only this many bits of the message")
        self.output = QLineEdit(placeholderText="default")
        self.output.setToolTip("Bits to ask of an extendable output, such as SHAKE's")
        self.output.setMaximumWidth(80)
        self.browse_button = button("Choose file…", self._ask_for_file)
        self.key = QLineEdit(placeholderText="In hex", maxLength=_MAX_TYPED_CHARACTERS)
        self.customisation = QLineEdit(placeholderText="Any text")
        self._keying = panel(row("Key", self.key, "  Customisation string", self.customisation))
        # A failing vector that was filled in, until it is edited.
        self._entered: MessageInput | None = None
        self._output = b""
        self.run_button = self.starter("Hash", self.run)
        self.save_button = button("Save output…", self._save, "Write all of the core's output")
        self.blocks_title = label(bold=True)
        self.blocks = QTextEdit(readOnly=True)
        self.blocks.setFont(fixed_font())
        self.blocks.setPlaceholderText("Press Hash to send the message through the core.")
        self.digest, self.expected = label(fixed=True, wrap=True), label(fixed=True, wrap=True)
        self.agreement, self.cycles, self.bar = VerdictLabel(), label(), CycleBar()

        result = QFormLayout()
        result.setContentsMargins(0, 12, 0, 12)
        for name, field in (
            ("Core's digest", self.digest),
            ("Expected", self.expected),
            ("", row(self.agreement, None, self.save_button)),
            ("Cycles", self.cycles),
            ("", self.bar),
        ):
            result.addRow(label(name, bold=True), field)
        sizes = (" Bits", self.bits, " Output bits", self.output)
        entry = (self.form, self.content, self.browse_button, *sizes, self.run_button)
        top = row(label("Message", bold=True), *entry, grow=self.content)
        shown = panel(column(result, self.blocks_title, self.blocks, grow=self.blocks))
        self.fill(column(top, self._keying, shown, grow=shown))
        self.verdicts = [shown]

        self.form.currentTextChanged.connect(self._form_changed)
        self.content.textChanged.connect(self._forget_vector)
        for typed in (self.key, self.customisation):
            typed.textChanged.connect(self._forget_keying)
        for typed in (self.content, self.bits, self.output, self.key, self.customisation):
            typed.textChanged.connect(self.command_changed)
            typed.returnPressed.connect(self.run)
        picker.changed.connect(self._offer_output)
        self._offer_output()
        self._asked = picker.choice, self.given
        self.clear()

    @property
    def given(self) -> MessageInput:
        form: Any = self.form.currentText().lower()
        output = self.output.text() if self.picker.extends else ""
        takes = self.picker.function.takes
        key = self.key.text() if "key" in takes else ""
        string = self.customisation.text() if "customisation" in takes else ""
        keying = self._entered.keying if self._entered and takes else None
        return MessageInput(
            form, self.content.text(), self.bits.text(), output, key, string, keying
        )

    def input_files(self) -> list[Path]:
        return [self.given.path] if self.given.form == "file" else []

    def command(self) -> str:
        return self.given.command(self.picker.choice)

    def enter(self, given: MessageInput) -> None:
        self.form.setCurrentText(given.form.title())
        self.content.setText(given.content)
        self.bits.setText(given.bits)
        self.output.setText(given.output)
        if given.keying:
            self.key.setText((given.keying.key or b"").hex())
            self.customisation.setText((given.keying.customisation or b"").decode(errors="replace"))
        self._entered = given if given.form == "hex" else None
        self.command_changed.emit()

    def run(self) -> None:
        if not self.job.running:
            self._asked = self.picker.choice, self.given
            self.started.emit(*self._asked)
            self.picker.note_use([self.picker.choice.core])
            self.measure(tasks.hash_message, *self._asked, board=True)

    def subject(self) -> object:
        return replace(self.picker.choice, rig=None), self.given

    def shows_result(self) -> bool:
        return not self.blocks.document().isEmpty()

    def receive(self, news: object) -> None:
        if isinstance(news, tasks.Blocks):
            self._show_blocks(news)
        elif isinstance(news, tasks.Signals):
            self.recorded.emit(news)
        elif isinstance(news, tasks.Digests):
            self._show_digests(news)

    def _offer_output(self) -> None:
        takes = self.picker.function.takes
        self.output.setEnabled(self.picker.extends)
        self.key.setEnabled("key" in takes)
        self._keying.setVisible("key" in takes or "customisation" in takes)

    def _forget_vector(self) -> None:
        """Its lengths must not cut the next message or output short."""
        entered, self._entered = self._entered, None
        if entered:
            for field, text in ((self.bits, entered.bits), (self.output, entered.output)):
                if field.text() == text:
                    field.clear()

    def _forget_keying(self) -> None:
        self._entered = self._entered and replace(self._entered, keying=None)

    def _save(self) -> None:
        if path := ask_where_to_save(self, "output", {".hex": "Hex digits", ".bin": "Bytes"}):
            is_bytes = path.suffix.lower() == ".bin"
            content = self._output if is_bytes else f"{self._output.hex()}\n".encode()
            try:
                # The dialog has asked before it chose a file that exists.
                write_files({path: content}, replace=[path], kind="output")
            except (InputError, OSError) as error:
                self.complain(str(error))
            else:
                self.message.say(f"Saved all {len(self._output)} bytes in {path}.", good=True)

    def clear(self) -> None:
        self.blocks.clear()
        self.blocks_title.setText("Padded blocks")
        for each in (self.digest, self.expected, self.cycles):
            each.setText("-")
        self.agreement.say("")
        self.save_button.setEnabled(False)
        self.bar.show_cycles(None)

    def _show_blocks(self, blocks: tasks.Blocks) -> None:
        lines = []
        for number, data in blocks.shown.items():
            if number and number - 1 not in blocks.shown:
                lines.append("…")
            for start in range(0, len(data), _BYTES_A_LINE):
                lead = "" if start else f"Block {number + 1}"
                first = blocks.start - number * len(data) - start
                marked = max(first, 0), max(first + blocks.message_bits // 8, 0)
                words = _words(data[start : start + _BYTES_A_LINE], *marked)
                lines.append(escape(lead.ljust(len(str(blocks.total)) + 8)) + words)
        self.blocks.setHtml('<div style="white-space: pre">' + "\n".join(lines) + "</div>")
        self.blocks_title.setText(
            f"Padded blocks for {self._asked[0].core}: {blocks.total} × {8 * len(blocks.shown[0])} "
            f"bits, with the message's {blocks.message_bits} bits marked"
        )

    def _show_digests(self, digests: tasks.Digests) -> None:
        self._output = digests.got
        self.save_button.setEnabled(True)
        self.digest.setText(_digits(digests.got))
        self.expected.setText(_digits(digests.expected))
        agrees, cycles = digests.got == digests.expected, digests.cycles
        self.agreement.say(f"{'✓ Agrees with' if agrees else '✗ Differs from'} the model", agrees)
        self.bar.show_cycles(cycles)
        if cycles:
            core = "core unknown" if cycles.core is None else f"{cycles.core} core"
            self.cycles.setText(
                f"{cycles.total} in all: {cycles.input} input, {core}, {cycles.output} output"
            )

    def _form_changed(self) -> None:
        self._forget_vector()
        self.content.setPlaceholderText(_HINTS[self.given.form])
        self.command_changed.emit()

    def _ask_for_file(self) -> None:
        if path := ask_for_file(self, "Choose a message"):
            self.enter(MessageInput("file", path, output=self.output.text()))


def _digits(digest: bytes) -> str:
    """The start of a long output; all of it was compared."""
    shown = digest[:_SHOWN_DIGEST_BYTES].hex(" ", -_BYTES_A_LINE)
    return f"{shown} … of {len(digest)} bytes" if len(digest) > _SHOWN_DIGEST_BYTES else shown


def _words(data: bytes, first: int, stop: int) -> str:
    """The link's 16-bit words, with the bytes from `first` up to `stop` marked."""
    text = data.hex(" ", -2)
    start, end = (len(data[:count].hex(" ", -2)) for count in (first, stop))
    marked = f'<span style="background: #a8cbe8; color: black">{text[start:end]}</span>'
    return text[:start] + marked + text[end:]
