"""The verdict on an unchecked run that plainly converged, at almost no cost beside the fit itself."""

import math
from operator import mul, sub

from fitscope.arrays import Array
from fitscope.verdicts.descent import CLOSE_FIT
from fitscope.verdicts.freedom import FAINT, GLARING
from fitscope.verdicts.site import Site, same_loss

_CONDITION = 1e5
"""Up to this condition number, the inverse of the Gram matrix keeps five digits."""


def has_settled_freely(site: Site, start: Array) -> bool:
    """Whether every parameter has moved. A descent ends on a saddle only where symmetry held one still."""
    moves = map(mul, map(sub, site.values.tolist(), start.tolist()), site.local.lengths)
    return min(map(abs, moves), default=math.inf) > 1e-6 * math.sqrt(abs(site.rss))


def is_ordinary_minimum(site: Site) -> bool:
    """Level, well determined and close to the data. A point that is not gets the full examination."""
    problem, rss, variation = site.problem, site.rss, site.variation
    spare = problem.n_points - len(site.values)
    if spare <= 0 or variation <= (FAINT * problem.data_norm) ** 2 or not rss <= CLOSE_FIT * variation:
        return False
    if not (spread := site.local.spread) or spread.condition > _CONDITION:
        return False
    noise = math.sqrt(max(rss / spare if problem.scale_errors else 1.0, FAINT**2 * variation))
    columns = site.values.tolist(), problem.lower.tolist(), problem.upper.tolist(), spread.errors
    for value, low, high, error in zip(*columns, strict=True):
        if not (low < value < high and noise * error < GLARING * abs(value)):
            return False
    return spread.promise <= same_loss(problem) * rss or spread.promise <= site.floor
