"""Paints paths, bands, dots and density images. It needs only a painter, so any thread can use it."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

# isort: split
import pyqtgraph as pg

from fitscope.arrays import Array
from fitscope.drawing import Viewport, to_axis


def paint_path(painter: QPainter, view: Viewport, pieces: Array) -> None:
    """The view's segments, joined up, in the painter's pen."""
    ends = pieces.reshape(-1, 2).clip(-50, [view.width + 50, view.height + 50])
    joined = np.ones(len(ends), dtype=bool)
    joined[1:-1:2] = (pieces[:-1, 2:] == pieces[1:, :2]).all(axis=1)
    painter.drawPath(pg.arrayToQPath(ends[:, 0], ends[:, 1], joined))


def paint_band(painter: QPainter, view: Viewport, x: Array, low: Array, high: Array, colour: QColor) -> None:
    places = to_axis(x, view.log_x)
    across, top = view.pixels(places, to_axis(high, view.log_y))
    bottom = view.pixels(places, to_axis(low, view.log_y))[1]
    bottom = np.where(np.isnan(bottom) & ~np.isnan(low), np.inf, bottom)  # below a log axis
    known = ~np.isnan(top) & ~np.isnan(bottom)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    for run in np.split(np.arange(len(known)), np.flatnonzero(np.diff(known)) + 1):
        if len(run) and known[run[0]]:
            outline: QPolygonF = pg.functions.create_qpolygonf(2 * len(run))
            corners = pg.functions.ndarray_from_qpolygonf(outline)
            corners[:, 0] = np.append(across[run], across[run[::-1]])
            corners[:, 1] = np.append(top[run], bottom[run[::-1]]).clip(-2, view.height + 2)
            painter.drawPolygon(outline)


def paint_dot(painter: QPainter, centre: QPointF, colour: QColor, size: float, ring: float = 0.0) -> None:
    """Filled, or a ring of that width."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(colour, ring) if ring else QPen(Qt.PenStyle.NoPen))
    painter.setBrush(Qt.BrushStyle.NoBrush if ring else colour)
    painter.drawEllipse(centre, size / 2, size / 2)


def paint_density(painter: QPainter, area: QRectF, opacity: NDArray[np.uint8], colour: QColor) -> None:
    rows, columns = opacity.shape
    image = QImage(opacity.data, columns, rows, columns, QImage.Format.Format_Indexed8)
    image.setColorTable([colour.rgb() & 0xFFFFFF | alpha << 24 for alpha in range(256)])
    painter.drawImage(area, image)
