"""A head start on long data: the early steps of Levenberg-Marquardt are taken on samples of the rows.

A sample can miss a narrow peak, or mistake noise for a faint one. So its minimum is used only if the sample
pins it down, the next larger sample agrees with it, and it leaves little but noise. Otherwise the descent
begins again at the start.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fitscope.arrays import Array, Indices
from fitscope.optimizers.lm import Descent
from fitscope.problem import Objective, Problem
from fitscope.problem.algebra import sum_of_squares

_GROWTH = 16
_FEWEST_ROWS = 380
_ROWS_A_PARAMETER = 50
_MOST_STEPS = 50
_PAIRS = 4_000
_UNEXPLAINED = 0.05
_NEARBY = 0.15
"""While no parameter changes by more than this fraction, a model is taken to be nearly linear in them."""
_GOLDEN = (math.sqrt(5) - 1) / 2


class _Reached(NamedTuple):
    path: list[Array]
    variance: float
    spread: float
    """The variance of the weighted y, of which `variance` is left unexplained."""
    n_points: int
    guide: Problem | None
    """The first sample that pinned the minimum down."""


def head_start(problem: Problem, objective: Objective, start: Array) -> tuple[list[Array], Descent | None]:
    """The steps taken on samples of `problem`, and the descent on all rows that goes on from them."""
    if problem.n_points < _GROWTH * _FEWEST_ROWS or problem.linear.all():
        return [], None
    sizes = [problem.n_points // _GROWTH**level for level in range(5, 0, -1)]
    reached = None
    for size in sizes:
        if size >= max(_FEWEST_ROWS, _ROWS_A_PARAMETER * len(start)):
            sample = problem.subset(_rows(problem.n_points, size))
            # From a smaller sample's minimum, one step is enough.
            descent = _confirmed(sample, reached)
            reached = (
                _reached(sample, descent, reached.path, reached.guide)
                if reached and descent
                else _descend(sample, start)
            )
    if reached and _leaves_structure(problem, reached):
        return [], None
    descent = _confirmed(objective, reached)
    return reached.path if reached and descent else [], descent


@lru_cache(maxsize=8)
def _rows(count: int, size: int) -> Indices:
    """A row from each of `size` stretches, at an irregular place, so that no period in the data can hide."""
    stretches = np.arange(float(size))
    turns = stretches * stretches * _GOLDEN
    places = stretches + (turns - np.floor(turns))
    return np.asarray(np.minimum(places * (count / size), count - 1), dtype=np.intp)


def _leaves_structure(problem: Problem, reached: _Reached) -> bool:
    """Whether neighbouring residuals agree, as they do where a better minimum could explain much more."""
    if reached.variance < _UNEXPLAINED * reached.spread:
        return False
    rows = _rows(problem.n_points - 1, min(_PAIRS, problem.n_points // 8))
    first, second = (problem.residuals(reached.path[-1], neighbours) for neighbours in (rows, rows + 1))
    by_chance = 3 * reached.variance / math.sqrt(len(rows))
    return bool(
        first.dot(second) / len(rows) > max(by_chance, _UNEXPLAINED * (reached.spread - reached.variance))
    )


def _confirmed(larger: Objective, reached: _Reached | None) -> Descent | None:
    """The descent from a sample's minimum, unless the further rows hold a surprise."""
    if reached is None:
        return None
    here = larger.linearize(reached.path[-1])
    scatter = here.rss / larger.n_points
    if not (here.is_finite and scatter / 1.3 <= reached.variance <= scatter * 1.3):
        return None
    by_chance = (len(here.lengths) + 5) * 4 * scatter * larger.n_points / reached.n_points
    descent = Descent(larger, reached.path[-1], here, reached.guide)
    return descent if descent.full.promised <= by_chance else None


def _descend(sample: Problem, start: Array) -> _Reached | None:
    """Goes to within the noise of the sample's minimum."""
    first = sample.linearize(start)
    if not first.is_finite:
        return None
    descent = Descent(sample, start, first)
    steps: list[tuple[Array, float]] = []
    while descent.full.promised > len(start) * (rss := descent.local.here.rss) / sample.n_points:
        if len(steps) == _MOST_STEPS or descent.reason_to_stop() or not descent.step():
            return None
        steps.append((descent.local.values, descent.local.here.rss))
    noticeable = rss + 10 * len(start) * rss / sample.n_points
    # A start that the sample cannot improve on may well be better than the sample's minimum.
    if first.rss < noticeable or not _is_pinned(sample, descent):
        return None
    return _reached(
        sample,
        descent,
        [values for values, rss in steps if rss > noticeable],
        None if sample.misfit else sample,
    )


def _reached(sample: Problem, descent: Descent, path: list[Array], guide: Problem | None) -> _Reached:
    """After one more step, which the next larger sample will evaluate."""
    count = sample.n_points
    misses = sample.y - sample.y.sum() / count
    misses = misses if sample.sigma is None else misses / sample.sigma
    variance = (descent.local.here.rss - descent.full.promised) / count
    return _Reached(
        [*path, descent.aim(descent.full)], variance, sum_of_squares(misses) / count, count, guide
    )


def _is_pinned(sample: Problem, descent: Descent) -> bool:
    """Whether the loss keeps to its parabola out to five standard errors, along every axis."""
    values, rss = descent.full.values, descent.local.here.rss
    rise = 5**2 * rss / sample.n_points
    moves = math.sqrt(rise) * descent.local.unit_moves()
    if moves.shape[1] < len(values):
        return False
    if all(
        math.hypot(*row) < _NEARBY * abs(value)
        for row, value in zip(moves.tolist(), values.tolist(), strict=True)
    ):
        return True
    return bool(
        sample.rss_of_each(np.concatenate([values + moves.T, values - moves.T])).min() > rss + 0.6 * rise
    )
