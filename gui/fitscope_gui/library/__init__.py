"""Choosing a model and taking a fit apart: the library, Suggest, components and kept fits."""

from functools import cache

from PySide6.QtCore import QSize

from fitscope_gui.library.components import ComponentsView
from fitscope_gui.library.keeping import add_compare_section
from fitscope_gui.library.peak_tool import PeakTool
from fitscope_gui.widgets.basic import action_button
from fitscope_gui.workspace import Workspace
lazy from fitscope_gui.library.picker import Picker
lazy from fitscope_gui.library.saving import ask_to_save
lazy from fitscope_gui.library.suggest import SuggestDialog


def install(workspace: Workspace) -> None:
    shell = workspace.shell

    @cache
    def picker() -> Picker:
        return Picker(workspace)

    @cache
    def suggester() -> SuggestDialog:
        return SuggestDialog(workspace)

    def save() -> None:
        ask_to_save(workspace, shell)

    for name, order, text, run, shortcut, glyph, tip in (
        ("library", 10, "&Library…", lambda: picker().present(), "Ctrl+K", "books", "Pick a model"),
        ("suggest", 20, "&Suggest…", lambda: suggester().present(), "Ctrl+G", "sparkle", "Rank the models"),
    ):
        action = shell.add_command(name, "Model", order, text, run, shortcut=shortcut, glyph=glyph, tip=tip)
        action.setIconText(name.title())
        chip = action_button(action, text=True)
        chip.setIconSize(QSize(15, 15))
        shell.sections["Model"].tools.addWidget(chip)
    shell.add_command("save-model", "Model", 30, "Save to &My Models…", save)
    workspace.dialogs.extend((picker, suggester))
    PeakTool(workspace)
    ComponentsView(workspace)
    add_compare_section(workspace)
