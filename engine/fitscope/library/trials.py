"""Suggest's trials: every model is searched briefly on a sample of the data, and the best of them further."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from fitscope.arrays import Indices, scattered
from fitscope.errors import InputError
from fitscope.formula import is_linear, parse
from fitscope.inference.pilot import without_spikes
from fitscope.inference.statistics import statistics_of
from fitscope.inference.uncertainty import Uncertainty
from fitscope.library.entry import LibraryModel
from fitscope.library.shortlist import Trial, shortlist
from fitscope.optimizers.method import Point
from fitscope.options import DEFAULT_SEED
from fitscope.problem import Problem
from fitscope.problem.robust import Robust, prepared
from fitscope.progress import Progress, portion
from fitscope.search import find_pole, search
from fitscope.step import Step
from fitscope.verdicts.descent import refit
from fitscope.workers import each

_SEARCHED_POINTS, _SCORED_POINTS = 1_000, 20_000
_OPENING, _SEQUEL = 5, 10
"""In steps of the search. The opening is its first race."""
_CONTENDERS = 10
_POLISH = 6


class _Entrant(NamedTuple):
    model: LibraryModel
    searched: Problem
    scored: Problem
    """More of the rows, where the data is long."""
    start: Mapping[str, float]


def try_models(
    models: Iterable[LibraryModel],
    state: Callable[[LibraryModel], Problem],
    data: Problem,
    count: int,
    seed: int,
    progress: Progress,
) -> list[Trial]:
    """Each model that is defined for the data, at the best found for it. `count` of them will be shown."""
    entrants = list(_entrants(models, state, data, progress))
    is_robust = isinstance(data.misfit, Robust)
    scouts = [_unspiked(entrant) for entrant in entrants] if is_robust else entrants
    trials = each(partial(_tried, seed, _OPENING), scouts, None, portion(progress, 0, 0.7))
    opened = {i: trial for i, trial in enumerate(trials) if trial}
    chosen = {trial.model.name for trial in _contenders(list(opened.values()))}
    if is_robust:  # the opening's figures do not count, so whatever may be shown is tried again
        chosen.update(*((t.model.name, *t.also) for t in shortlist(opened.values())[: count + 3]))
    again = {i: entrants[i]._replace(start=t.params) for i, t in opened.items() if t.model.name in chosen}
    trials = each(partial(_tried, seed + 1, _SEQUEL), list(again.values()), None, portion(progress, 0.7, 1))
    kept = {} if is_robust else opened
    for i, trial in zip(again, trials, strict=True):
        if trial and (i not in kept or trial.statistics.aicc < kept[i].statistics.aicc):
            kept[i] = trial
    return list(kept.values())


def _entrants(
    models: Iterable[LibraryModel],
    state: Callable[[LibraryModel], Problem],
    data: Problem,
    progress: Progress,
) -> Iterator[_Entrant]:
    samples = _sample(data, _SEARCHED_POINTS), _sample(data, _SCORED_POINTS)
    for model in models:
        progress(0.0)
        with suppress(InputError):
            whole = state(model)
            if whole.n_points == data.n_points and len(whole.names) + 2 <= whole.n_points:
                searched, scored = (whole if rows is None else whole.subset(rows) for rows in samples)
                yield _Entrant(model, searched, scored, {})


def _sample(data: Problem, size: int) -> Indices | None:
    """Random rows, and some of those that stand out from them: a narrow peak must not be missed."""
    if data.n_points <= size:
        return None
    rows = scattered(data.n_points, size)
    low, high = np.quantile(data.y[rows], [0.005, 0.995])
    far = np.flatnonzero(np.abs(data.y - (low + high) / 2) > high - low)
    return np.union1d(rows, np.random.default_rng(DEFAULT_SEED).permutation(far)[: size // 20])


def _unspiked(entrant: _Entrant) -> _Entrant:
    """A stand-in for a robust loss, whose scale alone would take two whole searches of every model."""
    plain = replace(entrant.searched, misfit=None)
    calm = plain.subset(without_spikes(plain))
    return entrant._replace(searched=calm, scored=calm)


def _contenders(trials: list[Trial]) -> list[Trial]:
    """The leaders by AICc and by BIC, among the models that have something to search for."""
    open_ended = [t for t in trials if not is_linear(parse(t.model.formula).expression, tuple(t.params))]
    by_aicc = sorted(open_ended, key=lambda trial: trial.statistics.aicc)
    return by_aicc[:_CONTENDERS] + sorted(open_ended, key=lambda trial: trial.statistics.bic)[:_CONTENDERS]


@np.errstate(all="ignore")
def _tried(seed: int, steps: int, entrant: _Entrant, progress: Progress) -> Trial | None:
    sample, scored = entrant.searched, entrant.scored
    start = {name: entrant.start[name] for name in sample.names if name in entrant.start}
    try:
        points = search(prepared(sample, portion(progress, 0, 0)), start, seed) if sample.names else ()
        best = Point(np.zeros(0), None)
        for count, point in enumerate(islice(points, steps)):
            progress(count / steps)
            best = point
    except InputError:
        return None
    curve, values = (best.problem or sample).curve, best.values
    polished = replace(scored if start or scored.linear.all() else sample, curve=curve)
    values = refit(polished, values, _POLISH, portion(progress, 1, 1))
    step = Step(replace(scored, curve=curve), 0, Point(values, None))
    if not math.isfinite(step.rss):
        return None
    statistics = statistics_of(step, Uncertainty(step.problem, step.values))
    if not math.isfinite(statistics.aicc):
        return None
    return Trial(entrant.model, step.params, statistics, bool(find_pole(step.problem, step.values)))
