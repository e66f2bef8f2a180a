"""Fit, pause, step, stop and reset; the speed; and the timeline."""

import math
from bisect import bisect_left

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QSlider, QToolButton, QWidget

from fitscope_gui.core.theme import icon
from fitscope_gui.run.pacing import SPEEDS, automatic_rate
from fitscope_gui.run.runner import Runner, State
from fitscope_gui.shell.shell import insert
from fitscope_gui.widgets.basic import action_button, label, row, tooltip
from fitscope_gui.widgets.readout import Readout
from fitscope_gui.workspace import Workspace


class Transport(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._session, runner, shell = workspace.session, workspace.runner, workspace.shell
        self._runner = runner
        self._actions = {
            name: shell.add_command(name, "Run", order, text, act, shortcut=keys, glyph=glyph, tip=tip)
            for order, (name, text, act, keys, glyph, tip) in enumerate(
                (
                    ("fit", "&Fit", runner.start, "Ctrl+Return", "play", "Fit the model to the data"),
                    ("pause", "&Pause", self._toggle_pause, "F6", "pause", "Pause or resume"),
                    ("step", "S&tep", runner.step, "F7", "skip-forward", "Take one step"),
                    ("stop", "&Stop", runner.stop, "Esc", "stop", "Stop here and judge the fit"),
                    ("reset", "&Reset", runner.reset, "F8", "skip-back", "Go back to the start"),
                )
            )
        }
        fit = self._actions["fit"]
        fit.setShortcuts([QKeySequence("Ctrl+Return"), QKeySequence("Ctrl+Enter")])
        fit.setIcon(icon("play-fill", "on_accent"))
        fit.setIconVisibleInMenu(False)
        self._actions["pause"].setCheckable(True)
        buttons = [action_button(action) for action in self._actions.values() if action is not fit]
        self.setLayout(row(action_button(fit, text=True, role="primary"), *buttons, spacing=4))
        self.setContentsMargins(12, 0, 12, 0)
        runner.state_changed.connect(self._refresh)
        workspace.session.changed.connect(self._refresh)
        self._refresh()

    def _toggle_pause(self) -> None:
        self._runner.set_paused(self._runner.state is State.RUNNING)

    def _refresh(self) -> None:
        state, document = self._runner.state, self._session.document
        has_data = document.setup.dataset.y is not None
        enabled = {
            "fit": has_data,
            "pause": state in (State.RUNNING, State.PAUSED),
            "step": has_data and state is not State.JUDGING,
            "stop": state is not State.IDLE,
            "reset": state is not State.IDLE or bool(document.fits),
        }
        for name, action in self._actions.items():
            action.setEnabled(enabled[name])
        self._actions["pause"].setChecked(state is State.PAUSED)


class SpeedControl(QWidget):
    def __init__(self, runner: Runner) -> None:
        super().__init__()
        self._runner = runner
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(len(SPEEDS) - 1)
        self.slider.setPageStep(2)
        self.slider.setAccessibleName("Speed")
        self.slider.setToolTip(tooltip("Speed, from one step a second to flat out"))
        self.slider.setFixedWidth(84)
        self.automatic = QToolButton()
        self.automatic.setCheckable(True)
        self.automatic.setAccessibleName("Automatic speed")
        self.automatic.setToolTip(tooltip("Let the pace grow with the run, so that any run is watchable"))
        self.automatic.setProperty("role", "chip")
        self.automatic.setFixedWidth(self.fontMetrics().horizontalAdvance("10,000/s") + 14)
        self.setLayout(row(label("Speed", "muted"), self.slider, self.automatic))
        self.slider.actionTriggered.connect(self._take_slider)
        self.automatic.clicked.connect(self._toggle)
        runner.shown_aside.connect(self._refresh)
        self._refresh()

    def _take_slider(self) -> None:
        self._runner.set_speed(SPEEDS[self.slider.sliderPosition()])
        self._refresh()

    def _toggle(self, on: bool) -> None:
        self._runner.set_speed(None if on else SPEEDS[self.slider.value()])
        self._refresh()

    def _refresh(self) -> None:
        speed, whole = self._runner.speed, self._runner.whole
        rate = speed or automatic_rate(whole.last_iteration if whole.is_live else 0)
        self.slider.setValue(min(bisect_left(SPEEDS, rate), len(SPEEDS) - (1 if speed else 2)))
        self.automatic.setChecked(speed is None)
        self.automatic.setText(
            "Auto" if speed is None else "Flat out" if speed == math.inf else f"{speed:,}/s"
        )


class Timeline(QWidget):
    """Its positions are the remembered steps, so the early, eventful ones get their share of it."""

    def __init__(self, runner: Runner) -> None:
        super().__init__()
        self._runner = runner
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Timeline")
        self.slider.setMinimumWidth(60)
        self.slider.setToolTip(tooltip("Drag back through the run"))
        self.slider.setProperty("role", "filled")
        self.readout = Readout("muted")
        self.readout.setFixedWidth(self.fontMetrics().horizontalAdvance("step 00,000,000"))
        self.setLayout(row(self.slider, self.readout, spacing=8))
        self.setContentsMargins(16, 0, 0, 0)
        self.slider.actionTriggered.connect(self._take_slider)
        runner.shown_aside.connect(self._refresh)
        self._refresh()

    def _take_slider(self) -> None:
        if trace := self._runner.whole.longest:
            index = self.slider.sliderPosition() * (len(trace.steps) - 1) // max(self.slider.maximum(), 1)
            self._runner.go_to(trace.steps[index].iteration)

    def _refresh(self) -> None:
        whole, shown = self._runner.whole.longest, self._runner.frame.longest
        count = len(whole.steps) if whole else 0
        self.slider.setEnabled(count > 1)
        # A full slider looks the same however long the run is, and need not be painted again.
        is_full = self.slider.value() == self.slider.maximum() > 0
        if self._runner.state is not State.RUNNING or not is_full or not count:
            self.slider.setMaximum(max(count - 1, 0))
            self.slider.setValue(len(shown.steps) - 1 if shown else 0)
        self.readout.show_text(f"step {shown.steps[-1].iteration:,}" if shown else "")


def install(workspace: Workspace) -> None:
    toolbar, runner = workspace.shell.toolbar, workspace.runner
    timeline = Timeline(runner)
    controls = row(Transport(workspace), SpeedControl(runner), timeline, spacing=0)
    controls.setStretchFactor(timeline, 1)
    holder = insert(toolbar, 100, QWidget(), stretch=1)
    holder.setLayout(controls)
    pages = workspace.shell.pages
    policy = holder.sizePolicy()
    policy.setRetainSizeWhenHidden(True)
    holder.setSizePolicy(policy)
    pages.currentChanged.connect(
        lambda: holder.setVisible(pages.currentWidget() is workspace.shell.workbench)
    )
