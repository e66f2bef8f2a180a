"""A line of coloured dots with their names."""

from bisect import bisect
from collections.abc import Iterable
from itertools import accumulate

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from fitscope_gui.core.theme import theme

_MARGIN, _KEY, _GAP, _NARROWEST = 8, 12, 10, 64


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

    def entries(self) -> list[str]:
        """The names that there is room for. Only the longest are shortened, and never beyond recognition."""
        metrics, room = self.fontMetrics(), self.width() - _MARGIN
        widths = sorted(metrics.horizontalAdvance(name) + 1 for name in self.names)
        spare = room - len(widths) * (_KEY + _GAP)
        shares = ((spare - sum(widths[:i])) // (len(widths) - i) for i in range(len(widths)))
        widest = max([_NARROWEST, *shares])
        texts = [metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, widest) for name in self.names]
        ends = list(accumulate(_KEY + metrics.horizontalAdvance(text) + _GAP for text in texts))
        if ends and ends[-1] > room:
            del texts[bisect(ends, room - metrics.horizontalAdvance(f"+{len(texts)}")) :]
        return texts

    def paintEvent(self, event: QPaintEvent) -> None:
        texts, room = self.entries(), QRectF(self.rect()).adjusted(_MARGIN, 0, 0, 0)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, text in enumerate(texts):
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(theme.colours.of_series(index)))
                painter.drawEllipse(QPointF(room.left() + 4, self.height() / 2), 4, 4)
                painter.setPen(QColor(theme.colours.muted))
                painter.drawText(room.adjusted(_KEY, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)
                room.setLeft(room.left() + _KEY + self.fontMetrics().horizontalAdvance(text) + _GAP)
            if texts and (unnamed := len(self.names) - len(texts)):
                painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, f"+{unnamed}")
