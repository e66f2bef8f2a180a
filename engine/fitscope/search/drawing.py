"""Draws plausible parameter values from where each parameter stands in the formula.

Each candidate picks a place in the data and a width around it. Walking down the formula, an offset is solved
to cancel its neighbours at that place, and a factor to make a function's argument change by about one over
that width. So a peak lands on the data with a sensible width, in whatever form and units it is written.
"""

from collections.abc import Callable, Mapping
from functools import reduce
from operator import mul
from typing import NamedTuple

import numpy as np

from fitscope.arrays import Array, Mask
from fitscope.formula import Node, apply
from fitscope.formula.expression import ONE
from fitscope.formula.tape import Value
from fitscope.search.assignment import Assignment, Role
from fitscope.search.layout import Layout
from fitscope.search.structure import addends, factors, varies
from fitscope.search.waves import PERIODS

_ROOTS = {"sqrt": 0.5, "cbrt": 1 / 3, "abs": 1.0}
_MEETINGS = {"<", "<=", ">", ">=", "==", "!=", "min", "max"}
_SINGULAR_AT_ZERO = {"log", "log2", "log10", "gamma", "lgamma", "sqrt"}
_PLACE, _BESIDE, _LOW_END, _HIGH_END = range(4)


class Order(NamedTuple):
    """What to draw, one row for each candidate."""

    base: Array
    redo: Mask
    """The parameters to draw. The others keep their value in `base`."""
    places: Array
    """For each component, as a fraction of the way through the points; NaN for anywhere."""
    widths: Array
    wildness: Array


class _Aim(NamedTuple):
    """What a node's surroundings ask of it."""

    size: Value = None
    is_phase: bool = False
    """The size is then the change across the whole record."""
    avoids_zero: bool = False


def draw(
    layout: Layout, order: Order, cycles: Callable[[Node, int], Array], rng: np.random.Generator
) -> tuple[Array, Mapping[str, Role]]:
    """The candidates, and the role that each parameter turned out to have."""
    drawing = _Drawing(layout, order, cycles, rng)
    drawing.shape(layout.sample.curve.expression, _Aim(layout.height))
    return drawing.given.values, drawing.given.roles


