"""What a newcomer meets: menus, the keyboard, and text that must not be cut off."""

import re
from collections import Counter

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QLabel,
    QScrollArea,
    QSpinBox,
    QTabBar,
    QTabWidget,
    QWidget,
)

from fitscope.examples import EXAMPLES
from fitscope_gui.data.panel import DataPanel
from fitscope_gui.library.peak_tool import PeakTool
from fitscope_gui.model.formula import FormulaField
from fitscope_gui.model.parameters import ParameterPanel
from fitscope_gui.run.progress import LossPlot
from fitscope_gui.widgets.legend import Legend
from fitscope_gui.widgets.number_field import NumberField


@pytest.fixture
def example(workspace, settle):
    def load(title):
        workspace.session.discard_guards.clear()
        workspace.session.load(next(e for e in EXAMPLES if e.title == title).document())
        settle()

    return load


@pytest.fixture
def opened(window, workspace, settle, tmp_path, qtbot):
    def open_table(heading, *columns):
        path = tmp_path / "table.csv"
        np.savetxt(path, np.transpose(columns), "%.4f", ",", header=heading, comments="", encoding="utf-8")
        workspace.open(path)
        settle()
        qtbot.wait(20)
        return window.findChild(DataPanel)

    return open_table


def test_no_two_commands_share_a_shortcut_or_a_mnemonic(window):
    keys = Counter(key.toString() for action in window.commands.values() for key in action.shortcuts())
    assert max(keys.values()) == 1
    for menu in window.menus.values():
        texts = [action.text() for action in menu.actions() if not action.isSeparator()]
        letters = [letter.lower() for text in texts for letter in re.findall(r"&(\w)", text)]
        assert len(set(letters)) == len(texts), texts


def test_every_control_has_a_name(window, example, fit, settle):
    example("Overlapping peaks")
    fit()
    for section in window.sections.values():
        section.expand()
    for index in range(window.tabs.count()):
        window.tabs.widget(index).content()
    for name in ("library", "intervals", "derivatives", "many", "figure", "add-column"):
        window.commands[name].trigger()
    settle()
    labelled = {label.buddy() for label in window.findChildren(QLabel)}
    unnamed = [
        (widget, widget.parent())
        for widget in window.findChildren(QWidget)
        if widget.isVisible()
        and widget.focusPolicy() & Qt.FocusPolicy.TabFocus
        and not isinstance(widget, QScrollArea | QTabBar | QTabWidget | QLabel)
        and widget.focusProxy() is None
        and widget not in labelled
        and not (widget.accessibleName() or (isinstance(widget, QAbstractButton) and widget.text()))
    ]
    assert not unnamed


def test_tab_visits_the_columns_from_left_to_right_and_leaves_the_table(window, example, qtbot):
    example("Fluorescence decay")
    window.findChild(DataPanel).choosers["x"].setFocus()
    names = []
    for _ in range(60):
        qtbot.keyClick(window.focusWidget(), Qt.Key.Key_Tab)
        names.append(window.focusWidget().accessibleName())
    wanted = [
        "y",
        "Data table",
        "Show all the data",
        "Formula",
        "Slide A",
        "Start of tau",
        "Weighting",
        "Fit",
    ]
    assert [name for name in dict.fromkeys(names) if name in wanted] == wanted


def test_an_opened_file_invites_a_formula_and_its_two_columns_fit_the_panel(window, opened):
    x = np.linspace(-9, 10, 300)
    panel = opened("从实验开始计算的经过时间 (秒),A long name for the angle (rad)", x, np.sin(x))
    assert isinstance(window.focusWidget(), FormulaField)
    assert panel.table.horizontalHeader().length() <= panel.table.viewport().width()
    assert not panel.fit_many.isVisible()


def test_spare_columns_offer_to_be_fitted_too(window, opened):
    x = np.arange(1.0, 9)
    opened("dose,A,B", x, 2 * x, 3 * x).fit_many.click()
    assert [w for w in window.findChildren(QWidget) if w.windowTitle() == "Many Data Sets" and w.isVisible()]


