"""A search along a line for a point that meets the strong Wolfe conditions, without leaving the bounds.

The step grows until it brackets such a point, and the bracket then closes by interpolation (Nocedal and
Wright, Numerical Optimization, algorithms 3.5 and 3.6). A point outside the model's domain counts as too far.
"""

import math
from typing import NamedTuple

import numpy as np

from fitscope.arrays import Array
from fitscope.optimizers.method import Setting
from fitscope.optimizers.walk import Walk
from fitscope.problem import Linearization

SUFFICIENT_FALL = 1e-4
_TRIALS = 100


def curvature_setting(default: float) -> Setting:
    text = "A line search ends once the slope has shrunk to this fraction. Smaller is more exact."
    return Setting("curvature", "Wolfe curvature", text, default, 0.001, 0.999)


class _Probe(NamedTuple):
    length: float
    values: Array
    local: Linearization
    slope: float
    """Of the rss, along the line."""


def search_line(walk: Walk, direction: Array, curvature: float, length: float | None = None) -> bool:
    """Moves `walk` along `direction`, trying `length` first. False if that way leads no lower."""
    direction = np.where(walk.blocked(direction), 0.0, direction)
    origin = _Probe(0.0, walk.values, walk.here, 2 * float(walk.here.gradient @ direction))
    if not -math.inf < origin.slope < 0:
        return False
    walls = np.where(direction < 0, walk.objective.lower, walk.objective.upper)
    room = np.where(direction != 0, (walls - walk.values) / direction, np.inf)
    longest = float(room.min())
    length = min(length or _parabola_minimum(origin, direction), longest)
    low, high = origin, None
    for _ in range(_TRIALS):
        values = np.where(length >= room, walls, walk.inside(walk.values + length * direction))
        local = walk.objective.linearize(values)
        probe = _Probe(length, values, local, 2 * float(local.gradient @ direction))
        enough = origin.local.rss + SUFFICIENT_FALL * length * origin.slope
        if not (local.rss <= enough and local.rss < low.local.rss and walk.is_safe(values, local)):
            high = probe
        else:
            if probe.slope * (length - low.length) > 0:
                high = low
            low = probe
            if abs(probe.slope) <= -curvature * origin.slope or (high is None and length >= longest):
                break
        if high is not None and (
            abs(high.length - low.length) < 1e-3 * low.length or walk.is_negligible(high.values - low.values)
        ):
            break
        length = min(3 * length, longest) if high is None else _between(low, high)
    # A bound that is a rounding error away must be reached, or it would block this line for ever.
    if low is origin and probe.length == longest and walk.is_negligible(probe.values - walk.values):
        low = probe if math.isfinite(probe.local.rss) else low
    if low is not origin:
        walk.go_to(low.values, low.local)
    return low is not origin


def _parabola_minimum(origin: _Probe, direction: Array) -> float:
    bend = float(direction @ origin.local.gram[:-1, :-1] @ direction)
    return -origin.slope / (2 * bend) if 0 < bend < math.inf else 1.0


def _between(low: _Probe, high: _Probe) -> float:
    """The minimum of the parabola through both ends with the slope at `low`, kept off the ends."""
    width = high.length - low.length
    bend = high.local.rss - low.local.rss - low.slope * width
    if not math.isfinite(bend):
        return low.length + 0.1 * width
    is_parabola = bend > 0 and high.local.rss >= low.local.rss
    return low.length + width * (max(0.1, -low.slope * width / (2 * bend)) if is_parabola else 0.5)
