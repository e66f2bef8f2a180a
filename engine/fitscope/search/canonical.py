"""Of all the values that give the same curve, the ones nearest the start, or that a person would write.

The formula's structure suggests rewritings, and the data checks them, so no symmetry has to be known ahead.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import combinations, compress

import numpy as np

from fitscope.arrays import Array, Indices, Mask
from fitscope.formula import evaluate
from fitscope.optimizers.batch import solve_linear
from fitscope.problem import Problem
from fitscope.search.assignment import Role
from fitscope.search.layout import Layout
from fitscope.search.recast import centre_offsets

_AT_ONCE = 12
_FEW = 6
"""Up to this many nonlinear parameters, every pair is tried for a symmetry."""


class Taste:
    def __init__(self, layout: Layout, roles: Mapping[str, Role], start: Array) -> None:
        """`start` is NaN where it is not given."""
        self.layout, self.start, sample = layout, start, layout.sample
        self._is_phase = layout.mask(tuple(layout.phases))
        positions = tuple(name for name, role in roles.items() if role == "position")
        self._is_position = layout.mask(positions) & ~layout.linear & ~self._is_phase
        self._reach = max(float(np.ptp(ladder)) for ladder in layout.ladders.values()) / 10 or 1.0
        self._nonlinear: list[int] = np.flatnonzero(~layout.linear).tolist()
        self._centred = centre_offsets(sample)
        twins: dict[str, list[Indices]] = {}
        for part in layout.components:
            twins.setdefault(part.form, []).append(
                np.array([sample.names.index(n) for n in part.own], np.intp)
            )
        self._twins = [
            pair
            for alike in twins.values()
            for pair in combinations(alike, 2)
            if 0 < len(pair[0]) == len(pair[1])
        ]
        # Interchangeable components rise in position, or else in scale.
        rank = 2 * layout.linear + self._is_phase - 1.0 * self._is_position
        keys = [(one[rank[one].argmin()], other[rank[one].argmin()]) for one, other in self._twins]
        self._earlier, self._later = np.reshape(keys, (-1, 2)).astype(np.intp).T
        is_scale = layout.mask(tuple(name for name, role in roles.items() if role == "scale"))
        self._if_negative = np.where(layout.linear, 1.0, (2.0 + is_scale) * ~self._is_position)

    def canonical(self, values: Array) -> Array:
        sample = self.layout.sample
        sample = replace(sample, y=sample.curve.at(values, sample.variables))
        tolerance = 1e-6 * math.sqrt(self.layout.sample.rss(values)) + 1e-9 * sample.data_norm
        for _ in range(4 * len(values) if math.isfinite(tolerance) else 0):
            better = next(self._improvements(sample, values, tolerance), None)
            if better is None:
                break
            values = better
        return values

    def _improvements(self, exact: Problem, values: Array, tolerance: float) -> Iterator[Array]:
        """Less ugly values for the curve that is `exact`'s y, the most promising first."""
        centred, linear = self._centred, self.layout.linear
        options = np.array([values, *self._rewritings(values)])
        bar = self.ugliness(options[:1])[0] - 1e-9
        is_inside = ((exact.lower <= options) & (options <= exact.upper)).all(axis=1)
        # Amplitudes may have to follow, but that cannot make up for more than their own ugliness.
        options = options[is_inside & (self.ugliness(options, ~linear) < bar)]
        options = options[np.argsort(self.ugliness(options))]
        for first in range(0, len(options), _AT_ONCE):
            some = options[first : first + _AT_ONCE]
            solved = solve_linear(replace(centred.problem, y=exact.y), centred.forward(some), linear)
            some = np.vstack([some, centred.back(solved)])
            ugliness = self.ugliness(some)
            some, ugliness = some[ugliness < bar], ugliness[ugliness < bar]
            is_same = np.linalg.norm(exact.residuals(some), axis=1) <= tolerance
            if is_same.any():
                # Of equals, one that needed no solving is exact.
                yield some[is_same][np.argmax(ugliness[is_same] < ugliness[is_same].min() + 1e-9)]

    def ugliness(self, values: Array, counted: Mask | bool = True) -> Array:
        """For each row: the distance from the start, and far behind that, the breaches of convention."""
        start, linear = self.start, self.layout.linear
        ratio = np.nan_to_num(np.log(np.abs(values / start)), posinf=0, neginf=0)
        distance = (np.minimum(ratio**2, 1e4) + 4.0 * (values * start < 0)) * np.where(linear, 0.25, 1.0)
        distance = np.where(self._is_position, ((values - start) / self._reach) ** 2, distance)
        breach = (values < 0) * self._if_negative
        if self.layout.phases:
            turns = np.abs(values - np.nan_to_num(start)) / self._periods(values)
            distance = np.where(self._is_phase, np.minimum(2 * turns, np.sqrt(2 * turns)), distance)
            breach = np.where(self._is_phase, np.log1p(turns) / 10 + 2.0 * (turns > 0.5), breach)
        each = np.where(np.isnan(start), 0.0, distance) + 1e-4 * breach
        disorder = (values[:, self._earlier] > values[:, self._later]).sum(axis=1)
        return np.asarray((each * counted).sum(axis=1) + 1e-7 * disorder)

    def _periods(self, values: Array) -> Array:
        """Of the phases, and 1 in the other columns."""
        sample, periods = self.layout.sample, np.ones(values.shape)
        known = sample.curve.known(values)
        for name, period in zip(
            self.layout.phases, evaluate(list(self.layout.phases.values()), known), strict=True
        ):
            periods[..., sample.names.index(name)] = np.abs(period)
        return periods

    def _rewritings(self, values: Array) -> Iterator[Array]:
        def changed(columns: Indices | list[int], new: Array) -> Array:
            copy = values.copy()
            copy[columns] = new
            return copy

        names, periods = self.layout.sample.names, self._periods(values)
        families = [self._nonlinear] if len(self._nonlinear) <= _FEW else []
        for part in self.layout.components:
            families.append(list(compress(range(len(names)), self.layout.mask(part.shaping)))[:_FEW])
        pairs = dict.fromkeys(pair for family in families for pair in combinations(family, 2))
        for columns in (*([i] for i in self._nonlinear), *map(list, pairs)):
            yield changed(columns, -values[columns])
        for i, j in pairs:
            yield changed([i, j], values[[j, i]])
        for one, other in self._twins:
            yield changed(np.append(one, other), values[np.append(other, one)])
        for i in np.flatnonzero(self._is_phase).tolist():
            for phase in self._equivalent_phases(i, values[i], periods[i]):
                yield changed([i], phase)
            # Reversing a frequency reverses its phase.
            for j in (sum(pair) - i for pair in pairs if i in pair):
                for phase in self._equivalent_phases(i, -values[i], periods[i]):
                    yield changed([i, j], np.array([phase, -values[j]]))

    def _equivalent_phases(self, column: int, phase: float, period: float) -> Array:
        """The phase and its opposite, as near to the start or to zero as the bounds allow."""
        low, high = self.layout.sample.lower[column], self.layout.sample.upper[column]
        home = min(max(np.nan_to_num(self.start[column]), low + period / 2), high - period / 2)
        both = phase + np.array([0, period / 2])
        return np.asarray(both - period * np.round((both - home) / period))
