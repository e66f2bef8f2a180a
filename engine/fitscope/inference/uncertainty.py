"""Standard errors from the curvature of the loss, and their propagation to any function of the parameters."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fitscope.arrays import Array
from fitscope.errors import InputError
from fitscope.formula import Node, derivative, evaluate, linear_names, symbol
from fitscope.inference.scatter import Scatter
from fitscope.problem import Linearization, Problem
from fitscope.problem.inputs import as_number

LEVEL = 0.95

UNSEEN = 1e-13
"""A direction whose singular value is below this fraction of the largest is invisible to the data."""
_ROUNDING_MARGIN = 1e3


class Interval(NamedTuple):
    low: float
    high: float


def check_level(level: float) -> float:
    if not 0 < (checked := as_number("The confidence level", level)) < 1:
        raise InputError(f"The confidence level must lie between 0 and 1, such as 0.95, not {checked:g}.")
    return checked


class Uncertainty:
    """`local` saves work, where the caller has the problem's linearization at `values`."""

    @np.errstate(all="ignore")
    def __init__(self, problem: Problem, values: Array, local: Linearization | None = None) -> None:
        self._problem, self._values = problem, values
        self.scatter = Scatter(problem, values)
        plain = self.scatter.informative()
        if local is None or plain is not problem:
            local = plain.linearize(values)
        chi_square = local.rss
        local = self._without_vanished_terms(plain, local)
        size = len(values)
        self._scale, self._axes, self._unseen = np.ones(size), np.zeros((0, size)), np.eye(size)
        if size and math.isfinite(chi_square) and not local.has_overflowed:
            self._scale = np.where(local.norms > 0, local.norms, 1.0)
            singular, directions, _ = local.spectrum(self._scale, condition=1e3)
            seen = singular > UNSEEN * singular[:1]
            self._axes, self._unseen = directions[seen] / singular[seen, None], directions[~seen]
        self.degrees_of_freedom = problem.n_points - len(self._axes)
        self.variances = self.scatter.variances(chi_square, self.degrees_of_freedom)

    def _without_vanished_terms(self, plain: Problem, local: Linearization) -> Linearization:
        """An amplitude that is only rounding error is zero, and then nothing else in its term is known."""
        faint = np.abs(self._values) * local.norms < _ROUNDING_MARGIN * self.scatter.rounding
        if not faint.any():
            return local
        curve = plain.curve
        vanished = [
            f and bool(linear_names(curve.expression, (n,))) for n, f in zip(curve.names, faint, strict=True)
        ]
        return plain.linearize(np.where(vanished, 0.0, self._values))

    def multiplier(self, level: float = LEVEL) -> float:
        """Standard errors to each side of an interval: Student's t, or normal where sigma is absolute."""
        from scipy.special import ndtri, stdtrit

        tail = (1 + check_level(level)) / 2
        if not self._problem.scale_errors:
            return float(ndtri(tail))
        return float(stdtrit(self.degrees_of_freedom, tail)) if self.degrees_of_freedom > 0 else math.inf

    def gradients(self, expressions: Sequence[Node]) -> Array:
        """A row for each expression in the problem's free and locked parameters."""
        names = self._problem.names
        if list(expressions) == [symbol(name) for name in names]:
            return np.eye(len(names))
        known = self._problem.curve.known(self._values)
        slopes = evaluate([derivative(node, name) for node in expressions for name in names], known)
        return np.reshape(slopes, (len(expressions), len(names)))

    @np.errstate(all="ignore")
    def of_gradients(self, gradients: Array) -> Array:
        """The standard error of each quantity whose gradient is a row; inf where the data cannot tell."""
        scaled = gradients / self._scale
        size = _lengths(scaled)
        errors = math.sqrt(self.variances.parameters) * _lengths(scaled @ self._axes.T)
        hidden = _lengths(scaled @ self._unseen.T) > 1e-6 * size
        return np.where(size == 0, 0.0, np.where(hidden | np.isnan(errors), np.inf, errors))

    def of_expressions(self, expressions: Sequence[Node]) -> Array:
        return self.of_gradients(self.gradients(expressions))

    @np.errstate(all="ignore")
    def correlation(self, expressions: Sequence[Node]) -> Array:
        """NaN for an expression that is constant."""
        spread = self.gradients(expressions) / self._scale @ self._axes.T
        spread /= _lengths(spread)[:, None]
        return np.asarray(np.clip(spread @ spread.T, -1.0, 1.0))

    @np.errstate(all="ignore")
    def traces(self) -> Array:
        """Row i is the move of all free parameters that takes the i-th one up by its error at least cost."""
        along = self._axes.T / _lengths(self._axes.T)[:, None]
        return np.asarray(math.sqrt(self.variances.parameters) * along @ self._axes / self._scale)


def _lengths(rows: Array) -> Array:
    return np.asarray(np.hypot.reduce(rows, axis=-1, initial=0.0))
