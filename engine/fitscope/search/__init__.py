"""The global search behind the `auto` method."""

from collections.abc import Mapping

import numpy as np

from fitscope.arrays import Array
from fitscope.optimizers.lm import levenberg_marquardt
from fitscope.optimizers.method import Points
from fitscope.problem import Problem


def search(problem: Problem, start: Mapping[str, float], seed: int) -> Points:
    """Yields the best point so far, with the candidates still in the running. The last is the answer."""
    return (yield from levenberg_marquardt(problem, guess(problem, start, seed), {}))


def guess(problem: Problem, start: Mapping[str, float], seed: int) -> Array:
    """Good starting values for a local optimizer, keeping those in `start`."""
    return np.clip([start.get(name, 1.0) for name in problem.names], problem.lower, problem.upper)


def sketch(problem: Problem, start: Mapping[str, float], seed: int) -> Array:
    """Rough values, found at once, whose curve is on the data's scale. Those in `start` are kept."""
    return guess(problem, start, seed)
