"""The run as a sequence of pictures."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fitscope.drawing import extent
from fitscope.export.picture import Mark, Panel, Picture, Scale, Series, curve_of, data_panel, names_of
from fitscope.export.subject import Subject
from fitscope.history import Trace

MAX_FRAMES = 70


def film_of(subject: Subject) -> Iterator[Picture]:
    """The curve above and the loss below. The frames crowd the early steps, where most happens."""
    fits, main = subject.document.fits, data_panel(subject)
    traces = [Trace.of(fit.history or [fit.result.step]) for fit in fits]
    names = names_of(fits) if fits[1:] else ["Fit"]
    known = np.unique(np.concatenate([trace.iterations for trace in traces]))
    spread = np.geomspace(1, len(known), MAX_FRAMES).round().astype(np.intp) - 1
    shown = known if len(known) <= MAX_FRAMES else known[np.unique(spread)]
    steps = Scale("Step", extent([known], margin=0.02), whole_numbers=True)
    loss = Scale("Loss", extent([trace.losses for trace in traces], log=True, margin=0.1), log=True)
    for done, iteration in enumerate(shown.astype(int).tolist()):
        subject.progress(done / len(shown))
        curves, losses = [], []
        for hue, whole in enumerate(traces):
            trace = whole.until(iteration)
            curves.append(curve_of(subject, main.x, trace.steps[-1], hue, names[hue]))
            losses.append(Series(Mark.LINE, trace.iterations, trace.losses, hue=hue))
            losses.append(Series(Mark.DOTS, trace.iterations[-1:], trace.losses[-1:], hue=hue))
        verdict = f": {subject.result.judgement.headline}" * (done == len(shown) - 1 and len(fits) == 1)
        now = replace(main, series=(*main.series, *curves))
        yield Picture(now, Panel(steps, loss, tuple(losses)), f"Step {iteration:,}{verdict}")
