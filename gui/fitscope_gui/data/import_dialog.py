"""The import settings, beside a preview that follows them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QPlainTextEdit, QSpinBox, QWidget

from fitscope.data import AmbiguousReading, Dataset, ImportSettings, Table
from fitscope.data.settings import SEPARATORS
from fitscope.errors import InputError
from fitscope.progress import Progress
from fitscope.words import counted
from fitscope_gui.core.jobs import Jobs
from fitscope_gui.data.grid_view import GridView
from fitscope_gui.data.source import Source
from fitscope_gui.widgets.basic import button, column, label, panel, restyle, row, size_window

_ENCODINGS = {
    "UTF-8": "utf-8",
    "UTF-16": "utf-16",
    "Western (Windows-1252)": "cp1252",
    "Central European (1250)": "cp1250",
    "Cyrillic (1251)": "cp1251",
    "Chinese (GBK)": "gb18030",
    "Chinese (Big5)": "cp950",
    "Japanese (Shift JIS)": "cp932",
    "Korean (949)": "cp949",
    "Mac Roman": "mac-roman",
}
_CHOICES: dict[str, tuple[str, Mapping[str, object]]] = {
    "sheet": ("S&heet", {}),
    "separator": ("&Separator", {name.capitalize(): mark for name, mark in SEPARATORS.items()}),
    "decimal": ("&Decimal mark", {"Point: 1,234.5": ".", "Comma: 1.234,5": ","}),
    "day_first": ("D&ates", {"Day first: 31/01": True, "Month first: 01/31": False}),
    "encoding": ("&Encoding", _ENCODINGS),
}


@dataclass(frozen=True)
class _Preview:
    sheets: list[str]
    lines: list[str]
    outcome: Table | InputError


def _preview(source: Source, settings: ImportSettings, progress: Progress) -> _Preview:
    sheets: list[str] = []
    outcome: Table | InputError
    try:
        sheets = source.sheets()
        outcome = source.read(settings, progress)
    except InputError as error:
        outcome = error
    return _Preview(sheets, [] if sheets else source.lines(settings), outcome)


class _HeaderRow(QSpinBox):
    """-1 stands for automatic and 0 for none."""

    def textFromValue(self, value: int) -> str:
        return {-1: "Automatic", 0: "None"}.get(value, str(value))

    def valueFromText(self, text: str) -> int:
        return int(text) if text.isdecimal() else 0 if text == "None" else -1


class ImportDialog(QDialog):
    chosen = Signal(object)
    """The table, as previewed."""

    def __init__(self, parent: QWidget, jobs: Jobs, source: Source, settings: ImportSettings) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Import Settings for {source.name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._source, self._settings, self._lane = source, settings, jobs.lane()
        self._form = QFormLayout(verticalSpacing=8)
        self.boxes = {name: self._add_box(name) for name in _CHOICES}
        self.header_row = _HeaderRow(minimum=-1, maximum=1_000_000)
        self.header_row.setValue(-1 if settings.header_row is None else settings.header_row)
        self.header_row.valueChanged.connect(self._on_header_row)
        self._form.insertRow(3, "Header &row", self.header_row)
        self._form.setRowVisible(self.boxes["sheet"], False)
        self.text = QPlainTextEdit(readOnly=True, tabStopDistance=48)
        self.text.setAccessibleName("The file as written")
        self.text.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.table = GridView("Preview", editable=False)
        self.message = label(wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.message.setFixedWidth(290)
        self.confirm = button("Open", self.accept, role="primary")
        self.confirm.setDefault(True)
        self._lay_out()
        self.accepted.connect(self._deliver)
        self.finished.connect(self._stop)
        self._change()

    def _lay_out(self) -> None:
        previews = column(spacing=10)
        previews.addWidget(self.text, 2)
        previews.addWidget(panel(column(self.table, margin=8), "card"), 3)
        choices = column(self._form, spacing=14)
        choices.addWidget(self.message, 1)
        body = row(choices, spacing=16)
        body.addLayout(previews, 1)
        self.setLayout(
            column(body, row(None, button("Cancel", self.reject), self.confirm), spacing=12, margin=16)
        )
        size_window(self, 880, 540)

    def _add_box(self, name: str) -> QComboBox:
        (title, choices), given = _CHOICES[name], getattr(self._settings, name)
        box = QComboBox()
        extra = {} if given in (None, *choices.values()) else {str(given): given}
        for text, value in {"Automatic": None, **choices, **extra}.items():
            box.addItem(text, value)
            if value == given:
                box.setCurrentIndex(box.count() - 1)
        box.currentIndexChanged.connect(lambda: self._change(**{name: box.currentData()}))
        self._form.addRow(title, box)
        return box

    def _on_header_row(self, value: int) -> None:
        self._change(header_row=None if value < 0 else value)

    def _change(self, **changes: Any) -> None:
        self._settings = replace(self._settings, **changes)
        self.confirm.setEnabled(False)
        self._say("Reading…", "muted")
        self._lane.start(partial(_preview, self._source, self._settings), self._show)

    def _show(self, preview: _Preview) -> None:
        sheets, outcome = self.boxes["sheet"], preview.outcome
        for name in preview.sheets:
            if sheets.findData(name) < 0:
                sheets.addItem(name, name)
        self._form.setRowVisible(sheets, bool(preview.sheets))
        for name in ("separator", "encoding"):
            self._form.setRowVisible(self.boxes[name], not preview.sheets)
        self.text.setVisible(not preview.sheets)
        written = "\n".join(f"{n:>3}  {line[:400]}" for n, line in enumerate(preview.lines, 1))
        if written != self.text.toPlainText():
            self.text.setPlainText(written)
        if isinstance(outcome, Table):
            self.table.show_dataset(Dataset.choose(outcome))
            size = f"{counted(outcome.n_rows, 'row')}, {counted(len(outcome.fields), 'column')}."
            self._say("\n\n".join([size, *outcome.notes[:4]]), "muted")
            self.confirm.setEnabled(True)
            return
        self.table.show_dataset(Dataset.empty())
        self._say(str(outcome), "warn" if isinstance(outcome, AmbiguousReading) else "bad")
        if isinstance(outcome, AmbiguousReading):
            self.boxes[outcome.setting].setFocus()

    def _say(self, text: str, role: str) -> None:
        self.message.setText(text)
        restyle(self.message, role)

    def _deliver(self) -> None:
        self.chosen.emit(self.table.cells.dataset.table)

    def _stop(self) -> None:
        self._lane.cancel()
