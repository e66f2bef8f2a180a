"""One search from beginning to end: explore a sample, then let all of the data choose and finish."""

import math
from collections.abc import Generator, Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from fitscope.arrays import Array, thinned
from fitscope.errors import InputError
from fitscope.optimizers.method import Point
from fitscope.problem import Problem
from fitscope.problem.robust import PILOT_ROWS, Robust
from fitscope.search.canonical import Taste
from fitscope.search.domain import find_undefined, undefined_rows
from fitscope.search.exploration import Exploration
from fitscope.search.final import Final
from fitscope.search.kinks import walk_kinks
from fitscope.search.layout import Layout
from fitscope.search.polish import polish, refined
from fitscope.search.recast import SEARCHABLE, centre_polynomials
from fitscope.search.sample import sample_of
from fitscope.search.waves import Waves

_SHOWN = 24
_LONG = 10_000


class Hunt:
    """It works in well-conditioned parameters, and yields Points in those of `recast(problem)`."""

    def __init__(self, problem: Problem, start: Mapping[str, float], seed: int) -> None:
        self._final, self._inner = centre_polynomials(problem), centre_polynomials(problem, SEARCHABLE)
        self._problem = self._inner.problem
        self._is_mapped = self._inner.old.keys() != self._final.old.keys()
        self._start = self._inner.forward(np.array([start.get(name, math.nan) for name in problem.names]))
        self._rng = np.random.default_rng(seed)
        self._waves = Waves(self._problem)

    def run(self) -> Iterator[Point]:
        problem = self._problem
        point = yield from (self._solved() if problem.linear.all() else self._searched())
        last, final = self._outward(point), self._final.problem
        local = last.linearization or final.linearize(last.values)
        if self._is_mapped and problem.linear.all() and problem.n_points <= _LONG:
            last = last._replace(values=refined(final, last.values, local))
            local = final.linearize(last.values)
        yield last._replace(rss=local.rss, linearization=local)

    def _solved(self) -> Generator[Point, None, Point]:
        """A linear model has one minimum. If that is a plane, the shortest step stays near the start."""
        problem, values = self._problem, np.nan_to_num(self._start)
        local = problem.linearize(values)
        if not math.isfinite(local.rss):
            values = np.zeros(len(values))
            local = problem.linearize(values)
        if not math.isfinite(local.rss):
            raise self._refusal(np.ones(len(values)))
        if local.has_overflowed or not np.isfinite(best := values + local.newton_step()).all():
            raise InputError("A term is too large or too small to compute with. Express x in another unit.")
        return (yield from self._polished(best))

    def _searched(self) -> Generator[Point, None, Point]:
        problem = self._problem
        pilot = self._pilot()
        exploration = self._exploration(self._stand_in(pilot))
        yield from self._shown(exploration.run(self._start))
        taste = Taste(exploration.layout, exploration.proposer.roles, self._start)
        finalists = exploration.races.finalists(taste.ugliness, self._margin(exploration.layout.sample))
        if problem.misfit is not None:
            finalists = yield from self._under_misfit(finalists, pilot)
        values = yield from self._chosen(finalists)
        point = yield from self._polished(taste.canonical(values))
        if not math.isfinite(point.rss or 0.0):
            point = yield from self._polished((yield from self._rescued(point.values)))
        for values in walk_kinks(problem, exploration.layout, exploration.proposer.roles, point.values):
            point = yield from self._polished(values)
        if not np.array_equal(values := taste.canonical(point.values), point.values):
            again = yield from self._polished(values)
            point = again if (again.rss or 0.0) <= exploration.races.tied_with(point.rss or 0.0) else point
        return point

    def _margin(self, sample: Problem) -> float:
        """How much worse than the best a minimum may be on the sample, and yet win in the end."""
        if self._problem.misfit is not None:
            return math.inf
        return 0.0 if sample.n_points == self._problem.n_points else 20 / sample.n_points

    def _exploration(self, plain: Problem) -> Exploration:
        return Exploration(Layout(sample_of(plain, self._waves, self._rng), self._waves), self._rng)

    def _pilot(self) -> Array | None:
        """A robust loss has already made an outlier-proof fit, to find its scale."""
        misfit = self._problem.misfit
        if isinstance(misfit, Robust) and misfit.base.names == self._inner.original.names:
            return self._inner.forward(misfit.pilot.values)
        return None

    def _stand_in(self, values: Array | None) -> Problem:
        """Plain least squares, with each point weighted as the true loss weighs it at `values`."""
        problem = self._problem
        if values is None:
            return problem if problem.misfit is None else replace(problem, misfit=None)
        ratio = np.abs(problem.plain_residuals(values) / problem.residuals(values))
        ratio = np.where(np.isfinite(ratio) & (ratio > 0), ratio, 1.0)
        return replace(problem, misfit=None, sigma=ratio if problem.sigma is None else ratio * problem.sigma)

    def _under_misfit(self, finalists: Array, pilot: Array | None) -> Generator[Point, None, Array]:
        """Chooses by the true loss, and searches again with the weights that it gives the winner."""
        problem = self._problem
        best = yield from self._chosen(
            np.array([*finalists, self._start, *([] if pilot is None else [pilot])])
        )
        is_as_piloted = pilot is not None and problem.rss(best) > 0.9 * problem.rss(pilot)
        if is_as_piloted and problem.n_points <= PILOT_ROWS:
            return best[None]
        # A pilot of long data can miss a narrow peak, and its weights then hide the peak as outliers.
        exploration = self._exploration(self._stand_in(None if is_as_piloted else best))
        yield from self._shown(exploration.run(best))
        return np.array([best, *exploration.races.elite[:3]])

    def _chosen(self, finalists: Array) -> Generator[Point, None, Array]:
        if not len(finalists):
            return np.full(len(self._start), math.nan)
        return (yield from Final(self._problem, self._waves, self._shown).winner(finalists))

    def _rescued(self, values: Array) -> Generator[Point, None, Array]:
        """Where the stand-in's best is outside the true domain: a search on the rows that object."""
        problem = self._problem
        rows = thinned(problem.n_points, 300)
        for _ in range(3):
            objecting = np.flatnonzero(~np.isfinite(problem.residuals(values)))
            rows = np.union1d(rows, objecting[thinned(len(objecting), 100)])
            rows = rows[np.argsort(next(iter(problem.variables.values()))[rows])]
            exploration = Exploration(Layout(problem.subset(rows), self._waves), self._rng)
            yield from self._shown(exploration.run(self._start))
            if not len(exploration.races.elite):
                break
            if math.isfinite(problem.rss(values := exploration.races.elite[0])):
                return np.asarray(values)
        tried, sample = exploration.proposer.fresh(self._start, 64, 1), exploration.layout.sample
        raise self._refusal(min(tried, key=lambda values: len(undefined_rows(sample, values))))

    def _refusal(self, nearest: Array) -> InputError:
        found = find_undefined(self._inner.original, self._inner.back(nearest))
        if found is None:
            advice = "Check that the formula and its bounds allow a curve near the data."
            return InputError(f"No values of the parameters were found that give a finite loss. {advice}")
        return InputError(
            f"The model is undefined for this data at every value of the parameters tried: {found.sentence} "
            "Leave those rows out, or change the formula."
        )

    def _polished(self, values: Array) -> Generator[Point, None, Point]:
        points = polish(self._problem, values)
        last = next(points)
        for last in points:
            yield self._outward(last)
        return last

    def _mapped(self, values: Array) -> Array:
        return self._final.forward(self._inner.back(values)) if self._is_mapped else values

    def _outward(self, point: Point) -> Point:
        local = None if self._is_mapped else point.linearization
        return Point(self._mapped(point.values), point.rss, local, problem=self._final.problem)

    def _shown(self, frames: Iterable[Array]) -> Iterator[Point]:
        for candidates in frames:
            shown = self._mapped(candidates[:_SHOWN].copy())
            if len(shown := shown[np.isfinite(shown).all(axis=1)]):
                yield Point(shown[0], None, candidates=shown, problem=self._final.problem)
