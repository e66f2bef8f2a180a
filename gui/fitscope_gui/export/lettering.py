"""Plain text of an exact size, whatever the device's resolution."""

import re

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

_DESIGN_SIZE = 100
"""Qt sizes fonts in whole pixels, so text is set this large and scaled down."""
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


class Lettering:
    """`size` is in the painter's units."""

    def __init__(self, size: float) -> None:
        self.size, self._scale = size, size / _DESIGN_SIZE
        self._font = QFont("Arial")  # what journals ask for; every system has it or a twin
        self._font.setStyleHint(QFont.StyleHint.SansSerif)
        self._font.setPixelSize(_DESIGN_SIZE)
        self._font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        self._font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
        self._metrics = QFontMetricsF(self._font)

    def width(self, text: str) -> float:
        return self._metrics.horizontalAdvance(text) * self._scale

    def shortened(self, text: str, room: float) -> str:
        text = _UNPRINTABLE.sub(" ", text[:1000])
        return self._metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, room / self._scale)

    def write(
        self, painter: QPainter, text: str, at: QPointF, anchor: float = 0.5, turn: float = 0.0
    ) -> None:
        """`at` is half-way up a capital. `anchor` runs from 0 at the start to 1 at the end."""
        painter.save()
        painter.translate(at)
        painter.rotate(turn)
        painter.scale(self._scale, self._scale)
        painter.setFont(self._font)
        painter.setPen(QColor("black"))
        start = QPointF(-anchor * self._metrics.horizontalAdvance(text), self._metrics.capHeight() / 2)
        painter.drawText(start, text)
        painter.restore()
