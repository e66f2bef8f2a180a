"""The one driver. It owns step limits and non-finite values; the API, command and window all consume it."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from fitscope.arrays import Array, Indices
from fitscope.errors import InputError
from fitscope.optimizers import OPTIMIZERS
from fitscope.optimizers.method import Point, Points
from fitscope.optimizers.sampling import head_start
from fitscope.options import AUTO, Options
from fitscope.problem import Linearization, Objective, Problem, Projected
from fitscope.problem.inputs import as_number, check_names
from fitscope.progress import Progress, unwatched
from fitscope.result import Result
from fitscope.search import guess, search, sketch
from fitscope.step import Ending, Outcome, Step
from fitscope.verdicts.judge import judge
from fitscope.words import counted


class _Counted:
    """An `Objective` that counts its evaluations."""

    def __init__(self, objective: Objective) -> None:
        self.inner = objective
        self.lower, self.upper = objective.lower, objective.upper
        self.n_points, self.data_norm = objective.n_points, objective.data_norm
        self.count = 0

    def rss(self, values: Array) -> float:
        self.count += 1
        return self.inner.rss(values)

    def loss_and_gradient(self, values: Array, rows: Indices | None = None) -> tuple[float, Array]:
        self.count += 1
        return self.inner.loss_and_gradient(values, rows)

    def linearize(self, values: Array) -> Linearization:
        self.count += 1
        return self.inner.linearize(values)


class Run:
    """An iterator of Steps. To stop it, stop iterating; `result` judges wherever it has got to."""

    def __init__(
        self, problem: Problem, start: Mapping[str, float], options: Options, progress: Progress = unwatched
    ) -> None:
        """`progress` watches the guessing of starts, which takes a search."""
        self.problem, self.options = problem, options
        self._start = checked_start(problem, start)
        self._settings = options.all_settings()
        self._projected = Projected(problem) if options.project and options.method != AUTO else None
        self._objective = _Counted(self._projected or problem)
        self._ending = Ending.STOPPED, "It was stopped."
        self.first = self.last = Step(problem, 0, Point(self._first_values(progress), None))
        self._steps = self._drive()

    def __iter__(self) -> Iterator[Step]:
        return self

    @np.errstate(all="ignore")
    def __next__(self) -> Step:
        return next(self._steps)

    def retune(self, settings: Mapping[str, float | None]) -> None:
        """Changes the method's settings from the next step on."""
        self.options = replace(self.options, settings=settings)
        self._settings.update(self.options.all_settings())

    @np.errstate(all="ignore")
    def result(self, progress: Progress = unwatched) -> Result:
        return judge(Outcome(self.first, self.last, *self._ending), self.options, progress)

    @np.errstate(all="ignore")
    def finish(self, progress: Progress = unwatched) -> Result:
        for _ in self._steps:
            progress(0.0)
        return self.result(progress)

    def _first_values(self, progress: Progress) -> Array:
        problem = self.problem
        if len(self._start) == len(problem.names):
            return np.array([self._start[name] for name in problem.names], dtype=np.float64)
        with np.errstate(all="ignore"):
            if self.options.method == AUTO:
                return sketch(problem, self._start, int(self.options.seed))
            return guess(problem, self._start, int(self.options.seed), progress)

    def _points(self) -> Points:
        if not self.problem.names:
            return "Every parameter is locked."
        if self.options.method == AUTO:
            return (yield from search(self.problem, self._start, int(self.options.seed)))
        start = self.first.values
        if self._projected:
            start = start[self._projected.kept]
            yield Point(start, None)
            if not len(start):
                return "Every parameter is linear, so one solve finds them all."
        elif self.options.method == "lm":
            path, descent = head_start(self.problem, self._objective, start)
            if descent:
                yield from (Point(values, None) for values in path[:-1])
                yield Point(path[-1], descent.local.here.rss, descent.local.here)
                return (yield from descent.points())
        return (yield from OPTIMIZERS[self.options.method].run(self._objective, start, self._settings))

    def _drive(self) -> Iterator[Step]:
        method, limit = self.options.method, self.options.max_steps
        if limit is None and method != AUTO:
            limit = OPTIMIZERS[method].max_steps
        points = self._points()
        yield self.first
        while limit is None or self.last.iteration < limit:
            try:
                point = next(points)
            except StopIteration as stop:
                self._ending = Ending.SETTLED, stop.value
                return
            if point.rss is not None and not math.isfinite(point.rss):
                fate = "left the model's domain" if math.isnan(point.rss) else "made the loss infinite"
                self._ending = Ending.BLEW_UP, f"Step {self.last.iteration + 1:,} {fate}."
                return
            if self._projected:
                point = Point(self._projected.expand(point.values), point.rss)
            self.last = Step(self.problem, self.last.iteration + 1, point, self._objective.count)
            yield self.last
        self._ending = Ending.STEP_LIMIT, f"It reached its limit of {counted(int(limit), 'step')}."


def checked_start(problem: Problem, start: Mapping[str, float]) -> dict[str, float]:
    """The starting values of the free parameters."""
    if not isinstance(start, Mapping):
        raise InputError('start must give values by name, such as {"a": 1, "k": 0.5}.')
    check_names("start", start, problem.curve.model.parameters)
    checked = {}
    for name, low, high in zip(problem.names, problem.lower.tolist(), problem.upper.tolist(), strict=True):
        if name in start:
            checked[name] = value = as_number(f"The start of {name}", start[name])
            if not low <= value <= high:
                raise InputError(f"{name} starts at {value:g}, outside its bounds {low:g} to {high:g}.")
    return checked
