"""Getting data in, and the table on the left."""

from functools import partial

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from fitscope_gui.data.editor import Editor
from fitscope_gui.data.opener import Opener
from fitscope_gui.data.plot_tools import add_plot_tools
from fitscope_gui.data.recent import RecentMenu
from fitscope_gui.shell.shell import insert
from fitscope_gui.widgets.basic import action_button
from fitscope_gui.widgets.folding import Lazy
from fitscope_gui.workspace import Workspace
lazy from fitscope_gui.data.panel import DataPanel


def install(workspace: Workspace) -> None:
    shell = workspace.shell
    opener, editor = Opener(workspace), Editor(workspace)
    workspace.openers[""] = opener.open_file

    def build() -> QWidget:
        return DataPanel(workspace, editor)

    shell.left.addWidget(Lazy(build))
    _add_file_commands(workspace, opener, editor)
    _add_table_commands(workspace, opener, editor)
    add_plot_tools(workspace, editor)
    insert(shell.toolbar, 10, action_button(shell.commands["open"], text=True))
    session = workspace.session
    for signal in (session.changed, session.selection_changed):
        signal.connect(editor.enable_commands)
    editor.enable_commands()


def _add_file_commands(workspace: Workspace, opener: Opener, editor: Editor) -> None:
    add = workspace.shell.add_command
    add("open", "File", 10, "&Open…", opener.choose_file, shortcut="Ctrl+O", glyph="folder-open")
    add("open-with", "File", 11, "Open with &Import Settings…", partial(opener.choose_file, ask=True))
    workspace.shell.add_to_menu("File", 12, RecentMenu(workspace.shell, workspace.open))
    add("new-table", "File", 13, "&Type in a New Table", editor.start_typing, glyph="table")
    add("reload", "Data", 10, "&Reload the File", opener.reload, shortcut="Ctrl+R", glyph="arrow-clockwise")
    add("import-settings", "Data", 20, "Import &Settings…", opener.show_settings, glyph="sliders-horizontal")


def _add_table_commands(workspace: Workspace, opener: Opener, editor: Editor) -> None:
    def paste() -> None:
        if not editor.paste_cells():
            opener.paste()

    add, keys = workspace.shell.add_command, QKeySequence.StandardKey
    add("cut", "Edit", 100, "Cu&t", editor.cut, shortcut=keys.Cut)
    add("copy", "Edit", 110, "&Copy", editor.copy, shortcut=keys.Copy, glyph="copy")
    add("paste", "Edit", 120, "&Paste", paste, shortcut=keys.Paste, glyph="clipboard-text")
    add("exclude", "Data", 100, "&Exclude or Include Rows", editor.toggle_selected, shortcut="Ctrl+E")
    add("include-all", "Data", 110, "Include &All Rows", editor.include_all)
    add("insert-row", "Data", 200, "&Insert a Row Above", editor.insert_row)
    add("delete-rows", "Data", 210, "&Delete Rows", editor.delete_rows, glyph="trash")
    add("add-column", "Data", 220, "Add a &Column…", editor.ask_for_column, glyph="plus")
