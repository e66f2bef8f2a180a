"""The loss and the parameters, step by step."""

from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QShowEvent
from PySide6.QtWidgets import QWidget

from fitscope.arrays import thinned
from fitscope.drawing import divisors, extent, from_axis, steadied
from fitscope_gui.core.theme import theme
from fitscope_gui.plots.layers import Layer, Line, Lines
from fitscope_gui.plots.plot import Plot
from fitscope_gui.run.frame import Frame
from fitscope_gui.run.runner import Runner
from fitscope_gui.widgets.basic import column, panel, tooltip
from fitscope_gui.widgets.folding import Lazy
from fitscope_gui.widgets.legend import Legend
from fitscope_gui.workspace import Workspace

_LIVE_POINTS, _RESTING_POINTS = 90, 600


class _Marks(Layer):
    """An upright line with a caption wherever a setting was changed."""

    marks: tuple[tuple[int, str], ...] = ()

    def paint(self, painter: QPainter, *_: object) -> None:
        colours = theme.colours
        for index, (iteration, text) in enumerate(self.marks):
            across = float(self.view.pixels(*self.positions(np.array([iteration or 0.5]), np.ones(1)))[0][0])
            painter.setPen(QPen(QColor(colours.faint), 1, Qt.PenStyle.DashLine))
            painter.drawLine(QPointF(across, 0), QPointF(across, self.view.height))
            painter.setPen(QColor(colours.muted))
            metrics = painter.fontMetrics()
            left = max(0.0, min(across + 4, self.view.width - metrics.horizontalAdvance(text)))
            painter.drawText(QPointF(left, (index % 3 + 1) * metrics.height()), text)


class _StepPlot(Plot):
    """Something against the step. Its ranges hold still while the timeline is dragged."""

    def __init__(self, runner: Runner, y_title: str, promise: str) -> None:
        super().__init__("Step", y_title)
        self._runner, self._promise = runner, promise
        self._drawn: tuple[Frame, int | None] | None = None
        self.lines = Lines(self)
        self.x_axis.whole_numbers = True
        self.box.setMouseEnabled(x=False, y=False)
        self.setMinimumSize(150, 90)
        runner.shown_aside.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.redraw()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._runner.whole.tracks:
            super().paintEvent(event)
            return
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.rect(), theme.ink("card"))
            painter.setPen(theme.ink("muted"))
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(self.rect().adjusted(12, 0, -12, 0), int(flags), self._promise)

    def _refresh(self) -> None:
        if self.isVisible() and (self._runner.whole, self._runner.position) != self._drawn:
            self.redraw()

    def redraw(self) -> None:
        if not (self._drawn and self._drawn[0].tracks and self._runner.whole.tracks):
            self.viewport().update()
        whole, position = self._drawn = self._runner.whole, self._runner.position
        lines = list(self.lines_of(whole, _LIVE_POINTS if whole.is_live else _RESTING_POINTS))
        last = max(whole.last_iteration, 1)
        y = extent([line.y for line in lines], self.view.log_y, 0.08)
        if whole.is_live:
            last, y = max(8, 1 << last.bit_length()), steadied(self.view.y, y)
        # Entrants differ a thousandfold in length, so a race has logarithmic steps, with the start at 1/2.
        is_race = len(whole.tracks) > 1
        self.set_log(is_race, self.view.log_y)
        self.set_view(extent([np.array([0.5 * is_race, last])], is_race, 0.03), y)
        if self.view.log_y and not whole.is_live:  # an exact fit falls to the foot of the plot
            lines = [line._replace(y=np.where(line.y == 0, from_axis(y[0], True), line.y)) for line in lines]
        if position is not None:
            lines = [line._replace(y=np.where(line.x <= position, line.y, np.nan)) for line in lines]
        self.lines.show_lines(line._replace(x=line.x.clip(0.5 * is_race)) for line in reversed(lines))
        if not whole.is_live:
            self.y_axis.setWidth(self.y_axis_width())

    def lines_of(self, frame: Frame, most: int) -> Iterable[Line]:
        raise NotImplementedError


class LossPlot(_StepPlot):
    def __init__(self, runner: Runner) -> None:
        super().__init__(runner, "Loss", "The loss at each step of a fit is drawn here.")
        self.marks = _Marks(self, 1)
        self.set_log(False, True)
        self.setToolTip(tooltip("The loss is half the mean squared residual. The scale is logarithmic."))

    def lines_of(self, frame: Frame, most: int) -> Iterable[Line]:
        self.marks.marks = tuple(mark for track in frame.tracks for mark in track.marks)
        for index, track in enumerate(frame.tracks):
            rows = thinned(len(track.trace.steps), most)
            yield Line(
                track.trace.iterations[rows], track.trace.losses[rows], self.colours.of_series(index), 1.8
            )


class WeightsPlot(_StepPlot):
    """Each parameter has its own colour, except in a race, where each entrant has."""

    def __init__(self, runner: Runner) -> None:
        super().__init__(runner, "Value", "The parameters at each step of a fit are drawn here.")
        self.legend = Legend()
        self.setToolTip(tooltip("Parameters of unlike size are each scaled by their largest value."))

    def lines_of(self, frame: Frame, most: int) -> Iterable[Line]:
        if not frame.tracks:
            self.legend.show_names([])
            return
        own, is_race = frame.tracks[0].trace, len(frame.tracks) > 1
        scales = dict(zip(own.names, divisors(own.params).tolist(), strict=True))
        self.y_axis.set_title("Value" if set(scales.values()) == {1.0} else "Scaled")
        self.legend.show_names([] if is_race else own.names)
        for index, track in enumerate(frame.tracks):
            trace = track.trace
            rows = thinned(len(trace.steps), most // (2 if is_race else 1))
            steps, values = trace.iterations[rows], trace.params[rows]
            for place, name in enumerate(trace.names):
                colour = self.colours.of_series(index if is_race else place)
                yield Line(steps, values[:, place] / scales.get(name, 1.0), colour, 1.0 if is_race else 1.6)


def _weights_tab(runner: Runner) -> QWidget:
    plot = WeightsPlot(runner)
    return panel(column(plot.legend, plot, spacing=0))


def install(workspace: Workspace) -> None:
    workspace.shell.loss_area.addWidget(Lazy(lambda: LossPlot(workspace.runner)))
    workspace.shell.add_tab("Weights", 10, lambda: _weights_tab(workspace.runner))