def test_the_peak_tool_slopes_the_baseline(window, workspace, opened, fit):
    x = np.linspace(0, 10, 100)
    opened("x,y", x, 1 + 0.3 * x + 5 * np.exp(-((x - 4) ** 2)))
    workspace.session.edit_setup("", formula="c + a*exp(-(x - m)^2)")
    tool = window.findChild(PeakTool)
    tool.switch.click()
    tool.slope.click()
    assert not tool.slope.isVisible()
    assert fit().params["slope"] == pytest.approx(0.3, rel=1e-3)


def test_a_diverged_fit_shows_no_errors(window, example, fit):
    example("A learning rate too high")
    fit()
    assert not [row for row in window.findChild(ParameterPanel).rows.values() if "±" in row.answer.text]


@pytest.mark.parametrize("reach", [0.11, 0.22, 0.52, 0.7, 1.05])
def test_a_short_axis_shows_its_scale(workspace, reach):
    ((_, ticks),) = workspace.stage.residuals.y_axis.tickValues(-reach, reach, 52)
    assert len(ticks) == 3
    assert max(ticks) <= reach * (1 - 16 / 52)


def test_a_long_axis_title_keeps_its_unit_and_stays_text(workspace, opened):
    x = np.arange(1.0, 9)
    opened("x,<b>x&y with a name that is far too long to stand beside any plot in this window (mV)", x, x)
    axis = workspace.stage.plot.y_axis
    assert re.fullmatch(r"<b>x&y.*….*\(mV\)", axis.label.toPlainText().strip())
    assert axis.label.boundingRect().width() <= axis.height() + 10
    axis.set_title("y")
    assert axis.label.mapRectToParent(axis.label.boundingRect()).center().y() == pytest.approx(
        axis.height() / 2, abs=1
    )


def test_components_drawn_for_peaks_are_put_away_for_a_simple_model(window, example, fit):
    for title, is_open in (("Overlapping peaks", True), ("Fluorescence decay", False)):
        example(title)
        fit()
        assert window.sections["Components"].header.isChecked() == is_open


def test_the_first_screen_disables_the_menus_that_act_on_the_workbench(window, example):
    assert not window.menus["Run"].menuAction().isEnabled()
    assert window.commands["theme-dark"].isEnabled()
    example("Fluorescence decay")
    assert window.menus["Run"].menuAction().isEnabled()


def test_a_loss_of_zero_is_drawn(window, example, fit):
    example("A line by conjugate gradient")
    fit()
    (line,) = window.findChild(LossPlot).lines.lines
    assert 0 < line.y[-1] < line.y[0]


def test_scrolling_the_side_columns_changes_no_setting(window, workspace, example, fit, qapp):
    example("Fluorescence decay")
    fit()
    for section in window.sections.values():
        section.expand()
    before = workspace.session.document
    for part in (window.findChild(DataPanel), *window.sections.values()):
        for box in (*part.findChildren(QComboBox), *part.findChildren(QSpinBox)):
            still = (
                Qt.MouseButton.NoButton,
                Qt.KeyboardModifier.NoModifier,
                Qt.ScrollPhase.NoScrollPhase,
                False,
            )
            qapp.sendEvent(box, QWheelEvent(QPointF(), QPointF(), QPoint(), QPoint(0, -120), *still))
    assert workspace.session.document is before


def test_a_narrow_field_keeps_the_exponent_and_the_value(window):
    field = NumberField("Start")
    field.setFixedWidth(84)
    field.show_value(1.23456789012e-9)
    assert field.text().endswith("e-09")
    assert field.fontMetrics().horizontalAdvance(field.text()) < 70
    field.commit()
    assert field.value == 1.23456789012e-9


def test_a_legend_shortens_only_what_it_must(window):
    legend = Legend()
    legend.resize(300, 20)
    legend.show_names(["Gradient descent", "Adam", "L-BFGS"])
    assert legend.entries() == legend.names
    legend.show_names([f"sigma{i}" for i in range(14)])
    assert 2 < len(legend.entries()) < 14
    assert legend.entries() == legend.names[: len(legend.entries())]


def test_numbers_that_would_touch_are_thinned(workspace):
    ((_, ticks),) = workspace.stage.residuals.y_axis.tickValues(-13, 13, 44)
    assert ticks == [-5, 5]
