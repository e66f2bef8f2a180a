"""A grid of the loss, made ready to draw."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
lazy from contourpy import contour_generator

from fitscope.arrays import Array
from fitscope.landscape.frame import Frame
from fitscope.landscape.grid import Grid
from fitscope.landscape.minima import Minimum

CONTOURS = 14
_KNOTS = 25
_TINY = float(np.finfo(np.float64).tiny)


@dataclass(frozen=True, eq=False)
class Chart:
    frame: Frame
    names: tuple[str, ...]
    """Of all the free parameters."""
    grid: Grid
    loss: Array
    """rss/(2n) in each cell; NaN where the model is undefined or a bound is crossed."""
    shade: Array
    """The loss from 0 (lowest) to 1 (highest), spaced so that deep and shallow hollows both show."""
    legend: Array
    """The loss at evenly spaced shades. Empty where the model is undefined all over."""
    contours: Array
    """Rows of (x, y) on lines of equal loss, with a row of NaN between two lines."""
    minima: tuple[Minimum, ...]
    caption: str
    """Says what became of the other parameters, and whether the data was sampled."""

    def loss_at(self, place: Sequence[float]) -> float:
        return float(self.loss[self._cell(place)])

    def start_at(self, place: Sequence[float]) -> dict[str, float]:
        """All the free parameters at this place: the others as held or re-fitted there."""
        others = dict(zip(self.names, self.grid.values[self._cell(place)].tolist(), strict=True))
        return others | dict(zip(self.frame.names, place, strict=True))

    def _cell(self, place: Sequence[float]) -> tuple[int, ...]:
        return tuple(int(np.abs(axis - at).argmin()) for axis, at in zip(self.grid.axes, place, strict=True))


def heights(loss: Array | Sequence[float] | float) -> Array:
    """The decimal logarithm, which is finite for a loss of zero too."""
    positive = np.maximum(loss, _TINY)
    return np.asarray(np.log10(positive))


def shading(loss: Array) -> tuple[Array, Array]:
    """The shades and their legend: a blend of the loss's logarithm and of its rank among the cells."""
    height = heights(loss)
    known = height[np.isfinite(height)]
    if not len(known):
        return height, known
    ranks = np.linspace(0, 1, _KNOTS)
    knots = np.quantile(known, ranks)
    if knots[-1] - knots[0] < 1e-12:
        return height * 0 + 0.5, 10 ** knots[[0, -1]]
    # One cell on an exact fit, or a cliff of overflow, must not use up the scale.
    low, high = np.quantile(known, [0.001, 0.95])
    level = np.clip((knots - low) / (high - low), 0, 1) if high > low else ranks
    shades = (ranks + level) / 2
    return np.interp(height, knots, shades), 10 ** np.interp(ranks, shades, knots)


def contour_lines(grid: Grid, shade: Array) -> Array:
    if shade.ndim == 1:
        return np.empty((0, 2))
    x, y = grid.axes
    tracer = contour_generator(x, y, np.ma.masked_invalid(shade.T), line_type="ChunkCombinedNan")
    gap = np.full((1, 2), np.nan)
    levels = (np.arange(CONTOURS) + 0.5) / CONTOURS
    lines = [np.asarray(line) for level in levels for line in tracer.lines(level)[0] if line is not None]
    return np.concatenate([gap, *(part for line in lines for part in (line, gap))])
