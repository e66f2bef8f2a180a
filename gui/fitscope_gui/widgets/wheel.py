"""Keeps the wheel for scrolling."""

from PySide6.QtGui import QWheelEvent


class IgnoresWheel:
    """The first base of a control in a column that scrolls, whose value must not change on the way past."""

    def wheelEvent(self, event: QWheelEvent, /) -> None:
        event.ignore()
