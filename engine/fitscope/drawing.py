"""The arithmetic of showing data: axis scales, ranges, and points too many to draw one by one."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fitscope.arrays import Array
from fitscope.progress import Progress, unwatched

Span = tuple[float, float]

MAX_DOTS = 5_000
_BLOCK = 1 << 15
_FARTHEST = 1e305


def to_axis(values: ArrayLike, log: bool) -> Array:
    """Values as positions on an axis. What a logarithmic axis cannot show becomes NaN."""
    values = np.asarray(values, dtype=np.float64)
    if not log:
        return values
    with np.errstate(all="ignore"):
        return np.log10(np.where(values > 0, values, np.nan))


def from_axis(positions: ArrayLike, log: bool) -> Array:
    with np.errstate(all="ignore"):
        places = np.asarray(positions, dtype=np.float64)
        return np.asarray(10.0**places) if log else places


def extent(columns: Iterable[Array], log: bool = False, margin: float = 0.05) -> Span:
    """The span of axis positions that shows every finite value, with a margin."""
    low, high = math.inf, -math.inf
    for values in filter(np.size, columns):
        ends = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
        if np.isinf(ends).any() or (log and ends[0] <= 0):
            shown = np.isfinite(values) & (values > 0 if log else True)
            ends = values.min(where=shown, initial=math.inf), values.max(where=shown, initial=-math.inf)
        if ends[0] <= ends[1]:
            low, high = min(low, float(ends[0])), max(high, float(ends[1]))
    if low > high:
        return 0.0, 1.0
    low, high = np.clip(to_axis([low, high], log), -_FARTHEST, _FARTHEST).tolist()
    size = max(abs(low), abs(high))
    pad = margin * (high - low) if high - low > 1e-14 * size else 0.5 if log else 0.1 * size or 1.0
    return low - pad, high + pad


def steadied(current: Span, needed: Span, room: float = 0.35) -> Span:
    """`current` while it still suits `needed`, so that a live plot changes its range only in jumps."""
    size = needed[1] - needed[0]
    if current[0] <= needed[0] and needed[1] <= current[1] and current[1] - current[0] < 4 * size:
        return current
    return needed[0] - room * size, needed[1] + room * size


def eased(shown: Array | None, target: Array, fraction: float) -> Array:
    """A curve part of the way from `shown` to `target`, for smooth motion between two steps."""
    if shown is None or shown.shape != target.shape or fraction >= 1:
        return target
    with np.errstate(all="ignore"):
        between = shown + (target - shown) * fraction
    return np.where(np.isfinite(between), between, target)


def divisors(columns: Array) -> Array:
    """What to divide each column by so that all show on one plot: ones, if their sizes are alike."""
    largest = np.abs(columns).max(axis=0)
    if largest.max() / 30 <= largest.min():
        return np.ones(len(largest))
    return np.where(largest > 0, largest, 1.0)


class Cloud(NamedTuple):
    """Points in view: their positions on the axes if they are few, or else the opacity of each cell."""

    x: Array
    y: Array
    opacity: NDArray[np.uint8] | None = None


@dataclass(frozen=True)
class Viewport:
    """What a plot shows: a span of each axis, and its size in pixels."""

    x: Span
    y: Span
    width: float
    height: float
    log_x: bool = False
    log_y: bool = False

    def pixels(self, x: Array, y: Array) -> tuple[Array, Array]:
        """Axis positions as pixels from the top left, kept near enough for Qt to draw."""
        with np.errstate(all="ignore"):
            across = (x - self.x[0]) * (self.width / (self.x[1] - self.x[0]))
            down = (self.y[1] - y) * (self.height / (self.y[1] - self.y[0]))
        return np.minimum(np.maximum(across, -2e4), 2e4), np.minimum(np.maximum(down, -2e4), 2e4)

    def grid(self, count: int) -> Array:
        """Values of x spread evenly across the plot."""
        return from_axis(np.linspace(*self.x, count), self.log_x)

    def segments(self, x: Array, y: Array) -> Array:
        """The visible pieces of a line through axis positions, as rows of x1, y1, x2, y2 in pixels."""
        across, down = self.pixels(x, y)
        pieces = np.array([across[:-1], down[:-1], across[1:], down[1:]]).T
        # A piece with both ends off the plot is unseen, or is the jump across a pole.
        inside, known = (down >= -2) & (down <= self.height + 2), np.isfinite(across + down)
        return pieces.compress((inside[:-1] | inside[1:]) & known[:-1] & known[1:], axis=0)

    def cloud(self, x: Array, y: Array, cell: float = 1.0, progress: Progress = unwatched) -> Cloud:
        """The data points in view. Each is counted, so a lone outlier among millions still shows."""
        columns, rows = max(1, int(self.width / cell)), max(1, int(self.height / cell))
        counts = np.zeros(rows * columns, dtype=np.int32)
        few: list[Array] = [np.empty((2, 0))]
        total = 0
        for first in range(0, len(x), _BLOCK):
            progress(first / len(x))
            block = slice(first, first + _BLOCK)
            u, v = to_axis(x[block], self.log_x), to_axis(y[block], self.log_y)
            seen = (u > self.x[0]) & (u < self.x[1]) & (v > self.y[0]) & (v < self.y[1])
            u, v = u[seen], v[seen]
            total += len(u)
            if total <= MAX_DOTS:
                few.append(np.stack([u, v]))
            if len(x) > MAX_DOTS:
                across, down = self.pixels(u, v)
                row = np.minimum(down * (rows / self.height), rows - 1).astype(np.intp)
                column = np.minimum(across * (columns / self.width), columns - 1).astype(np.intp)
                np.add.at(counts, row * columns + column, np.int32(1))
        if total <= MAX_DOTS:
            u, v = np.concatenate(few, axis=1)
            return Cloud(u, v)
        shade = 120 + 135 * np.log(np.maximum(counts, 1)) / math.log(max(int(counts.max()), 2))
        opacity = np.where(counts > 0, shade, 0).astype(np.uint8).reshape(rows, columns)
        return Cloud(np.empty(0), np.empty(0), opacity)

    def nearest(self, x: Array, y: Array, at: tuple[float, float], reach: float = 12.0) -> int | None:
        """The index of the data point nearest to the data position `at`, within `reach` pixels."""
        u = float(to_axis(at[0], self.log_x))
        width = reach * (self.x[1] - self.x[0]) / self.width
        low, high = from_axis([u - width, u + width], self.log_x)
        close = np.flatnonzero((x >= low) & (x <= high))
        across, down = self.pixels(
            to_axis(np.append(x[close], at[0]), self.log_x), to_axis(np.append(y[close], at[1]), self.log_y)
        )
        distances = np.hypot(across[:-1] - across[-1], down[:-1] - down[-1])
        distances[np.isnan(distances)] = np.inf
        return int(close[distances.argmin()]) if (distances <= reach).any() else None


def to_resolution(value: float, resolution: float) -> float:
    """The value without the digits that a slider of this resolution cannot set."""
    return round(value, -math.floor(math.log10(resolution))) if resolution > 0 else value
