"""The main plot with its residuals, and the tools that act on it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolButton, QWidget

from fitscope.project.document import Document
from fitscope_gui.core.jobs import Jobs
from fitscope_gui.core.session import Session
from fitscope_gui.plots.fit_plot import FitPlot
from fitscope_gui.plots.residual_plot import ResidualPlot
from fitscope_gui.run.preview import Preview
from fitscope_gui.run.runner import Runner
from fitscope_gui.shell.shell import insert
from fitscope_gui.widgets.basic import column, icon_button, row, tooltip
from fitscope_gui.widgets.legend import Legend


@dataclass(frozen=True)
class Tool:
    """What the mouse does on the plot. Places are in data values."""

    click: Callable[[float, float], object]
    drag: Callable[[float, float, float, float], object] | None = None
    """Given the left, right, bottom and top of a box. Without it, dragging pans."""


class Stage(QWidget):
    def __init__(self, session: Session, jobs: Jobs, runner: Runner, preview: Preview) -> None:
        super().__init__()
        self._session = session
        self.plot = FitPlot(session, jobs, runner, preview)
        self.residuals = ResidualPlot(jobs, runner, preview)
        self.legend = Legend()
        self.legend.hide()
        self.default_tool = Tool(lambda x, y: None)
        self._tools: dict[QToolButton, Tool] = {}
        self.strip = row(spacing=2)
        """The buttons above the plot: add to it with `insert`."""
        self.strip.setContentsMargins(8, 0, 0, 0)
        self._logs = {axis: self._log_button(axis) for axis in ("x", "y")}
        insert(self.strip, 900, icon_button("arrows-out", "Show all the data", self.plot.show_all))
        box = column(row(self.legend, self.strip), self.plot, self.residuals, spacing=0)
        box.setStretch(1, 5)
        box.setStretch(2, 2)
        self.plot.setMinimumHeight(120)
        self.residuals.setMinimumHeight(104)
        self.residuals.setMaximumHeight(150)
        self.setLayout(box)
        session.changed.connect(self._on_document)
        self.plot.view_changed.connect(self._align)
        self.residuals.view_changed.connect(self._align_axes)
        self.residuals.box.sigRangeChangedManually.connect(self._follow_residuals)
        self.plot.clicked.connect(self._on_click)
        self.plot.dragged.connect(self._on_drag)
        self.plot.double_clicked.connect(self._on_double_click)

    def add_tool(self, order: int, glyph: str, tip: str, tool: Tool) -> QToolButton:
        """A button that gives the mouse to `tool` while it is down."""
        switch = insert(self.strip, order, icon_button(glyph, tip, checkable=True))
        self._tools[switch] = tool
        switch.toggled.connect(lambda on: self._on_tool(switch, on))
        return switch

    @property
    def _tool(self) -> Tool:
        return next((tool for switch, tool in self._tools.items() if switch.isChecked()), self.default_tool)

    def _on_tool(self, chosen: QToolButton, on: bool) -> None:
        for switch in self._tools:
            if on and switch is not chosen:
                switch.setChecked(False)
        self.plot.box.drags_a_box = self._tool.drag is not None
        is_default = self._tool is self.default_tool
        self.plot.setCursor(Qt.CursorShape.ArrowCursor if is_default else Qt.CursorShape.CrossCursor)

    def _on_click(self, x: float, y: float) -> None:
        self._tool.click(x, y)

    def _on_drag(self, left: float, right: float, bottom: float, top: float) -> None:
        if self._tool.drag:
            self._tool.drag(left, right, bottom, top)

    def _on_double_click(self) -> None:
        if self._tool is self.default_tool:
            self.plot.show_all()

    def _log_button(self, axis: str) -> QToolButton:
        tip = f"Logarithmic {axis} axis"
        switch = QToolButton()
        switch.setText(f"log {axis}")
        switch.setCheckable(True)
        switch.setToolTip(tooltip(tip))
        switch.setAccessibleName(tip)
        switch.setProperty("role", "chip")
        switch.clicked.connect(
            lambda on: self._session.edit(
                tip, view=replace(self._session.document.view, **{f"log_{axis}": on})
            )
        )
        return insert(self.strip, 800, switch)

    def _on_document(self, old: Document, new: Document) -> None:
        self._logs["x"].setChecked(new.view.log_x)
        self._logs["y"].setChecked(new.view.log_y)
        if new.setup.dataset is not old.setup.dataset:
            self.residuals.x_axis.set_title(new.setup.dataset.x_title)
            self.residuals.x_axis.set_column(new.setup.dataset.column_of("x"))

    def _align(self) -> None:
        self.residuals.set_log(self.plot.view.log_x, False)
        self.residuals.set_view(self.plot.view.x, self.residuals.view.y)
        self._align_axes()

    def _align_axes(self) -> None:
        if not self.plot.frame.is_live:
            width = max(self.plot.y_axis_width(), self.residuals.y_axis_width())
            self.plot.y_axis.setWidth(width)
            self.residuals.y_axis.setWidth(width)

    def _follow_residuals(self) -> None:
        self.plot.set_view(self.residuals.view.x, self.plot.view.y)
