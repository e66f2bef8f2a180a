"""Offers the work that a crash or a kill left unsaved."""

from datetime import datetime

from PySide6.QtWidgets import QBoxLayout, QFrame

from fitscope.project.document import Document
from fitscope_gui.files.autosave import Autosave
from fitscope_gui.files.project import Project, read
from fitscope_gui.files.slots import Slot, abandoned
from fitscope_gui.widgets.basic import button, label, row
from fitscope_gui.workspace import Workspace


class RecoveryOffer(QFrame):
    """A bar under the toolbar. It offers one piece of work at a time, leaving the rest to other windows."""

    def __init__(self, workspace: Workspace, project: Project, autosave: Autosave) -> None:
        super().__init__()
        self._project, self._autosave, self._lane = project, autosave, workspace.jobs.lane()
        self._abandoned = abandoned()
        self._slot: Slot | None = None
        self.message = label(wrap=True)
        self.recover_button = button("Recover", self._recover, role="primary")
        self.discard_button = button("Discard", self._discard, role="quiet", tip="Delete this unsaved work")
        self.later_button = button("Later", self._put_off, role="quiet", tip="Offer it at the next start")
        box = row(self.message, self.recover_button, self.discard_button, self.later_button, margin=8)
        box.setStretch(0, 1)
        self.setLayout(box)
        self.setProperty("role", "card-accent")
        centre = workspace.shell.centralWidget()
        frame = centre and centre.layout()
        assert isinstance(frame, QBoxLayout)
        frame.insertWidget(1, self)
        workspace.shell.closed.connect(self._release)

    def offer_next(self) -> None:
        self._lane.cancel()
        self._slot = slot = next(self._abandoned, None)
        self.setVisible(slot is not None)
        if slot:
            when = datetime.fromtimestamp(slot.file.stat().st_mtime).strftime("%d %B, %H:%M").lstrip("0")
            self.message.setText(f"Fitscope ended with unsaved work on “{slot.about()[0]}” ({when}).")

    def _recover(self) -> None:
        if slot := self._slot:
            self._lane.start(lambda progress: read(slot.file, progress), self._resume, label="Recovering")

    def _resume(self, document: Document) -> None:
        if self._slot and self._project.resume(document, self._slot.about()[1]):
            self._autosave.take_over(self._slot)
            self.offer_next()

    def _discard(self) -> None:
        if self._slot:
            self._slot.empty()
        self.offer_next()

    def _put_off(self) -> None:
        self._release()
        self.offer_next()

    def _release(self) -> None:
        if self._slot:
            self._slot.release()
