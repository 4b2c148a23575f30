"""Small pieces that every view uses. A user's text is never taken for markup."""

from collections.abc import Callable, Sequence
from html import escape
from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QComboBox,
    QFileDialog,
    QLabel,
    QLayout,
    QPushButton,
    QToolTip,
    QWidget,
)

Item = QWidget | QLayout | str | None


def row(*items: Item, grow: QWidget | QLayout | None = None) -> QBoxLayout:
    """Side by side. A string is a label and `None` is slack; `grow` takes the spare room."""
    return _box(QBoxLayout.Direction.LeftToRight, items, grow)


def column(*items: Item, grow: QWidget | QLayout | None = None) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, items, grow)


def panel(layout: QLayout, width: int | None = None) -> QWidget:
    widget = QWidget()
    layout.setContentsMargins(0, 0, 0, 0)
    widget.setLayout(layout)
    if width:
        widget.setFixedWidth(width)
    return widget


def label(text: str = "", wrap: bool = False, bold: bool = False, fixed: bool = False) -> QLabel:
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    font = fixed_font() if fixed else QFont()
    font.setBold(bold)
    widget.setFont(font)
    return widget


def button(text: str, action: Callable[[], object], tip: str = "") -> QPushButton:
    widget = QPushButton(text)
    widget.setToolTip(tip)
    widget.clicked.connect(lambda: action())
    return widget


def choices(items: Sequence[str], editable: bool = False) -> QComboBox:
    widget = QComboBox(editable=editable, insertPolicy=QComboBox.InsertPolicy.NoInsert)
    widget.addItems(items)
    return widget


def fixed_font() -> QFont:
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setPointSizeF(QApplication.font().pointSizeF())
    return font


def set_theme(dark: bool) -> None:
    role = QPalette.ColorRole
    palette = QPalette(QColor("#3a3a3a" if dark else "#efefef"))
    for each, (in_light, in_dark) in {
        role.Window: ("#f3f3f3", "#303030"),
        role.Base: ("white", "#242424"),
        role.AlternateBase: ("#f4f6f8", "#2c2c2c"),
        role.PlaceholderText: ("#767676", "#a0a0a0"),
        role.Highlight: ("#0b5fa5", "#2f74b5"),
        role.HighlightedText: ("white", "white"),
        role.ToolTipBase: ("#ffffe8", "#484848"),
        role.ToolTipText: ("black", "white"),
    }.items():
        palette.setColor(each, QColor(in_dark if dark else in_light))
    for each in (role.Text, role.ButtonText, role.WindowText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor("#909090"))
    palette.setColor(QPalette.ColorGroup.Disabled, role.Base, palette.color(role.Window))
    QApplication.setPalette(palette)
    QToolTip.setPalette(palette)


def is_dark() -> bool:
    return QApplication.palette().color(QPalette.ColorRole.Window).lightness() < 128


def verdict_colour(good: bool) -> QColor:
    light, dark = ("#0a6b3d", "#5fdc9a") if good else ("#b3261e", "#ff9d94")
    return QColor(dark if is_dark() else light)


class VerdictLabel(QLabel):
    """Text that is green for good news and red for bad, in either theme."""

    def __init__(self, wrap: bool = False):
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.good: bool | None = None

    def say(self, text: str, good: bool | None = None) -> None:
        self.good = good
        self.setText(text)
        palette = QPalette()
        if good is not None:
            # Not when disabled: a verdict on other settings is grey.
            for group in (QPalette.ColorGroup.Active, QPalette.ColorGroup.Inactive):
                palette.setColor(group, QPalette.ColorRole.WindowText, verdict_colour(good))
        self.setPalette(palette)


def plain_tip(text: str) -> str:
    """Qt would take a tool tip that looks like HTML for it."""
    return f'<p style="white-space: pre">{escape(text)}</p>'


def hover(widget: QWidget, place: QPoint, text: str) -> None:
    """Show the values under the pointer at once, or with no text hide them."""
    QToolTip.showText(widget.mapToGlobal(place), text and plain_tip(text), widget)


def ask_for_file(parent: QWidget, title: str, kinds: str = "") -> str:
    return QFileDialog.getOpenFileName(parent, title, filter=kinds)[0]


def ask_where_to_save(parent: QWidget, name: str, kinds: dict[str, str]) -> Path | None:
    """`kinds` describes each suffix. The dialog adds the chosen one, then asks before replacing."""
    filters = {f"{kind} (*{suffix})": suffix for suffix, kind in kinds.items()}
    dialog = QFileDialog(parent, "Save", acceptMode=QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(filters))
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(filters[chosen]))
    dialog.selectFile(name)
    return Path(dialog.selectedFiles()[0]) if dialog.exec() else None


def _box(
    direction: QBoxLayout.Direction, items: Sequence[Item], grow: QWidget | QLayout | None
) -> QBoxLayout:
    box = QBoxLayout(direction)
    for item in items:
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item, item is grow)
        else:
            box.addWidget(label(item) if isinstance(item, str) else item, item is grow)
    return box
