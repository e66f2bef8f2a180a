import math
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from fitscope.data import Dataset, Table
from fitscope_gui.results.intervals import IntervalsDialog
from fitscope_gui.results.overlays import Overlays
from fitscope_gui.results.residuals import ResidualsTab
from window_driving import decay, press


def opened(window, title):
    section = window.sections[title]
    section.expand()
    return section.body.content()


@pytest.fixture
def result(workspace, fit):
    workspace.session.load(decay())
    return fit()


def test_statistics_appear_copy_exactly_and_go_stale(window, workspace, fit):
    workspace.session.load(decay())
    assert window.sections["Statistics"].isHidden()
    result, panel = fit(), opened(window, "Statistics")
    assert float(panel.values["rss"].text()) == pytest.approx(result.rss, rel=1e-4)
    assert panel.weighting.text().startswith("Unweighted")
    panel.copy_button.click()
    assert f"k\t{result.params['k']!r}\t{result.errors['k']!r}" in QApplication.clipboard().text()
    workspace.session.edit_setup("Edit", formula="a*x + b")
    assert panel.stale.isVisible() and panel.values["rss"].property("role") == "stale"
    assert not panel.copy_button.isEnabled()
    workspace.session.undo_stack.undo()
    assert not panel.stale.isVisible()


def test_a_robust_loss_marks_what_it_discounts(window, workspace, fit):
    document = decay()
    x, y = document.setup.dataset.x_values, document.setup.dataset.y_values + 2 * (np.arange(40) == 9)
    dataset = Dataset.choose(Table.from_columns({"x": x, "y": y}))
    workspace.session.load(replace(document, setup=replace(document.setup, dataset=dataset)))
    fit()
    opened(window, "Weighting").loss.activated.emit(3)
    assert workspace.session.document.is_stale
    assert "Cauchy" in fit().weighting
    assert x[9] in window.findChild(Overlays).discounted.x_values


def test_bands_follow_the_menu_and_leave_with_the_fit(window, workspace, result, settle):
    overlays = window.findChild(Overlays)
    window.commands["prediction-band"].trigger()
    settle()
    band = overlays.prediction
    assert band.high == pytest.approx(result.band(band.x_values, prediction=True).high) and len(band.high)
    assert not len(overlays.confidence.x_values) and not workspace.session.document.is_stale
    workspace.session.edit_setup("Edit", formula="a*x + b")
    assert not len(band.x_values)


def test_derived_quantities_and_unknowns(qtbot, window, workspace, result, settle):
    panel = opened(window, "Calculate")
    qtbot.keyClicks(panel.derived.box, "t = ln(2)/k")
    panel.x_at_y.box.insertPlainText("2.5\n0.2\n")
    settle()
    assert panel.derived.table.content.rows[0].exact[1] == pytest.approx(math.log(2) / result.params["k"])
    assert [row.cells[1] for row in panel.x_at_y.table.content.rows] == [result.x_at(2.5)[0].text, "none"]
    assert "never reaches" in panel.x_at_y.remark.text()
    panel.x_at_y.table.setFocus()
    qtbot.keyClick(panel.x_at_y.table, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert repr(result.x_at(2.5)[0].value) in QApplication.clipboard().text()
    panel.x_at_y.box.insertPlainText("oops")
    assert "oops" in panel.x_at_y.remark.text()
    workspace.session.undo_stack.undo()
    assert panel.x_at_y.box.toPlainText() == "" and workspace.session.document.analysis.derived


def test_the_intervals_dialog(window, workspace, result, settle):
    window.commands["intervals"].trigger()
    dialog = window.findChild(IntervalsDialog)
    press(dialog, "Profile")
    press(dialog, "Bootstrap")
    settle()
    dialog.table.selectRow(1)
    assert dialog.profile_chart.profile.name == "k" and dialog.bootstrap_chart.histogram.counts.sum() > 950
    assert dialog.table.content.rows[1].exact[6:] == pytest.approx([*result.intervals()["k"]] * 2, rel=0.01)
    assert dialog.correlation.matrix == pytest.approx(result.correlation)
    assert not dialog.grab().isNull()
    dialog.level.setValue(99)
    settle()
    assert dialog.table.content.rows[1].exact[3] == result.intervals(0.99)["k"].low and not dialog.profiles
    workspace.session.edit_setup("Edit", formula="a*x + b")
    assert dialog.table.isHidden() and "no current fit" in dialog.remark.text()


def test_the_residuals_tab(window, result, settle):
    titles = [window.tabs.tabText(i) for i in range(window.tabs.count())]
    window.tabs.setCurrentIndex(titles.index("Residuals"))
    settle()
    tab = window.findChild(ResidualsTab)
    assert tab.histogram.histogram.counts.sum() == len(tab.quantiles.quantiles.observed) == 40
