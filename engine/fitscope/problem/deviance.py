"""Noise that grows with the curve: Poisson counts, and errors proportional to y.

Weights taken from the observed y favour the points that happen to lie low, and so pull the curve down. The
likelihood does not. Its deviance has one positive term a point, whose signed root serves as the residual:

    Poisson    2 y (q - 1 - ln q), with q = curve/y
    relative   2 (q - 1 - ln q), with q = y/curve: the gamma deviance, whose minimum has weights 1/curve²
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fitscope.arrays import Array
from fitscope.problem.problem import Problem, Rows
from fitscope.problem.squares import Squares

_SERIES = [2 * (-1) ** k / (k + 2) for k in reversed(range(8))]


def _bend(ratio: Array) -> Array:
    """sqrt(2 (q - 1 - ln q)) / |q - 1|, which tends to 1 where the formula cancels."""
    excess = ratio - 1
    square = 2 * (excess - np.log(ratio)) / excess / excess
    near = np.abs(excess) < 0.01
    square[near] = np.polyval(_SERIES, excess[near])
    return np.asarray(np.sqrt(square))


class Deviance(Squares, ABC):
    """Close to a curve of zero, a residual goes on along its tangent, so a start beyond can come back."""

    @abstractmethod
    def _root(self, curve: Array, y: Array) -> tuple[Array, Array]:
        """The residuals, and their derivatives by the curve."""

    @abstractmethod
    def sigma_at(self, problem: Problem, curve: Array) -> Array:
        """The noise where the curve has these values, up to a common factor."""

    def residuals(self, problem: Problem, values: Array, rows: Rows) -> Array:
        return self._root(problem.curve.at(values, problem.variables_at(rows)), problem.y[..., rows])[0]

    def system(
        self, problem: Problem, values: Array, rows: Rows, wanted: Sequence[str] | None, limits: bool
    ) -> Array:
        y = problem.y[..., rows]
        out = np.empty(
            (*values.shape[:-1], len(problem.names if wanted is None else wanted) + 1, y.shape[-1])
        )
        curve = problem.curve.fill(out, values, problem.variables_at(rows), wanted, limits=limits)
        out[..., -1, :], slope = self._root(curve, y)
        out[..., :-1, :] *= slope[..., None, :]
        return out

    def equivalent(self, problem: Problem, values: Array) -> Problem:
        sigma = self.sigma_at(problem, problem.curve.at(values, problem.variables))
        return replace(problem, sigma=sigma, misfit=None)


class Poisson(Deviance):
    def _root(self, curve: Array, y: Array) -> tuple[Array, Array]:
        ratio = np.maximum(curve / y, 1e-9)
        bend, root = _bend(ratio), np.sqrt(y)
        slope = 1 / (ratio * root * bend)
        residuals = (ratio - 1) * root * bend + slope * np.minimum(curve - 1e-9 * y, 0.0)
        size = np.sqrt(2 * np.abs(curve))
        return (
            np.where(y > 0, residuals, np.copysign(size, curve)),
            np.where(y > 0, slope, np.where(size > 0, 1 / size, 0.0)),
        )

    def sigma_at(self, problem: Problem, curve: Array) -> Array:
        # n empty bins cannot tell a rate of zero from one of 1/n.
        return np.asarray(np.sqrt(np.maximum(curve, 1 / problem.n_points)))


class Relative(Deviance):
    def _root(self, curve: Array, y: Array) -> tuple[Array, Array]:
        share = curve / y
        ratio = 1 / np.maximum(share, 1e-3)
        bend = _bend(ratio)
        residuals = (1 - ratio) * bend + ratio / bend * np.minimum(share - 1e-3, 0.0)
        return np.sign(y) * residuals, ratio / bend / np.abs(y)

    def sigma_at(self, problem: Problem, curve: Array) -> Array:
        return np.asarray(np.maximum(np.abs(curve), 1e-3 * np.abs(problem.y).min()))
