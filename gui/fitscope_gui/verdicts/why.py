"""The "Why?" view: the loss from where the run ended to the better fit."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QShowEvent
from PySide6.QtWidgets import QDialog

from fitscope.drawing import extent
from fitscope.result import Result
from fitscope.verdicts.explanation import Explanation, can_explain, explain
from fitscope_gui.plots.layers import Band, Layer, Line, Lines
from fitscope_gui.plots.plot import Plot
from fitscope_gui.widgets.basic import button, column, label, panel, row, size_window
from fitscope_gui.workspace import Workspace


class _Landmarks(Layer):
    """Named dots."""

    def __init__(self, plot: Plot) -> None:
        super().__init__(plot, depth=20)
        self.marks: list[tuple[str, float, float, str]] = []
        self._plot = plot

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        taken: list[QRectF] = []
        for text, x, y, colour in self.marks:
            across, down = self.view.pixels(*self.positions(np.array([x]), np.array([y])))
            centre = QPointF(across[0], down[0])
            painter.setPen(QColor(self._plot.colours.card))
            painter.setBrush(QColor(colour))
            painter.drawEllipse(centre, 6, 6)
            box = QRectF(painter.fontMetrics().boundingRect(text)).adjusted(-3, 0, 3, 0)
            is_lowest = y == min(mark[2] for mark in self.marks) and len(self.marks) > 1
            box.moveCenter(centre + QPointF(0, 18 if is_lowest else -18))
            if any(box.intersects(other) for other in taken):
                box.translate(0, box.height() * (1 if is_lowest else -1))
            taken.append(box)
            painter.setPen(QColor(colour))
            painter.drawText(box.adjusted(3, 0, 9, 0), text)


class PathPlot(Plot):
    def __init__(self) -> None:
        super().__init__("", "the loss")
        self.ground, self.line, self.landmarks = Band(self), Lines(self, 10), _Landmarks(self)
        self.explanation: Explanation | None = None
        self._has_goal = False

    def show_path(self, explanation: Explanation, *, has_goal: bool) -> None:
        self.explanation, self._has_goal = explanation, has_goal
        self.x_axis.set_title(explanation.path.name)
        self.y_axis.set_title(explanation.quantity.capitalize())
        self.set_log(False, explanation.is_logarithmic)
        self.set_view(
            extent([explanation.path.positions], margin=0.09),
            extent([np.array(explanation.span)], explanation.is_logarithmic, margin=0.18),
        )
        self.redraw()

    def redraw(self) -> None:
        if self.explanation is None:
            return
        path, colours, (low, high) = self.explanation.path, self.colours, self.explanation.span
        heights = path.rss.clip(low, high)
        drawn = np.where(np.isfinite(path.rss), heights, np.nan)
        self.ground.show_band(path.positions, np.full_like(drawn, -np.inf), drawn, colours.accent_soft)
        self.line.show_lines([Line(path.positions, drawn, colours.accent, 2.4)])
        places = [("Here", 0, colours.warn)]
        if self._has_goal:
            places.append(("Better fit", -1, colours.good))
        if self._has_goal and path.summit is not None:
            places.append(("Barrier", path.summit, colours.bad))
        self.landmarks.marks = [(text, path.positions[i], heights[i], colour) for text, i, colour in places]
        self.landmarks.update()


class WhyDialog(QDialog):
    """It explains the document's result, and closes when there is nothing left to explain."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.shell)
        self._session, self._lane = workspace.session, workspace.jobs.lane()
        self._result: Result | None = None
        self.title, self.caption = label(role="heading"), label(role="muted", wrap=True)
        self.plot = PathPlot()
        card = panel(column(self.plot, margin=6), "card")
        layout = column(self.title, self.caption, card, row(None, button("Close", self.reject)), margin=14)
        layout.setStretchFactor(card, 1)
        self.setLayout(layout)
        self.setWindowTitle("Why This Verdict?")
        size_window(self, 680, 480)
        self._session.changed.connect(self._follow)
        self.finished.connect(self._forget)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _forget(self) -> None:
        self._lane.cancel()
        self._result = None

    def _follow(self) -> None:
        result = self._session.document.result
        if not self.isVisible() or result is self._result:
            return
        if result is None or not can_explain(result):
            self.reject()
            return
        self._result = result
        self.title.setText("Following the loss…")
        self.caption.clear()
        self.plot.hide()
        self._lane.start(lambda progress: explain(result, progress), self._show, label="Following the loss")

    def _show(self, explanation: Explanation) -> None:
        self.title.setText(explanation.title)
        self.caption.setText(explanation.caption)
        self.plot.show()
        self.plot.show_path(explanation, has_goal=bool(self._result and self._result.better))
