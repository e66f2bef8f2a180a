"""The verdict on an unchecked run that plainly converged, at almost no cost beside the fit itself."""

import numpy as np

from fitscope.arrays import Array
from fitscope.verdicts.descent import CLOSE_FIT
from fitscope.verdicts.freedom import FAINT, GLARING
from fitscope.verdicts.site import Site, same_loss

_INFLATION = 1e9
"""Up to this variance inflation, the inverse of the Gram matrix keeps six digits."""


def has_settled_freely(site: Site, start: Array) -> bool:
    """Whether every parameter has moved. A descent ends on a saddle only where symmetry held one still."""
    columns = site.values.tolist(), start.tolist(), site.local.gram.diagonal().tolist()
    moves = ((end - first) * (end - first) * square for end, first, square in zip(*columns, strict=False))
    return all(move > 1e-12 * site.rss for move in moves)


def is_ordinary_minimum(site: Site) -> bool:
    """Level, well determined and close to the data. A point that is not gets the full examination."""
    problem, gram, rss = site.problem, site.local.gram, site.rss
    spare = problem.n_points - len(site.values)
    is_flat = site.variation <= (FAINT * problem.data_norm) ** 2
    if spare <= 0 or is_flat or not rss <= CLOSE_FIT * site.variation:
        return False
    try:
        inverse = np.linalg.inv(gram[:-1, :-1])
    except np.linalg.LinAlgError:
        return False
    variance = max(rss / spare if problem.scale_errors else 1.0, FAINT**2 * site.variation)
    # Python floats: at these sizes they are faster than arrays.
    columns = site.values, problem.lower, problem.upper, gram.diagonal(), inverse.diagonal()
    for value, low, high, square, spread in zip(*(column.tolist() for column in columns), strict=False):
        is_determined = 0.5 < square * spread < _INFLATION and variance * spread < GLARING**2 * value * value
        if not (low < value < high and is_determined):
            return False
    promise = float(site.local.gradient @ inverse @ site.local.gradient)
    return promise <= same_loss(problem) * rss or promise <= site.floor
