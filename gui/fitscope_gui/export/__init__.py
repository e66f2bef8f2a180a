"""The Export menu. What it exports with is loaded only when it is first wanted."""

from functools import partial

from PySide6.QtWidgets import QMenu

from fitscope_gui.core.theme import icon
from fitscope_gui.shell.shell import insert
from fitscope_gui.widgets.basic import action_button
from fitscope_gui.workspace import Workspace
lazy from fitscope_gui.export.exporter import copy_figure, run_export
lazy from fitscope_gui.export.figure_dialog import FigureDialog
lazy from fitscope_gui.export.registry import EXPORTS, FIGURE


class ExportMenu(QMenu):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("&Export", workspace.shell)
        self.setIcon(icon("export"))
        self._workspace, shell = workspace, workspace.shell
        self._is_filled = False
        self._why_not = self.addAction("Fit first: exports need an up-to-date result")
        self.addAction(
            shell.add_command(
                "figure",
                "File",
                300,
                "&Edit Figure…",
                self._edit_figure,
                shortcut="Ctrl+Shift+E",
                glyph="image",
            )
        )
        self.addAction(
            shell.add_command(
                "copy-figure",
                "File",
                300,
                "&Copy Figure",
                self._copy_figure,
                shortcut="Ctrl+Shift+C",
                glyph="copy",
            )
        )
        for action in self.actions():
            shell.menus["File"].removeAction(action)
        self.aboutToShow.connect(self._fill)
        workspace.session.changed.connect(self._enable)
        self._enable()

    def _fill(self) -> None:
        if self._is_filled:
            return
        self._is_filled = True
        menus: dict[str, QMenu] = {FIGURE: self, "": self}
        for export in sorted(EXPORTS.values(), key=lambda export: (export.group != FIGURE, not export.group)):
            if export.group not in menus:
                if all(menu is self for menu in menus.values()):
                    self.addSeparator()
                menus[export.group] = self.addMenu(export.group)
            title = f"Figure as {export.title}" if export.group == FIGURE else export.title
            text = f"Copy {title}" if export.is_copied else f"Save {title}…"
            action = menus[export.group].addAction(text, partial(run_export, self._workspace, export))
            self._workspace.shell.commands[f"export-{export.kind}"] = action
        self._enable()

    def _enable(self) -> None:
        has_result = self._workspace.session.document.result is not None
        self._why_not.setVisible(not has_result)
        for action in self.actions():
            action.setEnabled(has_result and action is not self._why_not)

    def _edit_figure(self) -> None:
        FigureDialog(self._workspace).open()

    def _copy_figure(self) -> None:
        copy_figure(self._workspace)


def install(workspace: Workspace) -> None:
    menu = ExportMenu(workspace)
    workspace.shell.add_to_menu("File", 300, menu)
    insert(workspace.shell.toolbar, 900, action_button(menu, text=True))
