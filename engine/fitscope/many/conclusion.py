"""The errors and verdicts of a global fit."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, islice

import numpy as np

from fitscope.arrays import EPS, Array
from fitscope.formula import is_linear
from fitscope.inference.description import contradiction
from fitscope.inference.scatter import Scatter
from fitscope.inference.statistics import residual_sum
from fitscope.inference.uncertainty import Uncertainty
from fitscope.many.coupled import Coupled, reduced_root
from fitscope.many.results import Row
from fitscope.many.together import Solution
from fitscope.optimizers.lm import levenberg_marquardt
from fitscope.optimizers.method import Point
from fitscope.problem import Linearization
from fitscope.problem.linearization import triangle
from fitscope.progress import Progress
from fitscope.result import Result
from fitscope.step import Step
from fitscope.verdicts import wording
from fitscope.verdicts.verdict import Judgement, Verdict
from fitscope.words import counted, listed

_LIMIT = 3.84
"""The rise of chi-square at the edge of one parameter's 95% interval."""
_FACTORS = (2.0, 8.0, 64.0, 512.0)


def conclude(solution: Solution, is_checked: bool, progress: Progress) -> tuple[list[Row], Judgement]:
    """A row for each data set, and the verdict on all of them together."""
    coupled = solution.descent.coupled
    errors: list[dict[str, float]] = [{} for _ in coupled.parts]
    loose: list[str] = []
    if math.isfinite(solution.descent.rss):
        errors, variance = _errors(coupled, progress)
        loose = _loose(coupled, errors[0], variance, progress)
    on_shared = _judge_shared(solution, loose, is_checked)
    rows = []
    for problem, part, check, own in zip(
        coupled.problems, coupled.parts, solution.checks, errors, strict=True
    ):
        progress(1.0)
        judgement = _judge_set(on_shared, check)
        own |= dict.fromkeys([*loose, *(check.judgement.undetermined if check else ())], math.inf)
        step = Step(problem, 0, Point(np.append(part.own, coupled.values), part.rss))
        rss = residual_sum(step)
        rows.append(Row(judgement.message, judgement.verdict, step.params, own, rss, problem.n_points))
    troubled = [row.verdict for row in rows if row.verdict and not row.verdict.is_good]
    if not troubled or not on_shared.verdict.is_good:
        return rows, on_shared
    headline = f"{len(troubled):,} of {len(rows):,} data sets did not fit well."
    evidence = "They pull on the shared values too: see their rows, and mend them or leave them out."
    return rows, Judgement(troubled[0], headline, evidence)


def _watched[Item](items: Iterable[Item], progress: Progress) -> Iterator[Item]:
    for item in items:
        progress(1.0)
        yield item


def _errors(coupled: Coupled, progress: Progress) -> tuple[list[dict[str, float]], float]:
    """Each set's standard errors, in which those of the shared values have their part; and the variance."""
    points = [np.append(part.own, coupled.values) for part in coupled.parts]
    scatters = list(map(Scatter, coupled.problems, points))
    plain = [replace(scatter.informative(), scale_errors=False) for scatter in scatters]
    pairs = _watched(zip(plain, points, strict=True), progress)
    wholes = [Linearization.of_root(problem.linearize(values).root) for problem, values in pairs]
    variance = 0.0
    for scatter, whole in zip(scatters, wholes, strict=True):
        share = scatter.problem.n_points / coupled.n_points
        variance += share * scatter.variances(whole.rss, share * coupled.degrees_of_freedom).parameters
    errors = []
    for problem, values, informed in zip(
        plain, points, _informed(wholes, len(coupled.values), progress), strict=True
    ):
        progress(1.0)
        reported = problem.curve.reported
        found = Uncertainty(problem, values, informed).of_expressions(list(reported.values()))
        found[(found > 0) & np.isfinite(found)] *= math.sqrt(variance)
        errors.append(dict(zip(reported, found.tolist(), strict=True)))
    return errors, variance


def _informed(wholes: Sequence[Linearization], count: int, progress: Progress) -> list[Linearization]:
    """Each set's linearization, with rows added for all that the other sets say of the shared values."""
    size = len(wholes[0].gradient) - count
    roots = [reduced_root(whole, np.ones(size, dtype=bool)) for whole in _watched(wholes, progress)]
    before, after = (
        list(
            accumulate(
                _watched(order, progress),
                lambda a, b: triangle(np.vstack([a, b])),
                initial=np.zeros((1, count + 1)),
            )
        )
        for order in (roots[:-1], roots[:0:-1])
    )
    return [
        Linearization.of_root(np.vstack([whole.root, np.pad(np.vstack(others), ((0, 0), (size, 0)))]))
        for whole, *others in zip(_watched(wholes, progress), before, reversed(after), strict=True)
    ]


