"""Parameter values for a batch of candidates, filled in one parameter at a time."""

from collections.abc import Callable, Mapping
from typing import Literal

import numpy as np

from fitscope.arrays import Array, Mask
from fitscope.formula import Node
from fitscope.formula.operations import OPERATIONS
from fitscope.formula.tape import Value
from fitscope.problem import Problem
from fitscope.search.structure import occurrences

Role = Literal["position", "scale", "other"]

_Inverse = Callable[[Value, Value], Value]
_INVERSES: Mapping[tuple[str, int], _Inverse] = {
    ("add", 0): lambda result, other: result - other,
    ("add", 1): lambda result, other: result - other,
    ("sub", 0): lambda result, other: result + other,
    ("sub", 1): lambda result, other: other - result,
    ("mul", 0): lambda result, other: result / other,
    ("mul", 1): lambda result, other: result / other,
    ("div", 0): lambda result, other: result * other,
    ("div", 1): lambda result, other: other / result,
    ("pow", 0): lambda result, other: np.abs(result) ** (1 / other),
    ("pow", 1): lambda result, other: np.log(np.abs(result)) / np.log(other),
    ("neg", 0): lambda result, _: -result,
    ("abs", 0): lambda result, _: np.abs(result),
    ("sqrt", 0): lambda result, _: result**2,
    ("exp", 0): lambda result, _: np.log(np.abs(result)),
    ("log", 0): lambda result, _: np.exp(result),
    ("log2", 0): lambda result, _: 2.0**result,
    ("log10", 0): lambda result, _: 10.0**result,
}
"""By operation and operand: that operand, from the result and the other operand."""


class Assignment:
    """Each parameter gets one value a candidate. Where `redo` is false it gets the value in `base`.

    With the probability `wildness` it ignores what the formula suggests, in case that misleads.
    """

    def __init__(
        self, problem: Problem, base: Array, redo: Mask, wildness: Array, rng: np.random.Generator
    ) -> None:
        self.values, self._redo, self._rng = base.copy(), redo, rng
        self.count, self._wildness = len(base), wildness
        self.open = set(problem.names)
        self.roles: dict[str, Role] = {}
        self._problem = problem
        self._known: dict[str, Value] = dict(problem.curve.held)
        self._memo: dict[Node, Value] = {}

    def look_at(self, variables: Mapping[str, Array]) -> None:
        self._known |= variables
        self._memo = {}

    def is_open(self, node: Node) -> bool:
        return not self.open.isdisjoint(node.names)

    def value(self, node: Node) -> Value:
        """Of a node that has no open parameter."""
        stack, memo = [node], self._memo
        while stack:
            top = stack[-1]
            if missing := [arg for arg in top.args if arg not in memo]:
                stack += missing
            elif stack.pop() not in memo:
                if top.args:
                    memo[top] = OPERATIONS[top.op].evaluate(*[memo[arg] for arg in top.args])
                else:
                    memo[top] = self._known[top.name] if top.name else np.float64(top.value)
        return memo[node]

    def chance(self, probability: float) -> Mask:
        return self._rng.random(self.count) < probability

    def signs(self, negative: float) -> Array:
        return np.where(self.chance(negative), -1.0, 1.0)

    def decades(self, low: float, high: float) -> Array:
        return np.asarray(10.0 ** self._rng.uniform(low, high, self.count))

    def order_one(self) -> Array:
        spread = np.where(self.chance(0.15), 1.5, 0.35)
        return np.asarray(self.signs(0.15) * 10.0 ** (spread * self._rng.standard_normal(self.count)))

    def guess(self, node: Node, sparing: str = "") -> None:
        """Gives values of order one to the open parameters of a node that says nothing about them."""
        for name in sorted(node.names & self.open - {sparing}):
            self._assign(name, self.order_one(), "other")

    def solve(self, node: Node, target: Value, role: Role, preferred: frozenset[str] = frozenset()) -> None:
        """Closes the open parameters of a constant node so that it comes to `target`, or to minus that."""
        names = sorted(node.names & self.open)
        name = min(names, key=lambda name: (name not in preferred, occurrences(node, name)))
        self.guess(node, sparing=name)
        while node.args:
            sides = [side for side, arg in enumerate(node.args) if name in arg.names]
            if len(sides) > 1 or (node.op, sides[0]) not in _INVERSES:
                target = self._as_power_law(node, name, target)
                break
            other = self.value(node.args[1 - sides[0]]) if len(node.args) > 1 else None
            node, target = node.args[sides[0]], _INVERSES[node.op, sides[0]](target, other)
        self._assign(name, target, role)

    def _as_power_law(self, node: Node, name: str, target: Value) -> Value:
        """Exact for s*s and its like, and a fair guess otherwise."""
        memo, self._memo = self._memo, {}
        self._known[name] = np.array([[1.0], [2.0]])
        at_one, at_two = np.abs(self.value(node))
        self._memo = memo
        return np.abs(target / at_one) ** (1 / np.log2(at_two / at_one))

    def _assign(self, name: str, drawn: Value, role: Role) -> None:
        column = self._problem.names.index(name)
        if not np.isfinite(drawn).all():
            drawn = np.where(np.isfinite(drawn), drawn, self.order_one())
        if (is_wild := self._rng.random(self.count) < self._wildness).any():
            drawn = np.where(is_wild, self._like_the_data(), drawn)
        low, high = self._problem.lower[column], self._problem.upper[column]
        if np.isfinite(low) or np.isfinite(high):
            drawn = self._within(drawn, low, high, role)
        self.values[:, column] = np.where(self._redo[:, column], drawn, self.values[:, column])
        self._known[name], self.roles[name] = self.values[:, column], role
        self.open.remove(name)

    def _like_the_data(self) -> Array:
        """A value of x, its reciprocal, or a number of order one."""
        column = next(iter(self._problem.variables.values()))
        # Between points, since a whole number would make x^b seem defined for negative x.
        x = np.interp(self._rng.random(self.count) * (len(column) - 1), np.arange(len(column)), column)
        return np.asarray(
            np.where(self.chance(0.4), x, x ** self._rng.integers(-1, 2, self.count) * self.order_one())
        )

    def _within(self, drawn: Value, low: float, high: float, role: Role) -> Array:
        if role != "position":
            drawn = np.where((low <= drawn) & (drawn <= high), drawn, -drawn)
        if np.isfinite(low) and np.isfinite(high):
            part = np.where(self.chance(0.7), self._rng.random(self.count), self.decades(-4, 0))
            inside = low + part * (high - low) if abs(low) <= abs(high) else high - part * (high - low)
        else:
            edge, sense = (low, 1) if np.isfinite(low) else (high, -1)
            inside = edge + sense * np.abs(drawn - edge) * self.decades(-2, 1)
        return np.where((low <= drawn) & (drawn <= high), drawn, inside)
