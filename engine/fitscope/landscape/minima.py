"""The minima of the whole problem that a grid's hollows lead to."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from fitscope.arrays import Array
from fitscope.landscape.frame import Frame, Params
from fitscope.landscape.grid import Grid
from fitscope.problem import Problem
from fitscope.progress import Progress
from fitscope.verdicts.descent import is_plain_minimum, refit
from fitscope.verdicts.site import Site

_MOST_HOLLOWS = 24
_STEPS = 60


@dataclass(frozen=True)
class Minimum:
    params: Params
    loss: float
    is_best: bool
    """Whether no lower one is known."""


@np.errstate(all="ignore")
def find_minima(
    sample: Problem, frame: Frame, grid: Grid, best: Array, progress: Progress
) -> tuple[Minimum, ...]:
    """The best fit, then the minima inside the frame.

    A hollow of the grid may be only a cell that lies near the floor of a slanting valley, so each is followed
    down in all the parameters and tested.
    """
    sites = [Site(sample, refit(sample, best, _STEPS, progress))]
    places = [sample.curve.params(best)]
    for start in _hollows(grid):
        site = Site(sample, refit(sample, start, _STEPS, progress))
        params = sample.curve.params(site.values)
        known = (sample.curve.params(other.values) for other in sites)
        is_new = frame.holds(params) and not any(frame.confuses(params, other) for other in known)
        if is_new and np.isfinite(site.rss) and is_plain_minimum(site):
            sites.append(site)
            places.append(params)
    lowest = min(sites, key=lambda site: site.rss)
    return tuple(
        Minimum(params, site.rss / (2 * sample.n_points), not site.is_above(lowest))
        for site, params in zip(sites, places, strict=True)
    )


def _hollows(grid: Grid) -> Array:
    """The values in the lowest of the cells that lie below all their neighbours."""
    rss, walled = grid.rss, np.pad(grid.rss, 1, constant_values=np.inf)
    is_hollow = np.isfinite(rss)
    for shift in product(range(3), repeat=rss.ndim):
        is_hollow &= rss <= walled[tuple(slice(s, s + len(rss)) for s in shift)]
    return np.asarray(grid.values[is_hollow][np.argsort(rss[is_hollow])[:_MOST_HOLLOWS]])
