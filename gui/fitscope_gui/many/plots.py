"""The two small plots under the table: one data set with its fit, and a parameter across all of them."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from fitscope.arrays import thinned
from fitscope.drawing import extent
from fitscope.many.results import ManyResult
from fitscope.project.document import Fit, View
from fitscope.project.series import curve_at, fitted_points, follows_x
from fitscope_gui.core.theme import faded, theme
from fitscope_gui.many.table import NO_RESULTS
from fitscope_gui.plots.layers import NOTHING, Line, Lines, Points, dot_size
from fitscope_gui.plots.plot import Plot
from fitscope_gui.widgets.basic import column, label, row

_MOST_POINTS = 5_000
_MOST_BARS = 1_000
_RSS = "sum of squares"


class SetPlot(Plot):
    def __init__(self) -> None:
        super().__init__()
        self.points, self.curve, self.fitted = Points(self, 1), Lines(self, 2), Points(self, 2)
        self._fit: Fit | None = None

    def show_fit(self, fit: Fit | None, view: View) -> None:
        self._fit = fit
        self.set_log(view.log_x, view.log_y)
        self.redraw()

    def redraw(self) -> None:
        self.curve.show_lines([])
        self.fitted.show_points()
        if self._fit is None:
            self.points.show_points()
            return
        data, step, colours = self._fit.setup.dataset, self._fit.result.step, self.colours
        rows = np.flatnonzero(data.usable(step.problem.curve.model.variables))
        rows = rows[thinned(len(rows), _MOST_POINTS)]
        x, y = data.x_values[rows], NOTHING if data.y_values is None else data.y_values[rows]
        self.x_axis.set_title(data.x_title)
        self.x_axis.set_column(data.column_of("x"))
        self.y_axis.set_title(data.y_title)
        self.set_view(extent([x], self.view.log_x, 0.03), extent([y], self.view.log_y, 0.1))
        self.points.show_points(x, y, faded(colours.data, 0.8), dot_size(3 * len(x)))
        if follows_x(data, step):
            grid = self.view.grid(500)
            self.curve.show_lines([Line(grid, curve_at(step, grid), colours.accent)])
        else:
            self.fitted.show_points(*fitted_points(data, step, _MOST_POINTS), colours.accent, 4.0)


class Trend(QWidget):
    """Any parameter against the data sets' order or labels, or against another parameter."""

    picked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._results = NO_RESULTS
        self._marked: int | None = None
        self.x_values = self.y_values = NOTHING
        self.up, self.across = QComboBox(), QComboBox()
        self.up.setAccessibleName("Plot")
        self.across.setAccessibleName("Against")
        self.plot = Plot()
        self._bars, self._good, self._doubtful, self._ring = (
            Lines(self.plot, 1),
            Points(self.plot, 2),
            Points(self.plot, 3),
            Points(self.plot, 4),
        )
        self.setLayout(
            column(row(self.up, label("against", "muted"), self.across, None), self.plot, spacing=2)
        )
        for box in (self.up, self.across):
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
            box.activated.connect(self.redraw)
        self.plot.clicked.connect(self._on_click)
        theme.changed.connect(self.redraw)

    def show_results(self, results: ManyResult) -> None:
        self._results, self._marked = results, None
        names = [*sorted(results.names, key=results.shared.__contains__), _RSS]
        for box, choices in ((self.up, names), (self.across, ["data set", *names])):
            before = box.currentText()
            box.clear()
            box.addItems(choices)
            box.setCurrentText("" if before in results.shared else before)
        self.redraw()

    def mark(self, which: int | None) -> None:
        self._marked = which
        rows = [] if which is None else [which]
        self._ring.show_points(
            self.x_values[rows], self.y_values[rows], self.plot.colours.text, 15, hollow=True
        )

    def redraw(self) -> None:
        results, plot, colours = self._results, self.plot, self.plot.colours
        columns, good = results.params | {_RSS: results.rss}, results.good
        up, across, numbers = self.up.currentText(), self.across.currentText(), results.label_numbers
        places = np.arange(1.0, len(results) + 1) if numbers is None else numbers
        x, y = self.x_values, self.y_values = columns.get(across, places), columns.get(up, results.rss)
        error = results.errors.get(up, np.zeros(len(y)))
        plot.x_axis.whole_numbers = across not in columns and numbers is None
        plot.x_axis.set_title(across)
        plot.y_axis.set_title(up)
        # The wild values of a bad fit would squash all the rest.
        framed = good if good.any() else slice(None)
        low, high = y - error, y + error
        plot.set_view(
            extent([x[framed] if across in columns else x]),
            extent([y[framed], low[framed], high[framed]], margin=0.1),
        )
        bar = np.repeat(x, 3), np.column_stack([low, high, np.full(len(y), np.nan)]).ravel()
        self._bars.show_lines([Line(*bar, faded(colours.accent, 0.45), 1.2)] if len(x) <= _MOST_BARS else [])
        self._good.show_points(x[good], y[good], colours.accent, dot_size(len(x)))
        self._doubtful.show_points(x[~good], y[~good], colours.warn, dot_size(len(x)), hollow=True)
        self.mark(self._marked)

    def _on_click(self, x: float, y: float) -> None:
        if (which := self.plot.view.nearest(self.x_values, self.y_values, (x, y))) is not None:
            self.picked.emit(which)
