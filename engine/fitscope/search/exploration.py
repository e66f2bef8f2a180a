"""The global search proper: rounds of proposals and races, for as long as the problem's difficulty earns."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from fitscope.arrays import Array
from fitscope.optimizers.batch import descend
from fitscope.search.clues import Clues
from fitscope.search.layout import Layout
from fitscope.search.moves import Proposer
from fitscope.search.races import SAME, Races
from fitscope.search.waves import Waves

_VARIANTS = 6
_RESTARTS = 2
_MANY_COMPONENTS = 7
_LONG = 5000
"""A sample is this long only where the signal is faint, and there effort must be rationed."""


class Exploration:
    """Its generators yield the candidates in the running, best first."""

    def __init__(self, layout: Layout, rng: np.random.Generator) -> None:
        self.layout, self.proposer, self.races = layout, Proposer(layout, rng), Races(layout)
        self._nonlinear = int(np.count_nonzero(~layout.linear))
        self._is_long = layout.sample.n_points > _LONG
        self._entrants = 4 + 2 * self._nonlinear if self._is_long else min(12 + 4 * self._nonlinear, 48)
        self._variants = _VARIANTS
        if len(layout.components) > _MANY_COMPONENTS:
            # Each candidate is dear, and a round mends only one or two components however many it tries.
            self._entrants, self._variants = min(self._entrants, 20), 2
        self._has_pattern = False

    def run(self, start: Array) -> Iterator[Array]:
        """`start` is NaN where it is not given."""
        if self.layout.linear.all():
            yield from self.races.race(np.nan_to_num(start)[None])
            return
        for variants in (1, 20, 20, 20):
            if not len(self.races.elite):
                yield from self._open(start, variants * _VARIANTS)
        if len(self.races.elite):
            yield from self._improve()
            if self._is_in_doubt():
                yield from self._restart()

    def _open(self, start: Array | None = None, variants: int = _VARIANTS) -> Iterator[Array]:
        start = np.full(len(self.layout.linear), np.nan) if start is None else start
        return self.races.heat(self.proposer.fresh(start, self._entrants, variants), self._entrants, start)

    def _improve(self, known: float = 0.0) -> Iterator[Array]:
        """Varies the best fits until that keeps failing, or reaches a score that is already `known`."""
        races, layout, failures = self.races, self.layout, 0
        for _ in range(30 + 5 * len(layout.components) if len(races.elite) else 0):
            if races.is_exact or abs(races.scores[0] - known) <= SAME * known:
                self._has_pattern = False
                return
            if not failures:
                clues, record = Clues(layout, races.elite[0]), races.scores[0]
                self._has_pattern = clues.has_pattern
            if failures >= self._patience(clues):
                return
            if failures == 1 and clues.is_poor and layout.waves.do_drift:
                yield from self._grow()
            is_stuck = failures and (clues.is_poor or clues.has_pattern or layout.kinks)
            variants = self._variants * (4 if is_stuck else 1)
            proposals = self.proposer.around(races.elite, clues, self._entrants, variants)
            yield from races.heat(proposals, self._entrants)
            # A gain far below the noise is progress along a valley, and no reason to look for longer.
            is_gain = races.scores[0] < record * (1 - min(0.2 / layout.sample.n_points, 1e-3))
            failures = 0 if is_gain else failures + 1

    def _patience(self, clues: Clues) -> int:
        """How many rounds in a row may fail before the search gives up. Easy problems get few."""
        layout = self.layout
        is_rugged = bool(layout.kinks or layout.waves.axes)
        if self._is_long:
            return 1
        if clues.is_poor and len(layout.components) < 4:
            return 3 + 3 * is_rugged
        if self._nonlinear <= 2 and not is_rugged and self.races.agreement > 0.3:
            return int(clues.has_pattern and self.races.agreement < 0.6)
        rounds = 1 + self._nonlinear // 4 + is_rugged + bool(layout.kinks)
        return min(rounds + clues.has_pattern * (1 + is_rugged), 8)

    def _is_in_doubt(self) -> bool:
        """Several components may have missed something, or, if of different forms, taken the wrong places."""
        count = len(self.layout.components)
        if self._is_long or self.races.is_exact or not 2 <= count <= _MANY_COMPONENTS:
            return False
        return self._has_pattern or (count >= 4 and self.layout.forms > 1)

    def _restart(self) -> Iterator[Array]:
        """Searches that know nothing of the first, until one confirms the best fit or explains the data."""
        for turn in range(_RESTARTS):
            layout, record = self.layout, self.races.scores[0]
            if turn == 0 and not layout.waves.axes:
                # Peaks of one sign cannot fall into the commonest trap: two huge ones that nearly cancel.
                layout = layout.one_sided(Clues(layout, None).leaning)
            rival = Exploration(layout, self.proposer.rng)
            for candidates in chain(rival._open(), rival._improve(record)):
                yield np.vstack([self.races.elite[0], candidates])
            yield from self.races.race(rival.races.elite)
            if (
                rival.races.scores.min(initial=np.inf) <= self.races.tied_with(record)
                and not rival._has_pattern
            ):
                return

    def _grow(self) -> Iterator[Array]:
        """Locks on to a drifting wave in a short stretch of the data, then follows it outwards."""
        sample, centred = self.layout.sample, self.races.centred
        for share in (0.12, 0.3):
            count = max(int(share * sample.n_points), 3 * len(sample.names))
            first = int(self.proposer.rng.integers(max(sample.n_points - count, 1)))
            stretch = sample.subset(slice(first, first + count))
            scout = Exploration(Layout(stretch, Waves(stretch)), self.proposer.rng)
            for _ in scout._open():
                yield self.races.elite
            values = centred.forward(scout.races.elite)
            while len(values) and count < sample.n_points:
                first, count = max(first - count // 4, 0), count + max(count // 2, 1)
                stretch = centred.problem.subset(slice(first, first + count))
                values = descend(stretch, values, max_steps=8, tolerance=1e-4, project=True).values
            yield from self.races.race(centred.back(values))
