"""A chart on screen, with its values under the pointer."""

from __future__ import annotations

from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QMouseEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QLabel, QScrollArea

from host.gui.widgets import hover, is_dark
from host.report.hover import Spot, spot_at
from host.results.chart import Chart

if TYPE_CHECKING:
    from host.report.drawing import Picture

SCREEN_DPI = 100
_LEAST_INCHES = 5.5

# One thread, because matplotlib's settings are global.
_painter = ThreadPoolExecutor(1, "figures")


class Canvas(QLabel):
    def __init__(self) -> None:
        super().__init__(alignment=Qt.AlignmentFlag.AlignTop, textFormat=Qt.TextFormat.PlainText)
        self.setMouseTracking(True)
        self.spots: list[Spot] = []

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place = event.position()
        spot = spot_at(self.spots, place.x() / SCREEN_DPI, place.y() / SCREEN_DPI)
        hover(self, place.toPoint(), spot.text if spot else "")


class FigureArea(QScrollArea):
    """Draws a chart in the background, at the size and in the theme of the moment."""

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.picture = Canvas()
        self.setWidget(self.picture)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.chart: Chart | None = None
        self.drawn: Chart | None = None
        self._drawing: tuple[Chart, Future[Picture]] | None = None
        self._is_behind = self._is_unwanted = False
        self._timer = QTimer(self, interval=40)
        self._timer.timeout.connect(self._advance)
        self.starts_at_bottom = False
        self.verticalScrollBar().rangeChanged.connect(self._scroll_to_start)

    def show_chart(self, chart: Chart | None) -> None:
        """The picture stays until the next is ready only if that is a later state of it."""
        if not (chart and self.chart and chart.name == self.chart.name):
            self.picture.setText("Drawing…")
            self.picture.spots, self.drawn, self._is_unwanted = [], None, True
        self.chart, self._is_behind = chart, True
        self._timer.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.size() != self.property("drawn_size"):
            self.setProperty("drawn_size", self.size())
            self.show_chart(self.chart)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.widget():
            self.show_chart(self.chart)

    def _scroll_to_start(self, top: int, bottom: int) -> None:
        if self.starts_at_bottom:
            self.verticalScrollBar().setValue(bottom)

    def _advance(self) -> None:
        if self._drawing and self._drawing[1].done():
            (chart, finished), self._drawing = self._drawing, None
            if not self._is_unwanted:
                self._show(chart, finished.result())
        if self._drawing:
            return
        if self._is_behind and self.chart:
            room = self.maximumViewportSize()
            width = room.width() - self.verticalScrollBar().sizeHint().width()
            inches = max(width / SCREEN_DPI, _LEAST_INCHES), room.height() / SCREEN_DPI
            dpi = SCREEN_DPI * self.devicePixelRatio()
            self._drawing = self.chart, _painter.submit(_draw, self.chart, inches, dpi, is_dark())
        else:
            self._timer.stop()
        self._is_behind = self._is_unwanted = False

    def _show(self, chart: Chart, picture: Picture) -> None:
        pixmap = QPixmap()
        pixmap.loadFromData(picture.data)
        pixmap.setDevicePixelRatio(self.devicePixelRatio())
        self.picture.setPixmap(pixmap)
        self.drawn, self.picture.spots = chart, picture.spots


def _draw(chart: Chart, inches: tuple[float, float], dpi: float, dark: bool) -> Picture:
    from host.report.drawing import DARK, LIGHT, picture

    return picture(chart, "png", DARK if dark else LIGHT, inches, dpi)
