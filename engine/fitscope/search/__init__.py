"""The global search behind the `auto` method. docs/search.md tells how it works."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from fitscope.arrays import Array
from fitscope.errors import InputError
from fitscope.optimizers.method import Point, Points
from fitscope.problem import Problem
from fitscope.problem.robust import prepared
from fitscope.progress import Progress, unwatched
from fitscope.search.domain import find_pole, find_undefined
from fitscope.search.hunt import Hunt
from fitscope.search.recast import centre_polynomials, recast
from fitscope.search.starting import rounded, sketched

__all__ = ["best_fit", "best_values", "find_pole", "find_undefined", "guess", "recast", "search", "sketch"]

_TYPICAL_STEPS = 20


def search(problem: Problem, start: Mapping[str, float], seed: int) -> Points:
    """Yields the best point so far, with the candidates still in the running. The last is the answer.

    Every Point belongs to `recast(problem)`. Iterate with numpy's floating-point warnings off.
    """
    yield from Hunt(problem, start, seed).run()
    return "The search found nothing better."


@np.errstate(all="ignore")
def best_fit(
    problem: Problem, start: Mapping[str, float], seed: int, progress: Progress = unwatched
) -> Point:
    """The search, run to its end."""
    problem = prepared(problem, progress)
    last = Point(np.zeros(0), None if problem.names else problem.rss(np.zeros(0)))
    for count, point in enumerate(search(problem, start, seed) if problem.names else ()):
        progress(count / (count + _TYPICAL_STEPS))
        last = point
    return last


def best_values(
    problem: Problem, start: Mapping[str, float], seed: int, progress: Progress = unwatched
) -> Array:
    """The free parameters of the best fit as the user wrote them, even where the search recast them."""
    known = {name: start[name] for name in problem.names if name in start}
    best = best_fit(problem, known, seed, progress)
    params = (best.problem or problem).curve.params(best.values)
    return np.array([params[name] for name in problem.names])


@np.errstate(all="ignore")
def guess(problem: Problem, start: Mapping[str, float], seed: int, progress: Progress = unwatched) -> Array:
    """Good starting values for a local optimizer, keeping those in `start`."""
    kept = np.array([start.get(name, math.nan) for name in problem.names])
    if not np.isnan(kept).any():
        return kept
    values = np.where(np.isnan(kept), _typed(problem, start, seed, progress), kept)
    # Given values can be so far from the best fit that the others must suit them instead.
    if not np.isnan(kept).all() and not problem.rss(values) <= 100 * problem.data_norm**2:
        with suppress(InputError):
            values[np.isnan(kept)] = _typed(_holding(problem, start), {}, seed, progress)
    return values


@np.errstate(all="ignore")
def sketch(problem: Problem, start: Mapping[str, float], seed: int) -> Array:
    """Rough values, found at once, whose curve is on the data's scale. Those in `start` are kept."""
    values = np.array([start.get(name, math.nan) for name in problem.names])
    if np.isnan(values).any():
        values[np.isnan(values)] = sketched(replace(_holding(problem, start), misfit=None), seed)
    return values


def _holding(problem: Problem, start: Mapping[str, float]) -> Problem:
    return problem.holding({name: start[name] for name in problem.names if name in start})


def _typed(problem: Problem, start: Mapping[str, float], seed: int, progress: Progress) -> Array:
    best = best_fit(problem, start, seed, progress)
    return rounded(problem, centre_polynomials(problem).back(best.values))
