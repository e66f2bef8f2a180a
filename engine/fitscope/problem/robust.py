"""Robust losses, which count a far point for less than its square.

A residual r costs scale² rho((r/scale)²), as in SciPy's `least_squares`. The signed root of that cost is
the new residual, so every optimizer minimises it unchanged.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fitscope.arrays import Array
from fitscope.problem.problem import Problem, Rows
from fitscope.problem.squares import Squares, misfit_of
from fitscope.problem.weighting import Loss
from fitscope.progress import Progress, unwatched
lazy from fitscope.inference.pilot import pilot_fit

PILOT_ROWS = 2_000
"""The pilot fit of longer data is made on a sample."""
TUNING = {Loss.HUBER: 1.345, Loss.SOFT_L1: 1.287, Loss.CAUCHY: 2.385}
"""The scale, in standard deviations, at which each loss is 95% efficient on normal noise."""


class Pilot(NamedTuple):
    """A first, outlier-proof fit."""

    values: Array
    noise: float


class Shape(NamedTuple):
    """A loss at residuals of z scales, each part as a fraction of what least squares has."""

    cost: Array
    pull: Array
    curvature: Array


def shape(loss: Loss, z: Array) -> Shape:
    if loss == Loss.HUBER:
        pull = 1 / np.maximum(np.abs(z), 1.0)
        return Shape(pull * (2 - pull), pull, np.floor(pull))
    if loss == Loss.SOFT_L1:
        pull = 1 / np.hypot(1.0, z)
        return Shape(2 * pull / (1 + pull), pull, pull**3)
    square = np.maximum(z * z, 1e-300)
    pull = 1 / (1 + square)
    return Shape(np.log1p(square) / square, pull, pull * (2 * pull - 1))


@dataclass(frozen=True, eq=False)
class Robust(Squares):
    loss: Loss
    base: Problem
    """The whole problem without the robust loss. Its misfit gives the residuals that are softened."""
    given_scale: float | None = None

    @cached_property
    def pilot(self) -> Pilot:
        """Found on first use, so that stating a problem stays instant. Its values make a good start."""
        return self.find_pilot(unwatched)

    def find_pilot(self, progress: Progress) -> Pilot:
        if "pilot" not in vars(self):
            vars(self)["pilot"] = pilot_fit(self.base, progress)
        return self.pilot

    @property
    def scale(self) -> float:
        return self.given_scale or TUNING[self.loss] * self.pilot.noise

    @property
    def noise(self) -> float:
        """The standard deviation that the scale implies for points that are not outliers."""
        return self.scale / TUNING[self.loss]

    @property
    def inner(self) -> Squares:
        return misfit_of(self.base)

    def residuals(self, problem: Problem, values: Array, rows: Rows) -> Array:
        plain = self.inner.residuals(problem, values, rows)
        return np.asarray(plain * np.sqrt(shape(self.loss, plain / self.scale).cost))

    def system(
        self, problem: Problem, values: Array, rows: Rows, wanted: Sequence[str] | None, limits: bool
    ) -> Array:
        out = self.inner.system(problem, values, rows, wanted, limits)
        cost, pull, _ = shape(self.loss, out[..., -1, :] / self.scale)
        root = np.sqrt(cost)
        out[..., :-1, :] *= (pull / root)[..., None, :]
        out[..., -1, :] *= root
        return out

    def telling(self, heights: Array) -> Array:
        # An instrument's 9.9e37 for an overflow must not make all else look like rounding error.
        sizes = np.abs(heights[heights != 0])
        typical = np.quantile(sizes, 0.7, method="lower") if len(sizes) else 0.0
        return np.asarray(np.minimum(sizes, 1e4 * typical))

    def equivalent(self, problem: Problem, values: Array) -> Problem:
        return self.inner.equivalent(replace(problem, misfit=self.base.misfit), values)


def prepared(problem: Problem, progress: Progress) -> Problem:
    """`problem`, once any pilot fit is made. On first use it would take seconds that nobody can cancel."""
    if isinstance(problem.misfit, Robust):
        problem.misfit.find_pilot(progress)
    return problem
