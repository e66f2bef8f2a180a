import math
import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

import fitscope
from fitscope.examples import EXAMPLES
from fitscope.options import Options
from fitscope.project.document import Document, Rival
from fitscope_gui.model.options_editor import OptionsEditor
from fitscope_gui.run.banner import Banner
from fitscope_gui.run.controls import SpeedControl, Timeline
from fitscope_gui.run.pacing import automatic_rate
from fitscope_gui.run.progress import LossPlot
from fitscope_gui.run.race import RaceTable
from fitscope_gui.run.runner import State
from window_driving import decay, endless, press, type_formula


@pytest.fixture
def running(workspace, qtbot):
    """A run that would go on for hours."""
    workspace.session.load(endless())
    workspace.shell.commands["fit"].trigger()
    qtbot.waitUntil(lambda: workspace.runner.whole.last_iteration > 3)
    return workspace.runner


def example(words):
    return next(e for e in EXAMPLES if words in e.title).document()


def test_the_window_gives_the_numbers_of_the_api(workspace, fit):
    workspace.session.load(decay())
    data = workspace.session.setup.dataset
    expected = fitscope.fit("a*exp(-k*x) + c", data.x_values, data.y_values)
    result = fit()
    assert (result.params, result.errors, result.verdict) == (expected.params, expected.errors, "best")
    assert workspace.shell.findChild(Banner).headline.text() == expected.judgement.headline


def test_pause_step_resume_stop_and_reset(workspace, running, qtbot, settle):
    commands = workspace.shell.commands
    commands["pause"].trigger()
    qtbot.wait(150)
    held = running.whole.last_iteration
    qtbot.wait(100)
    assert (running.state, running.whole.last_iteration) == (State.PAUSED, held)
    commands["step"].trigger()
    qtbot.waitUntil(lambda: running.whole.last_iteration == held + 1)
    qtbot.wait(100)
    assert running.whole.last_iteration == held + 1
    commands["pause"].trigger()
    qtbot.waitUntil(lambda: running.whole.last_iteration > held + 10)
    commands["stop"].trigger()
    settle()
    assert workspace.session.document.result.verdict == "unfinished"
    commands["reset"].trigger()
    assert not workspace.session.document.fits
    assert workspace.session.setup.start() == endless().setup.start()
    assert workspace.stage.plot.preview_line.lines


def test_stop_ends_a_run_that_is_still_guessing_its_start(workspace, settle, qtbot, monkeypatch):
    def endless_guess(problem, start, seed, progress):
        while True:
            progress(0.0)

    workspace.session.load(Document(replace(decay().setup, options=Options("lm"))))
    settle()
    monkeypatch.setattr("fitscope.run.guess", endless_guess)
    workspace.runner.start()
    qtbot.wait(50)
    workspace.runner.stop()
    qtbot.waitUntil(lambda: workspace.runner.state is State.IDLE)
    assert not workspace.session.document.fits


def test_step_starts_a_paused_run(workspace, qtbot):
    workspace.session.load(endless())
    workspace.shell.commands["step"].trigger()
    qtbot.waitUntil(lambda: workspace.runner.whole.last_iteration == 1)
    assert workspace.runner.state is State.PAUSED


def test_the_speed_control_acts_in_mid_run(window, running, qtbot):
    slider = window.findChild(SpeedControl).slider
    qtbot.keyClick(slider, Qt.Key.Key_Home)
    qtbot.wait(150)
    slow = running.whole.last_iteration
    qtbot.wait(300)
    assert running.speed == 1
    assert running.whole.last_iteration <= slow + 2
    qtbot.keyClick(slider, Qt.Key.Key_End)
    assert running.speed == math.inf
    qtbot.waitUntil(lambda: running.whole.last_iteration > slow + 200)


def test_the_automatic_pace_suits_short_and_long_runs():
    def seconds(steps):
        return sum(1 / automatic_rate(taken) for taken in range(steps))

    assert 1 < seconds(6) < seconds(30) < 3
    assert seconds(200_000) < 12


def test_closing_in_mid_run_leaves_no_thread(window, workspace, running):
    window.close()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("fitscope")]


def test_editing_the_formula_in_mid_run_drops_the_run(window, workspace, running, qtbot, settle):
    type_formula(qtbot, window, "m*x + b")
    settle()
    assert (running.state, running.whole.tracks, workspace.session.document.fits) == (State.IDLE, (), ())
    assert workspace.preview.track.trace.names == ("m", "b")


def test_opening_a_file_in_mid_run_drops_the_run(workspace, running, settle, tmp_path):
    (tmp_path / "other.csv").write_text("u,v\n1,5\n2,3\n3,2\n4,1.5\n")
    workspace.open(tmp_path / "other.csv")
    settle()
    assert (running.state, workspace.session.document.fits) == (State.IDLE, ())
    assert workspace.session.setup.dataset.y == "v"


