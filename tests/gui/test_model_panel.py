import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from fitscope_gui.model.formula import FormulaPanel
from fitscope_gui.model.parameters import ParameterPanel
from fitscope_gui.run.banner import Banner
from fitscope_gui.widgets.number_field import NumberField
from reference_data import REFERENCE, digits, needs_reference, problems
from window_driving import decay, press, type_formula


@pytest.fixture
def rows(window, workspace, settle):
    workspace.session.load(decay())
    settle()
    return window.findChild(ParameterPanel).rows


def enter(qtbot, field, text):
    field.selectAll()
    qtbot.keyClicks(field, text)
    qtbot.keyClick(field, Qt.Key.Key_Return)


@needs_reference
def test_from_the_file_dialog_to_the_certified_values(window, workspace, qtbot, settle):
    misra = next(p for p in problems("nist") if p["name"] == "Misra1a")
    press(window, "Open a file")
    dialog = next(w for w in QApplication.topLevelWidgets() if isinstance(w, QFileDialog) and w.isVisible())
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(REFERENCE / "nist" / "Misra1a.csv"))
    press(dialog, "Open")
    qtbot.waitUntil(lambda: workspace.session.setup.dataset.table.n_rows == 14)
    type_formula(qtbot, window, "y = b1(1 - e^(-b2*x))")
    workspace.runner.set_speed(None)
    shown, senders = set(), set()
    workspace.runner.shown.connect(lambda frame: frame.is_live and shown.add(frame.last_iteration))
    press(window, "Fit")
    workspace.runner.engine.judging.connect(
        lambda: senders.add(threading.current_thread()), Qt.ConnectionType.DirectConnection
    )
    settle()
    result = workspace.session.document.result
    assert len(shown) >= 3
    assert senders
    assert threading.main_thread() not in senders
    assert digits(result.params, misra["params"]) >= 10
    assert digits(result.errors, misra["errors"]) >= 8
    assert window.findChild(ParameterPanel).rows["b1"].answer.text == "238.9 ± 2.7"


def test_parameters_appear_as_they_are_typed(window, rows, qtbot):
    panel = window.findChild(ParameterPanel)
    field = type_formula(qtbot, window, "m*x")
    assert list(panel.rows) == ["m"]
    qtbot.keyClicks(field, " + lambda")
    assert list(panel.rows) == ["m", "lambda"]


def test_a_bad_formula_says_why_and_changes_nothing(window, workspace, rows, fit, qtbot):
    fit()
    before = workspace.session.document
    panel = window.findChild(FormulaPanel)
    qtbot.keyClicks(panel.field, " + (")
    assert "ends after (" in panel.message.text()
    assert panel.field.extraSelections()[0].cursor.selectedText() == "("
    fit()
    assert workspace.session.document.result is before.result


def test_the_preview_follows_a_slider(workspace, rows, qtbot, settle):
    before = workspace.stage.plot.preview_line.lines[0].y
    offset = rows["c"].value
    qtbot.keyClick(rows["c"].slider, Qt.Key.Key_PageUp)
    qtbot.keyClick(rows["c"].slider, Qt.Key.Key_PageUp)
    settle()
    rise = workspace.session.setup.parameter("c").start - offset
    assert rise > 0
    np.testing.assert_allclose(workspace.stage.plot.preview_line.lines[0].y - before, rise)
    assert workspace.session.undo_stack.count() == 1


def test_locks_bounds_and_ties_reach_the_fit(rows, fit, qtbot):
    enter(qtbot, rows["c"].start, "0,9")
    rows["c"].lock.click()
    rows["k"].more.click()
    enter(qtbot, rows["k"].limits.content().most, "4e-1")
    rows["a"].more.click()
    enter(qtbot, rows["a"].limits.content().tie, "6k")
    assert fit().params == {"a": 6 * 0.4, "k": 0.4, "c": 0.9}


def test_a_result_goes_stale_and_comes_back(window, workspace, rows, fit, qtbot):
    result = fit()
    field = window.findChild(FormulaPanel).field
    qtbot.keyClicks(field, "2")
    assert "out of date" in window.findChild(Banner).headline.text()
    assert rows["a"].answer.role == "faint"
    qtbot.keyClick(field, Qt.Key.Key_Backspace)
    assert workspace.session.document.result is result


def test_guess_fills_in_starts(window, workspace, rows, settle):
    press(window, "Guess")
    settle()
    assert workspace.session.setup.start() == pytest.approx({"a": 3, "k": 0.7, "c": 1}, rel=0.3)


def test_a_name_can_be_a_column_or_a_parameter(window, workspace):
    workspace.session.load(decay(c=np.ones(40)))
    assert workspace.session.setup.model().parameters == ("a", "k")
    press(window, "Fit it instead")
    assert workspace.session.setup.model().parameters == ("a", "k", "c")


def test_too_few_points_is_said_in_the_banner(window, workspace, fit):
    workspace.session.load(decay(" + ".join(f"a{i}*x^{i}" for i in range(41))))
    assert fit() is None
    assert "40 points cannot determine 41" in window.findChild(Banner).detail.text()


@pytest.mark.parametrize(
    ("typed", "value"), [("1e-9", 1e-9), ("2,5", 2.5), (" 7 ", 7), ("abc", 1), ("inf", 1)]
)
def test_number_fields_take_what_people_type(qtbot, typed, value):
    field = NumberField("n")
    qtbot.addWidget(field)
    field.show_value(1.0)
    enter(qtbot, field, typed)
    assert field.value == float(field.text()) == value
