"""The landscape with its controls."""

import math

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QComboBox, QDialog, QSizePolicy, QWidget

from fitscope.landscape import Chart
from fitscope_gui.landscape.charter import Charter
from fitscope_gui.landscape.key import ColourKey
from fitscope_gui.landscape.plot import LandscapePlot
from fitscope_gui.run.frame import Frame
from fitscope_gui.widgets.basic import column, icon_button, label, panel, row, size_window, tooltip
from fitscope_gui.workspace import Workspace

_INVITATION = "The loss over the model's parameters is mapped here."
_OTHERS = (
    "What becomes of the other parameters. Re-fitted, each point shows the best that they can do there, "
    "which is the true shape of a valley. Held, the map is a slice through the step on show."
)


def _chooser(name: str, tip: str) -> QComboBox:
    box = QComboBox()
    box.setAccessibleName(name)
    box.setToolTip(tooltip(tip))
    box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    return box


class LandscapePanel(QWidget):
    def __init__(self, workspace: Workspace, *, is_large: bool = False) -> None:
        super().__init__()
        self._workspace = workspace
        self.large: LandscapePanel | None = None
        self.charter, self.plot, self._key = (
            Charter(workspace, self),
            LandscapePlot(is_large=is_large),
            ColourKey(),
        )
        self.across = _chooser("Parameter across", "The parameter across the map")
        self.up = _chooser("Parameter upwards", "The parameter up the map, or the loss itself for a curve")
        self.others = _chooser("Other parameters", _OTHERS)
        self.others.addItems(["Re-fit others", "Hold others"])
        self.caption = label("", "muted", wrap=True)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.notice = label(_INVITATION, "muted", wrap=True)
        self.notice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._body = self._lay_out(is_large)
        self.setLayout(column(self._body, self.notice))
        self._connect()
        self._on_plan()

    def _lay_out(self, is_large: bool) -> QWidget:
        axes = row(label("→", "muted"), self.across, label("↑", "muted"), self.up, spacing=2)
        axes.setStretchFactor(self.across, 1)
        axes.setStretchFactor(self.up, 1)
        tools = row(
            self._key, icon_button("arrows-out", "Show the paths and the best fit", self.show_all), spacing=2
        )
        tools.setStretch(0, 1)
        if not is_large:
            tools.addWidget(icon_button("arrow-square-out", "Open in a larger window", self.enlarge))
        controls = column(axes, self.others, tools, self.caption, spacing=3)
        controls.setStretchFactor(self.caption, 1)
        side = panel(controls)
        side.setFixedWidth(200 if is_large else 166)
        self.plot.setMinimumHeight(80)
        return panel(row(self.plot, side, spacing=0, margin=2))

    def _connect(self) -> None:
        self.charter.planned.connect(self._on_plan)
        self.charter.charted.connect(self._on_chart)
        self._workspace.runner.shown.connect(self._on_frame)
        self._workspace.preview.changed.connect(self._show_tracks)
        self.across.activated.connect(self._on_axes)
        self.up.activated.connect(self._on_axes)
        self.others.activated.connect(self._on_others)
        self.plot.box.sigRangeChangedManually.connect(self._on_zoom)
        self.plot.clicked.connect(self.start_from)
        self.plot.hovered.connect(self._describe)

    def showEvent(self, event: QShowEvent) -> None:
        self.charter.set_watched(True)
        self._show_tracks()

    def hideEvent(self, event: QHideEvent) -> None:
        self.charter.set_watched(False)

    def show_all(self) -> None:
        self.charter.choose(frame=None)

    def enlarge(self) -> None:
        if self.large is None:
            self.large = LandscapePanel(self._workspace, is_large=True)
            dialog = QDialog(self._workspace.shell)
            dialog.setWindowTitle("Loss Landscape")
            dialog.setLayout(column(panel(column(self.large, margin=8), "card"), margin=8))
            size_window(dialog, 860, 600)
            self._workspace.shell.closed.connect(dialog.close)
        wish, frame = self.charter.wish, self.plot.frame
        names = wish.names or (frame.names if frame else ())
        self.large.charter.choose(names=names, frame=None, refit=wish.refit)
        self.large.window().show()
        self.large.window().raise_()

    def start_from(self, x: float, y: float) -> None:
        """Makes this place the start, and runs from it."""
        place, session = self.plot.place(x, y), self._workspace.session
        if self.plot.chart is None or place is None:
            return
        if math.isnan(self.plot.chart.loss_at(place)):
            self._workspace.shell.notify("A run cannot start there: it is undefined, or out of bounds.")
            return
        session.edit(
            "Start from the landscape", setup=session.setup.starting_at(self.plot.chart.start_at(place))
        )
        self._workspace.runner.start()

    def _on_plan(self) -> None:
        plan = self.charter.plan
        self._body.setVisible(plan is not None)
        self.notice.setVisible(plan is None)
        self.notice.setText(self.charter.obstacle or _INVITATION)
        self.plot.show_frame(plan.frame if plan else None, move=self.charter.wish.frame is None)
        if plan:
            names, shown = plan.problem.names, plan.frame.names
            for box, items in ((self.across, names), (self.up, (*names, "Loss"))):
                box.clear()
                box.addItems(items)
                box.view().setMinimumWidth(box.view().sizeHintForColumn(0) + 24)
            self.across.setCurrentIndex(names.index(shown[0]))
            self.up.setCurrentIndex(names.index(shown[1]) if len(shown) == 2 else len(names))
            self.others.setCurrentIndex(0 if plan.refit else 1)
            self.others.setEnabled(len(names) > len(shown))
        self._on_chart(self.plot.chart)
        self._show_tracks()

    def _on_chart(self, chart: Chart | None) -> None:
        self.plot.show_chart(chart)
        self._key.show_chart(chart)
        self._describe(None)

    def _describe(self, place: tuple[float, ...] | None) -> None:
        chart = self.plot.chart
        text = chart.caption if chart else ""
        self.caption.setToolTip(tooltip(text))
        if chart and place:
            loss = chart.loss_at(place)
            where = ", ".join(f"{n} = {v:.4g}" for n, v in zip(chart.frame.names, place, strict=True))
            text = f"{where}: " + (
                "no loss here." if math.isnan(loss) else f"loss {loss:.3g}. Click to start."
            )
        self.caption.setText(text)

    def _on_frame(self, frame: Frame) -> None:
        if self.isVisible():
            self.plot.show_tracks(self.charter.tracks(frame))

    def _show_tracks(self) -> None:
        self._on_frame(self._workspace.runner.frame)

    def _on_axes(self) -> None:
        if self.plot.frame is None:
            return
        old, across = self.plot.frame.names, self.across.currentText()
        names = (across, self.up.currentText())[: 1 if self.up.currentIndex() == self.across.count() else 2]
        if len(set(names)) < len(names):  # choosing the other axis's parameter swaps the two
            names = old[::-1]
        self.charter.choose(names=names, frame=None)

    def _on_others(self, index: int) -> None:
        self.charter.choose(refit=index == 0)

    def _on_zoom(self) -> None:
        if frame := self.plot.frame_in_view():
            self.charter.choose(names=frame.names, frame=frame)
