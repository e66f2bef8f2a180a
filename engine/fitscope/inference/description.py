"""Says how the points were weighted, and whether the data bear that out."""

import math

import numpy as np
lazy from scipy.special import chdtr

from fitscope.arrays import Array
from fitscope.inference.rounding import significant
from fitscope.inference.scatter import OUTLIER_SIGMAS, Scatter
from fitscope.problem import Problem
from fitscope.problem.deviance import Poisson, Relative
from fitscope.problem.orthogonal import Orthogonal
from fitscope.words import name_rows

_UNLIKELY = 1e-3
"""Chi-square contradicts the sigmas when it lies this far into either tail."""
_SIGMAS = "the given sigmas"
_ENOUGH_COUNTS = 5
"""Only bins that expect so many counts follow the chi-square distribution."""


def weighting_sentence(scatter: Scatter) -> str:
    problem, stated = scatter.problem, "the sigmas"
    if isinstance(scatter.misfit, Poisson):
        weights, stated = "Poisson counts, fitted by likelihood", "the counts"
    elif isinstance(scatter.misfit, Relative):
        weights, stated = "Relative weights (1/curve²)", ""
    elif isinstance(scatter.misfit, Orthogonal):
        weights = "Weighted by the sigmas of x and y (orthogonal distances)"
    else:
        weights, stated = ("Unweighted", "") if problem.sigma is None else ("Weighted by 1/sigma²", stated)
    if robust := scatter.robust:
        origin = "" if robust.given_scale else ", estimated from the data"
        weights += f", with the {robust.loss.label} loss at scale {significant(robust.scale, 3)}{origin}"
    if not problem.scale_errors:
        return f"{weights}. Errors come from {stated} alone, and were not rescaled."
    if robust or not stated:
        return f"{weights}. Errors are scaled to the scatter of the residuals."
    return f"{weights}. Errors were rescaled by the reduced chi-square."


def discounted_sentence(scatter: Scatter) -> str | None:
    if not len(rows := scatter.discounted_rows):
        return None
    where = name_rows(rows)
    return f"The loss discounts {where}, more than {OUTLIER_SIGMAS:g} standard deviations from the curve."


@np.errstate(all="ignore")
def chi_square_sentence(problem: Problem, values: Array, degrees_of_freedom: int) -> str | None:
    """A warning where absolute sigmas, or Poisson noise, cannot account for the scatter."""
    if problem.scale_errors or degrees_of_freedom <= 0:
        return None
    scatter, dof = Scatter(problem, values), float(degrees_of_freedom)
    residuals, is_poisson = scatter.standardized, isinstance(scatter.misfit, Poisson)
    if is_poisson:
        residuals = residuals[problem.curve.at(values, problem.variables) >= _ENOUGH_COUNTS]
        dof -= problem.n_points - len(residuals)
    reduced = float(residuals @ residuals) / dof if dof > 0 else math.nan
    return contradiction(reduced, dof, "Poisson noise" if is_poisson else _SIGMAS)


def contradiction(reduced: float, dof: float, claim: str = _SIGMAS) -> str | None:
    """A sentence, if this reduced chi-square is too far from 1."""
    if not _is_unlikely(reduced, dof):
        return None
    opening = f"The reduced chi-square is {significant(reduced, 3)}, which contradicts {claim}"
    if reduced < 1:
        return f"{opening}: the points scatter less than that, so the errors are probably too large."
    return (
        f"{opening}: the points scatter {significant(math.sqrt(reduced), 2)} times as much. Either the model "
        "misses something, or the errors are too small and should be rescaled."
    )


def _is_unlikely(reduced: float, dof: float) -> bool:
    # The cube root is nearly normal (Wilson and Hilferty), which clears most fits without loading SciPy.
    if math.isnan(reduced) or (dof > 10 and abs(math.cbrt(reduced) - 1) < 2.5 * math.sqrt(2 / (9 * dof))):
        return False
    return not _UNLIKELY < chdtr(dof, reduced * dof) < 1 - _UNLIKELY
