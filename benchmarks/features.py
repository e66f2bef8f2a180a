"""Times each feature on small, long and wide problems, in the window and through the command.

xvfb-run -a -s "-screen 0 1400x900x24" python benchmarks/features.py [window] [command]

A window cell gives the seconds until the work is done and, in brackets, the longest stall in ms. The API does
the same work as the window's jobs, less the drawing. Work is cancelled after 20 s.
"""

import math
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from fitscope.export.subject import Subject
from fitscope.library import suggest_for
from fitscope.project.document import Document
from fitscope.project.file import save_project
from fitscope.project.setup import Setup
from fitscope_gui.data.editor import Editor
from fitscope_gui.data.table_view import TableView
from fitscope_gui.export.registry import EXPORTS
from fitscope_gui.model.formula import FormulaField
from fitscope_gui.model.parameters import ParameterPanel
from window import SCRATCH, Watch, load, open_window, show_tab, wait, wait_until

PATIENCE = 20
FOLDER = Path(SCRATCH.name)
GROWTH = "top/(1 + exp(-(x - m)/w)) + slope*x + c"
PEAKS = " + ".join(f"h{i}/(1 + ((x - m{i})/g{i})^2)" for i in range(16)) + " + slope*x + c"


def write_problems():
    random, problems = np.random.default_rng(5), {}
    for name, count, formula in (
        ("200 points", 200, GROWTH),
        ("1,000,000 points", 1_000_000, GROWTH),
        ("50 parameters", 3_000, PEAKS),
    ):
        x = np.sort(random.uniform(300, 700, count))
        if formula is GROWTH:
            y = 40 / (1 + np.exp(-(x - 480) / 25))
        else:
            places = np.linspace(320, 680, 16) + random.uniform(-5, 5, 16)
            y = sum(random.uniform(10, 40) / (1 + ((x - m) / random.uniform(1, 4)) ** 2) for m in places)
        y, path = y + 0.01 * x + random.normal(0, 0.5, count), FOLDER / f"{count}.csv"
        np.savetxt(path, np.transpose([x, y]), "%.6f", ",", header="wavelength,signal", comments="")
        problems[name] = path, formula
    return problems


def features(window, path, formula):
    """Each feature's name and the act that uses it, in an order in which each finds what it needs."""
    workspace, project = window.workspace, FOLDER / "work.fitscope"
    session, lane = workspace.session, workspace.jobs.lane()

    def job(work):
        return lambda: lane.start(work, lambda _: None)

    def slide():
        QTest.keyClick(next(iter(window.findChild(ParameterPanel).rows.values())).slider, Qt.Key.Key_Right)

    def export(kind):
        return job(lambda progress: EXPORTS[kind].make(Subject(session.document, progress, plot.view)))

    plot, editor = workspace.stage.plot, window.findChild(Editor)
    yield "Open the file", lambda: workspace.open(path)
    table = window.findChild(TableView)
    yield "Scroll the table", table.scrollToBottom
    yield "Select a column", lambda: table.selectColumn(1)
    table.clearSelection()
    yield "Enter the formula", lambda: window.findChild(FormulaField).setPlainText(formula)
    yield "Type one more character", lambda: QTest.keyClicks(window.findChild(FormulaField), "-")
    yield "Fit, with no start", workspace.runner.start
    yield "Zoom", lambda: plot.box.scaleBy((0.5, 0.5))
    yield "Bands", window.commands["confidence-band"].trigger
    yield "Landscape", lambda: show_tab(window, "Landscape")
    show_tab(window, "Weights")
    yield "Profile intervals", job(lambda progress: session.document.result.profile(progress=progress))
    yield "Bootstrap", job(lambda progress: session.document.result.bootstrap(progress=progress))
    yield "Suggest", job(lambda progress: suggest_for(session.setup, progress=progress))
    for kind in ("figure-png", "figure-pdf", "report", "animation", "residuals", "curve", "script"):
        yield f"Export {kind}", export(kind)
    yield "Save or autosave", job(lambda progress: save_project(session.document, project, progress))
    yield "Open the project", lambda: workspace.open(project)
    yield "Move a slider", slide
    yield "Edit a cell", lambda: editor.set_cell(5, 1, "12.5")
    yield "Exclude points", lambda: editor.toggle(np.arange(50))
    yield "Sort", lambda: editor.sort("signal", False)
    yield "Undo", window.commands["undo"].trigger


def timed(window, act):
    jobs, watch, began = window.workspace.jobs, Watch(), time.perf_counter()
    act()
    seconds = 0.0
    while True:
        wait_until(lambda: not jobs.running or time.perf_counter() > began + PATIENCE)
        seconds = time.perf_counter() - began
        wait(0.25)  # some features begin after a short delay
        if not jobs.running or seconds > PATIENCE:
            break
    for running in list(jobs.running):
        running.lane.cancel()
    wait_until(lambda: not jobs.running)
    return f"{f'over {PATIENCE}' if seconds > PATIENCE else f'{seconds:.2f}'} ({watch.end():.0f})"


def in_window(problems):
    window, rows = open_window(), {}
    window.workspace.runner.set_speed(math.inf)
    for path, formula in problems.values():
        load(window, Document(Setup()))
        for name, act in features(window, path, formula):
            rows.setdefault(name, []).append(timed(window, act))
    window.close()
    return rows


def by_command(problems):
    def seconds(path, formula, options):
        words, began = [sys.executable, "-m", "fitscope.cli", path, "--model", formula], time.perf_counter()
        try:
            subprocess.run([*words, *options.split()], capture_output=True, timeout=PATIENCE, cwd=FOLDER)
        except subprocess.TimeoutExpired:
            return f"over {PATIENCE}"
        return f"{time.perf_counter() - began:.2f}"

    return {
        f"`fitscope-fit {options}`": [seconds(*problem, options) for problem in problems.values()]
        for options in ("--json", "--profile", "--export report=out.html", "--save out.fitscope")
    }


def main(parts):
    problems = write_problems()
    print(f"| Feature | {' | '.join(problems)} |\n|---|--:|--:|--:|")
    for name, measure in {"window": in_window, "command": by_command}.items():
        for feature, cells in measure(problems).items() if not parts or name in parts else ():
            print(f"| {feature} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
