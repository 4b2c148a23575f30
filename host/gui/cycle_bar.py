"""Where a message's cycles go."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from host.gui.widgets import (
    hover,
)
from host.measurement import Cycles
from host.results.split import SPLIT, split_cycles

_BAR_PIXELS = 24


class CycleBar(QWidget):
    """A message's cycles as one bar, with a key below it."""

    def __init__(self) -> None:
        super().__init__(minimumHeight=52, mouseTracking=True)
        self.parts: list[tuple[str, str, int]] = []

    def show_cycles(self, cycles: Cycles | None) -> None:
        parts = zip(SPLIT.items(), split_cycles(cycles)) if cycles else ()
        self.parts = [(name, colour, count) for (name, colour), count in parts if count]
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        total, text = sum(count for *_, count in self.parts), ""
        cycle = event.position().x() / self.width() * total
        for name, _, count in self.parts:
            if 0 <= cycle < count and event.position().y() <= _BAR_PIXELS:
                text = f"{name}: {count} of {total} cycles, {count / total:.0%}"
            cycle -= count
        hover(self, event.position().toPoint(), text)

    def paintEvent(self, event: QPaintEvent) -> None:
        total = sum(count for *_, count in self.parts)
        with QPainter(self) as painter:
            painter.setOpacity(1 if self.isEnabled() else 0.25)
            bar = key = 0.0
            for name, colour, count in self.parts:
                width, text = (self.width() - 1) * count / total, f"{name} {count}"
                painter.setBrush(QColor(colour))
                painter.drawRects([QRectF(bar, 0, width, _BAR_PIXELS), QRectF(key, 34, 12, 12)])
                painter.drawText(QRectF(key + 18, 30, 300, 20), Qt.AlignmentFlag.AlignVCenter, text)
                bar += width
                key += painter.fontMetrics().horizontalAdvance(text) + 42
