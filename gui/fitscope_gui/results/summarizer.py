"""Keeps the summary of the document's fit, worked out off the GUI thread."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from fitscope.arrays import Indices
from fitscope.inference.analysis import Analysis
from fitscope.inference.summary import Summary
from fitscope.progress import Progress
from fitscope.project.document import Document
from fitscope.result import Result
from fitscope_gui.workspace import Workspace


class Summarizer(QObject):
    changed = Signal()
    """The summary came or went, or the fit became stale or fresh."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.shell)
        self.session, self._lane = workspace.session, workspace.jobs.lane()
        self.summary: Summary | None = None
        self.result: Result | None = None
        """Once there is a summary, its bands and correlations are cheap enough for the GUI thread."""
        self.discounted: Indices | None = None
        self.is_stale = False
        self.session.changed.connect(self._on_document)

    @property
    def analysis(self) -> Analysis:
        return self.session.document.analysis

    def ask(self, label: str, **changes: Any) -> None:
        """Edits the analysis. Successive edits of one kind share an undo step."""
        if (analysis := replace(self.analysis, **changes)) != self.analysis:
            self.session.edit(label, merge=label, analysis=analysis)

    def _on_document(self, old: Document, new: Document) -> None:
        result, analysis = new.fit.result if new.fit else None, new.analysis
        is_new, was_stale = result is not self.result, self.is_stale
        self.is_stale = new.is_stale
        if is_new:
            self._lane.cancel()
            self.result, self.summary, self.discounted = result, None, None
        if result and (is_new or analysis != old.analysis):
            label = "Reading the curve" if analysis.at_y else ""
            self._lane.start(lambda progress: _work(result, analysis, progress), self._take, label=label)
        if is_new or was_stale != self.is_stale:
            self.changed.emit()

    def _take(self, found: tuple[Summary, Indices]) -> None:
        self.summary, self.discounted = found
        self.changed.emit()


def _work(result: Result, analysis: Analysis, progress: Progress) -> tuple[Summary, Indices]:
    if analysis.prediction_band:
        result.band(result.problem.variables_at(slice(1)), prediction=True)  # sorts the sigmas, once
    return result.summary(analysis, progress), result.discounted
