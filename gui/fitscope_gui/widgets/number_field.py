"""A field for one number, as people type it: 1e-9, 0,5 or −3."""

import math

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit

from fitscope_gui.widgets.basic import restyle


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
            self.setText("" if self.value is None else f"{self.value:.12g}")
            self.setCursorPosition(0)
            restyle(self, "")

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
