"""Draws icons from the Phosphor font that QtAwesome ships.

QtAwesome itself would load twelve fonts for this one, which costs a sixth of the launch.
"""

import json
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QIconEngine, QPainter, QPixmap


@cache
def _font() -> tuple[str, dict[str, str]]:
    """The font's family, and each icon's code point in hexadecimal."""
    spec = find_spec("qtawesome")
    assert spec is not None and spec.origin is not None
    folder = Path(spec.origin).parent / "fonts"
    loaded = QFontDatabase.addApplicationFont(str(next(folder.glob("phosphor*.ttf"))))
    codes = json.loads(next(folder.glob("phosphor*.json")).read_bytes())
    return QFontDatabase.applicationFontFamilies(loaded)[0], codes


class Glyph(QIconEngine):
    """`colour` is asked at each paint, with whether the icon is enabled, so that it can follow the theme."""

    def __init__(self, name: str, colour: Callable[[bool], str], size: float = 0.875) -> None:
        super().__init__()
        self._name, self._colour, self._size = name, colour, size
        self._drawn: dict[tuple[int, int, str], QPixmap] = {}
        self._character = chr(int(_font()[1][name], 16))

    def clone(self) -> Glyph:
        return Glyph(self._name, self._colour, self._size)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        font = QFont(_font()[0])
        font.setPixelSize(max(1, round(self._size * min(rect.width(), rect.height()))))
        font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
        painter.save()
        painter.setFont(font)
        painter.setPen(QColor(self._colour(mode != QIcon.Mode.Disabled)))
        painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, self._character)
        painter.restore()

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        key = size.width(), size.height(), self._colour(mode != QIcon.Mode.Disabled)
        if key not in self._drawn:
            pixmap = self._drawn[key] = QPixmap(size.expandedTo(QSize(1, 1)))
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                self.paint(painter, pixmap.rect(), mode, state)
        return self._drawn[key]
