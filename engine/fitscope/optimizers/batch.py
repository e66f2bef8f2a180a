"""Levenberg-Marquardt on many starts, or many data sets, at once: one array operation serves them all."""

from typing import NamedTuple

import numpy as np

from fitscope.arrays import EPS, Array, Mask
from fitscope.problem import Problem
from fitscope.progress import Progress, unwatched

_CELLS = 40_000
"""Members times points evaluated together: enough to hide numpy's overhead, few enough for the cache."""


class Batch(NamedTuple):
    values: Array
    rss: Array
    """Infinite where the model is undefined."""
    settled: Mask
    gram: Array


def grams(problem: Problem, values: Array, wanted: list[str] | None = None) -> Array:
    """`Problem.gram` for a batch of any size."""
    size = max(1, _CELLS // problem.n_points)
    chunks = [slice(first, first + size) for first in range(0, len(values), size)]
    return np.concatenate([problem.members(chunk).gram(values[chunk], wanted) for chunk in chunks])


def damped_steps(gram: Array, damping: Array | float, moving: Mask | bool = True) -> Array:
    """Each member's step, with `damping` added to the diagonal of its scaled normal equations."""
    size = gram.shape[-1] - 1
    diagonal = np.arange(size)
    squares = gram[:, diagonal, diagonal]
    inverse = np.where((squares > 0) & np.isfinite(squares) & moving, squares**-0.5, 0.0)
    scaled = np.nan_to_num(gram[:, :-1, :] * inverse[:, :, None], copy=False, posinf=0.0, neginf=0.0)
    matrix = scaled[:, :, :-1] * inverse[:, None, :]
    matrix[:, diagonal, diagonal] = 1 + 16 * size * EPS + damping
    return np.asarray(-np.linalg.solve(matrix, scaled[:, :, -1:])[..., 0] * inverse)


def solve_linear(problem: Problem, values: Array) -> Array:
    """`values` with each member's linear parameters at their best."""
    wanted = [name for name, linear in zip(problem.names, problem.linear, strict=True) if linear]
    solved = np.where(problem.linear, 0.0, values)
    if wanted:
        with np.errstate(all="ignore"):
            solved[:, problem.linear] = damped_steps(grams(problem, solved, wanted), 0.0)
    return solved


@np.errstate(all="ignore")
def descend(
    problem: Problem,
    starts: Array,
    *,
    max_steps: int = 100,
    tolerance: float = 1e-12,
    project: bool = False,
    progress: Progress = unwatched,
) -> Batch:
    """Advances each row of `starts` until its next step promises less than `tolerance` of its rss.

    With `project`, the linear parameters are solved exactly at every trial point.
    """
    values = np.clip(starts, problem.lower, problem.upper)
    values = solve_linear(problem, values) if project else values
    damped = ~problem.linear if project else np.ones(len(problem.names), dtype=bool)
    gram = grams(problem, values)
    damping = np.full(len(values), 1e-3)
    settled = np.zeros(len(values), dtype=bool)
    live = np.flatnonzero(np.isfinite(gram[:, -1, -1]))
    for count in range(max_steps):
        if not len(live):
            break
        progress(count / max_steps)
        members, here, local = problem.members(live), values[live], gram[live]
        slope, rss = local[:, -1, :-1], local[:, -1, -1]
        blocked = ((here <= problem.lower) & (slope > 0)) | ((here >= problem.upper) & (slope < 0))
        step = damped_steps(local, damping[live, None] * damped, ~blocked)
        promised = -np.vecdot(step, slope)
        trial = np.clip(here + step, problem.lower, problem.upper)
        trial = solve_linear(members, trial) if project else trial
        there = grams(members, trial)
        fall = rss - there[:, -1, -1]
        better = fall > 0
        values[live[better]], gram[live[better]] = trial[better], there[better]
        # Heavy damping also makes the promise small, and that is no sign of a minimum.
        done = (promised * (1 + damping[live]) <= tolerance * rss) | (damping[live] > 1e12)
        damping[live] *= np.where(fall > 0.5 * promised, 0.1, np.where(better, 1.0, 10.0))
        damping[live[~better]] = np.maximum(damping[live[~better]], 1e-9)
        settled[live[done]] = True
        live = live[~done]
    return Batch(values, np.nan_to_num(gram[:, -1, -1], nan=np.inf, posinf=np.inf), settled, gram)
