"""Which of the models that Suggest has tried are worth showing."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from fitscope.formula import linear_names, parse
from fitscope.inference.statistics import Statistics
from fitscope.library.entry import LibraryModel
from fitscope.verdicts.verdict import Verdict

_CLOSE, _DECISIVE = 4.0, 30.0
"""Differences in AICc."""
_DECISIVE_A_POINT = 0.45
"""In AICc for each point, which is misses that are a fifth smaller."""
_LUCK = 2.0
"""Each extra parameter must gain this beyond its cost, since so many models get a try."""


@dataclass(frozen=True, eq=False)
class Trial:
    """A model at its best. It holds none of the data, which may be long."""

    model: LibraryModel
    params: Mapping[str, float]
    statistics: Statistics
    has_pole: bool
    verdict: Verdict | None = None
    """None until it has been fitted to all of the data."""
    also: tuple[str, ...] = ()
    fuller: tuple[str, ...] = ()


def shortlist(trials: Iterable[Trial]) -> list[Trial]:
    """Lowest AICc first."""
    ranked = _determined([trial for trial in trials if math.isfinite(trial.statistics.aicc)])
    return sorted(_parsimonious(_without_stray_poles(_distinct(ranked))), key=lambda t: t.statistics.aicc)


def _is_doubtful(trial: Trial) -> bool:
    return trial.verdict is not None and not trial.verdict.is_good


def _determined(trials: list[Trial]) -> list[Trial]:
    """A model whose parameters the data leave open is of use only where no other comes near it."""
    bar = min((t.statistics.aicc for t in trials if not _is_doubtful(t)), default=math.inf)
    return [
        trial
        for trial in trials
        if not _is_doubtful(trial)
        or trial.statistics.aicc < bar - max(_DECISIVE, _DECISIVE_A_POINT * trial.statistics.n_points)
    ]


def _distinct(trials: Iterable[Trial]) -> list[Trial]:
    """Each curve once, under the library's first name for it, unless a later one suits it better."""
    distinct: list[Trial] = []
    for trial in trials:
        twin = next((i for i, other in enumerate(distinct) if _are_alike(trial, other)), None)
        if twin is None:
            distinct.append(trial)
            continue
        first = distinct[twin]
        # Only a whole fit settles the signs that are free to choose, such as a width's.
        is_apter = first.verdict and _is_misnamed(first) and not _flipped(trial)
        shown, other = (trial, first) if is_apter else (first, trial)
        distinct[twin] = replace(shown, also=(*first.also, other.model.name, *trial.also))
    return distinct


def _are_alike(one: Trial, other: Trial) -> bool:
    a, b = one.statistics, other.statistics
    return a.n_parameters == b.n_parameters and abs(a.aicc - b.aicc) < 1e-7 * a.n_points


def _flipped(trial: Trial) -> set[str]:
    return {name for name, example in trial.model.example.items() if example * trial.params[name] < 0}


def _is_misnamed(trial: Trial) -> bool:
    """Such as a decay whose rate came out negative. The sign of an amplitude is no matter."""
    expression = parse(trial.model.formula).expression
    return not _flipped(trial).issubset(linear_names(expression, tuple(trial.params)))


def _without_stray_poles(trials: list[Trial]) -> list[Trial]:
    """A curve with a pole among the points can chase one stray point, so it must win decisively."""
    bar = min((t.statistics.aicc for t in trials if not t.has_pole), default=math.inf) - _DECISIVE
    return [trial for trial in trials if not trial.has_pole or trial.statistics.aicc < bar]


def _parsimonious(trials: list[Trial]) -> list[Trial]:
    """Without the models whose extra parameters do not pay for themselves, by both AICc and BIC.

    Among dozens of models some always fit the noise a little better, and would bury the plain one.
    """
    kept: list[Trial] = []
    for trial in sorted(trials, key=lambda t: t.statistics.n_parameters):
        own = trial.statistics
        betters = [i for i, other in enumerate(kept) if _suffices(other.statistics, own)]
        best = min(betters, key=lambda i: kept[i].statistics.aicc, default=None)
        if best is None:
            kept.append(trial)
        elif own.aicc < kept[best].statistics.aicc + _CLOSE:
            kept[best] = replace(kept[best], fuller=(*kept[best].fuller, trial.model.name))
    return kept


def _suffices(simple: Statistics, full: Statistics) -> bool:
    extra = full.n_parameters - simple.n_parameters
    return extra > 0 and min(simple.aicc - full.aicc, simple.bic - full.bic) <= _LUCK * extra
