"""How the points scatter about a fitted curve, in terms that hold for every weighting and loss."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fitscope.arrays import EPS, Array, Indices
from fitscope.problem import Problem
from fitscope.problem.deviance import Deviance
from fitscope.problem.robust import Robust, Shape, shape
from fitscope.problem.squares import misfit_of

OUTLIER_SIGMAS = 3.0


class Variances(NamedTuple):
    """Each is 1 where sigma is taken as absolute, and the reduced chi-square in rescaled least squares."""

    point: float
    """Of a new standardized residual."""
    parameters: float
    """The covariance is this over the information."""
    loss: float
    """The rise of the minimised sum at one standard error."""


class Scatter:
    def __init__(self, problem: Problem, values: Array) -> None:
        self.problem, self._values = problem, values
        misfit = misfit_of(problem)
        self.robust = misfit if isinstance(misfit, Robust) else None
        self.misfit = self.robust.inner if self.robust else misfit
        """Beneath any robust loss."""

    @cached_property
    def equivalent(self) -> Problem:
        return misfit_of(self.problem).equivalent(self.problem, self._values)

    @cached_property
    def standardized(self) -> Array:
        """Data minus curve, each in its own sigma."""
        return -self.equivalent.plain_residuals(self._values)

    @property
    def stated_sigma(self) -> Array | None:
        """The sigma that the user gave, as opposed to one that a weighting made up."""
        return None if isinstance(self.misfit, Deviance) else self.problem.sigma

    @property
    def rounding(self) -> float:
        """The length of the residuals of a fit that is exact but for rounding error."""
        return EPS * self.problem.data_norm

    @cached_property
    @np.errstate(all="ignore")
    def _unsoftened(self) -> Array:
        return self.misfit.residuals(self.problem, self._values, slice(None))

    @cached_property
    @np.errstate(all="ignore")
    def _shape(self) -> Shape:
        assert self.robust
        return shape(self.robust.loss, self._unsoftened / self.robust.scale)

    @property
    def discounted_rows(self) -> Indices:
        """The rows of the user's data that a robust loss treats as outliers."""
        if self.robust is None:
            return np.zeros(0, dtype=np.intp)
        points = np.flatnonzero(np.abs(self._unsoftened) > OUTLIER_SIGMAS * self.robust.noise)
        return self.problem.rows[points]

    def informative(self) -> Problem:
        """The plain problem whose J'J is the information. An outlier carries little of it."""
        plain = self.equivalent
        if self.robust is None:
            return plain
        return replace(plain, sigma=(1.0 if plain.sigma is None else plain.sigma) / np.sqrt(self._shape.pull))

    def variances(self, chi_square: float, degrees_of_freedom: float) -> Variances:
        if not self.problem.scale_errors:
            return Variances(1.0, 1.0, 1.0)
        if degrees_of_freedom <= 0:
            return Variances(math.inf, math.inf, math.inf)
        least = self.rounding**2 / degrees_of_freedom
        if self.robust is None:
            return Variances(*[max(chi_square / degrees_of_freedom, least)] * 3)
        # Huber's sandwich estimate, with his correction for small samples.
        _, pull, curvature = self._shape
        firmness = float(curvature.mean())
        if not firmness > 0:
            return Variances(math.inf, math.inf, math.inf)
        influence = max(float(np.sum((pull * self._unsoftened) ** 2)) / degrees_of_freedom, least)
        correction = 1 + (1 - degrees_of_freedom / len(pull)) * float(curvature.var()) / firmness**2
        loss = correction**2 * influence / firmness
        return Variances(loss / firmness, loss / firmness * float(pull.mean()), loss)

    def sigma_at(self, variables: Mapping[str, Array], curve: Array) -> Array:
        """The sigma that a new point would have. Between given sigmas it is interpolated."""
        if isinstance(self.misfit, Deviance):
            return self.misfit.sigma_at(self.problem, curve)
        if self.equivalent.sigma is None:
            return np.ones_like(curve)
        if len(self.problem.variables) > 1:
            return np.full_like(curve, np.sqrt(np.mean(self.equivalent.sigma**2)))
        return np.asarray(np.interp(next(iter(variables.values())), *self._sigma_by_x))

    @cached_property
    def _sigma_by_x(self) -> tuple[Array, Array]:
        assert self.equivalent.sigma is not None
        (x,) = self.problem.variables.values()
        places, group = np.unique(x, return_inverse=True)
        return places, np.sqrt(np.bincount(group, self.equivalent.sigma**2) / np.bincount(group))
