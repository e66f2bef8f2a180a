"""New data sets for the bootstrap: the fitted curve, plus noise like that of the residuals."""

import math
from typing import NamedTuple

import numpy as np

from fitscope.arrays import Array
from fitscope.problem.deviance import Poisson, Relative
from fitscope.problem.problem import ALL, Rows
from fitscope.problem.robust import shape
lazy from fitscope.result import Result

_MOST_COUNTS = 1e15
_SPIKES = 3e-4
"""The share of the residuals that counts as spikes."""


class Law(NamedTuple):
    """How each point's pull is distributed, apart from the spikes."""

    mean: Array
    variance: Array
    oddness: Array
    """The square of its skewness, or as great a departure from the normal."""
    spikes: Array
    """The largest pulls, which are too rare to average out. Each is as likely as any other residual."""


class Noise:
    """A point's *pull* is the standardized miss that would move a least-squares fit as it moves this one."""

    def __init__(self, result: Result) -> None:
        problem, uncertainty = result.problem, result.uncertainty
        self._scatter = scatter = uncertainty.scatter
        self._dof, self._variance = uncertainty.degrees_of_freedom, uncertainty.variances.point
        self.curve = problem.curve.at(result.values, problem.variables)
        self._sigma = np.ones(problem.n_points) if (sigma := scatter.equivalent.sigma) is None else sigma
        self._is_counted = isinstance(scatter.misfit, Poisson)
        self._robust = None if self._is_counted else scatter.robust
        self._pool, self._firmness = None if self._is_counted else self._residuals(), 1.0
        if self._robust and self._pool is not None:
            self._firmness = float(shape(self._robust.loss, self._pool / self._robust.scale).curvature.mean())

    def _residuals(self) -> Array | None:
        """Centred so that they pull neither way, and as large as the noise. None if they cannot tell."""
        misses, robust = self._scatter.standardized, self._robust
        if robust:
            pool = (misses - np.median(misses)) * math.sqrt(len(misses) / self._dof)
            for _ in range(100):
                pool -= (shift := np.average(pool, weights=shape(robust.loss, pool / robust.scale).pull))
                if abs(shift) < 1e-3 * robust.scale / math.sqrt(len(pool)):
                    break
            return np.asarray(pool)
        if self._dof > 1 and (size := misses.std()) > self._scatter.rounding:
            return np.asarray((misses - misses.mean()) / size * math.sqrt(self._variance))
        return None

    def sizes(self, count: int, rng: np.random.Generator) -> Array:
        """A factor for each data set. Without this doubt of the noise, intervals would be too short."""
        if not self._scatter.problem.scale_errors:
            return np.ones((count, 1))
        return np.asarray(np.sqrt(self._dof / rng.chisquare(self._dof, (count, 1))))

    def draw(self, sizes: Array, rng: np.random.Generator, rows: Rows = ALL) -> Array:
        """A row of y for each of `sizes`."""
        curve = self.curve[rows]
        cells = len(sizes), len(curve)
        if self._is_counted:
            quantum = self._variance * sizes**2
            means = np.maximum(curve, 0.0) / quantum
            counts = rng.poisson(np.minimum(means, _MOST_COUNTS), cells)
            return np.asarray(quantum * np.where(means < _MOST_COUNTS, counts, means))
        if self._pool is None:
            noise = rng.normal(0.0, math.sqrt(self._variance), cells)
        else:
            noise = rng.choice(self._pool, cells)
        noise *= sizes
        if isinstance(self._scatter.misfit, Relative):
            np.maximum(noise, -0.99, out=noise)
        noise *= self._sigma[rows]
        noise += curve
        return np.asarray(noise)

    def pulls(self, ys: Array, rows: Rows = ALL) -> Array:
        return self._softened((ys - self.curve[rows]) / self._sigma[rows])

    def _softened(self, misses: Array) -> Array:
        if self._robust is None:
            return misses
        return np.asarray(
            misses * shape(self._robust.loss, misses / self._robust.scale).pull / self._firmness
        )

    def law(self) -> Law:
        ones, none = np.ones(len(self.curve)), np.zeros(0)
        if self._is_counted:
            counts = np.maximum(self.curve, 0.0)
            oddness = np.where(counts > 0, self._variance / counts, 0.0)
            return Law(self.pulls(counts), self._variance * counts / self._sigma**2, oddness, none)
        if self._pool is None:
            return Law(0 * ones, self._variance * ones, 0 * ones, none)
        is_relative = isinstance(self._scatter.misfit, Relative)
        pulls = self._softened(np.maximum(self._pool, -0.99) if is_relative else self._pool)
        is_spike = np.abs(pulls) > np.quantile(np.abs(pulls), 1 - _SPIKES)
        calm = np.where(is_spike, 0.0, pulls)
        scores = (calm - calm.mean()) / (calm.std() or 1.0)
        squares = scores * scores
        # Kurtosis moves a quantile far less than skewness does.
        oddness = ones * max(np.mean(squares * scores) ** 2, abs(np.mean(squares * squares) - 3) / 100)
        return Law(calm.mean() * ones, calm.var() * ones, oddness, pulls[is_spike])
