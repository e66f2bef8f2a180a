"""Keeping a fit, to compare others with it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from PySide6.QtWidgets import QWidget

from fitscope.project.document import Document, Fit
from fitscope_gui.widgets.basic import action_button
from fitscope_gui.workspace import Workspace
lazy from fitscope.library import name_of
lazy from fitscope_gui.library.compare import ComparePanel


def add_compare_section(workspace: Workspace) -> None:
    def build() -> QWidget:
        return ComparePanel(workspace)

    session, shell = workspace.session, workspace.shell
    section = shell.add_section("Compare", 80, build)

    def keep() -> None:
        document = session.document
        if fit := unkept(document):
            session.edit(
                "Keep Fit", kept=(*document.kept, replace(fit, name=_fresh_name(fit, document.kept)))
            )
            section.reveal()

    def refresh(_: Document, document: Document) -> None:
        section.setVisible(bool(document.kept or document.fits))
        action.setEnabled(unkept(document) is not None)

    tip = "Keep this fit, to compare others with it"
    action = shell.add_command("keep", "Model", 210, "&Keep This Fit", keep, glyph="push-pin", tip=tip)
    action.setIconText("Keep")
    section.tools.addWidget(action_button(action, text=True))
    session.changed.connect(refresh)
    refresh(session.document, session.document)


def unkept(document: Document) -> Fit | None:
    """The present fit, unless it is stale or already kept."""
    result = document.result
    return document.fit if result and all(fit.result is not result for fit in document.kept) else None


def _fresh_name(fit: Fit, kept: Sequence[Fit]) -> str:
    stem, taken = name_of(fit.setup.formula), {other.name for other in kept}
    return next(name for n in count(1) if (name := f"{stem} ({n})" if n > 1 else stem) not in taken)
