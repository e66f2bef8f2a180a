"""What a figure shows, as plain data. The window's painter turns it into pixels or vectors."""

from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from fitscope.arrays import Array
from fitscope.drawing import Span, Viewport, extent, from_axis, to_axis
from fitscope.export.subject import Subject
from fitscope.project.document import Fit
from fitscope.project.figure_style import LegendPlace
from fitscope.project.names import entrant_names
from fitscope.project.series import (
    MAX_ERROR_BARS,
    MAX_PREDICTED,
    curve_at,
    error_bars,
    fitted_points,
    follows_x,
    residual_points,
)
from fitscope.step import Step

_CURVE_POINTS, _BAND_POINTS = 2_000, 500
_MAX_NAMED_COMPONENTS = 8


class Mark(Enum):
    BAND = auto()
    THIN = auto()
    DOTS = auto()
    RINGS = auto()
    DASHED = auto()
    LINE = auto()


@dataclass(frozen=True, eq=False)
class Series:
    mark: Mark
    x: Array
    y: Array
    """For a band, two rows: its lower and upper edge."""
    name: str = ""
    hue: int | None = None
    """A place among the series colours, or None for the colour of the data."""
    opacity: float = 1.0


@dataclass(frozen=True)
class Scale:
    title: str
    span: Span
    log: bool = False
    whole_numbers: bool = False
    drawn: Span | None = None
    """The part of the span over which curves are drawn, if not all of it."""


@dataclass(frozen=True)
class Panel:
    x: Scale
    y: Scale
    series: tuple[Series, ...]

    def view(self, width: float, height: float) -> Viewport:
        return Viewport(self.x.span, self.y.span, width, height, self.x.log, self.y.log)


@dataclass(frozen=True)
class Picture:
    """Its texts are the automatic ones. The figure's style says how the user words them."""

    main: Panel
    below: Panel | None = None
    heading: str = ""
    remarks: tuple[str, ...] = ()
    """Further lines of the legend."""

    @property
    def texts(self) -> list[str]:
        titles = [self.main.x.title, self.main.y.title, *([self.below.y.title] if self.below else [])]
        return list(dict.fromkeys(filter(None, [*titles, *(series.name for series in self.main.series)])))


def picture_of(subject: Subject) -> Picture:
    style, main = subject.document.figure, data_panel(subject)
    fits, names = subject.document.fits, names_of(subject.document.fits)
    curves = [curve_of(subject, main.x, fit.result.step, hue, names[hue]) for hue, fit in enumerate(fits)]
    extras = _extras(subject, main.x) if follows_x(subject.dataset, subject.result.step) else []
    main = _making_room(replace(main, series=(*main.series, *curves, *extras)), subject)
    estimates = subject.summary.parameters + subject.summary.derived if style.parameters else ()
    below = _residual_panel(subject, main.x) if style.residuals else None
    return Picture(main, below, remarks=tuple(f"{each.name} = {each.text}" for each in estimates))


def data_panel(subject: Subject) -> Panel:
    dataset, view, style = subject.dataset, subject.document.view, subject.document.figure
    assert dataset.y_values is not None
    x, y, out = dataset.x_values, dataset.y_values, dataset.excluded
    bars = error_bars(dataset, view.log_x, view.log_y) if len(x) <= MAX_ERROR_BARS else []
    series = [Series(Mark.THIN, *bar, opacity=0.55) for bar in bars]
    series.append(Series(Mark.DOTS, x[subject.rows], y[subject.rows], "Data"))
    if style.excluded and out.any():
        series.append(Series(Mark.RINGS, x[out], y[out], "Excluded", opacity=0.45))
    # On a logarithmic axis a bar may reach down without end.
    across = extent([s.x for s in series if s.mark is not Mark.THIN or not view.log_x], view.log_x, 0.03)
    up = extent([s.y for s in series if s.mark is not Mark.THIN or not view.log_y], view.log_y, 0.06)
    drawn: Span | None = extent([s.x for s in series if s.mark is not Mark.THIN], view.log_x, 0.0)
    if style.zoomed and subject.zoom:
        across, up, drawn = subject.zoom.x, subject.zoom.y, None
    return Panel(
        Scale(dataset.x_title, across, view.log_x, drawn=drawn),
        Scale(dataset.y_title, up, view.log_y),
        (*series,),
    )


def names_of(fits: tuple[Fit, ...]) -> list[str]:
    """A fit that is not good says so."""
    names = entrant_names([fit.setup for fit in fits]) if fits[1:] else ["Fit"]
    verdicts = (fit.result.verdict for fit in fits)
    return [
        name + f" ({v.replace('-', ' ')})" * (not v.is_good) for name, v in zip(names, verdicts, strict=True)
    ]


