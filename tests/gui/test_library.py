from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit, QToolButton

from fitscope.data import Dataset, Table
from fitscope.library import find_model, models, suggestions
from fitscope.project.document import Document
from fitscope.project.setup import Setup
from fitscope_gui.library.components import ComponentsView
from fitscope_gui.library.picker import Picker
from fitscope_gui.library.saving import SaveDialog
from fitscope_gui.library.suggest import SuggestDialog


@pytest.fixture
def session(workspace, settle, tmp_path, monkeypatch):
    monkeypatch.setenv("FITSCOPE_MODELS", str(tmp_path / "models"))
    x, y = find_model("Two Gaussians").example_curve()
    y = y + np.random.default_rng(0).normal(0, 0.05, len(x))
    workspace.session.load(Document(Setup(Dataset.choose(Table.from_columns({"t": x, "y": y, "a": x * x})))))
    settle()
    return workspace.session


def opened(window, command, kind):
    window.commands[command].trigger()
    return window.findChild(kind)


def shown(widget, kind):
    QApplication.processEvents()
    return [child for child in widget.findChildren(kind) if child.isVisibleTo(widget)]


def test_search_and_pick_with_the_keyboard(window, session, qtbot, settle):
    picker = opened(window, "library", Picker)
    settle()
    assert len(picker.grid.cards) >= 40 and all(card.curve for card in picker.grid.cards)
    qtbot.keyClicks(picker.search, "lorentz")
    qtbot.keyClick(picker.search, Qt.Key.Key_Return)
    assert session.setup.model().parameters == ("a", "mu", "gamma", "c") and not picker.isVisible()

    picker.present()
    qtbot.keyClick(picker.search, Qt.Key.Key_Down)
    picker.degree.setValue(11)
    picker.use_button.click()
    assert session.setup.formula.endswith("c11*x^11")


def test_save_and_remove_an_own_model(window, session):
    session.edit_setup("Type", formula="p*t^3 + q")
    dialog = opened(window, "save-model", SaveDialog)
    dialog.name.setText("Gaussian")
    dialog.save_button.click()
    assert "built-in" in dialog.message.text() and dialog.isVisible()
    dialog.name.setText("<b>Mine")
    dialog.meanings["q"].setText("Offset")
    dialog.save_button.click()
    picker = opened(window, "library", Picker)
    assert (picker.chosen.name, picker.chosen.formula) == ("<b>Mine", "p*x^3 + q")
    assert picker.chosen.meanings["q"] == "Offset"
    picker.remove_button.click()
    assert picker.chosen.name == models()[0].name == "Line"


def test_suggest_is_cancelled_by_closing_and_fits_the_choice(window, session, settle, monkeypatch):
    dialog = opened(window, "suggest", SuggestDialog)
    dialog.reject()
    settle()
    assert not dialog.suggestions
    monkeypatch.setattr(suggestions, "models", lambda: [find_model("Line"), find_model("Two Gaussians")])
    dialog.present()
    settle()
    assert [card.title for card in dialog.grid.cards] == ["1.  Two Gaussians", "2.  Line"]
    assert not dialog.grab().isNull()
    dialog.use_button.click()
    settle()
    assert session.document.result.params == pytest.approx(dialog.suggestions[0].result.params)


def test_clicks_add_peaks_that_are_drawn_and_measured(window, workspace, session, qtbot, settle, fit):
    window.commands["add-peak"].trigger()
    plot = workspace.stage.plot
    for across, down in zip(*plot.view.pixels(np.array([3.6, 6.3]), np.array([5.5, 3.5])), strict=True):
        place = plot.mapFromScene(plot.box.mapToScene(QPointF(across, down)))
        qtbot.mouseClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=place)
    settle()
    assert [session.setup.start()[name] for name in ("mu1", "mu2")] == pytest.approx([3.6, 6.3], abs=0.1)
    result = fit()
    view, section = window.findChild(ComponentsView), window.sections["Components"]
    assert len(view.lines.lines) == 3
    section.body.content().copy_button.click()
    first = QApplication.clipboard().text().splitlines()[1].split("\t")
    assert first[0] == "Gaussian 1" and float(first[2]) == pytest.approx(result.params["mu1"], rel=1e-12)
    session.edit_setup("Type", formula="k*x")
    assert not view.lines.lines and section.isHidden()


def test_keep_compare_rename_bring_back_and_remove(window, session, settle, fit):
    for name in ("Line", "Cubic"):
        session.edit("Pick", setup=find_model(name).applied_to(session.setup))
        fit()
        window.commands["keep"].trigger()
    settle()
    assert not window.commands["keep"].isEnabled()
    panel, line = window.sections["Compare"].body.content(), session.document.kept[0]
    names = shown(panel, QLineEdit)
    assert [field.text() for field in names] == ["Cubic", "Line"]
    names[1].setText("Straight")
    names[1].editingFinished.emit()
    assert any(text.text().startswith("Against Straight:\nF(2, 116)") for text in shown(panel, QLabel))

    shown(panel, QToolButton)[2].click()
    settle()
    assert session.document.result is line.result
    shown(panel, QToolButton)[1].click()
    assert session.document.kept == (replace(line, name="Straight"),)
    session.undo_stack.undo()
    assert len(session.document.kept) == 2
