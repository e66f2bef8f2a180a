"""A long random walk through the window: no exception, hang, leaked thread or growing memory.

QT_QPA_PLATFORM=offscreen python benchmarks/walk.py [ACTIONS] [SEED]
"""

import faulthandler
import gc
import math
import resource
import sys
import threading
import traceback
from collections import Counter
from pathlib import Path

from PySide6.QtWidgets import QApplication

from window import SCRATCH, open_window

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from random_walk import Walker

ROUND = 500


def main(actions=10_000, seed=0):
    window, faults = open_window(), Counter()
    walker = Walker(window, Path(SCRATCH.name), seed)

    def record(kind, error, trace):
        place = traceback.extract_tb(trace)[-1][:2]
        if not faults[place]:
            print("".join(traceback.format_exception(error)), "after", walker.log[-8:], flush=True)
        faults[place] += 1

    sys.excepthook = record
    faulthandler.enable()
    window.workspace.runner.set_speed(math.inf)
    window.workspace.open(walker.files[0])
    for done in range(ROUND, actions + 1, ROUND):
        faulthandler.dump_traceback_later(600, exit=True)
        walker.walk(ROUND)
        gc.collect()
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        widgets = len(QApplication.allWidgets())
        print(
            f"{done} actions, {walker.in_mid_run} in mid-run: peak {peak} MB, {widgets} widgets", flush=True
        )
    window.workspace.session.discard_guards.clear()
    window.close()
    leaked = [thread.name for thread in threading.enumerate() if thread.name.startswith("fitscope")]
    print(f"{faults.total()} exceptions, {len(leaked)} leaked threads")
    return bool(faults or leaked)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
