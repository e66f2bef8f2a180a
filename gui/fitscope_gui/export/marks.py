"""Paints the series of a figure, and their keys in its legend."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from fitscope.drawing import Viewport, to_axis
from fitscope.export.picture import Mark, Series
from fitscope_gui.core.theme import LIGHT, faded
from fitscope_gui.plots.layers import dot_size
from fitscope_gui.plots.painting import paint_band, paint_density, paint_dot, paint_path

_WIDTHS = {Mark.THIN: 0.07, Mark.DASHED: 0.1, Mark.LINE: 0.14, Mark.RINGS: 0.07}
"""As fractions of the font's size, so that a figure keeps its look at any scale."""


def paint_series(painter: QPainter, view: Viewport, series: Series, em: float) -> None:
    colour = _colour(series)
    if series.mark is Mark.BAND:
        paint_band(painter, view, series.x, series.y[0], series.y[1], colour)
    elif series.mark in (Mark.DOTS, Mark.RINGS):
        cloud = view.cloud(series.x, series.y)
        if cloud.opacity is not None:
            shade = QColor(LIGHT.muted) if series.hue is None else colour  # paler than the curve
            paint_density(painter, QRectF(0, 0, view.width, view.height), cloud.opacity, shade)
        for place in np.column_stack(view.pixels(cloud.x, cloud.y)).tolist():
            _dot(painter, QPointF(*place), series, colour, em)
    elif len(pieces := view.segments(to_axis(series.x, view.log_x), to_axis(series.y, view.log_y))):
        _take_pen(painter, series, em)
        paint_path(painter, view, pieces)


def paint_key(painter: QPainter, area: QRectF, series: Series, em: float) -> None:
    if series.mark is Mark.BAND:
        painter.fillRect(area, _colour(series))
    elif series.mark in (Mark.DOTS, Mark.RINGS):
        _dot(painter, area.center(), series, _colour(series), em)
    else:
        _take_pen(painter, series, em)
        painter.drawLine(QPointF(area.left(), area.center().y()), QPointF(area.right(), area.center().y()))


def _colour(series: Series) -> QColor:
    return faded(LIGHT.text if series.hue is None else LIGHT.of_series(series.hue), series.opacity)


def _dot(painter: QPainter, at: QPointF, series: Series, colour: QColor, em: float) -> None:
    size = dot_size(len(series.x)) * em / 21
    if series.mark is Mark.RINGS:
        paint_dot(painter, at, colour, size * (0.8 if series.hue is None else 1.7), _WIDTHS[Mark.RINGS] * em)
    else:
        paint_dot(painter, at, colour, size)


def _take_pen(painter: QPainter, series: Series, em: float) -> None:
    pen = QPen(
        _colour(series), _WIDTHS[series.mark] * em, c=Qt.PenCapStyle.FlatCap, j=Qt.PenJoinStyle.RoundJoin
    )
    if series.mark is Mark.DASHED:
        pen.setDashPattern([4, 2])
    painter.setPen(pen)
    painter.setBrush(Qt.BrushStyle.NoBrush)
