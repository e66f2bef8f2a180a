"""Suggest: fits the whole library to the data, and ranks it by AICc.

Every model is searched on a sample of the data. Only the leaders are then fitted to all of it and judged.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fitscope.arrays import Indices, scattered
from fitscope.errors import InputError
from fitscope.inference.statistics import statistics_of
from fitscope.inference.uncertainty import Uncertainty
from fitscope.library.builtin import polynomial
from fitscope.library.catalogue import find_model, models
from fitscope.library.comparison import akaike_weights, deltas
from fitscope.library.entry import LibraryModel
from fitscope.library.shortlist import Trial, shortlist
from fitscope.optimizers.method import Point
from fitscope.options import DEFAULT_SEED, Options
from fitscope.problem import Problem
from fitscope.problem.inputs import Predictors, by_name
from fitscope.progress import Progress, portion, unwatched
from fitscope.project.setup import Setup
from fitscope.result import Result
from fitscope.search import best_fit, find_pole
from fitscope.step import Ending, Outcome, Step
from fitscope.verdicts.judge import judge
from fitscope.verdicts.verdict import Verdict
from fitscope.workers import each

DEFAULT_COUNT = 9
_PLAINEST = "Proportional"
_TRYING = 0.8
"""The share of the work that goes into trying every model."""
_WEIGHTING = ("sigma", "x_sigma", "weights", "loss", "loss_scale", "scale_errors")
_DEGREES = range(2, 7)
_SEARCHED_POINTS, _SCORED_POINTS = 1_000, 20_000


@dataclass(frozen=True)
class Suggestion:
    model: LibraryModel
    result: Result
    delta_aicc: float
    weight: float
    """The Akaike weight: its share of the support among the suggestions."""
    also: tuple[str, ...]
    """Other models that gave the same curve with as many parameters."""
    fuller: tuple[str, ...]
    """Models left out in favour of this one: they fit about as well, but need more parameters."""

    @property
    def remark(self) -> str:
        parts = {"The same curve as": self.also, "More parameters gain too little in": self.fuller}
        return " ".join(f"{lead} {', '.join(names)}." for lead, names in parts.items() if names)


def suggest(
    x: Predictors,
    y: ArrayLike,
    *,
    among: Iterable[str | LibraryModel] | None = None,
    count: int = DEFAULT_COUNT,
    seed: int = DEFAULT_SEED,
    progress: Progress = unwatched,
    **keywords: Any,
) -> list[Suggestion]:
    """The `count` best models, lowest AICc first. `keywords` weight the data as in `fit`."""
    if stray := keywords.keys() - _WEIGHTING:
        raise InputError(
            f"suggest takes no {min(stray)}. Of fit's keywords it takes {', '.join(_WEIGHTING)}."
        )
    if len(given := by_name(x)) > 1 and "x" not in given:
        raise InputError("The library's models have one predictor. Pass it alone, or call it x.")
    data = find_model(_PLAINEST).problem(x, y, **keywords)
    if data.source_rows is not None:  # even the model that does not use x leaves out the rows that lack one
        keywords["use"] = np.isin(np.arange(np.size(y)), data.source_rows)
    return _ranked(lambda model: model.problem(x, y, **keywords), among, count, seed, progress)


def suggest_for(setup: Setup, progress: Progress = unwatched, count: int = DEFAULT_COUNT) -> list[Suggestion]:
    """The same for a setup's data, with its weighting and exclusions."""
    # Even the model that does not use x must leave out the rows that lack one.
    setup = replace(setup, dataset=replace(setup.dataset, excluded=~setup.dataset.usable()))
    return _ranked(lambda m: m.applied_to(setup).problem(), None, count, int(setup.options.seed), progress)


