"""The main window. It only assembles the features."""

from importlib import import_module

from PySide6.QtGui import QCloseEvent

from fitscope_gui.core.jobs import Jobs
from fitscope_gui.core.session import Session
from fitscope_gui.core.turns import Repaints
from fitscope_gui.plots.stage import Stage
from fitscope_gui.run.preview import Preview
from fitscope_gui.run.runner import Runner
from fitscope_gui.shell.shell import Shell
from fitscope_gui.shell.toast import JobProgress
from fitscope_gui.warming import warm_up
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
        warm_up(self.workspace)

    def _show_refusal(self, message: str) -> None:
        self.notify(message, error=True)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.workspace.session.may_discard():
            event.ignore()
            return
        self.remember_layout()
        self.workspace.jobs.close()
        self.closed.emit()
