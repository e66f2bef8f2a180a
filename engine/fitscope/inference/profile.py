"""Profile-likelihood intervals: hold one parameter, refit the others, and see how the loss rises.

The rise is given as tau, the root of the rise over that at one standard error. In a linear model tau is the
distance in standard errors, and the interval is the t-based one.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from fitscope.arrays import Array, Mask
from fitscope.errors import InputError
from fitscope.formula import is_linear, number, substitute, symbol
from fitscope.inference.estimates import Estimate, is_free, parameter_estimates
from fitscope.inference.ladder import Side, climb
from fitscope.inference.walk import Walk, check_refittable, refit_holding, tau_of
from fitscope.optimizers.batch import damped_steps, grams
from fitscope.optimizers.method import Point
from fitscope.problem.inputs import check_names
from fitscope.progress import Progress, portion, unwatched
from fitscope.step import Step
lazy from fitscope.result import Result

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


@np.errstate(all="ignore")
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
    threshold = result.uncertainty.multiplier(level)
    found = {name: known for name in chosen if (known := _foregone(result, free[name], threshold))}
    left = [name for name in dict.fromkeys(chosen) if name not in found]
    groups = [(result, own)] if (own := [name for name in left if name in result.problem.names]) else []
    groups += [(_exposing(result, name), [name]) for name in left if name not in own]
    for i, (fit, group) in enumerate(groups):
        found |= _traced(fit, group, threshold, portion(progress, i / len(groups), (i + 1) / len(groups)))
    return {name: found[name] for name in chosen}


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
                visit = refit_holding(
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
    gram = grams(result.problem, ends.reshape(-1, size), progress=progress)
    others = np.tile(~np.eye(size, dtype=bool), (2, 1))
    left = gram[:, -1, -1] + np.vecdot(damped_steps(gram, 0.0, others), gram[:, -1, :-1])
    return tau_of(result, left).reshape(2, size)


def _is_parabola(result: Result) -> bool:
    problem = result.problem
    is_exact = result.step.rss <= (_RESOLVED * result.uncertainty.scatter.rounding) ** 2
    return (is_exact and problem.scale_errors) or (
        problem.misfit is None and is_linear(problem.curve.expression, problem.names)
    )


def _foregone(result: Result, estimate: Estimate, threshold: float) -> Profile | None:
    """The profile, where it is known without a refit."""
    problem, name = result.problem, estimate.name
    is_bounded = np.isfinite(problem.lower).any() or np.isfinite(problem.upper).any()
    is_straight = _is_parabola(result) and not is_bounded
    if math.isinf(estimate.error) and (is_straight or name not in problem.names):
        return Profile(name, -math.inf, math.inf, np.array([estimate.value]), np.zeros(1), threshold)
    if is_straight:
        taus = threshold * np.linspace(-1.2, 1.2, 13)
        values = estimate.value + estimate.error * taus
        return Profile(name, estimate.low, estimate.high, values, np.abs(taus), threshold)
    return None


def _traced(result: Result, names: list[str], threshold: float, progress: Progress) -> dict[str, Profile]:
    """All sides climb together. Those too bent for that are walked, one by one."""
    check_refittable(result)
    indices = [result.problem.names.index(name) for name in names]
    wanted = [(index, sign) for index in indices for sign in (-1, 1)]
    sides = climb(result, wanted, threshold, portion(progress, 0.0, 0.5))
    bent, walking = [side for side in wanted if side not in sides], portion(progress, 0.5, 1.0)
    for i, side in enumerate(bent):
        walk = Walk(result, *side, threshold, portion(walking, i / len(bent), (i + 1) / len(bent)))
        sides[side] = Side(walk.end(), {visit.values[side[0]]: visit.tau for visit in walk.visits})
    found = {}
    for name, index in zip(names, indices, strict=True):
        down, up = sides[index, -1], sides[index, 1]
        values, taus = np.array(sorted((down.taus | up.taus).items())).T
        found[name] = Profile(name, down.end, up.end, values, taus, threshold)
    return found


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
