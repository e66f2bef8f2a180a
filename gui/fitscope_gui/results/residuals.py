"""The Residuals tab: whether the residuals look like normal noise."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from fitscope.inference.distribution import Histogram, QuantilePlot, histogram, quantile_plot
from fitscope.result import Result
from fitscope_gui.results.charts import HistogramChart, QuantileChart
from fitscope_gui.widgets.basic import label, row, tooltip
from fitscope_gui.workspace import Workspace


class ResidualsTab(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._session, self._lane = workspace.session, workspace.jobs.lane()
        self._result: Result | None = None
        self.histogram, self.quantiles = (
            HistogramChart("Residual", "Points"),
            QuantileChart("Normal quantile", "Residual"),
        )
        self.histogram.setToolTip(tooltip("The residuals, and the bell that normal noise would fill."))
        self.quantiles.setToolTip(tooltip("Normal noise follows the line. Outliers leave it at the ends."))
        self._empty = label("Fit to see how the residuals are distributed.", "muted", wrap=True)
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(row(self._empty, self.histogram, self.quantiles, spacing=0))
        self._show(None)
        self._session.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        result = self._session.document.result
        if result is self._result or not self.isVisible():
            return
        self._result = result
        self._lane.cancel()
        self._show(None)
        if result:
            title = "Residual" if result.problem.sigma is None else "Resid./σ"
            self.histogram.x_axis.set_title(title)
            self.quantiles.y_axis.set_title(title)
            self._lane.start(lambda _: _charts(result), self._show)

    def _show(self, charts: tuple[Histogram, QuantilePlot] | None) -> None:
        self._empty.setVisible(self._result is None)
        for chart in (self.histogram, self.quantiles):
            chart.setVisible(self._result is not None)
        self.histogram.show_histogram(charts[0] if charts else None)
        self.quantiles.show_quantiles(charts[1] if charts else None)


def _charts(result: Result) -> tuple[Histogram, QuantilePlot]:
    return histogram(result.standardized_residuals), quantile_plot(result.standardized_residuals)
