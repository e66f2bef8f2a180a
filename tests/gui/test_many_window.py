import csv
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt

import fitscope
from fitscope.data import Dataset, Table
from fitscope.project.document import Document
from fitscope.project.file import open_project, save_project
from fitscope.project.setup import Setup
from fitscope_gui.many import dialog as dialog_module
from fitscope_gui.many.chooser import Split
from fitscope_gui.many.dialog import ManyDialog

DECAY = "a*exp(-k*x) + c"
X = np.linspace(0, 5, 20)


def decay(a):
    return a * np.exp(-0.8 * X) + 0.5 + np.random.default_rng(a).normal(0, 0.01, len(X))


@pytest.fixture
def opened(workspace):
    def open_with(table):
        workspace.session.discard_guards.clear()
        workspace.session.load(Document(Setup(Dataset.choose(table), DECAY)))
        workspace.shell.commands["many"].trigger()
        return workspace.shell.findChild(ManyDialog)

    return open_with


def cells(dialog, column):
    content = dialog.table.content
    return [content.data(content.index(row, column)) for row in range(content.rowCount())]


def test_columns_are_fitted_sorted_shown_exported_and_undone(
    opened, workspace, settle, tmp_path, monkeypatch
):
    curves = {"w10": decay(2), "<b>=gap": np.full(20, np.nan), "w2": decay(3), "a": decay(1)}
    dialog, session = opened(Table.from_columns({"t": X, **curves})), workspace.session
    dialog.fit_button.click()
    settle()
    assert cells(dialog, 1) == ["best", "failed", "best", "best"]
    dialog.table.sortByColumn(0, Qt.SortOrder.AscendingOrder)
    assert cells(dialog, 0) == ["<b>=gap", "a", "w2", "w10"]
    dialog.table.sortByColumn(2, Qt.SortOrder.DescendingOrder)
    assert cells(dialog, 0) == ["w2", "w10", "a", "<b>=gap"]

    dialog.table.selectRow(0)
    settle()
    expected = fitscope.fit(DECAY, X, decay(3)).params
    assert (session.setup.dataset.y, session.document.result.params) == ("w2", expected)
    assert session.document.batch.results[2].params == expected
    assert dialog.trend.y_values[2] == expected["a"]
    assert "3 best" in dialog.status.text()
    dialog.table.selectRow(3)
    assert "no points" in dialog.caption.text()

    monkeypatch.setattr(dialog_module, "ask_where", lambda *_: tmp_path / "out.csv")
    dialog.export_button.click()
    settle()
    with (tmp_path / "out.csv").open() as file:
        assert float(list(csv.DictReader(file))[2]["a"]) == expected["a"]
    session.undo_stack.undo()
    session.undo_stack.undo()
    assert (session.document.batch, cells(dialog, 0), session.setup.dataset.y) == (None, [], "w10")


def test_a_global_fit_of_groups_keeps_edits_and_survives_saving(opened, workspace, settle, tmp_path):
    table = Table.from_columns({"t": [*X, *X], "v": [*decay(1), *decay(2)], "dose": np.repeat([5, 50], 20)})
    dialog, session = opened(table), workspace.session
    dialog.chooser.split.setCurrentIndex(Split.GROUPS)
    dialog.chooser.shared.choose(["k"])
    dialog.fit_button.click()
    settle()
    assert (
        session.document.batch.results.params["k"][0]
        == fitscope.fit_many(DECAY, X, [decay(1), decay(2)], shared="k")[0].params["k"]
    )
    assert dialog.trend.x_values.tolist() == [5, 50]

    dialog.trend.picked.emit(1)
    settle()
    assert session.document.result.params == pytest.approx(session.document.batch.results[1].params)
    assert session.setup.parameter("k").locked
    save_project(session.document, tmp_path / "many.fitscope")
    assert open_project(tmp_path / "many.fitscope") == session.document

    data = session.setup.dataset
    session.edit_setup("Exclude", dataset=replace(data, excluded=data.excluded | (np.arange(40) == 25)))
    assert "has changed" in dialog.status.text()
    dialog.fit_button.click()
    settle()
    assert cells(dialog, 6) == ["20", "19"]
    assert np.flatnonzero(session.setup.dataset.excluded).tolist() == [25]
    assert not session.setup.parameter("k").locked


def test_files_take_the_roles_of_the_open_data(opened, workspace, settle, tmp_path):
    for name, header, columns in (
        ("1", "t,v", (X, decay(1))),
        ("2", "v,t", (decay(2), X)),
        ("3", "t,w", (X, decay(3))),
    ):
        np.savetxt(tmp_path / f"{name}.csv", np.transpose(columns), delimiter=",", header=header, comments="")
    dialog, session = opened(fitscope.read_table(tmp_path / "1.csv")), workspace.session
    dialog.chooser.add_files([str(tmp_path / f"{name}.csv") for name in ("1", "2", "gone", "3")])
    settle()
    dialog.fit_button.click()
    settle()
    results = session.document.batch.results
    assert results.labels == ("1.csv", "2.csv", "gone.csv", "3.csv")
    assert results.params["a"] == pytest.approx([1, 2, np.nan, 3], abs=0.05, nan_ok=True)
    for row in (3, 1):
        dialog.table.selectRow(row)
        settle()
        assert session.document.result.params == results[row].params
        assert "3 best" in dialog.status.text()


def test_cancel_leaves_the_work_as_it_was(opened, workspace, settle):
    dialog = opened(Table.from_columns({"t": X, **{f"y{i}": decay(i) for i in range(1, 200)}}))
    before = workspace.session.document
    dialog.fit_button.click()
    assert dialog.fit_button.text() == "Cancel"
    dialog.fit_button.click()
    settle()
    assert (workspace.session.document is before, dialog.fit_button.text()) == (True, "Fit all")
