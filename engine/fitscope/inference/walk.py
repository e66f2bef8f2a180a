"""One side of a profile, by refits at one held value after another. It copes with any shape."""

import math
from typing import NamedTuple

import numpy as np

from fitscope.arrays import Array
from fitscope.errors import InputError
from fitscope.optimizers.batch import (
    Batch,
    damped_steps,
    descend,
    grams,
    is_well_conditioned,
    lengths,
    unpinned,
)
from fitscope.problem import Problem
from fitscope.progress import Progress, portion
lazy from fitscope.result import Result

MAX_REFIT_STEPS = 2_000
"""Generous, because a refit that stops short along a curved valley makes an interval too narrow."""
STRIDES = 5
"""Points from the best value to each end of the interval, where the profile is a parabola."""
_MAX_POINTS = 60


class Visit(NamedTuple):
    values: Array
    tau: float


def check_refittable(result: Result) -> None:
    """Refits square the slopes. Where those leave a float's range, nothing would move."""
    unit = math.sqrt(result.uncertainty.variances.loss)
    for name, error in result.errors.items():
        if unit and 0 < error < math.inf and not 1e-150 < error / unit < 1e150:
            raise InputError(f"{name} is too large or too small to refit. Express the data in another unit.")


def tau_of(result: Result, rss: Array | float) -> Array:
    return np.asarray(np.sqrt(np.maximum(rss - result.step.rss, 0.0) / result.uncertainty.variances.loss))


def refit_holding(result: Result, index: int, value: float, starts: Array, progress: Progress) -> Visit:
    """The best fit with one parameter held at `value`. The first of `starts` is the likeliest."""
    held = result.problem.holding({result.problem.names[index]: value})
    starts = np.delete(starts, index, axis=1)
    if held.names:
        batch = _at_the_floor(result, held, starts[:1]) or descend(
            held, starts, max_steps=MAX_REFIT_STEPS, project=True, progress=progress
        )
        others, rss = batch.values[batch.rss.argmin()], float(batch.rss.min())
    else:
        others, rss = starts[0], held.rss(starts[0])
    return Visit(np.insert(others, index, value), float(tau_of(result, rss)))


def _at_the_floor(result: Result, held: Problem, start: Array) -> Batch | None:
    """The start after one plain step, if it was so close that this leaves nothing to gain."""
    variance, values = result.uncertainty.variances.loss, np.clip(start, held.lower, held.upper)
    for close in (1e-2, 1e-7):
        gram = grams(held, values)
        step = damped_steps(gram, 0.0, unpinned(held, values, gram))
        gain = lengths(step, gram)[0] ** 2
        if not (gain <= close * variance and np.isfinite(gram).all() and is_well_conditioned(gram[0])):
            break
        if gain <= 1e-7 * variance:
            return Batch(values, gram[:, -1, -1], np.ones(1, dtype=bool), gram)
        values = np.clip(values + step, held.lower, held.upper)
    return None


class Walk:
    """Follows the floor of the valley away from the best fit, in one direction of one parameter."""

    def __init__(self, result: Result, index: int, sign: int, threshold: float, progress: Progress) -> None:
        self._result, self._index, self._sign = result, index, sign
        self._threshold, self._progress = threshold, progress
        self.visits = [Visit(result.values, 0.0)]

    def end(self) -> float:
        problem, index = self._result.problem, self._index
        bound = float((problem.upper if self._sign > 0 else problem.lower)[index])
        heading, stride = self._first_move()
        least, rise = 1e-6 * stride, self._threshold / STRIDES
        for _ in range(_MAX_POINTS):
            last = self.visits[-1]
            if (here := float(last.values[index])) == bound:
                return bound
            there = here + self._sign * stride if stride < abs(bound - here) else bound
            visit = self._visit(there, last.values, heading)
            if not visit.tau - last.tau < 4 * rise and stride > least:
                stride = abs(there - here) / 4
                continue
            if not math.isfinite(visit.tau):
                return here
            self.visits.append(visit)
            if visit.tau >= self._threshold:
                return self._crossing(last, visit)
            heading = (visit.values - last.values) / (there - here)
            stride *= float(np.clip(rise / max(visit.tau - last.tau, 1e-3 * rise), 0.5, 3.0))
            if stride > 1e16 * least:
                break
        return bound

    def _first_move(self) -> tuple[Array, float]:
        """How the others follow this parameter, and the first stride."""
        trace = self._result.uncertainty.traces()[self._index]
        size, error = abs(float(self._result.values[self._index])), float(trace[self._index])
        if not 0 < error < math.inf:
            return np.zeros(len(trace)), 0.1 * size or 1.0
        stride = error * self._threshold / STRIDES
        if math.isinf(self._result.errors[self._result.problem.names[self._index]]):
            return np.zeros(len(trace)), 0.1 * size or stride
        return trace / error, stride

    def _visit(self, value: float, near: Array, heading: Array) -> Visit:
        done = min(len(self.visits) / (2 * STRIDES), 1.0)
        self._progress(done)
        starts = np.array([near + heading * (value - near[self._index]), near])
        return refit_holding(self._result, self._index, value, starts, portion(self._progress, done, done))

    def _crossing(self, inside: Visit, outside: Visit) -> float:
        """By false position: tau is nearly straight."""
        for _ in range(12):
            move = outside.values - inside.values
            share = (self._threshold - inside.tau) / (outside.tau - inside.tau)
            value = float(inside.values[self._index] + share * move[self._index])
            visit = self._visit(value, inside.values, move / move[self._index])
            if not abs(visit.tau - self._threshold) > 1e-6 or math.isinf(visit.tau):
                break
            inside, outside = (visit, outside) if visit.tau < self._threshold else (inside, visit)
        return value
