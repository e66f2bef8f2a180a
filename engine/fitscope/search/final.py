"""The best minima of a search meet on all of the data, under the true loss."""

import math
from collections.abc import Callable, Generator, Iterator
from itertools import islice

import numpy as np

from fitscope.arrays import Array, scattered
from fitscope.optimizers.method import Point
from fitscope.problem import Problem
from fitscope.search.polish import polish
from fitscope.search.races import RESOLUTION, SAME
from fitscope.search.waves import Waves

_LONG = 10_000
_SCREENED = 4_000
"""The rows on which finalists first meet a loss other than least squares."""
_BY_CHANCE = 30
"""The most by which noise can put the true minimum above another, in chi-square."""
_TRIAL_STEPS = 100
"""How far each finalist descends on all of the data before they are compared."""


class Final:
    def __init__(
        self, problem: Problem, waves: Waves, shown: Callable[[list[Array]], Iterator[Point]]
    ) -> None:
        """`shown` turns the candidates in the running into what the search yields."""
        self._problem, self._waves, self._shown = problem, waves, shown

    def winner(self, finalists: Array) -> Generator[Point, None, Array]:
        """The finalist that does best on all of the data; of equals, the first."""
        if len(finalists) > 1 and self._problem.misfit is not None and self._problem.n_points > 2 * _SCREENED:
            finalists = yield from self._contenders(finalists)
        if len(finalists) == 1:
            return np.asarray(finalists[0])
        problem = self._problem
        ends, rss = yield from self._descended(problem, finalists)
        scores = np.fmin(self._waves.handicapped(ends, rss, problem.n_points), np.inf)
        return np.asarray(ends[np.argmax(scores <= scores.min() * (1 + 1e-9))])

    def _contenders(self, finalists: Array) -> Generator[Point, None, Array]:
        """The finalist that leads on all rows, and the other minima that a sample cannot rule out."""
        problem = self._problem
        sample = problem.subset(scattered(problem.n_points, _SCREENED))
        ends, rss = yield from self._descended(sample, finalists)
        losses = []
        for values in finalists:
            losses.append(np.fmin(problem.rss(values), math.inf))
            yield from self._shown([ends])
        # The leader goes on as it is: it may hold a feature too narrow for the sample.
        leader = np.argmin(losses)
        basins = np.isclose(rss[:, None], rss, rtol=SAME, atol=0.0).argmax(axis=1)
        others = np.setdiff1d(basins[rss <= rss.min() * (1 + _BY_CHANCE / _SCREENED)], basins[leader])
        return np.vstack([finalists[leader], ends[others]])

    def _descended(self, problem: Problem, finalists: Array) -> Generator[Point, None, tuple[Array, Array]]:
        """Where each finalist gets to, and its loss there. One that cannot catch up is not followed far."""
        ends, losses = finalists.copy(), np.full(len(finalists), math.inf)
        for i, values in enumerate(finalists):
            for count, point in enumerate(islice(polish(problem, values), _TRIAL_STEPS)):
                rss = float(np.fmin(point.rss or 0.0, math.inf))
                ends[i], fall, losses[i] = point.values, losses[i] - rss, rss
                if problem is not self._problem or problem.n_points > _LONG or count % 20 == 19:
                    yield from self._shown([ends])
                is_over = rss - 25 * fall > losses.min() or fall < 1e-4 * rss / problem.n_points
                if is_over and rss > (RESOLUTION * problem.data_norm) ** 2:
                    break
            if losses.min() <= (1e-14 * problem.data_norm) ** 2:
                break
            yield from self._shown([ends])
        return ends, losses
