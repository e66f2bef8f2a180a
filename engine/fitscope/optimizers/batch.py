"""Levenberg-Marquardt on many starts, or many data sets, at once: one array operation serves them all."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from fitscope.arrays import EPS, Array, Indices, Mask
from fitscope.formula import linear_names
from fitscope.problem import Problem
from fitscope.progress import Progress, unwatched

_CELLS = 16_000
"""Members times points evaluated together: enough to hide numpy's overhead, few enough for the cache."""


class Batch(NamedTuple):
    values: Array
    rss: Array
    """Infinite where the model is undefined."""
    settled: Mask
    gram: Array


def grams(
    problem: Problem, values: Array, wanted: list[str] | None = None, progress: Progress = unwatched
) -> Array:
    """`Problem.gram` for a batch of any size."""
    size = max(1, _CELLS // problem.n_points)
    if len(values) <= size:
        return problem.gram(values, wanted)
    parts = []
    for first in range(0, len(values), size):
        progress(first / len(values))
        chunk = slice(first, first + size)
        parts.append(problem.members(chunk).gram(values[chunk], wanted))
    return np.concatenate(parts)


def unpinned(problem: Problem, values: Array, gram: Array) -> Mask:
    """The parameters that the loss does not press against a bound."""
    slope = gram[:, -1, :-1]
    return ~(((values <= problem.lower) & (slope > 0)) | ((values >= problem.upper) & (slope < 0)))


def lengths(steps: Array, gram: Array) -> Array:
    """How far each member's step moves its residuals."""
    pulls: Array = np.vecdot(gram[:, :-1, :-1], steps[:, None, :])
    squares: Array = np.vecdot(steps, pulls)
    return np.sqrt(abs(squares))


def _scaled(gram: Array, moving: Mask | bool) -> tuple[Array, Array, Array]:
    """The normal equations with a unit diagonal, their right side as a column, and each unknown's unit."""
    size = gram.shape[-1] - 1
    squares = gram.diagonal(axis1=1, axis2=2)[:, :-1]
    unit = np.where((squares > 1e-300) & (squares < np.inf) & moving, squares**-0.5, 0.0)
    scaled = gram[:, :-1, :] * unit[:, :, None]
    scaled[~np.isfinite(scaled)] = 0.0
    matrix = scaled[:, :, :-1] * unit[:, None, :]
    _diagonal(matrix)[:] = 1 + 16 * size * EPS
    return matrix, scaled[:, :, -1:], unit


def _diagonal(matrices: Array) -> Array:
    """A view that can be written to."""
    return np.asarray(np.einsum("bii->bi", matrices))


def damped_steps(gram: Array, damping: Array | float, moving: Mask | bool = True) -> Array:
    """Each member's step, with `damping` added to the diagonal of its scaled normal equations."""
    matrix, slope, unit = _scaled(gram, moving)
    _diagonal(matrix)[:] += damping
    return np.asarray(-np.linalg.solve(matrix, slope)[..., 0] * unit)


def is_well_conditioned(gram: Array) -> bool:
    """Whether undamped steps from this one Gram matrix keep several digits."""
    matrix, _, unit = _scaled(gram[None], True)
    return bool(unit.all() and np.linalg.eigvalsh(matrix[0])[0] > 1e-11)


def solvable(problem: Problem) -> Mask:
    """The parameters that enter linearly, bounded or not."""
    chosen = () if problem.misfit else linear_names(problem.curve.expression, problem.names)
    return np.array([name in chosen for name in problem.names], dtype=bool)


@np.errstate(all="ignore")
def solve_linear(problem: Problem, values: Array, linear: Mask | None = None) -> Array:
    """`values` with each member's linear parameters at their best. One that crosses a bound stays on it."""
    linear = solvable(problem) if linear is None else linear
    solved = np.where(linear, 0.0, values)
    if not linear.any():
        return solved
    gram = grams(problem, solved, list(compress(problem.names, linear)))
    best = damped_steps(gram, 0.0)
    lower, upper = problem.lower[linear], problem.upper[linear]
    free = np.ones(best.shape, dtype=bool)
    while (outside := (best < lower) | (best > upper)).any():
        free &= ~outside
        pinned = np.where(free, 0.0, np.clip(best, lower, upper))
        shifted = gram.copy()
        shifted[:, :-1, -1] += np.vecdot(gram[:, :-1, :-1], pinned[:, None, :])
        best = pinned + damped_steps(shifted, 0.0, free)
    solved[:, linear] = best
    return solved


class Descent:
    """A batch in mid-descent. Use it with numpy's floating-point warnings off.

    With `project`, the linear parameters are solved exactly at every trial point.
    """

    def __init__(self, problem: Problem, starts: Array, *, project: bool = False) -> None:
        self.problem = problem
        self._linear = solvable(problem) & project
        self._is_bounded = bool(np.isfinite(problem.lower).any() or np.isfinite(problem.upper).any())
        self.values = self._admitted(problem, starts)
        self.gram = grams(problem, self.values)
        self.live: Indices = np.flatnonzero(np.isfinite(self.gram[:, -1, -1]))
        """The members that the next step moves. The caller may drop some."""
        self.settled = np.zeros(len(starts), dtype=bool)
        self.promised = np.zeros(len(starts))
        """The fall in rss that each member's last step promised, corrected for its damping."""
        self._damping = np.full(len(starts), 1e-2 if project else 1e-3)

    @property
    def rss(self) -> Array:
        losses: Array = self.gram[:, -1, -1]
        return np.fmin(losses, np.inf)

    def step(self, tolerance: float) -> None:
        """Moves the live members, and settles those that were promised under `tolerance` of their rss."""
        live, members = self.live, self.problem.members(self.live)
        here, local, damping = self.values[live], self.gram[live], self._damping[live]
        slope, rss = local[:, -1, :-1], local[:, -1, -1]
        step = self._steps(here, local, damping)
        promised = -np.vecdot(step, slope)
        trial = self._admitted(members, here + step)
        there = grams(members, trial)
        fall = rss - there[:, -1, -1]
        better = fall > 0
        self.values[live[better]], self.gram[live[better]] = trial[better], there[better]
        # Heavy damping also makes the promise small, and that is no sign of a minimum.
        self.promised[live] = promise = promised * (1 + damping)
        done = (promise <= tolerance * rss) | (damping > 1e12)
        eased = damping * np.where(fall > 0.5 * promised, 0.1, np.where(fall > 0.1 * promised, 1.0, 3.0))
        self._damping[live] = np.where(better, eased, np.maximum(10 * damping, 1e-9))
        self.settled[live[done]] = True
        self.live = live[~done]

    def _admitted(self, members: Problem, values: Array) -> Array:
        values = np.minimum(np.maximum(values, members.lower), members.upper)
        return solve_linear(members, values, self._linear) if self._linear.any() else values

    def _steps(self, here: Array, gram: Array, damping: Array) -> Array:
        moving = unpinned(self.problem, here, gram) if self._is_bounded else True
        if not self._linear.any():
            return damped_steps(gram, damping[:, None], moving)
        matrix, right, unit = _scaled(gram, moving)
        # Damp only that part of a parameter's effect which the linear ones cannot undo.
        rows = matrix[:, self._linear]
        undone = (rows * np.linalg.solve(rows[:, :, self._linear], rows)).sum(axis=1)
        own = np.maximum(1 - undone, 1e-13) * ~self._linear
        _diagonal(matrix)[:] += damping[:, None] * own
        return np.asarray(-np.linalg.solve(matrix, right)[..., 0] * unit)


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
    """Advances each row of `starts` until its next step promises less than `tolerance` of its rss."""
    descent = Descent(problem, starts, project=project)
    for count in range(max_steps):
        if not len(descent.live):
            break
        progress(count / max_steps)
        descent.step(tolerance)
    return Batch(descent.values, descent.rss, descent.settled, descent.gram)
