"""The Landscape tab: a map of the loss, with the runs' paths on it."""

from PySide6.QtWidgets import QWidget

from fitscope_gui.workspace import Workspace
lazy from fitscope_gui.landscape.panel import LandscapePanel


def install(workspace: Workspace) -> None:
    def build() -> QWidget:
        return LandscapePanel(workspace)

    def show() -> None:
        workspace.shell.tabs.setCurrentWidget(page)

    def show_for_a_lesson() -> None:
        if workspace.session.document.notes:
            show()

    workspace.session.loaded.connect(show_for_a_lesson)
    page = workspace.shell.add_tab("Landscape", 20, build)
    workspace.shell.add_command("landscape", "View", 250, "Loss &Landscape", show)
