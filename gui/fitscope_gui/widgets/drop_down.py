"""A drop-down list for the side columns."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QComboBox, QStyle, QStyleOptionComboBox, QStylePainter

from fitscope_gui.widgets.wheel import IgnoresWheel

_PADDING = 36


class DropDown(IgnoresWheel, QComboBox):
    def __init__(self) -> None:
        super().__init__(maxVisibleItems=20)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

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
