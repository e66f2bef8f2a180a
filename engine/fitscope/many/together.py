"""The global fit: some parameters are shared by all data sets, while the others stay separate."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fitscope.arrays import Array
from fitscope.errors import InputError
from fitscope.many.candidates import best_values, candidates
from fitscope.many.coupled import Coupled, held_at
from fitscope.many.member import SETBACKS
from fitscope.many.workers import each
from fitscope.optimizers.lm import levenberg_marquardt
from fitscope.options import AUTO, Options
from fitscope.problem import Problem
from fitscope.progress import Progress, portion
from fitscope.result import Result
from fitscope.run import Run

if TYPE_CHECKING:
    from concurrent.futures import Executor

_SAMPLE = 5
"""Rival values of the shared parameters are tried on this many sets before the best are tried on all."""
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
        reached = self._descend_from(given[0], self._sets, portion(progress, 0, 0.3), keep=True)
        checks = self._check(reached, portion(progress, 0.3, 0.6))
        if not self._options.check:
            return Solution(reached, checks)
        rival = self._search([], portion(progress, 0.6, 1))
        return Solution(reached, checks, rival if _is_better(rival, reached) else None)

    def _search(self, given: list[Array], progress: Progress) -> Descent:
        size = min(len(self._sets), max(_SAMPLE, 3 * self._count))
        sample = [self._sets[i] for i in np.linspace(0, len(self._sets) - 1, size).round().astype(int)]
        problems, early = [linked.problem for linked in sample], portion(progress, 0, 0)
        starts = [*given, *candidates(problems, self._count, sample[0].start, self._options.seed, early)]
        ends: list[Descent] = []
        tried: list[Array] = []
        for i, values in enumerate(starts):
            if not any(np.allclose(values, other, rtol=0.03, atol=0) for other in tried):
                with suppress(*SETBACKS):
                    stage = portion(progress, 0.5 * i / len(starts), 0.5 * (i + 1) / len(starts))
                    ends.append(self._descend_from(values, sample, stage))
                    tried += [values, ends[-1].coupled.values]
        if not ends:
            raise InputError("No values of the shared parameters make the model defined for every data set.")
        if size < len(self._sets):
            finalists = _finalists(ends)
            marks = np.linspace(0.5, 1, len(finalists) + 1).tolist()
            ends = [
                self._descend_from(values, self._sets, portion(progress, *marks[i : i + 2]))
                for i, values in enumerate(finalists)
            ]
        lowest = min(ends, key=lambda end: end.rss)
        return next(end for end in ends if not _is_better(lowest, end))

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
            descent = self._descend(coupled.problems, coupled.values, own, portion(progress, 1, 1))
            checks = self._check(descent, portion(progress, 1, 1))
        return Solution(descent, checks)

    def _descend_from(
        self, shared: Array, sets: Sequence[Linked], progress: Progress, *, keep: bool = False
    ) -> Descent:
        """With `keep`, a set for which every start is given begins there, with no search."""
        work = partial(_own_start, shared, self._options.seed, keep)
        own = each(work, sets, self._executor, portion(progress, 0, 0.7))
        return self._descend([linked.problem for linked in sets], shared, own, portion(progress, 0.7, 1))

    def _descend(
        self, problems: Sequence[Problem], shared: Array, own: Sequence[Array], progress: Progress
    ) -> Descent:
        steps, limit = 0, _MOST_STEPS if self._options.max_steps is None else self._options.max_steps
        coupled = Coupled(problems, shared, own, lambda: progress(steps / (steps + 3)))
        points = levenberg_marquardt(coupled, shared, {})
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
    return best_values(problem, linked.start, seed, progress)


def _judge_own(
    shared: Array, options: Options, item: tuple[Problem, Array], progress: Progress
) -> Result | None:
    problem = held_at(item[0], shared)
    if not problem.names:
        return None
    return Run(problem, dict(zip(problem.names, item[1], strict=True)), options).finish(progress)
