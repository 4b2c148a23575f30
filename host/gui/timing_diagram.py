"""The link's wires against time."""

from bisect import bisect_right
from math import ceil

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea

from host.gui.widgets import fixed_font, hover, is_dark
from protocol.link import WIRES, Wire

# In pixels.
_NAMES, _RULER, _MAX_LANE, _MAX_CYCLE = 70, 26, 46, 80
_READABLE_CYCLE, _LEAST_CLOCK_CYCLE = 16, 6


class TimingDiagram(QAbstractScrollArea):
    """Cycle 0 is the first `load`, where the counters start. The scroll bar counts in cycles."""

    def __init__(self) -> None:
        super().__init__()
        self.setFont(fixed_font())
        self.viewport().setMouseTracking(True)
        self.placeholder = ""
        self.cycles = self._origin = 0
        self._is_fitted = True
        self.cycle_pixels: float = _READABLE_CYCLE
        self._values: dict[str, list[int]] = {}
        self._changes: dict[str, list[int]] = {}

    def show_wires(self, wires: dict[str, list[int]]) -> None:
        self._values, loads = wires, wires.get("load", [])
        self.cycles, self._origin = len(loads), loads.index(1) if 1 in loads else 0
        self._changes = {
            name: [n for n in range(len(values)) if not n or values[n] != values[n - 1]]
            for name, values in wires.items()
        }
        self.horizontalScrollBar().setValue(0)
        self.fit()

    @property
    def visible_cycles(self) -> float:
        return max(self.viewport().width() - _NAMES, 1) / self.cycle_pixels

    def fit(self) -> None:
        self.zoom(0)

    def zoom(self, factor: float, around: float = 0) -> None:
        """`around` is the share of the width that stays in place."""
        bar = self.horizontalScrollBar()
        anchor = bar.value() + around * self.visible_cycles
        whole = self.visible_cycles * self.cycle_pixels / max(self.cycles, 1)
        self.cycle_pixels = min(max(self.cycle_pixels * factor, whole), _MAX_CYCLE)
        self._is_fitted = self.cycle_pixels <= whole
        bar.setRange(0, max(round(self.cycles - self.visible_cycles), 0))
        bar.setPageStep(int(self.visible_cycles))
        bar.setValue(round(anchor - around * self.visible_cycles))
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.zoom(0 if self._is_fitted else 1)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not event.angleDelta().y():
            return super().wheelEvent(event)
        around = (event.position().x() - _NAMES) / (self.visible_cycles * self.cycle_pixels)
        return self.zoom(1.3 ** (event.angleDelta().y() / 120), max(around, 0))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        across, text = event.position().x() - _NAMES, ""
        cycle = int(across / self.cycle_pixels) + self.horizontalScrollBar().value()
        if across >= 0 and cycle < self.cycles:
            values = (
                f"{w.name} {self._values[w.name][cycle]:0{ceil(w.width / 4)}x}" for w in WIRES
            )
            text = "\n".join([f"Cycle {cycle - self._origin}", *values])
        hover(self.viewport(), event.position().toPoint(), text)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            area = QRectF(self.viewport().rect())
            if not self.cycles:
                painter.setFont(self.parentWidget().font())  # type: ignore[union-attr]
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter, self.placeholder)
                return
            lane = min((area.height() - _RULER) / (len(WIRES) + 1), _MAX_LANE)
            bands = [
                QRectF(0, _RULER + (n + 0.2) * lane, area.width(), 0.6 * lane)
                for n in range(len(WIRES) + 1)
            ]
            for name, band in zip(["clk", *(wire.name for wire in WIRES)], bands):
                painter.drawText(band.adjusted(8, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, name)
            painter.setClipRect(area.adjusted(_NAMES - 1, 0, 0, 0))
            self._paint_ruler(painter, area.height())
            self._paint_clock(painter, bands[0])
            for wire, band in zip(WIRES, bands[1:]):
                self._paint_wire(painter, wire, band)

    def _x(self, cycle: float) -> float:
        return _NAMES + (cycle - self.horizontalScrollBar().value()) * self.cycle_pixels

    def _shown(self) -> range:
        first = self.horizontalScrollBar().value()
        return range(first, min(first + int(self.visible_cycles) + 1, self.cycles))

    def _paint_ruler(self, painter: QPainter, height: float) -> None:
        steps = (unit * 10**power for power in range(9) for unit in (1, 2, 5))
        step = next(each for each in steps if each * self.cycle_pixels > 64)
        ink, shown = self.palette().text().color(), self._shown()
        for cycle in shown[(self._origin - shown.start) % step :: step]:
            painter.setPen(ink)
            painter.drawText(QPointF(self._x(cycle) + 3, _RULER - 9), str(cycle - self._origin))
            painter.setPen(QColor(128, 128, 128, 70))
            painter.drawLine(QLineF(self._x(cycle), 4, self._x(cycle), height))

    def _paint_clock(self, painter: QPainter, band: QRectF) -> None:
        painter.setPen(QColor("gray"))
        if self.cycle_pixels < _LEAST_CLOCK_CYCLE:
            span = QRectF(_NAMES, band.top(), self._x(self.cycles) - _NAMES, band.height())
            painter.fillRect(span, QColor(128, 128, 128, 70))
            return
        edges = ((0, band.bottom()), (0, band.top()), (0.5, band.top()), (0.5, band.bottom()))
        painter.drawPolyline(
            [QPointF(self._x(n + at), y) for n in self._shown() for at, y in edges]
        )

    def _paint_wire(self, painter: QPainter, wire: Wire, band: QRectF) -> None:
        light, dark = ("#0b5fa5", "#6cb6ff") if wire.to_core else ("#c4500a", "#ffa159")
        colour = QColor(dark if is_dark() else light)
        wash = QColor(colour.red(), colour.green(), colour.blue(), 50)
        changes, shown = self._changes[wire.name], self._shown()
        cycle = shown.start
        while cycle < shown.stop:
            following = bisect_right(changes, cycle)
            end = min(changes[following] if following < len(changes) else self.cycles, shown.stop)
            box = QRectF(
                self._x(cycle), band.top(), (end - cycle) * self.cycle_pixels, band.height()
            )
            value = self._values[wire.name][cycle]
            painter.setPen(colour)
            starts_with_edge = following > 1 and changes[following - 1] == cycle
            if starts_with_edge or box.width() < 1:
                painter.drawLine(box.topLeft(), box.bottomLeft())
            if wire.width > 1 or value:
                painter.drawLine(box.topLeft(), box.topRight())
                painter.fillRect(box, wash)
            if wire.width > 1 or not value:
                painter.drawLine(box.bottomLeft(), box.bottomRight())
            if wire.width > 1 and box.width() > painter.fontMetrics().horizontalAdvance("0000") + 2:
                painter.setPen(self.palette().text().color())
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, f"{value:04x}")
            # Changes closer than a pixel are one solid line.
            cycle = max(end, cycle + int(1 / self.cycle_pixels))