def test_a_new_learning_rate_acts_in_mid_run_and_is_marked(window, workspace, running, qtbot, settle):
    field = window.findChild(OptionsEditor).fields["learning_rate"]
    field.selectAll()
    qtbot.keyClicks(field, "0,5")
    qtbot.keyClick(field, Qt.Key.Key_Return)
    settle()
    result = workspace.session.document.result
    assert result.n_steps > 3
    assert result.params["k"] == pytest.approx(0.7, rel=0.1)
    assert [text for _, text in window.findChild(LossPlot).marks.marks] == ["learning rate 0.5"]


def test_the_timeline_looks_back_and_continues_from_there(window, workspace, fit, qtbot, settle):
    document = endless()
    workspace.session.load(replace(document, setup=replace(document.setup, options=Options("lm"))))
    best = fit()
    history = workspace.session.document.fit.history
    slider = window.findChild(Timeline).slider
    qtbot.keyClick(slider, Qt.Key.Key_Home)
    qtbot.keyClick(slider, Qt.Key.Key_Right)
    curve = workspace.stage.plot.curves.lines[0]
    a, k, c = history[1].params.values()
    np.testing.assert_allclose(curve.y, a * np.exp(-k * curve.x) + c)
    press(window.findChild(Banner), "Continue from here")
    settle()
    assert workspace.session.document.fit.history[0].params == history[1].params
    assert workspace.session.document.result.params == pytest.approx(best.params)
    assert workspace.session.setup.start() == document.setup.start()


def test_a_race_lists_each_entrant_and_one_can_be_chosen(window, workspace, fit):
    document = endless()
    own = replace(document.setup, options=replace(document.setup.options, max_steps=20))
    workspace.session.load(replace(document, setup=own, rivals=(Rival(Options("lm")),)))
    assert fit().verdict == "unfinished"
    table = window.findChild(RaceTable)
    assert [table.item(row, 5).text() for row in range(2)] == ["unfinished", "best"]
    assert len({line.colour for line in workspace.stage.plot.curves.lines}) == 2
    table.cellActivated.emit(1, 0)
    assert (workspace.session.setup.options.method, workspace.session.document.result.verdict) == (
        "lm",
        "best",
    )


def test_a_fit_is_one_undo_step(workspace, fit):
    workspace.session.load(decay())
    result = fit()
    workspace.shell.commands["undo"].trigger()
    assert not workspace.stage.plot.curves.lines
    workspace.shell.commands["redo"].trigger()
    assert workspace.session.document.result is result
    assert workspace.stage.plot.curves.lines


def test_an_unexpected_error_in_the_engine_ends_the_run(workspace, qtbot, monkeypatch):
    workspace.session.load(decay())
    monkeypatch.setattr("fitscope.run.Run.result", lambda *_: 1 / 0)
    with qtbot.captureExceptions() as caught:
        workspace.runner.start()
        qtbot.waitUntil(lambda: workspace.runner.state is State.IDLE)
    assert [kind for kind, *_ in caught] == [ZeroDivisionError]


def cure(window):
    next(b for b in window.findChild(Banner).findChildren(QPushButton) if b.isVisibleTo(window)).click()


def test_lesson_three_degrees_show_together(workspace, fit):
    workspace.session.load(example("cubic"))
    assert fit().n_steps == 2000
    assert [len(track.trace.names) for track in workspace.runner.frame.tracks] == [4, 3, 2]
    assert len(workspace.stage.plot.curves.lines) == 3


@pytest.mark.parametrize(("rate", "diverges"), [(1.04e-3, True), (1.02e-3, False)])
def test_lesson_divergence_sets_in_at_the_limit(window, workspace, fit, settle, qtbot, rate, diverges):
    setup = example("cubic").setup
    workspace.session.load(decay())
    workspace.session.edit(
        "", setup=replace(setup, options=replace(setup.options, settings={"learning_rate": rate}))
    )
    assert (fit().verdict == "diverged") is diverges
    if diverges:
        cure(window)
        settle()
        assert workspace.session.setup.options.settings["learning_rate"] < 1.0287e-3
        assert workspace.session.document.result.verdict != "diverged"


def test_lesson_line_takes_few_conjugate_gradient_steps(workspace, fit):
    workspace.session.load(example("conjugate"))
    result = fit()
    assert result.n_steps <= 15
    assert sorted(result.params.values()) == pytest.approx([2, 5])


@pytest.mark.parametrize(
    ("words", "verdict", "name", "truth", "tolerance"),
    [("valley", "flat-valley", "t1", 2.4, 1e-6), ("real local", "local-minimum", "w", 3.0, 0.01)],
)
def test_lesson_is_one_click_from_the_truth(window, workspace, fit, words, verdict, name, truth, tolerance):
    workspace.session.load(example(words))
    assert fit().verdict == verdict
    cure(window)
    result = workspace.session.document.result
    assert result.verdict == "best"
    assert result.params[name] == pytest.approx(truth, rel=tolerance)
