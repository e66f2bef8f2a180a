"""Many sides of profiles at once, by Newton's method for the point at which tau has a given height.

Each step goes to the farthest that the parameter can move while the local parabola stays under that height
(Venzon and Moolgavkar's method). A side is given up unless every rung is found close to where the rungs
before it pointed.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fitscope.arrays import Array, Indices
from fitscope.inference.walk import STRIDES
from fitscope.optimizers.batch import damped_steps, grams, is_well_conditioned, lengths, unpinned
from fitscope.progress import Progress, portion
lazy from fitscope.result import Result

_END, _RUNG = 2e-3, 3e-2
"""A step of so many standard errors is the last. It leaves an error of about its square in tau."""
_STRAIGHT = 0.01
"""A side whose end is within this fraction of where the linear errors put it needs no rungs."""
_MOST_STEPS = 10


class Side(NamedTuple):
    end: float
    taus: dict[float, float]
    """By the parameter's value."""


def climb(
    result: Result, sides: Sequence[tuple[int, int]], threshold: float, progress: Progress
) -> dict[tuple[int, int], Side]:
    """Of the sides, each a parameter's index and a sign, those that are gentle enough."""
    progress(0.0)
    local = result.step.linearization or result.problem.linearize(result.values)
    if not is_well_conditioned(local.gram):
        return {}
    ladder, shares = _Ladder(result, sides), np.linspace(0, 1, STRIDES + 1)
    first = ladder.signs[:, None] * threshold * result.uncertainty.traces()[ladder.indices]
    everyone = np.arange(len(sides))
    ends = ladder.reach(
        everyone, result.values + first, threshold, _END, _STRAIGHT * threshold, portion(progress, 0, 0.3)
    )
    bend = ends - result.values - first
    rungs = result.values + shares[:, None, None] * first + shares[:, None, None] ** 2 * bend
    bent = np.flatnonzero(np.isnan(ends[:, 0]))
    rungs[0], rungs[1, bent] = result.values, result.values + first[bent] / STRIDES
    for i in range(1, STRIDES + 1):
        if i > 1:
            weights = np.array([-1, 2] if i == 2 else [1, -3, 3])
            rungs[i, bent] = np.tensordot(weights, rungs[i - len(weights) : i, bent], 1)
        stage = portion(portion(progress, 0.3, 1), (i - 1) / STRIDES, i / STRIDES)
        precision = _END if i == STRIDES else _RUNG * min(1.0, threshold * shares[i])
        rungs[i, bent] = ladder.reach(bent, rungs[i, bent], threshold * shares[i], precision, math.inf, stage)
    own = rungs[:, everyone, ladder.indices].T
    strides = np.diff(own) * ladder.signs[:, None]
    growth = strides[:, 1:] / strides[:, :-1]
    is_gentle = (strides[:, 0] > 0) & ((growth > 0.5) & (growth < 2)).all(axis=1)
    return {
        side: Side(values[-1], dict(zip(values, (threshold * shares).tolist(), strict=True)))
        for side, values, gentle in zip(sides, own.tolist(), is_gentle, strict=True)
        if gentle
    }


class _Ladder:
    def __init__(self, result: Result, sides: Sequence[tuple[int, int]]) -> None:
        self._problem, self._lowest = result.problem, result.step.rss
        self._unit = math.sqrt(result.uncertainty.variances.loss)
        self.indices, self.signs = np.array(sides).T

    def reach(
        self, sides: Indices, starts: Array, tau: float, precision: float, farthest: float, progress: Progress
    ) -> Array:
        """Where these sides reach `tau`. NaN unless the steps start under `farthest`, and shrink."""
        problem, found = self._problem, np.full(starts.shape, np.nan)
        live = np.flatnonzero(np.isfinite(starts).all(axis=1))
        here, longest = np.clip(starts[live], problem.lower, problem.upper), np.full(len(live), farthest)
        for count in range(_MOST_STEPS):
            if not len(live):
                break
            stage = portion(progress, count / (count + 1), (count + 1) / (count + 2))
            stage(0.0)
            gram = grams(problem, here, progress=stage)
            step = self._steps(sides[live], here, gram, self._lowest + (tau * self._unit) ** 2)
            length, there = (
                lengths(step, gram) / self._unit,
                np.clip(here + step, problem.lower, problem.upper),
            )
            is_sound = length < longest
            is_done = is_sound & (length <= precision) & (there == here + step).all(axis=1)
            found[live[is_done]] = there[is_done]
            going = is_sound & ~is_done
            live, here, longest = live[going], there[going], 0.7 * length[going]
        return found

    def _steps(self, sides: Indices, here: Array, gram: Array, goal: float) -> Array:
        own = np.arange(here.shape[1]) == self.indices[sides, None]
        moving = unpinned(self._problem, here, gram) | own
        down, pushed = damped_steps(gram, 0.0, moving), gram.copy()
        pushed[:, :-1, -1] = own * -np.sqrt(gram.diagonal(axis1=1, axis2=2)[:, :-1])
        along = damped_steps(pushed, 0.0, moving)
        room = goal - gram[:, -1, -1] - np.vecdot(down, gram[:, -1, :-1])
        return np.asarray(down + along * (self.signs[sides] * np.sqrt(room) / lengths(along, gram))[:, None])
