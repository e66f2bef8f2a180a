"""Draws a data set: its points, error bars and excluded points."""

import numpy as np
from PySide6.QtWidgets import QGraphicsItem

from fitscope.data import Dataset
from fitscope.drawing import Span, extent
from fitscope.project.series import MAX_ERROR_BARS, error_bars
from fitscope_gui.core.jobs import Jobs
from fitscope_gui.core.theme import faded
from fitscope_gui.plots.layers import NOTHING, Line, Lines, Points, dot_size
from fitscope_gui.plots.plot import Plot


class DataLayers:
    def __init__(self, plot: Plot, jobs: Jobs) -> None:
        self._plot = plot
        self.excluded = Points(plot, 1, lane=jobs.lane())
        self.bars = Lines(plot, 2)
        self.included = Points(plot, 3, lane=jobs.lane())
        for layer in (self.excluded, self.bars, self.included):
            layer.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)

    def show(self, dataset: Dataset) -> None:
        plot, colours = self._plot, self._plot.colours
        x, y = (NOTHING, NOTHING) if dataset.y_values is None else (dataset.x_values, dataset.y_values)
        size, out = dot_size(len(x)), np.flatnonzero(dataset.excluded[: len(x)])
        self.excluded.show_points(x[out], y[out], colours.faint, size - 1, hollow=True)
        shown = np.where(dataset.excluded, np.nan, y) if len(out) else y
        self.included.show_points(x, shown, faded(colours.data, 0.8), size)
        has_bars = 0 < len(x) <= MAX_ERROR_BARS
        bars = error_bars(dataset, plot.view.log_x, plot.view.log_y) if has_bars else []
        self.bars.show_lines(Line(*bar, faded(colours.data, 0.35), 1.0) for bar in bars)
        plot.y_axis.set_title(dataset.y_title)
        plot.x_axis.set_column(dataset.column_of("x"))

    def spans(self, dataset: Dataset) -> tuple[Span, Span]:
        """The view that shows all of the data."""
        if dataset.y_values is None:
            return (0.0, 1.0), (0.0, 1.0)
        view = self._plot.view
        tips = [bar.y for bar in self.bars.lines if not view.log_y]
        return extent([dataset.x_values], view.log_x, 0.03), extent(
            [dataset.y_values, *tips], view.log_y, 0.08
        )
