"""Compiles an expression with its derivatives, arranged to need few passes over the data."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from fitscope.arrays import Array
from fitscope.formula import Node, derivative, ordered, substitute
from fitscope.formula.expression import ONE, apply
from fitscope.formula.tape import Tape, Value


class Jacobian:
    """Computes an expression and its derivatives by `wanted`, from the parameters and then the variables."""

    def __init__(
        self,
        expression: Node,
        wanted: tuple[str, ...],
        parameters: tuple[str, ...],
        variables: tuple[str, ...],
        limits: bool,
    ) -> None:
        """For `limits` see `Tape.run`."""
        self._limits = limits
        expression = _with_signs_on_scalars(expression, variables)
        lowered = {} if limits else _lowered_powers(expression)
        slopes = _factored(
            [substitute(derivative(expression, name), lowered) for name in wanted], expression, variables
        )
        self._tape = Tape([*(part for slope in slopes for part in slope), expression], parameters + variables)
        self._products = [(i, 2 * i, 2 * i + 1) for i, slope in enumerate(slopes) if ONE not in slope]
        self._copies = [(i, 2 * i + (slope[0] is ONE)) for i, slope in enumerate(slopes) if ONE in slope]

    def fill(self, rows: Array, inputs: Sequence[Value]) -> Value:
        """Writes each derivative into one of `rows`, and returns the expression's value."""
        parts = self._tape.run(inputs, limits=self._limits)
        for row, factor, rest in self._products:
            np.multiply(parts[factor], parts[rest], rows[row])
        for row, slope in self._copies:
            rows[row] = parts[slope]
        return parts[-1]


jacobian_of = lru_cache(maxsize=256)(Jacobian)


def _with_signs_on_scalars(expression: Node, variables: tuple[str, ...]) -> Node:
    """-u*a as u*(-a) where a is free of the data, which saves a pass and rounds the same."""
    new: dict[Node, Node] = {}
    for node in ordered([expression]):
        args = [new[arg] for arg in node.args]
        if node.op in ("mul", "div") and args[0].op == "neg" and args[1].names.isdisjoint(variables):
            args = [-arg for arg in args]
        new[node] = apply(node.op, *args) if args else node
    return new[expression]


def _lowered_powers(expression: Node) -> dict[Node, Node]:
    """u^(n - 1) as u^n/u, since a power costs as much as thirty quotients. It is undefined at u = 0."""
    powers = [node for node in ordered([expression]) if node.op == "pow" and node.args[1].names]
    lowered = {node.args[0] ** (node.args[1] - 1): node / node.args[0] for node in powers}
    return {old: new for old, new in lowered.items() if old not in powers}


def _factored(slopes: list[Node], expression: Node, variables: tuple[str, ...]) -> list[tuple[Node, Node]]:
    """Each slope as a factor that does not depend on the data, and the rest.

    The chain rule scatters such factors through a derivative. Gathering them makes them scalar work. The
    expression itself is left as written, so that it rounds as the user expects.
    """
    as_written = set(ordered([expression]))
    split: dict[Node, tuple[Node, Node]] = {}
    for node in ordered(slopes):
        if node.names.isdisjoint(variables):
            split[node] = node, ONE
        elif node in as_written:
            split[node] = ONE, node
        elif node.op == "neg":
            factor, rest = split[node.args[0]]
            split[node] = -factor, rest
        elif node.op in ("mul", "div"):
            (a, u), (b, v) = split[node.args[0]], split[node.args[1]]
            split[node] = (a * b, u * v) if node.op == "mul" else (a / b, u / v)
        else:
            split[node] = ONE, node
    return [split[slope] for slope in slopes]
