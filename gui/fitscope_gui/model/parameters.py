"""The parameters of the formula, which appear as it is typed."""

from collections.abc import Mapping
from functools import partial
from itertools import count
from typing import Any

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QMenu, QWidget

from fitscope.errors import InputError
from fitscope.inference.rounding import significant, with_error
from fitscope.library import meanings_of
from fitscope.project.setup import Setup
from fitscope.starts import STARTS
from fitscope.verdicts.verdict import Verdict
from fitscope_gui.core.theme import icon
from fitscope_gui.model.parameter_row import ParameterRow
from fitscope_gui.widgets.basic import action_button, button, column, label, tooltip
from fitscope_gui.workspace import Workspace

_ROWS_AT_ONCE = 8
"""Further rows are built in later turns of the event loop, so that a long formula causes no stall."""


def _names(setup: Setup) -> tuple[str, ...]:
    try:
        return setup.model().parameters
    except InputError:
        return ()


class ParameterPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._session, self._runner, self._preview = workspace.session, workspace.runner, workspace.preview
        self.rows: dict[str, ParameterRow] = {}
        self._formula = ""
        self._hint = label("Each unknown in the formula appears here.", "muted", wrap=True)
        self._box = column(spacing=5)
        self.setLayout(column(self._hint, self._box, margin=2))
        self._later = QTimer(self, singleShot=True, interval=0)
        self._later.timeout.connect(self._refresh)
        self._session.changed.connect(self._refresh)
        self._preview.changed.connect(self._refresh)
        self._runner.shown_aside.connect(self._show_answers)
        self._refresh()

    def _refresh(self) -> None:
        setup, result, start = self._session.setup, self._session.document.result, self._preview.track
        self._match_rows(setup)
        values = result.params if result else start.step.params if start else {}
        for name, each in self.rows.items():
            each.show_parameter(setup.parameter(name), values.get(name), self._preview.reaches.get(name))
        self._show_answers()

    def _match_rows(self, setup: Setup) -> None:
        names = _names(setup)
        if names == tuple(self.rows) and setup.formula == self._formula:
            return
        self._formula, meanings = setup.formula, meanings_of(setup.formula)
        missing = [name for name in names if name not in self.rows]
        for name in self.rows.keys() - set(names):
            gone = self.rows.pop(name)
            self._box.removeWidget(gone)
            gone.hide()
            gone.deleteLater()
        for name in missing[:_ROWS_AT_ONCE]:
            self.rows[name] = ParameterRow(name)
            self.rows[name].edited.connect(self._edit)
            self.rows[name].slid.connect(self._slide)
        self.rows = {name: self.rows[name] for name in names if name in self.rows}
        for place, (name, each) in enumerate(self.rows.items()):
            if self._box.indexOf(each) != place:
                self._box.insertWidget(place, each)
            each.title.setToolTip(tooltip(meanings.get(name, name)))
            each.answer.note = meanings.get(name, "")
            each.answer.update()
        self._hint.setVisible(not names)
        if len(missing) > _ROWS_AT_ONCE:
            self._later.start()

    def _show_answers(self) -> None:
        frame, fit = self._runner.frame, self._session.document.fit
        if frame.tracks and (frame.is_live or self._runner.position is not None):
            values = frame.tracks[0].step.params
            for name, each in self.rows.items():
                each.answer.show_text(significant(values[name]) if name in values else "", "accent")
            return
        is_stale = self._session.document.is_stale
        for name, each in self.rows.items():
            text = tip = ""
            if fit and name in fit.result.params:
                value, error = fit.result.params[name], fit.result.errors[name]
                text, tip = with_error(value, error), f"{name} = {value!r}\nstandard error {error!r}"
                if fit.result.verdict is Verdict.DIVERGED:  # far from a minimum an error means nothing
                    text, tip = significant(value), f"{name} = {value!r}"
            each.answer.show_text(text, "faint" if is_stale else "text", struck=is_stale)
            each.answer.setToolTip(tooltip(f"{each.answer.note}\n{tip}".strip()))

    def _edit(self, name: str, changes: dict[str, Any]) -> None:
        old = self._session.setup
        setup = old.with_parameter(name, **changes)
        if "start" not in changes:  # new bounds take the start with them
            setup = setup.starting_at({name: setup.parameter(name).start})
        if setup.parameter(name) != old.parameter(name):
            self._session.edit(f"Change {name}", setup=setup)

    def _slide(self, name: str, value: float) -> None:
        # The others are pinned where they stand, or their automatic starts would move under the hand.
        setup = self._session.setup.starting_at({other: each.value for other, each in self.rows.items()})
        parameter = setup.parameter(name)
        value = min(max(value, parameter.lower), parameter.upper)
        self._session.edit(
            f"Slide {name}", merge=f"slide {name}", setup=setup.with_parameter(name, start=value)
        )


class _Starts(QObject):
    """The ways of filling in all starting values at once."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.shell)
        self._session, self._lane, self._seeds = workspace.session, workspace.jobs.lane(), count()
        self.menu = QMenu("S&tart From", workspace.shell, toolTipsVisible=True)
        self.menu.addAction("Automatic", self._clear).setToolTip("Forget the typed starting values.")
        for name, start in STARTS.items():
            action = self.menu.addAction(start.label, partial(self.fill, name))
            action.setToolTip(start.help)
            workspace.shell.commands[f"start-{name}"] = action
        self._fitted = self.menu.addAction("The Fitted Values", self._take_fitted)
        self.menu.aboutToShow.connect(lambda: self._fitted.setEnabled(self._session.document.fit is not None))
        self._session.changed.connect(self._lane.cancel)

    def fill(self, kind: str) -> None:
        setup = self._session.setup
        seed = setup.options.seed + (next(self._seeds) if kind == "random" else 0)
        self._lane.start(
            lambda progress: STARTS[kind].values(setup.problem(), seed, progress), self._set, label="Guessing"
        )

    def _clear(self) -> None:
        self._set(dict.fromkeys(self._session.setup.parameters))

    def _take_fitted(self) -> None:
        if fit := self._session.document.fit:
            self._set(fit.result.params)

    def _set(self, values: Mapping[str, float | None]) -> None:
        self._session.edit("Set Starting Values", setup=self._session.setup.starting_at(values))


def install(workspace: Workspace) -> None:
    section = workspace.shell.add_section("Parameters", 20, lambda: ParameterPanel(workspace), expanded=True)
    starts = _Starts(workspace)
    workspace.shell.add_to_menu("Model", 200, starts.menu)
    tip = "Fill in good starting values, worked out from the data"
    section.tools.addWidget(button("Guess", partial(starts.fill, "guessed"), role="quiet", tip=tip))
    others = action_button(starts.menu)
    others.setIcon(icon("caret-down", "muted"))
    others.setToolTip("Other starting values")
    section.tools.addWidget(others)
