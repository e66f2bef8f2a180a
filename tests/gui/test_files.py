"""Saving, opening, autosave and recovery in the real window."""

import os
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from fitscope.examples import EXAMPLES
from fitscope.project.document import Document
from fitscope.project.file import open_project, save_project
from fitscope_gui.files import slots
from fitscope_gui.files.autosave import Autosave
from fitscope_gui.files.recovery import RecoveryOffer
from fitscope_gui.widgets.number_field import NumberField
from fitscope_gui.window import MainWindow
from sample_project import SAMPLES

Answer = QMessageBox.StandardButton
SAMPLE = SAMPLES / "version-1.fitscope"


@pytest.fixture
def answer(qtbot):
    """Presses a button of the next question, and collects the questions."""
    asked = []

    def press(choice):
        def look():
            box = QApplication.activeModalWidget()
            if not isinstance(box, QMessageBox):
                QTimer.singleShot(5, look)
                return
            asked.append(box.text())
            box.button(choice).click()

        QTimer.singleShot(0, look)
        return asked

    return press


@pytest.fixture
def choose(monkeypatch):
    def set_choice(*paths):
        waiting = [str(path) for path in paths]
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (waiting.pop(0), ""))

    return set_choice


def test_open_edit_and_save(window, workspace, settle, tmp_path):
    path = tmp_path / "wave.fitscope"
    path.write_bytes(SAMPLE.read_bytes())
    workspace.open(path)
    settle()
    assert workspace.session.document == open_project(SAMPLE)
    assert workspace.runner.frame.tracks[0].result.verdict == "local-minimum"
    assert window.windowHandle().title() == "wave – Fitscope"
    workspace.session.edit("Notes", notes="mine")
    assert window.isWindowModified()
    workspace.session.undo_stack.undo()
    assert not window.isWindowModified()
    workspace.session.undo_stack.redo()
    window.commands["save"].trigger()
    settle()
    assert open_project(path).notes == "mine"
    assert not window.isWindowModified()


def test_a_value_still_being_typed_is_saved(window, workspace, settle, choose, qtbot, tmp_path):
    workspace.session.load(replace(open_project(SAMPLE), batch=None))
    settle()
    window.activateWindow()
    field = next(field for field in window.findChildren(NumberField) if field.isVisible())
    field.setFocus()
    qtbot.waitUntil(field.hasFocus)
    field.selectAll()
    qtbot.keyClicks(field, "1.25")
    choose(tmp_path / "a.fitscope")
    window.commands["save"].trigger()
    settle()
    assert 1.25 in open_project(tmp_path / "a.fitscope").setup.start().values()


def test_save_as_never_replaces_a_file_unasked(window, workspace, settle, choose, tmp_path):
    (tmp_path / "data.csv").write_text("1,2")
    (tmp_path / "old.fitscope").write_text("old")
    choose(tmp_path / "old", tmp_path / "data.csv")
    window.commands["save-as"].trigger()
    settle()
    assert open_project(tmp_path / "data.csv.fitscope") == workspace.session.document
    assert [(tmp_path / name).read_text() for name in ("data.csv", "old.fitscope")] == ["1,2", "old"]


def test_closing_asks_and_stays_open_unless_the_work_is_safe(window, workspace, answer, choose, tmp_path):
    workspace.session.edit("Notes", notes="mine")
    asked = answer(Answer.Cancel)
    assert not window.close()
    assert "Save the changes" in asked[0]
    for place in ("", tmp_path / "no such folder" / "a.fitscope"):
        answer(Answer.Save)
        choose(place)
        assert not window.close()
    assert "could not be written" in window.toast.message.text()
    answer(Answer.Save)
    choose(tmp_path / "a.fitscope")
    assert window.close()
    assert open_project(tmp_path / "a.fitscope").notes == "mine"


def test_new_asks_first(window, workspace, answer):
    workspace.session.edit("Notes", notes="mine")
    for choice, notes in ((Answer.Cancel, "mine"), (Answer.Discard, "")):
        answer(choice)
        window.commands["new"].trigger()
        assert workspace.session.document.notes == notes
    assert not window.isWindowModified()


def test_a_damaged_project_leaves_the_work_alone(window, workspace, settle, tmp_path):
    (tmp_path / "bad.fitscope").write_bytes(SAMPLE.read_bytes()[:500])
    workspace.session.edit("Notes", notes="mine")
    workspace.open(tmp_path / "bad.fitscope")
    settle()
    assert "is damaged" in window.toast.message.text()
    assert workspace.session.document.notes == "mine"


