"""Choosing the board, the core and the link, and several cores to compare."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import (
    QComboBox,
    QMenu,
    QPushButton,
    QWidget,
)

from boards.cores import find_cores
from crypto_fpga.catalog import algorithms, architectures
from crypto_fpga.hash_function import HashFunction
from host.checker import SIMULATOR
from host.gui.requests import Picked
from host.gui.settings import WindowSettings
from host.gui.widgets import ask_for_file, button, choices, plain_tip, row
from host.measurement import Setup
from host.on_board import Rig
from protocol.errors import CheckerError
from protocol.link import Link

FIRST_CORE = "sha256"
RECENT_CORES = 10
_SIMULATED = "Simulated board"
# What an item of `compared` holds besides its title: its core, and the text that a search reads.
REFERENCE_ROLE = Qt.ItemDataRole.UserRole
SEARCHED_ROLE = REFERENCE_ROLE + 1


def core_title(core: str) -> str:
    """A manifest is named with its folder alone."""
    manifest = _manifest(core)
    if not manifest:
        return core.removesuffix(":basic")
    return "/".join(Path(manifest).parts[-2:]) + core.removeprefix(manifest)


def _manifest(core: str) -> str:
    """The path in a reference to a user's core; empty for one of ours."""
    found = re.match(r"(?is).*?\.toml(?=:|$)", core)
    return found[0] if found else ""


