"""The Board tab: the attached boards, building and loading a core, and the self-test."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDoubleSpinBox,
    QLayout,
    QLineEdit,
    QTreeWidget,
    QTreeWidgetItem,
)

from boards.tools.synthesis.target import MAX_SEED
from host.checker import SIMULATOR
from host.doctor import Finding, Health
from host.gui import board_tasks, fields
from host.gui.picker import Picker
from host.gui.requests import command
from host.gui.view import View
from host.gui.widgets import choices, column, label, row, verdict_colour
from host.gui.worker import Ended
from host.measurement import Setup
from host.on_board import Rig
from protocol.ftdi import MAX_BAUD

_SIGNS = {Health.OK: "✓ ok", Health.NOTE: "• note", Health.FAILED: "✗ failed"}


class BoardView(View):
    title = "Board"

    def __init__(self, picker: Picker):
        super().__init__(picker)
        self.boards = _list(["Port", "Description", "Remark"])
        self.boards.setMaximumHeight(110)
        self.boards.itemClicked.connect(self._choose)
        self.findings = _list(["Check", "Result", "Detail"])
        self.find_button = self.starter("Look for boards", self.find_boards)
        self.connect_button = self.starter("Connect", self.identify, "Ask which core is loaded")
        self.test_button = self.starter(
            "Self-test", self.test, "Check the tools, USB and each wire"
        )
        boards = row(label("Boards", bold=True), None, self.find_button, self.connect_button)
        test = row(label("Self-test of the chosen board", bold=True), None, self.test_button)
        loading = self._loading_controls()
        self.fill(column(boards, self.boards, loading, test, self.findings, grow=self.findings))
        self.verdicts = [self.findings]
        self._checks: list[Health] = []
        self._is_loading = False
        self._loaded: board_tasks.Loaded | None = None
        self.command_changed.connect(self.colour_findings)
        self.receive([])

    @property
    def rig(self) -> Rig | None:
        """What is filled in, without the port. `None` until a kind of board is chosen."""
        model = self.model.currentText().strip()
        if not model:
            return None
        return Rig(
            model,
            device=self.device.text().strip() or None,
            pins=self.pins.text().strip() or None,
            clock_mhz=self.clock.value() or None,
            cable=self.cable.text().strip() or None,
            baud=int(self.baud.value()) or None,
            build_seed=int(self.build_seed.value()) or None,
        )

    @property
    def _follows_board(self) -> bool:
        """Whether the choice of core is to become what the board runs, and not the other way."""
        return not self._is_loading and self.picker.choice.port != SIMULATOR

    def command(self) -> str:
        choice, rig = self.picker.choice, self.rig
        if rig and self._is_loading:
            where = {"link": choice.link, "port": choice.port_option}
            return command("verify", choice.core, **where, **rig.to_json())
        return command("doctor", port=choice.port_option)

    def build_and_load(self) -> None:
        choice, rig = self.picker.choice, self.rig
        if choice.port == SIMULATOR:
            self.refuse("The simulated board needs no loading. Choose an attached board above.")
        elif rig is None:
            self.refuse("Choose the kind of board.")
        else:
            self._is_loading = True
            # Whatever an earlier try left, the board itself must be loaded and answer.
            rig = replace(rig, port=choice.port, restart=True)
            self.measure(board_tasks.build_and_load, choice, rig, board=True)

    def find_boards(self) -> None:
        self.start(board_tasks.find_boards)

    def identify(self) -> None:
        self._is_loading = False
        self.measure(board_tasks.connect, self.picker.choice, board=True)

    def test(self) -> None:
        self._is_loading = False
        self.measure(board_tasks.self_test, self.picker.choice, board=True)

    def subject(self) -> object:
        return self.picker.choice.port

    def shows_result(self) -> bool:
        return bool(self._checks or self._loaded)

    def clear(self) -> None:
        self.findings.clear()
        self._checks, self._loaded = [], None

    def colour_findings(self) -> None:
        """In the present theme. A list that is disabled keeps its items' colours, so set none."""
        for index, verdict in enumerate(self._checks):
            is_plain = verdict is Health.NOTE or not self.findings.isEnabled()
            colour = None if is_plain else verdict_colour(verdict is Health.OK)
            if item := self.findings.topLevelItem(index):
                item.setData(1, Qt.ItemDataRole.ForegroundRole, colour)

    def receive(self, news: object) -> None:
        if isinstance(news, list):
            self.picker.offer_ports([each.port for each in news])
            self.boards.clear()
            _add(self.boards, [SIMULATOR, "The same gateware under Verilator", ""])
            for each in news:
                _add(self.boards, [each.port, each.description, each.remark or ""])
            if not news:
                _add(self.boards, ["", "No board is attached by USB", ""]).setDisabled(True)
        elif isinstance(news, Finding):
            self._checks.append(news.verdict)
            _add(self.findings, [news.check, _SIGNS[news.verdict], news.detail])
            self.colour_findings()
        elif isinstance(news, board_tasks.Models):
            typed = self.model.currentText()
            self.model.clear()
            self.model.addItems(news.names)
            self.model.setEditText(typed)
        elif isinstance(news, board_tasks.Loaded):
            self._loaded = news
        elif isinstance(news, Setup) and self._follows_board:
            self.picker.follow(news)

    def finished(self, ended: Ended) -> None:
        if self._checks and ended == Ended():
            passed = Health.FAILED not in self._checks
            self.message.say(f"The self-test {'passed' if passed else 'failed'}.", passed)
        if self._loaded and ended == Ended():
            self.message.say(*self._loaded)

    def _loading_controls(self) -> QLayout:
        self.model = choices([], editable=True)
        self.model.setMinimumWidth(140)
        self.device = QLineEdit(placeholderText="default, or like 45F")
        self.clock = QDoubleSpinBox(suffix=" MHz", decimals=3)
        self.clock.setSpecialValueText("one it meets")
        self.pins = QLineEdit(placeholderText="SASEBO-GII only")
        self.cable = QLineEdit(placeholderText="none, or openFPGALoader's name")
        self.baud = QDoubleSpinBox(suffix=" baud", decimals=0, maximum=MAX_BAUD)
        self.baud.setSpecialValueText("the board's own")
        self.build_seed = QDoubleSpinBox(decimals=0, maximum=MAX_SEED)
        self.build_seed.setSpecialValueText("default")
        self.in_sweeps = QCheckBox("Build and load each core of a sweep")
        self.load_button = self.starter(
            "Build and load", self.build_and_load, "Put the chosen core on the chosen board"
        )
        self.fields = {
            "kind": self.model,
            "device": self.device,
            "clock": self.clock,
            "pins": self.pins,
            "cable": self.cable,
            "baud": self.baud,
            "build_seed": self.build_seed,
        }
        fields.on_change(self.fields | {"in_sweeps": self.in_sweeps}, self._share_rig)
        board = ("Kind", self.model, "  FPGA", self.device, "  Clock", self.clock)
        return column(
            row(label("Load the chosen core", bold=True), None, self.in_sweeps, self.load_button),
            row(*board, "  Pin file", self.pins, "  JTAG cable", self.cable),
            row("UART", self.baud, "  Build seed", self.build_seed, None),
        )

    def _share_rig(self) -> None:
        self.picker.rig = self.rig if self.in_sweeps.isChecked() else None
        self.picker.changed.emit()

    def _choose(self, item: QTreeWidgetItem) -> None:
        if item.text(0):
            self.picker.board.setCurrentIndex(self.boards.indexOfTopLevelItem(item))


def _list(headings: Sequence[str]) -> QTreeWidget:
    widget = QTreeWidget()
    widget.setRootIsDecorated(False)
    widget.setAlternatingRowColors(True)
    widget.setWordWrap(True)
    widget.setHeaderLabels(headings)
    return widget


def _add(widget: QTreeWidget, cells: Sequence[str]) -> QTreeWidgetItem:
    item = QTreeWidgetItem(widget, cells)
    for index in range(len(cells) - 1):
        widget.resizeColumnToContents(index)
        widget.setColumnWidth(index, widget.columnWidth(index) + 24)
    return item
