"""Reads a curve both ways: y at a given x, and x at a given y, as unknowns are read off a standard curve.

The interval of x holds every neighbouring x whose band contains y. For a line that is Fieller's interval. It
is lopsided where the curve bends, and open where the curve levels off.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fitscope.arrays import Array, Indices, Mask
from fitscope.errors import InputError
from fitscope.inference.bands import Band, band_at
from fitscope.inference.rounding import rounded, span
from fitscope.problem.inputs import as_array, as_count
from fitscope.progress import Progress
lazy from fitscope.result import Result

MAX_READINGS = 10_000
MAX_SOLUTIONS = 20
EXTRAPOLATED = "extrapolated"


@dataclass(frozen=True)
class Reading:
    given: float
    value: float
    """NaN where there is none."""
    low: float
    high: float
    note: str = ""

    @property
    def text(self) -> str:
        nearer = min(self.high - self.value, self.value - self.low)
        if math.isinf(self.high - self.low):
            nearer = min(nearer, abs(self.value))
        return "none" if math.isnan(self.value) else rounded(self.value, nearer / 2)

    @property
    def interval_text(self) -> str:
        return "" if math.isnan(self.value) else span(self.value, self.low, self.high)


class _Crossing(NamedTuple):
    """Three brackets, for the solution and the two ends of its interval. Each starts on the inner side."""

    query: int
    solution: tuple[float, float]
    low: tuple[float, float]
    high: tuple[float, float]


class _Solution(NamedTuple):
    x: float
    low: float
    high: float
    is_root: bool
    """False at a pole or a jump, where the curve passes y without taking it."""


def read_y(result: Result, xs: ArrayLike, level: float, replicates: int) -> list[Reading]:
    name, data = _only_predictor(result)
    given = _queries("x", xs)
    band = band_at(result, {name: given}, level, as_count("replicates", replicates))
    outside = np.where((given < data.min()) | (given > data.max()), EXTRAPOLATED, "")
    notes = np.where(np.isnan(band.y), "the model is undefined here", outside)
    return [
        Reading(*row)
        for row in zip(*(c.tolist() for c in (given, band.y, band.low, band.high, notes)), strict=True)
    ]


@np.errstate(all="ignore")
def read_x(result: Result, ys: ArrayLike, level: float, replicates: int, progress: Progress) -> list[Reading]:
    """A reading for every solution within the data's range; failing that, for the nearest on either side."""
    name, data = _only_predictor(result)
    given, replicates = _queries("y", ys), as_count("replicates", replicates)
    first, last = float(data.min()), float(data.max())

    def band(x: Array) -> Band:
        return band_at(result, {name: x}, level, replicates)

    def curve(x: Array) -> Array:
        return result.problem.curve.at(result.values, {name: x})

    grid = _grid(data, curve)
    on_grid, crossings = band(grid), list[_Crossing]()
    for query, y in enumerate(given):
        progress(0.5 * query / len(given))
        crossings += _crossings(query, y, grid, on_grid, (first, last))
    found: list[list[_Solution]] = [[] for _ in given]
    for crossing, solution in zip(crossings, _refine(crossings, given, curve, band, progress), strict=True):
        found[crossing.query].append(solution)
    return [r for y, each in zip(given.tolist(), found, strict=True) for r in _readings(y, each, first, last)]


def _only_predictor(result: Result) -> tuple[str, Array]:
    if len(result.problem.variables) > 1:
        raise InputError("Reading off the curve needs a model with one predictor, but this one has several.")
    return next(iter(result.problem.variables.items()))


def _queries(name: str, values: ArrayLike) -> Array:
    given = as_array(name, values).ravel()
    if len(given) > MAX_READINGS:
        raise InputError(f"There are {len(given):,} values of {name} to read; the limit is {MAX_READINGS:,}.")
    if not np.isfinite(given).all():
        raise InputError(f"Each {name} to read off the curve must be a finite number.")
    return given


