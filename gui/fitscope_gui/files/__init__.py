"""Keeps the user's work: New, Save and Open of projects, autosave and recovery."""

from PySide6.QtGui import QKeySequence

from fitscope.project.file import SUFFIX
from fitscope_gui.files.accidents import Accidents
from fitscope_gui.files.autosave import Autosave
from fitscope_gui.files.project import Project
from fitscope_gui.files.recovery import RecoveryOffer
from fitscope_gui.workspace import Workspace


def install(workspace: Workspace) -> None:
    shell, keys = workspace.shell, QKeySequence.StandardKey
    project = Project(workspace)
    workspace.openers[SUFFIX] = project.open
    shell.add_command("new", "File", 0, "&New", project.new, shortcut=keys.New, glyph="file")
    shell.add_command("save", "File", 200, "&Save", project.save, shortcut=keys.Save, glyph="floppy-disk")
    shell.add_command("save-as", "File", 210, "Save &As…", project.save_as, shortcut="Ctrl+Shift+S")
    autosave = Autosave(workspace, project)
    RecoveryOffer(workspace, project, autosave).offer_next()
    Accidents(shell, autosave)
