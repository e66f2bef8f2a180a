"""The formula field. Only a formula that parses enters the document, so a slip loses nothing."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QKeySequence,
    QResizeEvent,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
)
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit, QWidget

from fitscope.formula import FormulaError, Model
from fitscope.project.document import Document
from fitscope_gui.core.theme import theme
from fitscope_gui.widgets.basic import button, clear, column, label, panel, restyle, row
from fitscope_gui.workspace import Workspace

_MOST_LINES = 6


class FormulaField(QPlainTextEdit):
    """It wraps and grows with its text."""

    entered = Signal()

    def __init__(self) -> None:
        super().__init__(placeholderText="e.g. a*exp(-k*x) + c", tabChangesFocus=True)
        self.setAccessibleName("Formula")
        self.setUndoRedoEnabled(False)
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * 1.1)
        self.setFont(font)
        self.textChanged.connect(self._grow)
        self._grow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._grow()

    def _grow(self) -> None:
        # The editor lays its text out lazily, so its own size cannot be asked.
        text, line = QTextDocument(self.toPlainText()[:1000]), self.fontMetrics().lineSpacing() + 1
        text.setDefaultFont(self.font())
        text.setDefaultTextOption(self.document().defaultTextOption())
        text.setTextWidth(self.contentsRect().width())
        self.setFixedHeight(min(int(text.size().height()), _MOST_LINES * line + 8) + 11)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            keys = QKeySequence.StandardKey
            if event.matches(keys.Undo) or event.matches(keys.Redo):
                return False  # the window's undo covers typing too
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.entered.emit()
        else:
            super().keyPressEvent(event)

    def mark(self, error: FormulaError | None) -> None:
        restyle(self, "invalid" if error else "")
        marks = []
        if error and error.end > 1:
            cursor, text = self.textCursor(), self.toPlainText()
            for place, mode in ((error.start, "MoveAnchor"), (error.end, "KeepAnchor")):
                cursor.setPosition(len(text[:place].encode("utf-16-le")) // 2, QTextCursor.MoveMode[mode])
            style = QTextCharFormat()
            style.setBackground(QColor(theme.colours.bad_soft))
            style.setForeground(QColor(theme.colours.bad))
            style.setFontUnderline(True)
            marks.append(QTextEdit.ExtraSelection())
            marks[0].cursor, marks[0].format = cursor, style
        self.setExtraSelections(marks)


class FormulaPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._session = workspace.session
        self.field, self.message = FormulaField(), label(wrap=True)
        self.error: FormulaError | None = None
        self._choices = column(spacing=0)
        prefix = column(label("y =", "muted"), None)
        prefix.setContentsMargins(2, 9, 0, 0)
        self.setLayout(column(row(prefix, self.field), self.message, self._choices, spacing=4))
        self.field.textChanged.connect(self._on_typed)
        self.field.entered.connect(workspace.shell.commands["fit"].trigger)
        self._session.changed.connect(self._on_document)
        self._session.loaded.connect(self._adopt)
        workspace.runner.start_guards.append(self._may_run)
        self._adopt()

    def _may_run(self) -> bool:
        self._on_typed()
        if self._check(insist=True) is None:
            self.field.setFocus()
        return self.error is None

    def _on_document(self, old: Document, new: Document) -> None:
        if new.setup.formula != old.setup.formula:
            self._adopt()
        elif new.setup.dataset is not old.setup.dataset or new.setup.not_columns != old.setup.not_columns:
            self._check()

    def _adopt(self) -> None:
        if self.field.toPlainText().strip() != self._session.setup.formula.strip():
            self.field.setPlainText(self._session.setup.formula)
            self.field.moveCursor(QTextCursor.MoveOperation.End)
        self._check()

    def _on_typed(self) -> None:
        text = self.field.toPlainText().strip()
        if self._check() and text != self._session.setup.formula.strip():
            self._session.edit_setup("Edit Formula", merge="formula", formula=text)

    def _check(self, insist: bool = False) -> Model | None:
        text, model, self.error = self.field.toPlainText(), None, None
        if text.strip() or insist or self._session.setup.formula:
            try:
                model = replace(self._session.setup, formula=text).model()
            except FormulaError as error:
                self.error = error
        self.field.mark(self.error)
        self.message.setText(self.error.problem if self.error else " ".join(model.hints) if model else "")
        self.message.setVisible(bool(self.message.text()))
        restyle(self.message, "bad" if self.error else "warn")
        self._offer_columns(model)
        return model

    def _offer_columns(self, model: Model | None) -> None:
        """A name that is also a column's can be either. Say which it is, and offer the other."""
        clear(self._choices)
        columns = self._session.setup.dataset.variables
        for name in (*model.variables, *model.parameters) if model else ():
            is_column = model is not None and name in model.variables
            if name != "x" and name in columns and (is_column or name in self._session.setup.not_columns):
                state = label(f"{name} is {'the column' if is_column else 'fitted'}.", "muted", wrap=True)
                other = "Fit it instead" if is_column else "Use the column"
                choice = row(state, button(other, partial(self._toggle_column, name), role="quiet"))
                choice.setStretch(0, 1)
                self._choices.addWidget(panel(choice))

    def _toggle_column(self, name: str) -> None:
        self._session.edit_setup("Change Variable", not_columns=self._session.setup.not_columns ^ {name})


def install(workspace: Workspace) -> None:
    section = workspace.shell.add_section("Model", 10, lambda: FormulaPanel(workspace), expanded=True)

    def focus() -> None:
        section.reveal()
        if field := section.body.content().findChild(FormulaField):
            field.setFocus()
            field.selectAll()

    def invite(old: Document, new: Document) -> None:
        """With a file open and no model yet, typing one is the next thing to do."""
        source = new.setup.dataset.table.source
        if source and source != old.setup.dataset.table.source and not new.setup.formula:
            QTimer.singleShot(0, section, focus)

    workspace.session.changed.connect(invite)
    workspace.shell.add_command("formula", "Model", 0, "Type a &Formula", focus, shortcut="Ctrl+L")