def _loose(coupled: Coupled, errors: Mapping[str, float], variance: float, progress: Progress) -> list[str]:
    """The shared parameters that are redundant, or that fit as well on their way to infinity."""
    problem, here, values = coupled.problems[0], coupled.here, coupled.values
    if coupled.degrees_of_freedom <= 0 and problem.scale_errors:
        return list(coupled.names)
    step = np.abs(here.newton_step((coupled.lower < values) & (values < coupled.upper)))
    is_level = step * here.norms <= 1e-5 * math.sqrt(here.rss) + 100 * EPS * coupled.data_norm
    is_drawn = ~is_level & (step > 1e-6 * np.abs(values))
    can_run = not is_linear(problem.curve.expression, problem.names)
    return [
        name
        for i, name in enumerate(coupled.names)
        if is_drawn[i]
        or math.isinf(errors[name])
        or (
            can_run
            and 3 * errors[name] > abs(values[i])
            and _escapes(coupled, i, errors[name], variance, progress)
        )
    ]


def _escapes(coupled: Coupled, index: int, error: float, variance: float, progress: Progress) -> bool:
    """Whether the loss, with all else re-fitted, stays within the noise as one parameter runs away."""
    reach = math.copysign(max(abs(coupled.values[index]), error), coupled.values[index])
    for direction in (reach, -reach):
        values, parts = coupled.values, coupled.parts
        for position in coupled.values[index] + direction * np.array(_FACTORS):
            if not coupled.lower[index] < position < coupled.upper[index]:
                break
            moved = _pinned(values, index, position)
            probe = Coupled(coupled.problems, moved, [part.own for part in parts], lambda: progress(1.0))
            probe.lower, probe.upper = (_pinned(end, index, position) for end in (probe.lower, probe.upper))
            list(islice(levenberg_marquardt(probe, moved, {}), 20))
            if not probe.here.rss < coupled.here.rss + _LIMIT * variance:
                break
            values, parts = probe.values, probe.parts
        else:
            return True
    return False


def _pinned(values: Array, index: int, position: float) -> Array:
    return np.where(np.arange(len(values)) == index, position, values)


def _judge_shared(solution: Solution, loose: Sequence[str], is_checked: bool) -> Judgement:
    coupled, better = solution.descent.coupled, solution.better
    total = f"The total sum of squares is {coupled.here.rss:.6g}"
    if not math.isfinite(coupled.here.rss):
        advice = "The model is undefined at the start for some data set. Change the start, or give none."
        return Judgement(Verdict.DIVERGED, "The global fit could not start.", advice)
    if better:
        there = ", ".join(f"{n} = {v:.6g}" for n, v in zip(coupled.names, better.coupled.values, strict=True))
        advice = f"{total}, but it is {better.rss:.6g} at {there}. The automatic method goes there."
        if solution.descent.is_settled:
            return Judgement(Verdict.LOCAL_MINIMUM, "The global fit is stuck in a local minimum.", advice)
    if not solution.descent.is_settled:
        advice = f"{total}, and it was still falling at the limit of steps. Allow more, or add bounds."
        return Judgement(Verdict.UNFINISHED, "The global fit is not finished.", advice)
    if beside := coupled.lower_neighbour():
        fall = "from {} to {}".format(*wording.apart(coupled.here.rss, beside.here.rss))
        advice = f"The total sum of squares falls {fall} close by. Start elsewhere, or give no start."
        return Judgement(Verdict.UNFINISHED, "The global fit has stalled short of a minimum.", advice)
    if loose:
        headline = f"The data sets do not determine the shared {listed(loose)}."
        advice = "Other values fit as well. Lock or bound a parameter, simplify the model or add data."
        return Judgement(Verdict.UNDETERMINED, headline, advice, undetermined=tuple(loose))
    on_bound = (coupled.values <= coupled.lower) | (coupled.values >= coupled.upper)
    notes = tuple(f"{coupled.names[i]} rests on a bound." for i in np.flatnonzero(on_bound))
    notes += _noise_notes(coupled)
    total += f" over {counted(len(coupled.parts), 'data set')} that share {listed(coupled.names)}."
    if is_checked:
        return Judgement(Verdict.BEST, "Best global fit found.", f"{total} {wording.SEARCHED}", (), notes)
    return Judgement(Verdict.CONVERGED, "At a minimum.", f"{total} {wording.UNCHECKED}", (), notes)


def _noise_notes(coupled: Coupled) -> tuple[str, ...]:
    """Sets with parameters of their own are each tested against their sigmas. Without any, all are as one."""
    problem, dof = coupled.problems[0], coupled.degrees_of_freedom
    if problem.scale_errors or problem.misfit or dof <= 0 or len(coupled.parts[0].own):
        return ()
    return tuple(filter(None, [contradiction(coupled.here.rss / dof, dof)]))


def _judge_set(on_shared: Judgement, check: Result | None) -> Judgement:
    if check is None or not on_shared.verdict.is_good:
        return on_shared
    if check.verdict.is_good:
        return replace(on_shared, notes=on_shared.notes + check.judgement.notes)
    return check.judgement
