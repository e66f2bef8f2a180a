"""The left-hand panel: where the data came from, the columns' roles, the table, and what is left out."""

from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QComboBox,
    QFormLayout,
    QLabel,
    QSizePolicy,
    QWidget,
)

from fitscope.data import Dataset, Kind
from fitscope.project.document import Document
from fitscope_gui.data.editor import Editor
from fitscope_gui.data.grid_view import ROLE_SIGNS
from fitscope_gui.data.status import Status
from fitscope_gui.data.table_model import heading
from fitscope_gui.data.table_view import TableView
from fitscope_gui.widgets.basic import action_button, button, column, label, row, tooltip
from fitscope_gui.widgets.drop_down import DropDown
from fitscope_gui.workspace import Workspace

_WITHOUT = {"x": "Row number", "y": "None", "sigma": "None", "x_sigma": "None"}
_MEANINGS = {"x": "x", "y": "y", "sigma": "Standard deviation of y", "x_sigma": "Standard deviation of x"}


class _Title(QLabel):
    """Shortens its text to the room that it is given."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", "heading")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, self.width())
        QPainter(self).drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, text)


class DataPanel(QWidget):
    def __init__(self, workspace: Workspace, editor: Editor) -> None:
        super().__init__()
        self._editor, commands = editor, workspace.shell.commands
        self.title = _Title()
        head = row(
            *(action_button(commands[n]) for n in ("reload", "import-settings", "add-column")), spacing=0
        )
        head.insertWidget(0, self.title, 1)
        self.changed_on_disk = button(
            "The file has changed. Reload", commands["reload"].trigger, role="quiet"
        )
        self._watcher = QFileSystemWatcher(self)
        self._watcher.fileChanged.connect(self._on_file_changed)
        self._names: list[str | None] = []
        """Of the columns on offer, in the order of each chooser's items."""
        self._roles = QFormLayout(verticalSpacing=4)
        self.choosers = {role: self._add_chooser(role) for role in ROLE_SIGNS}
        self.fit_many = button("Fit several columns…", lambda: commands["many"].trigger(), role="quiet")
        self.table = TableView(workspace, editor)
        self.status = Status(workspace, editor, self.table)
        box = column(head, self.changed_on_disk, self._roles, self.fit_many, self.table, self.status)
        box.setStretchFactor(self.table, 1)
        self.setLayout(box)
        workspace.session.changed.connect(self._on_document)
        workspace.session.loaded.connect(self.table.fit_columns)
        commands["reload"].triggered.connect(self._watch)
        editor.typing_started.connect(self.table.start_typing)
        self._show(editor.dataset)
        self._watch()
        self.table.follow_selection()

    def _add_chooser(self, role: str) -> QComboBox:
        box = DropDown()
        box.setAccessibleName(_MEANINGS[role])
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        box.activated.connect(lambda: self._editor.set_role(role, self._names[box.currentIndex()]))
        self._roles.addRow(label(ROLE_SIGNS[role], "muted"), box)
        return box

    def _on_document(self, old: Document, new: Document) -> None:
        before, dataset = old.setup.dataset, new.setup.dataset
        if dataset is not before:
            self._show(dataset)
            if dataset.table.source != before.table.source:
                self._watch()
            if dataset.table.n_rows != before.table.n_rows and not self._editor.ranges:
                self.table.follow_selection()

    def _show(self, dataset: Dataset) -> None:
        self.title.setText(Path(dataset.table.source).name or "Data")
        self.title.setToolTip(tooltip(dataset.table.source))
        columns = [c for c in dataset.table.fields if c.kind is not Kind.TEXT]
        self._names, headings = [None, *(c.name for c in columns)], list(map(heading, columns))
        for role, box in self.choosers.items():
            box.clear()
            box.addItems([_WITHOUT[role], *headings])
            name = getattr(dataset, role)
            box.setCurrentIndex(self._names.index(name) if name in self._names else 0)
            box.setToolTip(tooltip(f"{_MEANINGS[role]}: {box.currentText()}"))
        self._roles.setRowVisible(self.choosers["x_sigma"], dataset.x_sigma is not None)
        self.fit_many.setVisible(
            sum(getattr(dataset, role) is not None for role in ROLE_SIGNS) < len(columns)
        )
        self.table.show_dataset(dataset)

    def _watch(self) -> None:
        self.changed_on_disk.hide()
        if self._watcher.files():
            self._watcher.removePaths(self._watcher.files())
        if source := self._editor.dataset.table.source:
            self._watcher.addPath(source)

    def _on_file_changed(self) -> None:
        self.changed_on_disk.show()
