"""Naming a column, and computing a new one from a formula."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QWidget

from fitscope.data import edits
from fitscope.data.dataset import symbols
from fitscope.errors import InputError
from fitscope_gui.data.editor import Change, Editor
from fitscope_gui.data.table_model import shown
from fitscope_gui.widgets.basic import button, column, label, restyle, row

_PREVIEW_ROWS = 4


class ColumnDialog(QDialog):
    def __init__(self, parent: QWidget, editor: Editor, renaming: str = "") -> None:
        super().__init__(parent)
        self.setMinimumWidth(400)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Rename the Column" if renaming else "Add a Column")
        self._editor, self._renaming = editor, renaming
        self._sample = edits.first_rows(editor.dataset, _PREVIEW_ROWS)
        self.formula = QLineEdit(placeholderText="log(y), 1/x… or nothing, to type values")
        self.name = QLineEdit(renaming, placeholderText="Such as Rate (1/s)")
        self.message = label(wrap=True)
        self.confirm = button("Rename" if renaming else "Add", self.accept, role="primary")
        self.confirm.setDefault(True)
        form = QFormLayout()
        if not renaming:
            form.addRow("&Formula", self.formula)
            form.addRow(
                "", label("Columns: " + ", ".join(list(symbols(self._sample.table))[:30]), "muted", wrap=True)
            )
        form.addRow("&Name", self.name)
        buttons = row(None, button("Cancel", self.reject), self.confirm)
        self.setLayout(column(form, self.message, None, buttons, spacing=10, margin=16))
        self.name.selectAll()
        for field in (self.formula, self.name):
            field.textChanged.connect(self._preview)
        self.accepted.connect(self._apply)

    def _change(self) -> Change:
        if self._renaming:
            return partial(edits.rename_column, name=self._renaming, new_name=self.name.text())
        return partial(edits.add_column, name=self.name.text(), formula=self.formula.text())

    def _preview(self) -> None:
        try:
            table = self._change()(self._sample).table
        except InputError as error:
            self._say(str(error), is_valid=False)
        else:
            values = [shown(table.fields[-1], r) or "empty" for r in range(table.n_rows)]
            self._say(f"First values: {',  '.join(values)}" if self.formula.text() else "", is_valid=True)

    def _say(self, text: str, *, is_valid: bool) -> None:
        self.message.setText(text)
        restyle(self.message, "muted" if is_valid else "bad")
        self.confirm.setEnabled(is_valid)

    def _apply(self) -> None:
        self._editor.apply(self.windowTitle(), self._change())
