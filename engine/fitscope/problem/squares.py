"""Weighted least squares, and what every other misfit shares with it."""

from collections.abc import Sequence

from fitscope.arrays import Array
from fitscope.problem.problem import Problem, Rows


class Squares:
    """The `Misfit` that a problem has when it names none."""

    def residuals(self, problem: Problem, values: Array, rows: Rows) -> Array:
        return problem.plain_residuals(values, rows)

    def system(
        self, problem: Problem, values: Array, rows: Rows, wanted: Sequence[str] | None, limits: bool
    ) -> Array:
        return problem.plain_system(values, rows, wanted, limits)

    def telling(self, heights: Array) -> Array:
        return heights

    def equivalent(self, problem: Problem, values: Array) -> Problem:
        """The plain problem that has the same information and standardized residuals at `values`."""
        return problem


def misfit_of(problem: Problem) -> Squares:
    return problem.misfit if isinstance(problem.misfit, Squares) else Squares()
