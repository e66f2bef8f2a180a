"""A drop-down list for the side columns."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QStyle, QStyleOptionComboBox, QStylePainter

_PADDING = 36


class DropDown(QComboBox):
    def __init__(self) -> None:
        super().__init__(maxVisibleItems=20)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the column must not change a choice on the way

    def paintEvent(self, event: QPaintEvent) -> None:
        """Shortens a long name, which Qt would cut off in mid-letter."""
        option, room = QStyleOptionComboBox(), self.width() - _PADDING
        self.initStyleOption(option)
        option.currentText = self.fontMetrics().elidedText(
            self.currentText(), Qt.TextElideMode.ElideMiddle, room
        )
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)
