"""Remakes the pictures of the manual and the README's animation, from the real window.

xvfb-run -a -s "-screen 0 1400x900x24" python scripts/pictures.py
"""

import math
import sys
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from PIL import Image, ImageQt

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "benchmarks"))
from fitscope.examples import EXAMPLES  # noqa: E402
from fitscope.options import Options  # noqa: E402
from fitscope.project.document import Document  # noqa: E402
from fitscope_gui.core.theme import theme  # noqa: E402
from window import load, open_window, show_tab, wait, wait_until  # noqa: E402

IMAGES = ROOT / "docs" / "images"


def open_example(window, words):
    load(window, next(example for example in EXAMPLES if words in example.title).document())


def grab(window):
    return ImageQt.fromqimage(window.grab().toImage()).convert("RGB")


def settle(window):
    for _ in range(3):
        wait_until(lambda: not window.workspace.jobs.running)
        wait(0.4)


def still(window, name):
    window.workspace.runner.start()
    settle(window)
    window.workspace.runner.set_speed(None)
    window.workspace.runner.go_to(None)
    settle(window)
    grab(window).save(IMAGES / f"{name}.png", optimize=True)
    window.workspace.runner.set_speed(math.inf)


def animation(window):
    frames, times = [grab(window)], [time.perf_counter() - 0.8]
    window.workspace.runner.start()
    while window.workspace.runner.engine:
        wait(0.06)
        frames.append(grab(window))
        times.append(time.perf_counter())
    settle(window)
    frames[-1] = grab(window)
    delays = [1000 * (later - earlier) for earlier, later in pairwise(times)] + [3000]
    sheet = Image.new("RGB", (frames[0].width, 2 * frames[0].height))
    sheet.paste(frames[len(frames) // 3])
    sheet.paste(frames[-1], (0, frames[0].height))
    palette = sheet.quantize(128, Image.Quantize.MAXCOVERAGE, kmeans=2)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(IMAGES / "run.gif", save_all=True, append_images=rest, duration=delays, loop=0)


def main():
    window = open_window()
    window.resize(1280, 760)
    theme.choose("light")
    open_example(window, "peaks")
    rough = {"A1": 0.3, "c1": 490, "s1": 25, "A2": 0.3, "c2": 590, "s2": 25, "baseline": 0.2}
    setup = window.workspace.session.setup.starting_at(rough)
    load(window, Document(replace(setup, options=Options("lbfgs"))))
    animation(window)
    window.sections["Components"].expand(False)
    open_example(window, "pendulum")
    still(window, "fit")
    open_example(window, "peaks")
    window.sections["Parameters"].expand(False)
    window.sections["Statistics"].expand(False)
    window.sections["Components"].expand()
    still(window, "peaks")
    window.sections["Parameters"].expand()
    theme.choose("dark")
    open_example(window, "race")
    show_tab(window, "Landscape")
    still(window, "race")
    window.workspace.session.discard_guards.clear()
    window.close()


if __name__ == "__main__":
    main()
