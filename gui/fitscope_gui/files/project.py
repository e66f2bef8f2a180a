"""The link between the work in the window and its file."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QEventLoop, QObject, Signal
from PySide6.QtWidgets import QLineEdit

from fitscope.examples import EXAMPLES
from fitscope.progress import Progress
from fitscope.project.document import Document
from fitscope.project.file import SUFFIX, open_project, save_project
from fitscope_gui.data.recent import remember
from fitscope_gui.files.dialogs import Answer, ask, ask_where
from fitscope_gui.workspace import Workspace


def read(path: Path, progress: Progress) -> Document:
    document = open_project(path, progress)
    for fit in document.fits + document.kept:
        progress(0.0)
        _ = fit.result.errors  # computed here, not on the GUI thread
    return document


def _last_written(path: Path) -> int | None:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return None


class Project(QObject):
    changed = Signal()
    """The work, its file, or whether it is saved."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.shell)
        self._session, self._shell, self._jobs = workspace.session, workspace.shell, workspace.jobs
        self._saving, self._opening = workspace.jobs.lane(), workspace.jobs.lane()
        self.path: Path | None = None
        self._saved: Document | None = self._session.document
        self._written: int | None = None
        self._session.discard_guards.append(self._may_discard)
        self._session.changed.connect(self._announce)
        self._session.loaded.connect(self._on_loaded)

    @property
    def is_modified(self) -> bool:
        return self._session.document is not self._saved

    @property
    def name(self) -> str:
        return Path(self.path or self._session.setup.dataset.table.source).stem or "Untitled"

    def new(self) -> None:
        self._session.load(Document())

    def open(self, path: Path) -> None:
        path, written = path.absolute(), _last_written(path)

        def show(document: Document) -> None:
            if self._session.load(document):
                self._link(path, document, written)
                if _last_written(path) != written:  # the work that it replaced was just saved over it
                    self.open(path)

        self._opening.start(lambda progress: read(path, progress), show, label="Opening the project")

    def resume(self, document: Document, path: Path | None) -> bool:
        """Takes up recovered work, which has yet to be saved."""
        if not self._session.load(document):
            return False
        self._link(path, None, None)
        return True

    def save(self) -> None:
        self._finish_typing()
        self._finish_saving()
        if self.path is None:
            self.save_as()
        elif _last_written(self.path) in (None, self._written):
            self._save_to(self.path)
        else:
            question = f"Replace “{self.path.name}”?"
            detail = "It was not last saved from this window, so it may hold other work."
            answer = ask(self._shell, question, detail, {Answer.Save: "Save As…", Answer.Yes: "Replace"})
            if answer == Answer.Yes:
                self._save_to(self.path)
            elif answer == Answer.Save:
                self.save_as()

    def save_as(self) -> None:
        self._finish_typing()
        if path := ask_where(self._shell, "Fitscope project", self.path or Path(self.name + SUFFIX)):
            self._finish_saving()
            self._save_to(path)

    def _save_to(self, path: Path) -> None:
        document = self._session.document

        def on_saved(_: None) -> None:
            self._link(path, document, _last_written(path))
            self._shell.notify(f"Saved {path.name}.")

        self._saving.start(lambda progress: save_project(document, path, progress), on_saved, label="Saving")

    def _finish_typing(self) -> None:
        """A field or a cell enters its text into the work when it loses the focus."""
        if (field := self._shell.focusWidget()) and isinstance(field, QLineEdit) and field.isModified():
            field.clearFocus()

    def _finish_saving(self) -> None:
        """Waits for a save in hand, with the window alive."""
        while self._saving.is_busy:
            loop = QEventLoop()
            self._saving.busy_changed.connect(loop.quit)
            loop.exec()

    def _may_discard(self) -> bool:
        self._finish_typing()
        self._finish_saving()
        if not self.is_modified or self._has_only_run_an_example():
            return True
        question, detail = f"Save the changes to “{self.name}”?", "They will be lost otherwise."
        answer = ask(self._shell, question, detail, {Answer.Save: "&Save", Answer.Discard: "&Don’t Save"})
        if answer == Answer.Save:
            self.save()
            self._finish_saving()
        return answer == Answer.Discard or not self.is_modified

    def _has_only_run_an_example(self) -> bool:
        unfitted = replace(self._session.document, fits=())
        return not self.path and any(unfitted == example.document() for example in EXAMPLES)

    def _on_loaded(self) -> None:
        self._link(None, self._session.document, None)

    def _link(self, path: Path | None, saved: Document | None, written: int | None) -> None:
        self.path, self._saved, self._written = path, saved, written
        if path:
            remember(path, self._jobs)
        self._announce()

    def _announce(self) -> None:
        name = self.name.replace("[*]", "[∗]")  # to Qt, [*] is the place of the modified mark
        self._shell.setWindowTitle(f"{name}[*] – Fitscope")
        self._shell.setWindowModified(self.is_modified)
        self.changed.emit()
