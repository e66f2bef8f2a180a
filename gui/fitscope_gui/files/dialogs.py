"""The questions that must be answered before a file is written or work is dropped."""

from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from fitscope_gui.widgets.basic import restyle

Answer = QMessageBox.StandardButton
_LAST_FOLDER = "files/last-folder"


def message_box(parent: QWidget, question: str, detail: str, answers: Answer) -> QMessageBox:
    # One text, since Qt would read an informative text as markup.
    box = QMessageBox(QMessageBox.Icon.NoIcon, "Fitscope", f"{question}\n\n{detail}", answers, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def ask(parent: QWidget, question: str, detail: str, answers: dict[Answer, str]) -> Answer:
    """The first answer is the default. Cancel is always offered."""
    box = message_box(parent, question, detail, Answer.Cancel)
    for answer, text in answers.items():
        box.addButton(answer).setText(text)
    box.setDefaultButton(next(iter(answers)))
    restyle(box.defaultButton(), "primary")
    return Answer(box.exec())


def ask_where(parent: QWidget, kind: str, suggestion: Path) -> Path | None:
    """Where to write a file with the suggestion's suffix. A bare name starts in the folder last used."""
    suffix = suggestion.suffix
    path = Path(str(QSettings().value(_LAST_FOLDER, ""))) / suggestion
    while True:
        chosen, _ = QFileDialog.getSaveFileName(parent, f"Save {kind}", str(path), f"{kind} (*{suffix})")
        if not chosen:
            return None
        is_confirmed = chosen.lower().endswith(suffix)
        path = Path(chosen if is_confirmed else chosen + suffix)
        if is_confirmed or not path.exists():  # else the dialog has not yet asked about replacing it
            QSettings().setValue(_LAST_FOLDER, str(path.parent))
            return path