def curve_of(subject: Subject, scale: Scale, step: Step, hue: int, name: str) -> Series:
    """A model of several predictors has no curve against x, so its value at each point is a ring."""
    if not follows_x(subject.dataset, step):
        return Series(Mark.RINGS, *fitted_points(subject.dataset, step, MAX_PREDICTED), name, hue)
    x = _grid(scale, _CURVE_POINTS)
    return Series(Mark.LINE, x, curve_at(step, x), name, hue)


def _grid(scale: Scale, count: int) -> Array:
    return from_axis(np.linspace(*(scale.drawn or scale.span), count), scale.log)


def _extras(subject: Subject, scale: Scale) -> list[Series]:
    analysis, result, x = subject.document.analysis, subject.result, _grid(scale, _BAND_POINTS)
    extras = []
    for kind, is_on in (("confidence", analysis.confidence_band), ("prediction", analysis.prediction_band)):
        if is_on:
            at = dict.fromkeys(result.problem.variables, x)
            band = result.band(at, level=analysis.level, prediction=kind == "prediction")
            name, opacity = f"{100 * analysis.level:g}% {kind}", 0.1 if kind == "prediction" else 0.25
            extras.append(Series(Mark.BAND, x, np.stack([band.low, band.high]), name, 0, opacity))
    if subject.document.figure.components and len(parts := subject.components) > 1:
        x = _grid(scale, _CURVE_POINTS)
        for hue, part in enumerate(parts, len(subject.document.fits)):
            name = part.name * (len(parts) <= _MAX_NAMED_COMPONENTS)
            extras.append(Series(Mark.DASHED, x, part.predict(x), name, hue))
    return extras


def _making_room(panel: Panel, subject: Subject) -> Panel:
    """With the y axis stretched to the bands and components, though not after a pole or a runaway band."""
    if subject.document.figure.zoomed and subject.zoom:
        return panel
    low, high = panel.y.span
    spans = [
        extent([s.y], panel.y.log, 0.03) for s in panel.series if s.hue is not None and np.isfinite(s.y).any()
    ]
    reach = (high - low) * (0.1 if panel.y.log else 0.5)
    bottom = min([low, *(span[0] for span in spans if span[0] > low - reach)])
    top = max([high, *(span[1] for span in spans if span[1] < high + reach)])
    return replace(panel, y=replace(panel.y, span=(bottom, top)))


def _residual_panel(subject: Subject, across: Scale) -> Panel:
    fits = subject.document.fits
    dots = [
        Series(Mark.DOTS, *residual_points(subject.dataset, fit.result.step), hue=hue if fits[1:] else None)
        for hue, fit in enumerate(fits)
    ]
    low, high = extent([series.y for series in dots], margin=0.12)
    title = "Residual" if subject.result.problem.sigma is None else "Residual / σ"
    zero = Series(Mark.DASHED, from_axis(across.span, across.log), np.zeros(2), hue=None if fits[1:] else 0)
    return Panel(across, Scale(title, (min(low, -high), max(high, -low))), (*dots, zero))


def place_legend(panel: Panel, width: float, height: float, most_stretch: float) -> tuple[LegendPlace, Panel]:
    """The best place for a legend of these fractions of the panel, and the panel stretched to clear it."""
    view, stretches = panel.view(1.0, 1.0), {}
    places = [view.pixels(to_axis(s.x, view.log_x), to_axis(s.y, view.log_y)) for s in panel.series]
    for corner in (
        LegendPlace.TOP_RIGHT,
        LegendPlace.TOP_LEFT,
        LegendPlace.BOTTOM_RIGHT,
        LegendPlace.BOTTOM_LEFT,
    ):
        clear = 1.0
        for across, down in places:
            beside = across < width if "left" in corner else across > 1 - width
            depth = down if "top" in corner else 1 - down
            clear = min(clear, depth.min(where=beside & (depth >= 0), initial=1.0))
        stretches[corner] = max(1.0, (1 - clear) / max(1 - height, 0.01))
    corner = min(stretches, key=stretches.__getitem__)
    if stretches[corner] > most_stretch:
        return LegendPlace.BESIDE, panel
    low, high = panel.y.span
    more = (high - low) * (stretches[corner] - 1)
    span = (low, high + more) if "top" in corner else (low - more, high)
    return corner, replace(panel, y=replace(panel.y, span=span))
