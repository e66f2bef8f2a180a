"""Opening, editing, selecting and excluding, by keys and mouse in the real window."""

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMenu, QToolButton

from fitscope_gui.data.column_dialog import ColumnDialog
from fitscope_gui.data.import_dialog import ImportDialog
from fitscope_gui.data.panel import DataPanel
from fitscope_gui.data.recent import RecentMenu

TEXT = "t,counts,err\n1,9,0.5\n2,4,0.5\n3,,0.5\n4,16,0.5\n5,25,0.5\n"
LEFT, NO_KEY, CTRL = (
    Qt.MouseButton.LeftButton,
    Qt.KeyboardModifier.NoModifier,
    Qt.KeyboardModifier.ControlModifier,
)


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "run.csv"
    path.write_text(TEXT)
    return path


@pytest.fixture
def data(workspace):
    return lambda: workspace.session.setup.dataset


@pytest.fixture
def panel(window, workspace, settle, path, qtbot):
    workspace.open(path)
    settle()
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    return window.findChild(DataPanel)


def click_cell(qtbot, table, row, column):
    qtbot.mouseClick(table.viewport(), LEFT, pos=table.visualRect(table.cells.index(row, column)).center())


def type_into(qtbot, table, text, end=Qt.Key.Key_Return):
    qtbot.keyClick(table, text[0])
    field = next(f for f in table.findChildren(QLineEdit) if f.isVisible())
    qtbot.keyClicks(field, text[1:])
    qtbot.keyClick(field, end)
    QApplication.processEvents()


def on_plot(plot, x, y):
    return plot.mapFromScene(plot.box.mapViewToScene(QPointF(x, y)))


def press_tool(workspace, name):
    next(b for b in workspace.stage.findChildren(QToolButton) if b.accessibleName().startswith(name)).click()


def drag(qtbot, plot, start, end):
    qtbot.mousePress(plot.viewport(), LEFT, pos=start)
    for place in ((start + end) / 2, end):
        qtbot.wait(20)
        qtbot.mouseMove(plot.viewport(), place)
    qtbot.mouseRelease(plot.viewport(), LEFT, pos=end)


def test_opening_by_dialog_keeps_the_model_and_is_remembered(window, workspace, settle, path, data):
    workspace.session.edit_setup("Model", formula="a*x")
    window.commands["open"].trigger()
    dialog = window.findChild(QFileDialog)
    dialog.selectFile(str(path))
    dialog.accept()
    settle()
    assert (data().x, data().y, data().sigma, workspace.session.setup.formula) == ("t", "counts", None, "a*x")
    window.commands["undo"].trigger()
    assert not data().table.fields
    recent = window.findChild(RecentMenu)
    recent.aboutToShow.emit()
    recent.actions()[0].trigger()
    settle()
    assert data().table.n_rows == 5


def test_the_first_file_leaves_nothing_unsaved(workspace, panel):
    assert workspace.session.undo_stack.isClean()


def test_dropping_and_pasting_open_data(window, settle, path, data):
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(str(path))])
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(
            window, kind(QPointF(400, 300), Qt.DropAction.CopyAction, content, LEFT, NO_KEY)
        )
    settle()
    assert data().table.source == str(path)
    window.workspace.stage.plot.setFocus()
    QApplication.clipboard().setText("a\tb\r\n1\t2,5\r\n2\t3\r\n")
    window.commands["paste"].trigger()
    settle()
    assert data().table.columns["b"].tolist() == [2.5, 3]


def test_a_refused_file_leaves_the_work_alone(window, workspace, panel, settle, path):
    before = workspace.session.document
    path.write_bytes(bytes(range(256)))
    workspace.open(path)
    settle()
    assert workspace.session.document is before
    assert "binary" in window.toast.message.text()


def test_an_ambiguous_file_opens_the_settings(window, workspace, settle, path, data):
    path.write_text("x\ty\n1\t1,234\n2\t2,345\n")
    workspace.open(path)
    settle()
    dialog = window.findChild(ImportDialog)
    assert "'1,234' on line 2" in dialog.message.text() and not dialog.confirm.isEnabled()
    dialog.boxes["decimal"].setCurrentIndex(2)
    settle()
    assert dialog.table.cells.index(0, 1).data() == "1.234"
    dialog.confirm.click()
    assert data().y_values.tolist() == [1.234, 2.345]
    window.commands["reload"].trigger()
    settle()
    assert data().table.settings.decimal == ","


def test_reloading_keeps_roles_and_exclusions(window, panel, settle, path, data, qtbot):
    panel.choosers["sigma"].setCurrentIndex(3)
    panel.choosers["sigma"].activated.emit(3)
    click_cell(qtbot, panel.table, 1, 0)
    qtbot.keyClick(panel.table, "e", CTRL)
    path.write_text(TEXT + "6,36,1\n")
    qtbot.waitUntil(panel.changed_on_disk.isVisible)
    panel.changed_on_disk.click()
    settle()
    assert (data().sigma, data().table.n_rows, np.flatnonzero(data().excluded).tolist()) == ("err", 6, [1])
    assert panel.status.counts.text() == "6 rows, 1 excluded"


