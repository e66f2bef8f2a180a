"""An axis for numbers of any magnitude, logarithms or dates."""

import html
from typing import Any

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPen
from PySide6.QtWidgets import QApplication, QGraphicsItem, QStyleOptionGraphicsItem

# isort: split
import pyqtgraph as pg

from fitscope.data import Column, Kind
from fitscope_gui.plots.ticks import tick_places, tick_texts

_CALENDAR = (-3e10, 2e11)
"""Seconds from 1970 within which dates can be named."""
_HALF_LINE = 8
_CLOSEST = 9.5
"""Pixels between two numbers of an upright axis, below which their digits touch."""


class Axis(pg.DateAxisItem):
    picture: tuple[list[QLineF], list[tuple[QRectF, Any, str]]] | None
    """The grid and the numbers. pyqtgraph clears it whenever the axis changes."""

    def __init__(self, side: str) -> None:
        self._dates: Column | None = None
        self._title, self._colour = "", "#000000"
        self.whole_numbers = False
        self._bounds: QRectF | None = None
        self._grid_pen = QPen()
        super().__init__(orientation=side, utcOffset=0)
        self.enableAutoSIPrefix(False)
        font = QApplication.font()
        font.setPointSizeF(font.pointSizeF() * 0.9)
        self.setStyle(tickLength=0, tickTextOffset=6, tickFont=font, maxTickLevel=0, tickAlpha=255)
        self.setStyle(hideOverlappingLabels=False)
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemUsesExtendedStyleOption)

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, _: object = None) -> None:
        """A live frame exposes the grid alone, which is then a single call."""
        if self.picture is None:
            _, grid, numbers = self.generateDrawSpecs(painter) or (None, [], [])
            self.picture = [QLineF(start, end) for _, start, end in grid], numbers
        grid, numbers = self.picture
        painter.setPen(self._grid_pen)
        painter.drawLines(grid)
        exposed = option.exposedRect
        if numbers := [number for number in numbers if exposed.intersects(number[0].adjusted(0, -3, 0, 3))]:
            painter.setFont(self.style["tickFont"])
            painter.setPen(self._colour)
            for area, flags, text in numbers:
                painter.drawText(area, int(flags), text)

    def linkToView(self, view: pg.ViewBox) -> None:
        pg.AxisItem.linkToView(self, view)  # the date axis would limit the view to the calendar
        for part in (self, view):
            part.geometryChanged.connect(self._forget_bounds)

    def boundingRect(self) -> QRectF:
        """Remembered, since Qt asks several times in each frame."""
        if self._bounds is None:
            self._bounds = super().boundingRect()
        return self._bounds

    def _forget_bounds(self) -> None:
        self.prepareGeometryChange()
        self._bounds = self.picture = None

    def set_title(self, title: str) -> None:
        if title != self._title:
            self._title = title
            self._relabel()

    def set_colours(self, text: str, grid: str) -> None:
        self._colour = text
        self._grid_pen = pg.mkPen(grid)
        self._relabel()

    def set_column(self, column: Column | None) -> None:
        """Shows dates if the column holds them."""
        self._dates = column if column is not None and column.kind is Kind.DATE else None
        self.picture = None
        self.update()

    def _relabel(self) -> None:
        self.setLabel(self._title_that_fits(), color=self._colour)
        super().resizeEvent()  # the only place where pyqtgraph centres the title

    def _title_that_fits(self) -> str:
        """It loses its middle, since the unit stands at the end."""
        length = self.width() if self.orientation == "bottom" else self.height()
        metrics = QFontMetricsF(self.label.font())
        return html.escape(metrics.elidedText(self._title, Qt.TextElideMode.ElideMiddle, max(length, 80)))

    def resizeEvent(self, event: object = None) -> None:
        if event is not None and self._title and self._title_that_fits() != self.labelText:
            self._relabel()
        super().resizeEvent(event)

    def _shows_dates(self) -> bool:
        if self._dates is None or self.logMode:
            return False
        low, high = self._dates.to_seconds(np.array(self.range))
        return bool(_CALENDAR[0] < low and high < _CALENDAR[1])

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[Any, list[float]]]:
        if self._dates and self._shows_dates():
            levels = super().tickValues(*self._dates.to_seconds(np.array([low, high])), size)
            return [(gap, list(self._dates.from_seconds(np.array(at)))) for gap, at in levels]
        room = max(3.3, size / (85 if self.orientation == "bottom" else 42))
        gap, ticks = tick_places(low, high, room, self.logMode, self.whole_numbers)
        # A number at the very end of an axis is not drawn, and a short axis has none to spare.
        inset = (high - low) * min(_HALF_LINE / max(size, 1), 0.25)
        if self.orientation == "bottom":
            return [(gap, ticks)]
        ticks = [tick for tick in ticks if low + inset <= tick <= high - inset]
        if len(ticks) < 2:
            gap, ticks = tick_places(low + inset, high - inset, room, self.logMode, self.whole_numbers)
        is_crowded = len(ticks) > 2 and (ticks[1] - ticks[0]) / (high - low) * size < _CLOSEST
        return [(gap, ticks[::2] if is_crowded else ticks)]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self._dates and self._shows_dates():
            seconds = self._dates.to_seconds(np.array(values)).round(3)
            return list(super().tickStrings(seconds.tolist(), scale, spacing))
        return tick_texts(values, spacing, self.logMode)
