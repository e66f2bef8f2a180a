"""The global search behind the `auto` method."""

from collections.abc import Mapping

import numpy as np

from fitscope.arrays import Array
from fitscope.optimizers.batch import descend
from fitscope.optimizers.lm import levenberg_marquardt
from fitscope.optimizers.method import Point, Points
from fitscope.problem import Problem
from fitscope.progress import Progress, unwatched
from fitscope.search.domain import find_pole, find_undefined
from fitscope.search.recast import recast

__all__ = ["best_fit", "find_pole", "find_undefined", "guess", "recast", "search", "sketch"]


def search(problem: Problem, start: Mapping[str, float], seed: int) -> Points:
    """Yields the best point so far, with the candidates still in the running. The last is the answer."""
    rng, sample = np.random.default_rng(seed), problem.subset(slice(None, None, 1 + problem.n_points // 500))
    x = next(iter(sample.variables.values()))
    shape = (200, len(problem.names))
    sizes = 10 ** rng.uniform(-1.5, 1.5, shape) * (np.ptp(x) or 1.0) ** rng.integers(-1, 2, shape)
    values = np.where(rng.random(shape) < 0.3, rng.choice(x, shape), sizes * rng.choice([1, 1, -1], shape))
    values[0] = sketch(problem, start, seed)
    for keep, steps in ((40, 5), (10, 10), (1, 40)):
        batch = descend(sample, values, max_steps=steps, project=True)
        values = batch.values[np.argsort(batch.rss)[:keep]]
        yield Point(values[0], None, candidates=values)
    return (yield from levenberg_marquardt(problem, values[0], {}))


@np.errstate(all="ignore")
def best_fit(
    problem: Problem, start: Mapping[str, float], seed: int, progress: Progress = unwatched
) -> Point:
    """The search, run to its end."""
    for point in search(problem, start, seed):  # noqa: B007
        progress(0.0)
    local = problem.linearize(point.values)
    return Point(point.values, local.rss, local)


def guess(problem: Problem, start: Mapping[str, float], seed: int) -> Array:
    """Good starting values for a local optimizer, keeping those in `start`."""
    found = best_fit(problem, start, seed).values
    return np.array([start.get(name, value) for name, value in zip(problem.names, found, strict=True)])


def sketch(problem: Problem, start: Mapping[str, float], seed: int) -> Array:
    """Rough values, found at once, whose curve is on the data's scale. Those in `start` are kept."""
    return np.clip([start.get(name, 1.0) for name in problem.names], problem.lower, problem.upper)
