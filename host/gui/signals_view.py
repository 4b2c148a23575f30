"""The Signals tab: the link during the last run of the Hash tab."""

import textwrap

from host.checker import SIMULATOR
from host.gui import tasks
from host.gui.picker import Picker, core_title
from host.gui.requests import MessageInput, Picked
from host.gui.timing_diagram import TimingDiagram
from host.gui.view import View
from host.gui.widgets import ask_where_to_save, button, column, label, row
from host.gui.worker import Ended
from protocol.link import Link


class SignalsView(View):
    title = "Signals"

    def __init__(self, picker: Picker):
        super().__init__(picker)
        self._run: tuple[Picked, MessageInput] | None = None
        self.diagram, self.heading = TimingDiagram(), label(bold=True)
        self.diagram.placeholder = "Hash a message on the simulated board to see its signals here."
        self.zoom_in_button = button("Zoom in", lambda: self.diagram.zoom(2), "Or turn the wheel")
        self.zoom_out_button = button("Zoom out", lambda: self.diagram.zoom(0.5))
        self.fit_button = button("Fit", self.diagram.fit)
        tip = "Run the message again, and write every signal of the crypto FPGA as VCD"
        self.save_button = self.starter("Save waveform…", self._save, tip)
        buttons = (self.zoom_in_button, self.zoom_out_button, self.fit_button, self.save_button)
        key = label(
            "Blue is driven by the control FPGA, orange by the core. Cycle 0 is the first load. "
            "Turn the wheel to zoom, and point for values."
        )
        self.fill(column(row(self.heading, None, *buttons), self.diagram, key, grow=self.diagram))

    def command(self) -> str:
        choice, given = self._run or (self.picker.choice, MessageInput("text", "abc"))
        return given.command(choice, trace="waveform.vcd")

    def begin(self, choice: Picked, given: MessageInput) -> None:
        self._run = (choice, given) if choice.port == SIMULATOR else None
        self.message.say("")
        has_link = choice.link != Link.PORTS
        self.heading.setText("" if has_link else "A core's own ports have no link to draw")
        self.diagram.show_wires({})

    def show_signals(self, signals: tasks.Signals) -> None:
        assert self._run
        self.diagram.show_wires(signals.wires)
        is_cut = self.diagram.cycles == tasks.RECORDED_CYCLES
        extent = f"the first {tasks.RECORDED_CYCLES} cycles" if is_cut else "from reset to digest"
        choice, given = self._run
        message = textwrap.shorten(f"{given.form} {given.content[:200]!r}", 40, placeholder="…")
        link = f"{choice.link} link" if choice.link else "link"
        self.heading.setText(f"The {link} of {core_title(choice.core)} for {message}, {extent}")

    def hash_ended(self, ended: Ended) -> None:
        """The signals of a run that failed are worth seeing, but not without that news."""
        if ended.error:
            self.complain(ended.error)

    def _save(self) -> None:
        if self._run is None:
            self.complain(self.diagram.placeholder)
        elif path := ask_where_to_save(self, "waveform", {".vcd": "Waveform"}):
            self.start(tasks.save_waveform, *self._run, path)