def test_saving_over_another_windows_save_asks(window, workspace, settle, answer, tmp_path):
    path = tmp_path / "a.fitscope"
    save_project(Document(notes="first"), path)
    os.utime(path, (1, 1))
    workspace.open(path)
    settle()
    save_project(Document(notes="theirs"), path)
    for choice, notes in ((Answer.Cancel, "theirs"), (Answer.Yes, "first")):
        answer(choice)
        window.commands["save"].trigger()
        settle()
        assert open_project(path).notes == notes


def test_autosave_is_off_the_gui_thread_and_goes_with_a_clean_close(window, workspace, qtbot, monkeypatch):
    threads, write = [], slots.save_project
    monkeypatch.setattr(
        slots, "save_project", lambda *a: (threads.append(threading.current_thread()), write(*a))
    )
    file = window.findChild(Autosave).slot.file
    workspace.session.edit("Notes", notes="mine")
    qtbot.waitUntil(file.exists)
    assert open_project(file).notes == "mine"
    assert threading.main_thread() not in threads
    workspace.session.discard_guards.clear()
    window.close()
    assert not list(file.parent.parent.iterdir())


EDITS_IN_TWO_WINDOWS = """
import sys
from pathlib import Path
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from fitscope.project.file import open_project
from fitscope_gui.app import prepare
from fitscope_gui.files.autosave import Autosave
from fitscope_gui.window import MainWindow

app = QApplication([])
prepare(app)
windows = {name: MainWindow() for name in ("one", "two")}
windows["one"].workspace.session.load(open_project(sys.argv[1]))

def edit():
    for name, window in windows.items():
        window.workspace.session.edit("Notes", notes=name)
    if all(window.findChild(Autosave).slot.file.exists() for window in windows.values()):
        print("autosaved", flush=True)

timer = QTimer(interval=20)
timer.timeout.connect(edit)
timer.start()
QTimer.singleShot(60_000, app.quit)
app.exec()
"""


@pytest.fixture
def new_window(window):
    made = []
    yield lambda: made.append(MainWindow()) or made[-1]
    for each in reversed(made):
        each.workspace.session.discard_guards.clear()
        each.close()
        each.deleteLater()


def test_work_survives_a_kill_in_mid_edit_with_two_windows(new_window, qtbot):
    command = [sys.executable, "-c", EDITS_IN_TWO_WINDOWS, SAMPLE]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "autosaved\n"
            assert new_window().findChild(RecoveryOffer).isHidden(), "a live window's work was offered"
        finally:
            process.kill()
    windows = [new_window(), new_window()]
    assert new_window().findChild(RecoveryOffer).isHidden(), "the same work was offered twice"
    for each in windows:
        each.findChild(RecoveryOffer).recover_button.click()
        qtbot.waitUntil(lambda each=each: not each.workspace.jobs.running)
        assert each.isWindowModified()
    recovered = {each.workspace.session.document.notes: each.workspace.session.document for each in windows}
    assert recovered.keys() == {"one", "two"}
    assert recovered["one"].fits == open_project(SAMPLE).fits
    own = {each.findChild(Autosave).slot.file for each in windows}
    assert set(next(iter(own)).parent.parent.glob("*/*.fitscope")) == own


def test_work_put_off_is_offered_again_until_discarded(new_window):
    slot = slots.Slot()
    slot.fill(Document(notes="lost"), "<b>decay</b>", Path("decay.fitscope"), lambda _: None)
    slot.release()
    for press in ("later_button", "discard_button"):
        offer = new_window().findChild(RecoveryOffer)
        assert "“<b>decay</b>”" in offer.message.text()
        assert slot.file.exists()
        getattr(offer, press).click()
        assert offer.isHidden()
    assert not slot.file.exists()


def test_an_unexpected_exception_shows_a_message_and_loses_nothing(qtbot, request):
    with qtbot.captureExceptions() as raised:
        window = request.getfixturevalue("window")
        window.workspace.session.edit("Notes", notes="mine")
        window.workspace.jobs.lane().start(lambda _: 1 / 0, print)
        qtbot.waitUntil(lambda: window.findChild(QMessageBox) is not None)
    box = window.findChild(QMessageBox)
    assert "ZeroDivisionError" in box.text()
    assert "Traceback" in box.detailedText()
    assert len(raised) == 1
    box.close()
    qtbot.waitUntil(lambda: not window.workspace.jobs.running)
    assert open_project(window.findChild(Autosave).slot.file) == window.workspace.session.document


def test_an_example_that_was_only_run_is_left_without_a_question(workspace, fit, answer):
    workspace.session.load(EXAMPLES[-1].document())
    assert fit() is not None
    assert workspace.session.load(EXAMPLES[-2].document())
    workspace.session.edit_setup("", formula="a*x")
    asked = answer(Answer.Cancel)
    assert not workspace.session.load(EXAMPLES[-1].document())
    assert asked
