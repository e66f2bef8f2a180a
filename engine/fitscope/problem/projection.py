"""Variable projection: the linear parameters are solved exactly, and the optimizer sees only the rest."""

import math

import numpy as np

from fitscope.arrays import Array, Indices
from fitscope.problem.linearization import Linearization
from fitscope.problem.problem import Problem


class Projected:
    """An `Objective` over a problem's nonlinear parameters, with Kaufman's Jacobian."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.kept = ~problem.linear
        self.lower, self.upper = problem.lower[self.kept], problem.upper[self.kept]
        self.n_points, self.data_norm = problem.n_points, problem.data_norm
        self._solved = [name for name, linear in zip(problem.names, problem.linear, strict=True) if linear]
        self._last: tuple[bytes, Array] | None = None

    def expand(self, values: Array) -> Array:
        """All of the problem's values, with the linear ones at their best."""
        if self._last is None or self._last[0] != values.tobytes():
            full = np.zeros(len(self.kept))
            full[self.kept] = values
            basis = self.problem.linearize(full, self._solved)
            if self._solved and math.isfinite(basis.rss) and not basis.has_overflowed:
                with np.errstate(all="ignore"):
                    full[~self.kept] = basis.newton_step()
            self._last = values.tobytes(), full
        return self._last[1]

    def rss(self, values: Array) -> float:
        return self.problem.rss(self.expand(values))

    def loss_and_gradient(self, values: Array, rows: Indices | None = None) -> tuple[float, Array]:
        loss, gradient = self.problem.loss_and_gradient(self.expand(values), rows)
        return loss, gradient[self.kept]

    def linearize(self, values: Array) -> Linearization:
        full = self.problem.linearize(self.expand(values))
        if not self._solved:
            return full
        if not math.isfinite(full.rss) or full.has_overflowed:
            return Linearization.of_root(np.full((1, len(values) + 1), np.nan))
        return full.eliminating(~self.kept)