class _Drawing:
    def __init__(
        self, layout: Layout, order: Order, cycles: Callable[[Node, int], Array], rng: np.random.Generator
    ) -> None:
        self.layout, self.order, self.cycles, self.rng = layout, order, cycles, rng
        self.given = Assignment(layout.sample, order.base, order.redo, order.wildness, rng)
        self.variables = layout.sample.curve.model.variables
        self.unvisited = {term: i for i, part in enumerate(layout.components) for term in part.terms}
        self.component: int | None = None
        self._settle(np.full(len(order.base), np.nan), np.full(len(order.base), np.nan))

    def _settle(self, places: Array, widths: Array) -> None:
        """Chooses the probes: a place, a point one width beside it, and the two ends of the data."""
        self.is_told, self.is_place_taken = ~np.isnan(places), False
        self.is_local = self.is_told | self.given.chance(0.7)
        probes: dict[str, Array] = {}
        count = self.given.count
        for name, ladder in self.layout.ladders.items():
            anywhere = self.rng.random(count)
            place = np.where(self.is_told & (not probes), places, anywhere)
            any_width = self.given.decades(-np.log10(max(len(ladder), 4)), -0.3)
            width = np.clip(np.where(self.is_told, widths, any_width), 0.0, 0.5)
            beside = place + np.where(place < 0.5, width, -width)
            rungs = np.array([place, beside, np.zeros(count), np.ones(count)]) * (len(ladder) - 1)
            probes[name] = np.interp(rungs, np.arange(len(ladder)), ladder)
        self.given.look_at(probes)

    def _jitter(self) -> Array:
        spread = np.where(self.is_told, 0.12, np.where(self.given.chance(0.2), 1.3, 0.35))
        return np.asarray(10.0 ** (spread * self.rng.standard_normal(self.given.count)))

    def shape(self, node: Node, aim: _Aim) -> None:
        """Closes every open parameter of the node."""
        if not self.given.is_open(node):
            return
        if (component := self.unvisited.pop(node, self.component)) != self.component:
            self.component = component
            self._settle(self.order.places[:, component], self.order.widths[:, component])
        if node.op in ("add", "sub"):
            self._sum(node, aim)
        elif node.op in ("mul", "div", "neg") or not varies(node, self.variables):
            self._product(node, aim)
        elif node.op == "pow":
            self._power(node, aim)
        elif node.op in _ROOTS:
            size = None if aim.size is None else aim.size ** (1 / _ROOTS[node.op])
            self.shape(node.args[0], _Aim(size, aim.is_phase, aim.avoids_zero or node.op == "sqrt"))
        elif node.op in _MEETINGS:
            self._sum(apply("sub", *node.args), _Aim(aim.size))
        elif node.op == "if":
            for arg, size in zip(node.args, (None, aim.size, aim.size), strict=True):
                self.shape(arg, _Aim(size))
        elif node in self.layout.waves.axis_of:
            self.shape(node.args[0], _Aim(self.cycles(node, self.given.count) * PERIODS[node.op], True))
        else:
            for arg in sorted(node.args, key=self._urgency):
                self.shape(arg, _Aim(self._jitter(), False, node.op in _SINGULAR_AT_ZERO))

    def _urgency(self, node: Node) -> tuple[bool, bool, int]:
        """Parts with a size of their own come first, so that the others can be measured against them."""
        open_names = len(node.names & self.given.open)
        return open_names > 0 and not varies(node, self.variables), self._is_scalable(node), open_names

    def _is_scalable(self, node: Node) -> bool:
        if not self.given.is_open(node) or not varies(node, self.variables):
            return self.given.is_open(node)
        if node.op in ("add", "sub"):
            return all(self._is_scalable(part) for part, _ in addends(node))
        if node.op in ("mul", "div", "neg"):
            return any(self._is_scalable(part) for part, _ in factors(node))
        return (node.op == "pow" or node.op in _ROOTS) and self._is_scalable(node.args[0])

    def _size(self, node: Node, is_phase: bool) -> Value:
        """How large a closed node is: for x and its like, either its value or its change over the width."""
        value = self.given.value(node)
        if not varies(node, self.variables):
            return np.abs(value)
        if is_phase:
            return np.abs(value[_HIGH_END] - value[_LOW_END])
        if node.op in ("mul", "div", "neg"):
            return reduce(mul, [self._size(part, False) ** power for part, power in factors(node)])
        if node.op == "pow" and not varies(node.args[1], self.variables):
            return self._size(node.args[0], False) ** self.given.value(node.args[1])
        if node.op in _ROOTS:
            return self._size(node.args[0], False) ** _ROOTS[node.op]
        level = np.abs(value[_BESIDE])
        if node not in self.layout.straight:
            level = np.fmax(level, np.abs(value[_PLACE]))
            # A peak elsewhere is tiny at the probes, but that is not its size.
            return np.where((node.op == "exp") & (level < 0.01) & self.given.chance(0.5), 1.0, level)
        change = np.abs(value[_BESIDE] - value[_PLACE])
        return np.where(self.is_local | (level == 0), change, level)

    def _product(self, node: Node, aim: _Aim) -> None:
        parts = sorted(factors(node), key=lambda part: self._urgency(part[0]))
        moving = [(part, power) for part, power in parts if varies(part, self.variables)]
        constant = _multiplied([pair for pair in parts if pair not in moving])
        for i, (part, power) in enumerate(moving):
            size = self._jitter() if self._is_scalable(part) else None
            takes_the_rest = i == len(moving) - 1 and (constant.names & self.given.open) <= part.names
            if (
                size is not None
                and aim.size is not None
                and takes_the_rest
                and not self.given.is_open(constant)
            ):
                others = constant * _multiplied(moving[:i])
                size = (aim.size / self._size(others, aim.is_phase and i > 0)) ** power
            is_phase = aim.is_phase and takes_the_rest and size is not None
            self.shape(part, _Aim(size, is_phase, aim.avoids_zero or power < 0))
        if self.given.is_open(constant) and aim.size is not None:
            size = aim.size / self._size(_multiplied(moving), aim.is_phase and bool(moving))
            signs = self.given.signs(0.25)
            self.given.solve(constant, signs * size, "scale", self.layout.linear_names)
        self.given.guess(node)

    def _power(self, node: Node, aim: _Aim) -> None:
        base, exponent = node.args
        if varies(base, self.variables):
            self.shape(exponent, _Aim(self.given.decades(-0.5, 0.6)))
            power = self.given.value(exponent)
            size = self._jitter() if aim.size is None or np.ndim(power) > 1 else aim.size ** (1 / power)
            is_whole = exponent.op == "number" and exponent.value.is_integer()
            self.shape(base, _Aim(size, False, aim.avoids_zero or not is_whole or exponent.value < 0))
        elif self.given.is_open(base) and not self._is_scalable(exponent):
            self.shape(exponent, _Aim())
            rate = self.given.signs(0.5) * self._jitter() / self._size(exponent, False)
            self.given.solve(base, np.exp(rate), "other")
        else:
            self.shape(base, _Aim(self.given.decades(-1, 1)))
            self.shape(exponent, _Aim(self._jitter() / np.abs(np.log(np.abs(self.given.value(base))))))

    def _sum(self, node: Node, aim: _Aim) -> None:
        closed: list[tuple[Node, int]] = []
        for part, sign in sorted(addends(node), key=lambda part: self._urgency(part[0])):
            is_moving = any(varies(other, self.variables) for other, _ in closed)
            if not self.given.is_open(part):
                pass
            elif not varies(part, self.variables) and is_moving:
                others: Value = sum(sense * self.given.value(other) for other, sense in closed)
                self._offset(part, sign * others, aim)
            elif aim.is_phase and is_moving:
                self.shape(part, _Aim(aim.size * self.given.decades(-2, 0), True))
            elif aim.size is None and closed and self._is_scalable(part):
                # Against a constant, as in 1 + b*x, it is the value of x that counts more than its change.
                self.is_local, was = self.is_local & (self.is_told | self.given.chance(0.5)), self.is_local
                size = reduce(np.fmax, [self._size(other, False) for other, _ in closed])
                self.shape(part, _Aim(size * self._jitter()))
                self.is_local = was
            else:
                self.shape(part, aim._replace(avoids_zero=False))
            closed.append((part, sign))

    def _offset(self, part: Node, others: Array, aim: _Aim) -> None:
        """Solves the constant in a sum. The sum is zero where the constant is minus `others`."""
        given = self.given
        if aim.is_phase:
            # A factor further out may turn degrees into radians.
            turn = np.where(given.chance(0.8), 2 * np.pi, 360.0)
            given.solve(part, turn * self.rng.uniform(-0.5, 0.5, given.count), "other")
            return
        low, high = np.fmin.reduce(others), np.fmax.reduce(others)
        inside = others[_PLACE]
        if self.is_place_taken:
            elsewhere = low + (high - low) * self.rng.random(given.count)
            inside = np.where(given.chance(0.7), elsewhere, inside)
        gap = (high - low) * given.decades(-2.5, 1.3)
        outside = np.where(given.chance(0.6), low - gap, high + gap)
        # Beside a part that vanishes at the place, as in (x - m)^2 + g^2, it is a width instead.
        is_width = (others[_PLACE] == 0) & (others[_BESIDE] != 0)
        balanced = -others[_BESIDE] * self._jitter() * given.signs(0.1)
        is_inside = given.chance(0.2) if aim.avoids_zero else self.is_told | given.chance(0.75)
        is_balanced = is_width | (~is_inside & given.chance(0.5))
        target = np.where(is_balanced, balanced, np.where(is_inside, inside, outside))
        is_position = not aim.avoids_zero and is_width.mean() < 0.5
        self.is_place_taken |= bool(is_position)
        given.solve(part, -target, "position" if is_position else "other")


def _multiplied(parts: list[tuple[Node, int]]) -> Node:
    return reduce(lambda total, part: total * part[0] if part[1] > 0 else total / part[0], parts, ONE)
