"""What a fit says beyond its curve: statistics, weighting, intervals, bands and readings."""

from functools import cache

from PySide6.QtWidgets import QWidget
lazy from PySide6.QtWidgets import QDialog

from fitscope_gui.results.overlays import Overlays, add_band_menu, add_key_figures
from fitscope_gui.results.summarizer import Summarizer
from fitscope_gui.workspace import Workspace
lazy from fitscope_gui.results.calculate import CalculatePanel
lazy from fitscope_gui.results.intervals import IntervalsDialog
lazy from fitscope_gui.results.residuals import ResidualsTab
lazy from fitscope_gui.results.statistics import StatisticsPanel
lazy from fitscope_gui.results.weighting import WeightingPanel


def install(workspace: Workspace) -> None:
    shell, session = workspace.shell, workspace.session
    summarizer = Summarizer(workspace)
    Overlays(workspace, summarizer)
    add_band_menu(workspace)
    add_key_figures(workspace, summarizer)

    def statistics() -> QWidget:
        return StatisticsPanel(workspace, summarizer)

    def weighting() -> QWidget:
        return WeightingPanel(session)

    def calculate() -> QWidget:
        return CalculatePanel(summarizer)

    def residuals() -> QWidget:
        return ResidualsTab(workspace)

    @cache
    def dialog() -> QDialog:
        return IntervalsDialog(workspace, summarizer)

    def show_intervals() -> None:
        dialog().show()
        dialog().raise_()

    tip = "Linear, profile and bootstrap intervals, and the correlation map"
    intervals = shell.add_command(
        "intervals", "Run", 710, "&Intervals and Correlation…", show_intervals, tip=tip
    )
    of_a_fit = [
        shell.add_section("Statistics", 40, statistics, expanded=True),
        shell.add_section("Calculate", 70, calculate),
    ]

    def ask_for_unknowns() -> None:
        shell.sections["Calculate"].reveal()
        if found := shell.findChild(CalculatePanel):
            found.x_at_y.box.setFocus()

    unknowns = shell.add_command("unknowns", "Run", 720, "Read Off &Unknowns", ask_for_unknowns)
    shell.add_section("Weighting", 50, weighting)
    shell.add_tab("Residuals", 40, residuals)

    def reveal() -> None:
        for command in (intervals, unknowns):
            command.setEnabled(session.document.result is not None)
        for section in of_a_fit:
            section.setVisible(session.document.fit is not None)

    workspace.dialogs.append(dialog)
    session.changed.connect(reveal)
    reveal()
