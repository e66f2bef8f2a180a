"""What the learning rate has to do with a run that blew up or crawled."""

import math
from collections.abc import Mapping
from itertools import islice

import numpy as np

from fitscope.arrays import Array
from fitscope.optimizers import OPTIMIZERS
from fitscope.optimizers.sgd import usual_batch
from fitscope.options import AUTO, Options
from fitscope.problem import Problem, Projected
from fitscope.progress import Progress
from fitscope.verdicts import wording
from fitscope.verdicts.descent import hessian
from fitscope.verdicts.site import Site, affordable, sample_rows
from fitscope.verdicts.verdict import Cure

RATE = "learning_rate"
_SLOW_CONDITION = 300
_TRIAL_STEPS = 200


def rate_limit(site: Site, options: Options) -> float | None:
    """The largest learning rate that is stable at `site`; None for the adaptive methods, which have none.

    With L the largest eigenvalue of the loss's Hessian, plain descent is stable below 2/L.
    """
    problem, settings = site.problem, options.all_settings()
    if options.project and problem.linear.any():
        curvature = site.local.eliminating(problem.linear).gram[:-1, :-1]
    else:
        curvature = site.local.gram[:-1, :-1]
    if not curvature.size or not np.isfinite(curvature).all():
        return None
    steepest = np.linalg.eigvalsh(curvature)[-1]
    if len(curvature) == len(site.values) and not problem.linear.all():
        exact = np.nan_to_num(hessian(site) * site.scale * site.scale[:, None])
        steepest = max(steepest, np.linalg.eigvalsh(exact)[-1])
    inertia = settings.get("momentum") or 0.0
    stiffness = {
        "gd": steepest,
        "momentum": steepest / (1 + inertia),
        "nesterov": steepest * (1 + 2 * inertia) / (1 + inertia),
    }.get(options.method)
    if options.method == "coordinate" and curvature.any():
        stiffness = _sweep_stiffness(curvature)
    if options.method == "sgd":
        stiffness = _batch_stiffness(site, steepest, settings.get("batch_size"))
    limit = float(2 * problem.n_points / stiffness) if stiffness else math.inf
    return limit if 0 < limit < math.inf else None


def _sweep_stiffness(curvature: Array) -> float:
    """2 over the rate at which a sweep, as a linear map, first stretches an error. Found by bisection."""
    identity = np.eye(len(curvature))
    unit = curvature / curvature.diagonal().max()
    low, high = 2.0, 16.0
    for _ in range(30):
        rate = (low + high) / 2
        sweep = identity - np.linalg.solve(identity / rate + np.tril(unit, -1), unit)
        low, high = (rate, high) if np.abs(np.linalg.eigvals(sweep)).max() < 1 + 1e-9 else (low, rate)
    return float(2 * curvature.diagonal().max() / low)


def _batch_stiffness(site: Site, steepest: float, batch: float | None) -> float:
    """The expected smoothness of a mini-batch: between that of the steepest row and that of all rows."""
    points = site.problem.n_points
    size = min(batch or usual_batch(points), points)
    slopes = site.problem.system(site.values, sample_rows(site.problem))[0][:-1]
    share = (points - size) / (size * max(points - 1, 1))
    return float(share * points * (slopes**2).sum(axis=0).max() + (1 - share) * steepest)


def rehearse(
    problem: Problem,
    start: Array,
    options: Options,
    changes: Mapping[str, float],
    steps: int,
    progress: Progress,
) -> float:
    """The sum of squares after some steps of the run's own method; infinite if it blows up."""
    objective: Problem | Projected = problem
    if options.project:
        objective = Projected(problem)
        start = start[objective.kept]
    steps = affordable(problem, steps) if len(start) else 0
    for point in islice(
        OPTIMIZERS[options.method].run(objective, start, {**options.all_settings(), **changes}), steps
    ):
        progress(0.0)
        if point.rss is not None and not math.isfinite(point.rss):
            return math.inf
        start = point.values
    return objective.rss(start)


def stable_rate(start: Site, options: Options, limit: float, progress: Progress) -> float | None:
    """A round learning rate below `limit` at which a rehearsal from `start` goes downhill."""
    for attempt in range(10):
        rate = float(f"{0.8 * limit / 4**attempt:.2g}")
        if rehearse(start.problem, start.values, options, {RATE: rate}, _TRIAL_STEPS, progress) < start.rss:
            return rate
    return None


def explain_pace(
    start: Site, here: Site, floor: Site, options: Options, progress: Progress
) -> tuple[list[Cure], list[str]]:
    """Why a run has not yet got down to `floor`, and a better learning rate if its own is the cause."""
    if options.method in (AUTO, "lm"):
        return [], []
    rate = options.settings.get(RATE)
    limit = min(rate_limit(site, options) or math.inf for site in (here, floor)) if rate else math.inf
    notes, retry = [], None
    if rate and math.isfinite(limit) and not limit / 100 < rate < limit:
        notes.append(wording.misjudged_rate(rate, limit))
        retry = stable_rate(start, options, limit, progress)
    if _SLOW_CONDITION < (condition := _condition_number(here, options)) < math.inf:
        notes.append(wording.slowness(condition))
    return [wording.retry_at(retry)] if retry else [], notes


def _condition_number(site: Site, options: Options) -> float:
    """Of the loss's Hessian, in the units that the method steps in."""
    if options.settings.get(RATE) is None:
        singular = site.spectrum.singular
    else:
        singular = site.local.spectrum(np.ones(len(site.values)), site.moving).singular
    return float((singular[0] / singular[site.rank - 1]) ** 2) if site.rank else 1.0
