"""One model fitted to many data sets: choosing them, the table of results, and plots across the set."""

from functools import cache

from fitscope_gui.workspace import Workspace
lazy from fitscope_gui.many.dialog import ManyDialog


def install(workspace: Workspace) -> None:
    @cache
    def dialog() -> ManyDialog:
        return ManyDialog(workspace)

    def present() -> None:
        dialog().show()
        dialog().raise_()
        dialog().activateWindow()

    def enable() -> None:
        document = workspace.session.document
        command.setEnabled(document.setup.dataset.y is not None or document.batch is not None)

    def present_saved() -> None:
        if workspace.session.document.batch:
            workspace.jobs.turns.add(present)

    command = workspace.shell.add_command(
        "many",
        "Run",
        600,
        "Fit &Many Data Sets…",
        present,
        shortcut="Ctrl+Shift+Return",
        glyph="stack",
        tip="Fit this model to many columns, groups or files, separately or with shared parameters",
    )
    workspace.dialogs.append(dialog)
    workspace.session.changed.connect(enable)
    workspace.session.loaded.connect(present_saved)
    enable()
