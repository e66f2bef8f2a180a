"""Keeps a chart of the document's loss up to date, off the GUI thread, while somebody is looking."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from fitscope.errors import InputError
from fitscope.landscape import Chart
from fitscope.landscape.plan import Plan, Scene, Wish, make_plan
from fitscope.options import AUTO
from fitscope.progress import Progress, unwatched
from fitscope.project.document import Document
from fitscope_gui.run.frame import Frame, Track
from fitscope_gui.workspace import Workspace

_DELAY_MS = 80
_LIVE_DELAY_MS = 600
_LABEL = "Charting the landscape"


class _Survey:
    """A plan's charts, each made by a job of its own."""

    def __init__(self, plan: Plan) -> None:
        self._progress: Progress = unwatched
        self._charts: Iterator[Chart] = plan.charts(lambda fraction: self._progress(fraction))

    def next_chart(self, progress: Progress) -> Chart | None:
        self._progress = progress
        return next(self._charts, None)


class Charter(QObject):
    planned = Signal()
    """`plan` has changed. Where it is None, `obstacle` may say why."""
    charted = Signal(object)

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._planning, self._charting = workspace.jobs.lane(), workspace.jobs.lane()
        self.wish, self.obstacle = Wish(), ""
        self.plan: Plan | None = None
        self._is_watched = self._is_complete = self._starts_afresh = False
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._replan)
        workspace.session.changed.connect(self._on_document)
        workspace.session.loaded.connect(self._forget_wishes)
        workspace.preview.changed.connect(self._replan_soon)
        workspace.runner.shown.connect(self._on_frame)

    @property
    def is_busy(self) -> bool:
        return self._timer.isActive() or self._planning.is_busy or self._charting.is_busy

    def set_watched(self, is_watched: bool) -> None:
        self._is_watched = is_watched
        if is_watched:
            self._replan_soon()
        else:
            self._timer.stop()
            self._planning.cancel()
            self._charting.cancel()

    def choose(self, **changes: Any) -> None:
        """Changes fields of the `wish`. A frame of None asks for a newly chosen one."""
        self.wish = replace(self.wish, **changes)
        self._starts_afresh = "frame" in changes and self.wish.frame is None
        self._planning.cancel()
        self._timer.start(_DELAY_MS)

    def tracks(self, frame: Frame) -> dict[int, Track]:
        """By series index, the runs that move on this landscape; or else the start alone."""
        own, start = self._workspace.session.setup.formula, self._workspace.preview.track
        tracks = frame.tracks or ([start] if start else [])
        return {index: track for index, track in enumerate(tracks) if track.setup.formula == own}

    def _forget_wishes(self) -> None:
        self.wish = Wish()
        self._drop_plan("")

    def _on_document(self, old: Document, new: Document) -> None:
        if new.setup is old.setup:
            return
        self._planning.cancel()
        try:
            is_outdated = self.plan is not None and not self.plan.suits(new.setup)
        except InputError:
            is_outdated = True
        if is_outdated:
            self.wish = replace(self.wish, frame=None)
            self._drop_plan("")

    def _on_frame(self, frame: Frame) -> None:
        self._replan_soon(_LIVE_DELAY_MS if frame.is_live and self.plan else _DELAY_MS)

    def _replan_soon(self, delay: int = _DELAY_MS) -> None:
        if self._is_watched and not self._timer.isActive():
            self._timer.start(delay)

    def _replan(self) -> None:
        runner, document = self._workspace.runner, self._workspace.session.document
        shown = self.tracks(runner.frame).get(0)
        if shown is None:
            error = self._workspace.preview.error
            self._drop_plan(str(error) if error else "")
            return
        wish, old, is_moving = self.wish, self.plan, runner.whole.is_live and runner.position is None
        if is_moving and document.setup.options.method == AUTO:
            return  # the run is itself the search that a plan would need
        paths = [track.trace.steps for track in self.tracks(runner.whole).values()]
        scene = Scene(document.setup, paths, shown.trace.steps, None if is_moving else document.result)
        if old and is_moving and not wish.refit and not old.refit:
            scene = replace(scene, shown=paths[0][:1])  # a slice that moved with the run would never settle
        afresh = self._starts_afresh
        self._planning.start(
            lambda progress: make_plan(scene, wish, old, progress, reframe=afresh),
            self._adopt,
            self._refuse,
            label=_LABEL,
            interrupt=False,
        )

    def _adopt(self, plan: Plan) -> None:
        self._starts_afresh = False
        if plan is self.plan and (self._is_complete or self._charting.is_busy):
            return
        self.plan, self.obstacle, self._is_complete = plan, "", False
        self.planned.emit()
        self._refine(_Survey(plan))

    def _refine(self, survey: _Survey) -> None:
        self._charting.start(
            survey.next_chart, lambda chart: self._take(survey, chart), self._refuse, label=_LABEL
        )

    def _take(self, survey: _Survey, chart: Chart | None) -> None:
        self._is_complete = chart is None
        if chart is not None:
            self.charted.emit(chart)
            self._refine(survey)

    def _refuse(self, error: InputError) -> None:
        self._drop_plan(str(error))

    def _drop_plan(self, obstacle: str) -> None:
        self._charting.cancel()
        self.plan, self.obstacle = None, obstacle
        self.planned.emit()
