"""The list in which cores are found and ticked."""

import re
from contextlib import suppress

from PySide6.QtCore import QSortFilterProxyModel
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import (
    QAbstractItemView,
    QLineEdit,
    QListView,
    QWidget,
)

from boards.cores import find_cores, is_pattern
from host.gui.picker import REFERENCE_ROLE, SEARCHED_ROLE, Picker, core_title
from host.gui.widgets import button, column, row
from host.results.published import kobayashi
from protocol.errors import CheckerError


class CoreList(QWidget):
    """A view of the picker's cores to compare."""

    def __init__(self, picker: Picker):
        super().__init__()
        self.picker = picker
        self.shown = shown = QSortFilterProxyModel(self, filterRole=SEARCHED_ROLE)
        shown.setSourceModel(picker.compared)
        self.search = QLineEdit(
            placeholderText="Find a core, or shake128:*", clearButtonEnabled=True
        )
        self.search.textChanged.connect(self._find)
        self.search.returnPressed.connect(self.tick_found)
        self.cores = QListView()
        self.cores.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.cores.setModel(shown)
        # Tick boxes are outlined in a shade of this colour, which would vanish in the dark theme.
        outline = QPalette()
        outline.setColor(QPalette.ColorRole.Window, QColor("#b8b8b8"))
        self.cores.setPalette(outline)
        self.cores.setToolTip("An architecture or a core.toml chosen at the top joins this list")
        nine = button("The paper's nine", lambda: picker.compare(list(kobayashi())))
        found = button("Found", self.tick_found, "Tick the cores that the search has found")
        buttons = row(found, nine, button("None", lambda: picker.compare([])))
        layout = column(self.search, self.cores, buttons, grow=self.cores)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)

    def tick_found(self) -> None:
        if not self.search.text().strip():
            return
        rows = range(self.shown.rowCount())
        found = [self.shown.index(each, 0).data(REFERENCE_ROLE) for each in rows]
        self.picker.compare(list(dict.fromkeys([*found, *self.picker.compared_cores()])))

    def _find(self, typed: str) -> None:
        """Any part of a name, or a pattern. Architectures join the list while they are found."""
        typed, cores = typed.strip(), []
        with suppress(CheckerError, OSError):
            if is_pattern(typed) or ":" in typed:
                pattern = typed if "*" in typed else f"{typed}*"
                cores = [each.reference for each in find_cores(pattern)]
        self.picker.offer(cores)
        if "/" in typed and cores:
            wanted = "|".join(re.escape(core_title(each)) for each in cores)
        else:
            wanted = ".*".join(map(re.escape, typed.split("*")))
        self.shown.setFilterRegularExpression(
            f"(?im)^({wanted})$" if "*" in typed else f"(?i){wanted}"
        )
