"""The commands that every desktop program has: undo, redo, the theme and quit."""

from functools import partial

from PySide6.QtCore import QSettings
from PySide6.QtGui import QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from fitscope_gui.core.theme import icon, theme
from fitscope_gui.workspace import Workspace

_THEMES = {"system": "Follow the &System", "light": "&Light", "dark": "&Dark"}


def install(workspace: Workspace) -> None:
    shell, stack = workspace.shell, workspace.session.undo_stack
    for name, action, key, glyph in (
        ("undo", stack.createUndoAction(shell, "&Undo"), QKeySequence.StandardKey.Undo, "arrow-u-up-left"),
        ("redo", stack.createRedoAction(shell, "&Redo"), QKeySequence.StandardKey.Redo, "arrow-u-up-right"),
    ):
        action.setShortcuts(key)
        action.setIcon(icon(glyph))
        shell.commands[name] = action
        shell.add_to_menu("Edit", 0, action)
    shell.add_command("quit", "File", 900, "&Quit", shell.close, shortcut="Ctrl+Q")
    shell.add_command(
        "show-all", "View", 0, "Show &All the Data", workspace.stage.plot.show_all, shortcut="Ctrl+0"
    )
    menu, group = QMenu("&Theme", shell), QActionGroup(shell)
    for choice, text in _THEMES.items():
        action = shell.commands[f"theme-{choice}"] = group.addAction(menu.addAction(text))
        action.setCheckable(True)
        action.setChecked(choice == theme.choice)
        action.triggered.connect(partial(_choose_theme, choice))
    shell.add_to_menu("View", 900, menu)


def _choose_theme(choice: str, _checked: bool = True) -> None:
    QSettings().setValue("theme", choice)
    theme.choose(choice)
