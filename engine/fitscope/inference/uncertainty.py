"""Standard errors from the curvature of the loss, and their propagation to any function of the parameters."""

import math
from collections.abc import Sequence

import numpy as np

from fitscope.arrays import Array
from fitscope.formula import Node, derivative, evaluate
from fitscope.problem import Linearization, Problem

_UNSEEN = 1e-13
"""A direction whose singular value is below this fraction of the largest is invisible to the data."""


class Uncertainty:
    def __init__(self, problem: Problem, values: Array, local: Linearization) -> None:
        self._problem, self._values = problem, values
        self._scale = np.where(local.norms > 0, local.norms, 1.0)
        singular, directions, _ = local.spectrum(self._scale, condition=1e3)
        seen = singular > _UNSEEN * singular[:1]
        self._axes = directions[seen] / singular[seen, None]
        self._unseen = directions[~seen]
        self.degrees_of_freedom = problem.n_points - int(seen.sum())
        variance = local.rss / self.degrees_of_freedom if self.degrees_of_freedom else math.inf
        self._scatter = math.sqrt(variance) if problem.scale_errors else 1.0

    @np.errstate(all="ignore")
    def of_gradients(self, gradients: Array) -> Array:
        """The standard error of each quantity whose gradient is a row; inf where the data cannot tell."""
        scaled = gradients / self._scale
        size = np.hypot.reduce(scaled, axis=-1, initial=0.0)
        errors = self._scatter * np.hypot.reduce(scaled @ self._axes.T, axis=-1, initial=0.0)
        hidden = np.hypot.reduce(scaled @ self._unseen.T, axis=-1, initial=0.0) > 1e-6 * size
        return np.where(size == 0, 0.0, np.where(hidden | np.isnan(errors), np.inf, errors))

    def of_expressions(self, expressions: Sequence[Node]) -> Array:
        """The standard errors of expressions in the problem's free and locked parameters."""
        names = self._problem.names
        if [node.name for node in expressions] == list(names):
            return self.of_gradients(np.eye(len(names)))
        known = {**dict(zip(names, self._values, strict=True)), **self._problem.curve.held}
        slopes = evaluate([derivative(node, name) for node in expressions for name in names], known)
        return self.of_gradients(np.reshape(slopes, (len(expressions), len(names))))
