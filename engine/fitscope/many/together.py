"""The global fit: some parameters are shared by all data sets, while the others stay separate."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple
lazy from concurrent.futures import Executor

import numpy as np

from fitscope.arrays import Array
from fitscope.errors import InputError
from fitscope.many.candidates import candidates
from fitscope.many.coupled import Coupled, held_at
from fitscope.many.member import SETBACKS
from fitscope.optimizers.lm import levenberg_marquardt
from fitscope.optimizers.method import Point
from fitscope.options import AUTO, Options
from fitscope.problem import Problem
from fitscope.problem.robust import prepared
from fitscope.progress import Progress, portion
from fitscope.result import Result
from fitscope.run import Run
from fitscope.search import best_values
from fitscope.step import Ending, Outcome, Step
from fitscope.verdicts.judge import judge
from fitscope.workers import each

_SAMPLE = 5
"""Rival values of the shared parameters are tried on this many sets before the best are tried on all."""
_RIVALS = 5
_FINALISTS = 3
_ROUNDS = 5
_MOST_STEPS = 500


class Linked(NamedTuple):
    """A data set whose problem ends in the shared parameters, and the starts given for it."""

    problem: Problem
    start: Mapping[str, float]


class Descent(NamedTuple):
    coupled: Coupled
    is_settled: bool

    @property
    def rss(self) -> float:
        return self.coupled.here.rss if math.isfinite(self.coupled.here.rss) else math.inf


class Solution(NamedTuple):
    descent: Descent
    checks: list[Result | None]
    """Each set's own parameters, judged with the shared ones held. None where it has none."""
    better: Descent | None = None


class GlobalFit:
    def __init__(
        self, sets: Sequence[Linked], count: int, options: Options, executor: Executor | None
    ) -> None:
        """The last `count` parameters of each set are the shared ones."""
        self._sets, self._count, self._options, self._executor = sets, count, options, executor
        self._shared = sets[0].problem.names[-count:]

    def solve(self, progress: Progress) -> Solution:
        """As for one data set: `auto` returns the best that it finds, and `lm` the point that it reached."""
        start = self._sets[0].start
        is_started = all(name in start for name in self._shared)
        given = [np.array([start[name] for name in self._shared])] if is_started else []
        if self._options.method == AUTO or not given:
            return self._improve(self._search(given, portion(progress, 0, 0.6)), portion(progress, 0.6, 1))
        placed = self._place(given[0], self._sets, portion(progress, 0, 0.1), keep=True)
        reached = self._descend(placed, portion(progress, 0.1, 0.3))
        checks = self._check(reached, portion(progress, 0.3, 0.6))
        if not self._options.check:
            return Solution(reached, checks)
        rival = self._search([], portion(progress, 0.6, 1))
        return Solution(reached, checks, rival if _is_better(rival, reached) else None)

    def _search(self, given: list[Array], progress: Progress) -> Descent:
        size = min(len(self._sets), max(_SAMPLE, 2 * self._count))
        sample = [self._sets[i] for i in np.linspace(0, len(self._sets) - 1, size).round().astype(int)]
        problems, early = [linked.problem for linked in sample], portion(progress, 0, 0)
        starts = [*given, *candidates(problems, self._count, sample[0].start, self._options.seed, early)]
        rivals = self._place_all(starts, sample, portion(progress, 0, 0.4))
        rivals[len(given) :] = sorted(rivals[len(given) :], key=lambda rival: rival.rss)[:_RIVALS]
        ends = [self._descend(rival.coupled, portion(progress, 0.4, 0.4)) for rival in rivals]
        if size < len(self._sets):
            rivals = self._place_all(_finalists(ends), self._sets, portion(progress, 0.4, 0.8))
            ends = [self._descend(rival.coupled, portion(progress, 0.8, 1)) for rival in rivals]
        lowest = min(ends, key=lambda end: end.rss)
        return next(end for end in ends if not _is_better(lowest, end))

    def _place_all(
        self, starts: Sequence[Array], sets: Sequence[Linked], progress: Progress
    ) -> list[Descent]:
        """The sets at each distinct start, unless the model is undefined there."""
        placed: list[Descent] = []
        for i, shared in enumerate(starts):
            if not any(np.allclose(shared, other.coupled.values, rtol=0.01, atol=0) for other in placed):
                with suppress(*SETBACKS):
                    stage = portion(progress, i / len(starts), (i + 1) / len(starts))
                    placed.append(Descent(self._place(shared, sets, stage), False))
        if not placed:
            raise InputError("No values of the shared parameters make the model defined for every data set.")
        return placed

    def _improve(self, descent: Descent, progress: Progress) -> Solution:
        """Moves each set out of any local minimum of its own, which in turn moves the shared values."""
        checks = self._check(descent, progress)
        for _ in range(_ROUNDS):
            if self._options.method != AUTO or not any(check and check.better for check in checks):
                break
            coupled = descent.coupled
            own = [
                np.array([check.better.params[name] for name in check.problem.names])
                if check and check.better
                else part.own
                for check, part in zip(checks, coupled.parts, strict=True)
            ]
            moved = Coupled(coupled.problems, coupled.values, own, lambda: progress(1.0))
            descent = self._descend(moved, portion(progress, 1, 1))
            checks = self._check(descent, portion(progress, 1, 1))
        return Solution(descent, checks)

    def _place(
        self, shared: Array, sets: Sequence[Linked], progress: Progress, *, keep: bool = False
    ) -> Coupled:
        """With `keep`, a set for which every start is given begins there, with no search."""
        problems, first = [linked.problem for linked in sets], held_at(sets[0].problem, shared)
        if first.linear.all() and not any(linked.start.keys() & first.names for linked in sets):
            solved = Coupled(
                problems, shared, [np.zeros(len(first.names))] * len(sets), lambda: progress(1.0)
            )
            if math.isfinite(solved.here.rss):
                return solved
        own = each(partial(_own_start, shared, self._options.seed, keep), sets, self._executor, progress)
        return Coupled(problems, shared, own, lambda: progress(1.0))

    def _descend(self, coupled: Coupled, progress: Progress) -> Descent:
        steps, limit = 0, _MOST_STEPS if self._options.max_steps is None else self._options.max_steps
        coupled.tick = lambda: progress(steps / (steps + 3))
        points = levenberg_marquardt(coupled, coupled.values, {})
        while steps < limit and next(points, None):
            steps += 1
        return Descent(coupled, steps < limit)

    def _check(self, descent: Descent, progress: Progress) -> list[Result | None]:
        coupled, options = descent.coupled, replace(self._options, method="lm", project=False, max_steps=None)
        sets = [(problem, part.own) for problem, part in zip(coupled.problems, coupled.parts, strict=True)]
        return each(partial(_judge_own, coupled.values, options), sets, self._executor, progress)


