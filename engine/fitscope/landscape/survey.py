"""Charts a landscape, coarse then fine."""

from collections.abc import Iterator

import numpy as np

from fitscope.arrays import scattered
from fitscope.landscape.chart import Chart, contour_lines, shading
from fitscope.landscape.frame import Frame, Params, values_of
from fitscope.landscape.grid import Surveyor
from fitscope.landscape.minima import Minimum, find_minima
from fitscope.options import DEFAULT_SEED
from fitscope.problem import Problem
from fitscope.progress import Progress, portion, unwatched
from fitscope.search import best_fit
from fitscope.words import listed

MOST_POINTS = 1_000
"""Longer data is sampled."""
_DEAR = 40_000


def best_params(problem: Problem, start: Params, progress: Progress = unwatched) -> dict[str, float]:
    """The best fit that the search finds; of equally good ones, that nearest `start`."""
    inside = np.clip([start.get(name, np.nan) for name in problem.names], problem.lower, problem.upper)
    known = {name: float(v) for name, v in zip(problem.names, inside, strict=True) if np.isfinite(v)}
    point = best_fit(problem, known, DEFAULT_SEED, progress)
    return (point.problem or problem).curve.params(point.values)


def survey(
    problem: Problem,
    frame: Frame,
    here: Params,
    best: Params,
    *,
    refit: bool = True,
    progress: Progress = unwatched,
) -> Iterator[Chart]:
    """Ever finer charts. The parameters outside `frame` are re-fitted, or else held as they are `here`."""
    sample, lowest = _sampled(problem), values_of(problem, best)
    surveyor = Surveyor(sample, frame, [values_of(problem, here), lowest], refit)
    caption = _caption(problem, sample, frame, here, refit)
    effort = len(problem.names) * (8 if surveyor.is_iterative else 1) if refit else 1
    cost = sample.n_points * effort * (5 if problem.misfit else 1)
    sizes = _sizes(len(frame.names), cost)
    shares = np.cumsum([0, *(size ** len(frame.names) for size in sizes)])
    minima: tuple[Minimum, ...] = ()
    for count, size in enumerate(sizes):
        stage = portion(progress, shares[count] / shares[-1], shares[count + 1] / shares[-1])
        grid = surveyor.grid(size, stage)
        if size == sizes[-1] or (count and cost <= _DEAR):
            minima = find_minima(sample, frame, grid, lowest, portion(stage, 1, 1))
        loss = np.where(np.isfinite(grid.rss), grid.rss / (2 * sample.n_points), np.nan)
        shade, legend = shading(loss)
        yield Chart(
            frame, problem.names, grid, loss, shade, legend, contour_lines(grid, shade), minima, caption
        )


def _sizes(dimensions: int, cost: int) -> tuple[int, ...]:
    """The cells along each axis. The dearer a cell, in evaluations of the model, the sooner they end."""
    if dimensions == 1:
        return (41, 161, 641)
    if cost > 4_000:
        return (9, 21, 41) if cost > _DEAR else (11, 31, 61)
    return (21, 61, 121) if cost > 1_000 else (21, 61, 181)


def _sampled(problem: Problem) -> Problem:
    return (
        problem.subset(scattered(problem.n_points, MOST_POINTS))
        if problem.n_points > MOST_POINTS
        else problem
    )


def _caption(problem: Problem, sample: Problem, frame: Frame, here: Params, refit: bool) -> str:
    others = [name for name in problem.names if name not in frame.names]
    if not others:
        text = "No other parameter is free."
    elif refit:
        text = f"Re-fitted everywhere: {listed(others, 4)}."
    else:
        held = [f"{name} = {here[name]:.4g}" for name in others]
        text = f"Held: {listed(held, 4)}. A slice can hide a valley."
    return (
        text if sample is problem else f"Sampled: {sample.n_points:,} of {problem.n_points:,} points. {text}"
    )
