"""Runs a fit and keeps all that a project or an export needs: its setup and its steps."""

from fitscope.history import History
from fitscope.progress import Progress, unwatched
from fitscope.project.document import Fit
from fitscope.project.setup import Setup


def record(setup: Setup, progress: Progress = unwatched) -> Fit:
    run = setup.run()
    history = History(next(run))
    for step in run:
        history.add(step)
        progress(0.0)
    return Fit(setup, run.result(progress), history.trace().steps)
