"""Where a curve is undefined: at the data, or at a pole between them."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from fitscope.arrays import Array, Indices
from fitscope.formula import Node, apply, evaluate, ordered, to_text
from fitscope.formula.tape import Value
from fitscope.problem import Problem
from fitscope.search.structure import factors, varies
from fitscope.words import name_rows

_GRID = 2048
_MOST_CROSSINGS = 64


class Undefined(NamedTuple):
    rows: Indices
    """In the user's data, counted from zero."""
    term: str
    """The innermost part of the formula that fails there."""
    sentence: str


class Pole(NamedTuple):
    at: Mapping[str, float]
    """The value of each variable."""
    term: str
    """The part of the formula that passes through zero."""
    sentence: str


def _at(problem: Problem, values: Array, nodes: list[Node], variables: Mapping[str, Value]) -> list[Value]:
    return evaluate(nodes, {**problem.curve.known(values), **variables})


def undefined_rows(problem: Problem, values: Array) -> Indices:
    return np.flatnonzero(~np.isfinite(problem.curve.at(values, problem.variables)))


def find_undefined(problem: Problem, values: Array) -> Undefined | None:
    """Where and why the curve is not a finite number at these values, if anywhere."""
    rows = undefined_rows(problem, values)
    if not len(rows):
        return None
    first = {name: column[rows[0]] for name, column in problem.variables.items()}
    nodes = ordered([problem.curve.expression])
    value = dict(zip(nodes, _at(problem, values, nodes, first), strict=True))
    culprit = nodes[-1]
    while failed := [arg for arg in _operands_used(culprit, value) if not np.isfinite(value[arg])]:
        culprit = failed[0]
    rows = problem.rows[rows]
    term, fate = to_text(culprit), "undefined" if np.isnan(value[culprit]) else "infinite"
    example = ("first at " if len(rows) > 1 else "") + _place(first)
    return Undefined(rows, term, f"{term} is {fate} in {name_rows(rows)} ({example}).")


def _operands_used(node: Node, value: Mapping[Node, Value]) -> tuple[Node, ...]:
    return (node.args[1 if value[node.args[0]] else 2],) if node.op == "if" else node.args


def _place(point: Mapping[str, float], digits: int = 6) -> str:
    return ", ".join(f"{name} = {value:.{digits}g}" for name, value in point.items())


@np.errstate(all="ignore")
def find_pole(problem: Problem, values: Array) -> Pole | None:
    """A place among the data where the curve runs off to infinity, if there is one."""
    for divisor in dict.fromkeys(_divisors(problem.curve.expression, problem.curve.model.variables)):
        low, high = _crossings(problem, values, divisor)
        if not low.size:
            continue

        def along(node: Node, part: Array, low: Array = low, high: Array = high) -> Array:
            points = dict(zip(problem.variables, low + part * (high - low), strict=True))
            return np.asarray(_at(problem, values, [node], points)[0])

        part = np.zeros(low.shape[1])
        side = np.sign(along(divisor, part))
        for halving in range(1, 40):
            part += 0.5**halving * (np.sign(along(divisor, part + 0.5**halving)) == side)
        # In sin(x)/x or atan(1/x) the divisor vanishes too, but the curve does not climb ever faster.
        poles = np.zeros(len(part), dtype=bool)
        for sense in (-1, 1):
            far, near, nearest = (
                along(problem.curve.expression, part + sense * d) for d in (1e-1, 1e-3, 1e-5)
            )
            climb = np.abs(nearest - near)
            poles |= np.isinf(nearest) | ((climb > 3 * np.abs(near - far)) & (climb > 1e-4 * np.abs(near)))
        if poles.any():
            place = (low + part * (high - low))[:, np.argmax(poles)]
            at, term = dict(zip(problem.variables, place.tolist(), strict=True)), to_text(divisor)
            return Pole(
                at, term, f"The curve has a pole between data points: {term} is zero at {_place(at)}."
            )
    return None


def _divisors(expression: Node, variables: tuple[str, ...]) -> Iterator[Node]:
    """The parts whose zeros may be poles, stripped of the powers that would hide a change of sign."""
    stack = []
    for node in ordered([expression]):
        if node.op == "div":
            stack.append(node.args[1])
        elif node.op == "pow" and not (node.args[1].op == "number" and node.args[1].value > 0):
            stack.append(node.args[0])
        elif node.op == "tan":
            stack.append(apply("cos", node.args[0]))
    while stack:
        for part, power in factors(stack.pop()):
            if power > 0 and part.op in ("pow", "abs", "sqrt"):
                stack.append(part.args[0])
            elif power > 0 and varies(part, variables) and part.op != "exp":
                yield part


def _crossings(problem: Problem, values: Array, divisor: Node) -> tuple[Array, Array]:
    """The ends of segments along which the divisor changes sign, with one row for each variable."""
    points = np.array([column[:: 1 + len(column) // _GRID] for column in problem.variables.values()])
    if len(points) == 1:
        (x,) = problem.variables.values()
        points = np.union1d(points, np.linspace(x.min(), x.max(), _GRID))[None]
    (value,) = _at(problem, values, [divisor], dict(zip(problem.variables, points, strict=True)))
    signed = np.abs(value) > 0
    points, sign = points[:, signed], np.sign(value[signed])
    changes = np.flatnonzero(sign[1:] != sign[:-1])[:_MOST_CROSSINGS]
    return points[:, changes], points[:, changes + 1]
