"""Opening data by dialog, drop, paste or reload. The open work changes only once a reading succeeds."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QMimeData, QObject, Qt
from PySide6.QtGui import QDropEvent, QGuiApplication
from PySide6.QtWidgets import QFileDialog

from fitscope.data import AmbiguousReading, Dataset, ImportSettings, Table
from fitscope.data.predictors import predictors_in
from fitscope.errors import InputError
from fitscope_gui.data.recent import recent_files, remember
from fitscope_gui.data.source import Source
from fitscope_gui.workspace import Workspace
lazy from fitscope.data.edits import reloaded
lazy from fitscope_gui.data.import_dialog import ImportDialog

_PATTERNS = "*.csv *.tsv *.txt *.dat *.asc *.prn *.xy *.lvm *.xlsx *.xlsm *.xls *.ods"


class Opener(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.shell)
        self._workspace, self._session = workspace, workspace.session
        self._lane = workspace.jobs.lane()
        workspace.shell.setAcceptDrops(True)
        workspace.shell.installEventFilter(self)
        self._session.loaded.connect(self._lane.cancel)

    def choose_file(self, *, ask: bool = False) -> None:
        """With `ask`, the import settings are shown before the file is opened."""
        others = "" if ask else " ".join(f"*{suffix}" for suffix in self._workspace.openers if suffix)
        folder = next((str(path.parent) for path in recent_files()), "")
        filters = f"Data and projects ({_PATTERNS} {others});;All files (*)"
        dialog = QFileDialog(self._workspace.shell, "Open", folder, filters)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.fileSelected.connect(self._ask_about if ask else self._open_chosen)
        dialog.open()

    def open_file(self, path: Path, settings: ImportSettings | None = None) -> None:
        self._read(Source(path), settings or ImportSettings(), again=False)

    def paste(self) -> None:
        if not self._take(QGuiApplication.clipboard().mimeData()):
            self._workspace.shell.notify("There is nothing to paste. Copy some cells of a spreadsheet first.")

    def reload(self) -> None:
        table = self._session.setup.dataset.table
        self._read(Source(Path(table.source)), table.settings, again=True)

    def show_settings(self) -> None:
        table = self._session.setup.dataset.table
        self._ask(Source(Path(table.source)), table.settings, again=True)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QDropEvent) or not (
            event.mimeData().hasUrls() or event.mimeData().hasText()
        ):
            return False
        if event.type() == QEvent.Type.Drop:
            self._take(event.mimeData())
        event.setDropAction(Qt.DropAction.CopyAction)  # a move would let the source delete its original
        event.accept()
        return True

    def _take(self, content: QMimeData | None) -> bool:
        """Opens dropped or pasted content, if there is any."""
        if content is None:
            return False
        files = [url.toLocalFile() for url in content.urls() if url.isLocalFile()]
        if len(files) > 1:
            advice = "To fit them all, choose Run ▸ Fit Many Data Sets."
            self._workspace.shell.notify(f"Opening the first of {len(files)} files. {advice}")
        if files:
            self._open_chosen(files[0])
        elif text := content.text():
            self._read(Source(text=text), ImportSettings(), again=False)
        return bool(files or text)

    def _open_chosen(self, name: str) -> None:
        self._workspace.open(Path(name))

    def _ask_about(self, name: str) -> None:
        self._ask(Source(Path(name)), ImportSettings(), again=False)

    def _read(self, source: Source, settings: ImportSettings, *, again: bool) -> None:
        def failed(error: InputError) -> None:
            if isinstance(error, AmbiguousReading):
                self._ask(source, settings, again=again)
            else:
                cause = "" if source.path else "Cannot read the pasted text. "
                self._workspace.shell.notify(f"{cause}{error}", error=True)

        done = partial(self._adopt, source, again)
        self._lane.start(partial(source.read, settings), done, failed, label=f"Reading {source.name}")

    def _ask(self, source: Source, settings: ImportSettings, *, again: bool) -> None:
        dialog = ImportDialog(self._workspace.shell, self._workspace.jobs, source, settings)
        dialog.chosen.connect(partial(self._adopt, source, again))
        dialog.open()

    def _adopt(self, source: Source, again: bool, table: Table) -> None:
        session, predictors = self._session, predictors_in(self._session.setup.formula, table)
        if source.path:
            remember(source.path, self._workspace.jobs)
        session.select(session.selection[:0])
        if again:
            old = session.setup.dataset
            self._lane.start(
                lambda _progress: reloaded(old, table, predictors),
                lambda dataset: session.edit_setup(f"Reload {source.name}", dataset=dataset),
                label="Reloading",
            )
            return
        setup = replace(session.setup, dataset=Dataset.choose(table, predictors=predictors))
        if source.path and not session.setup.dataset.table.fields and session.undo_stack.isClean():
            session.load(
                replace(session.document, setup=setup)
            )  # no work yet, so none to ask about on closing
        else:
            session.edit(f"Open {source.name}" if source.path else "Paste", setup=setup, fits=(), notes="")
