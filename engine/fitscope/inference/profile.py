"""Profile-likelihood intervals: hold one parameter, refit the others, and see how the loss rises.

The rise is given as tau, the root of the rise over that at one standard error. In a linear model tau is the
distance in standard errors, and the interval is the t-based one.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fitscope.arrays import Array, Mask
from fitscope.errors import InputError
from fitscope.formula import is_linear, number, substitute, symbol
from fitscope.inference.estimates import Estimate, is_free, parameter_estimates
from fitscope.optimizers.batch import damped_steps, descend, grams
from fitscope.optimizers.method import Point
from fitscope.problem.inputs import check_names
from fitscope.progress import Progress, portion, unwatched
from fitscope.step import Step

if TYPE_CHECKING:
    from fitscope.result import Result

MAX_REFIT_STEPS = 2_000
"""Generous, because a refit that stops short along a curved valley makes an interval too narrow."""
_STRIDES = 5
"""Points from the best value to each end of the interval, where the profile is a parabola."""
_MAX_POINTS = 60
_TRUSTED = 0.2
"""Linear errors are trusted while tau at their interval's ends is within this fraction of what they claim."""
_RESOLVED = 1e4
"""Below so many rounding errors, the residuals are too faint for a rise in the loss to be measured."""


@dataclass(frozen=True, eq=False)
class Profile:
    name: str
    low: float
    high: float
    """An end is infinite, or a bound, where the loss never rises enough."""
    values: Array
    taus: Array
    threshold: float
    """The tau at which the interval ends."""

    def window(self, error: float) -> Array:
        """The values worth plotting: an open end would squeeze the rest of the profile into a line."""
        best = self.values[self.taus.argmin()]
        ends = [end for end in (self.low, self.high) if math.isfinite(end)]
        reach = max(
            [*(2 * abs(end - best) for end in ends), 20 * error if error < math.inf else 10 * abs(best)]
        )
        return np.asarray(self.values[np.abs(self.values - best) <= reach])


class _Visit(NamedTuple):
    values: Array
    tau: float


def profiles(
    result: Result, names: Iterable[str] | None, level: float, progress: Progress
) -> dict[str, Profile]:
    """Of the named parameters, or of all that are neither locked nor tied."""
    if reason := why_no_intervals(result):
        raise InputError(reason)
    free = {e.name: e for e in parameter_estimates(result, level) if is_free(result, e.name)}
    chosen = list(free) if names is None else [names] if isinstance(names, str) else list(names)
    check_names("The profile", chosen, result.params)
    if held := [name for name in chosen if name not in free]:
        raise InputError(f"{held[0]} is locked or tied, so it has no profile.")
    return {
        name: _profile(result, free[name], level, portion(progress, i / len(chosen), (i + 1) / len(chosen)))
        for i, name in enumerate(chosen)
    }


def why_no_intervals(result: Result) -> str | None:
    """Why this result can have neither a profile nor a bootstrap."""
    if result.verdict in ("unfinished", "diverged"):
        return f"Further intervals need a fit at a minimum, but the verdict is {result.verdict}."
    if not math.isfinite(result.uncertainty.variances.loss):
        return "The curve passes through every point, so the data say nothing about their scatter."
    return None if result.problem.names else "Every parameter is locked, so none has an interval."


@np.errstate(all="ignore")
def untrustworthy(result: Result, level: float, progress: Progress = unwatched) -> list[str]:
    """The parameters whose linear errors mislead. Most are cleared by two evaluations of the model."""
    problem, threshold = result.problem, result.uncertainty.multiplier(level)
    names = problem.names
    known = [i for i, name in enumerate(names) if math.isfinite(result.errors.get(name, math.inf))]
    if not known or not math.isfinite(threshold):
        return []
    moves = threshold * result.uncertainty.traces()
    ends = result.values + np.array([moves, -moves])
    misleading = {
        i for i in known if not problem.lower[i] <= ends[1, i, i] <= ends[0, i, i] <= problem.upper[i]
    }
    if not _is_parabola(result):
        ends = np.clip(ends, problem.lower, problem.upper)
        for side, i in np.argwhere(_is_off(_rough_taus(result, ends, progress), threshold)).tolist():
            if i in known and i not in misleading:
                visit = _refit(
                    result, i, ends[side, i, i], np.array([ends[side, i], result.values]), progress
                )
                misleading |= {i} if _is_off(np.array(visit.tau), threshold) else set()
    return [names[i] for i in sorted(misleading)]


def _is_off(taus: Array, threshold: float) -> Mask:
    return ~(np.abs(taus / threshold - 1) <= _TRUSTED)


