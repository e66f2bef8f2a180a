"""Lays a figure out on white paper: panels, axes and a legend. Its unit is 1/96 of an inch."""

import re
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from fitscope.export.picture import Panel, Picture, Scale, Series, place_legend
from fitscope.project.figure_style import FigureStyle, LegendPlace
from fitscope_gui.export.lettering import Lettering
from fitscope_gui.export.marks import paint_key, paint_series
from fitscope_gui.plots.ticks import RAISED, tick_places, tick_texts

UNITS_PER_INCH = 96
_BELOW_SHARE = 0.24
_MOST_STRETCH = 1.6
"""How far the y axis may grow to clear the legend, before that moves beside the plot."""
_LINE, _KEY, _INSET = 1.35, 2.2, 0.8
"""In ems: the pitch of the legend's lines, the room for a key, and the legend's distance from the frame."""


def size_of(style: FigureStyle) -> QSizeF:
    return QSizeF(style.width, style.height) * (UNITS_PER_INCH / 25.4)


class _Tick(NamedTuple):
    fraction: float
    text: str


class Sheet:
    def __init__(self, painter: QPainter, style: FigureStyle) -> None:
        self._painter, self._style, self._size = painter, style, size_of(style)
        self._em = style.font_size * UNITS_PER_INCH / 72
        self._letters = Lettering(self._em)

    def paint(self, picture: Picture) -> None:
        painter, em, style = self._painter, self._em, self._style
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.LosslessImageRendering)
        painter.fillRect(QRectF(QPointF(), self._size), QColor("white"))
        heading, main, below = picture.heading or style.title, picture.main, picture.below
        upper, lower = self._areas(picture, bool(heading))
        entries = self._entries(picture, upper)
        legend = self._legend_size(entries)
        place = style.legend
        if entries and place is LegendPlace.AUTO:
            room = legend + QSizeF(_INSET, _INSET) * 1.5 * em
            shares = room.width() / upper.width(), room.height() / upper.height()
            place, main = place_legend(main, *shares, 1.0 if style.zoomed else _MOST_STRETCH)
        left = self._left_margin([(main, upper), *([(below, lower)] if below else [])])
        beside = min(legend.width() + 0.5 * em, upper.width() / 2) * (place is LegendPlace.BESIDE)
        for area in (upper, lower):
            area.setLeft(left)
            area.setWidth(max(area.width() - beside, em))
        self._paint_panel(main, upper, has_x_numbers=below is None or below.x is not main.x)
        if below:
            self._paint_panel(below, lower, has_x_numbers=True)
        self._paint_legend(entries, legend, place, upper)
        heading = self._letters.shortened(heading, upper.width())
        self._letters.write(painter, heading, QPointF(upper.left(), upper.top() - em), anchor=0)

    def _areas(self, picture: Picture, has_heading: bool) -> tuple[QRectF, QRectF]:
        """The frames of the two panels, with a left edge that is yet to be fitted to the numbers."""
        em, below = self._em, picture.below
        whole = QRectF(QPointF(), self._size).adjusted(
            4 * em, (2 if has_heading else 0.7) * em, -em, -3.2 * em
        )
        whole.setSize(whole.size().expandedTo(QSizeF(2 * em, 5 * em)))
        gap = 0.0 if below is None else 0.5 * em if below.x is picture.main.x else 3.4 * em
        height = 0.0 if below is None else _BELOW_SHARE * (whole.height() - gap)
        return whole.adjusted(0, 0, 0, -height - gap), whole.adjusted(0, whole.height() - height, 0, 0)

    def _left_margin(self, panels: list[tuple[Panel, QRectF]]) -> float:
        ticks = (tick for panel, area in panels for tick in self._y_ticks(panel.y, area))
        widest = max((self._letters.width(tick.text) for tick in ticks), default=0.0)
        return min(widest + 2.4 * self._em, self._size.width() / 2)

    def _y_ticks(self, scale: Scale, area: QRectF) -> list[_Tick]:
        return _ticks(scale, max(2.8, area.height() / (3.2 * self._em)))

    def _x_ticks(self, scale: Scale, area: QRectF) -> list[_Tick]:
        """As many as have room for their numbers."""
        for pitch in (5, 7, 10, 14, 20):
            ticks = _ticks(scale, max(2.0, area.width() / (pitch * self._em)))
            widest = max((self._letters.width(tick.text) for tick in ticks), default=0.0)
            if len(ticks) * (widest + self._em) < area.width():
                break
        return ticks

    def _paint_panel(self, panel: Panel, area: QRectF, *, has_x_numbers: bool) -> None:
        painter, em = self._painter, self._em
        painter.save()
        painter.setClipRect(area)
        painter.translate(area.topLeft())
        for series in sorted(panel.series, key=lambda series: (series.mark.value, -(series.hue or 0))):
            paint_series(painter, panel.view(area.width(), area.height()), series, em)
        painter.restore()
        painter.setPen(QPen(QColor("black"), 0.07 * em, j=Qt.PenJoinStyle.MiterJoin))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(area)
        self._paint_y_axis(panel.y, area)
        self._paint_x_axis(panel.x, area, has_x_numbers)

    def _paint_y_axis(self, scale: Scale, area: QRectF) -> None:
        painter, em, letters = self._painter, self._em, self._letters
        for fraction, text in self._y_ticks(scale, area):
            y = area.bottom() - fraction * area.height()
            painter.drawLine(QLineF(area.left(), y, area.left() + 0.35 * em, y))
            painter.drawLine(QLineF(area.right(), y, area.right() - 0.35 * em, y))
            y = min(max(y, area.top() + 0.25 * em), area.bottom() - 0.25 * em)  # clear of the other panel's
            letters.write(painter, text, QPointF(area.left() - 0.4 * em, y), anchor=1)
        room = min(area.height() + 3 * em, 2 * area.center().y() - 0.5 * em)
        title = letters.shortened(self._style.worded(scale.title), room)
        letters.write(painter, title, QPointF(0.9 * em, area.center().y()), turn=-90)

    def _paint_x_axis(self, scale: Scale, area: QRectF, has_numbers: bool) -> None:
        painter, em, letters = self._painter, self._em, self._letters
        for fraction, text in self._x_ticks(scale, area):
            x = area.left() + fraction * area.width()
            painter.drawLine(QLineF(x, area.bottom(), x, area.bottom() - 0.35 * em))
            painter.drawLine(QLineF(x, area.top(), x, area.top() + 0.35 * em))
            if has_numbers and x + letters.width(text) / 2 < self._size.width():
                letters.write(painter, text, QPointF(x, area.bottom() + 0.9 * em))
        if has_numbers:
            title = letters.shortened(self._style.worded(scale.title), area.width())
            letters.write(painter, title, QPointF(area.center().x(), area.bottom() + 2.3 * em))

    def _entries(self, picture: Picture, area: QRectF) -> list[tuple[Series | None, str]]:
        """The legend's lines, each with the series that is its key. Those that do not fit are counted."""
        if self._style.legend is LegendPlace.NONE:
            return []
        entries: list[tuple[Series | None, str]]
        entries = [
            (series, text) for series in picture.main.series if (text := self._style.worded(series.name))
        ]
        entries += [(None, _with_powers(remark)) for remark in picture.remarks]
        most = max(2, int((area.height() / self._em - 2 * _INSET) / _LINE))
        if len(entries) > most:
            entries[most - 1 :] = [(None, f"and {len(entries) - most + 1} more")]
        room = 0.5 * area.width() - _KEY * self._em
        return [(series, self._letters.shortened(text, room)) for series, text in entries]

    def _legend_size(self, entries: list[tuple[Series | None, str]]) -> QSizeF:
        widths = (self._letters.width(text) + _KEY * self._em * bool(series) for series, text in entries)
        return QSizeF(max(widths, default=0.0), len(entries) * _LINE * self._em)

    def _paint_legend(
        self, entries: list[tuple[Series | None, str]], size: QSizeF, place: LegendPlace, area: QRectF
    ) -> None:
        em, inset = self._em, _INSET * self._em
        x = area.left() + inset if "left" in place else area.right() - inset - size.width()
        y = area.top() + 0.7 * inset if "top" in place else area.bottom() - 0.7 * inset - size.height()
        if place is LegendPlace.BESIDE:
            x, y = area.right() + inset, area.top()
        self._painter.fillRect(QRectF(QPointF(x, y), size), QColor(255, 255, 255, 200))
        for line, (series, text) in enumerate(entries):
            middle = y + (line + 0.5) * _LINE * em
            if series:
                paint_key(
                    self._painter, QRectF(x, middle - 0.35 * em, (_KEY - 0.5) * em, 0.7 * em), series, em
                )
            self._letters.write(self._painter, text, QPointF(x + _KEY * em * bool(series), middle), anchor=0)


def _ticks(scale: Scale, room: float) -> list[_Tick]:
    low, high = scale.span
    gap, places = tick_places(low, high, room, scale.log, scale.whole_numbers)
    texts = tick_texts(places, gap, scale.log)
    return [_Tick((place - low) / (high - low), text) for place, text in zip(places, texts, strict=True)]


def _with_powers(remark: str) -> str:
    """Such as k = (4.70 ± 0.13)×10⁻⁹."""
    name, equals, value = remark.rpartition(" = ")
    value = re.sub(r"e(-?\d+)", lambda power: "×10" + power[1].translate(RAISED), value)
    return name + equals + value.replace("-", "−")
