"""Whether one model is a special case of another, found from their curves rather than their names."""

from dataclasses import replace
from enum import Enum, auto

import numpy as np

from fitscope.arrays import Array, scattered
from fitscope.errors import InputError
from fitscope.options import DEFAULT_SEED
from fitscope.problem import Problem
from fitscope.progress import Progress
from fitscope.result import Result
from fitscope.search import best_fit

_MOST_POINTS = 500
_EXACT = 1e-11
"""A miss below this fraction of the curve is rounding. A model that is only a limit stays above it."""


class Nesting(Enum):
    NONE = auto()
    REGULAR = auto()
    IRREGULAR = auto()
    """The special case lies on a bound, or leaves a parameter idle, such as the centre of an absent peak."""


@np.errstate(all="ignore")
def nesting(simple: Result, full: Result, progress: Progress) -> Nesting:
    """Nested means that `full`, within its locks, ties and bounds, can exactly follow `simple`'s curves."""
    rows = scattered(simple.problem.n_points, _MOST_POINTS)
    small, large = (replace(r.problem.subset(rows), sigma=None, misfit=None) for r in (simple, full))
    small, large = _between_the_points(small), _between_the_points(large)
    values = _typical_values(small, simple.values)
    target = replace(large, y=small.curve.at(values, small.variables))
    shared = {name: value for name, value in small.curve.params(values).items() if name in target.names}
    try:
        point = best_fit(target, shared, DEFAULT_SEED, progress)
    except InputError:
        return Nesting.NONE
    found = point.problem or target
    local = found.linearize(point.values)
    if not local.rss <= (_EXACT * target.data_norm) ** 2:
        return Nesting.NONE
    # Columns are sized as they are at the real fit, so one that has all but vanished shows as idle.
    scale = replace(large, y=target.y).linearize(full.values).norms
    singular = local.spectrum(np.maximum(scale, local.norms) + np.finfo(float).tiny, condition=1e3)[0]
    room = np.minimum(point.values - found.lower, found.upper - point.values)
    on_bound = np.any(room * scale < 1e-8 * target.data_norm)
    return Nesting.IRREGULAR if on_bound or singular[-1] < 1e-8 * singular[0] else Nesting.REGULAR


def _between_the_points(problem: Problem) -> Problem:
    """With points added between neighbours: at a few distinct x, unrelated models can coincide."""
    rng = np.random.default_rng(DEFAULT_SEED)
    ends, share = rng.integers(problem.n_points, size=(2, _MOST_POINTS // 2)), rng.random(_MOST_POINTS // 2)
    variables = {
        name: np.append(column, column[ends[0]] + share * (column[ends[1]] - column[ends[0]]))
        for name, column in problem.variables.items()
    }
    return replace(problem, variables=variables, y=np.zeros(problem.n_points + len(share)), source_rows=None)


def _typical_values(problem: Problem, fitted: Array) -> Array:
    """Values near the fit, but off any special place at which it may have ended."""
    size = np.linalg.norm(problem.curve.at(fitted, problem.variables))
    steps = np.nan_to_num(0.05 * size / problem.linearize(fitted).norms, posinf=0.0)
    steps *= np.random.default_rng(DEFAULT_SEED).uniform(0.5, 1, len(fitted))
    for fraction in (1, -1, 0.01, -0.01):
        values = fitted + fraction * steps
        if np.all((problem.lower <= values) & (values <= problem.upper)) and np.isfinite(problem.rss(values)):
            return np.asarray(values)
    return fitted
