"""The views behind a verdict: the way to the better fit, and the check of the derivatives."""

from functools import cache

lazy from PySide6.QtWidgets import QDialog

from fitscope.verdicts.explanation import can_explain
from fitscope_gui.workspace import Workspace
lazy from fitscope_gui.verdicts.derivatives import DerivativesDialog
lazy from fitscope_gui.verdicts.why import WhyDialog


def install(workspace: Workspace) -> None:
    @cache
    def why_dialog() -> QDialog:
        return WhyDialog(workspace)

    @cache
    def derivatives_dialog() -> QDialog:
        return DerivativesDialog(workspace)

    why = workspace.shell.add_command(
        "why",
        "Run",
        700,
        "&Why This Verdict?",
        lambda: _present(why_dialog()),
        tip="Plot the loss from here to the better fit",
    )
    derivatives = workspace.shell.add_command(
        "derivatives",
        "Model",
        700,
        "Check &Derivatives…",
        lambda: _present(derivatives_dialog()),
        tip="Show each derived partial derivative beside a finite difference",
    )

    def enable() -> None:
        result = workspace.session.document.result
        why.setEnabled(result is not None and can_explain(result))
        derivatives.setEnabled(bool(workspace.session.setup.formula.strip()))

    workspace.session.changed.connect(enable)
    enable()


def _present(dialog: QDialog) -> None:
    dialog.show()
    dialog.raise_()
    dialog.activateWindow()
