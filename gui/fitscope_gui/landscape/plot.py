"""The landscape's plot: a contour map over two parameters, or the loss along one."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QMouseEvent

from fitscope.arrays import Array
from fitscope.drawing import extent, from_axis
from fitscope.history import Trace
from fitscope.landscape import Chart, Frame
from fitscope_gui.core.theme import faded
from fitscope_gui.landscape.layers import Ground, Marker, Markers, visible_moves
from fitscope_gui.plots.layers import Line, Lines
from fitscope_gui.plots.plot import Plot
from fitscope_gui.run.frame import Track


class LandscapePlot(Plot):
    hovered = Signal(object)
    """The place under the pointer, one value for each of the frame's names; or None."""

    def __init__(self, *, is_large: bool) -> None:
        super().__init__()
        self._is_large = is_large
        if not is_large:
            self.y_axis.setWidth(None)
            self.centralLayout.setContentsMargins(2, 2, 8, 0)
        self.setAccessibleName("Loss landscape")
        self.box.setCursor(Qt.CursorShape.CrossCursor)
        self.frame: Frame | None = None
        self.chart: Chart | None = None
        self._tracks: Mapping[int, Track] = {}
        self._ground, self._profile, self.paths = Ground(self), Lines(self, 2), Lines(self, 10)
        self.minima, self.heads = Markers(self, 11), Markers(self, 12)
        self.view_changed.connect(self._draw_tracks)

    def show_frame(self, frame: Frame | None, *, move: bool) -> None:
        """The old chart stays in place until the next, unless it spans other parameters."""
        old, self.frame = self.frame, frame
        if not (old and frame and old.names == frame.names):
            self.show_chart(None)
        if frame:
            is_map = len(frame.names) == 2
            self.set_log(False, not is_map)
            self.box.setMouseEnabled(y=is_map)
            if self._is_large:
                self.x_axis.set_title(frame.names[0])
                self.y_axis.set_title(frame.names[1] if is_map else "Loss")
            if move:
                self.set_view(frame.spans[0], frame.spans[1] if is_map else self.view.y)
        self._draw_tracks()

    def frame_in_view(self) -> Frame | None:
        return self.frame and Frame(self.frame.names, (self.view.x, self.view.y)[: len(self.frame.names)])

    def show_chart(self, chart: Chart | None) -> None:
        self.chart = chart
        if chart and len(chart.frame.names) == 1:
            lows = [m.loss for m in chart.minima if chart.frame.holds(m.params)]
            self.set_view(self.view.x, extent([chart.loss, np.array(lows)], log=True, margin=0.12))
        self.redraw()

    def show_tracks(self, tracks: Mapping[int, Track]) -> None:
        self._tracks = tracks
        self._draw_tracks()

    def redraw(self) -> None:
        chart, ink = self.chart, self.colours.text
        profile, minima = [], []
        if chart:
            names = chart.frame.names
            if len(names) == 1:
                profile = [Line(chart.grid.axes[0], chart.loss, self.colours.data, 1.5)]
            for each in chart.minima:
                height = each.params[names[1]] if len(names) == 2 else self._on_axis(each.loss)
                minima.append(Marker(each.params[names[0]], height, "best" if each.is_best else "local", ink))
        self._ground.show_chart(None if profile else chart)
        self._profile.show_lines(profile)
        self.minima.show_markers(minima)
        self._draw_tracks()

    def _on_axis(self, value: float) -> float:
        """A position on the y axis. A loss of zero rests on the foot of a logarithmic one."""
        return float(np.log10(value) if value > 0 else self.view.y[0]) if self.view.log_y else value

    def _path(self, trace: Trace, names: tuple[str, ...]) -> tuple[Array, Array]:
        x, *rest = (trace.params[:, trace.names.index(name)] for name in names)
        return visible_moves(self, x, rest[0]) if rest else (x, trace.losses)

    def _draw_tracks(self) -> None:
        halos, lines, starts, heads = [], [], [], []
        names = self.frame.names if self.frame else ()
        for index, track in reversed(list(self._tracks.items())):
            if names and set(names) <= set(track.trace.names):
                colour, (x, y) = self.colours.of_series(index), self._path(track.trace, names)
                if len(x) < 200:
                    halos.append(Line(x, y, faded(self.colours.card, 0.7), 3.6))
                lines.append(Line(x, y, colour, 1.8 if len(x) < 400 else 1.0))
                starts.append(Marker(x[0], self._on_axis(y[0]), "start", colour))
                heads.append(Marker(x[-1], self._on_axis(y[-1]), "head", colour))
        self.paths.show_lines(halos + lines)
        self.heads.show_markers([m for m in starts + heads if np.isfinite([m.x, m.y]).all()])

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        point = self.mapToScene(event.position().toPoint())
        at = self.box.mapSceneToView(point)
        is_over = self.box.sceneBoundingRect().contains(point)
        self.hovered.emit(self.place(at.x(), float(from_axis(at.y(), self.view.log_y))) if is_over else None)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.hovered.emit(None)

    def place(self, x: float, y: float) -> tuple[float, ...] | None:
        """A point of the plot as values of the chart's parameters, if the chart reaches there."""
        if self.chart is None:
            return None
        place = dict(zip(self.chart.frame.names, (x, y), strict=False))
        return tuple(place.values()) if self.chart.frame.holds(place) else None