def _grid(data: Array, curve: Callable[[Array], Array]) -> Array:
    """Dense across the data, ever sparser beyond it, and closing in on zero and on every turning point."""
    first, last = data.min(), data.max()
    reach = ((last - first) or abs(last) or 1.0) * np.geomspace(1e-4, 1e8, 600)
    small = (np.abs(data).max() or 1.0) * np.geomspace(1e-30, 1.0, 300)
    among = np.quantile(data[:: 1 + len(data) // 100_000], np.linspace(0, 1, 1001))
    grid = np.unique(
        np.concatenate(
            [np.linspace(first, last, 2001), among, first - reach, last + reach, small, [0.0], -small]
        )
    )
    for _ in range(4):
        rise = np.sign(np.diff(curve(grid)))
        turns = np.flatnonzero(rise[:-1] * rise[1:] < 0)
        turns = turns[(grid[turns + 2] >= first) & (grid[turns] <= last)][:100]
        grid = np.union1d(grid, np.linspace(grid[turns], grid[turns + 2], 18))
    return grid


def _brackets(side: Array) -> tuple[Indices, Indices]:
    """The grid points on either hand of each place where the curve, above or below y by `side`, meets it."""
    off = np.flatnonzero(side != 0)
    flips = side[off[:-1]] * side[off[1:]] < 0
    # A touch counts, also at the edge of the domain. Coming to rest on y, as at an asymptote, does not.
    before, after = side[:-2], side[2:]
    touches = np.flatnonzero((side[1:-1] == 0) & (before != 0) & (after != 0) & (before != -after)) + 1
    return np.append(off[:-1][flips], touches), np.append(off[1:][flips], touches)


def _crossings(query: int, y: float, grid: Array, band: Band, data: tuple[float, float]) -> list[_Crossing]:
    lefts, rights = _brackets(np.sign(band.y - y))
    below, above = data[0] - grid[rights], grid[lefts] - data[1]
    away = np.maximum(below, above).clip(0.0)
    nearest = np.lexsort((lefts, away))[: 3 * MAX_SOLUTIONS]
    outside = np.flatnonzero(~((band.low <= y) & (y <= band.high)))
    crossings = []
    for left, right in zip(lefts[nearest], rights[nearest], strict=True):
        below, above = np.searchsorted(outside, left, "right") - 1, np.searchsorted(outside, right)
        low = (-math.inf,) * 2 if below < 0 else (grid[outside[below] + 1], grid[outside[below]])
        high = (math.inf,) * 2 if above == len(outside) else (grid[outside[above] - 1], grid[outside[above]])
        crossings.append(_Crossing(query, (grid[left], grid[right]), low, high))
    return crossings


def _refine(
    crossings: list[_Crossing],
    given: Array,
    curve: Callable[[Array], Array],
    band: Callable[[Array], Band],
    progress: Progress,
) -> list[_Solution]:
    if not crossings:
        return []
    y = given[[crossing.query for crossing in crossings]]
    solution, low, high = np.array([crossing[1:] for crossing in crossings]).transpose(1, 2, 0)
    before, after = curve(solution) - y
    x = _bisect(lambda x: np.sign(curve(x) - y) == np.sign(before), solution[0], solution[1], 52, progress)
    beside = np.maximum(abs(before), abs(after))
    size = np.maximum(abs(y), beside)
    is_root = np.abs(curve(x) - y) <= 1e-6 * size

    def contains(x: Array) -> Mask:
        there = band(x)
        return (there.low <= y) & (y <= there.high)

    inner = np.array([np.minimum(low[0], x), np.maximum(high[0], x)])
    lows, highs = _bisect(contains, inner, np.array([low[1], high[1]]), 30, progress)
    return list(map(_Solution, x.tolist(), lows.tolist(), highs.tolist(), is_root.tolist()))


def _bisect(
    holds: Callable[[Array], Mask], inner: Array, outer: Array, halvings: int, progress: Progress
) -> Array:
    """The last point from `inner` towards `outer` at which `holds` is still true."""
    for _ in range(halvings):
        progress(0.5)
        middle = (inner + outer) / 2
        inside = holds(middle)
        inner, outer = np.where(inside, middle, inner), np.where(inside, outer, middle)
    return inner


def _readings(y: float, found: list[_Solution], first: float, last: float) -> list[Reading]:
    found, slack = sorted(found), 1e-9 * (last - first)
    within = [s for s in found if s.is_root and first - slack <= s.x <= last + slack]
    # What lies beyond a pole is another branch, and no continuation of the fitted curve.
    nearest = [s for s in found if s.x < first][-1:] + [s for s in found if s.x > last][:1]
    chosen = within or [s for s in nearest if s.is_root]
    if not chosen:
        return [Reading(y, math.nan, math.nan, math.nan, "the curve never reaches this y")]
    count = f"more than {MAX_SOLUTIONS}" if len(chosen) > MAX_SOLUTIONS else len(chosen)
    notes = [EXTRAPOLATED] * (not within) + [f"one of {count} solutions"] * (len(chosen) > 1)
    return [Reading(y, s.x, s.low, s.high, ", ".join(notes)) for s in chosen[:MAX_SOLUTIONS]]
