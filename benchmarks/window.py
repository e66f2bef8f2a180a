"""Times the window: frames a second, stalls, Stop, full speed and launch.

xvfb-run -a -s "-screen 0 1400x900x24" python benchmarks/window.py [live] [flat-out] [launch] [POINTS ...]

The first row of the live view is the first fit of the process.
"""

import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from itertools import islice

SCRATCH = tempfile.TemporaryDirectory()
os.environ.update(dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"), SCRATCH.name))

import numpy as np  # noqa: E402
from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer  # noqa: E402
from PySide6.QtWidgets import QApplication  # noqa: E402

from fitscope.data import Dataset, Table  # noqa: E402
from fitscope.options import Options  # noqa: E402
from fitscope.project.document import Document, Rival  # noqa: E402
from fitscope.project.setup import Setup  # noqa: E402
from fitscope_gui.app import prepare  # noqa: E402
from fitscope_gui.run.runner import State  # noqa: E402
from fitscope_gui.window import MainWindow  # noqa: E402

SECONDS = 4
FIRST_PAINT = """
import os
from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QApplication, QWidget, QVBoxLayout
class Watch(QObject):
    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            QTimer.singleShot(0, lambda: os._exit(0))
        return False
watch, run = Watch(), QApplication.exec
def watched_exec(*_):
    for widget in QApplication.topLevelWidgets():
        widget.installEventFilter(watch)
    run()
QApplication.exec = watched_exec
"""
BARE = """
import pyqtgraph as pg
app, window = QApplication([]), QWidget()
box = QVBoxLayout(window)
for _ in range(3):
    box.addWidget(pg.PlotWidget())
window.resize(1400, 880)
window.show()
app.exec()
"""
OURS = "from fitscope_gui.launch import main; main([])"


def wait(seconds):
    loop = QEventLoop()
    QTimer.singleShot(int(1000 * seconds), loop.quit)
    loop.exec()


def wait_until(condition):
    while not condition():
        wait(0.002)


class Watch(QObject):
    """Counts a widget's paints, and finds the longest time for which the event loop did not turn."""

    def __init__(self, widget=None, *, pulse=True):
        super().__init__()
        self.paints, self.stall, self._then = 0, 0.0, time.perf_counter()
        if widget:
            widget.installEventFilter(self)
        self._pulse = QTimer(self, timerType=Qt.TimerType.PreciseTimer, interval=5)
        self._pulse.timeout.connect(self._beat)
        if pulse:
            self._pulse.start()

    def _beat(self):
        now = time.perf_counter()
        self.stall, self._then = max(self.stall, now - self._then), now

    def eventFilter(self, watched, event):
        self.paints += event.type() == QEvent.Type.Paint
        return False

    def end(self):
        self._pulse.stop()
        self.deleteLater()
        return 1000 * self.stall


def ring_down(points, rivals=()):
    x = np.linspace(0, 10, points)
    y = 2 * np.exp(-0.3 * x) * np.sin(3 * x + 0.5) + np.random.default_rng(0).normal(0, 0.1, points)
    setup = Setup(Dataset.choose(Table.from_columns({"t": x, "y": y})), "a*exp(-k*x)*sin(w*x + p)")
    slow = Options("gd", {"learning_rate": 1e-5}, max_steps=10**9)
    setup = replace(setup.starting_at({"a": 1.0, "k": 0.1, "w": 2.8, "p": 0.0}), options=slow)
    return Document(setup, tuple(Rival(replace(slow, method=method)) for method in rivals))


def load(window, document):
    window.workspace.session.discard_guards.clear()
    window.workspace.session.load(document)
    wait_until(lambda: not window.workspace.jobs.running)
    wait(0.2)


def show_tab(window, title):
    window.tabs.setCurrentIndex(
        next(i for i in range(window.tabs.count()) if window.tabs.tabText(i) == title)
    )


def watch_run(window, *, stop):
    """Frames a second, and in ms the longest stall, the time that Stop takes, and the stall of the result."""
    runner, watch = window.workspace.runner, Watch(window.workspace.stage.plot.viewport())
    runner.set_speed(None)
    runner.start()
    wait_until(lambda: runner.whole.is_live)
    watch.paints, began = 0, time.perf_counter()
    wait(SECONDS) if stop else wait_until(lambda: runner.state is not State.RUNNING)
    rate, began = watch.paints / (time.perf_counter() - began), time.perf_counter()
    in_run, watch = watch.end(), Watch()
    if stop:
        runner.stop()
        wait_until(lambda: runner.state is not State.RUNNING)
    stopped = f"{1000 * (time.perf_counter() - began):.0f} ms" if stop else ""
    wait_until(lambda: not window.workspace.jobs.running)
    wait(0.3)
    return f"{rate:.0f} | {in_run:.0f} ms | {stopped} | {watch.end():.0f} ms"


def live(window, sizes):
    print(
        "| Live view | Points | Frames a second | Longest stall | Stop acts in | Stall as the result lands |"
    )
    print("|---|--:|--:|--:|--:|--:|")
    for name, rivals, tab in (
        ("The default fit, to its end", None, "Weights"),
        ("One run", (), "Weights"),
        ("Five-way race, landscape showing", ("momentum", "nesterov", "adam", "rmsprop"), "Landscape"),
    ):
        for points in sizes:
            document = ring_down(points, rivals or ())
            if rivals is None:
                document = Document(Setup(document.setup.dataset, document.setup.formula))
            load(window, document)
            show_tab(window, tab)
            wait(0.1)
            print(f"| {name} | {points:,} | {watch_run(window, stop=rivals is not None)} |", flush=True)


def api_rate(setup):
    run, began = setup.run(), time.perf_counter()
    while time.perf_counter() - began < SECONDS / 2:
        list(islice(run, 10))
    return run.last.iteration / (time.perf_counter() - began)


def flat_out(window, sizes):
    print("| Full speed | API, steps a second | Window | Share | Frames a second |\n|---|--:|--:|--:|--:|")
    runner = window.workspace.runner
    for points in sizes:
        document = ring_down(points)
        before = api_rate(document.setup)
        load(window, document)
        show_tab(window, "Weights")
        runner.set_speed(math.inf)
        watch, began = Watch(window.workspace.stage.plot.viewport(), pulse=False), time.perf_counter()
        runner.start()
        wait(SECONDS)
        ours = runner.whole.last_iteration / (time.perf_counter() - began)
        frames = watch.paints / (time.perf_counter() - began)
        watch.end()
        runner.reset()
        wait_until(lambda: not window.workspace.jobs.running)
        api = (before + api_rate(document.setup)) / 2  # on both sides, since the machine's pace drifts
        print(
            f"| {points:,} points | {api:,.0f} | {ours:,.0f} | {ours / api:.0%} | {frames:.0f} |", flush=True
        )


def launch(*_):
    def seconds(script):
        began = time.perf_counter()
        subprocess.run([sys.executable, "-c", FIRST_PAINT + script], check=True)
        return time.perf_counter() - began

    bare, ours = map(statistics.median, zip(*((seconds(BARE), seconds(OURS)) for _ in range(7)), strict=True))
    print(f"Launch to first paint: {ours:.2f} s, {ours / bare:.2f}x a bare three-plot window ({bare:.2f} s)")


def open_window():
    prepare(QApplication([]))
    window = MainWindow()
    window.resize(1400, 900)
    window.show()
    window.warm_up()
    wait_until(lambda: not window.workspace.jobs.running)
    wait(1)
    return window


def main(words):
    sizes = [int(word) for word in words if word.isdigit()] or (200, 10_000, 1_000_000)
    parts = [word for word in words if not word.isdigit()]
    window = open_window()
    for name, measure in {"live": live, "flat-out": flat_out, "launch": launch}.items():
        if not parts or name in parts:
            measure(window, sizes)
            print()
    window.workspace.session.discard_guards.clear()
    window.close()


if __name__ == "__main__":
    main(sys.argv[1:])