def _rough_taus(result: Result, ends: Array, progress: Progress) -> Array:
    """What one Newton step in the other parameters would leave stands in for a refit."""
    progress(0.0)
    size = len(result.values)
    gram, others = grams(result.problem, ends.reshape(-1, size)), np.tile(~np.eye(size, dtype=bool), (2, 1))
    left = gram[:, -1, -1] + np.vecdot(damped_steps(gram, 0.0, others), gram[:, -1, :-1])
    return _tau(result, left).reshape(2, size)


def _tau(result: Result, rss: Array | float) -> Array:
    return np.asarray(np.sqrt(np.maximum(rss - result.step.rss, 0.0) / result.uncertainty.variances.loss))


def _refit(result: Result, index: int, value: float, starts: Array, progress: Progress) -> _Visit:
    """The best fit with one parameter held at `value`."""
    held = result.problem.holding({result.problem.names[index]: value})
    starts = np.delete(starts, index, axis=1)
    if held.names:
        batch = descend(held, starts, max_steps=MAX_REFIT_STEPS, project=True, progress=progress)
        others, rss = batch.values[batch.rss.argmin()], float(batch.rss.min())
    else:
        others, rss = starts[0], held.rss(starts[0])
    return _Visit(np.insert(others, index, value), float(_tau(result, rss)))


def _is_parabola(result: Result) -> bool:
    problem = result.problem
    is_exact = result.step.rss <= (_RESOLVED * result.uncertainty.scatter.rounding) ** 2
    return (is_exact and problem.scale_errors) or (
        problem.misfit is None and is_linear(problem.curve.expression, problem.names)
    )


@np.errstate(all="ignore")
def _profile(result: Result, estimate: Estimate, level: float, progress: Progress) -> Profile:
    problem, name, threshold = result.problem, estimate.name, result.uncertainty.multiplier(level)
    is_bounded = np.isfinite([problem.lower, problem.upper]).any()
    is_straight = _is_parabola(result) and not is_bounded
    if math.isinf(estimate.error) and (is_straight or name not in problem.names):
        return Profile(name, -math.inf, math.inf, np.array([estimate.value]), np.zeros(1), threshold)
    if is_straight:
        taus = threshold * np.linspace(-1.2, 1.2, 13)
        values = estimate.value + estimate.error * taus
        return Profile(name, estimate.low, estimate.high, values, np.abs(taus), threshold)
    if name not in problem.names:
        result = _exposing(result, name)
    index = result.problem.names.index(name)
    down = _Walk(result, index, -1, threshold, portion(progress, 0.0, 0.5))
    up = _Walk(result, index, 1, threshold, portion(progress, 0.5, 1.0))
    low, high = down.end(), up.end()
    values, taus = np.array(sorted({v.values[index]: v.tau for v in down.visits + up.visits}.items())).T
    return Profile(name, low, high, values, taus, threshold)


def _exposing(result: Result, name: str) -> Result:
    """A recast fit in which the user's parameter, a linear blend of the centred ones, replaces one."""
    curve, uncertainty = result.problem.curve, result.uncertainty
    blend, (slopes,) = curve.reported[name], uncertainty.gradients([curve.reported[name]])
    index = int(np.nanargmax(np.abs(slopes * uncertainty.traces().diagonal())))
    old = symbol(curve.names[index])
    solved = (symbol(name) - substitute(blend, {old: number(0)})) / float(slopes[index])
    names = tuple(name if i == index else own for i, own in enumerate(curve.names))
    curve = replace(
        curve,
        expression=substitute(curve.expression, {old: solved}),
        names=names,
        reported={name: symbol(name)},
    )
    values = np.where(np.arange(len(names)) == index, result.params[name], result.values)
    return replace(
        result, step=Step(replace(result.problem, curve=curve), result.n_steps, Point(values, None))
    )


class _Walk:
    """Follows the floor of the valley away from the best fit, in one direction of one parameter."""

    def __init__(self, result: Result, index: int, sign: int, threshold: float, progress: Progress) -> None:
        self._result, self._index, self._sign = result, index, sign
        self._threshold, self._progress = threshold, progress
        self.visits = [_Visit(result.values, 0.0)]

    def end(self) -> float:
        problem, index = self._result.problem, self._index
        bound = float((problem.upper if self._sign > 0 else problem.lower)[index])
        heading, stride = self._first_move()
        least, rise = 1e-6 * stride, self._threshold / _STRIDES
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
        stride = error * self._threshold / _STRIDES
        if math.isinf(self._result.errors[self._result.problem.names[self._index]]):
            return np.zeros(len(trace)), 0.1 * size or stride
        return trace / error, stride

    def _visit(self, value: float, near: Array, heading: Array) -> _Visit:
        done = min(len(self.visits) / (2 * _STRIDES), 1.0)
        self._progress(done)
        starts = np.array([near + heading * (value - near[self._index]), near])
        return _refit(self._result, self._index, value, starts, portion(self._progress, done, done))

    def _crossing(self, inside: _Visit, outside: _Visit) -> float:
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
