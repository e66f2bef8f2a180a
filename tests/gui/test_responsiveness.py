"""What keeps the window quick, told by counts and order. The times themselves are benchmarks."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QObject

from fitscope.problem.weighting import Loss, Weighting, Weights
from fitscope.project.document import Document
from fitscope_gui.core.turns import Turns
from fitscope_gui.many.dialog import ManyDialog
from fitscope_gui.model.parameters import ParameterPanel
from fitscope_gui.results.correlation import CorrelationMap
from fitscope_gui.run import pacing
from window_driving import decay

LOADED_AT_LAUNCH = """
import sys
from importlib import import_module
import fitscope_gui.launch, fitscope_gui.app
for feature in fitscope_gui.window.FEATURES:
    import_module(f"fitscope_gui.{feature}")
print(*sys.modules)
"""


def test_the_launch_loads_nothing_that_only_a_fit_needs():
    done = subprocess.run(
        [sys.executable, "-c", LOADED_AT_LAUNCH], capture_output=True, text=True, check=True
    )
    late = {"fitscope.search", "fitscope.library", "fitscope.export", "scipy", "polars", "PIL"}
    assert late & set(done.stdout.split()) == set()


def test_spread_work_lets_later_chores_in(qtbot):
    owner, done = QObject(), []
    turns = Turns(owner)
    turns.spread(done.append(step) for step in range(3))
    turns.add(lambda: done.append("paint"))
    qtbot.waitSignal(turns.emptied).wait()
    assert done == [0, "paint", 1, 2]


def test_a_chore_that_raises_does_not_stop_the_rest(qtbot):
    owner, done = QObject(), []
    turns = Turns(owner)
    with qtbot.captureExceptions() as raised:
        turns.add(lambda: 1 / 0, lambda: done.append("next"))
        qtbot.waitSignal(turns.emptied).wait()
    assert (len(raised), done) == (1, ["next"])


def test_plots_that_change_together_are_painted_together(window, workspace, qtbot, settle):
    class Counter(QObject):
        paints = 0

        def eventFilter(self, watched, event):
            self.paints += event.type() == QEvent.Type.Paint
            return False

    workspace.session.load(decay())
    settle()
    qtbot.wait(250)
    counter, plot = Counter(), workspace.stage.plot
    workspace.stage.residuals.viewport().installEventFilter(counter)
    with qtbot.waitSignal(workspace.jobs.turns.emptied):
        workspace.stage.residuals.viewport().update()
        plot.box.scaleBy((0.5, 0.5))
    assert counter.paints == 1


@pytest.mark.parametrize(("cost", "interval"), [(0.001, 16), (0.0075, 50), (0.5, 100)])
def test_at_full_speed_frames_are_spaced_by_their_cost(cost, interval, monkeypatch):
    monkeypatch.setattr(pacing, "thread_time", iter(cost * np.arange(200)).__next__)
    pace = pacing.FramePace()
    assert [pace.frame_ms(True) for _ in range(100)][-1] == interval
    assert pace.frame_ms(False) == 16


def test_rows_still_to_be_built_give_way_to_the_next_formula(window, workspace, qtbot):
    workspace.session.load(decay(" + ".join(f"a{i}*x^{i}" for i in range(20))))
    names = [f"b{i}" for i in range(12)]
    workspace.session.edit_setup("Edit", formula=" + ".join(f"{b}*cos({i}*x)" for i, b in enumerate(names)))
    rows = lambda: window.findChild(ParameterPanel).rows  # noqa: E731
    qtbot.waitUntil(lambda: list(rows()) == names and all(row.isVisible() for row in rows().values()))


def test_warming_up_builds_the_dialogs_and_shows_none(window, workspace, qtbot, fit, monkeypatch):
    frozen = []
    monkeypatch.setattr("gc.freeze", lambda: frozen.append(True))
    window.warm_up()
    qtbot.waitUntil(lambda: bool(frozen), timeout=30_000)
    assert not window.findChild(ManyDialog).isVisible() and not window.workbench.isVisible()
    workspace.session.load(decay())
    assert fit().verdict == "best"


def test_a_large_correlation_map_shows_sign_and_strength(qtbot):
    matrix = np.zeros((50, 50))
    matrix[10, 30], matrix[30, 10] = 1, -1
    qtbot.addWidget(chart := CorrelationMap())
    chart.resize(52 + 250, 20 + 250)
    chart.show_matrix([f"p{i}" for i in range(50)], matrix)
    image = chart.grab().toImage()
    up, down, none = (image.pixelColor(54 + 5 * j, 22 + 5 * i) for i, j in ((10, 30), (30, 10), (20, 40)))
    assert up.blue() > up.red() + 50 and down.red() > down.blue() + 50 and none.saturation() < 50


@pytest.mark.parametrize("loss", [Loss.SQUARED, Loss.HUBER])
@pytest.mark.parametrize(("weights", "power"), [(Weights.POISSON, 0.5), (Weights.RELATIVE, 1)])
def test_the_residual_strip_takes_its_sigma_from_the_curve(workspace, fit, weights, power, loss):
    x = np.linspace(0, 5, 40)
    counts = np.random.default_rng(1).poisson(200 * np.exp(-0.7 * x) + 10).astype(float)
    setup = decay(counts=counts).setup
    data = replace(setup.dataset, y="counts")
    workspace.session.load(Document(replace(setup, dataset=data, weighting=Weighting(weights, loss=loss))))
    result = fit()
    curve, shown = result.predict(x), workspace.stage.residuals.layers[0].y_values
    np.testing.assert_allclose(shown, (counts - curve) / curve**power)
    np.testing.assert_allclose(shown, result.standardized_residuals)
