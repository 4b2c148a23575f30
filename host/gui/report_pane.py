"""A report's figures and sortable tables, one at a time. An answer has both."""

import textwrap
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QComboBox, QSplitter, QStackedWidget, QTableView, QWidget

from host.gui import tasks
from host.gui.figure_area import FigureArea
from host.gui.view import View
from host.gui.widgets import (
    ask_where_to_save,
    choices,
    column,
    label,
    panel,
    plain_tip,
    row,
)
from host.report import Report
from host.results.chart import Chart
from host.results.table import Table

_DOCUMENTS = {".html": "Web page", ".md": "Markdown", ".tex": "LaTeX document"}
_FRAGMENT = {".tex": "LaTeX to input into a paper"}
_DATA = {".csv": "CSV", ".json": "JSON"}
_IMAGES = {".png": "PNG image", ".svg": "SVG drawing", ".pdf": "PDF drawing"}
_HEADING_CHARACTERS = 7
# From this width on, an answer's table stands beside its figure, and not above it.
_WIDE_PIXELS = 1180
# Of 1000, for the table.
_SHARE_ABOVE, _SHARE_BESIDE = 380, 500
_MAX_COLUMN_PIXELS, _COLUMN_GAP_PIXELS = 420, 22


def _kind(part: Chart | Table) -> str:
    return "Figure" if isinstance(part, Chart) else "Answer" if part.is_answer else "Table"


