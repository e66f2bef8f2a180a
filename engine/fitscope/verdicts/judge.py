"""Gives a finished run its verdict. That an optimizer stopped proves nothing, so each claim is tested."""

import math
from dataclasses import replace

import numpy as np

from fitscope.formula import is_linear
from fitscope.optimizers.method import Point
from fitscope.options import AUTO, Options
from fitscope.progress import Progress, portion
from fitscope.result import Result
from fitscope.search import best_fit
from fitscope.step import Ending, Outcome, Step
from fitscope.verdicts import wording
from fitscope.verdicts.descent import bottom, is_plain_minimum, refit
from fitscope.verdicts.divergence import judge_divergence
from fitscope.verdicts.freedom import find_freedom, is_redundant_everywhere
from fitscope.verdicts.notes import bound_notes, noise_notes, notes_on_minimum
from fitscope.verdicts.ordinary import has_settled_freely, is_ordinary_minimum
from fitscope.verdicts.path import trace_path
from fitscope.verdicts.site import PILOT, Site
from fitscope.verdicts.stability import explain_pace, rehearse
from fitscope.verdicts.verdict import Judgement, Verdict

_DESCENT_STEPS = 200
_SHORT_DATA = 2000
"""Up to this many points, even a run that the user stopped can be examined in full without a wait."""
_YOUNG_RUN = 200
_NARROW = 30
"""A valley is at least this many times longer than it is wide."""


def judge(outcome: Outcome, options: Options, progress: Progress) -> Result:
    here = Site.of(outcome.last)
    is_unchecked = not options.check and options.method != AUTO and outcome.ending is Ending.SETTLED
    is_trusted = is_unchecked and has_settled_freely(here, outcome.first.values)
    if is_trusted and is_ordinary_minimum(here):
        judgement = wording.at_minimum(here, outcome.reason, wording.UNCHECKED, noise_notes(here))
        return Result(outcome.last, options.method, judgement)
    return _Inquiry(outcome, here, options, progress).result(is_trusted=is_trusted)


class _Inquiry:
    def __init__(self, outcome: Outcome, here: Site, options: Options, progress: Progress) -> None:
        self.outcome, self.here, self.options, self.progress = outcome, here, options, progress
        self.settled = outcome.ending is Ending.SETTLED
        self.stopped = outcome.ending is Ending.STOPPED
        self.hurried = self.stopped and here.problem.n_points > _SHORT_DATA

    def result(self, *, is_trusted: bool) -> Result:
        here, options = self.here, self.options
        if options.method == AUTO and self.stopped:
            return self._ended(wording.unsearched(self.outcome.reason))
        if failure := judge_divergence(self.outcome, here, options, self.progress):
            return self._diverged(failure)
        if options.method == AUTO and self.settled:
            return self._found(here, _assurance(here), self.outcome.last.iteration)
        if is_plain_minimum(here, trusting=is_trusted or self.hurried):
            floor = here
        elif self.hurried:
            floor = Site(here.problem, refit(here.problem, here.values, 1, self.progress))
        else:
            floor = bottom(here, _DESCENT_STEPS, portion(self.progress, 0, 0.1))
        descending = floor is not here and here.is_above(floor)
        if self.hurried and not descending:
            return self._ended(wording.unsearched(self.outcome.reason))
        if not options.check or (self.stopped and descending):
            best, assurance = floor, wording.UNCHECKED
        else:
            best = self._search(floor)
            assurance = _assurance(best)
        if best is here or not here.is_above(best):
            return self._ended(self._minimum(here, self.outcome.reason, assurance))
        better = None if self.hurried else self._found(best, assurance, 0)
        return self._ended(self._short_of(floor, Site.of(better.step) if better else best, better), better)

    def _ended(self, judgement: Judgement, better: Result | None = None) -> Result:
        return Result(self.outcome.last, self.options.method, judgement, better)

    def _diverged(self, failure: Judgement) -> Result:
        """Without a learning rate to lower, the cure is the fit that the search finds."""
        if failure.cures or self.stopped or not self.options.check or self.options.method == AUTO:
            return self._ended(failure)
        best = self._search(None)
        if not math.isfinite(best.rss) or not self.here.is_above(best):
            return self._ended(failure)
        return self._ended(replace(failure, cures=(wording.GO,)), self._found(best, _assurance(best), 0))

    def _search(self, floor: Site | None) -> Site:
        """The best fit known: `floor`, which is the nearest, unless the search beats it."""
        problem = self.outcome.first.problem
        if floor and (not problem.names or _is_exact(floor)):
            return floor
        start = dict(zip(problem.names, self.outcome.first.values.tolist(), strict=True))
        point = best_fit(problem, start, int(self.options.seed), portion(self.progress, 0.1, 0.8))
        found = Site.of(Step(problem, 0, point))
        return floor if floor and not (math.isfinite(found.rss) and floor.is_above(found)) else found

    def _found(self, site: Site, assurance: str, iteration: int) -> Result:
        """The result of a search or descent, brought to the bottom of its basin and judged there."""
        progress = portion(self.progress, 0.8, 0.9)
        is_plain = site.problem.n_points > PILOT and is_plain_minimum(site, trusting=True)
        floor = site if is_plain else bottom(site, _DESCENT_STEPS, progress)
        if iteration and floor is site:
            step = self.outcome.last
        else:
            point = Point(floor.values, floor.rss, floor.local)
            step = Step(floor.problem, iteration, point, self.outcome.last.evaluations if iteration else 0)
        judgement = self._minimum(floor, "", assurance)
        if floor is not site and judgement.verdict.is_good:
            lower = bottom(floor, _DESCENT_STEPS, progress)
            if floor.is_above(lower):
                judgement = wording.unfinished(floor, lower, "It ran out of steps.", (wording.CONTINUE,), ())
        return Result(step, "lm" if assurance == wording.UNCHECKED else AUTO, judgement)

    def _minimum(self, site: Site, reason: str, assurance: str) -> Judgement:
        checked = assurance != wording.UNCHECKED
        freedom = find_freedom(site, portion(self.progress, 0.9, 1), is_best=checked)
        notes = notes_on_minimum(site, freedom.stepped, thorough=checked or bool(freedom.names))
        if not checked and site.rss > site.floor and (dead := _dead(site, freedom.names)):
            return wording.plateau(dead, reason)
        if freedom.names:
            return wording.undetermined(site, freedom, assurance, notes)
        return wording.at_minimum(site, reason, assurance, notes)

    def _short_of(self, floor: Site, best: Site, better: Result | None) -> Judgement:
        """The verdict on a run that ended above `best`, and could get down to `floor` without climbing."""
        here, reason = self.here, self.outcome.reason
        left = here.rss - floor.rss
        at_minimum = not here.is_above(floor) or left < 1e-3 * min(here.rss, here.rss - best.rss)
        in_valley = better is not None and _looks_alike(here, best) and self._has_stalled(best)
        if better and (at_minimum or in_valley):
            if better.verdict is Verdict.UNDETERMINED and (loose := self._within_noise(best)):
                return loose
            path = trace_path(here, best, portion(self.progress, 0.9, 1))
            if in_valley and (path.summit is None or not floor.is_above(best)):
                return wording.flat_valley(here, best, path, reason, tuple(bound_notes(here)))
            # Without a barrier, a small gap is only the last of the same slope.
            if at_minimum and (path.summit is not None or here.rss > 1.001 * best.rss):
                return replace(
                    wording.local_minimum(here, best, path, reason), notes=tuple(bound_notes(here))
                )
        retry, pace = explain_pace(Site.of(self.outcome.first), here, floor, self.options, self.progress)
        cures = (*retry, *(wording.CONTINUE,) * (not self.settled), *(wording.GO,) * (better is not None))
        return wording.unfinished(here, best, reason, cures, (*bound_notes(here), *pace))

    def _within_noise(self, best: Site) -> Judgement | None:
        """Where the noise alone chooses the lowest point of a valley, any as good is undetermined too."""
        if not _fits_as_well(self.here, best):
            return None
        remark = "A slightly lower loss exists, but within the noise."
        judgement = self._minimum(self.here, self.outcome.reason, remark)
        # A merely redundant model still has one best curve, and this is not it.
        if not judgement.undetermined or is_redundant_everywhere(
            [Site.of(self.outcome.first), self.here, best]
        ):
            return None
        return replace(judgement, cures=(*judgement.cures, wording.GO))

    def _has_stalled(self, best: Site) -> bool:
        """Whether progress has all but stopped. A short run is tried a little further, to see."""
        here, steps = self.here, self.outcome.last.iteration
        if self.options.method == AUTO:
            return False
        if self.settled or steps >= _YOUNG_RUN:
            return True
        further = rehearse(here.problem, here.values, self.options, {}, 20, self.progress)
        return steps > 0 and here.rss - further < 0.1 * (here.rss - best.rss)


