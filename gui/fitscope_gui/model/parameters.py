"""The parameters of the formula, which appear as it is typed."""

from collections.abc import Generator, Mapping
from functools import partial
from itertools import count
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu, QWidget

from fitscope.errors import InputError
from fitscope.inference.rounding import significant, with_error
from fitscope.project.setup import Setup
from fitscope.starts import STARTS
from fitscope.verdicts.verdict import Verdict
from fitscope_gui.core.theme import icon
from fitscope_gui.model.parameter_row import ParameterRow
from fitscope_gui.widgets.basic import action_button, button, column, label, tooltip
from fitscope_gui.workspace import Workspace
lazy from fitscope.library import meanings_of

_ROWS_AT_ONCE = 5
"""Further rows are built one by one in later turns, so that a long formula causes no stall."""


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
        self._matched: tuple[tuple[str, ...], str] = (), ""
        self._hint = label("Each unknown in the formula appears here.", "muted", wrap=True)
        self._box = column(spacing=5)
        self.setLayout(column(self._hint, self._box, margin=2))
        self._turns, self._building = workspace.jobs.turns, self._build_rest((), "")
        self._session.changed.connect(self._refresh)
        self._preview.changed.connect(self._refresh)
        self._runner.shown_aside.connect(self._show_answers)
        self._refresh()

    def _refresh(self) -> None:
        self._match_rows(self._session.setup)
        self._show_rows(self.rows)

    def _show_rows(self, rows: Mapping[str, ParameterRow]) -> None:
        setup, result, start = self._session.setup, self._session.document.result, self._preview.track
        values = result.params if result else start.step.params if start else {}
        for name, each in rows.items():
            each.show_parameter(setup.parameter(name), values.get(name), self._preview.reaches.get(name))
        self._answer(rows)

    def _match_rows(self, setup: Setup) -> None:
        names = _names(setup)
        if (names, setup.formula) == self._matched:
            return
        self._matched = names, setup.formula
        for name in self.rows.keys() - set(names):
            gone = self.rows.pop(name)
            self._box.removeWidget(gone)
            gone.hide()
            gone.deleteLater()
        self._hint.setVisible(not names)
        for name in [name for name in names if name not in self.rows][:_ROWS_AT_ONCE]:
            self._add_row(name)
        self._arrange(names)
        self._building.close()
        self._building = self._build_rest(names, setup.formula)
        self._turns.spread(self._building)

    def _build_rest(self, names: tuple[str, ...], formula: str) -> Generator[None]:
        meanings = meanings_of(formula)
        for name in names:
            if name not in self.rows:
                yield
                self._show_rows({name: self._add_row(name)})
                self._arrange(names)
            each = self.rows[name]
            each.title.setToolTip(tooltip(meanings.get(name, name)))
            each.answer.note = meanings.get(name, "")
            each.answer.update()
        self._show_answers()

    def _add_row(self, name: str) -> ParameterRow:
        each = self.rows[name] = ParameterRow(name)
        each.edited.connect(self._edit)
        each.slid.connect(self._slide)
        return each

    def _arrange(self, names: tuple[str, ...]) -> None:
        self.rows = {name: self.rows[name] for name in names if name in self.rows}
        for place, each in enumerate(self.rows.values()):
            if self._box.indexOf(each) != place:
                self._box.insertWidget(place, each)
                each.show()

    def _show_answers(self) -> None:
        self._answer(self.rows)

    def _answer(self, rows: Mapping[str, ParameterRow]) -> None:
        frame, fit = self._runner.frame, self._session.document.fit
        if frame.tracks and (frame.is_live or self._runner.position is not None):
            values = frame.tracks[0].step.params
            for name, each in rows.items():
                each.answer.show_text(significant(values[name]) if name in values else "", "accent")
            return
        is_stale = self._session.document.is_stale
        for name, each in rows.items():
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
