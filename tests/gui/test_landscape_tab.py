from dataclasses import replace

import pytest
from PySide6.QtCore import QPointF, Qt

from fitscope.examples import EXAMPLES
from fitscope.project.document import Rival
from fitscope_gui.core.theme import theme
from fitscope_gui.landscape.panel import LandscapePanel

SINE, RACE = EXAMPLES[3], EXAMPLES[5]


@pytest.fixture
def rest(qtbot, settle):
    def wait(panel):
        settle()
        qtbot.waitUntil(lambda: not panel.charter.is_busy, timeout=30_000)

    return wait


@pytest.fixture
def opened(workspace, rest):
    def open_example(example):
        workspace.session.load(example.document())
        workspace.shell.commands["landscape"].trigger()
        panel = workspace.shell.findChild(LandscapePanel)
        rest(panel)
        return panel

    return open_example


def choose(box, text):
    box.setCurrentText(text)
    box.activated.emit(box.currentIndex())


def test_a_click_beyond_the_ridge_escapes_the_local_minimum(opened, fit, rest, qtbot, workspace):
    panel = opened(SINE)
    assert fit().verdict == "local-minimum"
    rest(panel)
    plot = panel.plot
    assert {marker.kind for marker in plot.minima.markers} == {"best", "local"}
    star = next(marker for marker in plot.minima.markers if marker.kind == "best")
    pixel = plot.mapFromScene(plot.box.mapViewToScene(QPointF(star.x, star.y)))
    qtbot.mouseClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=pixel)
    rest(panel)
    assert workspace.session.setup.start()["w"] == pytest.approx(3, abs=0.05)
    assert workspace.session.document.result.verdict == "best"


def test_every_racer_has_its_colour_and_follows_the_timeline(opened, fit, workspace):
    plot = opened(RACE).plot
    own, *rivals = (
        replace(e.options, max_steps=8, check=False) for e in workspace.session.document.entrants()
    )
    setup = replace(workspace.session.setup, options=own)
    workspace.session.edit("Shorten", setup=setup, rivals=tuple(map(Rival, rivals)))
    fit()
    workspace.runner.go_to(3)
    heads = {marker.colour: marker.x for marker in plot.heads.markers if marker.kind == "head"}
    tracks = enumerate(workspace.runner.whole.tracks)
    assert len(heads) == 3
    assert heads == {
        theme.colours.of_series(i): t.trace.steps[3].params[plot.frame.names[0]] for i, t in tracks
    }


def test_zooming_and_choosing_chart_it_again(opened, rest):
    panel = opened(SINE)
    assert panel.caption.text().startswith("Re-fitted")
    panel.plot.set_view((2.0, 2.2), (1.0, 2.0))
    panel.plot.box.sigRangeChangedManually.emit([True, True])
    choose(panel.others, "Hold others")
    rest(panel)
    assert panel.plot.chart.frame.spans == ((2.0, 2.2), (1.0, 2.0))
    assert panel.caption.text().startswith("Held: a = 1")
    choose(panel.across, "a")
    choose(panel.up, "Loss")
    rest(panel)
    assert panel.plot.chart.frame.names == ("a",)
    assert panel.plot.view.log_y


def test_nothing_is_charted_while_hidden_and_no_stale_map_is_left(opened, rest, workspace):
    panel = opened(SINE)
    workspace.shell.tabs.setCurrentIndex(0)
    workspace.session.edit_setup("Edit", formula="a*x")
    rest(panel)
    assert panel.plot.chart is None
    workspace.shell.commands["landscape"].trigger()
    rest(panel)
    assert panel.plot.chart.frame.names == ("a",)
    workspace.session.edit("Lock", setup=workspace.session.setup.with_parameter("a", locked=True))
    rest(panel)
    assert panel.notice.isVisible()
    assert "locked" in panel.notice.text()


def test_the_larger_window_keeps_the_choices(opened, rest):
    panel = opened(SINE)
    choose(panel.up, "a")
    panel.enlarge()
    rest(panel.large)
    assert panel.large.plot.chart.frame.names == (panel.across.currentText(), "a")
