"""A line of coloured dots with their names."""

from collections.abc import Iterable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from fitscope_gui.core.theme import theme

_KEY, _GAP, _NARROWEST = 12, 10, 26


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.names: list[str] = []
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.setMinimumHeight(self.fontMetrics().height() + 2)

    def show_names(self, names: Iterable[str]) -> None:
        """Each name takes the series colour of its index."""
        if (names := list(names)) != self.names:
            self.names = names
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics, left = self.fontMetrics(), 8.0
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, name in enumerate(self.names):
                share = (self.width() - left) / (len(self.names) - index) - _KEY - _GAP
                text = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, int(max(share, _NARROWEST)))
                width = metrics.horizontalAdvance(text) + 2
                if left + _KEY + width > self.width():
                    break
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(theme.colours.of_series(index)))
                painter.drawEllipse(QPointF(left + 4, self.height() / 2), 4, 4)
                painter.setPen(QColor(theme.colours.muted))
                painter.drawText(
                    QRectF(left + _KEY, 0, width, self.height()), Qt.AlignmentFlag.AlignVCenter, text
                )
                left += _KEY + width + _GAP
