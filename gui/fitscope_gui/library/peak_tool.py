"""Click on the plot to add a peak."""

from collections import deque

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QComboBox

from fitscope.errors import InputError
from fitscope.project.setup import Setup
from fitscope_gui.plots.stage import Tool
from fitscope_gui.shell.shell import insert
from fitscope_gui.widgets.basic import button
from fitscope_gui.workspace import Workspace
lazy from fitscope.library import add_peak, peak_shapes

_SLOPE = "slope*x"


class PeakTool(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.shell)
        self._workspace, self._lane = workspace, workspace.jobs.lane()
        self._clicks: deque[tuple[str, float, float]] = deque()
        tip = "Add peaks: click on the top of each"
        self.slope = insert(
            workspace.stage.strip,
            290,
            button("Slope the baseline", self._add_slope, role="quiet", tip=f"Add {_SLOPE} to the formula"),
        )
        self.slope.hide()
        self.shape = insert(workspace.stage.strip, 300, QComboBox())
        self.shape.setAccessibleName("Shape of the peak")
        self.shape.hide()
        self.switch = workspace.stage.add_tool(301, "activity", tip, Tool(self._on_click))
        action = workspace.shell.add_command(
            "add-peak", "Model", 110, "Add &Peaks by Clicking", self.switch.toggle, glyph="activity", tip=tip
        )
        action.setCheckable(True)
        self.switch.toggled.connect(action.setChecked)
        self.switch.toggled.connect(self._on_switch)
        workspace.session.loaded.connect(self._put_away)
        for signal in (self.switch.toggled, workspace.session.changed):
            signal.connect(self._offer_slope)

    def _offer_slope(self) -> None:
        formula = self._workspace.session.setup.formula
        self.slope.setVisible(self.switch.isChecked() and bool(formula) and "slope" not in formula)

    def _add_slope(self) -> None:
        session = self._workspace.session
        session.edit_setup("Slope the Baseline", formula=f"{session.setup.formula} + {_SLOPE}")

    def _put_away(self) -> None:
        self._lane.cancel()
        self._clicks.clear()
        self.switch.setChecked(False)

    def _on_switch(self, is_on: bool) -> None:
        if not self.shape.count():
            self.shape.addItems([shape.name for shape in peak_shapes()])
        self.shape.setVisible(is_on)
        if is_on:
            self._workspace.shell.notify("Click on the top of each peak, and then press Fit.")

    def _on_click(self, x: float, y: float) -> None:
        self._clicks.append((self.shape.currentText(), x, y))
        if len(self._clicks) == 1:
            self._add_next()

    def _add_next(self) -> None:
        """Clicks wait their turn, since each peak stands on the curve that the last one left."""
        if not self._clicks:
            return
        document, click = self._workspace.session.document, self._clicks[0]
        result = document.result
        self._lane.start(
            lambda _: add_peak(document.setup, *click, result.params if result else None),
            lambda setup: self._adopt(document.setup, setup),
            self._refuse,
        )

    def _adopt(self, before: Setup, after: Setup) -> None:
        session = self._workspace.session
        if session.setup is before:
            self._clicks.popleft()
            session.edit("Add Peak", setup=after)
        self._add_next()

    def _refuse(self, error: InputError) -> None:
        self._clicks.clear()
        self._workspace.shell.notify(str(error).partition("\n")[0], error=True)
