"""The main plot: the data, and the curve of each entrant as it converges."""

from collections import deque
from time import perf_counter

from PySide6.QtCore import Signal

from fitscope.arrays import Array
from fitscope.drawing import eased
from fitscope.project.document import Document
from fitscope.project.series import MAX_PREDICTED, curve_at, fitted_points, follows_x
from fitscope.step import Step
from fitscope_gui.core.jobs import Jobs
from fitscope_gui.core.session import Session
from fitscope_gui.core.theme import faded
from fitscope_gui.plots.data_layers import DataLayers
from fitscope_gui.plots.layers import NOTHING, Line, Lines, Points, dot_size
from fitscope_gui.plots.plot import Plot
from fitscope_gui.run.frame import Frame, Track
from fitscope_gui.run.preview import Preview
from fitscope_gui.run.runner import Runner

_LIVE_POINTS, _RESTING_POINTS, _FAINT_POINTS = 320, 2_000, 160
_TRAIL_LENGTH, _TRAIL_SECONDS = 4, 0.12
_MAX_CANDIDATES = 14
_EASING = 0.3
"""How much of the way to its newest step a curve moves in one frame."""


class FitPlot(Plot):
    rested = Signal()
    """The view, the theme or the resting frame changed. Overlays redraw on this, and hide in a run."""

    def __init__(self, session: Session, jobs: Jobs, runner: Runner, preview: Preview) -> None:
        super().__init__()
        self._session, self._preview = session, preview
        self.frame = Frame()
        self.data = DataLayers(self, jobs)
        self._selected = Points(self, 4, lane=jobs.lane())
        self._faint, self.preview_line, self.curves = Lines(self, 5), Lines(self, 6), Lines(self, 10)
        self._predicted: list[Points] = []
        self._eased: dict[int, Array] = {}
        self._trail: deque[Array] = deque(maxlen=_TRAIL_LENGTH)
        self._faint_step: Step | None = None
        self._trail_time = 0.0
        self._start_was_edited = False
        self.x_axis.setStyle(showValues=False)
        self.x_axis.setHeight(2)
        session.changed.connect(self._on_document)
        session.selection_changed.connect(self._draw_selection)
        runner.shown.connect(self._on_frame)
        preview.changed.connect(self._draw_preview)
        self.view_changed.connect(self._on_view)

    def show_all(self) -> None:
        self.set_view(*self.data.spans(self._session.setup.dataset))

    def redraw(self) -> None:
        self.data.show(self._session.setup.dataset)
        self._draw_selection()
        self._on_view()

    def _on_document(self, old: Document, new: Document) -> None:
        before, dataset = old.setup.dataset, new.setup.dataset
        if new.setup is not old.setup or new.fits is not old.fits:
            self._start_was_edited = new.fits is old.fits
        is_rescaled = (old.view.log_x, old.view.log_y) != (new.view.log_x, new.view.log_y)
        if dataset is not before or is_rescaled:
            self.set_log(new.view.log_x, new.view.log_y)
            self.data.show(dataset)
            self._draw_selection()
            if (
                is_rescaled
                or dataset.table is not before.table
                or (dataset.x, dataset.y) != (before.x, before.y)
            ):
                self.show_all()
        self._draw_preview()

    def _on_view(self) -> None:
        self._eased.clear()
        self._trail.clear()
        self._faint_step = None
        self._draw_preview()
        self._draw_frame()

    def _on_frame(self, frame: Frame) -> None:
        was, self.frame = self.frame, frame
        self._draw_frame()
        if (was.is_live, bool(was.tracks)) != (frame.is_live, bool(frame.tracks)):
            self._draw_preview()
            if frame.is_live:
                self.rested.emit()

    def _draw_selection(self) -> None:
        dataset, rows = self._session.setup.dataset, self._session.selection
        if dataset.y_values is None or not len(rows):
            self._selected.show_points()
        else:
            size = dot_size(dataset.table.n_rows) + 4
            colour = self.colours.of_series(1)
            is_block = rows[-1] - rows[0] == len(rows) - 1  # which need not be copied
            chosen = slice(rows[0], rows[-1] + 1) if is_block else rows
            self._selected.show_points(
                dataset.x_values[chosen], dataset.y_values[chosen], colour, size, hollow=True
            )

    def _draw_preview(self) -> None:
        track, frame = self._preview.track, self.frame
        is_wanted = not frame.is_live and (self._start_was_edited or not frame.tracks)
        lines = []
        if track and is_wanted and follows_x(track.setup.dataset, track.step):
            x = self.view.grid(600)
            lines.append(Line(x, curve_at(track.step, x), faded(self.colours.accent, 0.7), 1.6, dashed=True))
        self.preview_line.show_lines(lines)
        if not frame.tracks:
            self._draw_predicted([track] if track else [])

    def _draw_frame(self) -> None:
        frame = self.frame
        if not frame.is_live:
            self._eased.clear()
            self._trail.clear()
        x = self.view.grid(
            _LIVE_POINTS if frame.is_live else _RESTING_POINTS // min(len(frame.tracks) or 1, 3)
        )
        lines = []
        for index, track in enumerate(frame.tracks):
            if follows_x(track.setup.dataset, track.step):
                y = self._eased[index] = eased(self._eased.get(index), curve_at(track.step, x), _EASING)
                lines.append(Line(x, y, self.colours.of_series(index), 2.0 if index else 2.4))
        self.curves.show_lines(reversed(lines))
        self._draw_faint(frame.tracks[0].step if len(frame.tracks) == len(lines) == 1 else None)
        if frame.tracks:
            self._draw_predicted(list(frame.tracks))
        if not frame.is_live:
            self.rested.emit()

    def _draw_faint(self, step: Step | None) -> None:
        """The search's other candidates, or else a fading trail of where the curve has been."""
        has_candidates = step is not None and step.candidates is not None and len(step.candidates) > 0
        is_too_soon = (
            not has_candidates and self._trail and perf_counter() - self._trail_time < _TRAIL_SECONDS
        )
        if step is not None and self.frame.is_live and (step is self._faint_step or is_too_soon):
            return
        self._faint_step, lines = step, []
        x, accent = self.view.grid(_FAINT_POINTS), self.colours.accent
        if step and step.candidates is not None and has_candidates:
            curves = curve_at(step, x, step.candidates[:_MAX_CANDIDATES])
            lines = [Line(x, y, faded(accent, 0.28), 1.0) for y in curves]
        elif step and self.frame.is_live:
            self._trail.append(curve_at(step, x))
            self._trail_time = perf_counter()
            lines = [Line(x, y, faded(accent, 0.09 * (age + 1)), 1.0) for age, y in enumerate(self._trail)]
        self._faint.show_lines(lines)

    def _draw_predicted(self, tracks: list[Track]) -> None:
        """A model of several predictors has no curve against x, so its value at each point is a ring."""
        self._predicted += [Points(self, 9) for _ in range(len(tracks) - len(self._predicted))]
        for index, layer in enumerate(self._predicted):
            x = y = NOTHING
            if index < len(tracks) and not follows_x(tracks[index].setup.dataset, tracks[index].step):
                x, y = fitted_points(tracks[index].setup.dataset, tracks[index].step, MAX_PREDICTED)
            layer.show_points(x, y, self.colours.of_series(index), dot_size(len(x)) + 2, hollow=True)
