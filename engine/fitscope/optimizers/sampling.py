"""A head start on long data: the early steps of Levenberg-Marquardt are taken on samples of the rows.

A sample can miss a narrow peak, or mistake noise for a faint one. So its minimum is used only if the sample
pins it down, the next larger sample agrees with it, and it leaves little but noise. Otherwise the descent
begins again at the start.
"""

import math
from typing import NamedTuple

import numpy as np

from fitscope.arrays import Array, Indices
from fitscope.optimizers.lm import Descent
from fitscope.optimizers.trust_region import Subproblem, Trial, box_of
from fitscope.problem import Linearization, Objective, Problem

_GROWTH = 16
_FEWEST_ROWS = 380
_ROWS_A_PARAMETER = 50
_MOST_STEPS = 50
_PAIRS = 4_000
_UNEXPLAINED = 0.05
_GOLDEN = (math.sqrt(5) - 1) / 2


class _Reached(NamedTuple):
    path: list[Array]
    variance: float
    spread: float
    """The variance of the weighted y, of which `variance` is left unexplained."""
    n_points: int


def head_start(
    problem: Problem, objective: Objective, start: Array
) -> tuple[list[Array], Linearization | None]:
    """The steps taken on samples of `problem`, and the linearization of all rows where they end."""
    sizes = [problem.n_points // _GROWTH**level for level in range(5, 0, -1)]
    reached = None
    for size in sizes:
        if size >= max(_FEWEST_ROWS, _ROWS_A_PARAMETER * len(start)):
            sample = problem.subset(_rows(problem.n_points, size))
            here = _confirmed(sample, reached)
            reached = _descend(sample, start, reached.path if reached and here else [], here)
    if reached and _leaves_structure(problem, reached):
        return [], None
    here = _confirmed(objective, reached)
    return reached.path if reached and here else [], here


def _rows(count: int, size: int) -> Indices:
    """A row from each of `size` stretches, at an irregular place, so that no period in the data can hide."""
    stretches = np.arange(size)
    places = stretches + np.modf(stretches * stretches * _GOLDEN)[0]
    return np.asarray(np.minimum(places * (count / size), count - 1), dtype=np.intp)


def _leaves_structure(problem: Problem, reached: _Reached) -> bool:
    """Whether neighbouring residuals agree, as they do where a better minimum could explain much more."""
    if reached.variance < _UNEXPLAINED * reached.spread:
        return False
    rows = _rows(problem.n_points - 1, _PAIRS)
    first, second = (problem.residuals(reached.path[-1], neighbours) for neighbours in (rows, rows + 1))
    by_chance = 3 * reached.variance / math.sqrt(_PAIRS)
    return bool(np.mean(first * second) > max(by_chance, _UNEXPLAINED * (reached.spread - reached.variance)))


def _confirmed(larger: Objective, reached: _Reached | None) -> Linearization | None:
    """The linearization at a sample's minimum, unless the further rows hold a surprise."""
    if reached is None:
        return None
    here = larger.linearize(reached.path[-1])
    scatter = here.rss / larger.n_points
    if not (math.isfinite(here.gram.trace()) and scatter / 1.3 <= reached.variance <= scatter * 1.3):
        return None
    by_chance = (len(here.gradient) + 5) * 4 * scatter * larger.n_points / reached.n_points
    return here if _full_step(larger, reached.path[-1], here).promised <= by_chance else None


def _full_step(objective: Objective, values: Array, here: Linearization) -> Trial:
    return Subproblem(values, here, np.where(here.norms > 0, here.norms, 1.0), box_of(objective)).trial(
        math.inf
    )


def _descend(sample: Problem, start: Array, path: list[Array], here: Linearization | None) -> _Reached | None:
    """Goes on from the end of `path`, or from `start`, to within the noise of the sample's minimum."""
    values = path[-1] if path else start
    local = here or sample.linearize(values)
    if not math.isfinite(local.rss):
        return None
    descent, losses = Descent(sample, values, local), [local.rss]
    steps: list[Array] = []
    while descent.full.promised > len(start) * local.rss / sample.n_points:
        if len(steps) == _MOST_STEPS or descent.reason_to_stop() or not descent.step():
            return None
        local = descent.local.here
        steps.append(descent.local.values)
        losses.append(local.rss)
    variance = local.rss / sample.n_points
    noticeable = local.rss + 10 * len(start) * variance
    # A start that the sample cannot improve on may well be better than the sample's minimum.
    if not path and (losses[0] < noticeable or not _is_pinned(sample, descent.full.values, local)):
        return None
    gains = [values for values, rss in zip(steps, losses[1:], strict=True) if rss > noticeable]
    misses = (sample.y - sample.y.sum() / sample.n_points) / (1.0 if sample.sigma is None else sample.sigma)
    return _Reached(
        [*path, *gains, descent.full.values], variance, misses @ misses / len(misses), sample.n_points
    )


def _is_pinned(sample: Problem, values: Array, local: Linearization) -> bool:
    """Whether the loss keeps to its parabola out to five standard errors, along every axis."""
    if not local.norms.all():
        return False
    singular, directions, _ = local.spectrum(local.norms)
    variance = local.rss / sample.n_points
    moves = 5 * math.sqrt(variance) * directions / singular[:, None] / local.norms
    rises = (sample.rss_of_each(values + np.vstack([moves, -moves])) - local.rss) / variance
    return bool((rises > 0.6 * 5**2).all())
