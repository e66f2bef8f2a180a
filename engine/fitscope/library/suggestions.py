"""Suggest: fits the whole library to the data, and ranks it by AICc.

Every model has a trial on a sample of the data. Only the leaders are then fitted to all of it and judged.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fitscope.errors import InputError
from fitscope.library.builtin import polynomial
from fitscope.library.catalogue import find_model, models
from fitscope.library.comparison import akaike_weights, deltas
from fitscope.library.entry import LibraryModel
from fitscope.library.shortlist import Trial, shortlist
from fitscope.library.trials import try_models
from fitscope.options import DEFAULT_SEED, Options
from fitscope.problem import Problem
from fitscope.problem.inputs import Predictors, by_name
from fitscope.problem.robust import prepared
from fitscope.progress import Progress, portion, unwatched
from fitscope.project.setup import Setup
from fitscope.result import Result
from fitscope.search import best_fit
from fitscope.step import Ending, Outcome, Step
from fitscope.verdicts.judge import judge
from fitscope.verdicts.verdict import Verdict

DEFAULT_COUNT = 9
_PLAINEST = "Proportional"
_TRYING = 0.6
"""The share of the work that goes into trying every model."""
_WEIGHTING = ("sigma", "x_sigma", "weights", "loss", "loss_scale", "scale_errors")
_DEGREES = range(2, 7)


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
    undetermined: tuple[str, ...] = ()
    """Models left out although their AICc is lower: the data do not determine their parameters."""

    @property
    def remark(self) -> str:
        parts = {
            "The same curve as": self.also,
            "More parameters gain too little in": self.fuller,
            "The data do not determine the closer": self.undetermined,
        }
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
        tried = try_models(_candidates(among), state, data, count, seed, portion(progress, 0, _TRYING))
        shown, results = _judge_leaders(tried, state, count, options, portion(progress, _TRYING, 1))
    progress(1.0)
    if not shown:
        cause = "AICc needs four or more" if data.n_points < 4 else "None of those tried is defined for them"
        raise InputError(f"No model can be ranked on these {data.n_points:,} points. {cause}.")
    above = deltas([trial.statistics.aicc for trial in shown])
    lower = [name for name, result in results.items() if result.statistics.aicc < shown[0].statistics.aicc]
    loose = tuple(name for name in lower if not results[name].verdict.is_good)
    return [
        Suggestion(
            t.model,
            results[t.model.name],
            float(delta),
            float(weight),
            t.also,
            t.fuller,
            loose * (t is shown[0]),
        )
        for t, delta, weight in zip(shown, above, akaike_weights(above), strict=True)
    ]


def _judge_leaders(
    tried: list[Trial],
    state: Callable[[LibraryModel], Problem],
    count: int,
    options: Options,
    progress: Progress,
) -> tuple[list[Trial], dict[str, Result]]:
    """The trials to show, and every whole fit that was made. A verdict can change who leads."""
    trials = {trial.model.name: trial for trial in tried}
    results: dict[str, Result] = {}
    while waiting := [trial for trial in shortlist(trials.values())[:count] if trial.verdict is None]:
        name, done = waiting[0].model.name, len(results)
        stage = portion(progress, done / (done + count), (done + 1) / (done + 1 + count))
        if result := _judged(state(waiting[0].model), waiting[0], options, stage):
            results[name] = result
            trials[name] = replace(trials[name], params=result.params, verdict=result.verdict)
        else:
            del trials[name]
    leaders = {trial.model.name: trial for trial in shortlist(trials.values())[:count]}
    whole = (
        replace(leaders[name], statistics=results[name].statistics) for name in trials if name in leaders
    )
    return shortlist(whole), results


def _candidates(among: Iterable[str | LibraryModel] | None) -> Iterator[LibraryModel]:
    for given in models() if among is None else [among] if isinstance(among, str) else among:
        model = given if isinstance(given, LibraryModel) else find_model(given)
        yield from map(polynomial, _DEGREES) if model.any_degree else [model]


def _judged(problem: Problem, trial: Trial, options: Options, progress: Progress) -> Result | None:
    """The model on all of the data, as pressing Fit would give it, unless the trial has found better."""
    with suppress(InputError):
        step = Step(
            problem,
            0,
            best_fit(prepared(problem, portion(progress, 0, 0)), {}, options.seed, portion(progress, 0, 0.5)),
        )
        start = {name: trial.params[name] for name in problem.names}
        if (
            not step.rss
            <= problem.rss(np.array(list(start.values()))) * (1 + 1e-6) + (1e-12 * problem.data_norm) ** 2
        ):
            step = Step(problem, 0, best_fit(problem, start, options.seed, portion(progress, 0.5, 0.5)))
        result = judge(Outcome(step, step, Ending.SETTLED, ""), options, portion(progress, 0.5, 1))
        if result.verdict is not Verdict.DIVERGED and math.isfinite(result.statistics.aicc):
            return result
    return None
