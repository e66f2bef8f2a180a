"""The strip of residuals under the main plot."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from fitscope.arrays import Array
from fitscope.drawing import extent, steadied
from fitscope.progress import Progress
from fitscope.project.series import residual_points
from fitscope_gui.core.jobs import Jobs
from fitscope_gui.core.theme import faded
from fitscope_gui.plots.layers import Line, Lines, Points, dot_size
from fitscope_gui.plots.plot import Plot
from fitscope_gui.run.frame import Frame, Track
from fitscope_gui.run.preview import Preview
from fitscope_gui.run.runner import Runner

_LIVE_DOTS, _DOTS_AT_ONCE = 400, 4_000

Series = list[tuple[Array, Array]]


def _reach(series: Series) -> float:
    low, high = extent([y for _, y in series], margin=0.12)
    return max(-low, high)


def _all_residuals(tracks: Sequence[Track], progress: Progress) -> tuple[Series, float]:
    series = []
    for track in tracks:
        progress(0.0)
        series.append(residual_points(track.setup.dataset, track.step))
    return series, _reach(series)


class ResidualPlot(Plot):
    def __init__(self, jobs: Jobs, runner: Runner, preview: Preview) -> None:
        super().__init__(y_title="Residual")
        self._jobs, self._lane, self._preview = jobs, jobs.lane(), preview
        self._frame = Frame()
        self._drawn: list[object] = []
        self._zero = Lines(self)
        self.layers: list[Points] = []
        self.box.setMouseEnabled(x=True, y=False)
        runner.shown_aside.connect(self._on_frame)
        preview.changed.connect(self.redraw)
        self.view_changed.connect(self._draw_zero)

    def _draw_zero(self) -> None:
        self._zero.show_lines([Line(self.view.grid(2), np.zeros(2), self.colours.faint, 1.0)])

    def _on_frame(self, frame: Frame) -> None:
        self._frame = frame
        if not frame.is_live or [track.step for track in frame.tracks] != self._drawn:
            self.redraw()

    def redraw(self) -> None:
        frame, start = self._frame, self._preview.track
        tracks = frame.tracks or ((start,) if start else ())
        self._drawn = [track.step for track in tracks]
        self._lane.cancel()
        is_weighted = bool(tracks) and tracks[0].step.problem.sigma is not None
        self.y_axis.set_title("Resid./σ" if is_weighted else "Residual")
        most = (_LIVE_DOTS if frame.is_live else _DOTS_AT_ONCE) // (len(tracks) or 1)
        series = [residual_points(track.setup.dataset, track.step, most) for track in tracks]
        self._show(series, _reach(series))
        if frame.tracks and not frame.is_live and tracks[0].step.problem.n_points > most:
            self._lane.start(partial(_all_residuals, tracks), lambda found: self._show(*found))

    def _show(self, series: Series, reach: float) -> None:
        while len(self.layers) < len(series):
            self.layers.append(Points(self, 9 - len(self.layers), lane=self._jobs.lane()))
        span = steadied(self.view.y, (-reach, reach), 0.1) if self._frame.is_live else (-reach, reach)
        for layer in self.layers[len(series) :]:
            layer.show_points()
        for index, (x, y) in enumerate(series):
            colour = faded(self.colours.of_series(index), 0.8 if self._frame.tracks else 0.35)
            self.layers[index].show_points(x, y, colour, min(5.0, dot_size(len(x))))
        self.set_view(self.view.x, span)