class Picker(QWidget):
    """The top of the window. `compared` lists cores with tick boxes, for sweeps and synthesis."""

    changed = Signal()
    refused = Signal(str)
    _chosen = Signal(str)

    def __init__(self, port: str, results: Path | None):
        super().__init__()
        self.results = results
        # Set by the Board tab, if sweeps are to build and load.
        self.rig: Rig | None = None
        self.board = choices([_SIMULATED], editable=True)
        self.board.setToolTip("Choose a board, or type a serial device or an ftdi:// URL")
        self.board.setMinimumWidth(210)
        if port != SIMULATOR:
            self.board.setEditText(port)
        self.algorithm, self.architecture = choices(list(algorithms())), choices([])
        self.algorithm.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.architecture.setMinimumWidth(130)
        self.link = choices(["default", *Link])
        self.link.setToolTip(
            "The default is classic, or on a board the link that is loaded. "
            "ports is the core alone, with no link"
        )
        self.open_button = button("Open core.toml…", self._ask_for_manifest, "Use your own core")
        self.recent: list[str] = []
        self.recent_menu, recent_button = QMenu(self), QPushButton("Recent")
        recent_button.setMenu(self.recent_menu)
        self.note_use([])
        layout = row("Board", self.board, "  Core", self.algorithm, self.architecture)
        layout.addLayout(row(self.open_button, recent_button, "  Link", self.link))
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)

        self._own_functions: dict[str, HashFunction] = {}
        self._offered: set[str] = set()
        self.compared = QStandardItemModel(self)
        for name in algorithms():
            self._list(name, name, self.compared.rowCount())
        self.algorithm.currentIndexChanged.connect(self._show_architectures)
        self.algorithm.setCurrentText(FIRST_CORE)
        self.compare([FIRST_CORE])
        self.architecture.activated.connect(self._offer_for_comparison)
        for box in (self.board, self.architecture, self.link):
            box.currentTextChanged.connect(self.changed)
        self.compared.itemChanged.connect(self.changed)
        self._chosen.connect(self._choose_and_tick, Qt.ConnectionType.QueuedConnection)

    @property
    def choice(self) -> Picked:
        port = self.board.currentText().strip()
        core = self.algorithm.currentData() or self.algorithm.currentText()
        if not self.algorithm.currentData() and self.architecture.currentIndex() > 0:
            core += f":{self.architecture.currentText()}"
        link = self.link.currentText() if self.link.currentIndex() else None
        if port in ("", _SIMULATED, SIMULATOR):
            return Picked(SIMULATOR, core, link, self.results)
        return Picked(port, core, link, self.results, self.rig and replace(self.rig, port=port))

    @property
    def function(self) -> HashFunction:
        """What the chosen core computes."""
        if reference := self.algorithm.currentData():
            return self._own_functions[reference]
        return algorithms()[self.algorithm.currentText()]

    @property
    def extends(self) -> bool:
        return bool(self.function.output_block_bits)

    def compared_cores(self) -> list[str]:
        return [
            i.data(REFERENCE_ROLE) for i in self._items() if i.checkState() == Qt.CheckState.Checked
        ]

    def compare(self, cores: list[str]) -> None:
        """Tick exactly these, and bring them to the top of the list."""
        # Every view would otherwise work out its command again for each tick.
        self.blockSignals(True)
        for item in self._items():
            item.setCheckState(Qt.CheckState.Unchecked)
        for core in reversed(cores):
            self._tick(core_title(core), core.removesuffix(":basic"))
        self.blockSignals(False)
        self.changed.emit()

    def offer(self, cores: Sequence[str]) -> None:
        """List these too, in place of those that were last offered and are not ticked."""
        for item in self._items():
            if (
                item.data(REFERENCE_ROLE) in self._offered
                and item.checkState() != Qt.CheckState.Checked
            ):
                self.compared.removeRow(item.row())
        listed = {item.data(REFERENCE_ROLE) for item in self._items()}
        new = [core for each in cores if (core := each.removesuffix(":basic")) not in listed]
        self._offered = set(new)
        for core in new:
            self._list(core_title(core), core, self.compared.rowCount())

    def choose(self, core: str) -> None:
        """Make this the core at the top."""
        if _manifest(core):
            self.open_manifest(core)
        else:
            algorithm, _, architecture = core.partition(":")
            self.algorithm.setCurrentText(algorithm)
            self.architecture.setCurrentText(architecture or "basic")

    def note_use(self, cores: Sequence[str]) -> None:
        self.recent = list(dict.fromkeys([*cores, *self.recent]))[:RECENT_CORES]
        self.recent_menu.clear()
        for core in self.recent:
            # One ampersand would mark a shortcut.
            action = self.recent_menu.addAction(core.replace("&", "&&"))
            # Queued, since choosing may rebuild this menu.
            action.triggered.connect(lambda _=False, core=core: self._chosen.emit(core))
        if not self.recent:
            self.recent_menu.addAction("The cores that you use are listed here").setEnabled(False)

    def restore(self, settings: WindowSettings) -> None:
        """Without the cores whose manifests are gone."""

        def exists(core: str) -> bool:
            if manifest := _manifest(core):
                # `Path.exists` raises for a folder that may not be read.
                return os.path.exists(manifest)  # noqa: PTH110
            return core.partition(":")[0] in algorithms()

        if exists(settings.core):
            self.choose(settings.core)
        if settings.compared is not None:
            self.compare(list(filter(exists, settings.compared)))
        self.link.setCurrentText(settings.link)
        self.note_use(list(filter(exists, settings.recent)))

    def offer_ports(self, ports: list[str]) -> None:
        typed = self.board.currentText()
        self.board.clear()
        self.board.addItems([_SIMULATED, *ports])
        self.board.setEditText(typed)

    def follow(self, setup: Setup) -> None:
        """Choose the core that a board runs, if it is one of ours."""
        architecture = setup.core.partition(":")[2]
        known = algorithms().get(setup.algorithm)
        if known and architecture in [each.name for each in architectures(known)]:
            self.algorithm.setCurrentText(setup.algorithm)
            self.architecture.setCurrentText(architecture)
            self.compare([self.choice.core])
        self.link.setCurrentIndex(0)

    def open_manifest(self, path: str) -> None:
        """Offer and tick each core that it describes, and choose the first."""
        try:
            specs = find_cores(path)
        except (CheckerError, OSError) as error:
            self.refused.emit(str(error))
            return
        for spec in specs:
            self._own_functions[spec.reference] = spec.algorithm
            if self.algorithm.findData(spec.reference) < 0:
                is_taken = self.algorithm.findText(spec.name) >= 0
                name = f"{spec.name} ({Path(path).parent.name})" if is_taken else spec.name
                self.algorithm.addItem(name, spec.reference)
        for spec in reversed(specs):
            self.algorithm.setCurrentIndex(self.algorithm.findData(spec.reference))
            self._tick(self.algorithm.currentText(), spec.reference)
        self.note_use([spec.reference for spec in specs])

    def _choose_and_tick(self, core: str) -> None:
        self.choose(core)
        if not _manifest(core):
            self._offer_for_comparison()

    def _ask_for_manifest(self) -> None:
        if path := ask_for_file(self, "Open a core", "Core manifests (*.toml)"):
            self.open_manifest(path)

    def _show_architectures(self) -> None:
        self.architecture.clear()
        is_ours = not self.algorithm.currentData()
        self.architecture.setEnabled(is_ours)
        found = architectures(algorithms()[self.algorithm.currentText()]) if is_ours else []
        for index, each in enumerate(found):
            self.architecture.addItem(each.name)
            self.architecture.setItemData(index, each.summary, Qt.ItemDataRole.ToolTipRole)
        self.changed.emit()

    def _offer_for_comparison(self) -> None:
        self._tick(self.choice.core, self.choice.core)

    def _tick(self, name: str, reference: str) -> None:
        for item in self._items():
            if item.data(REFERENCE_ROLE) == reference:
                name = item.text()
                self.compared.removeRow(item.row())
        self._list(name, reference, 0).setCheckState(Qt.CheckState.Checked)

    def _list(self, name: str, reference: str, position: int) -> QStandardItem:
        item = QStandardItem(name)
        item.setData(reference, REFERENCE_ROLE)
        is_basic = ":" not in name and not _manifest(reference)
        item.setData(f"{name}\n{name}:basic" if is_basic else name, SEARCHED_ROLE)
        item.setCheckable(True)
        item.setToolTip(plain_tip(reference) if _manifest(reference) else "")
        self.compared.insertRow(position, item)
        return item

    def _items(self) -> list[QStandardItem]:
        return [self.compared.item(index) for index in range(self.compared.rowCount())]
