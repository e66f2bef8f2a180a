"""Breakpoints. The loss has a minimum between any two points near one, and may have no slope at all."""

from collections.abc import Iterator, Mapping

import numpy as np

from fitscope.arrays import Array
from fitscope.optimizers.batch import descend, solve_linear
from fitscope.problem import Problem
from fitscope.search.assignment import Role
from fitscope.search.layout import Layout

_LONG = 20_000
"""On more points than this, the minima near a mere bend differ by too little to matter."""


def walk_kinks(problem: Problem, layout: Layout, roles: Mapping[str, Role], values: Array) -> Iterator[Array]:
    """Tries each breakpoint in the gaps around it, on all of the data. Yields every improvement."""
    columns = [
        i for i, name in enumerate(problem.names) if name in layout.kinks and roles[name] == "position"
    ]
    if not columns or len(problem.variables) > 1:
        return
    x = np.unique(next(iter(problem.variables.values())))
    rss, is_long = problem.rss(values), problem.n_points > _LONG
    reach = np.unique(np.round(np.append(np.arange(1, 4), np.geomspace(1, max(len(x) / 40, 12), 12))))
    offsets = np.concatenate([-reach, reach]).astype(np.intp)
    if is_long:
        columns = [i for i in columns if _jump(problem, values, i, x) ** 2 > rss / problem.n_points / 100]
    failures = 0
    for turn in range(20 * len(columns)):
        column = columns[turn % len(columns)]
        gaps = np.clip(np.searchsorted(x, values[column]) + offsets, 1, len(x) - 1)
        trials = np.tile(values, (len(gaps), 1))
        trials[:, column] = (x[gaps - 1] + x[gaps]) / 2
        trials = _likeliest(problem, np.clip(trials, problem.lower, problem.upper), column)
        batch = descend(problem, trials, max_steps=2 if is_long else 8, tolerance=1e-9, project=True)
        failures += 1
        if batch.rss.min() < rss * (1 - 1e-8):
            values, rss, failures = batch.values[batch.rss.argmin()], batch.rss.min(), 0
            yield values
        if failures == len(columns):
            return


def _likeliest(problem: Problem, trials: Array, column: int) -> Array:
    if problem.n_points <= _LONG:
        trials = solve_linear(problem, trials)
        return trials[np.argsort(problem.rss_of_each(trials))[:8]]
    # Moving a jump changes the fit only where it passes.
    (x,), places = problem.variables.values(), trials[:, column]
    passed = problem.subset(np.flatnonzero((places.min() <= x) & (x <= places.max())))
    return trials[[np.argmin(passed.rss_of_each(trials))]]


def _jump(problem: Problem, values: Array, column: int, x: Array) -> float:
    """How far the curve steps at a breakpoint, in units of sigma."""
    sides = values[column] + np.array([-1, 1]) * np.ptp(x) / len(x)
    before, after = problem.curve.at(values, dict.fromkeys(problem.variables, sides))
    return float((after - before) / (1.0 if problem.sigma is None else np.median(problem.sigma)))
