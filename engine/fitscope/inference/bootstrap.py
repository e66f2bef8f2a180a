"""Bootstrap intervals: refit many data sets, each the fitted curve plus noise redrawn from the residuals."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from fitscope.arrays import Array
from fitscope.errors import InputError
from fitscope.formula import evaluate
from fitscope.inference.estimates import ON_A_BOUND, Estimate, parameter_estimates
from fitscope.inference.profile import MAX_REFIT_STEPS, why_no_intervals
from fitscope.inference.uncertainty import Interval
from fitscope.optimizers.batch import descend
from fitscope.problem.deviance import Poisson, Relative
from fitscope.problem.inputs import as_count
from fitscope.progress import Progress, portion

if TYPE_CHECKING:
    from fitscope.result import Result

SAMPLES = 1_000
_FEWEST, _MOST = 20, 1_000_000
_CELLS = 100_000
"""Data sets times points that are drawn and fitted together."""


@dataclass(frozen=True, eq=False)
class Bootstrap:
    samples: dict[str, Array]
    """The refitted values of each parameter that is not locked."""
    intervals: dict[str, Interval]


@np.errstate(all="ignore")
def bootstrap(result: Result, samples: int, level: float, seed: int, progress: Progress) -> Bootstrap:
    if reason := why_no_intervals(result):
        raise InputError(reason)
    if not _FEWEST <= (samples := as_count("The number of resamples", samples)) <= _MOST:
        raise InputError(f"The bootstrap takes {_FEWEST} to {_MOST:,} resamples, not {samples:,}.")
    curve = result.problem.curve
    estimates = [e for e in parameter_estimates(result, level) if e.name not in curve.held]
    fitted = _refits(result, samples, np.random.default_rng(as_count("seed", seed)), progress)
    known = curve.known(fitted)
    columns = evaluate([curve.reported[e.name] for e in estimates], known)
    drawn = {e.name: np.broadcast_to(c, len(fitted)).copy() for e, c in zip(estimates, columns, strict=True)}
    return Bootstrap(drawn, {e.name: _interval(e, drawn[e.name], level) for e in estimates})


def _interval(linear: Estimate, drawn: Array, level: float) -> Interval:
    low, high = np.quantile(drawn, [(1 - level) / 2, (1 + level) / 2], method="weibull").tolist()
    if math.isinf(linear.error) or linear.note == ON_A_BOUND:
        # Refits may not move such a parameter at all, and that must not pass for certainty.
        return Interval(min(low, linear.low), max(high, linear.high))
    return Interval(low, high)


def _refits(result: Result, samples: int, rng: np.random.Generator, progress: Progress) -> Array:
    problem, parts = result.problem, []
    size = max(1, _CELLS // problem.n_points)
    for first in range(0, samples, size):
        count = min(size, samples - first)
        stage = portion(progress, first / samples, (first + count) / samples)
        redrawn = replace(problem, y=_redraw(result, count, rng))
        batch = descend(
            redrawn,
            np.tile(result.values, (count, 1)),
            max_steps=MAX_REFIT_STEPS,
            tolerance=1e-9,
            project=True,
            progress=stage,
        )
        parts.append(batch.values)
    return np.concatenate(parts)


def _redraw(result: Result, count: int, rng: np.random.Generator) -> Array:
    problem, uncertainty = result.problem, result.uncertainty
    scatter, dof = uncertainty.scatter, uncertainty.degrees_of_freedom
    curve, shape = problem.curve.at(result.values, problem.variables), (count, problem.n_points)
    variance = np.full((count, 1), uncertainty.variances.point)
    if problem.scale_errors:
        # The size of the noise is itself uncertain. Without this, intervals from few points are too short.
        variance *= dof / rng.chisquare(dof, (count, 1))
    if isinstance(scatter.misfit, Poisson):
        means = np.maximum(curve, 0.0) / variance
        counts = rng.poisson(np.minimum(means, 1e15), shape)
        return np.asarray(variance * np.where(means < 1e15, counts, means))
    pool = scatter.standardized - (np.median if scatter.robust else np.mean)(scatter.standardized)
    if scatter.robust:
        noise = rng.choice(pool, shape) * np.sqrt(variance / uncertainty.variances.point * len(pool) / dof)
    elif dof > 1 and pool.std() > scatter.rounding:
        noise = rng.choice(pool / pool.std(), shape) * np.sqrt(variance)
    else:
        noise = rng.standard_normal(shape) * np.sqrt(variance)
    if isinstance(scatter.misfit, Relative):
        noise = np.maximum(noise, -0.99)
    return np.asarray(curve + noise * (1.0 if scatter.equivalent.sigma is None else scatter.equivalent.sigma))
