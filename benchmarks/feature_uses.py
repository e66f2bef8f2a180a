"""How features.py uses each feature, in an order in which each finds what it needs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog, QPushButton

import fitscope
from feature_cases import FOLDER
from fitscope.data import edits
from fitscope.landscape import choose_frame, survey
from fitscope_gui.data.editor import Editor
from fitscope_gui.data.table_view import TableView
from fitscope_gui.export import ExportMenu
from fitscope_gui.model.formula import FormulaField
from fitscope_gui.model.parameters import ParameterPanel
from window import show_tab

PROJECT = FOLDER / "out.fitscope"


@dataclass(frozen=True)
class Use:
    name: str
    window: Callable
    api: Callable | None = None
    """It is given a `progress`."""
    command: str = ""
    is_needed: bool = False
    keeps_dialog: bool = False


def dialog(window):
    return next(each for each in window.findChildren(QDialog) if each.isVisible())


def press(window, text):
    next(button for button in dialog(window).findChildren(QPushButton) if button.text() == text).click()


def opening(window, case, api):
    def read(_):
        api.table = fitscope.read_table(case.path)
        api.x, *api.ys = (field.values for field in api.table.fields)

    yield Use("Open the file", partial(window.workspace.open, case.path), read, is_needed=True)
    yield Use(
        "Enter the formula", lambda: window.findChild(FormulaField).setPlainText(case.formula), is_needed=True
    )


def uses_of_one_set(window, case):
    api, workspace = SimpleNamespace(), window.workspace

    def fit(_):
        api.fit = fitscope.record_fit(case.formula, api.x, api.ys[0], loss=case.weighting.loss)

    def slide():
        QTest.keyClick(next(iter(window.findChild(ParameterPanel).rows.values())).slider, Qt.Key.Key_Right)

    yield from opening(window, case, api)
    yield Use("Scroll the table", lambda: window.findChild(TableView).scrollToBottom())
    yield Use("Type a character", lambda: QTest.keyClicks(window.findChild(FormulaField), "-"))
    yield Use("Fit, with no start", workspace.runner.start, fit, "--json", is_needed=True)
    yield Use("Zoom", lambda: workspace.stage.plot.box.scaleBy((0.5, 0.5)))
    yield from analyses(window, case, api)
    yield from exports(window, api)
    yield Use(
        "Save or autosave",
        window.commands["save-as"].trigger,
        lambda progress: fitscope.save_project(api.fit, PROJECT, progress),
        f"--save {PROJECT.name}",
        is_needed=True,
    )
    yield Use("Open the project", partial(workspace.open, PROJECT), partial(fitscope.open_project, PROJECT))
    yield Use("Move a slider", slide)
    yield from table_edits(window, api)


def analyses(window, case, api):
    def bands(_):
        api.fit.result.band(np.linspace(300, 700, 600), prediction=True)

    def landscape(progress):
        problem, best = api.fit.result.problem, api.fit.result.params
        list(survey(problem, choose_frame(problem, best, [], ()), best, best, progress=progress))

    def suggest(progress):
        fitscope.suggest(api.x, api.ys[0], loss=case.weighting.loss, progress=progress)

    yield Use("Bands", window.commands["prediction-band"].trigger, bands)
    yield Use("Landscape", partial(show_tab, window, "Landscape"), landscape)
    yield Use("Histogram of residuals", partial(show_tab, window, "Residuals"))
    yield Use(
        "Linear intervals",
        window.commands["intervals"].trigger,
        lambda progress: api.fit.result.summary(progress=progress),
        "--stats",
        is_needed=True,
        keeps_dialog=True,
    )
    yield Use(
        "Profile intervals",
        partial(press, window, "Profile"),
        lambda progress: api.fit.result.profile(progress=progress),
        "--profile",
        keeps_dialog=True,
    )
    yield Use(
        "Bootstrap",
        partial(press, window, "Bootstrap"),
        lambda progress: api.fit.result.bootstrap(progress=progress),
        "--bootstrap",
    )
    yield Use("Library", window.commands["library"].trigger)
    yield Use("Suggest", window.commands["suggest"].trigger, suggest, "--suggest")


def exports(window, api):
    def in_window(kind):
        window.findChild(ExportMenu).aboutToShow.emit()
        window.commands[f"export-{kind}"].trigger()

    def in_api(kind, progress):
        fitscope.export_file(api.fit, kind, FOLDER / "out", progress)

    yield Use("Edit the figure", window.commands["figure"].trigger)
    for kind in ("figure-png", "figure-svg", "figure-pdf", "report-pdf", "animation"):
        yield Use(f"Export {kind.replace('-', ' as ')}", partial(in_window, kind))
    for kind in ("report", "parameters", "residuals", "curve", "history", "script"):
        yield Use(f"Export {kind}", partial(in_window, kind), partial(in_api, kind), f"--export {kind}=out")


def table_edits(window, api):
    editor, rows = window.findChild(Editor), np.arange(50)
    yield Use(
        "Edit a cell",
        partial(editor.set_cell, 5, 1, "12.5"),
        lambda _: edits.set_cells(api.fit.setup.dataset, 5, 1, [["12.5"]]),
    )
    yield Use(
        "Exclude points", partial(editor.toggle, rows), lambda _: edits.exclude(api.fit.setup.dataset, rows)
    )
    yield Use(
        "Sort",
        partial(editor.sort, "signal", False),
        lambda _: edits.sort_rows(api.fit.setup.dataset, "y"),
    )
    yield Use("Undo", window.commands["undo"].trigger)
    yield Use("Select a column", lambda: window.findChild(TableView).selectColumn(1))


def uses_of_sets(window, case):
    api = SimpleNamespace()

    def fit(shared, progress):
        api.results = fitscope.fit_many(case.formula, api.x, api.ys, shared=shared, progress=progress)

    def fit_all(shared):
        dialog(window).chooser.shared.choose(shared)
        press(window, "Fit all")

    in_dialog = partial(Use, keeps_dialog=True)
    yield from opening(window, case, api)
    yield in_dialog("List the sets", window.commands["many"].trigger, is_needed=True)
    yield in_dialog(
        "Batch of separate fits", partial(fit_all, ()), partial(fit, ()), "--json", is_needed=True
    )
    yield in_dialog("Show one set", lambda: dialog(window).table.selectRow(7))
    yield in_dialog(
        "Export the table",
        partial(press, window, "Export table…"),
        lambda _: api.results.to_csv(FOLDER / "out.csv"),
        "--table out.csv",
    )
    yield in_dialog(
        "Global fit, 2 of 5 shared", partial(fit_all, ("m", "w")), partial(fit, ("m", "w")), "--share m,w"
    )
    yield Use("Save or autosave", window.commands["save-as"].trigger, is_needed=True)
    yield Use("Open the project", partial(window.workspace.open, PROJECT))
