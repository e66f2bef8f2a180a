"""Saves the present formula among the user's own models."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QScrollArea, QWidget

from fitscope.errors import InputError
from fitscope.library import meanings_of, save_model
from fitscope.library.own import MAX_NAME_LENGTH, own_file
from fitscope_gui.widgets.basic import button, column, label, panel, row
from fitscope_gui.workspace import Workspace


def ask_to_save(workspace: Workspace, parent: QWidget) -> SaveDialog | None:
    if not workspace.session.setup.formula.strip():
        workspace.shell.notify("Type a formula first, and then save it.", error=True)
        return None
    dialog = SaveDialog(workspace, parent)
    dialog.open()
    return dialog


class SaveDialog(QDialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Save to My Models")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._shell, self._document = workspace.shell, workspace.session.document
        setup = self._document.setup
        self.name = QLineEdit(placeholderText="Name", maxLength=MAX_NAME_LENGTH)
        self.name.setAccessibleName("Name")
        self.message = label(role="warn", wrap=True)
        self.save_button = button("Save", self._save, role="primary")
        self.save_button.setDefault(True)
        self.meanings: dict[str, QLineEdit] = {}
        form, known = QFormLayout(), meanings_of(setup.formula)
        form.setContentsMargins(0, 0, 0, 0)
        for name in setup.model().parameters:
            self.meanings[name] = QLineEdit(known.get(name, ""), placeholderText="What it means (optional)")
            self.meanings[name].setAccessibleName(f"Meaning of {name}")
            form.addRow(label(name), self.meanings[name])
        scroll = QScrollArea(widgetResizable=True)
        scroll.setWidget(panel(form))
        formula = label(setup.formula[:300], "muted", wrap=True)
        foot = row(None, button("Cancel", self.reject), self.save_button)
        self.setLayout(column(self.name, formula, scroll, self.message, foot, spacing=8, margin=14))
        self.resize(440, 170 + 32 * min(len(self.meanings), 10))
        self.name.textChanged.connect(self._on_name)
        self._on_name()

    def _on_name(self) -> None:
        self._replaces = own_file(self.name.text()) is not None
        self.message.setText("You have a model of this name." if self._replaces else "")
        self.save_button.setText("Replace" if self._replaces else "Save")
        self.save_button.setEnabled(bool(self.name.text().strip()))

    def _save(self) -> None:
        result = self._document.result
        try:
            saved = save_model(
                self.name.text(),
                self._document.setup,
                meanings={name: field.text().strip() for name, field in self.meanings.items()},
                example=result.params if result else None,
                overwrite=self._replaces,
            )
        except InputError as error:
            self.message.setText(str(error))
        else:
            self._shell.notify(f"{saved.name} is now in the library, under My models.")
            self.accept()
