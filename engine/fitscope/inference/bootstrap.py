"""Bootstrap intervals: refit many data sets, each the fitted curve plus noise redrawn from the residuals."""

import math
from dataclasses import dataclass, replace

import numpy as np

from fitscope.arrays import Array
from fitscope.errors import InputError
from fitscope.formula import evaluate
from fitscope.inference.condensed import condensed_refits
from fitscope.inference.estimates import ON_A_BOUND, Estimate, parameter_estimates
from fitscope.inference.profile import why_no_intervals
from fitscope.inference.refits import Refitter, batches
from fitscope.inference.uncertainty import Interval
from fitscope.inference.walk import check_refittable
from fitscope.problem.inputs import as_count
from fitscope.progress import Progress
lazy from fitscope.result import Result

SAMPLES = 1_000
_FEWEST, _MOST = 20, 1_000_000
_PRECISION = 0.3
"""In standard errors, over the root of the number of resamples: a ninth of the chance error of a 95% end."""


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
    check_refittable(result)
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
    problem, refitter = result.problem, Refitter(result, _PRECISION / math.sqrt(samples))
    if (fitted := condensed_refits(refitter, samples, rng, progress)) is not None:
        return fitted
    fitted, noise = np.empty((samples, len(problem.names))), refitter.noise
    for members, stage in batches(samples, problem.n_points, progress):
        ys = noise.draw(noise.sizes(len(fitted[members]), rng), rng)
        fitted[members] = refitter.refit(replace(problem, y=ys), refitter.scores(ys), stage)
    return fitted
