"""Standard errors from the curvature of the loss, and their propagation to any function of the parameters."""

import math
from collections.abc import Sequence
from functools import cached_property
from operator import mul, truediv
from typing import NamedTuple

import numpy as np
lazy from scipy.special import ndtri, stdtrit

from fitscope.arrays import Array
from fitscope.errors import InputError
from fitscope.formula import Node, derivative, evaluate, linear_names
from fitscope.inference.scatter import Scatter
from fitscope.problem import Linearization, Problem
from fitscope.problem.inputs import as_number

LEVEL = 0.95

UNSEEN = 1e-13
"""A direction whose singular value is below this fraction of the largest is invisible to the data."""
_ROUNDING_MARGIN = 1e3
_CONDITION = 1e3
"""Up to this condition number, the Gram matrix gives the errors to ten digits."""


class Interval(NamedTuple):
    low: float
    high: float


class _Frame(NamedTuple):
    """Directions among the parameters, each parameter multiplied by `scale`."""

    scale: Array
    axes: Array
    """As rows, those that the data sees, each one standard error long were the noise 1."""
    unseen: Array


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
        self._local = self._without_vanished_terms(plain, local) if math.isfinite(chi_square) else local
        spread = self._local.spread if math.isfinite(chi_square) else None
        self._spread = spread if spread and spread.condition < _CONDITION else None
        self.degrees_of_freedom = problem.n_points - len(values if self._spread else self._frame.axes)
        self.variances = self.scatter.variances(chi_square, self.degrees_of_freedom)

    @cached_property
    @np.errstate(all="ignore")
    def _frame(self) -> _Frame:
        local, size = self._local, len(self._values)
        if not size or not math.isfinite(local.rss) or local.has_overflowed:
            return _Frame(np.ones(size), np.zeros((0, size)), np.eye(size))
        scale = np.array([length or 1.0 for length in local.lengths])
        singular, directions, _ = local.spectrum(scale, condition=_CONDITION if self._spread else 0)
        seen = np.count_nonzero(singular > UNSEEN * singular[:1])
        return _Frame(scale, directions[:seen] / singular[:seen, None], directions[seen:])

    def _without_vanished_terms(self, plain: Problem, local: Linearization) -> Linearization:
        """An amplitude that is only rounding error is zero, and then nothing else in its term is known."""
        least = _ROUNDING_MARGIN * self.scatter.rounding
        faint = [abs(effect) < least for effect in map(mul, self._values.tolist(), local.lengths)]
        if not any(faint):
            return local
        curve = plain.curve
        vanished = [
            f and bool(linear_names(curve.expression, (n,))) for n, f in zip(curve.names, faint, strict=True)
        ]
        return plain.linearize(np.where(vanished, 0.0, self._values))

    def multiplier(self, level: float = LEVEL) -> float:
        """Standard errors to each side of an interval: Student's t, or normal where sigma is absolute."""
        tail = (1 + check_level(level)) / 2
        if not self._problem.scale_errors:
            return float(ndtri(tail))
        return float(stdtrit(self.degrees_of_freedom, tail)) if self.degrees_of_freedom > 0 else math.inf

    def gradients(self, expressions: Sequence[Node]) -> Array:
        """A row for each expression in the problem's free and locked parameters."""
        names = self._problem.names
        if self._are_the_parameters(expressions):
            return np.eye(len(names))
        known = self._problem.curve.known(self._values)
        slopes = evaluate([derivative(node, name) for node in expressions for name in names], known)
        return np.reshape(slopes, (len(expressions), len(names)))

    @np.errstate(all="ignore")
    def of_gradients(self, gradients: Array) -> Array:
        """The standard error of each quantity whose gradient is a row; inf where the data cannot tell."""
        scale, axes, unseen = self._frame
        scaled = gradients / scale
        size = _lengths(scaled)
        errors = math.sqrt(self.variances.parameters) * _lengths(scaled @ axes.T)
        hidden = _lengths(scaled @ unseen.T) > 1e-6 * size
        return np.where(size == 0, 0.0, np.where(hidden | np.isnan(errors), np.inf, errors))

    def of_expressions(self, expressions: Sequence[Node]) -> Array:
        rank = self._problem.n_points - self.degrees_of_freedom
        if rank < len(self._values) or not self._are_the_parameters(expressions):
            return self.of_gradients(self.gradients(expressions))
        if self._spread:
            unit = self._spread.errors
        else:
            unit = list(map(truediv, _lengths(self._frame.axes.T).tolist(), self._frame.scale.tolist()))
        noise = math.sqrt(self.variances.parameters)
        return np.array([noise * error for error in unit])

    def _are_the_parameters(self, expressions: Sequence[Node]) -> bool:
        return tuple([node.name for node in expressions]) == self._problem.names

    @np.errstate(all="ignore")
    def correlation(self, expressions: Sequence[Node]) -> Array:
        """NaN for an expression that is constant."""
        spread = self.gradients(expressions) / self._frame.scale @ self._frame.axes.T
        spread /= _lengths(spread)[:, None]
        return np.asarray(np.clip(spread @ spread.T, -1.0, 1.0))

    @np.errstate(all="ignore")
    def traces(self) -> Array:
        """Row i is the move of all free parameters that takes the i-th one up by its error at least cost."""
        scale, axes, _ = self._frame
        along = axes.T / _lengths(axes.T)[:, None]
        return np.asarray(math.sqrt(self.variances.parameters) * along @ axes / scale)


def _lengths(rows: Array) -> Array:
    return np.asarray(np.hypot.reduce(rows, axis=-1, initial=0.0))
