"""Candidates descend side by side on the sample, and the best minima that they reach are kept."""

from collections.abc import Callable, Iterator

import numpy as np

from fitscope.arrays import Array, Indices
from fitscope.formula import evaluate
from fitscope.optimizers.batch import Descent, damped_steps, grams, solve_linear
from fitscope.search.layout import Layout
from fitscope.search.recast import centre_offsets

SAME = 1e-6
"""Minima whose rss agree to this fraction are taken for one."""
RESOLUTION = 1e-6
"""Normal equations cannot be trusted to rank fits that come this close to the data."""
_ELITE = 6
_SETTLED = 1e-8
_LONGEST_RACE = 60
_WORK_A_FRAME = 1_500_000
"""Members times points times parameters between two yields: some tens of milliseconds."""


class Races:
    """Its generators yield the candidates in the running, best first."""

    def __init__(self, layout: Layout) -> None:
        self.layout, sample = layout, layout.sample
        self.elite, self.scores = np.empty((0, len(sample.names))), np.empty(0)
        """The best distinct minima so far, best first."""
        self.agreement = 0.0
        """The share of the last race that ended at the best minimum."""
        self.centred = centre_offsets(sample)
        self._floor = (1e-11 * sample.data_norm) ** 2
        self._cost = sample.n_points * (len(sample.names) + 2)
        self._first_starts = self.elite
        self._ends = [(self.elite, self.scores)]

    @property
    def is_exact(self) -> bool:
        return bool(self.scores.min(initial=np.inf) <= 2 * self._floor)

    def _score(self, values: Array, rss: Array) -> Array:
        """What candidates are ranked by: their rss, with a handicap for aliases."""
        return self.layout.waves.handicapped(values, rss + self._floor, self.layout.sample.n_points)

    def tied_with(self, rss: float) -> float:
        """The largest rss that is as good as this one."""
        return rss * (1 + SAME) + self._floor

    def finalists(self, ugliness: Callable[[Array], Array], margin: float) -> Array:
        """The least ugly of the best minima, and the others within `margin` of their rss."""
        blur = (RESOLUTION * self.layout.sample.data_norm) ** 2 * (not self.is_exact)
        finalists = self.elite[self.scores <= np.maximum(self.scores[:1] * (1 + margin), blur)]
        if (self.scores[:1] < blur).any():
            # Their rounding error may also have led every descent astray, so some start afresh.
            finalists = np.concatenate([finalists[:3], self._first_starts[:6]])
        if len(finalists):
            values, scores = (np.concatenate(part) for part in zip(*self._ends, strict=True))
            equals = np.vstack([finalists[0], values[scores <= self.tied_with(self.scores[0])]])
            finalists[0] = equals[np.argmin(ugliness(equals))]
        return np.asarray(finalists)

    def heat(self, proposals: Array, entrants: int, start: Array | None = None) -> Iterator[Array]:
        """Races the best variant of each entrant. `start` joins in if it has no NaN."""
        size = max(1, _WORK_A_FRAME // self._cost)
        screened = []
        for first in range(0, len(proposals), size):
            screened.append(self.screened(proposals[first : first + size]))
            if first and len(self.elite):
                yield self.elite
        values, scores = (np.concatenate(part) for part in zip(*screened, strict=True))
        rivals = scores.reshape(entrants, -1)
        starts = values[rivals.argmin(axis=1) + rivals.shape[1] * np.arange(len(rivals))]
        is_complete = start is not None and not np.isnan(start).any()
        if start is not None:
            self._first_starts = starts = np.vstack([start, starts]) if is_complete else starts
        yield from self.race(starts, first_is_start=is_complete)

    def screened(self, proposals: Array) -> tuple[Array, Array]:
        """The proposals with their amplitudes and phases at their best, and their scores."""
        centred, linear = self.centred, self.layout.linear
        problem = centred.problem
        values = np.clip(proposals, problem.lower, problem.upper)
        values = solve_linear(problem, centred.forward(values), linear)
        if self.layout.phases:
            values = solve_linear(problem, self._in_phase(values), linear)
        rss = np.fmin(problem.rss_of_each(values), np.inf)
        values = centred.back(values)
        return values, self._score(values, rss)

    def _in_phase(self, values: Array) -> Array:
        """For a sinusoid the Gauss-Newton step is the tangent of the phase's error, so one step ends it."""
        layout, problem = self.layout, self.centred.problem
        columns = [layout.sample.names.index(name) for name in layout.phases]
        wanted = [problem.names[i] for i in (*columns, *np.flatnonzero(layout.linear))]
        steps = damped_steps(grams(problem, values, wanted), 0.0)
        known = layout.sample.curve.known(values)
        periods = evaluate(list(layout.phases.values()), known)
        for column, step, period in zip(columns, steps.T, periods, strict=False):
            values[:, column] += np.arctan(2 * np.pi * step / period) * period / (2 * np.pi)
        return np.clip(values, problem.lower, problem.upper)

    def race(self, starts: Array, *, first_is_start: bool = False) -> Iterator[Array]:
        """Descends from all the starts, drops the hopeless as it goes, and adds the best to the elite."""
        centred = self.centred
        descent = Descent(centred.problem, centred.forward(starts), project=True)
        record, work = self.scores.min(initial=np.inf), 0
        for count in range(1, _LONGEST_RACE + 1):
            if not len(descent.live):
                break
            descent.step(_SETTLED)
            work += self._cost * len(descent.live)
            if count >= 3:
                hopeful = self._hopeful(descent, record, max(3, int(len(starts) * 0.5 ** (count // 5))))
                descent.live = np.union1d(hopeful, descent.live[(descent.live == 0) & first_is_start])
            if len(descent.live) and (work > _WORK_A_FRAME or count in (1, 3, 6, 12)):
                live, work = descent.live, 0
                leaders = self.elite[: int(record < descent.rss[live].min())]
                yield np.concatenate(
                    [leaders, centred.back(descent.values[live[np.argsort(descent.rss[live])]])]
                )
        values = centred.back(descent.values)
        scores = self._score(values, np.where(np.isfinite(values).all(axis=1), descent.rss, np.inf))
        self._admit(values, scores)
        self._ends.append((values, scores))
        if first_is_start and descent.rss[0] >= self.scores.min(initial=np.inf) * (1 - SAME) - self._floor:
            # An exact alias of the best fit is the answer for whoever started on it.
            self._ends.append((values[:1], descent.rss[:1]))
        if len(self.elite):
            self.agreement = float(np.mean(scores <= self.scores[0] * 1.01))
            yield self.elite

    def _hopeful(self, descent: Descent, record: float, most: int) -> Indices:
        live, rss = descent.live, descent.rss
        if self.layout.waves.axes:
            rss = self._score(self.centred.back(descent.values), rss)
        outlook = rss[live] - 30 * descent.promised[live]
        # Those on their way to the known best would crowd out the others.
        is_returning = (rss[live] >= record) & (
            np.maximum(rss[live] - record, descent.promised[live]) < 1e-4 * record
        )
        live = live[(outlook <= min(record, rss.min())) & (rss[live] > self._floor) & ~is_returning]
        return live[np.argsort(rss[live])[:most]]

    def _admit(self, values: Array, scores: Array) -> None:
        values, scores = np.concatenate([self.elite, values]), np.concatenate([self.scores, scores])
        order = np.argsort(scores, kind="stable")
        order = order[np.isfinite(scores[order])]
        is_new = np.diff(scores[order], prepend=-np.inf) > SAME * scores[order]
        self.elite, self.scores = values[order[is_new][:_ELITE]], scores[order[is_new][:_ELITE]]
