"""Works out, off the GUI thread, where a run of the current setup would start."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from fitscope.errors import InputError
from fitscope.history import Trace
from fitscope.progress import Progress
from fitscope.project.document import Document
from fitscope.project.reach import reaches
from fitscope.project.setup import Setup
from fitscope_gui.core.jobs import Jobs
from fitscope_gui.core.session import Session
from fitscope_gui.run.frame import Track


class Preview(QObject):
    changed = Signal()

    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__(session)
        self._lane = jobs.lane()
        self.track: Track | None = None
        self.reaches: dict[str, float] = {}
        self.error: InputError | None = None
        """Why the setup cannot be fitted."""
        session.changed.connect(self._on_document)

    def _on_document(self, old: Document, new: Document) -> None:
        setup = new.setup
        if setup is old.setup:
            return
        # While a slider is dragged the last curve stays until the next is ready.
        is_other_curve = setup.dataset is not old.setup.dataset or setup.formula != old.setup.formula
        if is_other_curve:
            self._lane.cancel()
            self._show(None, None)
        if setup.formula.strip():
            self._lane.start(
                partial(_first_track, setup),
                self._take,
                lambda error: self._show(None, error),
                label="Working out the start",
                interrupt=is_other_curve,
            )

    def _take(self, found: tuple[Track, dict[str, float]]) -> None:
        self.reaches = found[1]
        self._show(found[0], None)

    def _show(self, track: Track | None, error: InputError | None) -> None:
        self.track, self.error = track, error
        self.changed.emit()


def _first_track(setup: Setup, progress: Progress) -> tuple[Track, dict[str, float]]:
    first = setup.run(progress).first
    return Track(setup, Trace.of([first])), reaches(first)
