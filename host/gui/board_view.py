"""The Board tab: the attached boards, the connection and the self-test."""

from collections.abc import Sequence

from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from host.checker import SIMULATOR
from host.doctor import Finding, Verdict
from host.gui import tasks
from host.gui.picker import Picker
from host.gui.requests import command
from host.gui.view import View
from host.gui.widgets import column, label, row, verdict_colour
from host.gui.worker import Ended
from host.measurement import Setup

_SIGNS = {Verdict.OK: "✓ ok", Verdict.NOTE: "• note", Verdict.FAILED: "✗ failed"}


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
        self.fill(column(boards, self.boards, test, self.findings, grow=self.findings))
        self._verdicts: list[Verdict] = []
        self.receive([])

    def command(self) -> str:
        return command("doctor", port=self.picker.choice.port_option)

    def find_boards(self) -> None:
        self.start(tasks.find_boards)

    def identify(self) -> None:
        self.start(tasks.connect, self.picker.choice, board=True)

    def test(self) -> None:
        if self.start(tasks.self_test, self.picker.choice, board=True):
            self.findings.clear()

    def receive(self, news: object) -> None:
        if isinstance(news, list):
            self.picker.offer_ports([each.port for each in news])
            self.boards.clear()
            _add(self.boards, [SIMULATOR, "The same gateware under Verilator", ""])
            for each in news:
                _add(self.boards, [each.port, each.description, each.problem or ""])
            if not news:
                _add(self.boards, ["", "No board is attached by USB", ""]).setDisabled(True)
        elif isinstance(news, Finding):
            self._verdicts.append(news.verdict)
            item = _add(self.findings, [news.check, _SIGNS[news.verdict], news.detail])
            if news.verdict is not Verdict.NOTE:
                item.setForeground(1, verdict_colour(news.verdict is Verdict.OK))
        elif isinstance(news, Setup) and self.picker.choice.port != SIMULATOR:
            self.picker.follow(news)

    def finished(self, ended: Ended) -> None:
        if self._verdicts and ended == Ended():
            passed = Verdict.FAILED not in self._verdicts
            self.message.say(f"The self-test {'passed' if passed else 'failed'}.", passed)
        self._verdicts.clear()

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