class TableModel(QAbstractTableModel):
    """Formats only the cells on screen, so a table's length costs nothing."""

    def __init__(self, table: Table, parent: QWidget):
        super().__init__(parent)
        self.table, self.rows = table, table.shown_rows
        self.shown, self.note = table.condensed()

    def rowCount(self, parent: Any = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Any = None) -> int:
        return len(self.shown)

    def data(self, index: QModelIndex | Any, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        shape, first = self.table.columns[self.shown[index.column()]], self.table.columns[0]
        if role == Qt.ItemDataRole.DisplayRole:
            return shape.format(self.rows[index.row()].get(shape.key))
        if role == Qt.ItemDataRole.ToolTipRole:
            row = self.rows[index.row()]
            whose, value = first.format(row.get(first.key)), row.get(shape.key)
            exact = "unknown" if value is None else shape._replace(digits=None).format(value)
            return plain_tip(textwrap.fill(f"{whose}, {shape.heading}: {exact}", 100))
        if role == Qt.ItemDataRole.TextAlignmentRole and shape.kind != "text":
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role != Qt.ItemDataRole.DisplayRole or orientation != Qt.Orientation.Horizontal:
            return None
        heading = self.table.columns[self.shown[section]].heading
        return textwrap.fill(heading, _HEADING_CHARACTERS, break_long_words=False)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        """By value, with unknowns last."""
        if not 0 <= column < len(self.shown):
            return
        key = self.table.columns[self.shown[column]].key
        known = [each for each in self.rows if each.get(key) is not None]
        known.sort(key=lambda each: each[key], reverse=order == Qt.SortOrder.DescendingOrder)
        self.layoutAboutToBeChanged.emit()
        self.rows = known + [each for each in self.rows if each.get(key) is None]
        self.layoutChanged.emit()


class ReportPane(QWidget):
    """Exports run as jobs of `view`."""

    shown_changed = Signal()

    def __init__(self, view: View, placeholder: str):
        super().__init__()
        self.view, self.report = view, Report([], [])
        self._last: tuple[type, str] = (Table, "")
        self.parts = choices([])
        self.parts.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.parts.setMaxVisibleItems(24)
        self.figure, self.note = FigureArea(), label(wrap=True)
        self.table = QTableView(sortingEnabled=True, wordWrap=False)
        self.table.setAlternatingRowColors(True)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.table.horizontalHeader().setResizeContentsPrecision(40)
        self.table.horizontalHeader().setMaximumSectionSize(_MAX_COLUMN_PIXELS)
        self.placeholder = label(placeholder, wrap=True)
        self.placeholder.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.answer = label(wrap=True, bold=True)
        self._rows = panel(column(self.table, self.note, grow=self.table))
        self._both = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._both.addWidget(self._rows)
        self._both.addWidget(self.figure)
        self._both.setSizes([_SHARE_ABOVE, 1000 - _SHARE_ABOVE])
        self.pages = QStackedWidget()
        for page in (self.placeholder, panel(column(self.answer, self._both, grow=self._both))):
            self.pages.addWidget(page)
        self.export_button = view.starter("Export this…", self._export_shown)
        self.export_all_button = view.starter("Export all…", self._export_all)
        self._top = panel(
            row("Show", self.parts, self.export_button, self.export_all_button, grow=self.parts)
        )
        self._top.setEnabled(False)
        layout = column(self._top, self.pages, grow=self.pages)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        self.parts.currentIndexChanged.connect(self._show_part)

    @property
    def shown(self) -> Chart | Table | None:
        parts = self._all_parts()
        return parts[self.parts.currentIndex()] if parts else None

    def show_report(self, report: Report, first: str = "") -> None:
        """Go to the part whose name starts with `first`, or else stay with the last one shown."""
        self.report = report
        parts = self._all_parts()
        titles = [f"{_kind(each)}: {each.title}" for each in parts]
        keys = [(type(each), each.name) for each in parts]
        wanted = [
            index for index, each in enumerate(parts) if first and each.name.startswith(first)
        ]
        self.parts.blockSignals(True)
        if titles != [self.parts.itemText(index) for index in range(self.parts.count())]:
            self.parts.clear()
            self.parts.addItems(titles)
        if wanted:
            self.parts.setCurrentIndex(wanted[0])
        elif self._last in keys:
            self.parts.setCurrentIndex(keys.index(self._last))
        self.parts.blockSignals(False)
        self._top.setEnabled(bool(parts))
        self._show_part()

    def resizeEvent(self, event: QResizeEvent) -> None:
        is_wide = self.width() >= _WIDE_PIXELS
        orientation = Qt.Orientation.Horizontal if is_wide else Qt.Orientation.Vertical
        if orientation != self._both.orientation():
            share = _SHARE_BESIDE if is_wide else _SHARE_ABOVE
            self._both.setOrientation(orientation)
            self._both.setSizes([share, 1000 - share])

    def _all_parts(self) -> Sequence[Chart | Table]:
        tables = self.report.tables
        answers = [each for each in tables if each.is_answer]
        return [*answers, *self.report.charts, *(each for each in tables if not each.is_answer)]

    def _show_part(self) -> None:
        part = self.shown
        if part:
            self._last = type(part), part.name
        chart, answer = part if isinstance(part, Chart) else None, ""
        if isinstance(part, Table) and part.is_answer:
            chart = next((each for each in self.report.charts if each.name == part.name), None)
            # The table has said both.
            chart = chart and replace(chart, title="", note=f"{chart.note.partition('. ')[0]}.")
            answer = " ".join(part.headlines)
        self.pages.setCurrentIndex(0 if part is None else 1)
        self.answer.setText(answer)
        self.answer.setVisible(bool(answer))
        self._rows.setVisible(isinstance(part, Table))
        self.figure.setVisible(chart is not None)
        # The best cores are at the bottom of an answer's figure.
        self.figure.starts_at_bottom = bool(answer)
        self.figure.show_chart(chart)
        if isinstance(part, Table):
            self._show_table(part)
        self.shown_changed.emit()

    def _show_table(self, table: Table) -> None:
        """A later state of the same table keeps its order."""
        old, model = self.table.model(), TableModel(table, self)
        header = self.table.horizontalHeader()
        if isinstance(old, TableModel) and (old.table.name, old.shown) == (table.name, model.shown):
            model.sort(header.sortIndicatorSection(), header.sortIndicatorOrder())
        else:
            header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.table.setModel(model)
        for index in range(model.columnCount()):
            # Qt's own width would leave room for a sorting arrow in every heading.
            heading = model.headerData(
                index, Qt.Orientation.Horizontal, Qt.ItemDataRole.DisplayRole
            )
            heading_pixels = header.fontMetrics().size(0, heading).width()
            pixels = max(
                heading_pixels + _COLUMN_GAP_PIXELS, self.table.sizeHintForColumn(index) + 8
            )
            header.resizeSection(index, pixels)
        self.note.setText(f"Rows: {len(model.rows)}. {model.note}")
        if old:
            old.deleteLater()

    def _export_shown(self) -> None:
        part = self.shown
        if isinstance(part, Chart):
            self._export(Report([], [part]), part.name, _IMAGES | _FRAGMENT, fragments=True)
        elif part:
            self._export(
                Report([part], []), part.name, _DATA | _DOCUMENTS | _FRAGMENT, fragments=True
            )

    def _export_all(self) -> None:
        tables = [each for each in self.report.tables if each.name != "literature"]
        self._export(Report(tables, self.report.charts), "report", _DOCUMENTS | _DATA)

    def _export(
        self, report: Report, name: str, kinds: dict[str, str], fragments: bool = False
    ) -> None:
        if path := ask_where_to_save(self, name, kinds):
            self.view.start(tasks.export, report, path, self.view.picker.results, fragments)
