"""Carries out an export in the background, to a file or the clipboard."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtGui import QGuiApplication, QImage

from fitscope.export.registry import Export
from fitscope.export.subject import Subject
from fitscope.progress import Progress
from fitscope_gui.export.formats import as_image
from fitscope_gui.files.dialogs import ask_where
from fitscope_gui.workspace import Workspace


def subject_of(workspace: Workspace) -> Callable[[Progress], Subject]:
    """The work as it is now, for a job to take up."""
    document, zoom = workspace.session.document, workspace.stage.plot.view
    return lambda progress: Subject(document, progress, zoom)


def run_export(workspace: Workspace, export: Export) -> bool:
    """False if the user thought better of it."""
    subject, shell = subject_of(workspace), workspace.shell
    if export.is_copied:
        _copy(workspace, lambda progress: export.text(subject(progress)), export.group)
        return True
    source = Path(workspace.session.setup.dataset.table.source)
    name = f"{source.stem or 'fit'}-{export.kind.partition('-')[0]}{export.suffix}"
    path = ask_where(shell, f"{export.suffix[1:].upper()} file", Path(name))
    if path is not None:
        # A lane of its own, so that the next export does not cancel this one.
        workspace.jobs.lane().start(
            lambda progress: export.write(subject(progress), path),
            lambda _: shell.notify(f"Exported {path.name}."),
            label="Exporting",
        )
    return path is not None


def copy_figure(workspace: Workspace) -> None:
    subject = subject_of(workspace)
    _copy(workspace, lambda progress: as_image(subject(progress)), "Figure")


def _copy(workspace: Workspace, make: Callable[[Progress], str | QImage], what: str) -> None:
    def put(content: str | QImage) -> None:
        if isinstance(content, str):
            QGuiApplication.clipboard().setText(content)
        else:
            QGuiApplication.clipboard().setImage(content)
        workspace.shell.notify(f"{what} copied to the clipboard.")

    workspace.jobs.lane().start(make, put, label="Copying")
