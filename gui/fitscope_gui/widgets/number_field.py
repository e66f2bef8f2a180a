"""A field for one number, as people type it: 1e-9, 0,5 or −3."""

import math

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QResizeEvent
from PySide6.QtWidgets import QLineEdit

from fitscope_gui.widgets.basic import restyle

_PADDING = 18


class NumberField(QLineEdit):
    committed = Signal(object)
    """The number that the user entered, or None if they emptied the field."""

    def __init__(self, name: str, placeholder: str = "") -> None:
        super().__init__(placeholderText=placeholder)
        self.setAccessibleName(name)
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.value: float | None = None
        self.textEdited.connect(self._mark)
        self.editingFinished.connect(self.commit)

    def show_value(self, value: float | None) -> None:
        """Shows a value, unless the user is in the middle of typing another."""
        self.value = value if value is not None and math.isfinite(value) else None
        if not (self.hasFocus() and self.isModified()):
            self.setText(self._legible())
            self.setCursorPosition(0)
            restyle(self, "")

    def _legible(self) -> str:
        """All the digits while it is edited. At rest as many as fit, so that an exponent is never cut off."""
        if self.value is None:
            return ""
        texts = [f"{self.value:.{digits}g}" for digits in range(12, 1, -1)]
        room, width = self.width() - _PADDING, self.fontMetrics().horizontalAdvance
        return next((text for text in texts if self.hasFocus() or width(text) <= room), texts[-1])

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._refit()
        super().focusInEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._refit()
        super().focusOutEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refit()
        super().resizeEvent(event)

    def _refit(self) -> None:
        if not self.isModified() and self.text() != self._legible():
            self.show_value(self.value)

    def commit(self) -> None:
        if not self.isModified():
            return
        self.setModified(False)
        typed = self._typed()
        if typed is not None and not math.isfinite(typed):
            self.show_value(self.value)
        elif typed != self.value:
            self.show_value(typed)
            self.committed.emit(typed)

    def _typed(self) -> float | None:
        text = self.text().strip().replace("−", "-").replace(",", ".")
        try:
            return float(text) if text else None
        except ValueError:
            return math.nan

    def _mark(self) -> None:
        typed = self._typed()
        restyle(self, "invalid" if typed is not None and not math.isfinite(typed) else "")
