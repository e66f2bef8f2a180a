"""The global search proper: rounds of proposals, each a race to the bottom, until nothing better turns up."""

from collections.abc import Callable, Generator, Iterator
from typing import TypeVar, cast

import numpy as np

from fitscope.arrays import Array, Indices
from fitscope.formula import evaluate
from fitscope.optimizers.batch import Descent, damped_steps, descend, grams, solve_linear
from fitscope.search.clues import Clues
from fitscope.search.layout import Layout
from fitscope.search.moves import Proposer
from fitscope.search.recast import centre_offsets
from fitscope.search.waves import Waves

_T = TypeVar("_T")
_ELITE = 6
_RESTARTS = 2
_MANY = 7
"""Components."""
_VARIANTS = 6
_SETTLED = 1e-8
_SAME = 1e-6
"""Minima whose rss agree to this fraction are taken for one."""
RESOLUTION = 1e-6
"""Normal equations cannot be trusted to rank fits that come this close to the data."""
_LONGEST_RACE = 60
_LONG = 5000
"""A sample is this long only where the signal is faint, and there effort must be rationed."""
_WORK_A_FRAME = 1_500_000
"""Members times points times parameters between two yields: some tens of milliseconds."""


class Exploration:
    """Its generators yield the candidates in the running, best first."""

    def __init__(self, layout: Layout, rng: np.random.Generator) -> None:
        self.layout, self.proposer = layout, Proposer(layout, rng)
        sample = layout.sample
        self.elite, self.scores = np.empty((0, len(sample.names))), np.empty(0)
        """The best distinct minima so far, best first."""
        self._centred = centre_offsets(sample)
        self._floor = (1e-11 * sample.data_norm) ** 2
        self._nonlinear = int(np.count_nonzero(~layout.linear))
        self._cost = sample.n_points * (len(sample.names) + 2)
        self._is_long = sample.n_points > _LONG
        self._entrants = 4 + 2 * self._nonlinear if self._is_long else min(12 + 4 * self._nonlinear, 48)
        self._variants = _VARIANTS
        if len(layout.components) > _MANY:
            # Each candidate is dear, and a round mends only one or two components however many it tries.
            self._entrants, self._variants = min(self._entrants, 20), 2
        self._agreement = 0.0
        self._first_starts = self.elite
        self._ends = [(self.elite, self.scores)]

    def score(self, values: Array, rss: Array) -> Array:
        """What candidates are ranked by: their rss, with a handicap for aliases."""
        return self.layout.waves.handicapped(values, rss + self._floor, self.layout.sample.n_points)

    def tied_with(self, rss: float) -> float:
        """The largest rss that is as good as this one."""
        return rss * (1 + _SAME) + self._floor

    def run(self, start: Array) -> Iterator[Array]:
        """`start` is NaN where it is not given."""
        if self.layout.linear.all():
            self._admit(*self.screened(np.nan_to_num(start)[None]))
            return
        yield from self._round(self.proposer.fresh(start, self._entrants, _VARIANTS), start)
        for _ in range(3):
            if not len(self.elite):
                yield from self._round(self.proposer.fresh(start, self._entrants, 20 * _VARIANTS))
        if len(self.elite):
            is_settled = yield from self._improve()
            for turn in range(0 if is_settled else _RESTARTS):
                if (yield from self._restart(one_sided=turn != 1 and not self.layout.waves.axes)):
                    break

    def finalists(self, ugliness: Callable[[Array], Array], margin: float) -> Array:
        """The least ugly of the best minima, and the others within `margin` of their rss."""
        blur = (RESOLUTION * self.layout.sample.data_norm) ** 2 * (self.scores[:1] > 2 * self._floor)
        finalists = self.elite[self.scores <= np.maximum(self.scores[:1] * (1 + margin), blur)]
        if (self.scores[:1] < blur).any():
            # Their rounding error may also have led every descent astray, so some start afresh.
            finalists = np.concatenate([finalists[:3], self._first_starts[:6]])
        if len(finalists):
            values, scores = (np.concatenate(part) for part in zip(*self._ends, strict=True))
            equals = np.vstack([finalists[0], values[scores <= self.tied_with(self.scores[0])]])
            finalists[0] = equals[np.argmin(ugliness(equals))]
        return np.asarray(finalists)

    def _restart(self, *, one_sided: bool) -> Generator[Array, None, bool]:
        """A search that knows nothing of the last. Returns whether it settles the matter.

        Peaks of one sign cannot fall into the commonest trap: two huge ones that nearly cancel.
        """
        layout = self.layout.one_sided(Clues(self.layout, None).leaning) if one_sided else self.layout
        rival = Exploration(layout, self.proposer.rng)
        nothing = np.full(self.elite.shape[1], np.nan)
        yield from self._behind_leader(rival._round(rival.proposer.fresh(nothing, self._entrants, _VARIANTS)))
        if not len(rival.elite):
            return False
        record = self.scores[0]
        is_settled = yield from self._behind_leader(rival._improve(record))
        yield from self._race(rival.elite)
        return bool(is_settled and rival.scores[0] <= self.tied_with(record))

    def _behind_leader(self, frames: Generator[Array, None, _T]) -> Generator[Array, None, _T]:
        try:
            while True:
                yield np.vstack([self.elite[0], next(frames)])
        except StopIteration as stop:
            return cast(_T, stop.value)

    def _improve(self, known: float = 0.0) -> Generator[Array, None, bool]:
        """Varies the best fits until that fails. Returns whether the result needs no second opinion."""
        failures = 0
        for _ in range(30 + 5 * len(self.layout.components)):
            if not failures:
                clues, record = Clues(self.layout, self.elite[0]), self.scores[0]
            if record <= 2 * self._floor or abs(record - known) <= _SAME * known:
                return True
            if failures >= self._patience(clues):
                break
            if failures == 1 and clues.is_poor and self.layout.waves.do_drift:
                yield from self._grow()
            variants = self._variants * (
                4 if failures and (clues.is_poor or clues.has_pattern or self.layout.kinks) else 1
            )
            yield from self._round(self.proposer.around(self.elite, clues, self._entrants, variants))
            # A gain far below the noise is progress along a valley, and no reason to look for longer.
            is_gain = self.scores[0] < record * (1 - min(0.2 / self.layout.sample.n_points, 1e-3))
            failures = 0 if is_gain else failures + 1
        count = len(self.layout.components)
        if self._is_long or not 2 <= count <= _MANY:
            return True
        return not clues.has_pattern and (count < 4 or self.layout.forms == 1 or known > 0)

    def _patience(self, clues: Clues) -> int:
        """How many rounds in a row may fail before the search gives up. Easy problems get few."""
        layout = self.layout
        is_rugged = bool(layout.kinks or layout.waves.axes)
        if self._is_long:
            return 1
        if clues.is_poor and len(layout.components) < 4:
            return 3 + 3 * is_rugged
        if self._nonlinear <= 2 and not is_rugged and self._agreement > 0.3:
            return int(clues.has_pattern and self._agreement < 0.6)
        rounds = 1 + self._nonlinear // 4 + is_rugged + bool(layout.kinks)
        return min(rounds + clues.has_pattern * (1 + is_rugged), 8)

    def _grow(self) -> Iterator[Array]:
        """Locks on to a drifting wave in a short stretch of the data, then follows it outwards."""
        sample = self.layout.sample
        for share in (0.12, 0.3):
            count = max(int(share * sample.n_points), 3 * len(sample.names))
            first = int(self.proposer.rng.integers(max(sample.n_points - count, 1)))
            stretch = sample.subset(slice(first, first + count))
            scout = Exploration(Layout(stretch, Waves(stretch)), self.proposer.rng)
            proposals = scout.proposer.fresh(np.full(len(sample.names), np.nan), self._entrants, _VARIANTS)
            for _ in scout._round(proposals):
                yield self.elite
            values = self._centred.forward(scout.elite)
            while len(values) and count < sample.n_points:
                first, count = max(first - count // 4, 0), count + max(count // 2, 1)
                stretch = self._centred.problem.subset(slice(first, first + count))
                values = descend(stretch, values, max_steps=8, tolerance=1e-4, project=True).values
            yield from self._race(self._centred.back(values))

    def _round(self, proposals: Array, start: Array | None = None) -> Generator[Array, None, None]:
        size = max(1, _WORK_A_FRAME // self._cost)
        screened = []
        for first in range(0, len(proposals), size):
            screened.append(self.screened(proposals[first : first + size]))
            if first and len(self.elite):
                yield self.elite
        values, scores = (np.concatenate(part) for part in zip(*screened, strict=True))
        rivals = scores.reshape(self._entrants, -1)
        starts = values[rivals.argmin(axis=1) + rivals.shape[1] * np.arange(len(rivals))]
        is_complete = start is not None and not np.isnan(start).any()
        if start is not None:
            self._first_starts = starts = np.vstack([start, starts]) if is_complete else starts
        yield from self._race(starts, first_is_start=is_complete)

    def screened(self, proposals: Array) -> tuple[Array, Array]:
        """The proposals with their amplitudes and phases at their best, and their scores."""
        centred, linear = self._centred, self.layout.linear
        problem = centred.problem
        values = np.clip(proposals, problem.lower, problem.upper)
        values = solve_linear(problem, centred.forward(values), linear)
        if self.layout.phases:
            values = solve_linear(problem, self._in_phase(values), linear)
        rss = np.fmin(problem.rss_of_each(values), np.inf)
        values = centred.back(values)
        return values, self.score(values, rss)

    def _in_phase(self, values: Array) -> Array:
        """For a sinusoid the Gauss-Newton step is the tangent of the phase's error, so one step ends it."""
        layout, problem = self.layout, self._centred.problem
        columns = [layout.sample.names.index(name) for name in layout.phases]
        wanted = [problem.names[i] for i in (*columns, *np.flatnonzero(layout.linear))]
        steps = damped_steps(grams(problem, values, wanted), 0.0)
        known = {**dict(zip(layout.sample.names, values.T, strict=True)), **problem.curve.held}
        periods = evaluate(list(layout.phases.values()), known)
        for column, step, period in zip(columns, steps.T, periods, strict=False):
            values[:, column] += np.arctan(2 * np.pi * step / period) * period / (2 * np.pi)
        return np.clip(values, problem.lower, problem.upper)

    def _race(self, starts: Array, *, first_is_start: bool = False) -> Iterator[Array]:
        """Descends from all the starts, drops the hopeless as it goes, and adds the best to the elite."""
        centred = self._centred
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
        scores = self.score(values, np.where(np.isfinite(values).all(axis=1), descent.rss, np.inf))
        self._admit(values, scores)
        self._ends.append((values, scores))
        if first_is_start and descent.rss[0] >= self.scores.min(initial=np.inf) * (1 - _SAME) - self._floor:
            # An exact alias of the best fit is the answer for whoever started on it.
            self._ends.append((values[:1], descent.rss[:1]))
        if len(self.elite):
            self._agreement = float(np.mean(scores <= self.scores[0] * 1.01))
            yield self.elite

    def _hopeful(self, descent: Descent, record: float, most: int) -> Indices:
        live, rss = descent.live, descent.rss
        if self.layout.waves.axes:
            rss = self.score(self._centred.back(descent.values), rss)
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
        is_new = np.diff(scores[order], prepend=-np.inf) > _SAME * scores[order]
        self.elite, self.scores = values[order[is_new][:_ELITE]], scores[order[is_new][:_ELITE]]
