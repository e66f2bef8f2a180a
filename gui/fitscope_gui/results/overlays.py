"""What a result adds to the main plot: bands, discounted points and readings."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu

from fitscope.drawing import from_axis
from fitscope.inference.summary import Summary
from fitscope.project.series import follows_x
from fitscope.result import Result
from fitscope_gui.core.theme import faded
from fitscope_gui.plots.layers import Band, Line, Lines, Points, dot_size
from fitscope_gui.results.summarizer import Summarizer
from fitscope_gui.shell.shell import insert
from fitscope_gui.widgets.basic import action_button, tooltip
from fitscope_gui.widgets.readout import Readout
from fitscope_gui.workspace import Workspace

_BANDS = {
    "confidence_band": ("&Confidence Band", "Where the true curve lies"),
    "prediction_band": ("&Prediction Band", "Where a new measurement would lie"),
}
_MOST_GUIDES = 30


def add_band_menu(workspace: Workspace) -> None:
    session, shell = workspace.session, workspace.shell
    menu = QMenu("bands", shell, toolTipsVisible=True)

    def add(field: str, text: str, tip: str) -> None:
        def toggle() -> None:
            analysis = replace(session.document.analysis, **{field: action.isChecked()})  # type: ignore[arg-type]
            session.edit(text.replace("&", ""), analysis=analysis)

        action = shell.add_command(field.replace("_", "-"), "View", 150, text, toggle, tip=tip)
        action.setCheckable(True)
        session.changed.connect(lambda _, new: action.setChecked(getattr(new.analysis, field)))
        menu.addAction(action)

    for field, (text, tip) in _BANDS.items():
        add(field, text, tip)
    chip = insert(workspace.stage.strip, 700, action_button(menu, role="chip"))
    chip.setToolTip(tooltip("Confidence and prediction bands"))


def add_key_figures(workspace: Workspace, summarizer: Summarizer) -> None:
    """RSS and R² above the plot, since a long list of parameters pushes the statistics out of sight."""
    readout = insert(workspace.stage.strip, 0, Readout("muted"), stretch=1)
    readout.setAccessibleName("Quality of the fit")

    def show() -> None:
        summary = None if summarizer.is_stale else summarizer.summary
        figures = summary.statistics[:2] if summary else ()
        readout.show_text("     ".join(f"{figure.label} {figure.text}" for figure in figures))
        readout.setToolTip(tooltip("\n".join(f"{figure.label}: {figure.explanation}" for figure in figures)))

    summarizer.changed.connect(show)
    workspace.session.changed.connect(lambda _, new: readout.setVisible(not new.rivals))


class Overlays(QObject):
    def __init__(self, workspace: Workspace, summarizer: Summarizer) -> None:
        super().__init__(workspace.shell)
        self._summarizer, self._plot = summarizer, workspace.stage.plot
        self.prediction, self.confidence = Band(self._plot, 0.4), Band(self._plot, 0.5)
        self.discounted = Points(self._plot, 8, lane=workspace.jobs.lane())
        self.guides, self.readings = Lines(self._plot, 7), Points(self._plot, 12)
        self._plot.rested.connect(self._draw)
        summarizer.changed.connect(self._draw)

    def _draw(self) -> None:
        for band in (self.prediction, self.confidence):
            band.show_band()
        for points in (self.discounted, self.readings):
            points.show_points()
        self.guides.show_lines([])
        result, summary, frame = self._summarizer.result, self._summarizer.summary, self._plot.frame
        if not (result and summary and frame.tracks) or frame.is_live or self._summarizer.is_stale:
            return
        track = frame.tracks[0]
        if track.step.iteration != result.n_steps:
            return
        dataset, rows = track.setup.dataset, self._summarizer.discounted
        if rows is not None and dataset.y_values is not None:
            size, colour = dot_size(dataset.table.n_rows) + 7, self._plot.colours.warn
            self.discounted.show_points(
                dataset.x_values[rows], dataset.y_values[rows], colour, size, hollow=True
            )
        if follows_x(dataset, result.step):
            self._draw_bands(result)
            self._draw_readings(summary)

    def _draw_bands(self, result: Result) -> None:
        analysis, x = self._summarizer.analysis, self._plot.view.grid(600)
        for layer, is_wanted, opacity in (
            (self.prediction, analysis.prediction_band, 0.11),
            (self.confidence, analysis.confidence_band, 0.24),
        ):
            if is_wanted:
                variables = dict.fromkeys(result.problem.variables, x)
                band = result.band(variables, level=analysis.level, prediction=layer is self.prediction)
                layer.show_band(x, band.low, band.high, faded(self._plot.colours.accent, opacity))

    def _draw_readings(self, summary: Summary) -> None:
        places = [(r.given, r.value) for r in summary.y_at_x] + [(r.value, r.given) for r in summary.x_at_y]
        if not places:
            return
        view, colour = self._plot.view, self._plot.colours.of_series(2)
        xs, ys = np.array(places).T
        self.readings.show_points(xs, ys, colour, 9.0)
        if len(places) <= _MOST_GUIDES:
            (left, right), bottom = view.grid(2), from_axis(view.y[0], view.log_y)
            self.guides.show_lines(
                Line(np.array([left, x, x]), np.array([y, y, bottom]), faded(colour, 0.8), 1.0, dashed=True)
                for x, y in places
                if left <= x <= right
            )
