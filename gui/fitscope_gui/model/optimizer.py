"""Chooses the optimizer and its settings, and the rivals that race it."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QLabel, QLineEdit, QMenu, QWidget

from fitscope.errors import InputError
from fitscope.options import Options
from fitscope.project.document import Rival
from fitscope_gui.core.theme import dot, theme
from fitscope_gui.model.options_editor import METHODS, OptionsEditor
from fitscope_gui.widgets.basic import action_button, column, icon_button, label, tooltip
from fitscope_gui.workspace import Workspace

MAX_RIVALS = 7


class OptimizerPanel(QWidget):
    """One editor for each entrant: the document's own, then its rivals."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._session, self._turns = workspace.session, workspace.jobs.turns
        self.editors: list[OptionsEditor] = []
        self.formulas: dict[int, QLineEdit] = {}
        self._keys: list[QLabel] = []
        self._box = column(spacing=10, margin=2)
        self.setLayout(self._box)
        self._session.changed.connect(self._refresh)
        theme.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        document = self._session.document
        entrants = document.entrants()
        while len(self.editors) > len(entrants):
            self.formulas.pop(len(self.editors) - 1)
            self._keys.pop()
            self.editors[-1].hide()
            self.editors.pop().deleteLater()
        if len(self.editors) < len(entrants):
            self._add_editor(len(self.editors))
        if len(self.editors) < len(entrants):  # one at a time, so that opening a race causes no stall
            self._turns.add(self._refresh)
        for index, (editor, key) in enumerate(zip(self.editors, self._keys, strict=True)):
            editor.show_options(entrants[index].options)
            key.setVisible(len(entrants) > 1)
            key.setPixmap(dot(theme.colours.of_series(index)).pixmap(QSize(16, 16), self.devicePixelRatioF()))
        for index, field in self.formulas.items():
            if not field.isModified():
                field.setText(document.rivals[index - 1].formula)
                field.setCursorPosition(0)
            field.setVisible(bool(field.text()) or field.hasFocus())

    def _add_editor(self, index: int) -> None:
        editor, key = OptionsEditor(), label()
        editor.top.insertWidget(0, key)
        editor.edited.connect(partial(self._set_options, index))
        if index:
            editor.top.addWidget(icon_button("x", "Remove this rival", partial(self._remove, index)))
            field = self.formulas[index] = QLineEdit(placeholderText="The same formula")
            field.setAccessibleName("The rival's formula")
            field.editingFinished.connect(partial(self._set_formula, index))
            editor.add_line(field)
        self.editors.append(editor)
        self._keys.append(key)
        self._box.addWidget(editor)

    def _set_options(self, index: int, options: Options) -> None:
        if index:
            self._set_rival(index, options=options)
        else:
            self._session.edit_setup("Change Optimizer", options=options)

    def _set_formula(self, index: int) -> None:
        field = self.formulas.get(index)
        if field is None or not field.isModified():
            return
        field.setModified(False)
        formula = field.text().strip()
        try:
            if formula:
                replace(self._session.setup, formula=formula).model()
        except InputError as error:
            self.editors[index].refuse(error)
        else:
            self._set_rival(index, formula=formula)

    def _set_rival(self, index: int, **changes: Any) -> None:
        rivals = list(self._session.document.rivals)
        rivals[index - 1] = replace(rivals[index - 1], **changes)
        self._session.edit("Change Rival", rivals=tuple(rivals))

    def _remove(self, index: int) -> None:
        rivals, fits = self._session.document.rivals, self._session.document.fits
        self._session.edit(
            "Remove Rival", rivals=rivals[: index - 1] + rivals[index:], fits=fits[:index] + fits[index + 1 :]
        )


def install(workspace: Workspace) -> None:
    session, shell = workspace.session, workspace.shell
    section = shell.add_section("Optimizer", 30, lambda: OptimizerPanel(workspace), expanded=True)

    def add_rival(options: Options | None) -> None:
        if len(session.document.rivals) >= MAX_RIVALS:
            shell.notify(f"A race has at most {MAX_RIVALS + 1} entrants, one for each colour.", error=True)
            return
        section.expand()
        rival = Rival(options) if options else Rival(session.setup.options, session.setup.formula)
        session.edit("Add Rival", rivals=(*session.document.rivals, rival))

    menu = QMenu("R&ace", shell)
    for name, (text, _) in METHODS.items():
        shell.commands[f"race-{name}"] = menu.addAction(text, partial(add_rival, Options(name)))
    menu.addSeparator()
    shell.commands["race-model"] = menu.addAction("Another Model", partial(add_rival, None))
    shell.add_to_menu("Run", 100, menu)
    race = action_button(menu, text=True, role="quiet")
    race.setToolTip(tooltip("Race another optimizer, or another model, against this one"))
    section.tools.addWidget(race)
