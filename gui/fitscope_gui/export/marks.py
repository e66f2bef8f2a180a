"""Paints the series of a figure, and their keys in its legend."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPaintEngine, QPainter, QPen, QPolygonF

from fitscope.arrays import Array
from fitscope.drawing import Viewport, to_axis
from fitscope.export.picture import Mark, Series
from fitscope_gui.core.theme import LIGHT, faded
from fitscope_gui.plots.layers import dot_size
from fitscope_gui.plots.painting import paint_band, paint_density, paint_dot, paint_path

_WIDTHS = {Mark.THIN: 0.07, Mark.DASHED: 0.1, Mark.LINE: 0.14, Mark.RINGS: 0.07}
"""As fractions of the font's size, so that a figure keeps its look at any scale."""
_PART = 100
"""How many points or segments are painted in one call."""


def paint_series(painter: QPainter, view: Viewport, series: Series, em: float) -> None:
    colour = _colour(series)
    if series.mark is Mark.BAND:
        paint_band(painter, view, series.x, series.y[0], series.y[1], colour)
    elif series.mark in (Mark.DOTS, Mark.RINGS):
        cloud = view.cloud(series.x, series.y)
        if cloud.opacity is not None:
            shade = QColor(LIGHT.muted) if series.hue is None else colour  # paler than the curve
            paint_density(painter, QRectF(0, 0, view.width, view.height), cloud.opacity, shade)
        _dots(painter, list(map(QPointF, *view.pixels(cloud.x, cloud.y))), series, em)
    elif len(pieces := view.segments(to_axis(series.x, view.log_x), to_axis(series.y, view.log_y))):
        _take_pen(painter, series, em)
        for part in _parts(painter, pieces):
            paint_path(painter, view, part)


def _parts(painter: QPainter, pieces: Array) -> list[Array]:
    """On an image Qt antialiases a long path slowly, holding the GIL. An opaque one can be cut up unseen."""
    pen = painter.pen()
    if (
        pen.isSolid()
        and pen.color().alpha() == 255
        and painter.paintEngine().type() == QPaintEngine.Type.Raster
    ):
        return [pieces[first : first + _PART + 1] for first in range(0, len(pieces), _PART)]
    return [pieces]


def paint_key(painter: QPainter, area: QRectF, series: Series, em: float) -> None:
    if series.mark is Mark.BAND:
        painter.fillRect(area, _colour(series))
    elif series.mark in (Mark.DOTS, Mark.RINGS):
        _dots(painter, [area.center()], series, em)
    else:
        _take_pen(painter, series, em)
        painter.drawLine(QPointF(area.left(), area.center().y()), QPointF(area.right(), area.center().y()))


def _colour(series: Series) -> QColor:
    return faded(LIGHT.text if series.hue is None else LIGHT.of_series(series.hue), series.opacity)


def _dots(painter: QPainter, places: list[QPointF], series: Series, em: float) -> None:
    size, colour = dot_size(len(series.x)) * em / 21, _colour(series)
    if series.mark is Mark.RINGS:
        for at in places:
            paint_dot(
                painter, at, colour, size * (0.8 if series.hue is None else 1.7), _WIDTHS[Mark.RINGS] * em
            )
        return
    # In a PDF a round pen's point takes a tenth of a circle's text, which Qt compresses holding the GIL.
    painter.setPen(QPen(colour, size, c=Qt.PenCapStyle.RoundCap))
    for first in range(0, len(places), _PART):
        painter.drawPoints(QPolygonF(places[first : first + _PART]))


def _take_pen(painter: QPainter, series: Series, em: float) -> None:
    pen = QPen(
        _colour(series), _WIDTHS[series.mark] * em, c=Qt.PenCapStyle.FlatCap, j=Qt.PenJoinStyle.RoundJoin
    )
    if series.mark is Mark.DASHED:
        pen.setDashPattern([4, 2])
    painter.setPen(pen)
    painter.setBrush(Qt.BrushStyle.NoBrush)
