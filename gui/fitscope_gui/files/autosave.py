"""Keeps a copy of unsaved work on disk, written off the GUI thread."""

from time import perf_counter

from PySide6.QtCore import QObject, QTimer

from fitscope.errors import InputError
from fitscope.progress import Progress
from fitscope_gui.files.project import Project
from fitscope_gui.files.slots import Slot
from fitscope_gui.workspace import Workspace

_DELAY_MS = 1_000
_REST_PER_WRITE = 5
"""Huge work is autosaved less often, so that writing takes only a part of the time."""


class Autosave(QObject):
    def __init__(self, workspace: Workspace, project: Project) -> None:
        super().__init__(workspace.shell)
        self._session, self._shell, self._project = workspace.session, workspace.shell, project
        self._lane = workspace.jobs.lane()
        self.slot = Slot()
        self._taken_over: list[Slot] = []
        self._has_warned = False
        self.timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self.timer.timeout.connect(self.write_now)
        project.changed.connect(self._on_change)
        workspace.shell.closed.connect(self._on_closed)

    def take_over(self, slot: Slot) -> None:
        """Empties the slot of recovered work, but not before that is safe in this window's own."""
        self._taken_over.append(slot)
        self.write_now()

    def write_now(self) -> None:
        self.timer.stop()
        document, name, origin = self._session.document, self._project.name, self._project.path
        is_modified, slot, taken_over = self._project.is_modified, self.slot, list(self._taken_over)

        def work(progress: Progress) -> float:
            began = perf_counter()
            if is_modified:
                slot.fill(document, name, origin, progress)
            for spent in taken_over if is_modified else [slot, *taken_over]:
                spent.empty()
            return perf_counter() - began

        self._lane.start(work, self._on_written, self._on_failed, interrupt=False)

    def _on_change(self) -> None:
        if not self.timer.isActive():
            self.timer.start()

    def _on_written(self, seconds: float) -> None:
        self._has_warned = False
        self.timer.setInterval(max(_DELAY_MS, int(1000 * _REST_PER_WRITE * seconds)))

    def _on_failed(self, error: InputError) -> None:
        if not self._has_warned:
            self._has_warned = True
            self._shell.notify(f"Autosave is not working, so save your work yourself. {error}", error=True)

    def _on_closed(self) -> None:
        self.timer.stop()
        for slot in (self.slot, *self._taken_over):
            slot.empty()
