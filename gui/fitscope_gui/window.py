"""The main window. It only assembles the features."""

import gc
from importlib import import_module

from PySide6.QtCore import QCoreApplication, QEvent, QTimer
from PySide6.QtGui import QCloseEvent

from fitscope.preload import preload
from fitscope.project.document import Document
from fitscope_gui.core.jobs import Jobs
from fitscope_gui.core.session import Session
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

_LAYOUT_STAGES = 3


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
        session.changed.connect(self._paint_once)

    def warm_up(self) -> None:
        """Builds and loads, a piece at a time, what the first file and the first fit would wait for."""
        parts = [part for part in self.workbench.findChildren(Lazy) if part.isVisibleTo(self.workbench)]
        for place, part in enumerate(parts):
            QTimer.singleShot(40 * place, part, part.content)
        self.workspace.jobs.lane().start(preload, lambda _: gc.freeze())

    def _paint_once(self, old: Document, new: Document) -> None:
        """A new result or table moves most panels, and Qt would repaint after each stage of the layout."""
        if new.fits is not old.fits or new.setup.dataset.table is not old.setup.dataset.table:
            self.pages.setUpdatesEnabled(False)
            QTimer.singleShot(0, self, self._resume_painting)

    def _resume_painting(self) -> None:
        for _ in range(_LAYOUT_STAGES):
            QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        self.pages.setUpdatesEnabled(True)

    def _show_refusal(self, message: str) -> None:
        self.notify(message, error=True)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.workspace.session.may_discard():
            event.ignore()
            return
        self.remember_layout()
        self.workspace.jobs.close()
        self.closed.emit()
