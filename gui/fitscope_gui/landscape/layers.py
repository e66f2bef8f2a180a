"""What the landscape is drawn from: the coloured ground with its minima, and the runs on it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QLinearGradient, QPainter, QPen
from PySide6.QtWidgets import QGraphicsItem

# isort: split
import pyqtgraph as pg

from fitscope.arrays import Array
from fitscope.landscape import Chart
from fitscope_gui.core.theme import Colours, faded, theme
from fitscope_gui.plots.layers import Layer
from fitscope_gui.plots.plot import Plot

_UNDEFINED = 255
_STAR = [
    QPointF(r * np.sin(turn * np.pi / 5), -r * np.cos(turn * np.pi / 5))
    for turn, r in enumerate([7.5, 3.3] * 5)
]
_DIAMOND = [QPointF(-3.6, 0), QPointF(0, 3.6), QPointF(3.6, 0), QPointF(0, -3.6)]


def paint_ramp(painter: QPainter, box: QRectF, colours: Colours) -> None:
    """The colours from the lowest loss, on the left, to the highest. They stay paler than any path."""
    ramp = QLinearGradient(box.topLeft(), box.topRight())
    ramp.setColorAt(0.0, faded(colours.series[2], 0.85))
    ramp.setColorAt(0.3, faded(colours.series[4], 0.55))
    ramp.setColorAt(0.65, faded(colours.accent, 0.24))
    ramp.setColorAt(1.0, faded(colours.accent, 0.03))
    painter.fillRect(box, QColor(colours.card))
    painter.fillRect(box, ramp)


def _colour_table(colours: Colours) -> list[int]:
    strip = QImage(_UNDEFINED, 1, QImage.Format.Format_RGB32)
    with QPainter(strip) as painter:
        paint_ramp(painter, QRectF(strip.rect()), colours)
    return [*(strip.pixel(i, 0) for i in range(_UNDEFINED)), 0]


class Ground(Layer):
    """The map and its contours. It is cached, so a run on top of it repaints none of this."""

    def __init__(self, plot: Plot) -> None:
        super().__init__(plot, 1)
        self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self._chart: Chart | None = None
        self._image = QImage()

    def show_chart(self, chart: Chart | None) -> None:
        self._chart = chart
        if chart:
            levels = np.nan_to_num(chart.shade.T[::-1] * (_UNDEFINED - 1), nan=_UNDEFINED)
            cells = np.ascontiguousarray(levels, dtype=np.uint8)
            rows, columns = cells.shape
            image = QImage(cells.data, columns, rows, columns, QImage.Format.Format_Indexed8)
            image.setColorTable(_colour_table(theme.colours))
            self._image = image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
        self.update()

    def paint(self, painter: QPainter, *_: object) -> None:
        if self._chart is None:
            return
        across, down = self.view.pixels(*map(np.array, self._chart.frame.spans))
        box = QRectF(QPointF(across[0], down[1]), QPointF(across[1], down[0]))
        if box.width() > 1.5e4 or box.height() > 1.5e4:
            return  # zoomed so far in that the old chart says nothing
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        painter.fillRect(box, QColor(theme.colours.card))
        painter.fillRect(box, QBrush(faded(theme.colours.faint, 0.6), Qt.BrushStyle.BDiagPattern))
        # The outermost cells are centred on the frame's edge.
        painter.drawImage(box, self._image, QRectF(self._image.rect()).adjusted(0.5, 0.5, -0.5, -0.5))
        painter.setPen(QPen(faded(theme.colours.text, 0.17), 0.8 if self.view.height > 200 else 0.5))
        painter.drawPath(pg.arrayToQPath(*self.view.pixels(*self._chart.contours.T), connect="finite"))


class Marker(NamedTuple):
    x: float
    y: float
    kind: str
    """One of "best", "local", "start" and "head"."""
    colour: str


class Markers(Layer):
    def __init__(self, plot: Plot, depth: float) -> None:
        super().__init__(plot, depth)
        self.markers: Sequence[Marker] = ()

    def show_markers(self, markers: Sequence[Marker]) -> None:
        self.markers = markers
        self.update()

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        card, scale = QColor(theme.colours.card), 1.0 if self.view.height > 200 else 0.8
        for marker in self.markers:
            painter.save()
            painter.translate(*map(float, self.view.pixels(np.array(marker.x), np.array(marker.y))))
            painter.scale(scale, scale)
            colour, is_solid = QColor(marker.colour), marker.kind in ("best", "head")
            painter.setPen(QPen(card, 1.2) if is_solid else QPen(colour, 1.2))
            painter.setBrush(colour if is_solid else card)
            if marker.kind == "best":
                painter.drawPolygon(_STAR)
            elif marker.kind == "local":
                painter.drawPolygon(_DIAMOND)
            else:
                radius = 4.2 if is_solid else 3.2
                painter.drawEllipse(QPointF(), radius, radius)
            painter.restore()


def visible_moves(plot: Plot, x: Array, y: Array) -> tuple[Array, Array]:
    """A path without the steps that stay within a pixel or two, which are most of a slow run."""
    cells = np.stack(plot.view.pixels(x, y)) // 1.5
    keep = np.ones(len(x), dtype=bool)
    keep[1:-1] = (cells[:, 1:-1] != cells[:, :-2]).any(axis=0)
    return x[keep], y[keep]
