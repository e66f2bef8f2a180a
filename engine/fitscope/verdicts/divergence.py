"""Recognises a run that blew up, and finds the learning rate at which it would not have."""

import math

import numpy as np

from fitscope.options import Options
from fitscope.progress import Progress
from fitscope.search import find_undefined
from fitscope.step import Ending, Outcome
from fitscope.verdicts import wording
from fitscope.verdicts.descent import refit
from fitscope.verdicts.site import Site, affordable
from fitscope.verdicts.stability import RATE, rate_limit, rehearse, stable_rate
from fitscope.verdicts.verdict import Judgement, Verdict

_BLOWN_UP = 100
"""A loss this many times both the start's and a flat line's is no mere overshoot."""


def judge_divergence(outcome: Outcome, here: Site, options: Options, progress: Progress) -> Judgement | None:
    """The verdict, if the run diverged."""
    rate, blew_up = options.settings.get(RATE), outcome.ending is Ending.BLEW_UP
    if not blew_up and rate is None and here.rss <= here.variation:
        return None
    start = Site.of(outcome.first)
    if not math.isfinite(start.rss) and (not math.isfinite(here.rss) or not outcome.last.iteration):
        undefined = find_undefined(start.problem, start.values)
        cause = undefined.sentence if undefined else "The loss is too large to compute."
        return Judgement(Verdict.DIVERGED, "The run could not start.", f"{cause} Start elsewhere.")
    limit = rate_limit(start, options) if rate else None
    unstable = bool(rate and limit and rate > limit)
    if blew_up:
        cause = outcome.reason
    elif _ran_away(start, here, unstable):
        cause = "The {} grew from {} to {}.".format(
            wording.quantity(here), *wording.apart(start.rss, here.rss)
        )
    elif unstable and _is_doomed(here, options, progress):
        cause = "The loss has begun to grow."
    else:
        return None
    if not rate:
        return wording.diverged(cause, None, None, None)
    return _with_retry(cause, start, rate, limit, options, progress)


def _with_retry(
    cause: str, start: Site, rate: float, limit: float | None, options: Options, progress: Progress
) -> Judgement:
    goal = Site(start.problem, refit(start.problem, start.values, affordable(start.problem, 30), progress))
    if limit:
        # The rate must also be stable where the run is heading, unless that is some far, steep place.
        ahead = rate_limit(goal, options) or limit
        limit = min(limit, ahead) if ahead > 1e-3 * limit else limit
        ceiling = limit if limit < rate else rate / 4
    else:
        # An adaptive method moves each parameter by about the rate itself.
        ceiling = min(rate / 4, float(np.abs(goal.values - start.values).max()) / 20 or rate)
    return wording.diverged(cause, rate, limit, stable_rate(start, options, ceiling, progress))


def _is_doomed(here: Site, options: Options, progress: Progress) -> bool:
    """A linear model curves alike everywhere, so at an unstable rate nothing ends the growth."""
    if not here.problem.linear.all() or options.method == "sgd":
        return False
    return rehearse(here.problem, here.values, options, {}, 50, progress) > here.rss + here.margin


def _ran_away(start: Site, here: Site, unstable: bool) -> bool:
    if not np.isfinite(here.local.gram).all() and not here.rss <= start.rss:
        return True
    if unstable:
        return here.is_above(start)
    return here.rss > _BLOWN_UP * max(start.rss, start.variation or start.problem.data_norm**2)