def test_typing_into_an_empty_table(window, data, qtbot):
    window.commands["new-table"].trigger()
    table = window.findChild(DataPanel).table
    for text, end in (
        ("1", Qt.Key.Key_Tab),
        ("2.5", Qt.Key.Key_Tab),
        ("2", Qt.Key.Key_Tab),
        ("-4", Qt.Key.Key_Return),
    ):
        type_into(qtbot, table, text, end)
    assert (data().x_values.tolist(), data().y_values.tolist()) == ([1, 2], [2.5, -4])
    assert table.currentIndex().row() == 2


def test_a_bad_entry_is_refused_beside_the_table(panel, data, qtbot):
    click_cell(qtbot, panel.table, 0, 1)
    type_into(qtbot, panel.table, "lots")
    assert data().y_values[0] == 9
    assert panel.status.refusal.isVisible() and "'lots'" in panel.status.refusal.text()


def test_copy_paste_clear_and_row_commands_can_all_be_undone(window, panel, data, qtbot, settle):
    table, before = panel.table, data()
    table.selectRow(0)
    table.setFocus()
    qtbot.keyClick(table, "c", CTRL)
    settle()
    assert QApplication.clipboard().text() == "1\t9\t0.5\n"
    click_cell(qtbot, table, 5, 0)
    qtbot.keyClick(table, "v", CTRL)
    click_cell(qtbot, table, 0, 1)
    qtbot.keyClick(table, Qt.Key.Key_Delete)
    click_cell(qtbot, table, 1, 0)
    window.commands["delete-rows"].trigger()
    click_cell(qtbot, table, 3, 0)
    window.commands["insert-row"].trigger()
    np.testing.assert_array_equal(data().y_values, [np.nan, np.nan, 16, np.nan, 25, 9])
    for _ in range(4):
        window.commands["undo"].trigger()
    assert data() is before


def test_the_header_sets_roles_sorts_renames_and_adds_columns(window, workspace, panel, data, qtbot):
    def choose(section, text):
        header = panel.table.horizontalHeader()
        caret = QPoint(header.sectionViewportPosition(section) + header.sectionSize(section) - 9, 10)
        qtbot.mouseClick(header.viewport(), LEFT, pos=caret)
        menu = next(m for m in panel.table.findChildren(QMenu) if m.isVisible())
        next(a for a in menu.actions() if text in a.text().replace("&", "")).trigger()
        menu.close()

    def fill_in(**texts):
        dialog = next(d for d in window.findChildren(ColumnDialog) if d.isVisible())
        for name, text in texts.items():
            getattr(dialog, name).setText(text)
        dialog.confirm.click()
        return dialog

    workspace.session.edit_setup("Model", formula="a*t + b*tau")
    choose(1, "Sort Descending")
    choose(0, "Rename")
    fill_in(name="Time (s)")
    assert (data().x_values.tolist(), workspace.session.setup.formula) == ([5, 4, 1, 2, 3], "a*Time + b*tau")
    choose(0, "Add a Column")
    assert "no column 'q'" in fill_in(formula="1/q").message.text()
    fill_in(formula="sqrt(counts)")
    choose(1, "Sigma of y")
    assert (data().y, data().sigma) == (None, "counts")
    assert panel.choosers["sigma"].currentText() == "counts"
    assert data().table.fields[-1].values[:4].tolist() == [5, 4, 3, 2]


def test_a_click_shows_the_rows_left_out(workspace, panel):
    link = panel.status.left_out.itemAt(0).widget()
    assert link.text() == "1 row left out: no number in y"
    link.click()
    assert workspace.session.selection.tolist() == [2]


def test_a_selection_stays_inside_the_table(workspace, panel):
    inside, beyond = np.array([0, 1]), np.array([0, 999])
    workspace.session.select(inside)
    assert workspace.session.selection is inside  # the link to the rows left out relies on that
    workspace.session.select(beyond)
    assert workspace.session.selection.tolist() == [0]


def test_selection_is_linked_both_ways(workspace, panel, qtbot):
    plot, cells = workspace.stage.plot, panel.table.cells
    click_cell(qtbot, panel.table, 1, 1)
    assert workspace.session.selection.tolist() == [1]
    qtbot.mouseClick(plot.viewport(), LEFT, pos=on_plot(plot, 4, 16))
    marked = [row for row in range(5) if cells.is_marked(row)]
    assert (marked, panel.table.selectedIndexes()) == ([3], [])


def test_excluding_on_the_plot_by_click_box_and_range(workspace, panel, data, qtbot):
    plot = workspace.stage.plot
    press_tool(workspace, "Exclude")
    qtbot.mouseClick(plot.viewport(), LEFT, pos=on_plot(plot, 1, 9))
    drag(qtbot, plot, on_plot(plot, 3.5, 20), on_plot(plot, 5.05, 12))
    assert np.flatnonzero(data().excluded).tolist() == [0, 3]
    drag(qtbot, plot, on_plot(plot, 1.5, 20), on_plot(plot, 2.5, 20))
    qtbot.mouseClick(plot.viewport(), LEFT, pos=on_plot(plot, 1, 9))
    assert np.flatnonzero(data().excluded).tolist() == [1, 3]


def test_edits_of_a_large_table_queue_up_off_the_gui_thread(panel, data, settle, monkeypatch):
    monkeypatch.setattr("fitscope_gui.data.editor._INSTANT_CELLS", 0)
    cells = panel.table.cells
    for row in range(3):
        cells.setData(cells.index(row, 1), "7")
    assert data().y_values[0] == 9
    settle()
    assert data().y_values[:3].tolist() == [7, 7, 7]
