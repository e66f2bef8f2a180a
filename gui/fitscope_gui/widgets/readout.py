"""One line of text that may change on every frame."""

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from fitscope_gui.core.theme import theme

_LEGIBLE_MS = 100


class Readout(QWidget):
    """Unlike a QLabel it causes no new layout, and it repaints no faster than numbers can be read."""

    def __init__(self, role: str = "text", *, right: bool = False) -> None:
        super().__init__()
        self.text, self.role, self._is_struck = "", role, False
        self._is_outdated = False
        self.note = ""
        """Muted words on the left of a right-aligned text, in whatever room it leaves."""
        self._side = Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self._rest = QTimer(self, singleShot=True, interval=_LEGIBLE_MS)
        self._rest.timeout.connect(self._repaint_if_rested)

    def sizeHint(self) -> QSize:
        return QSize(40, self.fontMetrics().height() + 2)

    def show_text(self, text: str, role: str = "", *, struck: bool = False) -> None:
        shown = text, role or self.role, struck
        if shown != (self.text, self.role, self._is_struck):
            self.text, self.role, self._is_struck = shown
            self._is_outdated = True
            self._repaint_if_rested()

    def _repaint_if_rested(self) -> None:
        if self._is_outdated and not self._rest.isActive():
            self._is_outdated = False
            self.update()
            self._rest.start()

    def paintEvent(self, event: QPaintEvent) -> None:
        self.setAccessibleDescription(self.text)
        with QPainter(self) as painter:
            metrics, font = self.fontMetrics(), self.font()
            if self.note and (room := self.width() - metrics.horizontalAdvance(self.text) - 10) > 40:
                painter.setPen(QColor(theme.colours.muted))
                note = metrics.elidedText(self.note, Qt.TextElideMode.ElideRight, room)
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, note)
            font.setStrikeOut(self._is_struck)
            painter.setFont(font)
            painter.setPen(QColor(getattr(theme.colours, self.role)))
            text = metrics.elidedText(self.text, Qt.TextElideMode.ElideRight, self.width())
            painter.drawText(self.rect(), self._side | Qt.AlignmentFlag.AlignVCenter, text)
