"""The correlation map."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from fitscope.arrays import Array
from fitscope.inference.rounding import near_one
from fitscope_gui.core.theme import faded, theme
from fitscope_gui.plots.painting import paint_density
from fitscope_gui.widgets.basic import tooltip

_LEFT, _TOP, _SMALLEST_CELL, _LARGEST_CELL = 52, 20, 12, 64
_CENTRED = Qt.AlignmentFlag.AlignCenter


def _opacity(correlation: Array | float) -> Array:
    return np.asarray(0.06 + 0.56 * np.abs(correlation))


class CorrelationMap(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(220, 180)
        self.setAccessibleName("Correlation map")
        self.names: Sequence[str] = ()
        self.matrix: Array = np.empty((0, 0))

    def show_matrix(self, names: Sequence[str], matrix: Array) -> None:
        self.names, self.matrix = names, matrix
        self.update()

    @property
    def _side(self) -> float:
        return min(min(self.width() - _LEFT, self.height() - _TOP) / max(len(self.names), 1), _LARGEST_CELL)

    def paintEvent(self, event: QPaintEvent) -> None:
        side, colours = self._side, theme.colours
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            metrics, gap = painter.fontMetrics(), min(1.5, side / 12)
            painter.setPen(QColor(colours.muted))
            for i, name in enumerate(self.names if side >= metrics.height() else ()):
                for box in (
                    QRectF(_LEFT + i * side, 0, side, _TOP),
                    QRectF(0, _TOP + i * side, _LEFT - 4, side),
                ):
                    painter.drawText(
                        box, _CENTRED, metrics.elidedText(name, Qt.TextElideMode.ElideRight, int(box.width()))
                    )
            if side < _SMALLEST_CELL:
                self._paint_as_image(painter)
                return
            for (i, j), value in np.ndenumerate(self.matrix):
                cell = QRectF(_LEFT + j * side, _TOP + i * side, side, side).adjusted(gap, gap, -gap, -gap)
                is_blank = i == j or math.isnan(value)
                hue = colours.accent if value > 0 else colours.of_series(1)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(colours.field) if is_blank else faded(hue, float(_opacity(value))))
                painter.drawRoundedRect(cell, 3 * gap, 3 * gap)
                if not is_blank and side >= metrics.horizontalAdvance("-0.00") + 4:
                    painter.setPen(QColor(colours.text))
                    painter.drawText(cell, _CENTRED, f"{value:.2f}")

    def _paint_as_image(self, painter: QPainter) -> None:
        """Thousands of small cells, drawn one by one, would stall the window."""
        count, colours = len(self.names), theme.colours
        area = QRectF(_LEFT, _TOP, count * self._side, count * self._side)
        matrix = np.where(np.eye(count, dtype=bool), np.nan, self.matrix)
        opacity = 255 * _opacity(matrix)
        for cells, shade, hue in (
            (matrix > 0, opacity, colours.accent),
            (matrix <= 0, opacity, colours.of_series(1)),
            (np.isnan(matrix), 255, colours.field),
        ):
            paint_density(painter, area, np.where(cells, shade, 0).astype(np.uint8, order="C"), QColor(hue))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            i, j = int((event.y() - _TOP) // self._side), int((event.x() - _LEFT) // self._side)
            is_on_cell = min(i, j) >= 0 and max(i, j) < len(self.names)
            text = f"{self.names[i]} and {self.names[j]}: {near_one(self.matrix[i, j])}" if is_on_cell else ""
            QToolTip.showText(event.globalPos(), tooltip(text), self)
            return True
        return super().event(event)
