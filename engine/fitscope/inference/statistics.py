"""How well a curve fits, and the likelihood by which fits are compared."""

import math
from dataclasses import dataclass

import numpy as np
lazy from scipy.special import gammaln, xlogy

from fitscope.arrays import Array
from fitscope.inference.scatter import Scatter
from fitscope.inference.uncertainty import Uncertainty
from fitscope.problem.deviance import Poisson
from fitscope.problem.robust import TUNING, shape
from fitscope.step import Step

_ROUNDING_MARGIN = 100
"""Fits that are both exact to this many rounding errors are equally likely, so the simpler one wins."""


@dataclass(frozen=True)
class Statistics:
    """A figure that the data do not define is NaN. docs/statistics.md gives each formula."""

    n_points: int
    n_parameters: int
    """The free ones."""
    degrees_of_freedom: int
    rss: float
    loss: float
    """The sum that was minimised. It is `rss` in least squares."""
    chi_square: float
    reduced_chi_square: float
    rmse: float
    r_squared: float
    adjusted_r_squared: float
    log_likelihood: float
    aic: float
    aicc: float
    """Infinite where there are too few points for so many parameters."""
    bic: float


@np.errstate(all="ignore")
def residual_sum(step: Step) -> float:
    """The sum of squared vertical misses, each in its sigma where the user gave one."""
    problem = step.problem
    if problem.misfit is None:
        return step.rss
    return _sum_of_squares(_misses(step), Scatter(problem, step.values).stated_sigma)


@np.errstate(all="ignore")
def statistics_of(step: Step, uncertainty: Uncertainty) -> Statistics:
    problem, scatter = step.problem, uncertainty.scatter
    n, free, sigma = problem.n_points, len(problem.names), scatter.stated_sigma
    dof = uncertainty.degrees_of_freedom
    per_dof = 1 / dof if dof > 0 else math.nan
    rss = residual_sum(step)
    mean = np.average(problem.y, weights=None if sigma is None else (sigma.min() / sigma) ** 2)
    unexplained = (
        float(np.divide(rss, _sum_of_squares(problem.y - mean, sigma))) if np.ptp(problem.y) else math.nan
    )
    chi_square = rss if problem.misfit is None else _sum_of_squares(scatter.standardized)
    likelihood = _log_likelihood(scatter, step.rss)
    estimated = free + problem.scale_errors
    aic = 2 * estimated - 2 * likelihood
    spare = n - estimated - 1
    return Statistics(
        n_points=n,
        n_parameters=free,
        degrees_of_freedom=dof,
        rss=rss,
        loss=step.rss,
        chi_square=chi_square,
        reduced_chi_square=chi_square * per_dof,
        rmse=math.sqrt((rss if sigma is None else _sum_of_squares(_misses(step))) * per_dof),
        r_squared=1 - unexplained,
        adjusted_r_squared=1 - unexplained * (n - 1) * per_dof,
        log_likelihood=likelihood,
        aic=aic,
        aicc=aic + 2 * estimated * (estimated + 1) / spare if spare > 0 else math.inf,
        bic=estimated * math.log(n) - 2 * likelihood,
    )


def _misses(step: Step) -> Array:
    return step.problem.y - step.problem.curve.at(step.values, step.problem.variables)


def _sum_of_squares(misses: Array, sigma: Array | None = None) -> float:
    scaled = misses if sigma is None else misses / sigma
    return float(scaled @ scaled)


def _log_likelihood(scatter: Scatter, loss: float) -> float:
    problem, n = scatter.problem, scatter.problem.n_points
    if not math.isfinite(loss):
        return -math.inf
    if isinstance(scatter.misfit, Poisson) and not problem.scale_errors:
        return float(np.sum(xlogy(problem.y, problem.y) - problem.y - gammaln(problem.y + 1))) - loss / 2
    widths = 0.0 if problem.sigma is None else float(np.log(problem.sigma).sum())
    if robust := scatter.robust:
        # The noise is taken to have the density exp(-cost/2), whose area is found by quadrature.
        z = np.linspace(-60.0, 60.0, 2401)
        area = np.trapezoid(np.exp(-z * z * shape(robust.loss, z / TUNING[robust.loss]).cost / 2), z)
        return -loss / robust.noise / robust.noise / 2 - n * math.log(robust.noise * area) - widths
    if not problem.scale_errors:
        return -(loss + n * math.log(math.tau)) / 2 - widths
    loss = max(loss, (_ROUNDING_MARGIN * scatter.rounding) ** 2, math.ulp(0.0))
    return -n * (math.log(loss) + math.log(math.tau / n) + 1) / 2 - widths
