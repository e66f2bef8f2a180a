"""The main window. It only assembles the features."""

import gc
from importlib import import_module

from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QFrame

from fitscope.preload import preload
from fitscope_gui.core.jobs import Jobs
from fitscope_gui.core.session import Session
from fitscope_gui.core.turns import Repaints
from fitscope_gui.plots.stage import Stage
from fitscope_gui.run.preview import Preview
from fitscope_gui.run.runner import Runner
from fitscope_gui.shell.shell import Shell
from fitscope_gui.shell.toast import JobProgress
from fitscope_gui.widgets.folding import Lazy
from fitscope_gui.workspace import Workspace

FEATURES = (
    "shell.standard",
    "data",
    "run.controls",
    "run.banner",
    "run.progress",
    "run.race",
    "landscape",
    "model.formula",
    "model.parameters",
    "model.optimizer",
    "shell.welcome",
    "shell.help",
    "files",
    "export",
    "verdicts",
    "results",
    "library",
    "many",
)
"""Modules with an `install(workspace)`."""


class MainWindow(Shell):
    def __init__(self) -> None:
        super().__init__()
        session, jobs = Session(self), Jobs(self)
        runner, preview = Runner(session, jobs), Preview(session, jobs)
        stage = Stage(session, jobs, runner, preview)
        self.workspace = Workspace(session, jobs, runner, preview, self, stage)
        self.plot_area.addWidget(stage)
        self.progress = JobProgress(self, jobs)
        jobs.refused.connect(self._show_refusal)
        for feature in FEATURES:
            import_module(f"fitscope_gui.{feature}").install(self.workspace)
        self.recall_layout()
        Repaints(self, jobs.turns)

    def warm_up(self) -> None:
        """Builds and loads, a piece at a time, what the first file and the first fit would wait for."""
        jobs, bench = self.workspace.jobs, self.workbench
        jobs.turns.add(*(part.content for part in bench.findChildren(Lazy) if not part.isHidden()))
        if (
            not bench.isVisible()
        ):  # a rehearsal, which settles the layout and fills the caches of letters and icons
            cards = [card for card in bench.findChildren(QFrame) if card.property("role") == "card"]
            jobs.turns.add(*(card.ensurePolished for card in cards))
            jobs.turns.add(lambda: bench.resize(self.pages.size()), *(card.grab for card in cards))
        jobs.lane().start(preload, lambda _: gc.freeze())

    def _show_refusal(self, message: str) -> None:
        self.notify(message, error=True)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.workspace.session.may_discard():
            event.ignore()
            return
        self.remember_layout()
        self.workspace.jobs.close()
        self.closed.emit()
