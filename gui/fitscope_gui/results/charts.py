"""Small plots of distributions and profiles."""

import numpy as np

from fitscope.drawing import extent
from fitscope.inference.distribution import Histogram, QuantilePlot
from fitscope.inference.estimates import Estimate
from fitscope.inference.profile import Profile
from fitscope.inference.uncertainty import Interval
from fitscope_gui.core.theme import faded
from fitscope_gui.plots.layers import Band, Line, Lines, Points, dot_size
from fitscope_gui.plots.plot import Plot


class Chart(Plot):
    def __init__(self, x_title: str, y_title: str) -> None:
        super().__init__(x_title, y_title)
        self.area, self.lines, self.dots = Band(self), Lines(self, 5), Points(self, 6)
        self.box.setMouseEnabled(x=False, y=False)
        self.y_axis.setWidth(48)

    def redraw(self) -> None:
        self.area.show_band()
        self.lines.show_lines([])
        self.dots.show_points()

    def _limits(self, interval: Interval) -> list[Line]:
        ends = filter(np.isfinite, interval)
        return [Line(np.full(2, end), np.array(self.view.y), self.colours.of_series(1), 1.6) for end in ends]


class HistogramChart(Chart):
    """With an interval its ends are marked, and without one the normal curve is drawn."""

    histogram: Histogram | None = None
    _interval: Interval | None = None

    def show_histogram(self, histogram: Histogram | None, interval: Interval | None = None) -> None:
        self.histogram, self._interval = histogram, interval
        self.redraw()

    def redraw(self) -> None:
        super().redraw()
        if (histogram := self.histogram) is None:
            return
        self.y_axis.whole_numbers = True
        self.set_view(
            extent([histogram.edges]), (0.0, extent([np.zeros(1), histogram.counts], margin=0.15)[1])
        )
        x, tops = np.repeat(histogram.edges, 2)[1:-1], np.repeat(histogram.counts, 2)
        self.area.show_band(x, np.zeros_like(x), tops, faded(self.colours.accent, 0.45))
        normal = Line(histogram.normal_x, histogram.normal_counts, self.colours.muted, 1.4)
        self.lines.show_lines([normal] if self._interval is None else self._limits(self._interval))


class QuantileChart(Chart):
    quantiles: QuantilePlot | None = None

    def show_quantiles(self, quantiles: QuantilePlot | None) -> None:
        self.quantiles = quantiles
        self.redraw()

    def redraw(self) -> None:
        super().redraw()
        if (plot := self.quantiles) is not None:
            self.set_view(extent([plot.normal]), extent([plot.observed, plot.line], margin=0.08))
            self.lines.show_lines([Line(plot.normal, plot.line, self.colours.muted, 1.4)])
            size = min(5.0, dot_size(len(plot.normal)))
            self.dots.show_points(plot.normal, plot.observed, faded(self.colours.accent, 0.85), size)


class ProfileChart(Chart):
    """The profile, the V that the linear error assumes, and the height at which the interval ends."""

    profile: Profile | None = None
    _estimate: Estimate | None = None

    def show_profile(self, profile: Profile | None, estimate: Estimate | None = None) -> None:
        self.profile, self._estimate = profile, estimate
        self.redraw()

    def redraw(self) -> None:
        super().redraw()
        profile, estimate, colours = self.profile, self._estimate, self.colours
        if profile is None or estimate is None:
            return
        self.set_view(
            extent([profile.window(estimate.error)]), (-0.04 * profile.threshold, 1.4 * profile.threshold)
        )
        top = profile.threshold
        lines = [
            Line(self.view.grid(2), np.full(2, top), colours.faint, 1.0),
            Line(
                np.array([estimate.value + estimate.error * side for side in (-top, 0, top)]),
                np.array([top, 0, top]),
                colours.muted,
                1.2,
                dashed=True,
            ),
            *self._limits(Interval(profile.low, profile.high)),
            Line(profile.values, profile.taus, colours.accent),
        ]
        self.lines.show_lines(lines)
        self.dots.show_points(profile.values, profile.taus, colours.accent, 5.0)