def _is_exact(site: Site) -> bool:
    return site.rss <= site.floor < 1e-18 * site.variation


def _assurance(best: Site) -> str:
    """Why no better fit is to be had."""
    problem = best.problem
    if not problem.names:
        return wording.LOCKED
    if problem.misfit is None and is_linear(problem.curve.expression, problem.names):
        return wording.PROVED
    return wording.EXACT if _is_exact(best) else wording.SEARCHED


def _dead(site: Site, names: tuple[str, ...]) -> list[str]:
    """Those of `names` that could double unnoticed, or all of them where the curve has missed the data."""
    if not names or (0 < 0.9 * site.variation < site.rss and not site.problem.linear.all()):
        return list(names)
    effects = dict(zip(site.problem.names, site.local.norms * np.abs(site.values), strict=True))
    norms = dict(zip(site.problem.names, site.local.norms, strict=True))
    return [name for name in names if effects[name] ** 2 < site.margin and (effects[name] or not norms[name])]


def _looks_alike(here: Site, best: Site) -> bool:
    """Whether the two curves agree to the eye, though their parameters are quite different."""
    singular = here.spectrum.singular[: here.rank]
    if len(singular) < 2 or singular[0] < _NARROW * singular[-1]:
        return False
    target, gap = best.values_in(here.problem), here.rss - best.rss
    change = np.abs(target - here.values)
    differs = change > 0.01 * np.maximum(np.abs(target), np.abs(here.values))
    # Along a valley the parameters make up for each other: alone, each would move the curve far more.
    alone = np.linalg.norm(
        change * differs * np.maximum(here.local.norms, Site(here.problem, target).local.norms)
    )
    return bool(gap <= 1e-3 * here.variation and math.sqrt(gap) < 1e-2 * alone)


def _fits_as_well(here: Site, best: Site) -> bool:
    """Whether the noise could as well have put the best fit here."""
    count = len(here.values)
    return here.rss - best.rss <= min((count + 3 * math.sqrt(2 * count)) * best.variance, 0.5 * best.rss)
