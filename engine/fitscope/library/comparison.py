"""Compares fits by AICc, BIC and Akaike weight, and nested ones by an F test."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
lazy from scipy.special import chdtrc, fdtrc

from fitscope.arrays import Array
from fitscope.errors import InputError
from fitscope.inference.rounding import significant
from fitscope.library.nesting import Nesting, nesting
from fitscope.problem import Problem
from fitscope.problem.deviance import Poisson
from fitscope.problem.orthogonal import Orthogonal
from fitscope.problem.robust import Robust
from fitscope.progress import Progress, portion, unwatched
from fitscope.result import Result
from fitscope.verdicts.verdict import Verdict


@dataclass(frozen=True)
class FTest:
    """Whether the fuller model lowers the sum of squares by more than chance would."""

    f: float
    degrees_of_freedom: tuple[int, float]
    """The second is inf for counts, whose variance is known. That makes it the likelihood-ratio test."""
    p_value: float
    is_approximate: bool
    """The simpler model lies on a bound of the fuller, or leaves one of its parameters without meaning."""

    def __str__(self) -> str:
        extra, left = self.degrees_of_freedom
        p = "p < 0.0001" if self.p_value < 1e-4 else f"p = {self.p_value:.2g}"
        return (
            f"F({extra}, {significant(left, 9)}) = {significant(self.f, 4)}, {p}"
            + " (approximate)" * self.is_approximate
        )


@dataclass(frozen=True)
class Compared:
    name: str
    index: int
    """Its place among the fits as they were given."""
    result: Result
    group: int
    """Fits share a number if they have the same points and weighting. Only those can be compared."""
    delta_aicc: float
    delta_bic: float
    weight: float
    """The Akaike weight: its share of the support within its group."""
    simpler: str | None
    """The largest of the other fits that is a special case of this one."""
    f_test: FTest | None


def compare(fits: Mapping[str, Result] | Sequence[Result], progress: Progress = unwatched) -> list[Compared]:
    """The fits, group by group and lowest AICc first. Those in a list are named by their formulas."""
    if not isinstance(fits, Iterable):
        raise InputError("Give compare a list of results, or a dict of them by name.")
    pairs = fits.items() if isinstance(fits, Mapping) else ((None, fit) for fit in fits)
    named = [(name, _checked(result)) for name, result in pairs]
    return _compare_named([(name or r.problem.curve.model.text, r) for name, r in named], progress)


def _compare_named(fits: Sequence[tuple[str, Result]], progress: Progress) -> list[Compared]:
    groups: dict[int, list[int]] = {}
    for i, (_, result) in enumerate(fits):
        first = next((j for j in groups if not _difference(fits[j][1].problem, result.problem)), i)
        groups.setdefault(first, []).append(i)
    rows: list[Compared] = []
    for group, members in enumerate(groups.values()):
        members.sort(key=lambda i: fits[i][1].statistics.aicc)
        statistics = [fits[i][1].statistics for i in members]
        by_aicc, by_bic = deltas([s.aicc for s in statistics]), deltas([s.bic for s in statistics])
        for i, *figures in zip(members, by_aicc, by_bic, akaike_weights(by_aicc), strict=True):
            part = portion(progress, len(rows) / len(fits), (len(rows) + 1) / len(fits))
            simpler, test = _nearest_test(fits[i][1], [fits[j] for j in members], part)
            aicc, bic, weight = map(float, figures)
            rows.append(Compared(fits[i][0], i, fits[i][1], group, aicc, bic, weight, simpler, test))
    return rows


def deltas(criteria: Sequence[float]) -> Array:
    """How far each lies above the lowest; inf for one that is not defined."""
    lowest = min(filter(math.isfinite, criteria), default=0.0)
    return np.array([value - lowest if math.isfinite(value) else math.inf for value in criteria])


def criterion_text(delta: float) -> str:
    return f"{delta:.1f}" if delta < 100 else f"{delta:,.0f}" if delta < 1e6 else significant(delta, 2)


def akaike_weights(above_lowest: Array) -> Array:
    support = np.exp(-above_lowest / 2)
    return np.asarray(support / support.sum()) if support.any() else np.full(len(support), math.nan)


def f_test(simple: Result, full: Result, progress: Progress = unwatched) -> FTest:
    """Raises InputError, with the reason, where the test does not apply."""
    if difference := _difference(_checked(simple).problem, _checked(full).problem):
        raise InputError(f"An F test needs both fits to have the same {difference}.")
    if isinstance(full.problem.misfit, Robust):
        raise InputError("An F test does not hold for a robust loss. Compare the fits by AICc.")
    for result in (simple, full):
        if not result.verdict.is_good and result.verdict is not Verdict.UNDETERMINED:
            raise InputError(f"An F test needs finished fits, but one has the verdict {result.verdict}.")
    extra = len(full.values) - len(simple.values)
    left = full.problem.n_points - len(full.values)
    if extra < 1 or left < 1 or full.statistics.degrees_of_freedom >= simple.statistics.degrees_of_freedom:
        raise InputError("The second fit must have more parameters than the first, and fewer than points.")
    if (relation := nesting(simple, full, progress)) is Nesting.NONE:
        raise InputError("The first model is no special case of the second. Compare the fits by AICc.")
    # Two exact fits differ by rounding alone, which is no evidence for either.
    floor = (100 * full.uncertainty.scatter.rounding) ** 2 or math.ulp(0.0)
    before, after = (max(result.statistics.loss, floor) for result in (simple, full))
    gain, is_approximate = max(before - after, 0.0), relation is Nesting.IRREGULAR
    if isinstance(full.problem.misfit, Poisson) and not full.problem.scale_errors:
        return FTest(gain / extra, (extra, math.inf), float(chdtrc(extra, gain)), is_approximate)
    f = gain / after * left / extra
    return FTest(f, (extra, left), float(fdtrc(extra, left, f)), is_approximate)


def _nearest_test(
    full: Result, others: list[tuple[str, Result]], progress: Progress
) -> tuple[str | None, FTest | None]:
    for name, simple in sorted(others, key=lambda fit: -len(fit[1].values)):
        with suppress(InputError):
            return name, f_test(simple, full, progress)
    return None, None


def _checked(result: object) -> Result:
    if not isinstance(result, Result):
        raise InputError(f"Only results of fitscope.fit can be compared, not {type(result).__name__}.")
    return result


def _difference(one: Problem, other: Problem) -> str:
    """What keeps the likelihoods of two problems from being comparable, if anything."""
    shared = one.variables.keys() & other.variables.keys()
    same_x = all(np.array_equal(one.variables[name], other.variables[name]) for name in shared)
    if not (same_x and np.array_equal(one.y, other.y)):
        return "points"
    pairs = zip(_weighting(one), _weighting(other), strict=True)
    return "" if all(np.array_equal(a, b) for a, b in pairs) else "weighting"


def _weighting(problem: Problem) -> tuple[Any, ...]:
    robust = problem.misfit if isinstance(problem.misfit, Robust) else None
    misfit = (robust.base if robust else problem).misfit
    loss = f"{robust.loss} {robust.given_scale}" if robust else ""
    x_sigma = misfit.x_sigma if isinstance(misfit, Orthogonal) else None
    return type(misfit).__name__, loss, problem.scale_errors, problem.sigma, x_sigma