def _is_better(one: Descent, other: Descent) -> bool:
    rounding = 1e-13 * one.coupled.data_norm
    return math.sqrt(one.rss) * (1 + 1e-8) + rounding < math.sqrt(other.rss)


def _finalists(ends: Sequence[Descent]) -> list[Array]:
    """The distinct minima that a sample cannot tell from its best."""
    lowest = min(ends, key=lambda end: end.rss)
    distinct: list[Descent] = []
    for end in ends:
        is_new = all(_is_better(end, other) or _is_better(other, end) for other in distinct)
        if is_new and (end.rss <= 1.5 * lowest.rss or not _is_better(lowest, end)):
            distinct.append(end)
    return [end.coupled.values for end in sorted(distinct, key=lambda end: end.rss)[:_FINALISTS]]


def _own_start(shared: Array, seed: int, keep: bool, linked: Linked, progress: Progress) -> Array:
    problem = held_at(linked.problem, shared)
    if keep and all(name in linked.start for name in problem.names):
        return np.array([linked.start[name] for name in problem.names], dtype=np.float64)
    return best_values(prepared(problem, progress), linked.start, seed, progress)


def _judge_own(
    shared: Array, options: Options, item: tuple[Problem, Array], progress: Progress
) -> Result | None:
    problem = held_at(item[0], shared)
    if not problem.names:
        return None
    if problem.linear.all():  # its one minimum is found, so there is nothing to run or to search for
        step = Step(problem, 0, Point(item[1], None))
        if math.isfinite(step.rss):
            with np.errstate(all="ignore"):
                return judge(Outcome(step, step, Ending.SETTLED, ""), replace(options, method=AUTO), progress)
    return Run(prepared(problem, progress), dict(zip(problem.names, item[1], strict=True)), options).finish(
        progress
    )
