"""The noise of data with outliers, from a fit that they cannot drag. A robust loss takes its scale here."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from fitscope.arrays import Array, Indices, scattered
from fitscope.optimizers.batch import descend
from fitscope.problem import Problem
from fitscope.problem.orthogonal import Orthogonal
from fitscope.problem.robust import PILOT_ROWS, TUNING, Pilot, Robust
from fitscope.problem.weighting import Loss
from fitscope.progress import Progress, portion
from fitscope.search import best_values

_NORMAL_MEDIAN = 0.6744897501960817
"""The median size of normal noise, in standard deviations."""


def pilot_fit(problem: Problem, progress: Progress) -> Pilot:
    if problem.n_points > PILOT_ROWS:
        problem = problem.subset(scattered(problem.n_points, PILOT_ROWS))
    curve, misfit = problem.curve, problem.misfit
    x_sigma = misfit.x_sigma[problem.source_rows] if isinstance(misfit, Orthogonal) else None
    arrays = problem.y, problem.sigma, x_sigma, problem.lower, problem.upper, *problem.variables.values()
    numbers = tuple(None if array is None else array.tobytes() for array in arrays)
    form: tuple[object, ...] = (curve.expression, curve.names, *curve.held.items(), type(misfit))
    found = _found(form, tuple(problem.variables), numbers)
    if not found:
        found.append(_pilot_fit(problem, progress))
    return found[0]


@lru_cache(maxsize=4)
def _found(*content: object) -> list[Pilot]:
    """Where a problem's pilot is kept. Each move of a slider states the same problem afresh."""
    return []


@np.errstate(all="ignore")
def _pilot_fit(problem: Problem, progress: Progress) -> Pilot:
    """Least squares with and without the spikes, each refined until its noise settles; the quieter one."""
    plain = replace(problem, misfit=None)
    trials = [plain]
    if len(problem.names) + 1 < len(calm := without_spikes(plain)) < problem.n_points:
        trials.append(plain.subset(calm))
    pilots = []
    for i, trial in enumerate(trials):
        stage = portion(progress, i / len(trials), (i + 1) / len(trials))
        pilots.append(_refine(problem, best_values(trial, {}, 0, stage), portion(stage, 1, 1)))
    return min(pilots, key=lambda pilot: pilot.noise)


def without_spikes(problem: Problem) -> Indices:
    """The points that lie near the median of their neighbours along the first predictor."""
    order = np.argsort(next(iter(problem.variables.values())), kind="stable")
    y, half = problem.y[order], int(np.clip(problem.n_points // 10, 2, 5))
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(y, half, mode="reflect"), 2 * half + 1)
    misses = np.abs(y - np.median(windows, axis=1)) / (1.0 if problem.sigma is None else problem.sigma[order])
    return np.sort(order[misses <= 4 * np.quantile(misses, 0.7)])


def _refine(problem: Problem, values: Array, progress: Progress) -> Pilot:
    noise = _noise(problem, values)
    for _ in range(30 if problem.names else 0):
        softened = replace(problem, misfit=Robust(Loss.CAUCHY, problem, TUNING[Loss.CAUCHY] * noise))
        values = descend(softened, values[None], max_steps=30, tolerance=1e-9, progress=progress).values[0]
        noise, before = _noise(problem, values), noise
        if not noise < 0.99 * before:
            break
    return Pilot(values, noise)


def _noise(problem: Problem, values: Array) -> float:
    """From the median residual. A fit can zero one residual for each parameter, so those are passed over."""
    sizes = np.sort(np.abs(problem.residuals(values)))[min(len(problem.names), problem.n_points - 1) :]
    heights = np.abs(problem.y if problem.sigma is None else problem.y / problem.sigma)
    typical = float(np.median(heights[heights > 0])) if heights.any() else 1.0
    noise = float(np.median(sizes)) / _NORMAL_MEDIAN
    # Exact data has no noise, but a loss needs a scale that rounding error does not reach.
    return max(noise, 1e-12 * typical) if np.isfinite(noise) else typical
