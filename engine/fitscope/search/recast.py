"""The same curves in better-conditioned parameters, for data that lies far from x = 0."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from operator import add

import numpy as np

from fitscope.arrays import Array
from fitscope.formula import Node, apply, derivative, evaluate, is_linear, number, ordered, substitute, symbol
from fitscope.formula.expression import ONE, ZERO
from fitscope.problem import Problem
from fitscope.search.structure import addends, factors, occurrences, varies
from fitscope.search.waves import phases

_REPORTABLE = 1e6
"""Raw powers this well conditioned leave ten digits, so the answer keeps the user's own parameters."""
SEARCHABLE = 1e2
"""Drawing candidates, and normal equations, need better."""
_SIGNS = ((0.0, math.inf), (-math.inf, 0.0))
_FAR = 3.0
"""Data is far from the origin when its middle is this many half-widths away."""


@dataclass(frozen=True)
class Recast:
    """`problem` has one new parameter in the place of each of the `original` problem's."""

    original: Problem
    problem: Problem
    new: Mapping[str, Node]
    """By the original name: the new parameter in terms of the original ones."""
    old: Mapping[str, Node]
    """By the original name: the original parameter in terms of the new ones."""

    def forward(self, values: Array) -> Array:
        return self._mapped(values, self.original.names, self.new)

    def back(self, values: Array) -> Array:
        return self._mapped(values, self.problem.names, self.old)

    def _mapped(self, values: Array, names: tuple[str, ...], nodes: Mapping[str, Node]) -> Array:
        if not nodes:
            return values
        known = {**dict(zip(names, values.T, strict=True)), **self.original.curve.held}
        mapped = values.copy()
        for name, value in zip(nodes, evaluate(list(nodes.values()), known), strict=True):
            mapped[..., self.original.names.index(name)] = value
        return mapped


def recast(problem: Problem) -> Problem:
    """The problem that the search's answer belongs to: `problem`, with ill-conditioned polynomials centred.

    It depends on the formula, the constraints and the range of x alone. Most problems come back as they are.
    """
    return centre_polynomials(problem).problem


def centre_polynomials(problem: Problem, tolerable: float = _REPORTABLE) -> Recast:
    rewriter = _Rewriter(problem)
    rewriter.centre_polynomials(tolerable)
    return rewriter.finished()


def centre_offsets(problem: Problem) -> Recast:
    """Takes offsets and prefactors at the middle of the data, where that is far from the origin.

    A phase whose bounds span a whole period loses them, and is wrapped into them on the way back.
    """
    rewriter = _Rewriter(problem)
    rewriter.free_phases()
    if any(abs(middle) > _FAR * half for middle, half in rewriter.frames.values()):
        rewriter.centre_offsets_and_prefactors()
    return rewriter.finished()


def _frame(column: Array) -> tuple[float, float]:
    """The middle and half-width of the data, in so few bits that shifting and scaling round nothing."""
    low, high = float(column.min()), float(column.max())
    half = 2.0 ** min(round(math.log2(radius)), 1000) if (radius := high / 2 - low / 2) else 1.0
    return round((low / 2 + high / 2) / half * 16) / 16 * half, half


def _renamed(name: str) -> Node:
    return symbol(f"{name} (centred)")


