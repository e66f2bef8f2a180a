"""Starting values: a sketch made at once, and a best fit rounded to what a person would type."""

import math

import numpy as np

from fitscope.arrays import Array, thinned
from fitscope.problem import Problem
from fitscope.search.layout import Layout
from fitscope.search.moves import Proposer
from fitscope.search.races import Races
from fitscope.search.recast import SEARCHABLE, centre_polynomials
from fitscope.search.sample import in_order
from fitscope.search.waves import Waves

_SKETCH_POINTS = 128
_DIGITS = range(2, 18)


def sketched(problem: Problem, seed: int) -> Array:
    """The best of a few draws on a few points, with no descent."""
    few = in_order(problem.subset(thinned(problem.n_points, _SKETCH_POINTS)))
    centred = centre_polynomials(few, SEARCHABLE)
    layout = Layout(centred.problem, Waves(centred.problem))
    drawn = Proposer(layout, np.random.default_rng(seed)).fresh(np.full(len(few.names), math.nan), 24, 1)
    values, scores = Races(layout).screened(drawn)
    return centred.back(values[scores.argmin()] if np.isfinite(scores.min()) else drawn[0])


def rounded(problem: Problem, values: Array) -> Array:
    """Each value in the fewest digits that keep the curve close, and within easy reach of a local method."""
    few = problem.subset(thinned(problem.n_points, 4096))
    system = few.plain_system(values, slice(None), None, True)
    heights = (few.y - few.y.mean()) / (1.0 if few.sigma is None else few.sigma)
    allowed = 0.1 * (np.linalg.norm(heights) or few.data_norm) / math.sqrt(len(values))
    short = values.copy()
    for i, value in enumerate(values):
        trials = np.tile(values, (len(_DIGITS), 1))
        trials[:, i] = [float(f"{value:.{digits}g}") for digits in _DIGITS]
        change = few.plain_residuals(trials) - system[-1]
        size = np.linalg.norm(change, axis=1)
        bend = np.linalg.norm(change - (trials[:, i, None] - value) * system[i], axis=1)
        is_close = (size <= allowed) & (bend <= 0.1 * size + 1e-6 * allowed)
        is_close &= (problem.lower[i] <= trials[:, i]) & (trials[:, i] <= problem.upper[i])
        short[i] = trials[is_close.argmax(), i] if is_close.any() else value
    return short if math.isfinite(problem.rss(short)) else values
