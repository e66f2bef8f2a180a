"""The loss of many data sets as a function of their shared parameters alone.

The Jacobian of a global fit has a block for each set's own parameters and a border for the shared ones. At
given shared values the sets are independent: each is fitted by itself and its block is eliminated, which
leaves a few rows in the shared parameters. Stacked, those rows are the whole problem's linearization, at a
cost that grows linearly with the number of sets.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from fitscope.arrays import Array, Indices, Mask
from fitscope.many.herd import Part, herds
from fitscope.optimizers.lm import levenberg_marquardt
from fitscope.problem import Linearization, Problem
from fitscope.problem.linearization import triangle

_OWN_STEPS = 60


def joined(problem: Problem, shared: Sequence[str], lower: Array, upper: Array) -> Problem:
    """`problem`, in which `shared` are locked, with them set free and placed last."""
    held = {name: value for name, value in problem.curve.held.items() if name not in shared}
    curve = replace(problem.curve, names=(*problem.names, *shared), held=held)
    lower, upper = np.append(problem.lower, lower), np.append(problem.upper, upper)
    return replace(problem, curve=curve, lower=lower, upper=upper)


def held_at(problem: Problem, shared: Array) -> Problem:
    """A `joined` problem in its own parameters alone."""
    return problem.holding(dict(zip(problem.names[-len(shared) :], shared, strict=True)))


class Coupled:
    """An `Objective` over the shared parameters. It remembers the best point that it has been shown."""

    def __init__(
        self, problems: Sequence[Problem], shared: Array, own: Sequence[Array], tick: Callable[[], None]
    ) -> None:
        self.problems, self.tick = problems, tick
        self.lower, self.upper = problems[0].lower[-len(shared) :], problems[0].upper[-len(shared) :]
        self.names = problems[0].names[-len(shared) :]
        self.n_points = sum(problem.n_points for problem in problems)
        self.data_norm = math.hypot(*(problem.data_norm for problem in problems))
        self._herds = list(herds(problems))
        self.values, self.parts = shared, self._parts(shared, own)
        self.here = _stacked(self.parts)
        self.degrees_of_freedom = self.n_points - len(shared) - sum(map(len, own))

    def linearize(self, values: Array) -> Linearization:
        if np.array_equal(values, self.values):
            return self.here
        parts = self._parts(values, [part.own for part in self.parts])
        there = _stacked(parts)
        # So close to the minimum that the loss cannot tell, the later point is the better one.
        if there.rss <= self.here.rss * (1 + 1e-13):
            self.values, self.parts, self.here = values, parts, there
        return there

    def rss(self, values: Array) -> float:
        return self.linearize(values).rss

    def loss_and_gradient(self, values: Array, rows: Indices | None = None) -> tuple[float, Array]:
        local = self.linearize(values)
        return local.rss / (2 * self.n_points), local.gradient / self.n_points

    def lower_neighbour(self) -> Coupled | None:
        """A point beside this one with a lower loss. A level descent can end on a ridge, which has one."""
        here = self.here
        if not (math.isfinite(here.rss) and here.rss > (1e-8 * self.data_norm) ** 2):
            return None
        units = 1e-3 * np.where(here.norms > 0, math.sqrt(here.rss) / here.norms, np.abs(self.values) + 1)
        units = np.where(self.values + units > self.upper, -units, units)
        bends = np.array([self._moved(step).here.gradient - here.gradient for step in np.diag(units)]) * units
        curvatures, axes = np.linalg.eigh(np.nan_to_num(bends + bends.T, posinf=0.0, neginf=0.0))
        for size in (30, -30, 300, -300) if curvatures[0] < 0 else ():
            if (beside := self._moved(size * axes[:, 0] * units)).here.rss < here.rss * (1 - 1e-6):
                return beside
        return None

    def _moved(self, step: Array) -> Coupled:
        values = np.clip(self.values + step, self.lower, self.upper)
        return Coupled(self.problems, values, [part.own for part in self.parts], self.tick)

    def _parts(self, shared: Array, own: Sequence[Array]) -> list[Part]:
        parts: dict[int, Part] = {}
        for herd in self._herds:
            self.tick()
            parts.update(herd.settle(shared, own))
        for i, (problem, start) in enumerate(zip(self.problems, own, strict=True)):
            if i not in parts:
                self.tick()
                parts[i] = _settle(problem, shared, start)
        return [parts[i] for i in range(len(own))]


def _settle(problem: Problem, shared: Array, own: Array) -> Part:
    if len(own):
        for point in islice(levenberg_marquardt(held_at(problem, shared), own, {}), _OWN_STEPS):
            own = point.values
    whole = problem.linearize(np.append(own, shared))
    is_free = (problem.lower[: len(own)] < own) & (own < problem.upper[: len(own)])
    return Part(own, whole.rss, reduced_root(whole, is_free))


def reduced_root(whole: Linearization, is_free: Mask) -> Array:
    """One set's rows in the shared parameters. `is_free` says which of its own may follow them."""
    count = len(whole.gradient) - len(is_free)
    if not np.isfinite(whole.gram).all():
        return np.full((1, count + 1), np.nan)
    reduced = Linearization.of_root(whole.root[:, np.append(is_free, [True] * (count + 1))])
    if free := np.count_nonzero(is_free):
        reduced = reduced.eliminating(np.arange(free + count) < free)
    # Elimination takes the set's own fit to be finished. Where it is not, this row restores the true loss.
    unfinished = np.append(np.zeros(count), math.sqrt(max(whole.rss - reduced.rss, 0.0)))
    return np.vstack([reduced.root, unfinished])


def _stacked(parts: Sequence[Part]) -> Linearization:
    rows = np.vstack([part.reduced for part in parts])
    return Linearization.of_root(triangle(rows) if np.isfinite(rows).all() else rows)