class _Rewriter:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.expression = problem, problem.curve.expression
        self.variables = problem.curve.model.variables
        self.frames = {name: _frame(problem.variables[name]) for name in self.variables}
        self.box = {
            name: (low, high)
            for name, low, high in zip(problem.names, problem.lower, problem.upper, strict=True)
            if occurrences(self.expression, name) == 1
        }
        self.available = {name for name, box in self.box.items() if box == (-math.inf, math.inf)}
        self.wrapped: dict[str, float] = {}
        self.new: dict[str, Node] = {}
        self.old: dict[str, Node] = {}

    def finished(self) -> Recast:
        problem, curve = self.problem, self.problem.curve
        if self.old:
            old = {symbol(name): node for name, node in self.old.items()}
            curve = replace(
                curve,
                expression=self.expression,
                names=tuple(_renamed(name).name if name in self.old else name for name in curve.names),
                reported={name: substitute(node, old) for name, node in curve.reported.items()},
            )
            problem = replace(problem, curve=curve)
        if self.wrapped:
            is_free = np.array([name in self.wrapped for name in self.problem.names])
            lower, upper = np.where(is_free, -np.inf, problem.lower), np.where(is_free, np.inf, problem.upper)
            problem = replace(problem, lower=lower, upper=upper)
        for name, period in self.wrapped.items():
            phase, (low, high) = self.old.get(name, symbol(name)), self.box[name]
            low = low if math.isfinite(low) else high - period
            self.old[name] = phase - period * apply("floor", (phase - low) / period)
        return Recast(self.problem, problem, self.new, self.old)

    def free_phases(self) -> None:
        for name, node in phases(self.problem).items():
            if name in self.box.keys() - self.available and not node.names:
                period, (low, high) = abs(float(evaluate([node], {})[0])), self.box[name]
                # People type 3.14 for pi.
                if high - low > 0.99 * period:
                    self.wrapped[name] = period
                    self.available.add(name)

    def _outermost(self, ops: tuple[str, ...]) -> Iterator[Node]:
        """Whole sums or whole products that depend on the data."""
        nodes = [node for node in ordered([self.expression]) if node.op in ops]
        inner = {arg for node in nodes for arg in node.args}
        return (node for node in nodes if node not in inner and varies(node, self.variables))

    def centre_polynomials(self, tolerable: float) -> None:
        for variable, (middle, half) in self.frames.items():
            for total in list(self._outermost(("add", "sub"))):
                powers = self._powers(total, variable)
                if len(powers) > 1 and _condition(len(powers), middle / half) > tolerable:
                    self._centre(powers, variable, middle, half)

    def _powers(self, total: Node, variable: str) -> list[tuple[str, Node, int]]:
        """The coefficient, the addend and its sign for x^0, x^1, ..., as far as none is missing."""
        found = {}
        for part, sign in addends(total):
            names = part.names - {variable}
            if len(names) == 1 and names <= self.available and is_linear(part, names):
                degree = _degree(part, variable)
                if degree is not None:
                    found[degree] = (min(names), part, sign)
        count = next(degree for degree in range(len(found) + 1) if degree not in found)
        return [found[degree] for degree in range(count)]

    def _centre(self, powers: list[tuple[str, Node, int]], variable: str, middle: float, half: float) -> None:
        scaled = (symbol(variable) - middle) / half
        names = [name for name, _, _ in powers]
        weights = [sign * float(evaluate([part], {name: 1, variable: 1})[0]) for name, part, sign in powers]
        replacements = {}
        with np.errstate(all="ignore"):
            shift, unit = np.float64(middle), np.float64(half)
            for k, (name, part, sign) in enumerate(powers):
                replacements[part] = sign * _renamed(name) * scaled**k
                higher = [(j, math.comb(j, k)) for j in range(k, len(powers))]
                old = [_renamed(names[j]) * (c * (-shift / unit) ** (j - k) / unit**k) for j, c in higher]
                new = [symbol(names[j]) * (c * weights[j] * shift ** (j - k) * unit**k) for j, c in higher]
                self.old[name], self.new[name] = reduce(add, old) / weights[k], reduce(add, new)
        self.expression = substitute(self.expression, replacements)
        self.available -= set(names)

    def centre_offsets_and_prefactors(self) -> None:
        """In k*x + c and a*exp(k*x), c and a must otherwise undo almost all of every change in k."""
        middle = {symbol(name): number(middle) for name, (middle, _) in self.frames.items()}
        parameters = set(self.problem.names)
        for total in list(self._outermost(("add", "sub"))):
            moving = [(part, sign) for part, sign in addends(total) if self._is_proportional(part)]
            shift = substitute(reduce(add, [sign * part for part, sign in moving], ZERO), middle)
            for part, _ in addends(total):
                name = min(part.names & self.available, default="")
                if part.names == {name} and is_linear(part, [name]) and ZERO is not shift:
                    self._absorb(name, shift / derivative(total, name), ONE, parameters)
                    break
        for product in list(self._outermost(("mul", "div", "neg"))):
            size = ONE
            for part, power in factors(product):
                if part.op in ("exp", "pow") and varies(part, self.variables) and _has_no_sum(part):
                    size = size * part if power > 0 else size / part
            names = [
                part.name for part, power in factors(product) if power > 0 and self._may_scale(part.name)
            ]
            if names:
                self._absorb(names[0], ZERO, substitute(size, middle), parameters)

    def _may_scale(self, name: str) -> bool:
        """A bound of zero stays where it is."""
        return name in self.available or (self.box.get(name) in _SIGNS and name not in self.old)

    def _is_proportional(self, part: Node) -> bool:
        return any(name in part.names and _degree(part, name) == 1 for name in self.variables)

    def _absorb(self, name: str, shift: Node, size: Node, parameters: set[str]) -> None:
        """Replaces the parameter by (itself + shift) * size."""
        used = shift.names | size.names
        if used & parameters and used <= (parameters - self.old.keys()) | self.problem.curve.held.keys():
            self.new[name], self.old[name] = (symbol(name) + shift) * size, _renamed(name) / size - shift
            self.expression = substitute(self.expression, {symbol(name): self.old[name]})
            self.available -= used | {name}
            self.box = {other: box for other, box in self.box.items() if other not in used}


def _has_no_sum(node: Node) -> bool:
    return all(part.op not in ("add", "sub") for part in ordered([node]))


def _degree(product: Node, variable: str) -> int | None:
    """The power of the variable, where the product is a whole power of it times constants."""
    degree = 0.0
    for part, power in factors(product):
        if variable not in part.names:
            continue
        base, exponent = part.args if part.op == "pow" else (part, ONE)
        if base.name != variable or exponent.op != "number":
            return None
        degree += power * exponent.value
    return int(degree) if degree >= 0 and degree.is_integer() else None


def _condition(count: int, offset: float) -> float:
    """Of `count` raw powers, scaled, on data of half-width 1 around `offset`."""
    x = (offset + np.linspace(-1, 1, 2 * count)) / (abs(offset) + 1)
    basis = np.vander(x, count)
    return float(np.linalg.cond(basis / np.linalg.norm(basis, axis=0)))
