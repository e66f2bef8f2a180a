"""An axis for numbers of any magnitude, logarithms or dates."""

import html
import math
from typing import Any

import numpy as np
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QGraphicsItem

# isort: split
import pyqtgraph as pg

from fitscope.data import Column, Kind

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_CALENDAR = (-3e10, 2e11)
"""Seconds from 1970 within which dates can be named."""


class Axis(pg.DateAxisItem):
    def __init__(self, side: str) -> None:
        self._dates: Column | None = None
        self._title, self._colour = "", "#000000"
        self.whole_numbers = False
        super().__init__(orientation=side, utcOffset=0)
        self.enableAutoSIPrefix(False)
        font = QApplication.font()
        font.setPointSizeF(font.pointSizeF() * 0.9)
        self.setStyle(tickLength=0, tickTextOffset=6, tickFont=font, maxTickLevel=0, tickAlpha=255)
        self.setStyle(hideOverlappingLabels=False)
        self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)

    def linkToView(self, view: pg.ViewBox) -> None:
        pg.AxisItem.linkToView(self, view)  # the date axis would limit the view to the calendar

    def set_title(self, title: str) -> None:
        if title != self._title:
            self._title = title
            self._relabel()

    def set_colours(self, text: str, grid: str) -> None:
        self._colour = text
        self.setPen(pg.mkPen(None))
        self.setTickPen(pg.mkPen(grid))
        self.setTextPen(QColor(text))
        self._relabel()

    def set_column(self, column: Column | None) -> None:
        """Shows dates if the column holds them."""
        self._dates = column if column is not None and column.kind is Kind.DATE else None
        self.picture = None
        self.update()

    def _relabel(self) -> None:
        title = self._title if len(self._title) <= 60 else self._title[:59] + "…"
        self.setLabel(html.escape(title), color=self._colour)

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
        if self.logMode and high - low > 0.9:
            gap = math.ceil((high - low) / room) if high - low > 2 else 1
            decades = range(math.floor(low / gap) * gap, math.ceil(high) + 1, gap)
            multiples = (1, 2, 5) if 3 * (high - low) < room else (1, 3) if high - low < 2 else (1,)
            ticks = (decade + math.log10(m) for decade in decades for m in multiples)
            return [(gap, [tick for tick in ticks if low <= tick <= high])]
        if self.logMode:
            step, plain = self._round_ticks(10**low, 10**high, room)
            return [(step, [math.log10(tick) for tick in plain if tick > 0])]
        return [self._round_ticks(low, high, room)]

    def _round_ticks(self, low: float, high: float, room: float) -> tuple[float, list[float]]:
        rough = (high - low) / room
        if not 1e-300 < rough < 1e306:
            return 1.0, []
        decade = 10.0 ** math.floor(math.log10(rough))
        gap = next(m * decade for m in (1, 2, 5, 10) if m * decade >= 0.8 * rough)
        gap = max(gap, 1.0) if self.whole_numbers else gap
        return gap, [i * gap for i in range(math.ceil(low / gap), math.floor(high / gap) + 1)]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self._dates and self._shows_dates():
            seconds = self._dates.to_seconds(np.array(values)).round(3)
            return list(super().tickStrings(seconds.tolist(), scale, spacing))
        if self.logMode:
            return [_written(10.0 ** min(value, 308), 6) for value in values]
        largest = max([spacing, *map(abs, values)])
        return [_written(value, 2 + int(math.log10(largest / spacing))) for value in values]


def _written(value: float, digits: int) -> str:
    if value == 0 or 1e-3 <= abs(value) < 1e6 or (digits > 4 and 1 <= abs(value) < 1e13 and value % 1e5):
        return f"{float(f'{value:.{digits}g}'):.15g}".replace("-", "−")
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    mantissa, power = mantissa.rstrip("0").rstrip("."), "10" + str(int(exponent)).translate(_RAISED)
    return (power if mantissa == "1" else f"{mantissa}×{power}").replace("-", "−")