def _ranked(
    state: Callable[[LibraryModel], Problem],
    among: Iterable[str | LibraryModel] | None,
    count: int,
    seed: int,
    progress: Progress,
) -> list[Suggestion]:
    options = Options(seed=seed)
    if not isinstance(count, int) or count < 1:
        raise InputError(f"count must be a whole number, one or more, not {count!r}.")
    data = state(find_model(_PLAINEST))  # a fault of the data is reported, not taken for a model's
    with np.errstate(all="ignore"):
        trials = shortlist(_trials(state, data, among, seed, portion(progress, 0, _TRYING)))
        judged: list[tuple[Trial, Result]] = []
        judging = portion(progress, _TRYING, 1)
        for trial in trials:
            part = portion(judging, len(judged) / count, (len(judged) + 1) / count)
            with suppress(InputError):
                result = _judged(state(trial.model), trial, options, part)
                if result.verdict is not Verdict.DIVERGED and math.isfinite(result.statistics.aicc):
                    judged.append((trial, result))
            if len(judged) == count:
                break
    progress(1.0)
    if not judged:
        cause = "AICc needs four or more" if data.n_points < 4 else "None of those tried is defined for them"
        raise InputError(f"No model can be ranked on these {data.n_points:,} points. {cause}.")
    judged.sort(key=lambda pair: pair[1].statistics.aicc)
    above = deltas([result.statistics.aicc for _, result in judged])
    return [
        Suggestion(trial.model, result, float(delta), float(weight), trial.also, trial.fuller)
        for (trial, result), delta, weight in zip(judged, above, akaike_weights(above), strict=True)
    ]


def _candidates(among: Iterable[str | LibraryModel] | None) -> Iterator[LibraryModel]:
    for given in models() if among is None else [among] if isinstance(among, str) else among:
        model = given if isinstance(given, LibraryModel) else find_model(given)
        yield from map(polynomial, _DEGREES) if model.any_degree else [model]


def _trials(
    state: Callable[[LibraryModel], Problem],
    data: Problem,
    among: Iterable[str | LibraryModel] | None,
    seed: int,
    progress: Progress,
) -> Iterator[Trial]:
    """Each model that is defined for the data, at its best on a sample."""
    searched, scored = _sample(data, _SEARCHED_POINTS), _sample(data, _SCORED_POINTS)
    entrants: list[tuple[LibraryModel, Problem]] = []
    samples: list[Problem] = []
    for model in _candidates(among):
        progress(0.0)
        with suppress(InputError):
            problem = state(model)
            if problem.n_points == data.n_points and len(problem.names) + 2 <= problem.n_points:
                entrants.append((model, problem if scored is None else problem.subset(scored)))
                samples.append(problem if searched is None else problem.subset(searched))
    found = each(partial(_searched, seed), samples, None, progress)
    for (model, wider), step in zip(entrants, found, strict=True):
        if step and searched is not None:
            step = Step(replace(wider, curve=step.problem.curve), 0, Point(step.values, None))
        if step and math.isfinite(step.rss):
            statistics = statistics_of(step, Uncertainty(step.problem, step.values, step.linearization))
            yield Trial(model, step.params, statistics, bool(find_pole(step.problem, step.values)))


def _searched(seed: int, sample: Problem, progress: Progress) -> Step | None:
    with suppress(InputError), np.errstate(all="ignore"):
        return Step(sample, 0, best_fit(sample, {}, seed, progress))
    return None


def _sample(data: Problem, size: int) -> Indices | None:
    """Random rows, and some of those that stand out from them: a narrow peak must not be missed."""
    if data.n_points <= size:
        return None
    rows = scattered(data.n_points, size)
    low, high = np.quantile(data.y[rows], [0.005, 0.995])
    far = np.flatnonzero(np.abs(data.y - (low + high) / 2) > high - low)
    return np.union1d(rows, np.random.default_rng(DEFAULT_SEED).permutation(far)[: size // 20])


def _judged(problem: Problem, trial: Trial, options: Options, progress: Progress) -> Result:
    """The trial on all of the data, with the verdict that pressing Fit would give."""
    start = {name: trial.params[name] for name in problem.names}
    step = Step(problem, 0, best_fit(problem, start, options.seed, portion(progress, 0, 0.5)))
    return judge(Outcome(step, step, Ending.SETTLED, ""), options, portion(progress, 0.5, 1))
