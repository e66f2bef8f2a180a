"""Refits to data sets that are near the fitted one: a prediction from its slopes, then a few plain steps."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from fitscope.arrays import Array
from fitscope.inference.noise import Noise
from fitscope.inference.uncertainty import UNSEEN
from fitscope.inference.walk import MAX_REFIT_STEPS
from fitscope.optimizers.batch import damped_steps, descend, grams, is_well_conditioned, lengths, unpinned
from fitscope.problem import Problem
from fitscope.problem.problem import Rows
from fitscope.progress import Progress, portion
lazy from fitscope.result import Result

_CELLS = 100_000
"""Data sets times points that are drawn and fitted together."""
_KEPT_SLOPES = 20_000_000
_MOST_STEPS = 8


def batches(samples: int, points: int, progress: Progress) -> Iterator[tuple[slice, Progress]]:
    size = max(1, _CELLS // max(points, 1))
    for first in range(0, samples, size):
        last = min(first + size, samples)
        progress(first / samples)
        yield slice(first, last), portion(progress, first / samples, last / samples)


class Refitter:
    """A *score* is a first-order move of the fit, along axes on which equal pulls are uncorrelated."""

    def __init__(self, result: Result, precision: float) -> None:
        """Refits end within `precision` standard errors of their minima."""
        self.result, self.noise, self.precision = result, Noise(result), precision
        scatter = result.uncertainty.scatter
        self.plain, self._blur = scatter.equivalent, 1e3 * scatter.rounding
        self.unit = max(math.sqrt(result.uncertainty.variances.loss), self._blur)
        """How far one standard error moves the residuals, or else what rounding error hides."""
        local = self.plain.linearize(result.values)
        self._is_regular = is_well_conditioned(local.gram)
        self.axes = np.zeros((0, len(result.values)))
        if math.isfinite(local.rss) and not local.has_overflowed:
            scale = np.where(local.norms > 0, local.norms, 1.0)
            singular, directions, _ = local.spectrum(scale, condition=1e3)
            seen = singular > UNSEEN * singular[:1]
            self.axes = directions[seen] / singular[seen, None] / scale

    def slopes(self) -> Iterator[tuple[slice, Array]]:
        """Block by block, how much each point's pull adds to each score."""
        return iter(self._kept) if self.plain.n_points * len(self.axes) <= _KEPT_SLOPES else self._slopes()

    @cached_property
    def _kept(self) -> list[tuple[slice, Array]]:
        return list(self._slopes())

    def _slopes(self) -> Iterator[tuple[slice, Array]]:
        return ((rows, self.slopes_at(rows)) for rows in self.plain.blocks())

    def slopes_at(self, rows: Rows) -> Array:
        return np.asarray(self.axes @ self.plain.system(self.result.values, rows)[0][:-1])

    def scores(self, ys: Array) -> Array:
        return np.asarray(sum(self.noise.pulls(ys[:, rows], rows) @ part.T for rows, part in self.slopes()))

    def refit(self, problem: Problem, scores: Array, progress: Progress) -> Array:
        """The best values for each row of y. Where plain steps fail, a full descent follows."""
        fitted = np.full((len(scores), len(problem.names)), np.nan)
        if self._is_regular:
            self._step(problem, scores, fitted, portion(progress, 0, 0))
        if len(hard := np.flatnonzero(np.isnan(fitted[:, 0]))):
            fitted[hard] = descend(
                replace(problem, y=problem.y[hard]),
                np.tile(self.result.values, (len(hard), 1)),
                max_steps=MAX_REFIT_STEPS,
                tolerance=min(1e-9, (self.precision / 3) ** 2 / problem.n_points),
                project=True,
                progress=progress,
            ).values
        return fitted

    def _step(self, problem: Problem, scores: Array, fitted: Array, progress: Progress) -> None:
        """Fills in the members whose Gauss-Newton steps shrink fast, up to one that needs no evaluation."""
        live, lower, upper = np.arange(len(scores)), problem.lower, problem.upper
        here = np.clip(self.result.values + scores @ self.axes, lower, upper)
        longest = 1 + np.linalg.norm(scores, axis=1) / self.unit
        # The prediction was a step of about a standard error. Under a misfit it was a step of another kind.
        last = np.full(len(live), 0.0 if problem.misfit else 1.0)
        for _ in range(_MOST_STEPS):
            progress(0.0)
            gram = grams(problem.members(live), here, progress=progress)
            moving = unpinned(problem, here, gram)
            step = damped_steps(gram, 0.0, moving)
            length, there = lengths(step, gram) / self.unit, np.clip(here + step, lower, upper)
            rate = np.where(moving.all(axis=1), np.fmin(2 * length / last, 1.0), 1.0)
            is_sound = (length < longest) & np.isfinite(gram[:, -1, -1])
            is_done = is_sound & (length * rate <= self.precision) & (there == here + step).all(axis=1)
            fitted[live[is_done]] = there[is_done]
            if not (going := is_sound & ~is_done).any():
                break
            live, here, last, longest = live[going], there[going], length[going], length[going] / 2
