"""Times each feature through the window, the API and the command.

xvfb-run -a -s "-screen 0 1400x900x24" python benchmarks/features.py [FEATURE ...] [CASE ...] [WAY ...]

A feature is named by a word of its row, such as `bootstrap` or `pdf`. The cases are small, long, wide and
robust, and for many data sets few and many. The ways are window, api and command. With none of a kind named,
all are timed.

A cell gives seconds, as window / API / command, with the window's longest stall in ms in brackets. The
command's time is a whole process, the reading and the fit included. Work is cancelled after 60 s.
"""

import math
import subprocess
import sys
import time
from contextlib import suppress

from PySide6.QtWidgets import QDialog, QFileDialog

from feature_cases import FOLDER, ONE_SET, SETS
from feature_uses import uses_of_one_set, uses_of_sets
from fitscope.errors import Cancelled
from fitscope.project.document import Document
from fitscope.project.setup import Setup
from window import Watch, load, open_window, wait, wait_until

PATIENCE = 60
WAYS = ("window", "api", "command")


def written(seconds):
    return f"over {PATIENCE}" if seconds > PATIENCE else f"{seconds:.2f}"


def in_window(window, act):
    jobs, watch, began = window.workspace.jobs, Watch(), time.perf_counter()
    act()
    while True:
        wait_until(lambda: not jobs.running or time.perf_counter() > began + PATIENCE)
        seconds = time.perf_counter() - began
        wait(0.25)  # some features begin after a short delay
        if not jobs.running or seconds > PATIENCE:
            break
    for running in list(jobs.running):
        running.lane.cancel()
    wait_until(lambda: not jobs.running)
    stall = watch.end()
    return f"{written(seconds)} ({stall:.0f})"


def in_api(act):
    def progress(_):
        if time.perf_counter() > began + PATIENCE:
            raise Cancelled

    began = time.perf_counter()
    with suppress(Cancelled):
        act(progress)
    return written(time.perf_counter() - began)


def by_command(case, options):
    words = [sys.executable, "-m", "fitscope.cli", case.path, *case.options, *options.split()]
    words += [] if "--suggest" in words else ["--model", case.formula]
    began = time.perf_counter()
    with suppress(subprocess.TimeoutExpired):
        done = subprocess.run(words, capture_output=True, timeout=PATIENCE, cwd=FOLDER)
        assert done.returncode < 2 and b"Traceback" not in done.stderr, done.stderr
    return written(time.perf_counter() - began)


def column(window, case, uses_of, names, ways):
    """The cells of one case, by row. A use that later ones build on is made even if it is not asked for."""
    uses, cells = list(uses_of(window, case)), {}
    wanted = [use for use in uses if not names or names & set(use.name.lower().replace(",", "").split())]
    if not wanted:
        return cells
    case.write()
    load(window, Document(Setup(weighting=case.weighting)))
    for use in uses[: uses.index(wanted[-1]) + 1]:
        if use in wanted or use.is_needed:
            parts = [
                in_window(window, use.window) if "window" in ways else "",
                in_api(use.api) if use.api and "api" in ways else "",
                by_command(case, use.command) if use.command and "command" in ways and use in wanted else "",
            ]
            if use in wanted and any(parts):
                cells[use.name] = " / ".join(filter(None, parts))
            put_away(window, use)
    return cells


def put_away(window, use):
    if not use.keeps_dialog:
        for dialog in window.findChildren(QDialog):
            dialog.close()
    window.tabs.setCurrentIndex(0)
    wait(0.05)


def main(words):
    window = open_window()
    window.workspace.runner.set_speed(math.inf)
    QFileDialog.getSaveFileName = lambda _, __, path, *___: (
        str(FOLDER / f"out.{path.rpartition('.')[2]}"),
        "",
    )
    ways, keys = words & set(WAYS) or set(WAYS), words & {*ONE_SET, *SETS}
    for cases, uses_of in ((ONE_SET, uses_of_one_set), (SETS, uses_of_sets)):
        chosen = [case for key, case in cases.items() if key in keys or not keys]
        columns = [column(window, case, uses_of, words - ways - keys, ways) for case in chosen]
        if any(columns):
            print(f"| Feature | {' | '.join(case.title for case in chosen)} |\n|---|{'--:|' * len(chosen)}")
            for name in columns[0]:
                print(f"| {name} | {' | '.join(cells[name] for cells in columns)} |")
            print(flush=True)
    window.close()


if __name__ == "__main__":
    main({word.lower() for word in sys.argv[1:]})
