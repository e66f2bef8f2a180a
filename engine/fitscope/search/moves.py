"""Proposes candidates: fresh ones, and good fits with some part moved, split, swapped or redrawn."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from fitscope.arrays import Array
from fitscope.formula import Node
from fitscope.search.assignment import Role
from fitscope.search.clues import Clues
from fitscope.search.drawing import Order, draw
from fitscope.search.layout import Layout
from fitscope.search.waves import Axis


class Proposer:
    """Each proposal comes as several variants in a row, of which only the best is worth descending from."""

    def __init__(self, layout: Layout, rng: np.random.Generator) -> None:
        self.layout, self.rng = layout, rng
        self.roles: Mapping[str, Role] = {}
        self._shaping = [layout.mask(part.shaping) for part in layout.components]
        self._own = [layout.mask(part.own) for part in layout.components]
        self._frequencies: dict[Axis, list[Array]] = {}

    def fresh(self, start: Array, count: int, variants: int) -> Array:
        """`start` is NaN where it is not given. A third of the candidates keep the rest of it."""
        order = self._blank(np.tile(start, (count, 1)))
        order.redo[:] = True
        order.redo[::3] = np.isnan(start) | ~np.isnan(start).any()
        parts = len(self.layout.components)
        clues = Clues(self.layout, None)
        sources = (clues.bumps, *clues.crests, clues.crests[0]) if parts > 1 else (clues.bumps,)
        for turn, row in enumerate(range(0, count, 2)):
            bumps = sources[turn % len(sources)]
            chosen = self.rng.permutation(parts)[: len(bumps)]
            ranks = np.argsort(np.arange(len(bumps)) + self.rng.normal(0, 2 * row / count, len(bumps)))
            order.places[row, chosen], order.widths[row, chosen] = bumps[ranks[: len(chosen)]].T
        self._frequencies = {axis: [lines.cycles] for axis, lines in self.layout.waves.in_data.items()}
        return self._drawn(order, variants)

    def around(self, elite: Array, clues: Clues, count: int, variants: int) -> Array:
        """Variations on the first of `elite`, whose clues these are, and a few on the others."""
        order = self._blank(np.tile(elite[0], (count, 1)))
        reach = np.ones(count)
        parts = len(self.layout.components)
        # Where the residuals are noise, nothing is left to find, but the components may share it out better.
        roaming = 1.0 if clues.has_pattern or parts < 3 or self.layout.waves.axes else 0.3
        odds = {
            self._relocate: 3.0 * roaming * (parts > 0),
            self._split: 3.0 * (parts > 1),
            self._swap: 3.0 / roaming**0.5 * (self.layout.forms > 1),
            self._redraw_component: 1.5 * roaming * (parts > 1),
            self._redraw_some: 2.0 * roaming,
            self._redraw_all: 4.0 / max(parts, 1) ** 2,
            self._nudge: 8.0 if self.layout.kinks else roaming,
        }
        moves, weights = list(odds), np.array(list(odds.values()))
        for row, choice in enumerate(self.rng.choice(len(moves), count, p=weights / weights.sum())):
            if moves[choice] in (self._redraw_component, self._redraw_some):
                order.base[row] = elite[self._early(len(elite))]
            reach[row] = moves[choice](Order._make(field[row] for field in order), clues) or 1.0
        self._listen(elite[0], clues)
        base, drawn = np.repeat(order.base, variants, axis=0), self._drawn(order, variants)
        part = np.repeat(reach, variants)[:, None]
        nudged = base + (drawn - base) * part * self.rng.uniform(-1, 1, drawn.shape)
        return np.where(part < 1, nudged, drawn)

    def _blank(self, base: Array) -> Order:
        anywhere = np.full((len(base), len(self.layout.components)), np.nan)
        return Order(base, np.zeros(base.shape, dtype=bool), anywhere, anywhere.copy(), np.zeros(len(base)))

    def _drawn(self, order: Order, variants: int) -> Array:
        order = Order._make(np.repeat(field, variants, axis=0) for field in order)
        order.wildness[np.isnan(order.places).all(axis=1)] = 0.06 if variants < 12 else 0.15
        order.places[:] = np.clip(
            order.places + order.widths * self.rng.normal(0, 0.2, order.places.shape), 0, 1
        )
        values, self.roles = draw(self.layout, order, self._cycles, self.rng)
        return values

    def _early(self, count: int) -> int:
        """An index below `count`, more often a low one."""
        return int(count * self.rng.random() ** 2)

    def _put(self, row: Order, part: int, place: float = np.nan, width: float = np.nan) -> None:
        # A parameter shared with other components is theirs to keep, most of the time.
        row.redo[:] |= self._own[part] | (self._shaping[part] & (self.rng.random() < 0.2))
        row.places[part], row.widths[part] = place, width

    def _relocate(self, row: Order, clues: Clues) -> None:
        """Moves a weak component, or the several weakest, to where the data is missed most."""
        weak = clues.weakest_first
        if len(weak) > 3 and self.rng.random() < 0.3:
            for part, bump in zip(weak[: 2 + self._early(len(weak) // 2)], clues.bumps, strict=False):
                self._put(row, part, *bump)
        else:
            self._put(row, weak[self._early(len(weak))], *clues.bumps[self._early(len(clues.bumps))])

    def _split(self, row: Order, clues: Clues) -> None:
        """Has a weak component share the work of another, one near a miss or near itself."""
        helper = clues.weakest_first[self._early(len(self._own))]
        places, widths = clues.footprints.T
        miss = clues.bumps[self._early(len(clues.bumps)), 0]
        distance = np.abs(places - (miss if self.rng.random() < 0.6 else places[helper])) / widths
        nearest = [part for part in np.argsort(distance) if part != helper]
        helped = nearest[self._early(len(nearest))]
        place, width = clues.footprints[helped]
        shift, ratio = width * self.rng.uniform(-1.3, 1.3), 2 ** self.rng.uniform(-1, 1)
        self._put(row, helper, place + shift, 0.75 * width * ratio)
        self._put(row, helped, place - shift, 0.75 * width / ratio)

    def _swap(self, row: Order, clues: Clues) -> None:
        """Passes the places of two or three components of different form around."""
        forms = {self.layout.components[part].form: part for part in self.rng.permutation(len(self._own))}
        ring = list(forms.values())[: 2 + (self.rng.random() < 0.35)]
        for part, other in zip(ring, np.roll(ring, 1), strict=True):
            self._put(row, int(part), *clues.footprints[other])
        if len(ring) < len(self._own) and self.rng.random() < 0.25:
            self._relocate(row, clues)

    def _redraw_component(self, row: Order, clues: Clues) -> None:
        for _ in range(1 + self._early(2)):
            self._put(row, clues.weakest_first[self._early(len(self._own))])

    def _redraw_some(self, row: Order, clues: Clues) -> None:
        nonlinear = self.rng.permutation(np.flatnonzero(~self.layout.linear))
        row.redo[nonlinear[: 1 + self._early(min(len(nonlinear), 4))]] = True

    def _redraw_all(self, row: Order, clues: Clues) -> None:
        row.redo[:] = True

    def _nudge(self, row: Order, clues: Clues) -> float:
        """Goes only a little way towards a redrawn value: a kink has a minimum between any two points."""
        self._redraw_some(row, clues)
        return float(10 ** self.rng.uniform(-3 if self.layout.waves.axes else -2, -0.3))

    def _listen(self, best: Array, clues: Clues) -> None:
        """Gathers frequencies: those of the residuals, of the data, and the relatives of those in use."""
        waves = self.layout.waves
        in_use = waves.cycles(best[None]) if waves.axes else {}
        for axis in waves.axes:
            left = axis.lines(self.layout.sample, clues.misses).cycles
            used = np.concatenate([found for node, found in in_use.items() if waves.axis_of[node] is axis])
            used = axis.folded(self.rng.permutation(used))
            relatives = np.concatenate([used, used + 0.6, np.abs(used - 0.6), used / 2, used * 2])
            self._frequencies[axis] = [left, left, waves.in_data[axis].cycles, relatives]
            if any(
                sum(not node.names.isdisjoint(part.shaping) for node in waves.axis_of) > 1
                for part in self.layout.components
            ):
                self._frequencies[axis] += [_beats(waves.in_data[axis].cycles)] * 2

    def _cycles(self, wave: Node, count: int) -> Array:
        axis, rng = self.layout.waves.axis_of[wave], self.rng
        low = np.exp(rng.uniform(np.log(0.1), np.log(max(axis.nyquist, 1.0)), count))
        cycles = np.where(rng.random(count) < 0.7, low, rng.random(count) * axis.nyquist)
        lists = [found for found in self._frequencies[axis] if len(found)]
        source = np.where(rng.random(count) < 0.8, rng.integers(len(lists) or 1, size=count), -1)
        for i, found in enumerate(lists):
            cycles = np.where(source == i, found[(len(found) * rng.random(count) ** 3).astype(int)], cycles)
        # The strongest line may be a harmonic, as in sin(w*x)^2 or a Fourier series.
        return np.asarray(cycles * rng.choice([1, 1 / 2, 1 / 3, 2], count, p=[0.8, 0.12, 0.04, 0.04]))


def _beats(lines: Array) -> Array:
    """The frequencies that give these lines where one wave multiplies or modulates another."""
    pairs = combinations(lines[:3], 2)
    return np.array([[(a + b) / 2, abs(a - b) / 2, abs(a - b)] for a, b in pairs]).ravel()
